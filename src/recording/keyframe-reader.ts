import { closeSync, openSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import type { Segment, SegmentSummary } from '../reporting/segments.ts';
import {
  parseKeyframeRecord,
  readFileRange,
  scanKeyframes,
  type KeyframeEntry,
  type KeyframeScan,
} from './keyframe-scanner.ts';
import { decodeKeyframeSnapshot } from './keyframe.ts';
import { MessageParser } from './message-parser.ts';
import { ReplayState } from './replay-state.ts';
import { decodeMessage, type EventConsumer } from './run-decoder.ts';

/** Decodes the parts of a recording that are between two of its keyframes. */
export class KeyframeReader implements Disposable {
  readonly scan: KeyframeScan;
  private readonly parser = new MessageParser();
  private readonly fileDescriptor: number;

  /** `path` must be a regular file. */
  constructor(path: string) {
    this.fileDescriptor = openSync(path, 'r');
    this.scan = scanKeyframes(this.fileDescriptor);
    if (this.scan.entries.length > 0)
      Array.from(this.parser.parseBytes(this.readRange(0, this.scan.declarationsEndPosition)));
  }

  readState(outline: Outline, { header, startPosition, endPosition }: KeyframeEntry): ReplayState {
    const data = parseKeyframeRecord(this.readRange(startPosition, endPosition)) as Buffer;
    return new ReplayState(outline, header, decodeKeyframeSnapshot(data));
  }

  /** Returns undefined if the file has changed since it was scanned. `next` must follow `previous`, and have a summary. */
  readSegment(outline: Outline, previous: KeyframeEntry, next: KeyframeEntry): Segment | undefined {
    const bytes = this.readRange(previous.startPosition, next.startPosition);
    if (crc32(bytes, previous.header.precedingCrc) !== next.header.precedingCrc) return undefined;
    const state = this.readState(outline, previous);
    const snapshot = state.report.state.getSnapshot();
    const events: TreeEvent[] = [];
    const consumer: EventConsumer = {
      applyEvent: (event) => void events.push(state.applyEvent(event)),
      advanceTime: (timeMs) => state.advanceTime(timeMs),
    };
    for (const message of this.parser.parseBytes(bytes)) decodeMessage(outline, message, consumer);
    return { summary: next.header.summary as SegmentSummary, snapshot, events };
  }

  [Symbol.dispose](): void {
    closeSync(this.fileDescriptor);
  }

  private readRange(startPosition: number, endPosition: number): Buffer {
    return readFileRange(this.fileDescriptor, startPosition, endPosition);
  }
}
