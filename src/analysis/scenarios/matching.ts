import type { MessageType } from '../../ros/messages/message-type.ts';
import { formatCount } from '../../util/text.ts';
import { formatValue, isList, isMap } from '../../util/values.ts';
import { parseTypedYaml } from '../../util/yaml.ts';

const RELATIVE_TOLERANCE = 1e-12;
const MAX_VALUE_TEXT_LENGTH = 500;

export function formatComparedValue(value: unknown): string {
  return formatValue(value, MAX_VALUE_TEXT_LENGTH);
}

/** Deep equality in which booleans equal 1 and 0, and numbers other than 64-bit integers may differ by RELATIVE_TOLERANCE. */
export function isEquivalent(actual: unknown, expected: unknown): boolean {
  if (isList(actual) && isList(expected)) {
    return (
      actual.length === expected.length &&
      Array.from(actual).every((item, index) => isEquivalent(item, expected[index]))
    );
  }
  if (isMap(actual) && isMap(expected))
    return Object.keys({ ...actual, ...expected }).every((key) => isEquivalent(actual[key], expected[key]));
  if (![actual, expected].every((value) => ['number', 'boolean', 'bigint'].includes(typeof value)))
    return actual === expected;
  const [actualNumber, expectedNumber] = [Number(actual), Number(expected)];
  if (Number.isInteger(actualNumber) && Number.isInteger(expectedNumber) && Math.abs(expectedNumber) <= 2 ** 64)
    return BigInt(actual as number) === BigInt(expected as number);
  return (
    Object.is(actualNumber, expectedNumber) ||
    Math.abs(actualNumber - expectedNumber) <= RELATIVE_TOLERANCE * Math.abs(expectedNumber)
  );
}

/** A fraction that has passed through a float32 field of a message equals the fraction that the user wrote. */
function isFloat32Match(actual: unknown, expected: unknown): boolean {
  return typeof expected === 'number' && !Number.isInteger(expected) && Math.fround(expected) === actual;
}

/**
 * Returns a description of each difference, in which `path` names `actual`. Only the keys of an expected map are
 * compared, at any depth, and null matches a missing value. Lists must have equal lengths.
 */
export function findDifferences(actual: unknown, expected: unknown, path: string): string[] {
  if (isMap(actual) && isMap(expected)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      findDifferences(Object.hasOwn(actual, key) ? actual[key] : undefined, value, `${path}.${key}`),
    );
  }
  if (isList(actual) && isList(expected)) {
    if (actual.length !== expected.length) {
      const [expectedCount, actualText] = [formatCount(expected.length, 'item'), formatComparedValue(actual)];
      return [`${path}: expected ${expectedCount}, found ${actual.length}: ${actualText}`];
    }
    return Array.from(expected).flatMap((item, index) => findDifferences(actual[index], item, `${path}[${index}]`));
  }
  if (isEquivalent(actual ?? null, expected ?? null) || isFloat32Match(actual, expected)) return [];
  return [`${path}: expected ${formatComparedValue(expected)}, found ${formatComparedValue(actual)}`];
}

/** A literal in a port is text, so it is parsed as YAML if `expected` is not text. */
export function parsePortText(actual: unknown, expected: unknown): unknown {
  if (typeof actual !== 'string' || typeof expected === 'string') return actual;
  try {
    return parseTypedYaml(actual);
  } catch {
    return actual;
  }
}

function omitStamps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(omitStamps);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([name]) => name !== 'stamp');
  return Object.fromEntries(entries.map(([name, field]) => [name, omitStamps(field)]));
}

/** Returns the fields of `normalizedValue` that `writtenValue` names. A shorthand names all fields except timestamps. */
function selectWrittenFields(normalizedValue: unknown, writtenValue: unknown): unknown {
  if (Array.isArray(normalizedValue) && Array.isArray(writtenValue))
    return normalizedValue.map((item, index) => selectWrittenFields(item, writtenValue[index]));
  if (
    !isMap(normalizedValue) ||
    !isMap(writtenValue) ||
    !Object.keys(writtenValue).every((name) => Object.hasOwn(normalizedValue, name))
  )
    return omitStamps(normalizedValue);
  return Object.fromEntries(
    Object.entries(writtenValue).map(([name, field]) => [name, selectWrittenFields(normalizedValue[name], field)]),
  );
}

/** Converts a user-written message, with constants and shorthand, for `findDifferences`. Throws if it is invalid. */
export function createPartialMessage(type: MessageType, writtenValue: unknown): unknown {
  return selectWrittenFields(type.normalize(writtenValue ?? {}), writtenValue ?? {});
}
