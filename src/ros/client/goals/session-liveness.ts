import type { Clock } from '../../../util/clock.ts';
import { LATCHED } from '../../transport/qos.ts';
import type { Closable, GoalId, Publisher, Transport } from '../../transport/transport.ts';
import { getSessionId, type GoalIdGenerator } from './goal-ids.ts';

/** The subscription receives one message from each session with this node name, possibly all at once. */
const SUBSCRIPTION_DEPTH = 100;
/** The time that a latched message may take to arrive after its publisher has been discovered. */
const DELIVERY_TIMEOUT_MS = 800;

/**
 * Determines whether the session that sent a goal is alive. Every session publishes one of its goal IDs on the latched,
 * hidden topic `~/_session`. A killed process stays in the ROS graph for some seconds, but delivers no message.
 */
export class SessionLiveness implements Closable {
  private readonly liveSessionIds = new Set<string>();
  /** When a goal of each session with unknown status was first checked. */
  private readonly firstCheckTimesMs = new Map<string, number>();
  private readonly publisher: Publisher;
  private readonly subscription: Closable;
  private readonly clock: Clock;
  private readonly messageTimeoutMs: number;
  private readonly idGenerator: GoalIdGenerator;

  constructor(transport: Transport, idGenerator: GoalIdGenerator) {
    this.clock = transport.clock;
    this.messageTimeoutMs = transport.timing.discoveryDurationMs + DELIVERY_TIMEOUT_MS;
    this.idGenerator = idGenerator;
    const topic = `${transport.nodeName}/_session`;
    const type = transport.types.getMessageType('unique_identifier_msgs/msg/UUID');
    this.publisher = transport.createPublisher(topic, type, LATCHED);
    this.publisher.publish(type.encode({ uuid: Uint8Array.fromHex(idGenerator.generateId()) }));
    this.subscription = transport.subscribe(topic, type, { ...LATCHED, depth: SUBSCRIPTION_DEPTH }, (bytes) =>
      this.liveSessionIds.add(getSessionId(type.decode<{ uuid: Uint8Array }>(bytes).uuid.toHex())),
    );
  }

  /** Whether another session with this node name and host name sent the goal. */
  isRelatedGoal(id: GoalId): boolean {
    return this.idGenerator.getSenderStatus(id) !== 'unrelated';
  }

  /**
   * Whether a related session sent the goal and has ended. Where its PID proves nothing, it counts as ended if its
   * message has not arrived within `messageTimeoutMs` of the first call for one of its goals.
   */
  isOrphanedGoal(id: GoalId): boolean {
    const status = this.idGenerator.getSenderStatus(id);
    if (status !== 'unknown') return status === 'dead';
    const sessionId = getSessionId(id);
    if (this.liveSessionIds.has(sessionId)) return false;
    const nowMs = this.clock.getElapsedMs();
    return nowMs - this.firstCheckTimesMs.getOrInsert(sessionId, nowMs) >= this.messageTimeoutMs;
  }

  close(): void {
    this.subscription.close();
    this.publisher.close();
  }
}
