export type FailureReason =
  | 'unavailable'
  | 'rejected'
  | 'timed out'
  | 'aborted'
  | 'cancelled by another'
  | 'server lost'
  | 'invalid message'
  | 'no data'
  | 'stale'
  | 'false';

/** Why a node returned FAILURE. */
export interface Failure {
  readonly reason: FailureReason;
  /** The details: a server's error message, or the values that a condition evaluated. */
  readonly message: string;
  /** The server's error code, if its result has one. */
  readonly code?: number;
  /** The goal or service request of the failed execution, formatted on one line. */
  readonly request?: string;
  /** The current item of each enclosing loop, outermost first. The tree sets it. */
  readonly loopItems?: readonly string[];
}

/** Thrown by a node for which no status is safe. It stops the run, so no recovery branch is ticked. */
export class FatalFailure extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

const NO_ITEMS: readonly string[] = [];

export function areLoopItemsEqual(
  left: Failure['loopItems'] = NO_ITEMS,
  right: Failure['loopItems'] = NO_ITEMS,
): boolean {
  return left === right || (left.length === right.length && left.every((item, index) => item === right[index]));
}

export function isSameFailure(left: Failure | undefined, right: Failure | undefined): boolean {
  if (left === right) return true;
  return (
    left?.reason === right?.reason &&
    left?.message === right?.message &&
    left?.code === right?.code &&
    left?.request === right?.request &&
    areLoopItemsEqual(left?.loopItems, right?.loopItems)
  );
}
