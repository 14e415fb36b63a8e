import type { Failure } from './failure.ts';
import type { Status } from './status.ts';

/** What one node does. Its functions are synchronous, never block, and do not use `this`. */
export interface Behaviour {
  /** Never returns IDLE. A node that completes halts the children that are still RUNNING. */
  tick(): Status;
  /**
   * The tick depends only on the statuses of the children and on the node's state. If no status changes in a tick, it
   * leaves that state unchanged and has no other effect, so a steady tree omits it.
   */
  readonly isPure?: boolean;
  /** Stops work in progress. Called once when a RUNNING node is interrupted, before its children are halted. */
  halt?(): void;
  /** Discards progress. Called after `halt`, when a parent continues past a SKIPPED node, and when the tree is halted. */
  reset?(): void;
  /**
   * For a leaf with `restartsOnRestore`: whether its work in progress can continue after a pause. By default the pause
   * calls `halt`, and the leaf starts again.
   */
  canSuspend?(): boolean;
  /** Returns the reason for the last tick's FAILURE. Called only when the reason is reported, never in a steady state. */
  explainFailure?(): Failure | undefined;
  /** A loop returns its current item, which is reported with each failure of a descendant. */
  describeItem?(): string;
}

/** The scripts that run before and after a node's behaviour. */
export interface NodeConditions {
  /** Returns the status that replaces the behaviour's, or undefined to tick the behaviour. */
  checkPrecondition(): Status | undefined;
  /** Returns the reason for a FAILURE from `checkPrecondition`. */
  explainPrecondition(): Failure;
  /** Runs when the node returns SUCCESS or FAILURE. */
  readonly runPostcondition: ((status: Status) => void) | undefined;
  /** Runs after a halt, when the node's children have stopped. */
  readonly runAfterHalt: (() => void) | undefined;
}

/** Intercepts the ticks of one node. A hook that returns undefined changes nothing. */
export interface TickHooks {
  /** Called after the precondition. A returned status is used without ticking the behaviour. */
  beforeTick?(): Status | undefined;
  /** Called last in every tick of the node. A returned status replaces `status`. */
  afterTick?(status: Status): Status | undefined;
  /** Called when the RUNNING node is interrupted, before its children are halted. */
  onHalt?(): void;
}
