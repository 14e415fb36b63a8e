import type { CancelFunction, Clock } from '../util/clock.ts';

interface PausableTimer {
  /** On the pausable clock. */
  readonly deadlineMs: number;
  readonly callback: () => void;
  cancelSourceTimer?: CancelFunction;
}

/** The clock of one run. A pause stops its durations and timers. Timestamps, from `now`, are those of `source`. */
export class PausableClock implements Clock {
  /** The total duration of the completed pauses. */
  private offsetMs = 0;
  private frozenElapsedMs: number | undefined;
  private readonly timers = new Set<PausableTimer>();
  private readonly source: Clock;

  constructor(source: Clock) {
    this.source = source;
  }

  now(): number {
    return this.source.now();
  }

  getElapsedMs(): number {
    return this.frozenElapsedMs ?? this.source.getElapsedMs() - this.offsetMs;
  }

  schedule(delayMs: number, callback: () => void): CancelFunction {
    const timer: PausableTimer = { deadlineMs: this.getElapsedMs() + delayMs, callback };
    this.timers.add(timer);
    if (this.frozenElapsedMs === undefined) this.startTimer(timer, delayMs);
    return () => {
      if (this.timers.delete(timer)) timer.cancelSourceTimer?.();
    };
  }

  pause(): void {
    this.frozenElapsedMs ??= this.getElapsedMs();
    for (const timer of this.timers) timer.cancelSourceTimer?.();
  }

  resume(): void {
    const { frozenElapsedMs } = this;
    if (frozenElapsedMs === undefined) return;
    this.offsetMs = this.source.getElapsedMs() - frozenElapsedMs;
    this.frozenElapsedMs = undefined;
    for (const timer of this.timers) this.startTimer(timer, Math.max(0, timer.deadlineMs - frozenElapsedMs));
  }

  private startTimer(timer: PausableTimer, delayMs: number): void {
    timer.cancelSourceTimer = this.source.schedule(delayMs, () => {
      this.timers.delete(timer);
      timer.callback();
    });
  }
}
