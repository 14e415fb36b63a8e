import { formatFieldHint } from '../core/members.ts';
import { assertTextLength } from '../core/value-limits.ts';
import { createMismatchError } from '../core/value-types.ts';
import { narrowInteger, parseNumber } from '../util/literals.ts';
import { Numeral } from '../util/numeral.ts';
import { formatValue, isList, isMap } from '../util/values.ts';
import type { BinaryOperator, ComparisonOperator, UnaryOperator } from './ast.ts';
import { isInteger, parseNumberOrBoolean, toBigInt, toNumber, toNumeric, toText, type Numeric } from './conversions.ts';

/** The absolute tolerance of `==` and `!=`: the machine epsilon of a float32. */
const EQUALITY_TOLERANCE = 2 ** -23;
/** The exclusive limit on the magnitude of an exact result. It also bounds the cost of repeated multiplication. */
const MAX_EXACT_MAGNITUDE = 2n ** 64n;

/** A unary operator ignores its right operand, which is 0. */
export type Operator = BinaryOperator | ComparisonOperator | Exclude<UnaryOperator, '-'> | 'negate';

/** Creates an operation that is exact if its operands and its result are integers of at most 64 bits. */
function createExactOperation(
  applyToNumbers: (left: number, right: number) => number,
  applyToBigInts: (left: bigint, right: bigint) => bigint | undefined,
): (left: unknown, right: unknown) => Numeric {
  return (leftValue, rightValue) => {
    const left = toNumeric(leftValue);
    const right = toNumeric(rightValue);
    const result = isInteger(left) && isInteger(right) ? applyToBigInts(BigInt(left), BigInt(right)) : undefined;
    return result !== undefined && result < MAX_EXACT_MAGNITUDE && result > -MAX_EXACT_MAGNITUDE
      ? narrowInteger(result)
      : applyToNumbers(Number(left), Number(right));
  };
}

const addExactly = createExactOperation(
  (left, right) => left + right,
  (left, right) => left + right,
);
const subtractExactly = createExactOperation(
  (left, right) => left - right,
  (left, right) => left - right,
);
const multiplyExactly = createExactOperation(
  (left, right) => left * right,
  (left, right) => left * right,
);
const divideExactly = createExactOperation(
  (left, right) => left / right,
  (left, right) => (right !== 0n && left % right === 0n ? left / right : undefined),
);
const getExactRemainder = createExactOperation(
  (left, right) => left % right,
  (left, right) => (right === 0n ? undefined : left % right),
);

export const raiseExactly = createExactOperation(Math.pow, (base, exponent) =>
  exponent >= 0n && exponent <= 64n ? base ** exponent : undefined,
);

function concatenateValues(left: unknown, right: unknown): string {
  const text = toText(left) + toText(right);
  assertTextLength(text.length);
  return text;
}

/** Whether a double of this magnitude represents every integer exactly. */
function isInSafeRange(value: number): boolean {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/** Whether `+`, `<` and `>` treat their operands as strings. A Numeral is a string only beside a non-numeric string. */
function areStringOperands(left: unknown, right: unknown): boolean {
  if (typeof left !== 'string')
    return typeof right === 'string' && left instanceof Numeral && areStringOperands(right, left);
  return typeof right === 'string' || (right instanceof Numeral && parseNumber(left) === undefined);
}

function addValues(left: unknown, right: unknown): unknown {
  if (areStringOperands(left, right)) return concatenateValues(left, right);
  if ([left, right].some((operand) => typeof operand === 'string' && parseNumber(operand) === undefined))
    throw new Error(
      `cannot add ${formatValue(left)} and ${formatValue(right)}. To concatenate a string and a number, write ".."`,
    );
  return addExactly(left, right);
}

/** Returns 1 for true, 0 for false, and NaN for NaN, which `!`, `&&` and `||` treat as an unknown truth value. */
function toTruthValue(value: unknown): number {
  const number = toNumber(value);
  return number === 0 ? 0 : Number.isNaN(number) ? NaN : 1;
}

/** Whether `value` is true as a condition. 0 and NaN are not. */
export function isTruthyResult(value: unknown): boolean {
  return value === 1 || (value !== 0 && toTruthValue(value) === 1);
}

/** As in BehaviorTree.CPP, the bitwise operators, `&&`, `||` and negation do not parse a string. */
function rejectString(value: unknown): unknown {
  if (typeof value === 'string') throw createMismatchError('a number', value);
  return value;
}

/** Returns `dominantValue` if an operand has that truth value, or else NaN if one is NaN, or else the opposite. */
function combineTruthValues(left: unknown, right: unknown, dominantValue: 0 | 1): number {
  const leftTruth = toTruthValue(rejectString(left));
  const rightTruth = toTruthValue(rejectString(right));
  return leftTruth === dominantValue || rightTruth === dominantValue ? dominantValue : leftTruth * rightTruth;
}

function toBits(value: unknown): bigint {
  return toBigInt(rejectString(value));
}

/** Returns `left - right`, or for two strings -1, 0 or 1 by their lexicographic order. */
function getDifference(left: unknown, right: unknown): number {
  if (typeof left === 'number' && typeof right === 'number') return left === right ? 0 : left - right;
  return getConvertedDifference(left, right);
}

function getConvertedDifference(left: unknown, right: unknown): number {
  if (areStringOperands(left, right)) return toText(left) === toText(right) ? 0 : toText(left) < toText(right) ? -1 : 1;
  const leftNumber = toNumeric(left);
  const rightNumber = toNumeric(right);
  return typeof leftNumber === 'number' && typeof rightNumber === 'number'
    ? getDifference(leftNumber, rightNumber)
    : Number(subtractExactly(leftNumber, rightNumber));
}

function isNegligible(difference: number): boolean {
  return Math.abs(difference) <= EQUALITY_TOLERANCE;
}

function hasText(value: unknown): boolean {
  return typeof value === 'string' || value instanceof Numeral;
}

/** Compares the operands as strings unless one is a number, so the Numeral `007` equals 7 and not '7'. */
export function areEqual(left: unknown, right: unknown): boolean {
  if (hasText(left) && hasText(right)) return toText(left) === toText(right);
  if (isCollection(left) && isCollection(right)) return areItemsEqual(left, right);
  return isNegligible(getDifference(left, right));
}

function isCollection(value: unknown): boolean {
  return typeof value === 'object' && !(value instanceof Numeral);
}

/** Like `areEqual`, but values of types that cannot be compared are unequal instead of an error. */
export function areItemsEqual(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (isList(left) && isList(right))
    return left.length === right.length && Array.from(left).every((item, index) => areItemsEqual(item, right[index]));
  if (isMap(left) && isMap(right)) {
    const names = Object.keys(left);
    const isFieldEqual = (name: string) => Object.hasOwn(right, name) && areItemsEqual(left[name], right[name]);
    return names.every(isFieldEqual) && names.length === Object.keys(right).length;
  }
  const isNumeric = (value: unknown): boolean =>
    typeof value === 'string' ? parseNumberOrBoolean(value) !== undefined : typeof value !== 'object';
  return isNumeric(left) && isNumeric(right) && areEqual(left, right);
}

/** The definition of each operator, for operands of any type. */
const OPERATIONS: Readonly<Record<Operator, (left: unknown, right: unknown) => unknown>> = {
  '+': addValues,
  '-': subtractExactly,
  '*': multiplyExactly,
  '/': divideExactly,
  '%': getExactRemainder,
  '..': concatenateValues,
  '&': (left, right) => narrowInteger(toBits(left) & toBits(right)),
  '|': (left, right) => narrowInteger(toBits(left) | toBits(right)),
  '^': (left, right) => narrowInteger(toBits(left) ^ toBits(right)),
  '&&': (left, right) => combineTruthValues(left, right, 0),
  '||': (left, right) => combineTruthValues(left, right, 1),
  '==': (left, right) => Number(areEqual(left, right)),
  '!=': (left, right) => Number(!areEqual(left, right)),
  '<': (left, right) => Number(getDifference(left, right) < 0),
  '<=': (left, right) => Number(getDifference(left, right) <= 0),
  '>': (left, right) => Number(getDifference(left, right) > 0),
  '>=': (left, right) => Number(getDifference(left, right) >= 0),
  negate: (value) => subtractExactly(0, rejectString(value)),
  '!': (value) => 1 - toTruthValue(value),
  '~': (value) => narrowInteger(~toBits(value)),
};

/** Returns undefined unless `operator` is arithmetic, and doubles give its result. */
function applyArithmetic(operator: Operator, left: number, right: number): number | undefined {
  if (operator === '+') return isInSafeRange(left + right) ? left + right : undefined;
  if (operator === '-') return isInSafeRange(left - right) ? left - right : undefined;
  if (operator === '*') return isInSafeRange(left * right) ? left * right : undefined;
  if (operator === '/') return isInSafeRange(left) ? left / right : undefined;
  if (operator === '%') return (left % right) + 0;
  return operator === 'negate' ? 0 - left : undefined;
}

/** The common cases are conditional branches, because the indirect call of an operation costs more than its work. */
export function applyOperator(operator: Operator, left: unknown, right: unknown): unknown {
  if (typeof left === 'number' && typeof right === 'number') {
    if (operator === '<') return left < right ? 1 : 0;
    if (operator === '>') return left > right ? 1 : 0;
    if (operator === '<=') return left <= right ? 1 : 0;
    if (operator === '>=') return left >= right ? 1 : 0;
    if (operator === '==') return isNegligible(getDifference(left, right)) ? 1 : 0;
    if (operator === '&&' && left === 1 && right === 1) return 1;
    if (operator === '!' && left === 0) return 1;
    const result = applyArithmetic(operator, left, right);
    if (result !== undefined) return result;
  } else if (typeof left === 'string' && typeof right === 'string') {
    if (operator === '==') return left === right ? 1 : 0;
    if (operator === '!=') return left === right ? 0 : 1;
  }
  return OPERATIONS[operator](left, right);
}

/** Reads only own properties, so a script cannot access a prototype. */
export function getField(map: unknown, name: string): unknown {
  if (!isMap(map)) throw createMismatchError(`a map with the field "${name}"`, map);
  if (Object.hasOwn(map, name)) return map[name];
  throw new Error(`there is no field "${name}" in ${formatValue(map)}.${formatFieldHint(map, name)}`);
}

/** Thrown for an index that is out of range. A message test treats it as missing data. */
export class MissingItemError extends Error {}

/** Reads an item of a list, where a negative `index` counts from the end, or a field of a map. */
export function getItem(container: unknown, index: unknown): unknown {
  if (isMap(container)) return getField(container, toText(index));
  if (!isList(container)) throw createMismatchError('a list', container);
  return container[resolveIndex(container, index)];
}

/** Returns the non-negative index that `index` denotes in a list of `length` items. Throws if it is out of range. */
export function resolveIndex({ length }: ArrayLike<unknown>, index: unknown): number {
  const integerIndex = Number(toBigInt(index));
  if (integerIndex >= length || integerIndex < -length)
    throw new MissingItemError(`there is no item ${integerIndex} in a list of length ${length}`);
  return integerIndex < 0 ? length + integerIndex : integerIndex;
}
