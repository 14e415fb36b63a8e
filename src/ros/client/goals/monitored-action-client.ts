import { scheduleRepeating, type CancelFunction } from '../../../util/clock.ts';
import type { ActionType } from '../../messages/type-catalog.ts';
import type { ActionClient, Closable, GoalId, Transport } from '../../transport/transport.ts';
import { ActionRequests } from './action-requests.ts';
import { DUPLICATE_CANCEL_DELAYS_MS, GRAPH_POLL_PERIOD_MS, PROCESS_STALL_THRESHOLD_MS } from '../timeouts.ts';

/** Every action server publishes the topic with this suffix after its action name. */
export const STATUS_TOPIC_SUFFIX = '/_action/status';

export interface GoalObserver {
  readonly id: GoalId;
  onFeedback(feedback: Uint8Array): void;
  /** Called with the initial servers if there are any, whenever they change, and after a stall of this process. */
  onServersChanged(serverIds: readonly string[]): void;
}

/** An action client that polls the ROS graph while it has goals, to detect the loss or restart of their server. */
export class MonitoredActionClient implements Closable {
  /** The fully qualified action name. */
  readonly name: string;
  readonly type: ActionType;
  readonly client: ActionClient;
  readonly requests: ActionRequests;
  /** The servers with this action name. A killed server stays in the graph for the middleware's lease duration. */
  private serverIds: readonly string[] = [];
  private wasLastQueryEmpty = false;
  private isSubscribedToFeedback = false;
  private readonly goals = new Map<GoalId, GoalObserver>();
  private stopPolling: CancelFunction | undefined;
  private readonly duplicateCancelTimers = new Set<CancelFunction>();
  private readonly transport: Transport;

  constructor(transport: Transport, name: string, type: ActionType) {
    this.transport = transport;
    this.type = type;
    this.client = transport.createActionClient(name, type);
    this.requests = new ActionRequests(this.client, transport.clock);
    this.name = transport.resolveName(name);
  }

  subscribeToFeedback(): void {
    if (this.isSubscribedToFeedback) return;
    this.client.onFeedback((id, feedback) => this.goals.get(id)?.onFeedback(feedback));
    this.isSubscribedToFeedback = true;
  }

  /** Queries the graph, since the first list of servers that `goal` receives must include all that can hold it. */
  addGoal(goal: GoalObserver): void {
    this.refreshServers();
    this.goals.set(goal.id, goal);
    this.stopPolling ??= this.startPolling();
    if (this.serverIds.length > 0) goal.onServersChanged(this.serverIds);
  }

  removeGoal(goal: GoalObserver): void {
    this.goals.delete(goal.id);
  }

  /** If several servers have this action name, cancels a goal that one of them has rejected or finished. */
  cancelDuplicates(id: GoalId, isUnconditional: boolean): void {
    if (this.serverIds.length < 2 && !isUnconditional) return;
    this.requests.cancelGoal(id, false);
    for (const delayMs of DUPLICATE_CANCEL_DELAYS_MS) {
      const cancelTimer = this.transport.clock.schedule(delayMs, () => {
        this.duplicateCancelTimers.delete(cancelTimer);
        this.requests.cancelGoal(id, true);
      });
      this.duplicateCancelTimers.add(cancelTimer);
    }
  }

  close(): void {
    this.stopPolling?.();
    for (const cancelTimer of this.duplicateCancelTimers) cancelTimer();
    this.requests.close();
    this.client.close();
  }

  /** Polls until there are no goals. After a stall, polling is suspended while DDS rediscovers the servers. */
  private startPolling(): CancelFunction {
    const { clock } = this.transport;
    let lastPollAtMs = clock.getElapsedMs();
    let resumedAtMs: number | undefined;
    return scheduleRepeating(clock, GRAPH_POLL_PERIOD_MS, () => {
      const nowMs = clock.getElapsedMs();
      if (nowMs - lastPollAtMs > PROCESS_STALL_THRESHOLD_MS) resumedAtMs = nowMs;
      lastPollAtMs = nowMs;
      if (this.goals.size === 0) {
        this.stopPolling?.();
        this.stopPolling = undefined;
      } else if (resumedAtMs === undefined || nowMs - resumedAtMs > PROCESS_STALL_THRESHOLD_MS) {
        this.refreshServers({ shouldAlwaysNotify: resumedAtMs !== undefined });
        resumedAtMs = undefined;
      }
    });
  }

  private refreshServers({ shouldAlwaysNotify = false } = {}): void {
    const serverIds = this.transport
      .getPublishers(this.name + STATUS_TOPIC_SUFFIX)
      .map(({ id }) => id)
      .sort();
    // A server that finishes a goal and exits can leave the graph before its result is read.
    const isFirstEmptyQuery = serverIds.length === 0 && !this.wasLastQueryEmpty;
    this.wasLastQueryEmpty = serverIds.length === 0;
    if (isFirstEmptyQuery || (!shouldAlwaysNotify && serverIds.join() === this.serverIds.join())) return;
    const hasNewServer = this.serverIds.length > 0 && serverIds.some((id) => !this.serverIds.includes(id));
    this.serverIds = serverIds;
    const goals = [...this.goals.values()];
    if (hasNewServer) this.requests.resetWindows();
    for (const goal of goals) goal.onServersChanged(serverIds);
  }
}
