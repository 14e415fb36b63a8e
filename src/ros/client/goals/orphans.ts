import { scheduleRepeating, type CancelFunction } from '../../../util/clock.ts';
import { LATCHED } from '../../transport/qos.ts';
import type { Closable, GoalId, ServiceClient, Transport } from '../../transport/transport.ts';
import { limitServiceRequests } from '../request-window.ts';
import { GRAPH_POLL_PERIOD_MS, ORPHAN_RESCAN_PERIOD_MS, ORPHAN_SEARCH_DURATION_MS } from '../timeouts.ts';
import { STATUS_TOPIC_SUFFIX } from './monitored-action-client.ts';
import type { SessionLiveness } from './session-liveness.ts';

/** ACCEPTED and EXECUTING, in action_msgs/msg/GoalStatus. */
const CANCELABLE_STATUSES = [1, 2];

interface GoalStatusArray {
  status_list: { goal_info: { goal_id: { uuid: Uint8Array } }; status: number }[];
}

/** Subscribes to the status of one action until it lists no cancelable goal of a related session. */
class OrphanMonitor implements Closable {
  private relatedGoalIds: GoalId[] = [];
  /** The goals whose cancel request is queued or has no response. */
  private readonly pendingGoalIds = new Set<GoalId>();
  private cancelClient: ServiceClient | undefined;
  private readonly subscription: Closable;
  private readonly transport: Transport;
  private readonly actionName: string;
  private readonly liveness: SessionLiveness;

  constructor(transport: Transport, actionName: string, liveness: SessionLiveness) {
    this.transport = transport;
    this.actionName = actionName;
    this.liveness = liveness;
    const type = transport.types.getMessageType('action_msgs/msg/GoalStatusArray');
    this.subscription = transport.subscribe(actionName + STATUS_TOPIC_SUFFIX, type, LATCHED, (bytes) => {
      this.relatedGoalIds = type
        .decode<GoalStatusArray>(bytes)
        .status_list.filter(({ status }) => CANCELABLE_STATUSES.includes(status))
        .map((goal) => goal.goal_info.goal_id.uuid.toHex())
        .filter((id) => liveness.isRelatedGoal(id));
      if (this.relatedGoalIds.length === 0) this.close();
      else this.cancelOrphans();
    });
  }

  cancelOrphans(): void {
    const orphanIds = this.relatedGoalIds.filter(
      (id) => !this.pendingGoalIds.has(id) && this.liveness.isOrphanedGoal(id),
    );
    if (orphanIds.length === 0) return;
    const { transport, actionName } = this;
    const type = transport.types.getServiceType('action_msgs/srv/CancelGoal');
    if (!this.cancelClient) {
      transport.log.warn(`Cancelling the orphaned goals of a previous ${transport.nodeName} on ${actionName}.`);
      this.cancelClient = limitServiceRequests(
        transport.createServiceClient(`${actionName}/_action/cancel_goal`, type),
        transport,
      );
    }
    if (!this.cancelClient.isReady()) return;
    for (const id of orphanIds) {
      this.pendingGoalIds.add(id);
      this.cancelClient.call(type.request.encode({ goal_info: { goal_id: { uuid: Uint8Array.fromHex(id) } } }), () =>
        this.pendingGoalIds.delete(id),
      );
    }
  }

  close(): void {
    this.relatedGoalIds = [];
    this.subscription.close();
    this.cancelClient?.close();
  }
}

/**
 * Cancels the goals of ended sessions with this node name and host name, on every action server that is discovered
 * within `ORPHAN_SEARCH_DURATION_MS`. The returned function stops the search earlier.
 */
export function startOrphanSearch(transport: Transport, liveness: SessionLiveness): CancelFunction {
  const { clock } = transport;
  const monitors = new Map<string, OrphanMonitor>();
  const pollActions = (): void => {
    for (const monitor of monitors.values()) monitor.cancelOrphans();
    for (const topic of transport.getTopicNames()) {
      if (!topic.endsWith(STATUS_TOPIC_SUFFIX) || monitors.has(topic)) continue;
      monitors.set(topic, new OrphanMonitor(transport, topic.slice(0, -STATUS_TOPIC_SUFFIX.length), liveness));
    }
  };
  const closeMonitors = (): void => {
    for (const monitor of monitors.values()) monitor.close();
    monitors.clear();
  };
  const cleanups = new DisposableStack();
  const stopSearch = (): void => cleanups.dispose();
  cleanups.defer(closeMonitors);
  cleanups.defer(scheduleRepeating(clock, GRAPH_POLL_PERIOD_MS, pollActions));
  cleanups.defer(scheduleRepeating(clock, ORPHAN_RESCAN_PERIOD_MS, closeMonitors));
  cleanups.defer(clock.schedule(ORPHAN_SEARCH_DURATION_MS, stopSearch));
  return stopSearch;
}
