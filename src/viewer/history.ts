import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { RunState } from '../reporting/run-state.ts';
import { estimateEventBytes } from '../reporting/segments.ts';

/** Trimming starts only at this multiple of a limit, so that events are removed in batches. */
const TRIM_THRESHOLD_FACTOR = 1.1;

const MAX_HISTORY_BYTES = 4_000_000;
const MAX_HISTORY_DURATION_MS = 600_000;

/** A run's most recent events, and the state before them. An offset counts all appended events, including trimmed ones. */
export class EventHistory {
  /** The state at `startOffset`. */
  readonly baseState: RunState;
  readonly events: TreeEvent[] = [];
  /** The offset of `events[0]`. */
  startOffset = 0;
  private byteCount = 0;

  constructor(outline: Outline) {
    this.baseState = new RunState(outline);
  }

  /** The offset after the latest event. */
  get endOffset(): number {
    return this.startOffset + this.events.length;
  }

  getEvents(offset: number, maxCount: number): TreeEvent[] {
    const index = offset - this.startOffset;
    return this.events.slice(index, index + maxCount);
  }

  appendEvent(event: TreeEvent): void {
    this.events.push(event);
    this.byteCount += estimateEventBytes(event);
    if (this.exceedsLimits(0, TRIM_THRESHOLD_FACTOR)) this.trimEvents();
  }

  private trimEvents(): void {
    let trimmedCount = 0;
    for (; trimmedCount < this.events.length - 1 && this.exceedsLimits(trimmedCount, 1); trimmedCount++) {
      const event = this.events[trimmedCount] as TreeEvent;
      this.baseState.applyEvent(event);
      this.byteCount -= estimateEventBytes(event);
    }
    this.events.splice(0, trimmedCount);
    this.startOffset += trimmedCount;
  }

  private exceedsLimits(oldestIndex: number, factor: number): boolean {
    const durationMs = (this.events.at(-1) as TreeEvent).time - (this.events[oldestIndex] as TreeEvent).time;
    return this.byteCount > MAX_HISTORY_BYTES * factor || durationMs > MAX_HISTORY_DURATION_MS * factor;
  }
}
