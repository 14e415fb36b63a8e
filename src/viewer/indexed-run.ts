import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { RunState } from '../reporting/run-state.ts';
import type { Segment, SegmentSummary } from '../reporting/segments.ts';

/** Two events of one tick number that are further apart are a tick and a later action, such as a cancellation. */
const MAX_TICK_MS = 50;

/** A position in a run. */
export interface Moment {
  readonly run: IndexedRun;
  /** The number of events that have been applied to `state`. It is the moment's address. */
  readonly offset: number;
  /** A later seek that starts from this moment modifies it. */
  readonly state: RunState;
  /** The last applied event, and its segment. Both are undefined before the first event. */
  readonly event?: TreeEvent;
  readonly segment?: Segment;
}

export interface EventFilter {
  matchesEvent(event: TreeEvent): boolean;
  /** If it returns false, the segment is not loaded. */
  matchesSegment?(summary: SegmentSummary): boolean;
}

export interface EventMatch {
  /** The offset of the moment directly after `event`. */
  readonly offset: number;
  readonly event: TreeEvent;
}

/** A run whose moments are addressed by event offset. A seek loads one segment, regardless of the run's length. */
export abstract class IndexedRun {
  readonly outline: Outline;
  /** Every key that has had a value. */
  readonly keys = new Set<string>();
  endTimeMs = 0;
  /** The failure report, once the run or its recording has ended. */
  reportText: string | undefined;
  abstract readonly summaries: readonly SegmentSummary[];

  constructor(outline: Outline) {
    this.outline = outline;
  }

  abstract loadSegment(summary: SegmentSummary): Promise<Segment>;

  get startOffset(): number {
    return this.summaries[0]?.startOffset ?? 0;
  }

  get endOffset(): number {
    return this.summaries.at(-1)?.endOffset ?? 0;
  }

  get startTimeMs(): number {
    return this.summaries[0]?.startTimeMs ?? this.endTimeMs;
  }

  /** Clamps `targetOffset` to the retained events. If `previous` precedes it in its segment, its state is reused. */
  async seekToOffset(targetOffset: number, previous?: Moment): Promise<Moment> {
    const summary = this.summaries.find(({ endOffset }) => endOffset >= targetOffset) ?? this.summaries.at(-1);
    if (!summary) return { run: this, offset: 0, state: new RunState(this.outline) };
    const segment = await this.loadSegment(summary);
    const { startOffset, endOffset } = summary;
    const offset = Math.max(startOffset + 1, Math.min(targetOffset, endOffset));
    const base =
      previous?.segment === segment && previous.offset <= offset
        ? previous
        : { offset: startOffset, state: new RunState(this.outline, segment.snapshot) };
    for (const event of segment.events.slice(base.offset - startOffset, offset - startOffset))
      base.state.applyEvent(event);
    return { run: this, offset, state: base.state, event: segment.events[offset - startOffset - 1], segment };
  }

  /** Returns the offset at the end of the last tick that has an event at or before `timeMs`. */
  async findOffsetByTime(timeMs: number): Promise<number> {
    const summary = this.summaries.findLast(({ startTimeMs }) => startTimeMs <= timeMs);
    if (!summary) return this.startOffset;
    const { events } = await this.loadSegment(summary);
    let index = events.findLastIndex(({ time }) => time <= timeMs);
    while (isSameTick(events[index], events[index + 1])) index++;
    return summary.startOffset + index + 1;
  }

  /** Returns the `maxCount` matches nearest to `offset`, nearest first, excluding one at `offset` itself. */
  async findEvents(filter: EventFilter, offset: number, direction: 1 | -1, maxCount: number): Promise<EventMatch[]> {
    const matches: EventMatch[] = [];
    const summaries =
      direction > 0
        ? this.summaries.filter(({ endOffset }) => endOffset > offset)
        : this.summaries.filter(({ startOffset }) => startOffset < offset).reverse();
    for (const summary of summaries) {
      if (filter.matchesSegment?.(summary) === false) continue;
      const { events } = await this.loadSegment(summary);
      const candidates = events.map((event, index) => ({ offset: summary.startOffset + index + 1, event }));
      for (const match of direction > 0 ? candidates : candidates.reverse()) {
        if ((match.offset - offset) * direction <= 0 || !filter.matchesEvent(match.event)) continue;
        if (matches.push(match) === maxCount) return matches;
      }
    }
    return matches;
  }
}

/** True if `next` is emitted by the same tick as `event`. Other events also carry the number of the latest tick. */
export function isSameTick(event: TreeEvent | undefined, next: TreeEvent | undefined): boolean {
  if (!event || !next || event.tick !== next.tick) return false;
  return next.time === event.time || (event.tick > 0 && next.type !== 'repeat' && next.time - event.time < MAX_TICK_MS);
}
