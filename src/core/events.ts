import type { ValueSnapshot } from '../util/value-snapshot.ts';
import type { Failure } from './failure.ts';
import type { Status } from './status.ts';

export interface EventHeader {
  /** The event's index among the events of its tree, from 0 and without gaps. */
  readonly sequence: number;
  /** The number of the latest tick that has started, from 1. It is 0 before the first tick. */
  readonly tick: number;
  /** Milliseconds on the tree's clock. It is equal for all events that one tick emits. */
  readonly time: number;
  /** Set if a listener has `needsExactCounts`, and the events up to this one count every result so far. */
  readonly areCountsExact?: true;
}

/** Why a node's status is FAILURE. Both fields are undefined for any other status. */
export interface FailureOrigin {
  /** Set if the FAILURE originates at this node: always on a leaf, and on nodes such as Timeout and Inverter. */
  readonly failure: Failure | undefined;
  /** Otherwise, the outline indices of the children whose FAILURE caused it, in document order. */
  readonly causes: readonly number[] | undefined;
}

/**
 * A node returned a different status from its previous one, or was halted (`to` is IDLE). A node retains its last
 * status, so a tree in a steady state emits no events. Within a tick, a child's transition precedes its parent's.
 */
export interface TransitionEvent extends EventHeader, FailureOrigin {
  readonly type: 'transition';
  /** An index into the tree's outline. */
  readonly node: number;
  readonly from: Status;
  readonly to: Status;
}

/** A node whose status is FAILURE failed again with a different origin. A later `repeat` event counts that result. */
export interface FailureEvent extends EventHeader, FailureOrigin {
  readonly type: 'failure';
  readonly node: number;
}

/** A node returned the same SUCCESS or FAILURE `count` more times. Emitted before its next event, and by `flushRepeats`. */
export interface RepeatEvent extends EventHeader {
  readonly type: 'repeat';
  readonly node: number;
  readonly status: Status;
  readonly count: number;
}

/**
 * A write of an entry, emitted before the tree's next event or at the end of the tick. Several writes of one entry in
 * that interval are one event, unless a listener has `needsValueSnapshots`.
 */
export interface WriteEvent extends EventHeader {
  readonly type: 'write';
  /** For an entry of a subtree's own blackboard, `Subtree#index/key`. See also `formatCallMessageKey`. */
  readonly key: string;
  /** Undefined if the entry was removed. An object is shared with the blackboard. */
  readonly value: unknown;
  /** A copy of an object `value` at the time of the write, if a listener has `needsValueSnapshots`. */
  readonly snapshot?: ValueSnapshot;
}

/** The run was paused or resumed. A pause changes the status of no node. */
export interface PauseEvent extends EventHeader {
  readonly type: 'pause';
  /** The cause of the pause. Undefined if the run was resumed. */
  readonly reason: string | undefined;
}

/** A user of the debugger changed the run or its breakpoints. The effects have their own events. */
export interface InterventionEvent extends EventHeader {
  readonly type: 'intervention';
  readonly message: string;
}

/** The last event of a run. */
export interface EndEvent extends EventHeader {
  readonly type: 'end';
  /** IDLE if the run was stopped externally; FAILURE if an error stopped it. */
  readonly status: Status;
  /** What stopped the run. Undefined if the root node completed. */
  readonly message: string | undefined;
}

export type TreeEvent =
  TransitionEvent | FailureEvent | RepeatEvent | WriteEvent | PauseEvent | InterventionEvent | EndEvent;

/** Called synchronously inside the tick, so it must return quickly and must not tick or halt the tree. */
export interface TreeListener {
  (event: TreeEvent): void;
  /** If true, each write has its own event, and the event of an object has a `snapshot` to read after the tick. */
  readonly needsValueSnapshots?: boolean;
  /** If true, the pending `repeat` events of all nodes precede each other event, up to a rate. Subscribe before the first tick. */
  readonly needsExactCounts?: boolean;
}
