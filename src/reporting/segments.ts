import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { RunState, type RunStateSnapshot } from './run-state.ts';

/** The approximate size of an event or of a snapshot's entry, excluding its strings. */
const BASE_BYTES = 100;
const MIN_SEGMENT_BYTES = 400_000;
/** A segment ends between two ticks, unless it exceeds its size by this factor. */
const MAX_OVERSIZE_FACTOR = 4;
/** A failure has no marker if the previous marker is nearer than this fraction of the segment's duration so far. */
const MIN_MARKER_DISTANCE_FRACTION = 1 / 100;

/** The index entry of a segment. An offset is the number of the run's events before a position. */
export interface SegmentSummary {
  readonly startOffset: number;
  endOffset: number;
  readonly startTimeMs: number;
  /** Empty only if the segment contains no failure. */
  readonly failureTimesMs: number[];
  /** The blackboard keys that the segment's events write. */
  readonly keys: string[];
}

/** Consecutive events and the state before them, which suffice to compute the state at each of their offsets. */
export interface Segment {
  readonly summary: SegmentSummary;
  readonly snapshot: RunStateSnapshot;
  readonly events: TreeEvent[];
}

/** The segments of a recording. */
export interface SegmentSource extends Disposable {
  readonly outline: Outline;
  readonly summaries: readonly SegmentSummary[];
  /** The latest time at which the executor is known to have been running. */
  readonly endTimeMs: number;
  /** The warnings about the file, and the failure report. */
  readonly reportText: string;
  /** Returns the gzipped JSON of the segment at `index`, or undefined if there is none or the file has changed. */
  readSegment(index: number): Uint8Array | undefined;
}

/** True if a FAILURE originates at the node of `event`. */
export function isFailureEvent(event: TreeEvent): boolean {
  return 'failure' in event && event.failure !== undefined;
}

export function estimateEventBytes(event: TreeEvent): number {
  if (event.type === 'write') return BASE_BYTES + String(event.value).length;
  if (!('failure' in event && event.failure)) return BASE_BYTES;
  const { message, request = '', loopItems = [] } = event.failure;
  return [message, request, ...loopItems].reduce((byteCount, text) => byteCount + text.length, BASE_BYTES);
}

/** Summarizes the events of one segment, and decides where it ends. */
export class SegmentSummarizer {
  /** Undefined until the first event. */
  summary: SegmentSummary | undefined;
  /** The estimated size. A caller adds any further cost of loading the segment. */
  byteCount = 0;
  private latestTick: number | undefined;
  private readonly keys = new Set<string>();
  private readonly startOffset: number;
  /** At least the size of the snapshot, so that the total size of all segments is linear in the event count. */
  private readonly maxByteCount: number;

  /** @param state the state at `startOffset` */
  constructor(startOffset: number, { outline, blackboard }: RunState) {
    this.startOffset = startOffset;
    const snapshotBytes = blackboard
      .values()
      .reduce<number>((sum, value) => sum + BASE_BYTES + String(value).length, outline.nodes.length * BASE_BYTES);
    this.maxByteCount = Math.max(MIN_SEGMENT_BYTES, snapshotBytes);
  }

  /** @param nextTick the tick number of the next event, or undefined between two ticks */
  isFull(nextTick: number | undefined): boolean {
    const isSameTick = nextTick !== undefined && nextTick === this.latestTick;
    return this.byteCount > this.maxByteCount * (isSameTick ? MAX_OVERSIZE_FACTOR : 1);
  }

  addEvent(event: TreeEvent): SegmentSummary {
    const { startOffset } = this;
    const summary = (this.summary ??= {
      startOffset,
      endOffset: startOffset,
      startTimeMs: event.time,
      failureTimesMs: [],
      keys: [],
    });
    summary.endOffset++;
    if (event.type === 'write' && !this.keys.has(event.key)) {
      this.keys.add(event.key);
      summary.keys.push(event.key);
    } else if (isFailureEvent(event)) {
      const distanceMs = event.time - (summary.failureTimesMs.at(-1) ?? -Infinity);
      if (distanceMs > (event.time - summary.startTimeMs) * MIN_MARKER_DISTANCE_FRACTION)
        summary.failureTimesMs.push(event.time);
    }
    this.byteCount += estimateEventBytes(event);
    this.latestTick = event.tick;
    return summary;
  }
}

/** Divides a run's events into segments. */
export class SegmentBuilder {
  /** The segment that contains the latest event. */
  segment: Segment | undefined;
  private summarizer: SegmentSummarizer;
  private readonly state: RunState;

  /** @param snapshot the state at `startOffset` */
  constructor(outline: Outline, snapshot?: RunStateSnapshot, startOffset = 0) {
    this.state = new RunState(outline, snapshot);
    this.summarizer = new SegmentSummarizer(startOffset, this.state);
  }

  /** Returns the segment that contains `event`. */
  appendEvent(event: TreeEvent): Segment {
    if (this.segment && this.summarizer.isFull(event.tick))
      this.summarizer = new SegmentSummarizer(this.segment.summary.endOffset, this.state);
    const summary = this.summarizer.addEvent(event);
    if (summary !== this.segment?.summary) this.segment = { summary, snapshot: this.state.getSnapshot(), events: [] };
    this.segment.events.push(event);
    this.state.applyEvent(event);
    return this.segment;
  }
}
