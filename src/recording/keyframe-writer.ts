import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { SegmentSummarizer } from '../reporting/segments.ts';
import type { Steps } from '../util/steps.ts';
import { KEYFRAME_NAME, type RecordedMessage } from './format.ts';
import { encodeKeyframe } from './keyframe.ts';
import type { McapFileWriter } from './mcap-writer.ts';
import { ReplayState } from './replay-state.ts';
import { decodeMessage, type EventConsumer } from './run-decoder.ts';

/** The decompression of one chunk takes as long as the decoding of events of this size. */
const CHUNK_COST_BYTES = 500;

/** Applies the messages that are written as a reader would, and writes the resulting state between two segments. */
export class KeyframeWriter implements EventConsumer {
  private readonly state: ReplayState;
  private summarizer: SegmentSummarizer;
  /** The writer's `chunkCount` at the latest message. */
  private chunkCount = 0;
  private readonly writer: McapFileWriter;

  constructor(outline: Outline, writer: McapFileWriter) {
    this.state = new ReplayState(outline);
    this.summarizer = new SegmentSummarizer(0, this.state.report.state);
    this.writer = writer;
  }

  applyMessage(message: RecordedMessage): void {
    this.summarizer.byteCount += (this.writer.chunkCount - this.chunkCount) * CHUNK_COST_BYTES;
    this.chunkCount = this.writer.chunkCount;
    decodeMessage(this.state.report.state.outline, message, this);
  }

  applyEvent(event: TreeEvent): void {
    this.summarizer.addEvent(this.state.applyEvent(event));
  }

  advanceTime(timeMs: number): void {
    this.state.advanceTime(timeMs);
  }

  /** @param nextTick the tick number of the next event, or undefined between two ticks */
  isKeyframeDue(nextTick: number | undefined): boolean {
    return this.summarizer.isFull(nextTick);
  }

  /** No message may be written until it returns. */
  *writeKeyframe(): Steps {
    const { state, writer } = this;
    writer.flushChunk();
    yield;
    const header = { ...state.getPosition(), precedingCrc: writer.sectionCrc, summary: this.summarizer.summary };
    writer.writeAttachment(KEYFRAME_NAME, yield* encodeKeyframe(header, state.report));
    this.summarizer = new SegmentSummarizer(state.eventCount, state.report.state);
  }
}
