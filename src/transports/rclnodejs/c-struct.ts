import type { Field, MessageType } from '../../ros/messages/message-type.ts';
import type { Addon } from './addon.ts';
import { alignOffset, computeMessageLayout, POINTER_SIZE, type Layout } from './c-layout.ts';

/** The three arguments with which the addon looks up a type. */
export type TypeNameParts = [packageName: string, kind: string, shortName: string];

/** Splits `package/kind/Name`. */
export function splitTypeName(typeName: string): TypeNameParts {
  const [packageName = '', kind = '', shortName = ''] = typeName.split('/');
  return [packageName, kind, shortName];
}

/**
 * A reusable buffer for one message as a C struct, the only form in which rcl passes requests, responses and feedback.
 * The middleware converts it to and from CDR. Between uses it is zero-filled and owns no heap memory.
 * No other module dereferences or frees a native pointer.
 */
export class CStruct {
  /** The whole struct, including the header. */
  readonly memory: Buffer;
  private readonly messageMemory: Buffer;
  private readonly messageAddress: number;
  private readonly layout: Layout;
  private readonly typeNameParts: TypeNameParts;
  private readonly addon: Addon;

  /**
   * @param type must be installed, and verified against its compiled library before the struct is used
   * @param headerSize the bytes before the message, in which the action protocol stores a goal ID or a status code
   * @param paddingSize the bytes after the message
   */
  constructor(addon: Addon, type: MessageType, headerSize = 0, paddingSize = 0) {
    this.addon = addon;
    this.layout = computeMessageLayout(type, addon.distribution.abi);
    this.typeNameParts = splitTypeName(type.name);
    const messageOffset = alignOffset(headerSize, this.layout.alignment);
    this.memory = Buffer.alloc(messageOffset + this.layout.size + paddingSize);
    this.messageMemory = this.memory.subarray(messageOffset);
    this.messageAddress = addon.ref.address(this.memory, messageOffset);
  }

  /** Writes `message` into the struct, calls `sendStruct`, then clears the struct. */
  sendMessage<Result>(message: Uint8Array, sendStruct: (memory: Buffer) => Result): Result {
    try {
      this.writeMessage(message);
      return sendStruct(this.memory);
    } finally {
      this.clear();
    }
  }

  writeMessage(message: Uint8Array): void {
    this.addon.deserialize(...this.typeNameParts, message, this.messageMemory);
  }

  readMessage(): Uint8Array {
    return this.addon.serialize(...this.typeNameParts, this.messageMemory);
  }

  /** Reads the message, then clears the struct. */
  takeMessage(): Uint8Array {
    try {
      return this.readMessage();
    } finally {
      this.clear();
    }
  }

  clear(): void {
    this.freeHeapBlocks(this.messageAddress, this.layout);
    this.memory.fill(0);
  }

  private freeHeapBlocks(address: number, { heapBlocks }: Layout): void {
    const { ref } = this.addon;
    for (const { offset, elementLayout } of heapBlocks) {
      if (elementLayout) {
        const dataAddress = ref.readUInt64(ref.NULL, address + offset);
        const elementCount = ref.readUInt64(ref.NULL, address + offset + POINTER_SIZE);
        for (let index = 0; index < elementCount; index++) {
          this.freeHeapBlocks(dataAddress + index * elementLayout.size, elementLayout);
        }
      }
      this.addon.freeMemeoryAtOffset('0', address + offset);
    }
  }
}

function createSampleElement({ type, message }: Field): unknown {
  if (message) return createSampleMessage(message);
  if (type === 'string') return 'x';
  return type === 'bool' ? true : 101;
}

function createSampleMessage(type: MessageType): Record<string, unknown> {
  return Object.fromEntries(
    type.fields.map((field) => {
      const element = createSampleElement(field);
      return [field.name, field.isArray ? new Array<unknown>(field.arrayLength ?? 1).fill(element) : element];
    }),
  );
}

/**
 * Whether a sample message of `type` is unchanged by a round trip through the type's compiled library. This is false
 * if a .msg file was edited and not rebuilt, or was rebuilt after this process loaded the library.
 */
export function verifyTypeSupport(addon: Addon, type: MessageType): boolean {
  const sample = type.encode(createSampleMessage(type));
  // The padding prevents an overflow if the library's layout differs: one CDR byte yields at most 8 struct bytes.
  const struct = new CStruct(addon, type, 0, 8 * sample.length + 4096);
  try {
    struct.writeMessage(sample);
    if (Buffer.compare(type.encode(type.decode(struct.readMessage())), sample) !== 0) return false;
  } catch {
    return false;
  }
  // After a mismatch the pointer offsets are unknown, so the heap blocks are freed only here.
  struct.clear();
  return true;
}
