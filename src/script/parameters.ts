import { Blackboard } from '../core/blackboard.ts';
import type { TreeParameter, TreeParameterValue } from '../core/tree-parameters.ts';
import { booleanType, createListType, createMismatchError, numberType, stringType } from '../core/value-types.ts';
import { getErrorMessage } from '../util/errors.ts';
import { parseBoolean } from '../util/literals.ts';
import { getOperands, type Expression } from './ast.ts';
import {
  resolveVariable,
  type CompiledExpression,
  type OperandCompiler,
  type SymbolTable,
} from './compiled-expression.ts';
import { ComputedTerm } from './term.ts';

const PARAMETER_NAME_PATTERN = /^[\w./-]+$/;

/** Evaluates the argument `operand` at load time. Throws if it reads a key or calls a function. */
function evaluateConstant(operand: Expression, symbols: SymbolTable, compileOperand: OperandCompiler): unknown {
  const isConstant = (expression: Expression): boolean =>
    expression.kind === 'variable'
      ? 'value' in resolveVariable(expression, symbols)
      : expression.kind !== 'call' && expression.kind !== 'assignment' && getOperands(expression).every(isConstant);
  if (!isConstant(operand)) throw new Error(`the arguments of param must be constants, found ${operand.text}`);
  return compileOperand(operand)(new Blackboard()).read();
}

/** A script's `true` and `false` are numbers, so `defaultText` distinguishes a boolean default. */
function getParameterType(defaultValue: unknown, defaultText: string): TreeParameter['type'] {
  if (parseBoolean(defaultText) !== undefined) return booleanType;
  if (typeof defaultValue === 'number') return numberType;
  if (typeof defaultValue === 'string') return stringType;
  if (Array.isArray(defaultValue) && defaultValue.every((item) => typeof item === 'string'))
    return createListType(stringType);
  throw createMismatchError('a double, a boolean, a string or a list of strings as the default of param', defaultValue);
}

/** Validates the name and the default of a parameter. `defaultText` is the source text of `defaultValue`. */
export function createParameter(name: unknown, defaultValue: unknown, defaultText: string): TreeParameter {
  if (typeof name !== 'string' || !PARAMETER_NAME_PATTERN.test(name))
    throw createMismatchError("a parameter's name as the first argument of param", name);
  const type = getParameterType(defaultValue, defaultText);
  return { name, type, defaultValue: type.convert(defaultValue) };
}

/** Returns a function that reads the current value of `parameter`, and converts it once for each change. */
export function createParameterReader({ root }: Blackboard, parameter: TreeParameter): () => TreeParameterValue {
  const { name, type, defaultValue } = parameter;
  const readValue = root.host?.bindParameter(parameter);
  let rawValue: unknown;
  let convertedValue = defaultValue;
  return () => {
    const currentValue = readValue?.();
    if (currentValue === rawValue) return convertedValue;
    try {
      convertedValue = type.convert(currentValue ?? defaultValue);
    } catch (error) {
      throw new Error(`the parameter ${name}: ${getErrorMessage(error)}`, { cause: error });
    }
    rawValue = currentValue;
    return convertedValue;
  };
}

/** Compiles `param(name, default)`. */
export function compileParameter(
  operands: readonly [Expression, Expression],
  symbols: SymbolTable,
  compileOperand: OperandCompiler,
): CompiledExpression {
  const [name, value] = operands.map((operand) => evaluateConstant(operand, symbols, compileOperand));
  const parameter = createParameter(name, value, operands[1].text);
  symbols.recordParameter(parameter);
  return (blackboard) => new ComputedTerm(createParameterReader(blackboard, parameter));
}
