import { Status } from '../core/status.ts';
import { formatCount } from '../util/text.ts';
import { formatDuration, formatNodeReference, formatSingleLine } from './format.ts';
import { formatNodeTitle, getTreeRows } from './render/text.ts';
import type { NodeState, RunState } from './run-state.ts';

interface NodeStatistics {
  /** The number of executions that ended in SUCCESS or FAILURE. Halted executions are not counted. */
  readonly runCount: number;
  /** From 0 to 1; NaN if `runCount` is 0. */
  readonly successRate: number;
  /** NaN if `runCount` is 0. */
  readonly meanDurationMs: number;
}

/** Advice is given only if it reduces the expected duration by at least this fraction. */
const MIN_DURATION_REDUCTION = 0.05;
const COLUMN_WIDTH = 9;

function computeStatistics({ successCount, failureCount, runningDurationMs }: Readonly<NodeState>): NodeStatistics {
  const runCount = successCount + failureCount;
  return { runCount, successRate: successCount / runCount, meanDurationMs: runningDurationMs / runCount };
}

export function formatNodeStatistics(
  nodeState: Readonly<NodeState>,
): [runCount: string, successRate: string, meanDuration: string, haltCount: string] {
  const { successCount, haltCount } = nodeState;
  const { runCount, meanDurationMs } = computeStatistics(nodeState);
  if (runCount === 0) return ['0', '-', '-', `${haltCount}`];
  const successPercent = Math.floor((100 * successCount) / runCount);
  return [`${runCount}`, `${successPercent}%`, formatDuration(meanDurationMs), `${haltCount}`];
}

/**
 * Suggests the child order that minimizes a Fallback's expected duration: ascending `meanDurationMs / successRate`.
 * Children with a duration of 0 (guards and defaults) and children that never completed keep their indices. Returns
 * undefined for any other node, including a reactive Fallback, whose order expresses priority.
 */
export function getOrderSuggestion(state: RunState, index: number): string | undefined {
  const { outlineIndex } = state;
  const { continueOn, isReactive } = outlineIndex.getNode(index);
  if (continueOn !== Status.FAILURE || isReactive) return undefined;
  const children = outlineIndex.getChildren(index).map((childIndex) => ({
    name: outlineIndex.getNode(childIndex).name,
    ...computeStatistics(state.getNodeState(childIndex)),
  }));
  const movableChildren = children
    .filter(({ meanDurationMs }) => meanDurationMs > 0)
    .sort((left, right) => left.meanDurationMs * right.successRate - right.meanDurationMs * left.successRate);
  const optimalOrder = children.map((child) =>
    child.meanDurationMs > 0 ? (movableChildren.shift() as typeof child) : child,
  );
  const currentMs = computeExpectedDurationMs(children);
  const optimalMs = computeExpectedDurationMs(optimalOrder);
  if (optimalMs >= currentMs * (1 - MIN_DURATION_REDUCTION)) return undefined;
  const names = formatSingleLine(optimalOrder.map(({ name }) => name).join(', '), 500);
  const sampleSize = formatCount(computeStatistics(state.getNodeState(index)).runCount, 'run');
  return (
    `Based on ${sampleSize}, the order ${names} would take ${formatDuration(optimalMs)} on average ` +
    `instead of ${formatDuration(currentMs)}.`
  );
}

function computeExpectedDurationMs(children: readonly NodeStatistics[]): number {
  return children
    .filter(({ runCount }) => runCount > 0)
    .reduceRight((remainingMs, { meanDurationMs, successRate }) => meanDurationMs + (1 - successRate) * remainingMs, 0);
}

export function wasTicked({ status, successCount, failureCount, haltCount }: Readonly<NodeState>): boolean {
  return status !== Status.IDLE || successCount + failureCount + haltCount > 0;
}

function formatTableRow(cells: readonly string[], label: string): string {
  return `${cells.map((cell) => cell.padStart(COLUMN_WIDTH)).join(' ')}  ${label}`;
}

/** Returns a table of the nodes that were ticked, followed by the order advice for each Fallback. */
export function formatStatistics(state: RunState): string {
  const { outlineIndex, outline } = state;
  const rows = getTreeRows(outlineIndex).filter(({ index }) => index === 0 || wasTicked(state.getNodeState(index)));
  return [
    formatTableRow(['runs', 'success', 'mean time', 'halts'], 'node'),
    ...rows.map(({ index, prefix }) =>
      formatTableRow(
        formatNodeStatistics(state.getNodeState(index)),
        prefix + formatNodeTitle(outlineIndex.getNode(index)),
      ),
    ),
    ...rows.flatMap(({ index }) => {
      const suggestion = getOrderSuggestion(state, index);
      return suggestion ? `\nAdvice for ${formatNodeReference(outline, index)}:\n  ${suggestion}` : [];
    }),
  ].join('\n');
}
