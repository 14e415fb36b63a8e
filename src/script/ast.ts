export type ComparisonOperator = '==' | '!=' | '<' | '<=' | '>' | '>=';
export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';
export type BinaryOperator = ArithmeticOperator | '..' | '&' | '|' | '^' | '&&' | '||';
export type UnaryOperator = '-' | '!' | '~';
export type AssignmentOperator = ':=' | '=' | `${ArithmeticOperator}=`;

/** `name` or `{name}`. In a leaves file, `{name}` refers to a port of the leaf. */
export interface Variable {
  readonly kind: 'variable';
  readonly name: string;
  readonly isBraced: boolean;
}

interface MemberAccess {
  /** The map or list whose field or item is read. */
  readonly object: Expression;
}

export type AstNode =
  | Variable
  | { readonly kind: 'literal'; readonly value: number | bigint | string }
  | { readonly kind: 'unary'; readonly operator: UnaryOperator; readonly operand: Expression }
  | {
      /** A left-associative chain: `operators[index]` combines the result so far with `operands[index + 1]`. */
      readonly kind: 'binary';
      readonly operators: readonly BinaryOperator[];
      readonly operands: readonly Expression[];
    }
  | {
      readonly kind: 'comparison';
      readonly operators: readonly ComparisonOperator[];
      readonly operands: readonly Expression[];
    }
  | {
      readonly kind: 'conditional';
      readonly test: Expression;
      readonly consequent: Expression;
      readonly alternate: Expression;
    }
  | {
      readonly kind: 'assignment';
      readonly operator: AssignmentOperator;
      readonly target: Variable;
      readonly value: Expression;
    }
  | (MemberAccess & { readonly kind: 'field'; readonly name: string })
  | (MemberAccess & { readonly kind: 'index'; readonly index: Expression })
  | { readonly kind: 'list'; readonly items: readonly Expression[] }
  | { readonly kind: 'map'; readonly fields: ReadonlyMap<string, Expression> }
  | { readonly kind: 'call'; readonly name: string; readonly arguments: readonly Expression[] };

export type Expression = AstNode & {
  /** The source text of the expression. */
  readonly text: string;
  /** The height of the syntax tree; 1 for a literal or a variable. */
  readonly depth: number;
};

export function getOperands(node: AstNode): readonly Expression[] {
  switch (node.kind) {
    case 'variable':
    case 'literal':
      return [];
    case 'unary':
      return [node.operand];
    case 'binary':
    case 'comparison':
      return node.operands;
    case 'conditional':
      return [node.test, node.consequent, node.alternate];
    case 'assignment':
      return [node.value];
    case 'field':
      return [node.object];
    case 'index':
      return [node.object, node.index];
    case 'list':
      return node.items;
    case 'map':
      return [...node.fields.values()];
    case 'call':
      return node.arguments;
  }
}
