import { McapChunkBuilder, McapRecordBuilder, Opcode } from '@mcap/core';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { constants, crc32, zstdCompressSync } from 'node:zlib';
import type { EventHeader } from '../core/events.ts';
import type { MessageType } from '../ros/messages/message-type.ts';
import { toStamp } from '../ros/messages/time.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import {
  CHANNEL_NAMES,
  CHANNELS,
  FOOTER_CRC_BYTES,
  FORMAT_VERSION,
  METADATA_NAME,
  toLogTimeMs,
  type ChannelName,
  type RecordedMessage,
} from './format.ts';
import { encodePreamble } from './preamble.ts';

/** If the stream buffers more than this, the recording is aborted to bound memory use. */
const MAX_BUFFERED_BYTES = 64 * 1024 * 1024;
/** Bounds the time that the compression of a chunk blocks the event loop. */
const FULL_CHUNK_BYTES = 256 * 1024;
const ZSTD_OPTIONS = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

/** Returns the definitions of `type` and of its dependencies, in the `ros2msg` schema encoding. */
function formatSchema(type: MessageType): string {
  const shortenName = (name: string): string => name.replace('/msg/', '/');
  const definitions = [...type.getTypeClosure()].map((member) => {
    const fields = member.fields.map(
      (field) => `${shortenName(field.type)}${field.isArray ? '[]' : ''} ${field.name}\n`,
    );
    return (member === type ? '' : `MSG: ${shortenName(member.name)}\n`) + fields.join('');
  });
  return definitions.join(`${'='.repeat(80)}\n`);
}

/** A channel and its schema have the same ID. MCAP reserves the schema ID 0. */
function getChannelId(channel: ChannelName): number {
  return CHANNEL_NAMES.indexOf(channel) + 1;
}

function createDeclarations(types: TypeCatalog) {
  return CHANNEL_NAMES.map((name) => {
    const [id, { topic, type }] = [getChannelId(name), CHANNELS[name]];
    const metadata = new Map([['offered_qos_profiles', '']]);
    return {
      schema: { id, name: type, encoding: 'ros2msg', data: Buffer.from(formatSchema(types.getMessageType(type))) },
      channel: { id, schemaId: id, topic, messageEncoding: 'cdr', metadata },
    };
  });
}

/**
 * Writes ROS messages to a chunked, indexed MCAP stream. It uses the library's builders, because McapWriter ends a chunk
 * only at a fixed size, and a killed process would lose that chunk. After an exception, the caller must call `abort`.
 */
export class McapFileWriter {
  isAborted = false;
  chunkCount = 0;
  /** The CRC of the written part of the current section. */
  sectionCrc = 0;
  private readonly records = new McapRecordBuilder();
  private readonly chunk = new McapChunkBuilder({ useMessageIndex: true });
  /** The serialized Chunk Index records, which are much smaller than their objects. */
  private readonly chunkIndices = new McapRecordBuilder();
  private readonly attachmentIndices = new McapRecordBuilder();
  private readonly preamble = encodePreamble(FORMAT_VERSION);
  private readonly declarations: ReturnType<typeof createDeclarations>;
  /** By channel ID. */
  private readonly messageCounts = new Map<number, bigint>();
  private timeRange: { startNs: bigint; endNs: bigint } | undefined;
  private attachmentCount = 0;
  private writtenByteCount = 0;
  private readonly stream: Writable;
  private readonly types: TypeCatalog;
  private readonly onError: (error: unknown) => void;

  /** @param onError receives the first error, after which nothing is written */
  constructor(stream: Writable, types: TypeCatalog, onError: (error: unknown) => void) {
    this.stream = stream;
    this.types = types;
    this.onError = onError;
    stream.on('error', (error) => this.abort(error));
    this.declarations = createDeclarations(types);
    // Inside the first chunk, a CRC covers the declarations even if the file is never closed.
    for (const { schema, channel } of this.declarations) {
      this.chunk.addSchema(schema);
      this.chunk.addChannel(channel);
    }
    this.writeBytes(this.preamble.bytes);
  }

  get isChunkFull(): boolean {
    return this.chunk.byteLength >= FULL_CHUNK_BYTES;
  }

  /** Adds `message` to the current chunk, with the time and the sequence number of its first event. */
  addMessage(channel: ChannelName, { time, sequence }: EventHeader, message: object): RecordedMessage {
    const { sec, nanosec } = toStamp(time);
    const logTime = BigInt(sec) * 1_000_000_000n + BigInt(nanosec);
    const channelId = getChannelId(channel);
    const data = this.types.getMessageType(CHANNELS[channel].type).encode(message);
    this.chunk.addMessage({ channelId, sequence: sequence >>> 0, logTime, publishTime: logTime, data });
    this.messageCounts.set(channelId, (this.messageCounts.get(channelId) ?? 0n) + 1n);
    this.timeRange ??= { startNs: logTime, endNs: logTime };
    if (logTime < this.timeRange.startNs) this.timeRange.startNs = logTime;
    if (logTime > this.timeRange.endNs) this.timeRange.endNs = logTime;
    return { channel, message, logTimeMs: toLogTimeMs(logTime) };
  }

  /** Writes the current chunk and its message indices, unless it is empty. */
  flushChunk(): void {
    const { chunk, records } = this;
    if (chunk.numMessages === 0) return;
    const compressedBytes = zstdCompressSync(chunk.buffer, ZSTD_OPTIONS);
    const { messageStartTime, messageEndTime } = chunk;
    const header = {
      messageStartTime,
      messageEndTime,
      uncompressedSize: BigInt(chunk.byteLength),
      compression: 'zstd',
    };
    const chunkStartOffset = this.offset;
    const chunkLength = records.writeChunk({
      ...header,
      uncompressedCrc: crc32(chunk.buffer),
      records: compressedBytes,
    });
    const messageIndexOffsets = new Map<number, bigint>();
    for (const messageIndex of chunk.indices) {
      messageIndexOffsets.set(messageIndex.channelId, this.offset);
      records.writeMessageIndex(messageIndex);
    }
    this.chunkIndices.writeChunkIndex({
      ...header,
      chunkStartOffset,
      chunkLength,
      messageIndexOffsets,
      messageIndexLength: this.offset - chunkStartOffset - chunkLength,
      compressedSize: BigInt(compressedBytes.length),
    });
    this.chunkCount++;
    chunk.reset();
    this.flushRecords();
  }

  /** Writes an attachment, with the latest log time. The current chunk must be empty. */
  writeAttachment(name: string, data: Uint8Array): void {
    const { offset } = this;
    const logTime = this.timeRange?.endNs ?? 0n;
    const fields = { name, mediaType: 'application/octet-stream', logTime, createTime: logTime };
    const length = this.records.writeAttachment({ ...fields, data });
    this.attachmentIndices.writeAttachmentIndex({ ...fields, offset, length, dataSize: BigInt(data.length) });
    this.attachmentCount++;
    this.flushRecords();
  }

  /** Writes the summary section, and resolves when all bytes have been passed to the operating system. */
  async close(): Promise<void> {
    try {
      if (this.isAborted) return;
      this.flushChunk();
      this.records.writeDataEnd({ dataSectionCrc: this.sectionCrc });
      this.flushRecords();
      this.writeSummary();
      await finished(this.stream.end());
    } catch (error) {
      this.abort(error);
    }
  }

  /** Destroys the stream, and passes `error` to `onError`. Later calls have no effect. */
  abort(error: unknown): void {
    if (this.isAborted) return;
    this.isAborted = true;
    this.stream.destroy();
    this.onError(error);
  }

  /** The file offset of the next record. */
  private get offset(): bigint {
    return BigInt(this.writtenByteCount + this.records.length);
  }

  private writeSummary(): void {
    const { records, declarations } = this;
    const summaryStart = this.offset;
    this.sectionCrc = 0;
    const groups = new Map<Opcode, () => unknown>([
      [Opcode.SCHEMA, () => declarations.map(({ schema }) => records.writeSchema(schema))],
      [Opcode.CHANNEL, () => declarations.map(({ channel }) => records.writeChannel(channel))],
      [Opcode.STATISTICS, () => this.writeStatistics()],
      [
        Opcode.METADATA_INDEX,
        () => records.writeMetadataIndex({ name: METADATA_NAME, ...this.preamble.metadataRange }),
      ],
      [Opcode.ATTACHMENT_INDEX, () => this.writeBytes(this.attachmentIndices.buffer)],
      [Opcode.CHUNK_INDEX, () => this.writeBytes(this.chunkIndices.buffer)],
    ]);
    const summaryOffsets = [...groups].map(([groupOpcode, writeGroup]) => {
      const groupStart = this.offset;
      writeGroup();
      this.flushRecords();
      return { groupOpcode, groupStart, groupLength: this.offset - groupStart };
    });
    const summaryOffsetStart = this.offset;
    for (const group of summaryOffsets) if (group.groupLength > 0n) records.writeSummaryOffset(group);
    this.flushRecords();
    // The CRC covers the fields of the footer that precede it.
    records.writeFooter({ summaryStart, summaryOffsetStart, summaryCrc: 0 });
    const summaryCrc = crc32(records.buffer.subarray(0, -FOOTER_CRC_BYTES), this.sectionCrc);
    records.reset();
    records.writeFooter({ summaryStart, summaryOffsetStart, summaryCrc });
    records.writeMagic();
    this.flushRecords();
  }

  private writeStatistics(): void {
    this.records.writeStatistics({
      messageCount: this.messageCounts.values().reduce((sum, count) => sum + count, 0n),
      schemaCount: CHANNEL_NAMES.length,
      channelCount: CHANNEL_NAMES.length,
      attachmentCount: this.attachmentCount,
      metadataCount: 1,
      chunkCount: this.chunkCount,
      messageStartTime: this.timeRange?.startNs ?? 0n,
      messageEndTime: this.timeRange?.endNs ?? 0n,
      channelMessageCounts: this.messageCounts,
    });
  }

  private flushRecords(): void {
    this.writeBytes(Buffer.from(this.records.buffer));
    this.records.reset();
  }

  /** `bytes` must not be modified afterwards. */
  private writeBytes(bytes: Uint8Array): void {
    const { writableLength } = this.stream;
    if (writableLength > MAX_BUFFERED_BYTES)
      this.abort(
        new Error(`the write buffer contains ${writableLength} bytes, above the limit of ${MAX_BUFFERED_BYTES}`),
      );
    if (this.isAborted || bytes.length === 0) return;
    this.writtenByteCount += bytes.length;
    this.sectionCrc = crc32(bytes, this.sectionCrc);
    this.stream.write(bytes);
  }
}
