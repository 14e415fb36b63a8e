import { types } from 'node:util';

const TYPED_ARRAY_TYPES = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
  Float16Array,
  Float32Array,
  Float64Array,
};

/** A deeper value is assumed to be circular. */
const MAX_DEPTH = 1000;
const MAX_ERROR_PATH_LENGTH = 6;
/** A multiple of 3, so that the base64 texts of consecutive chunks can be concatenated. */
const BASE64_CHUNK_BYTES = 3 * 2 ** 14;

/** A list or a map whose members are being encoded. */
interface Frame {
  readonly values: readonly unknown[];
  /** Undefined for a list. */
  readonly keys: readonly string[] | undefined;
  nextIndex: number;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Returns undefined unless `value` is a primitive or a date. */
function encodeScalar(value: unknown): string | undefined {
  if (value === undefined) return '["undefined"]';
  if (typeof value === 'bigint') return `["bigint","${value}"]`;
  if (Object.is(value, -0)) return '["number","-0"]';
  if (typeof value === 'number') return Number.isFinite(value) ? `${value}` : `["number","${value}"]`;
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return JSON.stringify(value);
  return types.isDate(value) ? `["Date","${value.getTime()}"]` : undefined;
}

/** Returns the opening text and the frame of a container, or undefined if `value` is of another type. */
function openContainer(value: unknown): [text: string, frame: Frame] | undefined {
  const openList = (tag: string, values: readonly unknown[]): [string, Frame] => [
    `["${tag}"`,
    { values, keys: undefined, nextIndex: 0 },
  ];
  if (Array.isArray(value)) return openList('list', value);
  if (isPlainObject(value)) return ['{', { values: Object.values(value), keys: Object.keys(value), nextIndex: 0 }];
  if (types.isMap(value)) return openList('Map', [...value]);
  return types.isSet(value) ? openList('Set', [...value]) : undefined;
}

function* encodeTypedArray(array: NodeJS.TypedArray): Generator<string, void> {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  yield `["${array[Symbol.toStringTag]}","`;
  for (let offset = 0; offset < bytes.length; offset += BASE64_CHUNK_BYTES)
    yield bytes.subarray(offset, offset + BASE64_CHUNK_BYTES).toBase64();
  yield '"]';
}

function createValueError(description: string, stack: readonly Frame[]): Error {
  const path = stack
    .slice(0, MAX_ERROR_PATH_LENGTH)
    .map(({ keys, nextIndex }) => keys?.[nextIndex - 1] ?? nextIndex - 1);
  return new Error(`expected plain data, found ${description} at ${path.join('.')}`);
}

/**
 * Yields `root` as JSON, in short segments. A plain object is a JSON object. Each JSON array starts with a type tag,
 * such as `["list",1,2]` or `["bigint","7"]`. Throws for a function, a symbol, a class instance or a circular value.
 */
export function* encodeValue(root: unknown): Generator<string, void> {
  const stack: Frame[] = [];
  for (let value = root; ;) {
    const scalarText = encodeScalar(value);
    if (scalarText !== undefined) {
      yield scalarText;
    } else if (types.isTypedArray(value)) {
      yield* encodeTypedArray(value);
    } else {
      const container = openContainer(value);
      if (!container) throw createValueError(`an instance of ${(value as object).constructor?.name}`, stack);
      if (stack.length === MAX_DEPTH) throw createValueError('a circular value', stack);
      stack.push(container[1]);
      yield container[0];
    }
    let frame = stack.at(-1);
    for (; frame && frame.nextIndex >= frame.values.length; frame = stack.at(-1)) {
      stack.pop();
      yield frame.keys ? '}' : ']';
    }
    if (!frame) return;
    const index = frame.nextIndex++;
    yield frame.keys ? `${index > 0 ? ',' : ''}${JSON.stringify(frame.keys[index])}:` : ',';
    value = frame.values[index];
  }
}

/** The inverse of `encodeValue`, for the result of `JSON.parse`. */
export function decodeValue(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (!Array.isArray(json))
    return Object.fromEntries(Object.entries(json).map(([key, member]) => [key, decodeValue(member)]));
  const [tag, text] = json as [string, string];
  const decodeItems = (): unknown[] => json.slice(1).map(decodeValue);
  switch (tag) {
    case 'list':
      return decodeItems();
    case 'undefined':
      return undefined;
    case 'bigint':
      return BigInt(text);
    case 'number':
      return Number(text);
    case 'Date':
      return new Date(Number(text));
    case 'Map':
      return new Map(decodeItems() as [unknown, unknown][]);
    case 'Set':
      return new Set(decodeItems());
    default:
      if (!Object.hasOwn(TYPED_ARRAY_TYPES, tag)) throw new Error(`expected a type tag, found "${tag}"`);
      return new TYPED_ARRAY_TYPES[tag as keyof typeof TYPED_ARRAY_TYPES](Uint8Array.fromBase64(text).buffer);
  }
}
