import type { CancelFunction, Clock } from './clock.ts';
import { DeadlineQueue } from './deadline-queue.ts';

/** A clock that is advanced explicitly, by a test or by `/clock` messages. */
export class VirtualClock implements Clock {
  private elapsedMs = 0;
  private readonly timers = new DeadlineQueue<() => void>();
  private originMs: number;

  constructor(originMs = 0) {
    this.originMs = originMs;
  }

  now(): number {
    return this.originMs + this.elapsedMs;
  }

  getElapsedMs(): number {
    return this.elapsedMs;
  }

  schedule(delayMs: number, callback: () => void): CancelFunction {
    return this.timers.insert(this.elapsedMs + Math.max(delayMs, 0), callback);
  }

  /** Advances by `durationMs`, and fires each timer at its deadline. Equal deadlines fire in the order of creation. */
  advance(durationMs: number): void {
    this.advanceTo(this.elapsedMs + durationMs);
  }

  /** Like `advance`, up to the monotonic time `endMs`. */
  private advanceTo(endMs: number): void {
    for (let timer; (timer = this.timers.removeDue(endMs));) {
      this.elapsedMs = timer.deadlineMs;
      timer.value();
    }
    this.elapsedMs = endMs;
  }

  /** Fires the timers with the earliest deadline, or advances to the monotonic time `endMs` if that is earlier. */
  advanceToNextTimer(endMs = Infinity): void {
    const deadlineMs = Math.min(this.timers.nextDeadlineMs, endMs);
    if (deadlineMs < Infinity) this.advanceTo(deadlineMs);
  }

  /** Sets `now()` to `timeMs`. The monotonic time and the remaining duration of each timer are unchanged. */
  setTime(timeMs: number): void {
    this.originMs = timeMs - this.elapsedMs;
  }
}
