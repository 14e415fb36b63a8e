import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { CheckpointState, type CheckpointRecord } from './state.ts';
import { decodeValue, encodeValue } from './value-codec.ts';

/** Incremented when the container or the meaning of a field changes. Every release reads all earlier versions. */
const FORMAT_VERSION = 1;
const SIGNATURE = 'bt_executor checkpoint ';
const PREAMBLE = Buffer.from(`${SIGNATURE}${FORMAT_VERSION}\n`);

/** Eight hexadecimal digits and a space. */
const CRC_FIELD_LENGTH = 9;
/** The length of text that is encoded per event loop iteration, which takes about 0.3 ms. */
const SLICE_LENGTH = 8192;
const NEWLINE = 0x0a;

export interface EncodedRecord {
  readonly bytes: Buffer;
  readonly crc: number;
}

export interface ParsedCheckpoint {
  readonly state: CheckpointState;
  /** Whether an incomplete last record was ignored. */
  readonly isTruncated: boolean;
}

function formatCrcField(crc: number): string {
  return `${crc.toString(16).padStart(CRC_FIELD_LENGTH - 1, '0')} `;
}

/** Encodes one line, in slices. Its CRC continues from `previousCrc`, so a missing or reordered line is detected. */
export async function encodeRecord(record: CheckpointRecord, previousCrc: number): Promise<EncodedRecord> {
  const chunks: Buffer[] = [];
  let crc = previousCrc;
  let text = '';
  const flushText = (): void => {
    const chunk = Buffer.from(text);
    chunks.push(chunk);
    crc = crc32(chunk, crc);
    text = '';
  };
  for (const segment of encodeValue(record)) {
    if (text.length >= SLICE_LENGTH) {
      flushText();
      await setImmediate();
    }
    text += segment;
  }
  flushText();
  return { bytes: Buffer.concat([Buffer.from(formatCrcField(crc)), ...chunks, Buffer.of(NEWLINE)]), crc };
}

/** Encodes a whole file whose only record is `record`. */
export async function encodeFile(record: CheckpointRecord): Promise<EncodedRecord> {
  const { bytes, crc } = await encodeRecord(record, 0);
  return { bytes: Buffer.concat([PREAMBLE, bytes]), crc };
}

/** Returns the CRC of `line`, or undefined if it differs from the line's CRC field. */
function verifyLine(line: Buffer, previousCrc: number): number | undefined {
  const crc = crc32(line.subarray(CRC_FIELD_LENGTH), previousCrc);
  return line.toString('latin1', 0, CRC_FIELD_LENGTH) === formatCrcField(crc) ? crc : undefined;
}

/**
 * Whether an interrupted append can explain `tail`, the bytes from an invalid line to the end of the file. After a power
 * failure, the blocks of that line that were not written read as zeros.
 */
function isInterruptedAppend(tail: Buffer, previousCrc: number): boolean {
  const newlineOffset = tail.indexOf(NEWLINE);
  if (newlineOffset >= 0) return newlineOffset === tail.length - 1 && tail.includes('\0\0');
  return tail.at(-1) === 0 || verifyLine(tail.subarray(0, -1), previousCrc) === undefined;
}

function checkPreamble(bytes: Buffer): void {
  const firstLine = bytes.toString('latin1', 0, 2 * PREAMBLE.length).split('\n', 1)[0] as string;
  const version = firstLine.slice(SIGNATURE.length);
  if (firstLine.startsWith(SIGNATURE) && Number(version) > FORMAT_VERSION)
    throw new Error(`has format version ${version}, and this release reads versions up to ${FORMAT_VERSION}`);
  if (!PREAMBLE.subarray(0, bytes.length).equals(bytes.subarray(0, PREAMBLE.length)))
    throw new Error(`does not start with the line "${SIGNATURE}${FORMAT_VERSION}"`);
}

/** Throws unless `bytes` has a complete state. The message is a predicate, such as "is corrupt: …". */
export function parseCheckpoint(bytes: Buffer): ParsedCheckpoint {
  checkPreamble(bytes);
  let state: CheckpointState | undefined;
  let offset = PREAMBLE.length;
  for (let lineNumber = 2, previousCrc = 0; offset < bytes.length; lineNumber++) {
    const endOffset = bytes.indexOf(NEWLINE, offset);
    const crc = endOffset < 0 ? undefined : verifyLine(bytes.subarray(offset, endOffset), previousCrc);
    if (crc === undefined) {
      if (isInterruptedAppend(bytes.subarray(offset), previousCrc)) break;
      throw new Error(`is corrupt: line ${lineNumber} does not match its CRC`);
    }
    const json: unknown = JSON.parse(bytes.toString('utf8', offset + CRC_FIELD_LENGTH, endOffset));
    const record = decodeValue(json) as CheckpointRecord;
    state ??= record.header && new CheckpointState(record.header);
    state?.applyRecord(record);
    previousCrc = crc;
    offset = endOffset + 1;
  }
  if (!state) throw new Error('is truncated before the end of its first state');
  return { state, isTruncated: offset < bytes.length };
}
