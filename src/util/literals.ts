const DECIMAL_PATTERN = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const HEXADECIMAL_PATTERN = /^0x[\da-f]+$/i;
const NON_FINITE_PATTERN = /^([-+]?)\.?(?:(inf|infinity)|nan)$/i;
/** The digit limit bounds the cost of the conversion to a bigint. */
const INTEGER_PATTERN = /^([-+]?\d{1,30}|0x[\da-f]{1,30})$/i;
/** An integer with no more digits than the largest 64-bit value. */
const INT64_PATTERN = /^([-+]?\d{1,20}|0x[\da-f]{1,16})$/i;

/** Parses a decimal or hexadecimal number to the nearest double. */
export function parseNumber(text: string): number | undefined {
  const trimmedText = text.trim();
  return DECIMAL_PATTERN.test(trimmedText) || HEXADECIMAL_PATTERN.test(trimmedText) ? Number(trimmedText) : undefined;
}

/** Parses an infinity or NaN, in the syntax of C (`inf`), YAML (`.inf`) or JavaScript (`Infinity`). */
export function parseNonFiniteNumber(text: string): number | undefined {
  const match = NON_FINITE_PATTERN.exec(text.trim());
  if (!match) return undefined;
  const [, sign, infinity] = match;
  if (!infinity) return NaN;
  return sign === '-' ? -Infinity : Infinity;
}

/** Parses a decimal or hexadecimal integer of at most 30 digits exactly. */
export function parseInteger(text: string): bigint | undefined {
  return INTEGER_PATTERN.test(text.trim()) ? BigInt(text) : undefined;
}

/** Like `parseNumber`, but returns a bigint for a 64-bit integer outside the safe range of a double. */
export function parseExactNumber(text: string): number | bigint | undefined {
  const value = parseNumber(text);
  return !Number.isSafeInteger(value) && INT64_PATTERN.test(text.trim()) ? BigInt(text) : value;
}

/** Returns `value` as a number if it is a safe integer, and otherwise unchanged. */
export function narrowInteger(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** Parses `true` or `false`, ignoring case. */
export function parseBoolean(text: string): boolean | undefined {
  const keyword = text.trim().toLowerCase();
  return keyword === 'true' ? true : keyword === 'false' ? false : undefined;
}
