import type { CancelFunction, Clock } from '../../../util/clock.ts';
import { getErrorMessage } from '../../../util/errors.ts';
import type { GoalId, GoalJournal } from '../../transport/transport.ts';
import { waitForServer } from '../server-discovery.ts';
import { INITIAL_GOAL_STATE, transition } from './goal-machine.ts';
import { createGoalOutcome, type RequestOutcome } from './goal-outcome.ts';
import type { GoalEffect, GoalEvent, GoalState, GoalTimer } from './goal-state.ts';
import type { GoalObserver, MonitoredActionClient } from './monitored-action-client.ts';

export type { RequestOutcome };

/** Receives no call after `onEnd`, or after the goal is halted or superseded. */
export interface GoalListener {
  onEnd(outcome: RequestOutcome): void;
  onFeedback(feedback: Uint8Array): void;
}

export interface GoalRequest {
  readonly actionClient: MonitoredActionClient;
  readonly goal: Uint8Array;
  /** Applies to server discovery, and again to the goal response. */
  readonly serverTimeoutSeconds: number;
  readonly listener?: GoalListener;
  /** The path of the leaf, for log and error messages. */
  readonly senderPath: string;
}

export interface GoalOwner {
  readonly clock: Clock;
  cancelTimeoutMs: number;
  /** Lowers the limit of the state machine's exponential backoff. */
  readonly maxCancelRetryDelayMs?: number;
  readonly journal?: GoalJournal;
  /** Called after `goal.state.kind` has changed. */
  onStateChange(goal: Goal): void;
}

const HALT_EVENT: GoalEvent = { type: 'halt' };
/** A server that has accepted a cancel request may take this multiple of `cancel_timeout` to stop the goal. */
const STOP_TIMEOUT_FACTOR = 5;
const MAX_JITTER_RATIO = 0.25;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Shortens `delayMs` by a ratio that is spread evenly over consecutive IDs, so that retries are not synchronized. */
function applyJitter(delayMs: number, id: GoalId): number {
  return delayMs * (1 - MAX_JITTER_RATIO * ((parseInt(id.slice(-4), 16) * GOLDEN_RATIO) % 1));
}

/**
 * Tracks one action goal from its request until a server reports a terminal status. `transition` makes every decision;
 * this class converts callbacks to events and performs the effects.
 */
export class Goal implements GoalObserver {
  readonly id: GoalId;
  readonly actionClient: MonitoredActionClient;
  readonly senderPath: string;
  private currentState: GoalState;
  private listener: GoalListener | undefined;
  private onSuccessAfterInterrupt: ((result: Uint8Array) => void) | undefined;
  private readonly timers = new Map<GoalTimer, CancelFunction>();
  /** Every result request stays pending, since a server may discard the goal after it responds to the first. */
  private readonly pendingRequests: CancelFunction[] = [];
  /** The latest cancel request. Undefined before the first. */
  private discardCancelRequest: CancelFunction | undefined;
  private isCancelQueued = false;
  private isResultRequestQueued = false;
  private releaseGoalSlot: (() => void) | undefined;
  private readonly request: GoalRequest;
  private readonly owner: GoalOwner;

  constructor(id: GoalId, request: GoalRequest, owner: GoalOwner, initialState = INITIAL_GOAL_STATE) {
    this.currentState = initialState;
    this.id = id;
    this.request = request;
    this.owner = owner;
    this.actionClient = request.actionClient;
    this.senderPath = request.senderPath;
    this.listener = request.listener;
  }

  get state(): GoalState {
    return this.currentState;
  }

  /** Sends a queued goal as soon as its server is available. */
  start(): void {
    this.dispatchEvent({ type: 'start' });
  }

  /** Starts to cancel a goal that was created with `createAdoptedState`, as soon as its server is available. */
  adopt(): void {
    const { actionClient } = this;
    this.pendingRequests.push(
      waitForServer(this.owner.clock, actionClient.client, Infinity, () => actionClient.addGoal(this)),
    );
  }

  /** Cancels the goal, now or when it is accepted. */
  halt(): void {
    this.listener = this.onSuccessAfterInterrupt = undefined;
    this.dispatchEvent(HALT_EVENT);
  }

  /** Like `halt`, but calls `onSuccess` if the goal succeeds nevertheless, unless it is halted or superseded first. */
  interrupt(onSuccess: (result: Uint8Array) => void): void {
    this.halt();
    this.onSuccessAfterInterrupt = onSuccess;
  }

  /** Detaches the listener without a cancel request, so that a newer goal can preempt this one. `halt` still applies. */
  supersede(): void {
    this.listener = this.onSuccessAfterInterrupt = undefined;
    this.dispatchEvent({ type: 'supersede' });
  }

  expireCancelTimeout(): void {
    this.dispatchEvent({ type: 'timerExpired', timer: 'cancel' });
  }

  /** Stops all timers and requests without cancelling the goal. Only for a session that is closing. */
  dispose(): void {
    this.dispatchEvent({ type: 'dispose' });
  }

  onFeedback(feedback: Uint8Array): void {
    this.listener?.onFeedback(feedback);
  }

  onServersChanged(serverIds: readonly string[]): void {
    this.dispatchEvent({ type: 'serversChanged', serverIds });
  }

  /** The owner and the listener may call back into this goal, so they are notified after all effects. */
  private dispatchEvent(event: GoalEvent): void {
    const previousKind = this.currentState.kind;
    const { state, effects, completion } = transition(this.currentState, event);
    const { listener } = this;
    this.currentState = state;
    if (completion) this.listener = undefined;
    for (const effect of effects) this.performEffect(effect);
    if (state.kind !== previousKind) this.owner.onStateChange(this);
    if (completion)
      listener?.onEnd(createGoalOutcome(completion, this.actionClient, this.request.serverTimeoutSeconds));
  }

  private performEffect(effect: GoalEffect): void {
    const { id, actionClient, owner } = this;
    const serverTimeoutMs = this.request.serverTimeoutSeconds * 1000;
    switch (effect.type) {
      case 'sendCancel':
        return this.sendCancel();
      case 'waitForServer':
        return void this.pendingRequests.push(
          waitForServer(owner.clock, actionClient.client, serverTimeoutMs, (isAvailable) =>
            isAvailable ? this.waitForGoalSlot(serverTimeoutMs) : this.dispatchEvent({ type: 'serverUnavailable' }),
          ),
        );
      case 'sendGoal':
        return this.sendGoal();
      case 'requestResult':
        return this.requestResult();
      case 'cancelDuplicates':
        return actionClient.cancelDuplicates(id, effect.isUnconditional);
      case 'startTimeout':
        return this.startTimer(effect.timer, effect.timer === 'cancel' ? owner.cancelTimeoutMs : serverTimeoutMs);
      case 'extendCancelTimeout':
        return this.startTimer('cancel', owner.cancelTimeoutMs * STOP_TIMEOUT_FACTOR);
      case 'startTimer': {
        if (effect.timer !== 'cancelRetry') return this.startTimer(effect.timer, effect.delayMs);
        const delayMs = Math.min(effect.delayMs, owner.maxCancelRetryDelayMs ?? Infinity);
        return this.startTimer(effect.timer, applyJitter(delayMs, id));
      }
      case 'stopTimer':
        return this.stopTimer(effect.timer);
      case 'stopAllTimers':
        return this.stopAllTimers();
      case 'releaseResources':
        this.stopAllTimers();
        for (const cancelRequest of this.pendingRequests.splice(0)) cancelRequest();
        this.discardCancelRequest?.();
        return actionClient.removeGoal(this);
      default:
        return effect satisfies never;
    }
  }

  private waitForGoalSlot(timeoutMs: number): void {
    const onSlot = (releaseSlot: () => void): void => {
      this.releaseGoalSlot = releaseSlot;
      this.dispatchEvent({ type: 'serverAvailable' });
    };
    const onTimeout = (): void => this.dispatchEvent({ type: 'serverBusy' });
    this.pendingRequests.push(this.actionClient.requests.waitForGoalSlot(timeoutMs, onSlot, onTimeout));
  }

  private sendCancel(): void {
    if (this.isCancelQueued) return;
    const discardPreviousRequest = this.discardCancelRequest;
    this.isCancelQueued = true;
    this.discardCancelRequest = this.actionClient.requests.cancelGoal(
      this.id,
      discardPreviousRequest !== undefined,
      () => (this.isCancelQueued = false),
      (status) => this.dispatchEvent({ type: 'cancelResponded', status }),
    );
    discardPreviousRequest?.();
  }

  private requestResult(): void {
    if (this.isResultRequestQueued) return;
    this.isResultRequestQueued = true;
    this.pendingRequests.push(
      this.actionClient.requests.requestResult(
        this.id,
        () => (this.isResultRequestQueued = false),
        (status, result) => {
          // This call is first, since the event can complete a pause, whose checkpoint must include the result.
          if (status === 'succeeded') this.onSuccessAfterInterrupt?.(result);
          this.dispatchEvent({ type: 'resultReceived', status, result });
        },
      ),
    );
  }

  private recordGoal(isAccepted: boolean): void {
    const { name, type } = this.actionClient;
    this.owner.journal?.recordGoal({ id: this.id, actionName: name, typeName: type.name, isAccepted });
  }

  private sendGoal(): void {
    const { actionClient } = this;
    // The record is first, since the process can be killed between the two.
    this.recordGoal(false);
    try {
      this.pendingRequests.push(
        actionClient.client.sendGoal(this.id, this.request.goal, (isAccepted) => {
          if (isAccepted) this.recordGoal(true);
          this.dispatchEvent({ type: isAccepted ? 'goalAccepted' : 'goalRejected' });
          this.releaseGoalSlot?.();
        }),
      );
    } catch (error) {
      this.releaseGoalSlot?.();
      return this.dispatchEvent({ type: 'sendFailed', errorMessage: getErrorMessage(error) });
    }
    actionClient.addGoal(this);
  }

  private startTimer(timer: GoalTimer, delayMs: number): void {
    this.stopTimer(timer);
    this.timers.set(
      timer,
      this.owner.clock.schedule(delayMs, () => this.dispatchEvent({ type: 'timerExpired', timer })),
    );
  }

  private stopTimer(timer: GoalTimer): void {
    this.timers.get(timer)?.();
    this.timers.delete(timer);
  }

  private stopAllTimers(): void {
    for (const timer of this.timers.keys()) this.stopTimer(timer);
  }
}
