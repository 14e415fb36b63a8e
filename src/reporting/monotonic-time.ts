export interface MonotonicTimeSnapshot {
  readonly previousTimeMs: number;
  readonly offsetMs: number;
}

/** Removes the backward jumps of a simulated clock, so that a timeline's times are sorted. */
export class MonotonicTime {
  private previousTimeMs: number;
  /** The sum of the backward jumps. */
  private offsetMs: number;

  constructor(snapshot?: MonotonicTimeSnapshot) {
    this.previousTimeMs = snapshot?.previousTimeMs ?? -Infinity;
    this.offsetMs = snapshot?.offsetMs ?? 0;
  }

  getSnapshot(): MonotonicTimeSnapshot {
    return { previousTimeMs: this.previousTimeMs, offsetMs: this.offsetMs };
  }

  /** Times must be passed in the order in which they were read from the clock. */
  convertTime(timeMs: number): number {
    this.offsetMs += Math.max(0, this.previousTimeMs - timeMs);
    this.previousTimeMs = timeMs;
    return timeMs + this.offsetMs;
  }

  /** Like `convertTime`, but earlier times can still be converted afterwards. */
  previewTime(timeMs: number): number {
    return Math.max(timeMs, this.previousTimeMs) + this.offsetMs;
  }
}
