import type { TransitionEvent } from '../core/events.ts';
import type { Failure } from '../core/failure.ts';
import type { Logger } from '../util/logger.ts';
import { formatCount } from '../util/text.ts';
import { describeFailure, formatNodeReference, formatSingleLine } from './format.ts';
import { findRootCauses } from './root-causes.ts';
import type { RunState } from './run-state.ts';

/** Each Fallback is logged at most once per period. */
const RATE_LIMIT_PERIOD_MS = 10_000;
const MAX_WARNINGS_PER_PERIOD = 5;
const MAX_CAUSE_COUNT = 12;

/** Logs a rate-limited warning with the root causes when all children of a Fallback have failed. */
export class FallbackLogger {
  private periodStartMs = -Infinity;
  private readonly loggedIndices = new Set<number>();
  /** The number of warnings that were suppressed since a node's last warning, by node index. */
  private readonly suppressedCounts = new Map<number, number>();
  private readonly state: RunState;
  private readonly log: Logger;

  constructor(state: RunState, log: Logger) {
    this.state = state;
    this.log = log;
  }

  /** Call it after the event has been applied to the run state. */
  handleTransition({ node: nodeIndex, to, time: timeMs, failure }: TransitionEvent): void {
    if (to !== 'FAILURE' || failure) return;
    if (this.state.outlineIndex.getNode(nodeIndex).continueOn !== 'FAILURE') return;
    if (Math.abs(timeMs - this.periodStartMs) >= RATE_LIMIT_PERIOD_MS) {
      this.periodStartMs = timeMs;
      this.loggedIndices.clear();
    }
    const suppressedCount = this.suppressedCounts.get(nodeIndex) ?? 0;
    if (this.loggedIndices.has(nodeIndex) || this.loggedIndices.size === MAX_WARNINGS_PER_PERIOD) {
      this.suppressedCounts.set(nodeIndex, suppressedCount + 1);
      return;
    }
    this.loggedIndices.add(nodeIndex);
    this.suppressedCounts.delete(nodeIndex);
    this.log.warn(this.formatWarning(nodeIndex, suppressedCount));
  }

  private formatWarning(nodeIndex: number, suppressedCount: number): string {
    const { state } = this;
    const suffix = suppressedCount > 0 ? ` (${formatCount(suppressedCount, 'earlier warning')} suppressed)` : '';
    const lines = findRootCauses(state, nodeIndex, MAX_CAUSE_COUNT + 1).map((causeIndex, lineIndex) => {
      if (lineIndex === MAX_CAUSE_COUNT) return 'and more';
      const name = formatSingleLine(state.outlineIndex.getNode(causeIndex).name, 80);
      return `${name}: ${describeFailure(state.getNodeState(causeIndex).failure as Failure, 300)}`;
    });
    return [`All alternatives of ${formatNodeReference(state.outline, nodeIndex)} failed${suffix}:`, ...lines].join(
      '\n  ',
    );
  }
}
