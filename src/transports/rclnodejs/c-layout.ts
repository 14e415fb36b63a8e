import type { Field, MessageType } from '../../ros/messages/message-type.ts';
import type { Abi } from './distributions.ts';

/** The memory layout of a value in the C structs that rosidl generates, on a 64-bit platform. Sizes are in bytes. */
export interface Layout {
  readonly size: number;
  readonly alignment: number;
  /** The heap blocks that the value points to directly. */
  readonly heapBlocks: readonly HeapBlock[];
}

/** The data of a string or a sequence. The struct has a pointer to it at `offset`, followed by its length. */
export interface HeapBlock {
  readonly offset: number;
  /** Defined only if the elements point to heap blocks themselves. */
  readonly elementLayout?: Layout;
}

export const POINTER_SIZE = 8;

export function alignOffset(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

function computeSequenceLayout(size: number, elementLayout?: Layout): Layout {
  const heapBlock = elementLayout?.heapBlocks.length ? { offset: 0, elementLayout } : { offset: 0 };
  return { size, alignment: POINTER_SIZE, heapBlocks: [heapBlock] };
}

function computeStructLayout(members: readonly Layout[]): Layout {
  const heapBlocks: HeapBlock[] = [];
  let size = 0;
  let alignment = 1;
  for (const member of members) {
    size = alignOffset(size, member.alignment);
    for (const heapBlock of member.heapBlocks) heapBlocks.push({ ...heapBlock, offset: size + heapBlock.offset });
    size += member.size;
    alignment = Math.max(alignment, member.alignment);
  }
  // A message without fields occupies one byte, because C has no empty structs.
  return { size: alignOffset(Math.max(size, 1), alignment), alignment, heapBlocks };
}

function computeElementLayout({ type, message }: Field, abi: Abi): Layout {
  if (message) return computeMessageLayout(message, abi);
  if (type === 'string') return computeSequenceLayout(abi.stringSize);
  const size = Number(/\d+$/.exec(type)?.[0] ?? 8) / 8;
  return { size, alignment: size, heapBlocks: [] };
}

function computeFieldLayout(field: Field, abi: Abi): Layout {
  const elementLayout = computeElementLayout(field, abi);
  if (!field.isArray) return elementLayout;
  if (field.arrayLength === undefined) {
    return computeSequenceLayout(field.message ? abi.messageSequenceSize : abi.primitiveSequenceSize, elementLayout);
  }
  return computeStructLayout(new Array<Layout>(field.arrayLength).fill(elementLayout));
}

export function computeMessageLayout(type: MessageType, abi: Abi): Layout {
  return computeStructLayout(type.fields.map((field) => computeFieldLayout(field, abi)));
}
