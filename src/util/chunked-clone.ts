// A structured clone whose receiver works in steps. V8 deserializes a message in one piece, however large it is.
import { deserialize, serialize } from 'node:v8';
import type { Steps } from './steps.ts';

const PROPERTIES_PER_CHUNK = 500;
/** Each chunk starts with its length. */
const HEADER_BYTES = 4;

const PROPERTY_KINDS = { value: 0, reference: 1, container: 2, sharedText: 3 } as const;
type PropertyKind = (typeof PROPERTY_KINDS)[keyof typeof PROPERTY_KINDS];

/**
 * Sets `key` of the container with `ownerIndex`. Containers are numbered in order of creation. `data` is the value
 * itself, the index of an existing container, or the index of a new container's prototype.
 */
type Property = readonly [ownerIndex: number, key: unknown, kind: PropertyKind, data: unknown];
const PROPERTY_LENGTH: Property['length'] = 4;

/** What the sender and the receiver both have. */
export interface CloneContext {
  /** The prototypes of their instances are preserved. */
  readonly classes: readonly { readonly prototype: object }[];
  /** It is not copied, because a long string would be deserialized in one step. */
  readonly sharedText: string;
}

function listPrototypes({ classes }: CloneContext): object[] {
  return [Object, Array, Map, ...classes].map(({ prototype }) => prototype);
}

function getEntries(container: object): Iterable<readonly [unknown, unknown]> {
  return container instanceof Map || Array.isArray(container) ? container.entries() : Object.entries(container);
}

function createContainer(prototype: object): object {
  if (prototype === Map.prototype) return new Map();
  return prototype === Array.prototype ? [] : (Object.create(prototype) as object);
}

function setEntry(container: object, key: unknown, value: unknown): void {
  if (container instanceof Map) container.set(key, value);
  else if (key !== '__proto__') (container as Record<PropertyKey, unknown>)[key as PropertyKey] = value;
  else Object.defineProperty(container, key, { value, writable: true, enumerable: true, configurable: true });
}

/** Encodes `root`. Shared and circular references are preserved. */
export function encodeChunks(root: unknown, context: CloneContext): Uint8Array {
  const prototypes = listPrototypes(context);
  const containerIndices = new Map<unknown, number>([[[root], 0]]);
  const chunks: Uint8Array[] = [];
  const fields: unknown[] = [];
  const flushChunk = (): void => {
    const [header, body] = [Buffer.alloc(HEADER_BYTES), serialize(fields.splice(0))];
    header.writeUInt32BE(body.length);
    chunks.push(header, body);
  };
  const createProperty = (ownerIndex: number, key: unknown, value: unknown): Property => {
    if (value === context.sharedText) return [ownerIndex, key, PROPERTY_KINDS.sharedText, undefined];
    const prototypeIndex = value instanceof Object ? prototypes.indexOf(Object.getPrototypeOf(value) as object) : -1;
    if (prototypeIndex < 0) return [ownerIndex, key, PROPERTY_KINDS.value, value];
    if (containerIndices.has(value)) return [ownerIndex, key, PROPERTY_KINDS.reference, containerIndices.get(value)];
    containerIndices.set(value, containerIndices.size);
    return [ownerIndex, key, PROPERTY_KINDS.container, prototypeIndex];
  };
  for (const [container, index] of containerIndices) {
    for (const [key, value] of getEntries(container as object)) {
      fields.push(...createProperty(index, key, value));
      if (fields.length === PROPERTIES_PER_CHUNK * PROPERTY_LENGTH) flushChunk();
    }
  }
  flushChunk();
  // The copy owns its buffer, which can therefore be transferred.
  return new Uint8Array(Buffer.concat(chunks));
}

/** Decodes the result of `encodeChunks`, with one step for each chunk. */
export function* decodeChunks(bytes: Uint8Array, context: CloneContext): Steps<unknown> {
  const prototypes = listPrototypes(context);
  const rootContainer: unknown[] = [];
  const containers: object[] = [rootContainer];
  const decodeValue = (kind: unknown, data: unknown): unknown => {
    if (kind === PROPERTY_KINDS.value) return data;
    if (kind === PROPERTY_KINDS.sharedText) return context.sharedText;
    if (kind === PROPERTY_KINDS.reference) return containers[data as number];
    const container = createContainer(prototypes[data as number] as object);
    containers.push(container);
    return container;
  };
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  for (let endOffset = 0; endOffset < bytes.length;) {
    const startOffset = endOffset + HEADER_BYTES;
    endOffset = startOffset + view.getUint32(endOffset);
    const fields = deserialize(bytes.subarray(startOffset, endOffset)) as unknown[];
    for (let offset = 0; offset < fields.length; offset += PROPERTY_LENGTH)
      setEntry(
        containers[fields[offset] as number] as object,
        fields[offset + 1],
        decodeValue(fields[offset + 2], fields[offset + 3]),
      );
    yield;
  }
  return rootContainer[0];
}
