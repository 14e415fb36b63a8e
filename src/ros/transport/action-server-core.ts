import type { CancelFunction, Clock } from '../../util/clock.ts';
import type { Stamp } from '../messages/geometry.ts';
import { fromStamp, toStamp } from '../messages/time.ts';
import type { ActionType } from '../messages/type-catalog.ts';
import {
  CANCEL_RETURN_CODES,
  createGoalInfo,
  GOAL_STATUS_CODES,
  type CancelGoalRequest,
  type CancelGoalResponse,
  type GoalInfo,
  type GoalStatusMessage,
} from './action-messages.ts';
import type { ActionHandler, Closable, GoalId, ResultCallback, TerminalGoalStatus } from './transport.ts';

/** The retention time of a result that no client has requested. It equals the default of rclpy. */
const UNREQUESTED_RESULT_RETENTION_MS = 900_000;
/** The retention time of a result after each time that it is sent. */
const SENT_RESULT_RETENTION_MS = 5_000;

export type ServerGoalStatus = 'executing' | 'canceling' | TerminalGoalStatus;

/** The transport-specific part of an action server. */
export interface ActionServerBackend {
  /** Schedules the expiry of results. */
  readonly clock: Clock;
  /** The time source for goal stamps. */
  getStampTimeMs(): number;
  /** Publishes the status list, after the goals `changedIds` have changed to `status`. */
  publishStatus(changedIds: readonly GoalId[], status: ServerGoalStatus): void;
  publishFeedback(id: GoalId, feedback: Uint8Array): void;
  /** Calls `callback`, and logs an exception instead of propagating it. */
  runGuarded(callback: () => void): void;
}

interface ActiveGoal {
  readonly id: GoalId;
  readonly info: GoalInfo;
  readonly resultCallbacks: ResultCallback[];
  status: 'executing' | 'canceling';
  onCancel?: () => void;
}

interface CachedResult {
  readonly status: TerminalGoalStatus;
  readonly result: Uint8Array;
  readonly cancelExpiry: CancelFunction;
}

/**
 * The server side of the action protocol, independent of the transport: goal states, the result cache, the cancel
 * policy and the status list. Any handler callback may close the server; the backend is not called after that.
 */
export class ActionServerCore implements Closable {
  private readonly activeGoals = new Map<GoalId, ActiveGoal>();
  private readonly cachedResults = new Map<GoalId, CachedResult>();
  private readonly type: ActionType;
  private readonly handler: ActionHandler;
  private readonly backend: ActionServerBackend;
  private isClosed = false;

  constructor(type: ActionType, handler: ActionHandler, backend: ActionServerBackend) {
    this.type = type;
    this.handler = handler;
    this.backend = backend;
  }

  /** A goal is rejected if its ID is in use. If `handler.execute` throws, the goal is aborted. */
  handleGoalRequest(id: GoalId, message: Uint8Array, sendResponse: (isAccepted: boolean, stamp: Stamp) => void): void {
    const isDuplicate = this.activeGoals.has(id) || this.cachedResults.has(id);
    const isAccepted = !isDuplicate && this.isAcceptedByHandler(() => this.handler.acceptsGoal?.(message));
    if (this.isClosed) return;
    const stamp = toStamp(this.backend.getStampTimeMs());
    sendResponse(isAccepted, stamp);
    if (!isAccepted) return;

    const goal: ActiveGoal = { id, info: createGoalInfo(id, stamp), resultCallbacks: [], status: 'executing' };
    this.activeGoals.set(id, goal);
    this.backend.publishStatus([id], 'executing');
    this.backend.runGuarded(() => this.executeGoal(goal, message));
  }

  handleResultRequest(id: GoalId, sendResult: ResultCallback): void {
    const goal = this.activeGoals.get(id);
    const cachedResult = this.cachedResults.get(id);
    if (goal) {
      goal.resultCallbacks.push(sendResult);
    } else if (cachedResult) {
      this.cacheResult(id, cachedResult.status, cachedResult.result, SENT_RESULT_RETENTION_MS);
      sendResult(cachedResult.status, cachedResult.result);
    } else {
      sendResult('unknown', this.type.result.encode({}));
    }
  }

  handleCancelRequest(request: CancelGoalRequest, sendResponse: (response: CancelGoalResponse) => void): void {
    const { goals, returnCode } = this.selectGoalsToCancel(request.goal_info);
    if (goals.length === 0) return sendResponse({ return_code: returnCode, goals_canceling: [] });
    const isAccepted = this.isAcceptedByHandler(() => this.handler.acceptsCancel?.());
    if (this.isClosed) return;
    if (!isAccepted) return sendResponse({ return_code: CANCEL_RETURN_CODES.rejected, goals_canceling: [] });

    // `acceptsCancel` may have finished a goal.
    const cancelingGoals = goals.filter((goal) => this.isActive(goal));
    const cancelingIds = cancelingGoals.map((goal) => goal.id);
    for (const goal of cancelingGoals) goal.status = 'canceling';
    sendResponse({ return_code: returnCode, goals_canceling: cancelingGoals.map((goal) => goal.info) });
    this.backend.publishStatus(cancelingIds, 'canceling');
    for (const goal of cancelingGoals) {
      if (!this.isClosed) this.backend.runGuarded(() => goal.onCancel?.());
    }
  }

  /** Returns the status of each active goal, in order of acceptance. */
  getStatusList(): GoalStatusMessage[] {
    return Array.from(this.activeGoals.values(), (goal) => ({
      goal_info: goal.info,
      status: GOAL_STATUS_CODES[goal.status],
    }));
  }

  close(): void {
    this.isClosed = true;
    for (const { cancelExpiry } of this.cachedResults.values()) cancelExpiry();
    this.cachedResults.clear();
    this.activeGoals.clear();
  }

  /**
   * The policy of `action_msgs/srv/CancelGoal`. A non-zero ID selects that goal, a non-zero stamp selects the goals
   * accepted at or before it, and a request with neither selects all goals. As in rcl, an empty selection is an error
   * only for a request that has an ID and no stamp.
   */
  private selectGoalsToCancel({ goal_id, stamp }: GoalInfo): { goals: ActiveGoal[]; returnCode: number } {
    const id = goal_id.uuid.toHex();
    const hasId = goal_id.uuid.some((byte) => byte !== 0);
    const stampMs = fromStamp(stamp);
    if (hasId && stampMs === 0) {
      const goal = this.activeGoals.get(id);
      if (goal?.status === 'executing') return { goals: [goal], returnCode: CANCEL_RETURN_CODES.none };
      const isKnown = goal !== undefined || this.cachedResults.has(id);
      return { goals: [], returnCode: CANCEL_RETURN_CODES[isKnown ? 'goalTerminated' : 'unknownGoalId'] };
    }
    const maxStampMs = stampMs === 0 ? Infinity : stampMs;
    const goals = this.activeGoals
      .values()
      .filter((goal) => goal.status === 'executing' && (goal.id === id || fromStamp(goal.info.stamp) <= maxStampMs));
    return { goals: goals.toArray(), returnCode: CANCEL_RETURN_CODES.none };
  }

  private executeGoal(goal: ActiveGoal, message: Uint8Array): void {
    try {
      this.handler.execute({
        id: goal.id,
        goal: message,
        onCancel: (listener) => void (goal.onCancel = listener),
        publishFeedback: (feedback) => {
          if (this.isActive(goal)) this.backend.publishFeedback(goal.id, feedback);
        },
        finish: (status, result) => this.finishGoal(goal, status, result),
      });
    } catch (error) {
      this.finishGoal(goal, 'aborted', this.type.result.encode({}));
      throw error;
    }
  }

  private finishGoal(goal: ActiveGoal, requestedStatus: TerminalGoalStatus, result: Uint8Array): void {
    if (!this.isActive(goal)) return;
    const status = requestedStatus === 'canceled' && goal.status !== 'canceling' ? 'aborted' : requestedStatus;
    const retentionMs = goal.resultCallbacks.length > 0 ? SENT_RESULT_RETENTION_MS : UNREQUESTED_RESULT_RETENTION_MS;
    this.activeGoals.delete(goal.id);
    this.cacheResult(goal.id, status, result, retentionMs);
    for (const sendResult of goal.resultCallbacks.splice(0)) sendResult(status, result);
    this.backend.publishStatus([goal.id], status);
  }

  private cacheResult(id: GoalId, status: TerminalGoalStatus, result: Uint8Array, retentionMs: number): void {
    this.cachedResults.get(id)?.cancelExpiry();
    const cancelExpiry = this.backend.clock.schedule(retentionMs, () => this.cachedResults.delete(id));
    this.cachedResults.set(id, { status, result, cancelExpiry });
  }

  private isActive(goal: ActiveGoal): boolean {
    return this.activeGoals.get(goal.id) === goal;
  }

  /** True if `predicate` returns true or undefined; false if it returns false or throws. */
  private isAcceptedByHandler(predicate: () => boolean | undefined): boolean {
    let isAccepted = false;
    this.backend.runGuarded(() => (isAccepted = predicate() ?? true));
    return isAccepted;
  }
}
