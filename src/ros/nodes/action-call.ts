import type { Output } from '../../core/ports.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { RequestOutcome } from '../client/goals/goal-outcome.ts';
import type { Goal, GoalListener } from '../client/goals/goal.ts';
import type { MonitoredActionClient } from '../client/goals/monitored-action-client.ts';
import { RosRunContext, type PendingCall } from '../client/run-context.ts';
import type { ActionType } from '../messages/type-catalog.ts';
import { CallReporter } from './call-reporter.ts';
import { Endpoint, type NameInput } from './endpoint.ts';
import type { MessageInput } from './ports.ts';
import { createInvalidMessageFailure, type ServerCall } from './server-call.ts';

/** Whether a server is still executing a goal that has been cancelled, or can still accept it. */
function isStopping({ state }: Goal): boolean {
  return state.kind === 'canceling' || (state.kind === 'cancelTimedOut' && state.delivery.isAccepted);
}

/** Sends one leaf's goals to an action server. */
export class ActionCall implements ServerCall, GoalListener, PendingCall {
  outcome: RequestOutcome | undefined;
  /** The latest feedback, until `flushFeedback` writes it. */
  private pendingFeedback: Uint8Array | undefined;
  /** The superseded goals that have not terminated, followed by the current goal. */
  private goals: Goal[] = [];
  private wasInterrupted = false;
  private senderPath: string | undefined;
  readonly reporter: CallReporter;
  private readonly runContext: RosRunContext;
  private readonly endpoint: Endpoint<MonitoredActionClient>;
  private readonly node: TreeNode;
  private readonly nameInput: NameInput;
  private readonly type: ActionType;
  private readonly feedbackOutput: Output;

  constructor(node: TreeNode, nameInput: NameInput, type: ActionType, feedbackOutput: Output) {
    this.node = node;
    this.nameInput = nameInput;
    this.type = type;
    this.feedbackOutput = feedbackOutput;
    this.reporter = new CallReporter(node, type);
    this.runContext = node.tree.getService(RosRunContext);
    this.endpoint = new Endpoint(
      this.runContext,
      nameInput,
      (name) => this.runContext.session.leaseActionClient(name, type),
      (actionClient) => (feedbackOutput.isConnected ? actionClient.subscribeToFeedback() : undefined),
    );
  }

  /** Whether the server has accepted the current goal, and the goal has not terminated. */
  get isAccepted(): boolean {
    return this.goals.at(-1)?.state.kind === 'active';
  }

  /** It is false until the goal has stopped, because the goal can still succeed. */
  get isInterrupted(): boolean {
    return this.wasInterrupted && !this.goals.some(isStopping);
  }

  getServerName(): string {
    return this.endpoint.getResolvedName();
  }

  openClient(): void {
    this.endpoint.peek();
  }

  describeMissingServer(): string | undefined {
    const actionClient = this.endpoint.peek();
    return actionClient && !actionClient.client.isReady() ? `the action server ${actionClient.name}` : undefined;
  }

  /**
   * The goal is dispatched after the tick. An active goal is not cancelled: the server preempts it, so the robot does
   * not stop between the two goals.
   */
  send(encodeGoal: MessageInput, timeoutSeconds: number): void {
    this.outcome = this.pendingFeedback = undefined;
    this.wasInterrupted = this.runContext.isPaused;
    if (this.wasInterrupted) return;
    this.runContext.pendingCalls.add(this);
    for (const goal of this.goals) goal.supersede();
    try {
      const request = {
        actionClient: this.endpoint.get(),
        goal: encodeGoal(this.runContext.session),
        serverTimeoutSeconds: timeoutSeconds,
        listener: this,
        senderPath: (this.senderPath ??= this.node.path),
      };
      if (this.reporter.isEnabled) request.actionClient.subscribeToFeedback();
      this.reporter.reportGoal(request.goal);
      this.goals = [
        ...this.goals.filter(({ state }) => state.kind !== 'terminated'),
        this.runContext.requestGoal(this.nameInput.get(), request),
      ];
    } catch (error) {
      this.cancel();
      this.outcome = { failure: createInvalidMessageFailure(error) };
    }
  }

  /** Cancels the current goal and all superseded goals. */
  cancel(): void {
    for (const goal of this.goals.splice(0)) goal.halt();
    this.wasInterrupted = false;
    this.runContext.pendingCalls.delete(this);
  }

  interrupt(): void {
    this.wasInterrupted = true;
    this.goals.at(-1)?.interrupt((result) => this.onEnd({ result }));
    for (const goal of this.goals.slice(0, -1)) goal.halt();
  }

  close(): void {
    this.cancel();
    this.endpoint.release();
  }

  /** Writes the latest feedback to the output, if any has been received since the previous call. */
  flushFeedback(): void {
    const { pendingFeedback, feedbackOutput } = this;
    if (pendingFeedback && feedbackOutput.isConnected) feedbackOutput.set(this.type.feedback.decode(pendingFeedback));
    this.pendingFeedback = undefined;
    this.reporter.flushFeedback(this.outcome !== undefined);
  }

  onEnd(outcome: RequestOutcome): void {
    this.outcome = outcome;
    this.cancel();
    this.node.tree.wakeCoalesced();
  }

  onFeedback(feedback: Uint8Array): void {
    this.pendingFeedback = feedback;
    this.reporter.setFeedback(feedback);
  }
}
