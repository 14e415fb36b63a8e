import type { MessageType } from '../../ros/messages/message-type.ts';
import type { ActionType, ServiceType, TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { GOAL_ID_BYTE_COUNT } from '../../ros/transport/action-messages.ts';
import { createParameterStore } from '../../ros/transport/parameter-services.ts';
import type { ParameterStore } from '../../ros/transport/parameters.ts';
import { isQosCompatible, RELIABLE } from '../../ros/transport/qos.ts';
import type {
  ActionClient,
  ActionHandler,
  Closable,
  GoalId,
  MessageCallback,
  MiddlewareTiming,
  Publisher,
  PublisherInfo,
  Qos,
  ServiceClient,
  ServiceHandler,
  Subscription,
  Transport,
} from '../../ros/transport/transport.ts';
import type { Clock } from '../../util/clock.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { silentLogger, type Logger } from '../../util/logger.ts';
import { InProcessActionServer } from './action-server.ts';
import type { EndpointOwner, Graph, PublisherEndpoint, SubscriptionEndpoint } from './graph.ts';
import { resolveName } from './name-resolution.ts';
import { RequestClient } from './request-client.ts';

export interface NodeOptions {
  readonly name: string;
  readonly namespace?: string;
  readonly parameters?: Readonly<Record<string, unknown>>;
  /** The names in `parameters` that are meant for other nodes too, so this node need not declare them. */
  readonly sharedParameterNames?: readonly string[];
  readonly remappings?: Readonly<Record<string, string>>;
  readonly log?: Logger;
}

/** One node on an in-process network. */
export class InProcessTransport implements Transport, EndpointOwner {
  readonly nodeName: string;
  readonly clock: Clock;
  readonly log: Logger;
  readonly types: TypeCatalog;
  readonly parameters: ParameterStore;
  isAlive = true;
  private goalStampClock: Pick<Clock, 'now'>;
  private readonly openHandles = new Set<Closable>();
  private readonly createdAtMs: number;
  private readonly graph: Graph;
  private readonly options: NodeOptions;

  constructor(graph: Graph, options: NodeOptions) {
    this.graph = graph;
    this.options = options;
    this.nodeName = `/${options.namespace ?? ''}/${options.name}`.replace(/\/+/g, '/');
    this.clock = graph.clock;
    this.createdAtMs = graph.clock.getElapsedMs();
    this.goalStampClock = graph.clock;
    this.types = graph.types;
    this.log = options.log ?? silentLogger;
    const overrides = new Map(
      Object.entries(options.parameters ?? {}).map(([name, value]) => [
        name,
        { value, isShared: options.sharedParameterNames?.includes(name) ?? false },
      ]),
    );
    this.parameters = createParameterStore(this, this.types, overrides, () => this.goalStampClock.now());
  }

  get timing(): MiddlewareTiming {
    return this.graph.timing;
  }

  getAgeMs(): number {
    return this.clock.getElapsedMs() - this.createdAtMs;
  }

  resolveName(name: string): string {
    return resolveName(name, this.nodeName, this.options.remappings ?? {});
  }

  getTopicNames(): string[] {
    return [...new Set([...this.graph.publishers.getNames(), ...this.graph.subscriptions.getNames()])];
  }

  getPublishers(topic: string): PublisherInfo[] {
    return this.graph.publishers.getEndpoints(this.resolveName(topic)).map((publisher) => publisher.info);
  }

  subscribe(
    topic: string,
    { name: type }: Pick<MessageType, 'name'>,
    qos: Qos,
    onMessage: MessageCallback,
  ): Subscription {
    const fullName = this.resolveName(topic);
    const channel = this.graph.createChannel(this);
    const receiveMessage = (message: Uint8Array, ageMs = 0): void =>
      channel(() => {
        if (this.openHandles.has(handle)) onMessage(message, ageMs);
      });
    const handle = this.addCleanup(this.graph.subscriptions.add(fullName, { node: this, type, qos, receiveMessage }));
    for (const { node, info, history } of qos.isLatched ? this.graph.publishers.findByType(fullName, type) : []) {
      if (!node.isAlive || !isQosCompatible(info, qos)) continue;
      for (const { message, publishedAtMs } of history.slice(-qos.depth))
        receiveMessage(message, this.clock.getElapsedMs() - publishedAtMs);
    }
    return { close: handle.close, takeMessages: channel.flush };
  }

  createPublisher(topic: string, { name: type }: MessageType, qos: Qos): Publisher {
    const fullName = this.resolveName(topic);
    const history: PublisherEndpoint['history'] = [];
    const info: PublisherInfo = {
      id: this.graph.createPublisherId(),
      type,
      isReliable: qos.isReliable,
      isLatched: qos.isLatched,
    };
    const handle = this.addCleanup(this.graph.publishers.add(fullName, { node: this, type, info, history }));
    const findMatchedSubscriptions = (): SubscriptionEndpoint[] =>
      this.graph.subscriptions
        .findByType(fullName, type)
        .filter((subscription) => isQosCompatible(qos, subscription.qos));
    return {
      close: handle.close,
      countSubscribers: () => findMatchedSubscriptions().length,
      publish: (message) => {
        if (!this.isAlive || !this.openHandles.has(handle)) return;
        if (qos.isLatched && history.push({ message, publishedAtMs: this.clock.getElapsedMs() }) > qos.depth)
          history.shift();
        for (const subscription of findMatchedSubscriptions()) subscription.receiveMessage(message);
      },
    };
  }

  createService(name: string, { name: type }: ServiceType, handleRequest: ServiceHandler): Closable {
    return this.addCleanup(this.graph.services.add(this.resolveName(name), { node: this, type, handleRequest }));
  }

  createServiceClient(name: string, type: ServiceType): ServiceClient {
    const client = new RequestClient(this.graph, this, this.graph.services, this.resolveName(name), type.name);
    return {
      isReady: () => client.isReady(),
      call: (request, onResponse) =>
        client.sendRequest((server, sendResponse) => server.handleRequest(request, sendResponse), onResponse),
      close: () => client.close(),
    };
  }

  createActionServer(name: string, type: ActionType, handler: ActionHandler): Closable {
    const fullName = this.resolveName(name);
    const server = new InProcessActionServer(this, fullName, type, handler, {
      getStampTimeMs: () => this.goalStampClock.now(),
      publishFeedback: (id, feedback) => this.publishFeedback(fullName, id, feedback),
    });
    const unregisterServer = this.graph.actions.add(fullName, server);
    return this.addCleanup(() => {
      unregisterServer();
      server.close();
    });
  }

  createActionClient(name: string, type: ActionType): ActionClient {
    const fullName = this.resolveName(name);
    const client = new RequestClient(this.graph, this, this.graph.actions, fullName, type.name);
    let feedbackSubscription: Closable | undefined;
    return {
      isReady: () => client.isReady(),
      sendGoal: (id, goal, onResponse) =>
        client.sendRequest((server, sendResponse) => server.receiveGoal(id, goal, sendResponse), onResponse),
      requestResult: (id, onResult) =>
        client.sendRequest((server, sendResult) => server.requestResult(id, sendResult), onResult),
      cancelGoal: (id, onResponse) =>
        client.sendRequest((server, sendResponse) => server.cancelGoal(id, sendResponse), onResponse),
      onFeedback: (listener) => {
        feedbackSubscription = this.subscribe(`${fullName}/_action/feedback`, { name: 'feedback' }, RELIABLE, (bytes) =>
          listener(bytes.subarray(0, GOAL_ID_BYTE_COUNT).toHex(), Uint8Array.from(bytes.subarray(GOAL_ID_BYTE_COUNT))),
        );
      },
      close() {
        feedbackSubscription?.close();
        client.close();
      },
    };
  }

  setGoalStampClock(clock: Pick<Clock, 'now'>): void {
    this.goalStampClock = clock;
  }

  close(): Promise<void> {
    this.isAlive = false;
    for (const handle of this.openHandles) handle.close();
    return Promise.resolve();
  }

  /** Simulates SIGKILL: the node stops communicating immediately, and stays in the graph for the lease duration. */
  kill(): void {
    this.isAlive = false;
    this.clock.schedule(this.timing.leaseDurationMs, () => void this.close());
  }

  runGuarded(callback: () => void): void {
    try {
      if (this.isAlive) callback();
    } catch (error) {
      this.log.error(getErrorMessage(error));
    }
  }

  /** A feedback message is the goal's ID followed by `feedback`. */
  private publishFeedback(actionName: string, id: GoalId, feedback: Uint8Array): void {
    if (!this.isAlive) return;
    for (const subscription of this.graph.subscriptions.getEndpoints(`${actionName}/_action/feedback`)) {
      subscription.receiveMessage(Buffer.concat([Uint8Array.fromHex(id), feedback]));
    }
  }

  /** Calls `cleanup` once, when the returned handle or the node is closed. */
  addCleanup(cleanup: () => void): Closable {
    const handle: Closable = {
      close: () => {
        if (this.openHandles.delete(handle)) cleanup();
      },
    };
    this.openHandles.add(handle);
    return handle;
  }
}
