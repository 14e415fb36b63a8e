import type { Clock } from '../../util/clock.ts';
import type { Logger } from '../../util/logger.ts';
import type { MessageType } from '../messages/message-type.ts';
import type { ActionType, ServiceType, TypeCatalog } from '../messages/type-catalog.ts';
import type { ParameterStore } from './parameters.ts';

export interface Closable {
  /** Idempotent, and safe to call inside a callback. No callback is called afterwards. */
  close(): void;
}

/** The QoS policies that determine whether a publisher and a subscription match. */
export interface QosPolicies {
  readonly isReliable: boolean;
  /** Transient-local durability. */
  readonly isLatched: boolean;
}

export interface Qos extends QosPolicies {
  readonly depth: number;
}

export interface PublisherInfo extends QosPolicies {
  /** Unique to each publisher, so the publishers of a restarted node have new IDs. */
  readonly id: string;
  /** Such as `std_msgs/msg/Bool`. */
  readonly type: string;
}

/** @param ageMs the time since a latched publisher stored `message`, and 0 for a message that is delivered live */
export type MessageCallback = (message: Uint8Array, ageMs: number) => void;

export interface Subscription extends Closable {
  /** Synchronously passes the messages that are waiting in the queue to the subscription's callback. */
  takeMessages(): void;
}

export interface Publisher extends Closable {
  publish(message: Uint8Array): void;
  /** Returns the number of matched subscriptions. */
  countSubscribers(): number;
}

/** Releases the callback of a pending request, which is then never called. The server is not notified. */
export type CancelRequest = () => void;

export interface ServiceClient extends Closable {
  isReady(): boolean;
  call(request: Uint8Array, onResponse: (response: Uint8Array) => void): CancelRequest;
}

/** May call `sendResponse` synchronously, later or never. */
export type ServiceHandler = (request: Uint8Array, sendResponse: (response: Uint8Array) => void) => void;

/** A goal's UUID, as 32 lower-case hexadecimal digits. */
export type GoalId = string;

export type TerminalGoalStatus = 'succeeded' | 'aborted' | 'canceled';

/** `status` is `unknown` if the server has no goal with the requested ID. */
export type ResultCallback = (status: TerminalGoalStatus | 'unknown', result: Uint8Array) => void;

/** `accepted` includes a goal that is already canceling or terminated. `unknown`: the server has no such goal. */
export type CancelStatus = 'accepted' | 'rejected' | 'unknown';

/** What another process needs to cancel a goal. */
export interface GoalRecord {
  readonly id: GoalId;
  /** Fully qualified and remapped. */
  readonly actionName: string;
  readonly typeName: string;
  readonly isAccepted: boolean;
}

/** Stores the goals that a server may hold outside this process. Its methods do not block. */
export interface GoalJournal {
  /** Replaces an earlier record with the same ID. */
  recordGoal(record: GoalRecord): void;
  removeGoal(id: GoalId): void;
}

/** The three requests of the action protocol, with no timeouts or retries. A terminated server sends no response. */
export interface ActionClient extends Closable {
  isReady(): boolean;
  sendGoal(id: GoalId, goal: Uint8Array, onResponse: (isAccepted: boolean) => void): CancelRequest;
  /** The server responds when the goal terminates, or immediately if `id` is unknown. */
  requestResult(id: GoalId, onResult: ResultCallback): CancelRequest;
  /** Only the result reports the goal's terminal status. */
  cancelGoal(id: GoalId, onResponse?: (status: CancelStatus) => void): CancelRequest;
  /** Sets the listener for the feedback of all the server's goals, including other clients'. Call it at most once. */
  onFeedback(listener: (id: GoalId, feedback: Uint8Array) => void): void;
}

/** A goal that an action server of this node has accepted. */
export interface ServerGoal {
  readonly id: GoalId;
  readonly goal: Uint8Array;
  /** `listener` is called once, when a cancel request is accepted. */
  onCancel(listener: () => void): void;
  publishFeedback(feedback: Uint8Array): void;
  /** Calls after the first are ignored. `canceled` becomes `aborted` unless a cancel request was accepted. */
  finish(status: TerminalGoalStatus, result: Uint8Array): void;
}

export interface ActionHandler {
  /** By default every goal is accepted. */
  acceptsGoal?(goal: Uint8Array): boolean;
  /** Called once for each cancel request that selects an executing goal. By default every request is accepted. */
  acceptsCancel?(): boolean;
  execute(goal: ServerGoal): void;
}

/** The durations that depend on the middleware, in its default configuration. */
export interface MiddlewareTiming {
  /** The maximum time that a new node and the existing nodes take to discover each other. */
  readonly discoveryDurationMs: number;
  /** How long a killed or unreachable node stays in the graph. */
  readonly leaseDurationMs: number;
}

/**
 * One ROS node's interface to the network. Messages are passed as CDR bytes, including the four-byte header.
 *
 * Names, including action names, are resolved against the node's namespace and remappings. An invalid name throws, as
 * does a type that is not installed. No callback is called before the call that registered it has returned. An
 * exception in a callback is logged and not propagated.
 */
export interface Transport {
  /** The node's fully qualified name, such as `/robot1/bt_executor`. */
  readonly nodeName: string;
  /** The clock for network timeouts. It ignores `use_sim_time`. */
  readonly clock: Clock;
  readonly log: Logger;
  readonly types: TypeCatalog;
  /** The node serves them as rclcpp does, from the first declaration. */
  readonly parameters: ParameterStore;
  /** Defined if a watchdog cancels this node's goals when the process ends. */
  readonly goalJournal?: GoalJournal;
  readonly timing: MiddlewareTiming;

  /** Returns the time on `clock` since the node was created. */
  getAgeMs(): number;
  resolveName(name: string): string;
  /** Returns the fully qualified names of all topics, including the hidden topics of actions. */
  getTopicNames(): string[];
  /** Every action server is listed as a publisher of `<fully qualified action name>/_action/status`. */
  getPublishers(topic: string): PublisherInfo[];

  subscribe(topic: string, type: MessageType, qos: Qos, onMessage: MessageCallback): Subscription;
  createPublisher(topic: string, type: MessageType, qos: Qos): Publisher;
  createServiceClient(name: string, type: ServiceType): ServiceClient;
  createService(name: string, type: ServiceType, handler: ServiceHandler): Closable;
  createActionClient(name: string, type: ActionType): ActionClient;
  /** As in ROS, `<name>/_action/status` and `<name>/_action/cancel_goal` are also usable as a topic and a service. */
  createActionServer(name: string, type: ActionType, handler: ActionHandler): Closable;

  /**
   * Sets the clock with which this node's action servers stamp the goals that they accept from now on. The stamp of a
   * cancel request is compared with those stamps. The default is `clock`.
   */
  setGoalStampClock(clock: Pick<Clock, 'now'>): void;

  /** Flushes outgoing messages, then destroys the node. */
  close(): Promise<void>;
}
