import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { IndexedRun } from './indexed-run.ts';
import type { StartUpdate } from './protocol.ts';
import { SegmentBuilder, type Segment, type SegmentSummary } from '../reporting/segments.ts';

const MAX_SEGMENT_COUNT = 64;

/** The events of a live run that the page has received. The oldest segments are discarded. */
export class LiveRun extends IndexedRun {
  readonly id: string;
  readonly summaries: SegmentSummary[] = [];
  private readonly segments = new WeakMap<SegmentSummary, Segment>();
  private builder!: SegmentBuilder;
  private nextOffset = -1;

  constructor(outline: Outline, start: StartUpdate) {
    super(outline);
    this.id = start.runId;
    this.resumeStream(start);
  }

  /** Retains the received events, unless events are missing between them and `startOffset`. */
  resumeStream({ startOffset, snapshot }: StartUpdate): void {
    if (startOffset <= this.nextOffset) return;
    this.builder = new SegmentBuilder(this.outline, snapshot, startOffset);
    this.nextOffset = startOffset;
    this.summaries.length = 0;
    for (const [key] of snapshot.blackboard) this.keys.add(key);
  }

  /** Skips the events that were received before a reconnection. */
  appendEvents(startOffset: number, events: readonly TreeEvent[]): void {
    for (const event of events.slice(this.nextOffset - startOffset)) {
      const segment = this.builder.appendEvent(event);
      if (segment.summary !== this.summaries.at(-1)) {
        this.segments.set(segment.summary, segment);
        if (this.summaries.push(segment.summary) > MAX_SEGMENT_COUNT) this.summaries.shift();
      }
      if (event.type === 'write') this.keys.add(event.key);
      this.endTimeMs = event.time;
      this.nextOffset++;
    }
  }

  loadSegment(summary: SegmentSummary): Promise<Segment> {
    return Promise.resolve(this.segments.get(summary) as Segment);
  }
}
