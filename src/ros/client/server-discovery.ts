import type { CancelFunction, Clock } from '../../util/clock.ts';
import { isDiscoveringNodes } from '../transport/timing.ts';
import type { Transport } from '../transport/transport.ts';
import { DISCOVERY_TIMEOUT_MS, SERVER_POLL_PERIOD_MS } from './timeouts.ts';

/** Whether a client or subscription that was opened at `openedAtMs` may not have discovered an existing peer yet. */
export function isDiscoveryPending(transport: Transport, openedAtMs: number): boolean {
  return transport.clock.getElapsedMs() - openedAtMs < DISCOVERY_TIMEOUT_MS || isDiscoveringNodes(transport);
}

/**
 * Polls `client` until its server is available or `timeoutMs` has elapsed, then calls `callback` once. The call is
 * synchronous if the server is already available or `timeoutMs` is 0.
 */
export function waitForServer(
  clock: Clock,
  client: { isReady(): boolean },
  timeoutMs: number,
  callback: (isAvailable: boolean) => void,
): CancelFunction {
  const deadlineMs = clock.getElapsedMs() + timeoutMs;
  let cancelTimer: CancelFunction | undefined;
  const pollServer = (): void => {
    if (client.isReady()) callback(true);
    else if (clock.getElapsedMs() < deadlineMs) cancelTimer = clock.schedule(SERVER_POLL_PERIOD_MS, pollServer);
    else callback(false);
  };
  pollServer();
  return () => cancelTimer?.();
}
