import type { TimerDecision } from './abstract-clock.ts';
import type { DurationRange } from './deadline-zone.ts';

/** The timer events of one tick. */
export interface TickTimers {
  readonly timerDecisions: readonly TimerDecision[];
  /** By node index. */
  readonly startedTimers: ReadonlyMap<number, DurationRange>;
}

/** The tick at index `to` is at least `minDelayMs` after that at `from`. */
interface TimeConstraint {
  readonly from: number;
  readonly to: number;
  readonly minDelayMs: number;
}

function listConstraints(ticks: readonly TickTimers[]): TimeConstraint[] {
  const starts = new Map<number, DurationRange & { readonly startIndex: number }>();
  return ticks.flatMap(({ timerDecisions, startedTimers }, index) => {
    const constraints = timerDecisions.flatMap(({ node, isExpired }) => {
      const start = starts.get(node.index);
      if (!start) return [];
      return isExpired
        ? { from: start.startIndex, to: index, minDelayMs: start.minMs }
        : { from: index, to: start.startIndex, minDelayMs: 1 - start.maxMs };
    });
    for (const [nodeIndex, range] of startedTimers) starts.set(nodeIndex, { ...range, startIndex: index });
    return [{ from: Math.max(index - 1, 0), to: index, minDelayMs: 0 }, ...constraints];
  });
}

/**
 * Returns the earliest time of each tick, in whole milliseconds, by Bellman-Ford relaxation. The constraints have a
 * solution, because the search follows only the expiries that its zones allow.
 */
export function findTickTimes(ticks: readonly TickTimers[]): number[] {
  const constraints = listConstraints(ticks);
  const timesMs = ticks.map(() => 0);
  for (let round = 0, isStable = false; !isStable; round++) {
    if (round > ticks.length) throw new Error('the timer decisions of a trace contradict the durations');
    isStable = true;
    for (const { from, to, minDelayMs } of constraints) {
      const minTimeMs = (timesMs[from] ?? 0) + minDelayMs;
      if (minTimeMs <= (timesMs[to] ?? 0)) continue;
      timesMs[to] = minTimeMs;
      isStable = false;
    }
  }
  return timesMs;
}
