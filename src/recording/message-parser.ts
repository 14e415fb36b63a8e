import { parse as parseMessageDefinition } from '@foxglove/rosmsg';
import { MessageReader } from '@foxglove/rosmsg2-serialization';
import type { TypedMcapRecord } from '@mcap/core';
import {
  CHANNEL_NAMES,
  CHANNELS,
  METADATA_NAME,
  SUPPORTED_FORMAT_VERSIONS,
  toLogTimeMs,
  type ChannelName,
  type RecordedMessage,
} from './format.ts';
import { RecordReader } from './record-reader.ts';

export class UnsupportedVersionError extends Error {}

/** Deserializes messages with the file's own schemas, which may differ from the installed message definitions. */
export class MessageParser {
  readonly recordReader = new RecordReader();
  private hasSupportedVersion = false;
  private readonly schemas = new Map<number, Uint8Array>();
  private readonly channels = new Map<number, { name: ChannelName; reader: MessageReader }>();

  /** Yields the messages that `bytes` completes. Throws on corruption. */
  *parseBytes(bytes: Buffer): Generator<RecordedMessage, void> {
    for (const record of this.recordReader.readRecords(bytes)) {
      const message = this.parseRecord(record);
      if (message) yield message;
    }
  }

  /** Returns undefined unless `record` is a message on one of `CHANNELS`. */
  private parseRecord(record: TypedMcapRecord): RecordedMessage | undefined {
    if (record.type === 'Metadata' && record.name === METADATA_NAME) {
      const version = record.metadata.get('format_version');
      if (!SUPPORTED_FORMAT_VERSIONS.includes(Number(version)))
        throw new UnsupportedVersionError(
          `expected format version ${SUPPORTED_FORMAT_VERSIONS.join(' or ')}, found ${version}. Open it with a newer bt-executor`,
        );
      this.hasSupportedVersion = true;
    } else if (record.type === 'Schema') {
      this.schemas.set(record.id, record.data);
    } else if (record.type === 'Channel' && this.hasSupportedVersion) {
      const name = CHANNEL_NAMES.find((candidate) => CHANNELS[candidate].topic === record.topic);
      if (name) this.channels.set(record.id, { name, reader: this.createMessageReader(record.schemaId) });
    } else if (record.type === 'Message') {
      const channel = this.channels.get(record.channelId);
      const logTimeMs = toLogTimeMs(record.logTime);
      return channel && { channel: channel.name, message: channel.reader.readMessage(record.data), logTimeMs };
    }
    return undefined;
  }

  private createMessageReader(schemaId: number): MessageReader {
    const schemaText = new TextDecoder().decode(this.schemas.get(schemaId));
    return new MessageReader(parseMessageDefinition(schemaText, { ros2: true }));
  }
}
