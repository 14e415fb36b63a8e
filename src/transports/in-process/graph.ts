import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { CYCLONE_DDS_TIMING } from '../../ros/transport/timing.ts';
import type {
  CancelStatus,
  GoalId,
  MiddlewareTiming,
  PublisherInfo,
  Qos,
  ResultCallback,
  ServiceHandler,
} from '../../ros/transport/transport.ts';
import type { Clock } from '../../util/clock.ts';

/** The node that owns an endpoint. */
export interface EndpointOwner {
  readonly isAlive: boolean;
  /** Calls `callback` if the node is alive, and logs an exception instead of propagating it. */
  runGuarded(callback: () => void): void;
}

export interface Endpoint {
  readonly node: EndpointOwner;
  readonly type: string;
}

export interface PublisherEndpoint extends Endpoint {
  readonly info: PublisherInfo;
  /** The messages that are delivered to a latched subscription when it is created. */
  readonly history: { readonly message: Uint8Array; readonly publishedAtMs: number }[];
}

export interface SubscriptionEndpoint extends Endpoint {
  readonly qos: Qos;
  receiveMessage(message: Uint8Array): void;
}

export interface ServiceEndpoint extends Endpoint {
  readonly handleRequest: ServiceHandler;
}

export interface ActionEndpoint extends Endpoint {
  receiveGoal(id: GoalId, goal: Uint8Array, sendResponse: (isAccepted: boolean) => void): void;
  requestResult(id: GoalId, sendResult: ResultCallback): void;
  cancelGoal(id: GoalId, sendResponse: (status: CancelStatus) => void): void;
  publishStatus(): void;
}

/** The endpoints of one kind, indexed by fully qualified name. */
export class EndpointRegistry<Item extends Endpoint> {
  private readonly endpointsByName = new Map<string, readonly Item[]>();

  getEndpoints(name: string): readonly Item[] {
    return this.endpointsByName.get(name) ?? [];
  }

  findByType(name: string, type: string): Item[] {
    return this.getEndpoints(name).filter((endpoint) => endpoint.type === type);
  }

  getNames(): string[] {
    return [...this.endpointsByName.keys()];
  }

  /** Returns a function that removes `endpoint`. */
  add(name: string, endpoint: Item): () => void {
    this.endpointsByName.set(name, [...this.getEndpoints(name), endpoint]);
    return () => {
      const remainingEndpoints = this.getEndpoints(name).filter((candidate) => candidate !== endpoint);
      if (remainingEndpoints.length > 0) this.endpointsByName.set(name, remainingEndpoints);
      else this.endpointsByName.delete(name);
    };
  }
}

export interface Channel {
  /** Schedules a call of `deliver` on the receiving node. */
  (deliver: () => void): void;
  /** Makes the deliveries whose latency has elapsed, and whose timers have not fired yet. */
  flush(): void;
}

/** The state that all nodes of an in-process network share. */
export class Graph {
  /** Returns the latency of the next delivery. The deliveries of one channel stay in order. */
  getLatencyMs: () => number = () => 1;
  /** The timing that the nodes report. Discovery itself is immediate. */
  timing: MiddlewareTiming = CYCLONE_DDS_TIMING;
  readonly publishers = new EndpointRegistry<PublisherEndpoint>();
  readonly subscriptions = new EndpointRegistry<SubscriptionEndpoint>();
  readonly services = new EndpointRegistry<ServiceEndpoint>();
  readonly actions = new EndpointRegistry<ActionEndpoint>();
  readonly clock: Clock;
  readonly types: TypeCatalog;
  private publisherCount = 0;

  constructor(clock: Clock, types: TypeCatalog) {
    this.clock = clock;
    this.types = types;
  }

  createPublisherId(): string {
    return String(++this.publisherCount);
  }

  /** Creates a FIFO channel to `receiver` that delays each delivery by `getLatencyMs()`. */
  createChannel(receiver: EndpointOwner): Channel {
    const queue: (() => void)[] = [];
    const timers = new Set<{ readonly deadlineMs: number }>();
    const fireTimer = (timer: { readonly deadlineMs: number }): void => {
      const deliverNext = timers.delete(timer) && queue.shift();
      if (deliverNext) receiver.runGuarded(deliverNext);
    };
    const scheduleDelivery = (deliver: () => void): void => {
      const latencyMs = this.getLatencyMs();
      const timer = { deadlineMs: this.clock.getElapsedMs() + latencyMs };
      queue.push(deliver);
      timers.add(timer);
      this.clock.schedule(latencyMs, () => fireTimer(timer));
    };
    const flush = (): void =>
      [...timers].filter(({ deadlineMs }) => deadlineMs <= this.clock.getElapsedMs()).forEach(fireTimer);
    return Object.assign(scheduleDelivery, { flush });
  }
}
