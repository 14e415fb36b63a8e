import { McapRecordBuilder } from '@mcap/core';
import { METADATA_NAME } from './format.ts';

/** Returns the first bytes of every recording of `formatVersion`: the magic, the header and the metadata record. */
export function encodePreamble(formatVersion: number) {
  const builder = new McapRecordBuilder();
  builder.writeMagic();
  builder.writeHeader({ profile: 'ros2', library: 'bt-executor' });
  const offset = BigInt(builder.length);
  const metadata = new Map([['format_version', `${formatVersion}`]]);
  const length = builder.writeMetadata({ name: METADATA_NAME, metadata });
  return { bytes: Buffer.from(builder.buffer), metadataRange: { offset, length } };
}
