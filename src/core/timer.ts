import type { CancelFunction, Clock } from '../util/clock.ts';
import type { Restorable } from './node-state.ts';
import type { TreeContext } from './tree-context.ts';

/** The remaining duration in milliseconds, if the timer is running. */
type TimerData = number | 'stopped' | 'expired';

/** A one-shot timer on the tree's clock, which requests a tick when it expires. Its node stops it in `reset`. */
export class Timer implements Restorable<TimerData> {
  isExpired = false;
  private deadlineMs = 0;
  private cancel: CancelFunction | undefined = undefined;
  private readonly tree: TreeContext;

  constructor(tree: TreeContext) {
    this.tree = tree;
  }

  get isPassive(): boolean {
    return true;
  }

  /** Whether the timer has been started, and has neither expired nor been stopped. */
  get isPending(): boolean {
    return this.cancel !== undefined && !this.isExpired;
  }

  start(durationMs: number): void {
    const { clock, timers } = this.tree;
    this.stop();
    this.deadlineMs = clock.getElapsedMs() + durationMs;
    this.cancel = timers.schedule(durationMs, () => (this.isExpired = true));
  }

  stop(): void {
    this.cancel?.();
    this.cancel = undefined;
    this.isExpired = false;
  }

  save(): TimerData {
    if (this.isExpired) return 'expired';
    return this.cancel ? Math.max(0, this.deadlineMs - this.tree.clock.getElapsedMs()) : 'stopped';
  }

  restore(data: TimerData): void {
    if (typeof data === 'number') return this.start(data);
    this.stop();
    this.isExpired = data === 'expired';
  }
}

/** Measures the time on `clock` since its last `restart`. It is saved as that duration, or null while it is stopped. */
export class Stopwatch implements Restorable<number | null> {
  private startMs: number | undefined = undefined;
  private readonly clock: Clock;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  get isRunning(): boolean {
    return this.startMs !== undefined;
  }

  restart(): void {
    this.startMs = this.clock.getElapsedMs();
  }

  stop(): void {
    this.startMs = undefined;
  }

  /** Returns 0 while the stopwatch is stopped. */
  getElapsedMs(): number {
    return this.startMs === undefined ? 0 : this.clock.getElapsedMs() - this.startMs;
  }

  save(): number | null {
    return this.isRunning ? this.getElapsedMs() : null;
  }

  restore(elapsedMs: number | null): void {
    this.startMs = elapsedMs === null ? undefined : this.clock.getElapsedMs() - elapsedMs;
  }
}
