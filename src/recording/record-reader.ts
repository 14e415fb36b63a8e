import { MCAP_MAGIC, McapStreamReader, type TypedMcapRecord } from '@mcap/core';
import { crc32, zstdDecompressSync } from 'node:zlib';
import { FOOTER_CRC_BYTES, MAX_RECORD_BYTES } from './format.ts';

const MAGIC = Buffer.from(MCAP_MAGIC);

/** No CRC covers a message index until the file is closed. */
function validateMessageOffsets(entries: readonly (readonly [logTime: bigint, offset: bigint])[]): void {
  if (new Set(entries.map(([, offset]) => offset)).size < entries.length)
    throw new Error('a message index contains a duplicate offset');
}

/** Parses an MCAP byte stream. Its methods throw on corruption, and accept a stream that is only truncated. */
export class RecordReader {
  private readonly reader = new McapStreamReader({
    decompressHandlers: { zstd: (bytes) => zstdDecompressSync(bytes, { maxOutputLength: MAX_RECORD_BYTES }) },
  });
  /** The bytes that are not yet part of `sectionCrc`. */
  private pendingBytes = Buffer.alloc(0);
  private sectionCrc = 0;
  private hasRecords = false;

  /** Yields the records that `bytes` completes. The library validates the CRCs of chunks, but not those of sections. */
  *readRecords(bytes: Buffer): Generator<TypedMcapRecord, void> {
    this.reader.append(bytes);
    this.pendingBytes = Buffer.concat([this.pendingBytes, bytes]);
    for (let record = this.reader.nextRecord(); record; record = this.reader.nextRecord()) {
      const recordBytes = this.pendingBytes.subarray(0, this.pendingBytes.length - this.reader.bytesRemaining());
      this.pendingBytes = this.pendingBytes.subarray(recordBytes.length);
      this.validateRecord(record, recordBytes);
      this.hasRecords = true;
      yield record;
    }
    if (this.pendingBytes.length > MAX_RECORD_BYTES) throw new Error(`a record exceeds ${MAX_RECORD_BYTES} bytes`);
  }

  /** Continues at another record of the data section, before which the file has the CRC `precedingCrc`. */
  seekToRecord(precedingCrc: number): void {
    this.sectionCrc = precedingCrc;
  }

  /** Call it at the end of the stream. An incomplete record is not a truncation if the closing magic follows it. */
  validateEnd(): void {
    if (this.hasRecords && this.pendingBytes.subarray(-MAGIC.length).equals(MAGIC))
      throw new Error('expected a footer before the closing magic');
  }

  private validateRecord(record: TypedMcapRecord, recordBytes: Buffer): void {
    if (record.type === 'Unknown' && record.opcode === 0) throw new Error('expected a record, found a zero opcode');
    if (record.type === 'MessageIndex') validateMessageOffsets(record.records);
    if (record.type === 'DataEnd') {
      this.endSection('data', record.dataSectionCrc);
    } else if (record.type === 'Footer') {
      this.sectionCrc = crc32(recordBytes.subarray(0, -FOOTER_CRC_BYTES - MAGIC.length), this.sectionCrc);
      this.endSection('summary', record.summaryCrc);
    } else if (recordBytes.length > 0) {
      this.sectionCrc = crc32(recordBytes, this.sectionCrc);
    }
  }

  /** @param expectedCrc 0 if the file has none */
  private endSection(name: string, expectedCrc: number): void {
    if (expectedCrc !== 0 && expectedCrc !== this.sectionCrc)
      throw new Error(`expected the CRC ${expectedCrc} for the ${name} section, found ${this.sectionCrc}`);
    this.sectionCrc = 0;
  }
}
