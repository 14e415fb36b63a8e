import type { Status } from '../core/status.ts';
import type { Tree } from '../core/tree.ts';
import type { FailureEntry } from '../reporting/failure-report.ts';
import { describeEnd } from '../reporting/format.ts';
import { getErrorMessage } from '../util/errors.ts';

export interface RunResult {
  /** IDLE if the run was cancelled, preempted or shut down. */
  readonly status: Status;
  /** The outcome, any failure report, each unread payload key, and each goal that is not confirmed stopped. */
  readonly message: string;
  readonly failures: readonly FailureEntry[];
  /** The root blackboard. */
  readonly blackboard: Record<string, unknown>;
}

/**
 * Stops the nodes of `tree` and emits its last events. Returns the lines of the result's message, which include any
 * exception of those steps.
 *
 * @param stopReason the predicate of the first line, such as "was cancelled"
 */
export function finishTree(
  tree: Tree,
  status: Status,
  stopReason: string | undefined,
  stopNodes: () => void,
): string[] {
  const stopMessage = stopReason && `${tree.id} ${stopReason}`.replace(/\.?$/, '.');
  const lines = [describeEnd(tree.id, { status, message: stopMessage })];
  for (const runStep of [stopNodes, () => tree.flushRepeats(), () => tree.events.emitEnd(status, stopMessage)]) {
    try {
      runStep();
    } catch (error) {
      lines.push(`While it was being halted: ${getErrorMessage(error)}`);
    }
  }
  return lines;
}
