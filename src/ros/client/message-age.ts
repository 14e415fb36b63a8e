import type { Clock } from '../../util/clock.ts';

/**
 * The age of the latest message from one source. A message that repeats the non-zero stamp of its predecessor contains
 * no new measurement, so it does not reset the age. Stamps are never compared with `clock`, because the publisher may
 * use another clock.
 */
export class MessageAge {
  /** Whether the latest message repeated the stamp of its predecessor. */
  isStampFrozen = false;
  private stamp = 0n;
  private refreshedAtMs = 0;
  private readonly clock: Clock;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  /**
   * @param stamp 0 if the message has no stamp
   * @param ageMs the age of the message at its reception
   */
  recordMessage(stamp: bigint, ageMs = 0): void {
    this.isStampFrozen = stamp !== 0n && stamp === this.stamp;
    this.stamp = stamp;
    if (!this.isStampFrozen) this.refreshedAtMs = this.clock.getElapsedMs() - ageMs;
  }

  isWithinMaxAge(maxAgeSeconds: number): boolean {
    return this.clock.getElapsedMs() - this.refreshedAtMs <= maxAgeSeconds * 1000;
  }
}
