import { closeSync, mkdtempDisposableSync, openSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { SegmentBuilder, type Segment, type SegmentSource, type SegmentSummary } from '../reporting/segments.ts';
import { MAX_PREVIEW_LENGTH } from '../reporting/value-preview.ts';
import { KeyframeReader } from './keyframe-reader.ts';
import { readFileRange, type KeyframeEntry } from './keyframe-scanner.ts';
import { RecordingReader } from './mcap-reader.ts';
import { ReplayState } from './replay-state.ts';
import type { EventConsumer } from './run-decoder.ts';

function encodeSegment(segment: Segment): Buffer {
  return gzipSync(JSON.stringify(segment), { level: 1 });
}

/**
 * Divides a recording into segments, of which only the summaries stay in memory. Those between two keyframes are decoded
 * on demand. The others are decoded when the file is opened, and are stored in a temporary file.
 */
export class RecordingIndex implements SegmentSource, EventConsumer {
  readonly outline: Outline;
  readonly summaries: SegmentSummary[] = [];
  readonly warnings: string[] = [];
  private readonly segmentLoaders: (() => Buffer | undefined)[] = [];
  private state: ReplayState;
  private builder: SegmentBuilder;
  private readonly resources: DisposableStack;
  private readonly temporaryFileDescriptor: number;
  private temporaryFileLength = 0;

  private constructor(outline: Outline, resources: DisposableStack) {
    this.outline = outline;
    this.state = new ReplayState(outline);
    this.builder = new SegmentBuilder(outline);
    this.resources = resources;
    // The file is unlinked while it is open, so that it does not outlive a killed process.
    using directory = mkdtempDisposableSync(join(tmpdir(), 'bt-executor-'));
    this.temporaryFileDescriptor = resources.adopt(openSync(join(directory.path, 'segments'), 'w+'), closeSync);
  }

  /** Throws if the file at `path` contains no outline. */
  static async open(path: string): Promise<RecordingIndex> {
    using rollback = new DisposableStack();
    const resources = rollback.use(new DisposableStack());
    const reader = new RecordingReader(path, (outline) => new RecordingIndex(outline, resources));
    const keyframeReader = resources.use(openKeyframeReader(path));
    const { entries = [], dataEndPosition: endPosition } = keyframeReader?.scan ?? {};
    const recordingIndex = await reader.readEvents({ endPosition: entries[0]?.startPosition });
    const lastEntry = entries.at(-1);
    if (keyframeReader && lastEntry) {
      recordingIndex.skipToLastKeyframe(keyframeReader, lastEntry);
      const { startPosition, header } = lastEntry;
      await reader.readEvents({ startPosition, endPosition, precedingCrc: header.precedingCrc });
    }
    recordingIndex.storeSegment(recordingIndex.builder.segment);
    if (recordingIndex.state.hasLongValues)
      recordingIndex.warnings.push(
        `The viewer shows only the first ${MAX_PREVIEW_LENGTH} characters of a blackboard value.`,
      );
    if (reader.warning) recordingIndex.warnings.push(reader.warning);
    rollback.move();
    return recordingIndex;
  }

  get endTimeMs(): number {
    return this.state.endTimeMs;
  }

  get reportText(): string {
    return [...this.warnings, this.state.report.formatOutcomeAndFailures()].filter(Boolean).join('\n');
  }

  applyEvent(event: TreeEvent): void {
    const previousSegment = this.builder.segment;
    if (this.builder.appendEvent(this.state.applyEvent(event)) !== previousSegment) this.storeSegment(previousSegment);
  }

  advanceTime(timeMs: number): void {
    this.state.advanceTime(timeMs);
  }

  readSegment(index: number): Buffer | undefined {
    return this.segmentLoaders[index]?.();
  }

  [Symbol.dispose](): void {
    this.resources.dispose();
  }

  private skipToLastKeyframe(keyframeReader: KeyframeReader, lastEntry: KeyframeEntry): void {
    const { outline } = this;
    const { entries } = keyframeReader.scan;
    this.storeSegment(this.builder.segment);
    for (const [entryIndex, entry] of entries.entries()) {
      const previousEntry = entries[entryIndex - 1];
      if (!previousEntry || !entry.header.summary) continue;
      this.summaries.push(entry.header.summary);
      this.segmentLoaders.push(() => {
        const segment = keyframeReader.readSegment(outline, previousEntry, entry);
        return segment && encodeSegment(segment);
      });
    }
    this.state = keyframeReader.readState(outline, lastEntry);
    this.builder = new SegmentBuilder(outline, this.state.report.state.getSnapshot(), this.state.eventCount);
  }

  private storeSegment(segment: Segment | undefined): void {
    if (!segment) return;
    const { temporaryFileDescriptor: fileDescriptor, temporaryFileLength: startPosition } = this;
    const bytes = encodeSegment(segment);
    const endPosition = (this.temporaryFileLength += bytes.length);
    writeFileSync(fileDescriptor, bytes);
    this.summaries.push(segment.summary);
    this.segmentLoaders.push(() => readFileRange(fileDescriptor, startPosition, endPosition));
  }
}

/** Returns undefined for a pipe, and for a file that cannot be read, whose error the RecordingReader reports. */
function openKeyframeReader(path: string): KeyframeReader | undefined {
  try {
    return statSync(path).isFile() ? new KeyframeReader(path) : undefined;
  } catch {
    return undefined;
  }
}
