import type { Header, Stamp } from './geometry.ts';
import type { MessageType } from './message-type.ts';

export const CDR_HEADER_BYTE_COUNT = 4;

/** Packs `stamp` into one value, for equality comparisons. Only a zero stamp gives 0. */
export function packStamp({ sec, nanosec }: Stamp): bigint {
  return (BigInt(sec) << 32n) | BigInt(nanosec);
}

/**
 * Returns a function that reads `header.stamp` from a serialized message, as a value for equality comparisons. The
 * value is 0 if the stamp is zero or `type` has no header.
 */
export function createStampReader(type: MessageType): (bytes: Uint8Array) => bigint {
  const index = type.fields.findIndex(
    ({ name, message, isArray }) => name === 'header' && message?.name === 'std_msgs/msg/Header' && !isArray,
  );
  if (index < 0) return () => 0n;
  if (index > 0) return (bytes) => packStamp(type.decode<{ header: Header }>(bytes).header.stamp);
  // The stamp is the first 8 bytes of the payload, so the message need not be decoded.
  return (bytes) => new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(CDR_HEADER_BYTE_COUNT);
}
