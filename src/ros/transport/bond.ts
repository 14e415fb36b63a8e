import { scheduleRepeating, type CancelFunction } from '../../util/clock.ts';
import type { MessageType } from '../messages/message-type.ts';
import { toStamp } from '../messages/time.ts';
import { RELIABLE } from './qos.ts';
import type { Closable, Publisher, Transport } from './transport.ts';

const HEARTBEAT_TIMEOUT_SECONDS = 4;

interface BondStatus {
  readonly id: string;
  readonly instance_id: string;
  readonly active: boolean;
}

/** A node's end of the heartbeat on the topic `bond`, by which Nav2's lifecycle manager detects that it has ended. */
export class Bond implements Closable {
  /** Set while the heartbeat runs. `peerId` is the `instance_id` of the other end. */
  private instance: { readonly id: string; readonly cancelTimer: CancelFunction; peerId?: string } | undefined;
  /** The node's name without its namespace. */
  private readonly bondId: string;
  private readonly transport: Transport;
  private readonly periodSeconds: number;
  private readonly type: MessageType;
  private readonly publisher: Publisher;
  private readonly subscription: Closable;

  /** Throws if the package `bond` is not installed. */
  constructor(transport: Transport, periodSeconds: number) {
    this.transport = transport;
    this.periodSeconds = periodSeconds;
    this.bondId = transport.nodeName.slice(transport.nodeName.lastIndexOf('/') + 1);
    this.type = transport.types.getMessageType('bond/msg/Status');
    this.publisher = transport.createPublisher('bond', this.type, RELIABLE);
    this.subscription = transport.subscribe('bond', this.type, { ...RELIABLE, depth: 100 }, (bytes) =>
      this.receiveStatus(this.type.decode<BondStatus>(bytes)),
    );
  }

  /** Starts the heartbeat with a new `instance_id`. It has no timeout for the other end. */
  start(): void {
    const id = crypto.randomUUID();
    const publishHeartbeat = (): void => this.publishStatus(id, true);
    const cancelTimer = scheduleRepeating(this.transport.clock, this.periodSeconds * 1000, publishHeartbeat);
    this.instance = { id, cancelTimer };
    publishHeartbeat();
  }

  /** Breaks the bond, if the heartbeat runs. */
  stop(): void {
    if (!this.instance) return;
    this.instance.cancelTimer();
    this.publishStatus(this.instance.id, false);
    this.instance = undefined;
  }

  close(): void {
    this.stop();
    this.subscription.close();
    this.publisher.close();
  }

  private receiveStatus({ id, instance_id: senderId, active: isActive }: BondStatus): void {
    const { instance } = this;
    if (!instance || id !== this.bondId || senderId === instance.id) return;
    if (isActive) instance.peerId = senderId;
    // A message from any other sender ends an earlier bond.
    else if (senderId === instance.peerId) this.stop();
  }

  private publishStatus(instanceId: string, isActive: boolean): void {
    this.publisher.publish(
      this.type.encode({
        header: { stamp: toStamp(this.transport.clock.now()), frame_id: '' },
        id: this.bondId,
        instance_id: instanceId,
        active: isActive,
        heartbeat_timeout: HEARTBEAT_TIMEOUT_SECONDS,
        heartbeat_period: this.periodSeconds,
      }),
    );
  }
}
