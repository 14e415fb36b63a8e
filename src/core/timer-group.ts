import type { CancelFunction, Clock } from '../util/clock.ts';
import { DeadlineQueue } from '../util/deadline-queue.ts';

/** The timers of one tree. Those that are due together expire together, and request one tick. */
export class TimerGroup {
  private readonly queue = new DeadlineQueue<() => void>();
  private readonly clock: Clock;
  private readonly requestTick: () => void;

  constructor(clock: Clock, requestTick: () => void) {
    this.clock = clock;
    this.requestTick = requestTick;
  }

  /** Calls `onExpire` after `durationMs`, and before the tick that the expiry requests. */
  schedule(durationMs: number, onExpire: () => void): CancelFunction {
    const deadlineMs = this.clock.getElapsedMs() + durationMs;
    const cancelClockTimer = this.clock.schedule(durationMs, () => this.expireDueTimers(deadlineMs));
    const removeEntry = this.queue.insert(deadlineMs, () => {
      cancelClockTimer();
      onExpire();
    });
    return () => {
      cancelClockTimer();
      removeEntry();
    };
  }

  /** A system timer can fire slightly before its `deadlineMs`. */
  private expireDueTimers(deadlineMs: number): void {
    const timeMs = Math.max(deadlineMs, this.clock.getElapsedMs());
    for (let entry; (entry = this.queue.removeDue(timeMs));) entry.value();
    this.requestTick();
  }
}
