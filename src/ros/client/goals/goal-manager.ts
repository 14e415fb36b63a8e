import type { Logger } from '../../../util/logger.ts';
import type { GoalId, GoalRecord } from '../../transport/transport.ts';
import { createAdoptedState } from './goal-machine.ts';
import { Goal, type GoalOwner, type GoalRequest } from './goal.ts';
import type { MonitoredActionClient } from './monitored-action-client.ts';

interface StopWaiter {
  /** The goals that were `canceling` when the wait began, and still are. */
  readonly remainingGoals: Set<Goal>;
  callback(): void;
}

function isResponsePending({ state }: Goal): boolean {
  return 'delivery' in state && !state.delivery.isAccepted;
}

function describeCause(goal: Goal): string {
  const { state } = goal;
  if (state.kind === 'serverLost') return 'its server is no longer in the ROS graph';
  if (isResponsePending(goal)) return 'its server has sent no goal response';
  const cancelStatus = 'delivery' in state ? state.delivery.cancelStatus : undefined;
  if (cancelStatus === 'accepted') return 'its server has accepted the cancel request, but has sent no result';
  return `its server has ${cancelStatus === 'rejected' ? 'rejected' : 'not responded to'} the cancel request`;
}

export function describeUnconfirmedGoal(goal: Goal): string {
  const { id, senderPath, actionClient } = goal;
  return `The goal ${id} of ${senderPath} on ${actionClient.name} is not confirmed stopped: ${describeCause(goal)}.`;
}

interface GoalManagerOptions extends Omit<GoalOwner, 'onStateChange'> {
  readonly log: Logger;
}

/** Owns every goal until it is terminated, and delays new goals while halted ones are `canceling`. */
export class GoalManager {
  /** The goals in the states `cancelTimedOut`, `serverLost` and `recanceling`. */
  readonly unconfirmedGoals = new Set<Goal>();
  private readonly cancelingGoals = new Set<Goal>();
  /** Every goal that is not terminated, with its `onTerminated` callback. */
  private readonly ownedGoals = new Map<Goal, () => void>();
  private readonly stopWaiters = new Set<StopWaiter>();
  private queuedGoals: Goal[] = [];
  private readonly goalOwner: GoalOwner;
  private readonly log: Logger;

  constructor({ log, ...options }: GoalManagerOptions) {
    this.goalOwner = { ...options, onStateChange: (goal) => this.onStateChange(goal) };
    this.log = log;
  }

  /** Applies to the goals that are halted from now on. */
  set cancelTimeoutMs(timeoutMs: number) {
    this.goalOwner.cancelTimeoutMs = timeoutMs;
  }

  /** The goal is owned from now on, but is not sent until `enqueueGoal`. */
  createGoal(id: GoalId, request: GoalRequest, onTerminated: () => void): Goal {
    const goal = new Goal(id, request, this.goalOwner);
    this.ownedGoals.set(goal, onTerminated);
    return goal;
  }

  /** The goal is sent after the next `dispatchGoals`, unless it is halted first. */
  enqueueGoal(goal: Goal): void {
    this.queuedGoals.push(goal);
  }

  /** Cancels a goal that an ended process has sent. */
  adoptGoal({ id, isAccepted }: GoalRecord, actionClient: MonitoredActionClient, onTerminated: () => void): void {
    const request = { actionClient, goal: new Uint8Array(), serverTimeoutSeconds: 0, senderPath: 'an ended executor' };
    const goal = new Goal(id, request, this.goalOwner, createAdoptedState(isAccepted));
    this.ownedGoals.set(goal, onTerminated);
    this.unconfirmedGoals.add(goal);
    goal.adopt();
  }

  /** Starts the queued goals once the goals that are `canceling` have stopped. Called after each tick. */
  dispatchGoals(): void {
    if (this.queuedGoals.length === 0) return;
    const goals = this.queuedGoals;
    this.queuedGoals = [];
    this.waitForStoppingGoals(() => {
      for (const goal of goals) goal.start();
    });
  }

  /** Calls `callback` when every goal that is `canceling` now has left that state; synchronously if there is none. */
  waitForStoppingGoals(callback: () => void): void {
    if (this.cancelingGoals.size === 0) callback();
    else this.stopWaiters.add({ remainingGoals: new Set(this.cancelingGoals), callback });
  }

  /** Whether a server could still accept a halted goal, which this process would then have to cancel. */
  hasPendingGoalResponses(): boolean {
    return this.unconfirmedGoals
      .values()
      .some((goal) => goal.state.kind === 'cancelTimedOut' && isResponsePending(goal));
  }

  /** Expires the cancel timeout of every goal that is `canceling`, for a shutdown that has reached its deadline. */
  expireCancelTimeouts(): void {
    for (const goal of [...this.cancelingGoals]) goal.expireCancelTimeout();
  }

  /** Disposes every goal. No callback is called, and `unconfirmedGoals` and the journal keep their entries. */
  close(): void {
    const goals = [...this.ownedGoals.keys()];
    this.ownedGoals.clear();
    this.stopWaiters.clear();
    for (const goal of goals) goal.dispose();
  }

  private onStateChange(goal: Goal): void {
    const onTerminated = this.ownedGoals.get(goal);
    if (!onTerminated) return;
    const { kind } = goal.state;
    if (kind === 'canceling') return void this.cancelingGoals.add(goal);
    const wasUnconfirmed = this.unconfirmedGoals.delete(goal);
    if (kind === 'cancelTimedOut' || kind === 'serverLost' || kind === 'recanceling') {
      this.unconfirmedGoals.add(goal);
      if (kind !== 'recanceling' || !wasUnconfirmed) this.log.error(describeUnconfirmedGoal(goal));
    } else if (kind === 'terminated') {
      this.ownedGoals.delete(goal);
      this.goalOwner.journal?.removeGoal(goal.id);
      if (wasUnconfirmed) this.log.info(`The goal ${goal.id} on ${goal.actionClient.name} has now stopped.`);
      onTerminated();
    }
    if (this.cancelingGoals.delete(goal)) this.notifyStopWaiters(goal);
  }

  private notifyStopWaiters(stoppedGoal: Goal): void {
    for (const waiter of this.stopWaiters) {
      if (!waiter.remainingGoals.delete(stoppedGoal) || waiter.remainingGoals.size > 0) continue;
      this.stopWaiters.delete(waiter);
      waiter.callback();
    }
  }
}
