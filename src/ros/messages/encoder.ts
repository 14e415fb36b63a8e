import { CdrWriter } from '@foxglove/cdr';
import { createMismatchError } from '../../core/value-types.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import { isList, isMap } from '../../util/values.ts';
import { parseUntypedYaml } from '../../util/yaml.ts';
import { compileUnrolledFunction } from './field-unrolling.ts';
import { createPrimitiveWriter, TYPED_ARRAYS } from './primitives.ts';
import type { FieldSchema, MessageSchema, NumberTypeName, ValueWriter } from './schema.ts';
import { expandListShorthand, findShorthandExpander, type ShorthandContext } from './shorthand.ts';

/** The values on which the encoding of a message depends. */
export type EncodeContext = ShorthandContext;

/** The encapsulation header, from whose end the values are aligned. */
const HEADER_SIZE = 4;

/** `CdrWriter.align` calls `fill` for every value, even without padding, which takes a third of a path's encoding. */
export class PresizedCdrWriter extends CdrWriter {
  private readonly initialCapacity: number;

  constructor(initialCapacity = HEADER_SIZE) {
    super({ size: initialCapacity });
    this.initialCapacity = initialCapacity;
  }

  override align(alignment: number, byteCount = alignment): void {
    const { size } = this;
    if ((size - HEADER_SIZE) % alignment !== 0 || size + byteCount > this.initialCapacity)
      super.align(alignment, byteCount);
  }
}

class FieldError extends Error {
  readonly path: string;
  readonly detail: string;

  constructor(path: string, detail: string) {
    super(`${path}: ${detail}`);
    this.path = path;
    this.detail = detail;
  }
}

function prependPathSegment(segment: string, error: unknown): FieldError {
  if (!(error instanceof FieldError)) return new FieldError(segment, getErrorMessage(error));
  return new FieldError(segment + (error.path.startsWith('[') ? '' : '.') + error.path, error.detail);
}

/** SetBlackboard, SubTree ports and Nav2's trees (with the prefix `json:`) supply maps and lists as strings. */
function parseStructuredText(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const text = value.replace(/^\s*json:/, '').trim();
  if (text === '') return undefined;
  return /^[[{]|^- |^\w+: /.test(text) ? parseUntypedYaml(text) : text;
}

export function createUnknownFieldError(type: MessageSchema, name: string): Error {
  const fieldNames = type.fields.map((field) => field.name);
  const hint = name.includes(':')
    ? ' YAML needs a space after a colon.'
    : formatSuggestion(name, fieldNames) || ` Available fields: ${fieldNames.join(', ') || 'none'}.`;
  return new Error(`${type.name} has no field "${name}".${hint}`);
}

/** Returns a function that converts a user-written message to a map with an own property for each field of `type`. */
function createMessageExpander(type: MessageSchema): (input: unknown, context: EncodeContext) => object {
  const fieldNames = type.fields.map(({ name }) => name);
  const emptyMessage = Object.fromEntries(fieldNames.map((name) => [name, undefined]));
  const expandShorthand = findShorthandExpander(type.name);
  return (input, context) => {
    let value = parseStructuredText(input);
    if (value !== undefined && expandShorthand) value = expandShorthand(value, context);
    const message = value === undefined ? {} : value;
    if (!isMap(message))
      throw createMismatchError(`a map with the fields of ${type.name} (${fieldNames.join(', ')})`, message);
    // Nav2's JSON format stores each message's type name in `__type`.
    const unknownKey = Object.keys(message).find((key) => !fieldNames.includes(key) && key !== '__type');
    if (unknownKey !== undefined) throw createUnknownFieldError(type, unknownKey);
    return { ...emptyMessage, ...message };
  };
}

function createFieldWriter(field: FieldSchema, constants: MessageSchema['constants']): ValueWriter {
  const writeItem = field.message?.getWriter() ?? createPrimitiveWriter(field, constants);
  return field.isArray ? createArrayWriter(field, writeItem) : writeItem;
}

export function createMessageWriter(type: MessageSchema): ValueWriter {
  const expandMessage = createMessageExpander(type);
  if (type.fields.length === 0) {
    return (writer, input, context) => {
      expandMessage(input, context);
      // A message with no fields is serialized as one byte.
      writer.uint8(0);
    };
  }
  const fieldNames = type.fields.map(({ name }) => name);
  const statements = fieldNames.map(
    (_, index) => `
      index = ${index};
      value = message[name${index}];
      writeField${index}(writer, value === undefined ? defaultValue${index} : value, context);`,
  );
  // A decoded message has exactly the fields, in declaration order, so it needs no expansion.
  const source = `(writer, input, context) => {
    let index = 0, value;
    if (typeof input === 'object') for (const key in input) if (key !== fieldNames[index++]) { index = 0; break; }
    const message = index === ${fieldNames.length} ? input : expandMessage(input, context);
    try { ${statements.join('')} } catch (error) { throw prependPathSegment(fieldNames[index], error); }
  }`;
  return compileUnrolledFunction(
    source,
    { fieldNames, expandMessage, prependPathSegment },
    type.fields.map((field) => ({
      name: field.name,
      defaultValue: field.defaultValue,
      writeField: createFieldWriter(field, type.constants),
    })),
  );
}

function createArrayWriter(field: FieldSchema, writeItem: ValueWriter): ValueWriter {
  const { arrayLength, arrayUpperBound = Infinity } = field;
  const TypedArray = TYPED_ARRAYS[field.type];
  return (writer, input, context) => {
    const value = expandListShorthand(field.type, parseStructuredText(input));
    const list = value === undefined ? new Array<unknown>(arrayLength ?? 0) : value;
    if (!isList(list)) throw createMismatchError('a list', list);
    if (list.length > arrayUpperBound) throw createMismatchError(`at most ${arrayUpperBound} items`, list.length);
    if (list.length !== (arrayLength ?? list.length)) throw createMismatchError(`${arrayLength} items`, list.length);
    if (arrayLength === undefined) writer.sequenceLength(list.length);
    if (TypedArray && list instanceof TypedArray)
      return void writer[`${field.type as NumberTypeName}Array`](list as never);
    for (let index = 0; index < list.length; index++) {
      try {
        writeItem(writer, list[index], context);
      } catch (error) {
        throw prependPathSegment(`[${index}]`, error);
      }
    }
  };
}
