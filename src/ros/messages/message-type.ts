import { CdrReader } from '@foxglove/cdr';
import { createMessageReader } from './decoder.ts';
import { createMessageWriter, PresizedCdrWriter, type EncodeContext } from './encoder.ts';
import type { FieldSchema, MessageSchema, ValueReader, ValueWriter } from './schema.ts';

/**
 * A decoded message. 64-bit integers are bigints, arrays of numbers are typed arrays, and a time is
 * `{sec, nanosec}`.
 */
export type Message = Record<string, unknown>;

export interface Field extends FieldSchema {
  readonly message?: MessageType;
}

const DEFAULT_CONTEXT: EncodeContext = { defaultFrame: 'map', now: () => 0 };

/** A message's schema and its CDR codec. */
export class MessageType implements MessageSchema {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly constants: ReadonlyMap<string, unknown>;
  private readMessage: ValueReader | undefined;
  private writeMessage: ValueWriter | undefined;
  /** The size of the latest encoded message. Consecutive messages of one type usually have similar sizes. */
  private encodedSize: number | undefined;

  /** @param name such as `std_msgs/msg/Bool`, `std_srvs/srv/SetBool_Request` or `nav2_msgs/action/Spin_Goal` */
  constructor(name: string, members: readonly Field[]) {
    this.name = name;
    this.fields = members.filter((member) => !member.isConstant);
    this.constants = new Map(members.filter((member) => member.isConstant).map(({ name, value }) => [name, value]));
  }

  /** This type and all types nested in it, transitively. */
  getTypeClosure(types = new Set<MessageType>()): Set<MessageType> {
    types.add(this);
    for (const { message } of this.fields) if (message && !types.has(message)) message.getTypeClosure(types);
    return types;
  }

  /**
   * Serializes a user-written message: omitted fields get their defaults, strings are parsed by the field's type, and
   * shorthand is expanded. Throws an error with the field's path for an unknown field or an invalid value.
   */
  encode(value: unknown, context = DEFAULT_CONTEXT): Uint8Array {
    const writer = new PresizedCdrWriter(this.encodedSize);
    this.getWriter()(writer, value, context);
    this.encodedSize = writer.size;
    return writer.data;
  }

  /** `Shape` is an unchecked type assertion. */
  decode<Shape = Message>(bytes: Uint8Array): Shape {
    return this.getReader()(new CdrReader(bytes)) as Shape;
  }

  getReader(): ValueReader {
    return (this.readMessage ??= createMessageReader(this));
  }

  getWriter(): ValueWriter {
    return (this.writeMessage ??= createMessageWriter(this));
  }

  /** Returns a user-written message as it would be received. The result shares no object with `value`. */
  normalize<Shape = Message>(value: unknown, context = DEFAULT_CONTEXT): Shape {
    return this.decode<Shape>(this.encode(value, context));
  }
}
