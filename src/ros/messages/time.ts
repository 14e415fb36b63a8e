import type { Stamp } from './geometry.ts';

/** Converts milliseconds to a `builtin_interfaces` Time or Duration. */
export function toStamp(timeMs: number): Stamp {
  const sec = Math.floor(timeMs / 1000);
  return { sec, nanosec: Math.min(Math.round((timeMs - sec * 1000) * 1e6), 999_999_999) };
}

/** Converts a `builtin_interfaces` Time or Duration to milliseconds. */
export function fromStamp(stamp: Stamp): number {
  return stamp.sec * 1000 + stamp.nanosec / 1e6;
}
