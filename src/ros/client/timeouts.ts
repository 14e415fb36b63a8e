import { getRemainingDiscoveryMs } from '../transport/timing.ts';
import type { Transport } from '../transport/transport.ts';

/** How long a new client or subscription may take to discover its peer before the first tick. */
export const DISCOVERY_TIMEOUT_MS = 1000;

/** How long a new subscription may take to receive its first message. */
export const FIRST_MESSAGE_TIMEOUT_MS = 5000;

/** Returns `FIRST_MESSAGE_TIMEOUT_MS`, extended by the time until the node has discovered its peers. */
export function getFirstMessageTimeoutMs(transport: Transport): number {
  return Math.max(getRemainingDiscoveryMs(transport), 0) + FIRST_MESSAGE_TIMEOUT_MS;
}

/** If `/clock` does not advance for longer, the simulator is paused or no longer exists. */
export const SIM_TIME_PAUSE_THRESHOLD_MS = 5000;

/**
 * A message is lost if it is published before the subscribers have discovered the publisher, and the publisher cannot
 * observe when they have. A new publisher therefore waits for this duration after it was created.
 */
export const PUBLISHER_MATCH_DELAY_MS = 200;

/** How long a new publisher waits while it has discovered no subscriber. */
export const SUBSCRIBER_DISCOVERY_TIMEOUT_MS = 500;

/** The period at which a goal or a request checks whether its server is available. */
export const SERVER_POLL_PERIOD_MS = 10;

/** The period at which the ROS graph is queried for a topic's publishers or an action's servers. */
export const GRAPH_POLL_PERIOD_MS = 250;

/** How long an endpoint stays open after its last lease is released, so that the next run needs no discovery. */
export const ENDPOINT_IDLE_TIMEOUT_MS = 60_000;

/** How long a replaced subscription stays open, so that no message is lost while its replacement is discovered. */
export const SUBSCRIPTION_OVERLAP_MS = 1000;

/** How long a goal waits for its response after a new server has appeared, since that server may have received it. */
export const SERVER_RESTART_TIMEOUT_MS = 1000;

/** Equals the DDS lease duration, after which messages to an unreachable peer are dropped. */
export const INITIAL_RESULT_RETRY_DELAY_MS = 10_000;

/** The delay between cancel requests doubles from the initial value up to the maximum. */
export const INITIAL_CANCEL_RETRY_DELAY_MS = 1000;
export const MAX_CANCEL_RETRY_DELAY_MS = 60_000;

/** The delays at which a cancel request is repeated for a second server with the same name, which may accept late. */
export const DUPLICATE_CANCEL_DELAYS_MS: readonly number[] = [1000, 5000];

/** After a longer stall of this process, DDS may have dropped every peer, and needs as long to rediscover them. */
export const PROCESS_STALL_THRESHOLD_MS = 5000;

/** How long a new session searches for orphaned goals. */
export const ORPHAN_SEARCH_DURATION_MS = 30_000;

/** The period at which that search reads every server's status again, since a server may accept an orphan late. */
export const ORPHAN_RESCAN_PERIOD_MS = 4000;
