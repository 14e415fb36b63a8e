import { createReadStream } from 'node:fs';
import type { Outline } from '../core/outline.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { RecordedMessage } from './format.ts';
import { MessageParser, UnsupportedVersionError } from './message-parser.ts';
import type { OutlineMessage } from './outline-message.ts';
import { RunDecoder, type EventConsumer } from './run-decoder.ts';

const READ_BUFFER_BYTES = 1024 * 1024;

/** A part of a file that starts and ends at the boundaries of records. */
interface RecordRange {
  readonly startPosition: number;
  readonly endPosition: number;
  /** The CRC of the bytes before `startPosition`. */
  readonly precedingCrc: number;
}

function describeReadError(error: unknown): string {
  const message = getErrorMessage(error);
  if (error instanceof UnsupportedVersionError || (error as NodeJS.ErrnoException).syscall) return message;
  // The library appends the header's `library` to an error in the closing magic.
  return /^Expected MCAP magic[^[]*$/.test(message) ? 'it is not an MCAP file' : `it is corrupt (${message})`;
}

/** Passes the events of the recording at `path`, with blackboard values as strings, to the result of `createConsumer`. */
export class RecordingReader<Consumer extends EventConsumer> {
  private readonly parser = new MessageParser();
  private readonly nodes: OutlineMessage['nodes'][number][] = [];
  private decoder: RunDecoder<Consumer> | undefined;
  private readError: unknown;
  private readonly path: string;
  private readonly createConsumer: (outline: Outline) => Consumer;

  constructor(path: string, createConsumer: (outline: Outline) => Consumer) {
    this.path = path;
    this.createConsumer = createConsumer;
  }

  /** Set if the file is truncated or corrupt. */
  get warning(): string | undefined {
    if (this.readError) return `The recording is corrupt (${getErrorMessage(this.readError)}).`;
    return this.decoder?.hasEnded ? undefined : 'The recording is truncated: it has no end event.';
  }

  /**
   * Reads `range`, by default the whole file, up to its last valid event. Throws if no outline has been read, so the
   * first range must start at position 0.
   */
  async readEvents({ startPosition, endPosition = Infinity, precedingCrc = 0 }: Partial<RecordRange> = {}) {
    const { parser, path } = this;
    // Without a start position, the file can be a pipe.
    const options = { start: startPosition, end: endPosition - 1, highWaterMark: READ_BUFFER_BYTES };
    try {
      parser.recordReader.seekToRecord(precedingCrc);
      for await (const bytes of createReadStream(path, options))
        for (const message of parser.parseBytes(bytes as Buffer)) this.handleMessage(message);
      parser.recordReader.validateEnd();
    } catch (error) {
      this.readError = error;
    }
    if (this.decoder) return this.decoder.consumer;
    const cause = this.readError ? describeReadError(this.readError) : 'it contains no run that bt-executor recorded';
    throw new Error(`Cannot open ${path}: ${cause}.`);
  }

  private handleMessage(recorded: RecordedMessage): void {
    if (this.decoder) return this.decoder.decodeMessage(recorded);
    if (recorded.channel !== 'outline') return;
    const { nodes } = this;
    const { tree, nodes: batch, node_count: nodeCount = 0 } = recorded.message as OutlineMessage;
    for (const node of batch) nodes.push(node);
    if (nodes.length >= nodeCount) this.decoder = new RunDecoder({ tree, nodes }, this.createConsumer);
  }
}

/** Reads a whole recording with a RecordingReader. */
export async function readRecording<Consumer extends EventConsumer>(
  path: string,
  createConsumer: (outline: Outline) => Consumer,
): Promise<{ consumer: Consumer; warning: string | undefined }> {
  const reader = new RecordingReader(path, createConsumer);
  return { consumer: await reader.readEvents(), warning: reader.warning };
}
