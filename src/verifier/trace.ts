import type { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { getErrorMessage } from '../util/errors.ts';
import { formatCount } from '../util/text.ts';
import type { TickRecord, TreeModel } from './model.ts';
import type { Path } from './search.ts';
import { findTickTimes, type TickTimers } from './tick-times.ts';

export interface TraceTick extends TickRecord {
  readonly startedTimers: TickTimers['startedTimers'];
  readonly result: Status | Error;
}

/** One run of a tree from its start. */
export interface Trace {
  readonly ticks: readonly TraceTick[];
  /** The time of each tick. */
  readonly timesMs: readonly number[];
  /** The nodes, in their state after the last tick. */
  readonly nodes: readonly TreeNode[];
}

const MAX_LISTED_LEAF_COUNT = 12;

/** Runs `path` on a `model` that has not been ticked, without restoring any state. */
export function recordTrace(model: TreeModel, path: Path, afterTick?: () => void): Trace {
  const choicesByTick: (readonly number[])[] = [];
  for (let item: Path | undefined = path; item; item = item.previous) choicesByTick.push(item.choices);
  const ticks = choicesByTick.reverse().map((choices): TraceTick => {
    const record = (model.record = { timerDecisions: [], leafResults: [], assumptions: [] });
    const remainingChoices = choices.values();
    const result = model.tick((optionCount) => (optionCount === 1 ? 0 : (remainingChoices.next().value ?? 0)));
    afterTick?.();
    return { ...record, startedTimers: new Map(model.clock.startedTimers), result };
  });
  return { ticks, timesMs: findTickTimes(ticks), nodes: model.tree.nodes };
}

function formatLeafResults({ leafResults }: TraceTick): string[] {
  const labels = leafResults.map(({ node, status }) => `${node.info.name} ${status}`);
  const omittedCount = labels.length - MAX_LISTED_LEAF_COUNT;
  return omittedCount > 1
    ? labels.toSpliced(1, omittedCount, `(${formatCount(omittedCount, 'result')} omitted)`)
    : labels;
}

/** Returns one indented line for each tick, followed by the conditions on which the trace depends. */
export function formatTrace({ ticks, timesMs }: Trace): string[] {
  const lines = ticks.flatMap((tick, index) => {
    const { timerDecisions, assumptions, result } = tick;
    const expiries = timerDecisions
      .filter(({ isExpired }) => isExpired)
      .map(({ node }) => `the timer of ${node.info.name} expires`);
    const events = [...expiries, ...formatLeafResults(tick)].join(', ');
    const time = timesMs[index] ? ` at ${timesMs[index]} ms` : '';
    const resultText = typeof result === 'string' ? result : `error: ${getErrorMessage(result)}`;
    return [
      `tick ${index + 1}${time}: ${events}${events && ' '}-> ${resultText}`,
      ...[...new Set(assumptions)].map((assumption) => `  assuming ${assumption}`),
    ];
  });
  if (ticks.some(({ assumptions }) => assumptions.length > 0))
    lines.push('This run depends on unknown values, so it may be impossible.');
  return lines.map((line) => `  ${line}`);
}
