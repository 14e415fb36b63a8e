import { narrowInteger, parseBoolean, parseExactNumber, parseNonFiniteNumber, parseNumber } from '../util/literals.ts';
import { formatValue, isList } from '../util/values.ts';
import { parseStatus, Status } from './status.ts';

/** The type of a port's value. */
export interface ValueType<Value> {
  /** Shown in the node reference and the Groot2 palette. */
  readonly name: string;
  /** Converts an attribute's text or a blackboard value. Throws "expected X, found Y". */
  convert(value: unknown): Value;
  /** Whether `port=""` is a value. If not, the port is unset. */
  readonly acceptsEmptyText?: boolean;
}

export function createMismatchError(expected: string, found: unknown): Error {
  return new Error(`expected ${expected}, found ${formatValue(found)}`);
}

function toNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value === 'bigint' || typeof value === 'boolean') return Number(value);
  return typeof value === 'string' ? (parseNumber(value) ?? parseNonFiniteNumber(value)) : undefined;
}

/** Creates the type of the numbers that satisfy `isValid`. `expected` describes them in error messages. */
export function createNumberType(
  name: string,
  expected: string,
  isValid: (value: number) => boolean,
): ValueType<number> {
  return {
    name,
    convert(value) {
      const converted = toNumber(value);
      if (converted === undefined || !isValid(converted)) throw createMismatchError(expected, value);
      return converted;
    },
  };
}

export const numberType = createNumberType('double', 'a number', () => true);
/** For counts and codes. A port that passes its value on uses `exactIntegerType`. */
export const integerType = createNumberType('int', 'an integer', Number.isInteger);
export const millisecondsType = createNumberType('unsigned int', 'milliseconds, 0 or more', (value) => value >= 0);
export const secondsType = createNumberType('double', 'seconds greater than 0', (value) => value > 0);

/** Converts to a number, or to a bigint outside the safe range of a double. */
export const exactIntegerType: ValueType<number | bigint> = {
  name: 'int',
  convert(value) {
    const parsed = typeof value === 'string' ? parseExactNumber(value) : value;
    return typeof parsed === 'bigint' ? narrowInteger(parsed) : integerType.convert(value);
  },
};

export const booleanType: ValueType<boolean> = {
  name: 'bool',
  convert(value) {
    const parsed = typeof value === 'string' ? parseBoolean(value) : undefined;
    if (parsed !== undefined) return parsed;
    const converted = toNumber(value);
    if (converted !== 0 && converted !== 1) throw createMismatchError('true or false', value);
    return converted === 1;
  },
};

export const stringType: ValueType<string> = {
  name: 'string',
  acceptsEmptyText: true,
  convert(value) {
    if (typeof value === 'object') throw createMismatchError('text', value);
    return String(value);
  },
};

export const anyType: ValueType<unknown> = { name: 'any', acceptsEmptyText: true, convert: (value) => value };

export const statusType: ValueType<Status> = {
  name: 'NodeStatus',
  convert(value) {
    const status = parseStatus(String(value).trim().toUpperCase());
    if (status === undefined || status === Status.IDLE)
      throw createMismatchError('SUCCESS, FAILURE, RUNNING or SKIPPED', value);
    return status;
  },
};

/** Creates a type that accepts one of `members`, ignoring case. */
export function createEnumType<const Member extends string>(...members: Member[]): ValueType<Member> {
  return {
    name: 'string',
    convert(value) {
      const member = members.find((candidate) => candidate.toLowerCase() === String(value).trim().toLowerCase());
      if (member === undefined) throw createMismatchError(`one of ${members.join(', ')}`, value);
      return member;
    },
  };
}

/** Creates a type that accepts a list, a single item, or a string of semicolon-separated items. */
export function createListType<Item>(itemType: ValueType<Item>): ValueType<Item[]> {
  return {
    name: `list of ${itemType.name}`,
    acceptsEmptyText: true,
    convert(value) {
      if (isList(value)) return Array.from(value, (item) => itemType.convert(item));
      if (typeof value !== 'string') return [itemType.convert(value)];
      const items = value.split(';');
      if (items.at(-1)?.trim() === '') items.pop();
      return items.map((item) => itemType.convert(item));
    },
  };
}
