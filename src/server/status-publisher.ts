import type { TreeEvent, TreeListener } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { toTransitionsMessage } from '../recording/event-messages.ts';
import { EventQueue } from '../reporting/event-queue.ts';
import type { ObservedRun } from '../reporting/run-observer.ts';
import type { MessageType } from '../ros/messages/message-type.ts';
import { LATCHED, RELIABLE } from '../ros/transport/qos.ts';
import type { Publisher, Transport } from '../ros/transport/transport.ts';
import { scheduleRepeating, type CancelFunction } from '../util/clock.ts';
import { Debouncer } from '../util/debounce.ts';
import { StatusMessage } from './status-message.ts';

/** The delay from a change to its publication, which also limits the publication rate. */
const PUBLISH_DELAY_MS = 100;
/** The status of a large tree is delayed in proportion to its node count. */
const STATUS_DELAY_PER_NODE_MS = 0.1;
/** rqt subscribes with volatile durability and does not receive the latched message, so the status is republished. */
const HEARTBEAT_PERIOD_MS = 1000;

/** Publishes `~/status` and `~/transitions`. */
export class StatusPublisher {
  private readonly transport: Transport;
  private readonly statusPublisher: Publisher;
  private readonly transitionsPublisher: Publisher;
  private readonly transitionsType: MessageType;
  private readonly stopHeartbeat: CancelFunction;
  private encodedStatus: Uint8Array;
  private statusDebouncer: Debouncer | undefined;
  private transitionQueue: EventQueue | undefined;

  constructor(transport: Transport) {
    this.transport = transport;
    const statusType = transport.types.getMessageType('bt_executor/msg/TreeStatus');
    this.transitionsType = transport.types.getMessageType('bt_executor/msg/Transitions');
    this.statusPublisher = transport.createPublisher('~/status', statusType, LATCHED);
    this.transitionsPublisher = transport.createPublisher('~/transitions', this.transitionsType, {
      ...RELIABLE,
      depth: 1000,
    });
    this.encodedStatus = statusType.encode({ status: 'IDLE' });
    this.statusPublisher.publish(this.encodedStatus);
    this.stopHeartbeat = scheduleRepeating(transport.clock, HEARTBEAT_PERIOD_MS, () => {
      if (this.statusPublisher.countSubscribers() > 0) this.statusPublisher.publish(this.encodedStatus);
    });
  }

  /** The listener publishes a run's final status and transitions synchronously, in the `end` event. */
  createListener({ state }: ObservedRun): TreeListener {
    const { clock, types } = this.transport;
    const message = new StatusMessage(state, types);
    const queue = new EventQueue(clock, PUBLISH_DELAY_MS, (events) => this.publishTransitions(state.outline, events));
    const statusDelayMs = Math.max(PUBLISH_DELAY_MS, message.listedNodeCount * STATUS_DELAY_PER_NODE_MS);
    let resumeIndex: number | undefined;
    const publishStatus = (): void => {
      this.encodedStatus = message.encode();
      this.statusPublisher.publish(this.encodedStatus);
    };
    const debouncer = new Debouncer(clock, statusDelayMs, () => {
      resumeIndex = message.encodeSlice(resumeIndex ?? 0);
      if (resumeIndex === undefined) publishStatus();
      else debouncer.schedule(0);
    });
    this.statusDebouncer?.cancel();
    this.statusDebouncer = debouncer;
    this.transitionQueue = queue;
    debouncer.schedule(PUBLISH_DELAY_MS);
    return (event) => {
      if (event.type === 'write' || event.type === 'repeat' || event.type === 'intervention') return;
      message.invalidate(event);
      queue.enqueue(event);
      if (event.type !== 'end') return debouncer.schedule();
      debouncer.cancel();
      publishStatus();
    };
  }

  close(): void {
    this.transitionQueue?.flush();
    this.statusDebouncer?.cancel();
    this.stopHeartbeat();
    this.statusPublisher.close();
    this.transitionsPublisher.close();
  }

  private publishTransitions(outline: Outline, events: readonly TreeEvent[]): void {
    const nodeEvents = events.filter((event) => event.type === 'transition' || event.type === 'failure');
    if (nodeEvents.length === 0 || this.transitionsPublisher.countSubscribers() === 0) return;
    this.transitionsPublisher.publish(this.transitionsType.encode(toTransitionsMessage(outline, nodeEvents)));
  }
}
