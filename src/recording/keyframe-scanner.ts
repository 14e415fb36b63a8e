import { MCAP_MAGIC, McapStreamReader, Opcode } from '@mcap/core';
import { readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { KEYFRAME_NAME, MAX_RECORD_BYTES } from './format.ts';
import { decodeKeyframeHeader, type KeyframeHeader } from './keyframe.ts';

const READ_BUFFER_BYTES = 1024 * 1024;
/** An opcode and a 64-bit length. */
const RECORD_PREFIX_BYTES = 9;

/** The location of a keyframe in its file. */
export interface KeyframeEntry {
  readonly header: KeyframeHeader;
  readonly startPosition: number;
  readonly endPosition: number;
}

export interface KeyframeScan {
  readonly entries: KeyframeEntry[];
  /** The position after the first chunk, which declares the schemas and the channels. */
  declarationsEndPosition: number;
  /** The position after the data section, or Infinity if the scan has not reached it. */
  dataEndPosition: number;
}

/** Returns fewer bytes at the end of the file. */
export function readFileRange(fileDescriptor: number, startPosition: number, endPosition: number): Buffer {
  const bytes = Buffer.allocUnsafe(endPosition - startPosition);
  return bytes.subarray(0, readSync(fileDescriptor, bytes, { position: startPosition }));
}

/** Returns the data of the MCAP record in `recordBytes` if it is a keyframe. Throws if the record is corrupt. */
export function parseKeyframeRecord(recordBytes: Buffer): Buffer | undefined {
  const reader = new McapStreamReader({ noMagicPrefix: true });
  reader.append(recordBytes);
  const record = reader.nextRecord();
  return record?.type === 'Attachment' && record.name === KEYFRAME_NAME ? Buffer.from(record.data) : undefined;
}

/** Returns undefined unless `recordBytes` is an intact keyframe that follows bytes with the CRC `precedingCrc`. */
function findValidHeader(recordBytes: Buffer, precedingCrc: number): KeyframeHeader | undefined {
  try {
    const data = parseKeyframeRecord(recordBytes);
    const header = data && decodeKeyframeHeader(data);
    return header?.precedingCrc === precedingCrc ? header : undefined;
  } catch {
    // The RecordingReader reports the corruption when it reaches this record.
    return undefined;
  }
}

/**
 * Finds the keyframes before which a file is intact. It reads only the lengths of the other records, because the
 * library's reader would decompress them, and it needs no summary section, which the file of a killed run lacks.
 */
export function scanKeyframes(fileDescriptor: number): KeyframeScan {
  const scan: KeyframeScan = { entries: [], declarationsEndPosition: 0, dataEndPosition: Infinity };
  let bytes = readFileRange(fileDescriptor, 0, READ_BUFFER_BYTES);
  /** The file position of `bytes`, and the CRC of the file before it. */
  let [position, crc] = [0, 0];
  let recordOffset: number = MCAP_MAGIC.length;
  const discardScannedBytes = (): void => {
    if (recordOffset > 0) crc = crc32(bytes.subarray(0, recordOffset), crc);
    [bytes, position, recordOffset] = [bytes.subarray(recordOffset), position + recordOffset, 0];
  };
  const ensureBuffered = (byteCount: number): boolean => {
    if (recordOffset + byteCount <= bytes.length) return true;
    discardScannedBytes();
    bytes = readFileRange(fileDescriptor, position, position + Math.max(byteCount, READ_BUFFER_BYTES));
    return byteCount <= bytes.length;
  };
  while (ensureBuffered(RECORD_PREFIX_BYTES)) {
    const opcode = bytes[recordOffset];
    const length = RECORD_PREFIX_BYTES + Number(bytes.readBigUInt64LE(recordOffset + 1));
    if (length > MAX_RECORD_BYTES || !ensureBuffered(length)) break;
    const endPosition = position + recordOffset + length;
    if (opcode === Opcode.DATA_END) return { ...scan, dataEndPosition: endPosition };
    if (opcode === Opcode.CHUNK) scan.declarationsEndPosition ||= endPosition;
    if (opcode === Opcode.ATTACHMENT) {
      discardScannedBytes();
      const header = findValidHeader(bytes.subarray(0, length), crc);
      if (!header) break;
      scan.entries.push({ header, startPosition: position, endPosition });
    }
    recordOffset += length;
  }
  return scan;
}
