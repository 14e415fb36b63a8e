import type { Distribution } from './distributions.ts';

/** The addon, with the description of the ROS installation that it was loaded for. */
export interface Addon extends AddonBindings {
  readonly distribution: Distribution;
  readonly isActionRemappedByRcl: boolean;
}

/**
 * The subset of rclnodejs's native addon that this transport calls: bindings of rcl, at the version pinned in
 * package.json. The member names are the addon's.
 *
 * rclnodejs's JavaScript classes are bypassed because they require generated code for every type, crash if that code is
 * out of date, and convert messages field by field. The addon looks up a type by name at run time.
 *
 * The bindings do not validate their arguments: a released handle, or a struct of the wrong type, crashes the process.
 */
export interface AddonBindings {
  createContext(): Handle;
  init(context: Handle, argv: readonly string[]): void;
  getParameterOverrides(context: Handle): ParameterSection[] | undefined;
  createClock(clockType: number): Handle;
  createTimePoint(nanoseconds: bigint, clockType: number): Handle;
  setRosTimeOverride(clock: Handle, timePoint: Handle): void;
  setRosTimeOverrideIsEnabled(clock: Handle, isEnabled: boolean): void;
  createGuardCondition(context: Handle): Handle;
  triggerGuardCondition(guardCondition: Handle): void;
  ShadowNode: new () => ShadowNode;

  createNode(name: string, namespace: string, context: Handle, argv: string[], useGlobalArguments: boolean): Handle;
  getRMWImplementationIdentifier(): string;
  getFullyQualifiedName(node: Handle): string;
  resolveName(node: Handle, name: string, onlyExpand: boolean, isService: boolean): string;
  getTopicNamesAndTypes(node: Handle, noDemangle: boolean): { name: string }[];
  getPublishersInfoByTopic(node: Handle, fullName: string, noMangle: boolean): EndpointInfo[];

  getNodeLoggerName(node: Handle): string;
  initRosoutPublisherForNode(node: Handle): void;
  finiRosoutPublisherForNode(node: Handle): void;
  log(loggerName: string, severity: number, message: string, functionName: string, line: number, file: string): void;

  serialize(packageName: string, kind: string, shortName: string, struct: Buffer): Uint8Array;
  deserialize(packageName: string, kind: string, shortName: string, bytes: Uint8Array, struct: Buffer): void;
  /** Frees the block that the pointer at `hexAddress + offset` points to. */
  freeMemeoryAtOffset(hexAddress: string, offset: number): void;
  ref: {
    NULL: object;
    sizeof: { pointer: number };
    address(buffer: Buffer, offset: number): number;
    readUInt64(base: object, offset: number): number;
  };

  createPublisher(
    node: Handle,
    packageName: string,
    kind: string,
    shortName: string,
    topic: string,
    qos: QosProfile,
  ): Handle;
  publishRawMessage(publisher: Handle, bytes: Uint8Array): void;
  getSubscriptionCount(publisher: Handle): number;
  waitForAllAcked(publisher: Handle, timeoutNanoseconds: bigint): boolean;
  createSubscription(
    node: Handle,
    packageName: string,
    kind: string,
    shortName: string,
    topic: string,
    options: { qos: QosProfile },
  ): Handle;
  /** `source_timestamp` is the publisher's system time in nanoseconds, or 0 if the middleware does not provide it. */
  rclTakeWithInfo(subscription: Handle, struct: Buffer): { source_timestamp: bigint } | undefined;
  rclTakeRaw(subscription: Handle): Uint8Array | undefined;

  createClient(node: Handle, name: string, shortName: string, packageName: string, qos: QosProfile): Handle;
  serviceServerIsAvailable(node: Handle, client: Handle): boolean;
  sendRequest: SendRequest;
  rclTakeResponse: TakeResponse;
  createService(node: Handle, name: string, shortName: string, packageName: string, qos: QosProfile): Handle;
  rclTakeRequest(service: Handle, node: Handle, struct: Buffer): Handle | undefined;
  sendResponse(service: Handle, struct: Buffer, requestHeader: Handle): void;

  actionCreateClient(node: Handle, name: string, shortName: string, packageName: string, ...qos: ActionQos): Handle;
  actionServerIsAvailable(node: Handle, client: Handle): boolean;
  actionSendGoalRequest: SendRequest;
  actionSendResultRequest: SendRequest;
  actionSendCancelRequest: SendRequest;
  actionTakeGoalResponse: TakeResponse;
  actionTakeResultResponse: TakeResponse;
  actionTakeCancelResponse: TakeResponse;
  actionTakeFeedback(client: Handle, struct: Buffer): true | undefined;
  actionTakeStatus(client: Handle, struct: Buffer): true | undefined;

  actionCreateServer(
    node: Handle,
    clock: Handle,
    name: string,
    shortName: string,
    packageName: string,
    ...options: [...qos: ActionQos, expirySeconds: number]
  ): Handle;
  actionTakeGoalRequest: TakeRequest;
  actionTakeResultRequest: TakeRequest;
  actionTakeCancelRequest: TakeRequest;
  actionSendGoalResponse: SendResponse;
  actionSendResultResponse: SendResponse;
  actionSendCancelResponse: SendResponse;
  actionAcceptNewGoal(server: Handle, goalInfo: Buffer): Handle;
  actionUpdateGoalState(goal: Handle, event: number): void;
  actionPublishFeedback(server: Handle, struct: Buffer): void;
  actionPublishStatus(server: Handle): void;
  actionNotifyGoalDone(server: Handle): void;
  actionExpireGoals(server: Handle, capacity: number, goalInfos: Buffer): number;
}

/** Returns the request's sequence number. */
type SendRequest = (client: Handle, struct: Buffer) => number;
/** Returns the sequence number of the corresponding request, or undefined if no response is available. */
type TakeResponse = (client: Handle, struct: Buffer) => number | undefined;
/** Returns the request header, which addresses the response, or undefined if no request is available. */
type TakeRequest = (server: Handle, struct: Buffer) => Handle | undefined;
type SendResponse = (server: Handle, requestHeader: Handle, struct: Buffer) => void;

/** Owns one rcl object, until it is released or garbage-collected. Releasing a node releases its entities. */
export interface Handle {
  release(): void;
  /** The ready flags of an action client or server, such as `isGoalRequestReady`. */
  readonly properties?: Readonly<Record<string, boolean>>;
}

export type EntityList =
  '_subscriptions' | '_clients' | '_services' | '_actionClients' | '_actionServers' | '_guards' | '_timers' | '_events';

/** A thread that waits for the entities in these lists, and schedules `execute` on the main thread. */
export interface ShadowNode extends Record<EntityList, { _handle: Handle }[]> {
  execute(readyHandles: Handle[]): void;
  start(context: Handle, timeoutMs: number): void;
  stop(): void;
  /** Reads the lists again. Blocks while the thread is waiting. */
  syncHandles(): void;
}

/** QoS policies, as the values of rmw's enumerations. */
export interface QosProfile {
  history: number;
  depth: number;
  reliability: number;
  durability: number;
  liveliness: number;
  avoidRosNameSpaceConventions: boolean;
}

export type ActionQos = [
  goal: QosProfile,
  result: QosProfile,
  cancel: QosProfile,
  feedback: QosProfile,
  status: QosProfile,
];

export interface EndpointInfo {
  topic_type: string;
  endpoint_gid: number[];
  qos_profile: Pick<QosProfile, 'reliability' | 'durability'>;
}

/** The parameter overrides for one node name or wildcard pattern. */
export interface ParameterSection {
  name: string;
  parameters: { name: string; type: number; value?: unknown }[];
}
