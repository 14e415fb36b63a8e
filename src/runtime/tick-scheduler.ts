import { scheduleRepeating, type CancelFunction, type Clock } from '../util/clock.ts';

export const DEFAULT_TICK_RATE_HZ = 20;

/** The budget of one timer period for ticks that are requested during a tick: a count, and a fraction of the period. */
const MAX_EXTRA_TICK_COUNT = 200;
const MAX_EXTRA_PERIOD_FRACTION = 0.05;

/** Calls `tick` every `periodMs`, and immediately on `requestTick`. */
export class TickScheduler {
  /** The number of ticks that took longer than `periodMs`. */
  overrunCount = 0;
  /** Called after each tick of the timer, unless that tick has stopped the scheduler. */
  onPeriod: (() => void) | undefined;
  private state: 'stopped' | 'waiting' | 'ticking' = 'stopped';
  private isTickRequested = false;
  private remainingTickCount = 0;
  private remainingTimeMs = 0;
  private cancelTimer: CancelFunction | undefined;
  private cancelDeferredTick: CancelFunction | undefined;
  /** Until this time, `requestCoalescedTick` defers its tick. */
  private burstEndMs = -Infinity;
  private readonly clock: Clock;
  private periodMs: number;
  private readonly tick: () => void;

  constructor(clock: Clock, periodMs: number, tick: () => void) {
    this.clock = clock;
    this.periodMs = periodMs;
    this.tick = tick;
  }

  start(): void {
    this.state = 'waiting';
    this.cancelTimer = scheduleRepeating(this.clock, this.periodMs, this.onTimer);
    this.onTimer();
  }

  /** If `periodMs` differs from the current period, the timer restarts with it. */
  setPeriod(periodMs: number): void {
    if (periodMs === this.periodMs) return;
    this.periodMs = periodMs;
    if (this.state === 'stopped') return;
    this.cancelTimer?.();
    this.cancelTimer = scheduleRepeating(this.clock, periodMs, this.onTimer);
  }

  stop(): void {
    this.state = 'stopped';
    this.cancelTimer?.();
    this.clearDeferredTick();
  }

  /** A request during a tick is served after that tick, or by the timer if the period's budget is exhausted. */
  readonly requestTick = (): void => {
    if (this.state === 'ticking') this.isTickRequested = true;
    if (this.state !== 'waiting') return;
    this.runTick();
    while (
      this.isTickRequested &&
      this.state === 'waiting' &&
      this.remainingTickCount-- > 0 &&
      this.remainingTimeMs > 0
    ) {
      this.remainingTimeMs -= this.runTick();
    }
  };

  /**
   * Like `requestTick`, except in a burst: the requests within one tick duration after such a tick share one tick at
   * the end of that interval. These ticks thus take at most half of the time, and a single request is never delayed.
   */
  readonly requestCoalescedTick = (): void => {
    if (this.state !== 'waiting') return this.requestTick();
    if (this.cancelDeferredTick) return;
    const delayMs = this.burstEndMs - this.clock.getElapsedMs();
    if (delayMs < 0) this.runCoalescedTick();
    else this.cancelDeferredTick = this.clock.schedule(delayMs, () => this.runCoalescedTick());
  };

  private runCoalescedTick(): void {
    const startTimeMs = this.clock.getElapsedMs();
    this.requestTick();
    const endTimeMs = this.clock.getElapsedMs();
    this.burstEndMs = endTimeMs + (endTimeMs - startTimeMs);
  }

  private clearDeferredTick(): void {
    this.cancelDeferredTick?.();
    this.cancelDeferredTick = undefined;
  }

  private readonly onTimer = (): void => {
    this.remainingTickCount = MAX_EXTRA_TICK_COUNT;
    this.remainingTimeMs = this.periodMs * MAX_EXTRA_PERIOD_FRACTION;
    this.requestTick();
    if (this.state === 'waiting') this.onPeriod?.();
  };

  /** Returns the duration of the tick in milliseconds. */
  private runTick(): number {
    const startTimeMs = this.clock.getElapsedMs();
    this.clearDeferredTick();
    this.isTickRequested = false;
    this.state = 'ticking';
    try {
      this.tick();
    } finally {
      if (this.state === 'ticking') this.state = 'waiting';
    }
    const durationMs = this.clock.getElapsedMs() - startTimeMs;
    if (durationMs > this.periodMs) this.overrunCount++;
    return durationMs;
  }
}
