import type { MiddlewareTiming, Transport } from './transport.ts';

/** A node responds to a new node's first announcement immediately. */
export const CYCLONE_DDS_TIMING: MiddlewareTiming = { discoveryDurationMs: 200, leaseDurationMs: 10_000 };

/** A new node may be discovered only at a peer's next periodic announcement, and that period is 3 s. */
export const FAST_DDS_TIMING: MiddlewareTiming = { discoveryDurationMs: 4000, leaseDurationMs: 20_000 };

/** @param rmwIdentifier such as `rmw_fastrtps_cpp`. An unknown middleware gets the longer durations of Fast DDS. */
export function getMiddlewareTiming(rmwIdentifier: string): MiddlewareTiming {
  return rmwIdentifier === 'rmw_cyclonedds_cpp' ? CYCLONE_DDS_TIMING : FAST_DDS_TIMING;
}

/** Returns the time until the node has discovered all existing nodes. It is negative after that. */
export function getRemainingDiscoveryMs(transport: Pick<Transport, 'timing' | 'getAgeMs'>): number {
  return transport.timing.discoveryDurationMs - transport.getAgeMs();
}

/** Whether the node is so new that an existing node may be undiscovered, so that a missing peer proves nothing. */
export function isDiscoveringNodes(transport: Pick<Transport, 'timing' | 'getAgeMs'>): boolean {
  return getRemainingDiscoveryMs(transport) > 0;
}
