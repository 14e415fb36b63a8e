import type { TreeEvent } from '../core/events.ts';
import type { OutlineNode } from '../core/outline.ts';
import type { RunStateSnapshot } from '../reporting/run-state.ts';
import type { SegmentSummary } from '../reporting/segments.ts';

/** The server sends a `heartbeat` update at this period of real time. */
export const HEARTBEAT_PERIOD_MS = 500;

/** Starts a live run, or continues the run `runId` at `startOffset`. It can be sent at any time. */
export interface StartUpdate {
  readonly type: 'start';
  readonly runId: string;
  readonly treeId: string;
  readonly startOffset: number;
  /** The state at `startOffset`. */
  readonly snapshot: RunStateSnapshot;
}

/** The index of a recording. The page requests the segment at index N from `segments/N`, as gzipped JSON. */
export interface RecordingUpdate {
  readonly type: 'recording';
  readonly treeId: string;
  readonly fileName: string;
  readonly summaries: readonly SegmentSummary[];
  /** The latest time at which the executor is known to have been running. */
  readonly endTimeMs: number;
}

/** A message from the server to the page, sent as JSON in one server-sent event. */
export type ViewerUpdate =
  /** A batch of the outline for the next `start` or `recording`. */
  | { readonly type: 'nodes'; readonly startIndex: number; readonly nodes: readonly OutlineNode[] }
  | StartUpdate
  | RecordingUpdate
  /** The `value` of a `write` event is a string. */
  | { readonly type: 'events'; readonly startOffset: number; readonly events: readonly TreeEvent[] }
  /** `timeMs` is the time on the tree's clock while a run is in progress. */
  | { readonly type: 'heartbeat'; readonly timeMs?: number }
  /** The failure report, sent after the last event. */
  | { readonly type: 'report'; readonly text: string };
