export type CancelFunction = () => void;

/** A time source. All values are in milliseconds. */
export interface Clock {
  /** The current time, for timestamps. Simulation time can jump backwards. */
  now(): number;
  /** Monotonic time since an arbitrary origin, for measuring durations. */
  getElapsedMs(): number;
  /** Calls `callback` once after `delayMs`, and never synchronously. If `delayMs` is Infinity, it is never called. */
  schedule(delayMs: number, callback: () => void): CancelFunction;
}

/** Calls `callback` every `periodMs` until canceled, without drift. Missed periods are skipped. */
export function scheduleRepeating(clock: Clock, periodMs: number, callback: () => void): CancelFunction {
  let deadlineMs = clock.getElapsedMs() + periodMs;
  let cancelTimer = clock.schedule(periodMs, onDeadline);
  function onDeadline(): void {
    const nowMs = clock.getElapsedMs();
    deadlineMs = deadlineMs + periodMs > nowMs ? deadlineMs + periodMs : nowMs + periodMs;
    cancelTimer = clock.schedule(deadlineMs - nowMs, onDeadline);
    callback();
  }
  return () => cancelTimer();
}

const POLL_PERIOD_MS = 5;

/** Calls `onDone`, possibly synchronously, when `isDone` returns true, `timeoutMs` has elapsed or `signal` aborts. */
export function pollUntil(
  clock: Clock,
  isDone: () => boolean,
  { timeoutMs, signal }: { readonly timeoutMs: number; readonly signal?: AbortSignal },
  onDone: () => void,
): void {
  if (isDone() || signal?.aborted || timeoutMs <= 0) return onDone();
  const deadlineMs = clock.getElapsedMs() + timeoutMs;
  const stopPolling = scheduleRepeating(clock, POLL_PERIOD_MS, () => {
    if (isDone() || clock.getElapsedMs() >= deadlineMs) finishPolling();
  });
  function finishPolling(): void {
    stopPolling();
    signal?.removeEventListener('abort', finishPolling);
    onDone();
  }
  signal?.addEventListener('abort', finishPolling);
}

/** `setTimeout` replaces a longer delay with 1 ms. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export class SystemClock implements Clock {
  now(): number {
    return Date.now();
  }

  getElapsedMs(): number {
    return performance.now();
  }

  schedule(delayMs: number, callback: () => void): CancelFunction {
    let timer: NodeJS.Timeout;
    const startTimeout = (remainingMs: number): void => {
      const stepMs = Math.min(remainingMs, MAX_TIMEOUT_MS);
      const onTimeout = remainingMs > stepMs ? () => startTimeout(remainingMs - stepMs) : callback;
      timer = setTimeout(onTimeout, Math.ceil(stepMs));
    };
    startTimeout(delayMs);
    return () => clearTimeout(timer);
  }
}
