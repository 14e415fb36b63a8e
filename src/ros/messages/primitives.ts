import { CdrWriter } from '@foxglove/cdr';
import { booleanType, createMismatchError, numberType, stringType } from '../../core/value-types.ts';
import { parseInteger } from '../../util/literals.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import type { FieldSchema, NumberTypeName } from './schema.ts';

/** The typed array of each numeric type. Its items need no range check. */
export const TYPED_ARRAYS: Readonly<Record<string, (new (items: never) => ArrayLike<unknown>) | undefined>> = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** The codec of a string field retains the bytes of a value that repeats, up to this size. */
export const MAX_CACHED_STRING_BYTES = 32;

type PrimitiveNormalizer = (value: unknown) => unknown;

type PrimitiveWriter = (writer: CdrWriter, value: unknown) => void;

/** Returns a function that validates and writes a value of `field`. A number may be the name of one of `constants`. */
export function createPrimitiveWriter(field: FieldSchema, constants: ReadonlyMap<string, unknown>): PrimitiveWriter {
  const { type, upperBound } = field;
  if (type === 'bool')
    return (writer, value) => writer.uint8(Number(value !== undefined && booleanType.convert(value)));
  if (type === 'string') return createStringWriter(upperBound);
  const normalizeNumber = createNumberNormalizer(type, constants);
  // The most frequent type in large messages has its own call site, which V8 can inline.
  if (type === 'float64')
    return (writer, value) => writer.float64(typeof value === 'number' ? value : (normalizeNumber(value) as number));
  const writeNumber = CdrWriter.prototype[type as NumberTypeName] as (value: unknown) => void;
  return (writer, value) => writeNumber.call(writer, normalizeNumber(value));
}

function createNumberNormalizer(type: string, constants: ReadonlyMap<string, unknown>): PrimitiveNormalizer {
  const normalizeNumber = type.startsWith('float') ? createFloatNormalizer(type) : createIntegerNormalizer(type);
  return (value) => {
    if (typeof value !== 'string') return normalizeNumber(value === undefined ? 0 : value);
    try {
      return normalizeNumber(constants.get(value) ?? value);
    } catch (error) {
      throw constants.size > 0 && /^[a-z]/i.test(value) && !constants.has(value)
        ? createUnknownConstantError(value, constants)
        : error;
    }
  };
}

function createUnknownConstantError(name: string, constants: ReadonlyMap<string, unknown>): Error {
  const { message } = createMismatchError(`a number or a constant (${[...constants.keys()].join(', ')})`, name);
  const suggestion = formatSuggestion(name, constants.keys());
  return new Error(suggestion ? `${message}.${suggestion}` : message);
}

function createStringWriter(maxByteCount = Infinity): PrimitiveWriter {
  let [previousText, repeatedText] = ['', ''];
  let repeatedBytes: readonly number[] = [0];
  return (writer, value) => {
    if (value === repeatedText) {
      writer.sequenceLength(repeatedBytes.length);
      for (let index = 0; index < repeatedBytes.length; index++) writer.uint8(repeatedBytes[index] as number);
      return;
    }
    const text = value === undefined ? '' : stringType.convert(value);
    const byteCount = Buffer.byteLength(text);
    if (byteCount > maxByteCount) throw createMismatchError(`at most ${maxByteCount} bytes of text`, text);
    if (text.includes('\0')) throw createMismatchError('text with no NUL character', text);
    if (byteCount <= MAX_CACHED_STRING_BYTES) {
      if (text === previousText && text !== repeatedText)
        [repeatedText, repeatedBytes] = [text, [...Buffer.from(text), 0]];
      previousText = text;
    }
    // The CDR writer uses `text.length` as the size in bytes. Padding makes the two equal, and is truncated on write.
    writer.string(text.padEnd(byteCount, '\0'));
  };
}

function createFloatNormalizer(type: string): PrimitiveNormalizer {
  if (type === 'float64') return (value) => numberType.convert(value);
  return (value) => {
    const float64 = numberType.convert(value);
    const float32 = Math.fround(float64);
    if (Number.isFinite(float64) && !Number.isFinite(float32))
      throw createMismatchError('a number that fits a float32', value);
    return float32;
  };
}

function createIntegerNormalizer(type: string): PrimitiveNormalizer {
  const bitCount = BigInt(type.replace(/\D/g, ''));
  const min = type.startsWith('u') ? 0n : -(2n ** (bitCount - 1n));
  const max = min + 2n ** bitCount - 1n;
  const isBigInt = bitCount === 64n;
  // Comparing a number with a bigint is slow.
  const [lowerBound, upperBound] = isBigInt ? [min, max] : [Number(min), Number(max)];
  return (value) => {
    const integer = Number.isInteger(value) ? (value as number) : toInteger(value);
    if (integer === undefined || integer < lowerBound || integer > upperBound) {
      throw createMismatchError(`an integer from ${min} to ${max} (${type})`, value);
    }
    // Adding 0 converts -0 to 0.
    return isBigInt ? BigInt(integer) : Number(integer) + 0;
  };
}

function toInteger(value: unknown): number | bigint | undefined {
  if (typeof value === 'bigint') return value;
  const parsedValue = typeof value === 'string' ? parseInteger(value) : undefined;
  if (parsedValue !== undefined) return parsedValue;
  const convertedValue = numberType.convert(value);
  return Number.isInteger(convertedValue) ? convertedValue : undefined;
}
