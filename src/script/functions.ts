import { createMismatchError } from '../core/value-types.ts';
import { isList, isMap } from '../util/values.ts';
import { appendItem, getFieldNames, hasMember, removeItemAtIndex, removeMember, replaceMember } from './collections.ts';
import { toNumber, toNumeric, type Numeric } from './conversions.ts';
import { raiseExactly } from './operators.ts';

export interface ScriptFunction {
  /** A variadic function takes one or more arguments. */
  readonly argumentCount: number | 'variadic';
  apply(values: readonly unknown[]): unknown;
}

/**
 * Creates `min` or `max`. A laser scan marks an invalid range as NaN, and a few are normal, so NaN items of a list are
 * skipped. The extremum of a list that is empty, or more than half NaN, is NaN.
 */
function createExtremumFunction(isMoreExtreme: (candidate: Numeric, extremum: Numeric) => boolean): ScriptFunction {
  const reduceList = (list: ArrayLike<unknown>): Numeric => {
    let extremum: Numeric = NaN;
    let validCount = 0;
    for (let index = 0; index < list.length; index++) {
      const item = toNumeric(list[index]);
      if (!Number.isNaN(item) && (validCount++ === 0 || isMoreExtreme(item, extremum))) extremum = item;
    }
    return validCount * 2 >= list.length ? extremum : NaN;
  };
  const reduceArgument = (value: unknown): Numeric => (isList(value) ? reduceList(value) : toNumeric(value));
  return {
    argumentCount: 'variadic',
    apply(values) {
      let extremum = reduceArgument(values[0]);
      for (let index = 1; index < values.length; index++) {
        const candidate = reduceArgument(values[index]);
        if (Number.isNaN(candidate) || isMoreExtreme(candidate, extremum)) extremum = candidate;
      }
      return extremum;
    },
  };
}

function getAbsoluteValue(value: Numeric): Numeric {
  return value < 0 ? -value : value;
}

function getLength(value: unknown): number {
  if (isList(value)) return value.length;
  if (typeof value === 'string') return [...value].length;
  if (isMap(value)) return Object.keys(value).length;
  throw createMismatchError('a list, a map or a string', value);
}

function getEuclideanNorm(values: readonly unknown[]): number {
  return values.reduce<number>((norm, value) => Math.hypot(norm, toNumber(value)), 0);
}

/** Creates a function that takes as many arguments as `apply` declares, which is at most three. */
function createFunction(apply: (first: unknown, second: unknown, third: unknown) => unknown): ScriptFunction {
  return { argumentCount: apply.length, apply: (values) => apply(values[0], values[1], values[2]) };
}

/** A 64-bit integer is returned unchanged. */
function createRoundingFunction(roundNumber: (value: number) => number): ScriptFunction {
  return createFunction((value) => {
    const numeric = toNumeric(value);
    return typeof numeric === 'bigint' ? numeric : roundNumber(numeric) + 0;
  });
}

const MATH_FUNCTION_NAMES = ['sqrt', 'exp', 'log', 'log10', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const;

export const FUNCTIONS: ReadonlyMap<string, ScriptFunction> = new Map<string, ScriptFunction>([
  ['abs', createFunction((value) => getAbsoluteValue(toNumeric(value)))],
  ['len', createFunction(getLength)],
  ['min', createExtremumFunction((candidate, extremum) => candidate < extremum)],
  ['max', createExtremumFunction((candidate, extremum) => candidate > extremum)],
  ['hypot', { argumentCount: 'variadic', apply: getEuclideanNorm }],
  ['floor', createRoundingFunction(Math.floor)],
  ['ceil', createRoundingFunction(Math.ceil)],
  ['trunc', createRoundingFunction(Math.trunc)],
  ['round', createRoundingFunction((value) => Math.sign(value) * Math.round(Math.abs(value)))],
  ['pow', createFunction(raiseExactly)],
  ...MATH_FUNCTION_NAMES.map((name) => [name, createFunction((value) => Math[name](toNumber(value)))] as const),
  ['atan2', createFunction((y, x) => Math.atan2(toNumber(y), toNumber(x)))],
  ['pi', createFunction(() => Math.PI)],
  ['append', createFunction(appendItem)],
  ['contains', createFunction((container, member) => Number(hasMember(container, member)))],
  ['remove', createFunction(removeMember)],
  ['remove_at', createFunction(removeItemAtIndex)],
  ['set', createFunction(replaceMember)],
  ['keys', createFunction(getFieldNames)],
]);
