import type { CdrReader, CdrWriter } from '@foxglove/cdr';
import type { MessageDefinitionField } from '@foxglove/message-definition';
import type { ShorthandContext } from './shorthand.ts';

export type ValueReader = (reader: CdrReader) => unknown;

/** Validates and writes a user-written value. For `undefined`, it writes the default value. */
export type ValueWriter = (writer: CdrWriter, value: unknown, context: ShorthandContext) => void;

/** What the codec needs of a message type. Every field of that type shares its reader and its writer. */
export interface MessageSchema {
  readonly name: string;
  readonly fields: readonly FieldSchema[];
  readonly constants: ReadonlyMap<string, unknown>;
  getReader(): ValueReader;
  getWriter(): ValueWriter;
}

export interface FieldSchema extends MessageDefinitionField {
  /** The type of a nested message. Undefined for a primitive field. */
  readonly message?: MessageSchema;
}

export type NumberTypeName = `${'int' | 'uint'}${8 | 16 | 32 | 64}` | `float${32 | 64}`;
