import { createMismatchError } from '../core/value-types.ts';
import { parseBoolean, parseExactNumber, parseNonFiniteNumber } from '../util/literals.ts';
import { Numeral, parseNumeral } from '../util/numeral.ts';
import { formatValue } from '../util/values.ts';

/** A double, or a 64-bit integer outside the safe range of a double. */
export type Numeric = number | bigint;

/** Parses a number, `true` as 1, or `false` as 0. */
export function parseNumberOrBoolean(text: string): Numeric | undefined {
  const booleanValue = parseBoolean(text);
  return booleanValue === undefined ? parseExactNumber(text) : Number(booleanValue);
}

/** Parses the value of a named constant, or of a port that a script references. */
export function parseConstant(text: string): Numeral | Numeric | string {
  return parseNumeral(text) ?? parseNumberOrBoolean(text) ?? text;
}

/** Converts `value` where a number is required. A boolean is 1 or 0, and a string is parsed. */
export function toNumeric(value: unknown): Numeric {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  if (value instanceof Numeral) return value.number;
  const parsedNumber =
    typeof value === 'string' ? (parseNumberOrBoolean(value) ?? parseNonFiniteNumber(value)) : undefined;
  if (parsedNumber === undefined) throw createMismatchError('a number', value);
  return parsedNumber;
}

/** Like `toNumeric`, but rounds a 64-bit integer to a double. */
export function toNumber(value: unknown): number {
  return typeof value === 'number' ? value : Number(toNumeric(value));
}

export function isInteger(value: Numeric): boolean {
  return typeof value === 'bigint' || Number.isInteger(value);
}

export function toBigInt(value: unknown): bigint {
  const numeric = toNumeric(value);
  if (!isInteger(numeric)) throw createMismatchError('an integer', numeric);
  return BigInt(numeric);
}

/** Converts `value` where a string is required. */
export function toText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value instanceof Numeral) return value.text;
  return String(toNumeric(value)).replace('Infinity', 'inf').replace('NaN', 'nan');
}

/**
 * Converts `value` for an entry that holds `currentValue`. A numeric entry stays numeric, and a string entry a string,
 * unless that string is empty, a numeral or a boolean, as an untyped literal can be.
 */
export function coerceAssignedValue(currentValue: unknown, value: unknown): unknown {
  if (typeof currentValue === 'number' || typeof currentValue === 'bigint' || typeof currentValue === 'boolean')
    return toNumeric(value);
  if (typeof currentValue !== 'string' || typeof value === 'string' || currentValue === '') return value;
  if (!parseNumeral(currentValue) && parseBoolean(currentValue) === undefined)
    throw new Error(`cannot assign ${formatValue(value)} to an entry that holds a string`);
  return value;
}
