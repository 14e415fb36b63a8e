import { appendItem, NO_ITEMS } from '../util/lists.ts';
import { parseExactNumber } from '../util/literals.ts';
import {
  getOperands,
  type AssignmentOperator,
  type AstNode,
  type BinaryOperator,
  type ComparisonOperator,
  type Expression,
  type UnaryOperator,
} from './ast.ts';
import { readToken, ScriptSyntaxError, type Token } from './lexer.ts';

const MAX_DEPTH = 256;
const MAX_SOURCE_LENGTH = 1_000_000;
const ASSIGNMENT_OPERATORS: readonly AssignmentOperator[] = [':=', '=', '+=', '-=', '*=', '/=', '%='];
const COMPARISON_OPERATORS: readonly ComparisonOperator[] = ['==', '!=', '<', '<=', '>', '>='];
const UNARY_OPERATORS: readonly UnaryOperator[] = ['-', '!', '~'];
const COMPARISON_PRECEDENCE = 3;
/** An operator with a higher precedence binds more tightly. */
const PRECEDENCES = new Map<string, number>([
  ...Object.entries({ '||': 1, '&&': 2, '|': 4, '^': 4, '&': 5, '+': 6, '-': 6, '..': 6, '*': 7, '/': 7, '%': 7 }),
  ...COMPARISON_OPERATORS.map((operator) => [operator, COMPARISON_PRECEDENCE] as const),
]);

/** Returns the statements of `source`. Throws if it is invalid or too long. */
export function parseScript(source: string): readonly Expression[] {
  if (source.length > MAX_SOURCE_LENGTH)
    throw new Error(`the script has ${source.length} characters, which exceeds the limit of ${MAX_SOURCE_LENGTH}`);
  return new Parser(source).parseStatements();
}

/** V8 interns property names, and compares two interned strings by address. */
function internString(text: string): string {
  return Object.keys({ [text]: 0 })[0] ?? text;
}

/** A recursive-descent parser, with precedence climbing for binary operators. */
class Parser {
  private token: Token;
  /** The end of the last consumed token. */
  private endOffset = 0;
  private recursionDepth = 0;
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
    this.token = readToken(source, 0);
  }

  parseStatements(): readonly Expression[] {
    let statements: readonly Expression[] = NO_ITEMS;
    do {
      statements = appendItem(statements, this.parseExpression());
      if (this.token.kind !== 'end' && !this.isAtLineStart()) this.expectSymbol(';', 'an operator or ";"');
      while (this.acceptSymbol(';'));
    } while (this.token.kind !== 'end');
    return statements;
  }

  private parseExpression(): Expression {
    if (++this.recursionDepth > MAX_DEPTH) throw this.createDepthError();
    const { offset } = this.token;
    let result = this.parseBinary(1);
    if (this.acceptSymbol('?')) {
      const consequent = this.parseExpression();
      this.expectSymbol(':');
      const alternate = this.parseExpression();
      result = this.createExpression(offset, { kind: 'conditional', test: result, consequent, alternate });
    }
    const operator = this.acceptOperator(ASSIGNMENT_OPERATORS);
    if (operator) {
      if (result.kind !== 'variable')
        throw new ScriptSyntaxError(`the left operand of "${operator}" must be a variable`, offset);
      const value = this.parseExpression();
      result = this.createExpression(offset, { kind: 'assignment', operator, target: result, value });
    }
    this.recursionDepth--;
    return result;
  }

  private parseBinary(minPrecedence: number): Expression {
    const { offset } = this.token;
    let left = this.parseUnary();
    for (let precedence = this.getPrecedence(); precedence >= minPrecedence; precedence = this.getPrecedence())
      left = this.createExpression(offset, this.parseChain(left, precedence));
    return left;
  }

  /** Parses consecutive operators of one `precedence` into one node, so the length of a chain adds no depth. */
  private parseChain(firstOperand: Expression, precedence: number): AstNode {
    const operators = [this.consumeToken().text];
    const operands = [firstOperand, this.parseBinary(precedence + 1)];
    while (this.getPrecedence() === precedence) {
      operators.push(this.consumeToken().text);
      operands.push(this.parseBinary(precedence + 1));
    }
    return precedence === COMPARISON_PRECEDENCE
      ? { kind: 'comparison', operators: operators.map(internString) as ComparisonOperator[], operands }
      : { kind: 'binary', operators: operators.map(internString) as BinaryOperator[], operands };
  }

  private parseUnary(): Expression {
    const { offset } = this.token;
    const operator = this.acceptOperator(UNARY_OPERATORS);
    if (!operator) return this.parsePostfix();
    if (++this.recursionDepth > MAX_DEPTH) throw this.createDepthError();
    const operand = this.parseUnary();
    this.recursionDepth--;
    return this.createExpression(offset, { kind: 'unary', operator, operand });
  }

  private parsePostfix(): Expression {
    const { offset } = this.token;
    let result = this.parsePrimary();
    for (;;) {
      if (this.acceptSymbol('.')) {
        if (this.token.kind !== 'name') throw this.createTokenError('a field name');
        result = this.createExpression(offset, { kind: 'field', object: result, name: this.consumeToken().text });
      } else if (this.acceptSymbol('[')) {
        const index = this.parseExpression();
        this.expectSymbol(']');
        result = this.createExpression(offset, { kind: 'index', object: result, index });
      } else {
        return result;
      }
    }
  }

  private parsePrimary(): Expression {
    if (this.acceptSymbol('(')) {
      const expression = this.parseExpression();
      this.expectSymbol(')');
      return expression;
    }
    const { offset } = this.token;
    if (this.acceptSymbol('['))
      return this.createExpression(offset, { kind: 'list', items: this.parseItems(']', () => this.parseExpression()) });
    if (this.acceptSymbol('{')) return this.createExpression(offset, this.parseMap());
    if (this.token.kind === 'symbol' || this.token.kind === 'end') throw this.createTokenError('a value');
    const token = this.consumeToken();
    return this.createExpression(token.offset, this.parseAtom(token));
  }

  /** Parses the literal, variable or call whose first token has been consumed. */
  private parseAtom({ kind, text }: Token): AstNode {
    if (kind === 'number') return { kind: 'literal', value: parseExactNumber(text) as number | bigint };
    if (kind === 'string') return { kind: 'literal', value: internString(text.slice(1, -1)) };
    if (kind === 'reference') return { kind: 'variable', name: text.slice(1, -1).trim(), isBraced: true };
    if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return { kind: 'literal', value: /^t/i.test(text) ? 1 : 0 };
    if (this.isAtLineStart() || !this.acceptSymbol('(')) return { kind: 'variable', name: text, isBraced: false };
    return { kind: 'call', name: text, arguments: this.parseItems(')', () => this.parseExpression()) };
  }

  /** Parses comma-separated items, with an optional trailing comma, and consumes `closingSymbol`. */
  private parseItems<Item>(closingSymbol: string, parseItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.acceptSymbol(closingSymbol)) {
      items.push(parseItem());
      if (this.acceptSymbol(',')) continue;
      this.expectSymbol(closingSymbol);
      break;
    }
    return items;
  }

  private parseMap(): AstNode {
    const fields = new Map<string, Expression>();
    this.parseItems('}', () => {
      const { kind, text, offset } = this.token;
      if (kind === 'symbol' || kind === 'end' || kind === 'reference') throw this.createTokenError('a field name');
      const name = kind === 'string' ? text.slice(1, -1) : text;
      if (fields.has(name)) throw new ScriptSyntaxError(`the field "${name}" is repeated`, offset);
      this.consumeToken();
      this.expectSymbol(':');
      fields.set(name, this.parseExpression());
    });
    return { kind: 'map', fields };
  }

  private createExpression(startOffset: number, node: AstNode): Expression {
    let depth = 1;
    for (const operand of getOperands(node)) depth = Math.max(depth, operand.depth + 1);
    if (depth > MAX_DEPTH) throw this.createDepthError();
    const expression = node as AstNode & { text: string; depth: number };
    expression.text = this.source.slice(startOffset, this.endOffset);
    expression.depth = depth;
    return expression;
  }

  private isAtLineStart(): boolean {
    return this.source.slice(this.endOffset, this.token.offset).includes('\n');
  }

  /** Returns 0 if the current token is not a binary operator. */
  private getPrecedence(): number {
    return this.token.kind === 'symbol' ? (PRECEDENCES.get(this.token.text) ?? 0) : 0;
  }

  private consumeToken(): Token {
    const { token } = this;
    this.endOffset = token.offset + token.text.length;
    this.token = readToken(this.source, this.endOffset);
    return token;
  }

  /** Consumes the current token if it is `symbol`. */
  private acceptSymbol(symbol: string): boolean {
    const isMatch = this.token.kind === 'symbol' && this.token.text === symbol;
    if (isMatch) this.consumeToken();
    return isMatch;
  }

  /** Consumes and returns the current token if it is one of `operators`. */
  private acceptOperator<Operator extends string>(operators: readonly Operator[]): Operator | undefined {
    const index = this.token.kind === 'symbol' ? operators.indexOf(this.token.text as Operator) : -1;
    if (index < 0) return undefined;
    this.consumeToken();
    return operators[index];
  }

  private expectSymbol(symbol: string, expected = `"${symbol}"`): void {
    if (!this.acceptSymbol(symbol)) throw this.createTokenError(expected);
  }

  private createTokenError(expected: string): Error {
    const { kind, text, offset } = this.token;
    const hint = text === 'and' ? ' (write &&)' : text === 'or' ? ' (write ||)' : '';
    const tokenDescription = kind === 'end' ? 'the end of the script' : `"${text}"${hint}`;
    return new ScriptSyntaxError(`expected ${expected}, found ${tokenDescription}`, offset);
  }

  private createDepthError(): Error {
    return new ScriptSyntaxError(`the script is nested deeper than the limit of ${MAX_DEPTH}`, this.token.offset);
  }
}
