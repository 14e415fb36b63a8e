import { Timer } from '../core/timer.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { CancelFunction, Clock } from '../util/clock.ts';
import { DeadlineZone, type DurationRange } from './deadline-zone.ts';

/** Whether the pending timer of `node` expired before a tick. */
export interface TimerDecision {
  readonly node: TreeNode;
  readonly isExpired: boolean;
}

/** A timer of 0 ms expires asynchronously, so an immediate tick can precede its expiry. */
const ZERO_DURATION: DurationRange = { minMs: 0, maxMs: 1 };
const UNKNOWN_DURATION: DurationRange = { minMs: 0, maxMs: Infinity };

/**
 * A clock that never calls its callbacks, and whose own time is constant. A DeadlineZone represents every time at which
 * the tick can occur, and determines which timers can have expired. A node has at most one Timer.
 */
export class AbstractClock implements Clock {
  /** The timers that the current tick has started, by node index. */
  readonly startedTimers = new Map<number, DurationRange>();
  /** The nodes that have read an unknown duration in the current tick. */
  readonly unknownDurationNodes = new Set<TreeNode>();
  /** Whether the durations have ever excluded an order of expiry. */
  hasExcludedOrder = false;
  private zone = DeadlineZone.WITHOUT_TIMERS;
  private readonly timersByIndex = new Map<number, { readonly node: TreeNode; readonly timer: Timer }>();
  private readonly getTickingNode: () => TreeNode | undefined;

  /** @param getTickingNode returns undefined between ticks, when a restore schedules the pending timers again */
  constructor(getTickingNode: () => TreeNode | undefined) {
    this.getTickingNode = getTickingNode;
  }

  now(): number {
    return 0;
  }

  getElapsedMs(): number {
    return 0;
  }

  schedule(durationMs: number): CancelFunction {
    const node = this.getTickingNode();
    const wholeMs = Math.ceil(durationMs);
    const range = wholeMs === 0 ? ZERO_DURATION : { minMs: wholeMs, maxMs: wholeMs };
    if (node) this.startedTimers.set(node.index, this.unknownDurationNodes.has(node) ? UNKNOWN_DURATION : range);
    return () => {};
  }

  attachTimers(nodes: readonly TreeNode[]): void {
    for (const node of nodes) {
      const timer = node.stateParts.find((part) => part instanceof Timer);
      if (timer) this.timersByIndex.set(node.index, { node, timer });
    }
  }

  /** Returns the zone of the timers that are pending, at the time of the current tick. */
  getZone(): DeadlineZone {
    const { zone, startedTimers } = this;
    if (zone === DeadlineZone.WITHOUT_TIMERS && startedTimers.size === 0) return zone;
    const timers = [...new Set([...zone.timers, ...startedTimers.keys()])].filter((index) => {
      const remainingMs = this.timersByIndex.get(index)?.timer.save();
      return Number.isFinite(remainingMs);
    });
    timers.sort((left, right) => left - right);
    return timers.length === 0 ? DeadlineZone.WITHOUT_TIMERS : zone.selectTimers(timers, startedTimers);
  }

  /** Starts a tick at any time after `zone`. Calls `shouldExpire` for each timer that may or may not have expired. */
  startTick(zone: DeadlineZone, shouldExpire: () => boolean): TimerDecision[] {
    this.startedTimers.clear();
    this.unknownDurationNodes.clear();
    this.zone = zone.elapseTime();
    return zone.timers.map((index) => {
      const { node, timer } = this.timersByIndex.get(index) as { node: TreeNode; timer: Timer };
      const [expiredZone, pendingZone] = [true, false].map((isExpired) => this.zone.assumeExpiry(index, isExpired));
      const isExpired = expiredZone && pendingZone ? shouldExpire() : !pendingZone;
      this.hasExcludedOrder ||= !expiredZone || !pendingZone;
      this.zone = (isExpired ? expiredZone : pendingZone) as DeadlineZone;
      if (isExpired) timer.restore('expired');
      return { node, isExpired };
    });
  }
}
