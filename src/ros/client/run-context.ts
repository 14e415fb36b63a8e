import type { CancelFunction } from '../../util/clock.ts';
import type { MessageType } from '../messages/message-type.ts';
import type { Publisher, Qos } from '../transport/transport.ts';
import type { Lease } from './endpoint-pool.ts';
import type { Goal, GoalRequest } from './goals/goal.ts';
import { Outbox } from './outbox.ts';
import type { RosSession } from './session.ts';
import type { TopicCache } from './topic-cache.ts';

/** A topic or a server that a leaf requires. */
export interface Dependency {
  /** Every run waits for `data` before its first tick. Only `autostart` waits for a `server`. */
  readonly kind: 'data' | 'server';
  /** Starts discovery without querying the ROS graph. It is called for a server that the run does not await. */
  open?(): void;
  /** Describes the dependency if it is unavailable, and otherwise returns undefined. */
  describeMissing(): string | undefined;
  /** Whether to delay the first tick. By default it is delayed while the dependency is unavailable. */
  shouldWait?(): boolean;
}

export type LeafPublisher = Omit<Publisher, 'close'>;

/** A goal or a service request that has no outcome yet. */
export interface PendingCall {
  /** Stops the call for a pause. Its leaf sends it again after the pause, unless it has an outcome by then. */
  interrupt(): void;
}

/** The ROS resources of one run. Leaves get it with `node.tree.getService(RosRunContext)`. */
export class RosRunContext implements Disposable {
  readonly session: RosSession;
  readonly dependencies: Dependency[] = [];
  readonly outbox = new Outbox(() => this.session.goalManager.dispatchGoals());
  readonly pendingCalls = new Set<PendingCall>();
  /** While it is true, no goal or request is sent, and topic leaves ignore new messages. */
  isPaused = false;
  /** A set, since a DisposableStack cannot remove an entry and would grow with every change of an endpoint's name. */
  private readonly cleanups = new Set<CancelFunction>();
  private readonly goals = new Set<Goal>();

  constructor(session: RosSession) {
    this.session = session;
  }

  /** Calls `cleanup` on disposal. The returned function calls it earlier instead. */
  addCleanup(cleanup: CancelFunction): CancelFunction {
    const runCleanupOnce = (): void => {
      if (this.cleanups.delete(runCleanupOnce)) cleanup();
    };
    this.cleanups.add(runCleanupOnce);
    return runCleanupOnce;
  }

  /** Queues a goal, which is sent after the tick. The context halts it on disposal, even if its leaf does not. */
  requestGoal(actionName: string, request: GoalRequest): Goal {
    const lease = this.session.leaseActionClient(actionName, request.actionClient.type);
    const { goalManager, goalIds } = this.session;
    const goal = goalManager.createGoal(goalIds.generateId(), request, () => {
      this.goals.delete(goal);
      lease.release();
    });
    this.goals.add(goal);
    this.outbox.submitItem(() => goalManager.enqueueGoal(goal));
    return goal;
  }

  /** Leases a publisher whose messages pass through the outbox. */
  leasePublisher(topic: string, type: MessageType, qos: Qos): Lease<LeafPublisher> {
    const lease = this.session.leasePublisher(topic, type, qos);
    const publisher = lease.item;
    const publish = (bytes: Uint8Array): void =>
      void this.outbox.submitItem(() => publisher.publish(bytes), { topic, typeName: type.name, qos, bytes });
    return { ...lease, item: { publish, countSubscribers: () => publisher.countSubscribers() } };
  }

  /** Calls `listener` after each message, except during a pause. The returned function removes it. */
  addTopicListener(cache: TopicCache, listener: () => void): CancelFunction {
    return cache.addListener(() => {
      if (!this.isPaused) listener();
    });
  }

  pause(): void {
    this.isPaused = true;
    for (const call of this.pendingCalls) call.interrupt();
  }

  haltGoals(): void {
    for (const goal of [...this.goals]) goal.halt();
  }

  /** Waits for the cancelled goals to stop, and calls `onStopped` with those that are not confirmed stopped. */
  waitForStoppingGoals(onStopped: (unconfirmedGoals: Goal[]) => void): void {
    const { goalManager } = this.session;
    goalManager.waitForStoppingGoals(() =>
      onStopped([...this.goals].filter((goal) => goalManager.unconfirmedGoals.has(goal))),
    );
  }

  /** Halts the remaining goals, then calls every cleanup in reverse order, even if one throws. Idempotent. */
  [Symbol.dispose](): void {
    using stack = new DisposableStack();
    for (const cleanup of this.cleanups) stack.defer(cleanup);
    this.haltGoals();
  }
}
