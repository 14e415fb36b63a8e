import type { CancelFunction, Clock } from './clock.ts';

/**
 * Coalesces calls of `schedule` into one call of `callback`, `delayMs` after the first of them. Later calls do not
 * restart the timer, so the latency is bounded under continuous load.
 */
export class Debouncer {
  private cancelTimer: CancelFunction | undefined;
  private readonly clock: Clock;
  private readonly delayMs: number;
  private readonly callback: () => void;

  constructor(clock: Clock, delayMs: number, callback: () => void) {
    this.clock = clock;
    this.delayMs = delayMs;
    this.callback = callback;
  }

  /** Starts the timer, unless a call is pending. `callback` may call it. */
  schedule(delayMs = this.delayMs): void {
    this.cancelTimer ??= this.clock.schedule(delayMs, this.flush);
  }

  /** Makes the pending call immediately, if there is one. */
  readonly flush = (): void => {
    if (!this.cancelTimer) return;
    this.cancel();
    this.callback();
  };

  /** Discards the pending call, if there is one. */
  cancel(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
  }
}
