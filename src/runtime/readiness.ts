import type { Dependency } from '../ros/client/run-context.ts';
import { getFirstMessageTimeoutMs } from '../ros/client/timeouts.ts';
import type { Transport } from '../ros/transport/transport.ts';
import type { CancelFunction } from '../util/clock.ts';

const STARTUP_TIMEOUT_MS = 60_000;
const FIRST_LOG_DELAY_MS = 1000;
const LOG_PERIOD_MS = 10_000;
/** The fast period applies until `FIRST_LOG_DELAY_MS` has elapsed. */
const FAST_POLL_PERIOD_MS = 5;
const SLOW_POLL_PERIOD_MS = 50;

export interface ReadinessOptions {
  /** Also waits for servers, and extends the timeout from `FIRST_MESSAGE_TIMEOUT_MS` to `STARTUP_TIMEOUT_MS`. */
  readonly shouldWaitForServers: boolean;
  readonly transport: Transport;
}

/** Returns the distinct descriptions of the `dependencies` that are missing now. */
export function describeMissingDependencies(dependencies: readonly Dependency[]): string[] {
  return [...new Set(dependencies.flatMap((dependency) => dependency.describeMissing() ?? []))];
}

/** Calls `onReady`, possibly synchronously, when `dependencies` are available or the timeout has elapsed. */
export function waitForDependencies(
  dependencies: readonly Dependency[],
  { shouldWaitForServers, transport }: ReadinessOptions,
  onReady: () => void,
): CancelFunction {
  const { clock, log } = transport;
  const startTimeMs = clock.getElapsedMs();
  const timeoutMs = shouldWaitForServers ? STARTUP_TIMEOUT_MS : getFirstMessageTimeoutMs(transport);
  let nextLogTimeMs = FIRST_LOG_DELAY_MS;
  let cancelTimer: CancelFunction | undefined;
  const pollDependencies = (): void => {
    const elapsedMs = clock.getElapsedMs() - startTimeMs;
    const pendingDependencies = dependencies.filter((dependency) => {
      if (shouldWaitForServers || dependency.kind === 'data')
        return dependency.shouldWait?.() ?? dependency.describeMissing() !== undefined;
      dependency.open?.();
      return false;
    });
    if (pendingDependencies.length === 0 || elapsedMs >= timeoutMs) return onReady();
    const missingDescriptions = elapsedMs >= nextLogTimeMs ? describeMissingDependencies(pendingDependencies) : [];
    if (missingDescriptions.length > 0) {
      log.info(
        `Waiting up to ${Math.round((timeoutMs - elapsedMs) / 1000)} s more for ${missingDescriptions.join(', ')}.`,
      );
      nextLogTimeMs += LOG_PERIOD_MS;
    }
    const periodMs = elapsedMs < FIRST_LOG_DELAY_MS ? FAST_POLL_PERIOD_MS : SLOW_POLL_PERIOD_MS;
    cancelTimer = clock.schedule(periodMs, pollDependencies);
  };
  pollDependencies();
  return () => cancelTimer?.();
}
