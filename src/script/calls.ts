import { findMember } from '../core/members.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { formatCount } from '../util/text.ts';
import type { Expression } from './ast.ts';
import {
  combineOperands,
  compileConstant,
  resolveVariable,
  type CompiledExpression,
  type ExpressionOfKind,
  type OperandCompiler,
  type SymbolTable,
} from './compiled-expression.ts';
import { FUNCTIONS } from './functions.ts';
import { compileParameter } from './parameters.ts';
import { ComputedTerm } from './term.ts';

/** A function that does not evaluate all of its arguments, or that depends on the tree. */
interface SpecialForm {
  readonly argumentCount: number;
  compile(
    operands: readonly [Expression, Expression],
    symbols: SymbolTable,
    compileOperand: OperandCompiler,
  ): CompiledExpression;
}

/** Compiles `operand` so that an unset key, or a missing field or item, reads as undefined instead of throwing. */
function compileOptional(
  operand: Expression,
  symbols: SymbolTable,
  compileOperand: OperandCompiler,
): CompiledExpression {
  if (operand.kind === 'field' || operand.kind === 'index') {
    const selector = operand.kind === 'field' ? compileConstant(operand.name) : compileOperand(operand.index);
    return combineOperands(
      [compileOptional(operand.object, symbols, compileOperand), selector],
      ([container, member]) => {
        return () => findMember(container.read(), member.read());
      },
    );
  }
  if (operand.kind !== 'variable' || (operand.name === symbols.subjectName && !operand.isBraced))
    return compileOperand(operand);
  if (operand.isBraced && !symbols.resolveReference(operand.name)) return compileConstant(undefined);
  const resolvedVariable = resolveVariable(operand, symbols);
  if ('value' in resolvedVariable) return compileOperand(operand);
  return (blackboard) => {
    const entry = blackboard.getEntry(resolvedVariable.key);
    return new ComputedTerm(() => entry.value);
  };
}

function assertIsAccess(name: string, { kind, text }: Expression): void {
  if (kind !== 'variable' && kind !== 'field' && kind !== 'index')
    throw new Error(`${name} takes a key, a field or an item, such as order.door, found ${text}`);
}

const SPECIAL_FORMS: ReadonlyMap<string, SpecialForm> = new Map(
  Object.entries<SpecialForm>({
    has: {
      argumentCount: 1,
      compile([operand], symbols, compileOperand) {
        assertIsAccess('has', operand);
        return combineOperands([compileOptional(operand, symbols, compileOperand)], ([term]) => {
          return () => (term.read() === undefined ? 0 : 1);
        });
      },
    },
    param: { argumentCount: 2, compile: compileParameter },
    now: {
      argumentCount: 0,
      compile: () => (blackboard) => {
        const stopwatch = blackboard.root.host?.startStopwatch();
        return new ComputedTerm(() => (stopwatch?.getElapsedMs() ?? 0) / 1000);
      },
    },
    default: {
      argumentCount: 2,
      compile([operand, fallback], symbols, compileOperand) {
        assertIsAccess('default', operand);
        const operands = [compileOptional(operand, symbols, compileOperand), compileOperand(fallback)] as const;
        return combineOperands(operands, ([term, fallbackTerm]) => {
          return () => term.read() ?? fallbackTerm.read();
        });
      },
    },
  }),
);

function assertArgumentCount(call: ExpressionOfKind<'call'>, expectedCount: number | 'variadic'): void {
  const { length } = call.arguments;
  if (expectedCount === 'variadic' ? length > 0 : length === expectedCount) return;
  const expected = expectedCount === 'variadic' ? '1 or more arguments' : formatCount(expectedCount, 'argument');
  throw new Error(`${call.name} takes ${expected}, found ${length}`);
}

export function compileCall(
  call: ExpressionOfKind<'call'>,
  symbols: SymbolTable,
  compileOperand: OperandCompiler,
): CompiledExpression {
  const { name } = call;
  const callee = FUNCTIONS.get(name) ?? SPECIAL_FORMS.get(name);
  if (!callee) {
    const functionNames = [...FUNCTIONS.keys(), ...SPECIAL_FORMS.keys()];
    const hint = formatSuggestion(name, functionNames) || ` Available functions: ${functionNames.join(', ')}.`;
    throw new Error(`there is no function "${name}".${hint}`);
  }
  assertArgumentCount(call, callee.argumentCount);
  if ('compile' in callee) return callee.compile(call.arguments as [Expression, Expression], symbols, compileOperand);
  return combineOperands(call.arguments.map(compileOperand), (terms) => {
    const values: unknown[] = terms.map(() => undefined);
    return () => {
      for (let index = 0; index < values.length; index++) values[index] = terms[index]?.read();
      return callee.apply(values);
    };
  });
}
