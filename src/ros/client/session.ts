import type { CancelFunction, Clock } from '../../util/clock.ts';
import type { MessageType } from '../messages/message-type.ts';
import type { EncodeContext } from '../messages/encoder.ts';
import type { ActionType, ServiceType } from '../messages/type-catalog.ts';
import { describeQos } from '../transport/qos.ts';
import { SimTimeClock } from '../transport/sim-time.ts';
import type { Closable, Publisher, Qos, ServiceClient, Transport } from '../transport/transport.ts';
import { EndpointPool, type Lease } from './endpoint-pool.ts';
import { GoalIdGenerator } from './goals/goal-ids.ts';
import { GoalManager } from './goals/goal-manager.ts';
import { MonitoredActionClient } from './goals/monitored-action-client.ts';
import { startOrphanSearch } from './goals/orphans.ts';
import { getProcessInfo } from './goals/process-info.ts';
import { SessionLiveness } from './goals/session-liveness.ts';
import { limitServiceRequests } from './request-window.ts';
import { DEFAULT_SETTINGS, type RosSettings } from './settings.ts';
import { TopicCache } from './topic-cache.ts';

/** The state that all runs of one ROS node share: endpoints, goals and the ROS clock. */
export class RosSession implements EncodeContext {
  readonly settings: RosSettings;
  /** The clock of the trees: `/clock` under `use_sim_time`, and otherwise the transport's. */
  readonly clock: Clock;
  readonly simTime: SimTimeClock | undefined;
  readonly goalManager: GoalManager;
  readonly goalIds: GoalIdGenerator;
  private readonly pool: EndpointPool<Closable>;
  private readonly liveness: SessionLiveness;
  private readonly stopOrphanSearch: CancelFunction;
  readonly transport: Transport;

  constructor(transport: Transport, settings: Partial<RosSettings> = {}, processInfo = getProcessInfo()) {
    this.transport = transport;
    this.settings = { ...DEFAULT_SETTINGS, ...settings };
    this.simTime = this.settings.useSimTime ? new SimTimeClock(transport) : undefined;
    this.clock = this.simTime ?? transport.clock;
    transport.setGoalStampClock(this.clock);
    this.pool = new EndpointPool(transport.clock);
    this.goalIds = new GoalIdGenerator(transport.nodeName, processInfo);
    const cancelTimeoutMs = this.settings.cancelTimeoutSeconds * 1000;
    this.goalManager = new GoalManager({
      clock: transport.clock,
      log: transport.log,
      journal: transport.goalJournal,
      cancelTimeoutMs,
    });
    this.liveness = new SessionLiveness(transport, this.goalIds);
    this.stopOrphanSearch = startOrphanSearch(transport, this.liveness);
  }

  get defaultFrame(): string {
    return this.settings.globalFrame;
  }

  /** Applies changed parameters, also to the active runs. `useSimTime` must not change. */
  updateSettings(settings: RosSettings): void {
    Object.assign(this.settings, settings);
    this.goalManager.cancelTimeoutMs = settings.cancelTimeoutSeconds * 1000;
  }

  now(): number {
    return this.clock.now();
  }

  leaseActionClient(name: string, type: ActionType): Lease<MonitoredActionClient> {
    return this.leaseShared(`action ${name} ${type.name}`, () => new MonitoredActionClient(this.transport, name, type));
  }

  leaseServiceClient(name: string, type: ServiceType): Lease<ServiceClient> {
    return this.leaseShared(`service ${name} ${type.name}`, () =>
      limitServiceRequests(this.transport.createServiceClient(name, type), this.transport),
    );
  }

  leaseTopicCache(topic: string, type: MessageType, qos?: Qos): Lease<TopicCache> {
    const key = `subscription ${topic} ${type.name} ${qos ? describeQos(qos) : ''}`;
    return this.leaseShared(key, () => new TopicCache(this.transport, this.clock, topic, type, qos));
  }

  leasePublisher(topic: string, type: MessageType, qos: Qos): Lease<Publisher> {
    const lease = this.leaseShared(`publisher ${topic} ${type.name} ${describeQos(qos)}`, () =>
      this.transport.createPublisher(topic, type, qos),
    );
    // A latched message is available only while its publisher exists, so the lease is never released.
    return qos.isLatched ? { ...lease, release() {} } : lease;
  }

  /** Leases the item stored under `key`, calling `createItem` if there is none. `key` must determine the item's type. */
  leaseShared<Item extends Closable>(key: string, createItem: () => Item): Lease<Item> {
    return this.pool.acquireLease(key, createItem) as Lease<Item>;
  }

  close(): void {
    this.stopOrphanSearch();
    this.liveness.close();
    this.goalManager.close();
    this.pool.close();
    this.simTime?.close();
  }
}
