import type { RepeatEvent, TreeEvent } from './events.ts';

/** The mean number of additional `repeat` events, so that many steady nodes cannot multiply a busy tree's events. */
const REPEATS_PER_SECOND = 50;
const MAX_BALANCE = 4000;
/** Reserved for transitions, because `write` and `failure` events can occur in every tick. */
const RESERVED_BALANCE = MAX_BALANCE / 2;

export type Repeats = Pick<RepeatEvent, 'node' | 'status' | 'count'>;

export interface RepeatCounter {
  /** Returns the results that have repeated since the node's last event, and resets their count. */
  takeRepeats(): Repeats | undefined;
}

/** The nodes with repeated results that no event has counted yet, and a token bucket for emitting those early. */
export class RepeatLog {
  readonly pendingNodes = new Set<RepeatCounter>();
  private balance = MAX_BALANCE;
  private refillTimeMs = Infinity;

  /** Returns the repeats to emit before `event`: those of all pending nodes, or none if the rate is exceeded. */
  takeRepeats({ type, time }: TreeEvent): Repeats[] {
    const refill = (Math.max(0, time - this.refillTimeMs) * REPEATS_PER_SECOND) / 1000;
    this.balance = Math.min(MAX_BALANCE, this.balance + refill);
    this.refillTimeMs = time;
    const minBalance =
      type === 'transition' ? 0 : type === 'write' || type === 'failure' ? RESERVED_BALANCE : -Infinity;
    if (type === 'repeat' || this.balance <= minBalance) return [];
    this.balance -= this.pendingNodes.size;
    return [...this.pendingNodes].flatMap((node) => node.takeRepeats() ?? []);
  }
}
