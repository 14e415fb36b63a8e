import { CdrReader } from '@foxglove/cdr';
import { compileUnrolledFunction } from './field-unrolling.ts';
import { MAX_CACHED_STRING_BYTES } from './primitives.ts';
import type { FieldSchema, MessageSchema, NumberTypeName, ValueReader } from './schema.ts';

/** `CdrReader.string` would remove a leading U+FEFF, which is part of the value. */
const textDecoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Once a string has repeated, as the `frame_id` in a path does, the reader compares its bytes instead of decoding them. */
function createStringReader(): ValueReader {
  let [previousText, repeatedText] = ['', ''];
  let repeatedBytes: readonly number[] = [0];
  return (reader) => {
    const byteCount = reader.sequenceLength();
    const startOffset = reader.offset;
    if (byteCount === repeatedBytes.length) {
      let index = 0;
      while (index < byteCount && reader.uint8() === repeatedBytes[index]) index++;
      if (index === byteCount) return repeatedText;
      reader.offset = startOffset;
    }
    const bytes = reader.uint8Array(byteCount);
    // The last byte is the NUL terminator.
    const text = textDecoder.decode(bytes.subarray(0, -1));
    if (byteCount > MAX_CACHED_STRING_BYTES) return text;
    if (text === previousText) [repeatedText, repeatedBytes] = [text, Array.from(bytes)];
    previousText = text;
    return text;
  };
}

function readBoolean(reader: CdrReader): boolean {
  return reader.uint8() !== 0;
}

/** The most frequent type in large messages has its own call site, which V8 can inline. */
function readFloat64(reader: CdrReader): number {
  return reader.float64();
}

function createFieldReader({ type, message, isArray, arrayLength }: FieldSchema): ValueReader {
  const readItem = type === 'string' ? createStringReader() : type === 'bool' ? readBoolean : message?.getReader();
  if (!readItem) {
    const numberType = type as NumberTypeName;
    const arrayMethod = `${numberType}Array` as const;
    if (isArray) return (reader) => reader[arrayMethod](arrayLength);
    const readNumber: () => unknown = CdrReader.prototype[numberType];
    return type === 'float64' ? readFloat64 : (reader) => readNumber.call(reader);
  }
  if (!isArray) return readItem;
  return (reader) => {
    const items: unknown[] = [];
    for (const itemCount = arrayLength ?? reader.sequenceLength(); items.length < itemCount;)
      items.push(readItem(reader));
    return items;
  };
}

function readEmptyMessage(reader: CdrReader): object {
  // A message with no fields is serialized as one byte.
  reader.uint8();
  return {};
}

export function createMessageReader({ fields }: MessageSchema): ValueReader {
  if (fields.length === 0) return readEmptyMessage;
  // Until V8 has optimised the function, copying a template is faster than an object literal with computed keys.
  const template = Object.fromEntries(fields.map(({ name }) => [name, undefined]));
  const statements = fields.map((_, index) => `message[name${index}] = readField${index}(reader);`);
  return compileUnrolledFunction(
    `(reader) => { const message = { ...template }; ${statements.join('')} return message; }`,
    { template },
    fields.map((field) => ({ name: field.name, readField: createFieldReader(field) })),
  );
}
