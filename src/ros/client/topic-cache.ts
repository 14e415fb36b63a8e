import type { Failure } from '../../core/failure.ts';
import { scheduleRepeating, type CancelFunction, type Clock } from '../../util/clock.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import { CDR_HEADER_BYTE_COUNT, createStampReader } from '../messages/header-stamp.ts';
import type { Message, MessageType } from '../messages/message-type.ts';
import { BEST_EFFORT, describeQos, isQosCompatible, RELIABLE } from '../transport/qos.ts';
import type { PublisherInfo, Qos, Subscription, Transport } from '../transport/transport.ts';
import type { PoolItem } from './endpoint-pool.ts';
import { MessageAge } from './message-age.ts';
import { getFirstMessageTimeoutMs, GRAPH_POLL_PERIOD_MS, SUBSCRIPTION_OVERLAP_MS } from './timeouts.ts';

/** The ROS graph may list a publisher only after its first message. This many polls cover that delay. */
const SENDER_DISCOVERY_POLL_COUNT = 2;

/** Applies if `max_age` is omitted, except to a latched message. */
export const DEFAULT_MAX_AGE_SECONDS = 5;

/** A queue uses memory only for the messages in it, so its depth costs nothing on a topic with a low rate. */
const BURST_QUEUE_DEPTH = 1000;

/** A type with an unbounded byte array, such as an image, keeps the default depth: each message may be megabytes. */
function selectQueueDepth(type: MessageType): number {
  const hasByteArray = [...type.getTypeClosure()]
    .flatMap(({ fields }) => fields)
    .some((field) => field.isArray && /^u?int8$/.test(field.type) && !(field.arrayLength ?? field.arrayUpperBound));
  return hasByteArray ? RELIABLE.depth : BURST_QUEUE_DEPTH;
}

function isLatched(policies: { readonly isLatched: boolean }): boolean {
  return policies.isLatched;
}

/** Ignores the CDR header and up to 3 bytes of final padding, which depend on how the transport took the message. */
function isSameMessage(left: Uint8Array, right: Uint8Array): boolean {
  const length = Math.min(left.length, right.length);
  const getBody = (bytes: Uint8Array): Uint8Array => bytes.subarray(CDR_HEADER_BYTE_COUNT, length);
  return Math.abs(left.length - right.length) < 4 && Buffer.compare(getBody(left), getBody(right)) === 0;
}

/** The QoS of the subscriptions that together match all `publishers`, each with the highest compatible reliability. */
function selectSubscriptionQos(publishers: readonly PublisherInfo[]): Qos[] {
  if (publishers.length === 0) return [RELIABLE, BEST_EFFORT];
  const createQos = (matchedPublishers: readonly PublisherInfo[], isLatched: boolean): Qos => ({
    ...RELIABLE,
    isReliable: matchedPublishers.every(({ isReliable }) => isReliable),
    isLatched,
  });
  const latchedPublishers = publishers.filter(isLatched);
  return [
    ...(latchedPublishers.length < publishers.length ? [createQos(publishers, false)] : []),
    ...(latchedPublishers.length > 0 ? [createQos(latchedPublishers, true)] : []),
  ];
}

/** The latest message on a topic. Without an explicit `qos`, the subscriptions adapt to the current publishers. */
export class TopicCache implements PoolItem {
  readonly topic: string;
  readonly type: MessageType;
  readonly age: MessageAge;
  isRetained = false;
  messageCount = 0;
  publishers: readonly PublisherInfo[] = [];
  private latestBytes: Uint8Array | undefined;
  private latestMessage: Message | undefined;
  /** The time of the latest message on the transport's clock: its reception, or for a stored message its publication. */
  private messageTimeMs = -Infinity;
  /**
   * Until this time, a message may have been stored before this cache was created. The age of a later one is not used
   * for `messageTimeMs`, since it includes the offset between the system clocks of two hosts.
   */
  private readonly historyEndMs: number;
  private isNotifyingListeners = false;
  /** The QoS of each subscription that has delivered the latest message. */
  private readonly receivedQos: Qos[] = [];
  /** The publishers that could have sent the latest message, and still exist. */
  private possibleSenders: readonly PublisherInfo[] = [];
  private pollCountSinceMessage = 0;
  private readonly subscriptions = new Map<string, { readonly handle: Subscription; readonly selectedAtMs: number }>();
  private readonly listeners = new Set<() => void>();
  private readonly stopPolling: CancelFunction;
  private readonly transport: Transport;
  private readonly readStamp: (bytes: Uint8Array) => bigint;
  private readonly qos: Qos | undefined;

  /** @param clock the tree's clock, which measures the age of a message */
  constructor(transport: Transport, clock: Clock, topic: string, type: MessageType, qos?: Qos) {
    this.transport = transport;
    this.age = new MessageAge(clock);
    this.readStamp = createStampReader(type);
    this.topic = topic;
    this.type = type;
    this.qos = qos;
    this.historyEndMs = transport.clock.getElapsedMs() + getFirstMessageTimeoutMs(transport);
    this.refreshPublishers();
    this.stopPolling = scheduleRepeating(transport.clock, GRAPH_POLL_PERIOD_MS, () => this.refreshPublishers());
  }

  /** The latest message, regardless of its age. It is decoded lazily. */
  getLatestMessage(): Message | undefined {
    return (this.latestMessage ??= this.latestBytes && this.type.decode(this.latestBytes));
  }

  /**
   * Whether the latest message is at most `maxAgeSeconds` old. If that is undefined, `DEFAULT_MAX_AGE_SECONDS` applies,
   * and a latched message is valid while its publisher exists. It may call the listeners.
   */
  hasData(maxAgeSeconds: number | undefined): boolean {
    if (this.isFresh(maxAgeSeconds)) return true;
    this.takeMessages();
    return this.isFresh(maxAgeSeconds);
  }

  /** Receives the queued messages. After a stall of the event loop, timers fire before those messages are delivered. */
  takeMessages(): void {
    // Every listener must receive one message before any receives the next.
    if (this.isNotifyingListeners) return;
    for (const { handle } of this.subscriptions.values()) handle.takeMessages();
  }

  /** The reason why `hasData(maxAgeSeconds)` is false. The message is constant while that reason is. */
  getNoDataFailure(maxAgeSeconds = DEFAULT_MAX_AGE_SECONDS): Failure {
    const topic = this.transport.resolveName(this.topic);
    if (this.messageCount === 0)
      return { reason: 'no data', message: `no message received on ${topic}: ${this.describeNoDataCause(topic)}` };
    if (this.age.isStampFrozen && this.publishers.length > 0)
      return { reason: 'stale', message: `header.stamp on ${topic} has not changed for more than ${maxAgeSeconds} s.` };
    const cause =
      this.publishers.length > 0 ? 'its publisher has stopped publishing' : 'its publisher no longer exists';
    return { reason: 'stale', message: `no message received on ${topic} for more than ${maxAgeSeconds} s: ${cause}.` };
  }

  /**
   * Returns a function that tests whether the latest message is newer than this call. That excludes a message whose
   * listeners are being called, and an earlier latched message that a new subscription receives.
   */
  createNewMessageCheck(): () => boolean {
    const startMessageCount = this.messageCount;
    const startTimeMs = this.transport.clock.getElapsedMs();
    return () => this.messageCount > startMessageCount && this.messageTimeMs >= startTimeMs;
  }

  /** Calls `listener` after each message. The returned function removes it. */
  addListener(listener: () => void): CancelFunction {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** Queries the ROS graph for the publishers, and updates the subscriptions to match them. */
  refreshPublishers(): void {
    this.publishers = this.transport.getPublishers(this.topic);
    this.possibleSenders =
      this.pollCountSinceMessage++ < SENDER_DISCOVERY_POLL_COUNT
        ? this.publishers
        : this.possibleSenders.filter((sender) => this.publishers.some(({ id }) => id === sender.id));
    const sameTypePublishers = this.publishers.filter(({ type }) => type === this.type.name);
    if (sameTypePublishers.length === 0 && this.subscriptions.size > 0) return;
    this.updateSubscriptions(this.qos ? [this.qos] : selectSubscriptionQos(sameTypePublishers));
  }

  close(): void {
    this.stopPolling();
    for (const { handle } of this.subscriptions.values()) handle.close();
  }

  private isFresh(maxAgeSeconds: number | undefined): boolean {
    if (this.messageCount === 0) return false;
    if (this.age.isWithinMaxAge(maxAgeSeconds ?? DEFAULT_MAX_AGE_SECONDS)) return true;
    const senders = this.pollCountSinceMessage === 0 ? this.publishers : this.possibleSenders;
    return maxAgeSeconds === undefined && this.receivedQos.some(isLatched) && senders.some(isLatched);
  }

  private updateSubscriptions(selectedQos: readonly Qos[]): void {
    const nowMs = this.transport.clock.getElapsedMs();
    for (const qos of selectedQos) {
      const key = describeQos(qos);
      const handle =
        this.subscriptions.get(key)?.handle ??
        this.transport.subscribe(
          this.topic,
          this.type,
          { ...qos, depth: selectQueueDepth(this.type) },
          (bytes, ageMs) => this.receiveMessage(bytes, ageMs, qos),
        );
      this.subscriptions.set(key, { handle, selectedAtMs: nowMs });
    }
    for (const [key, { handle, selectedAtMs }] of this.subscriptions) {
      if (nowMs - selectedAtMs < SUBSCRIPTION_OVERLAP_MS) continue;
      handle.close();
      this.subscriptions.delete(key);
    }
  }

  private receiveMessage(bytes: Uint8Array, ageMs: number, qos: Qos): void {
    const isDuplicate = this.latestBytes && !this.receivedQos.includes(qos) && isSameMessage(bytes, this.latestBytes);
    if (!isDuplicate) this.receivedQos.length = 0;
    this.receivedQos.push(qos);
    this.pollCountSinceMessage = 0;
    const stamp = this.readStamp(bytes);
    // A duplicate repeats the stamp, although the publisher did not.
    if (!isDuplicate || (stamp === 0n && ageMs === 0)) this.age.recordMessage(stamp, ageMs);
    if (isDuplicate) return;
    const nowMs = this.transport.clock.getElapsedMs();
    this.messageTimeMs = nowMs < this.historyEndMs ? nowMs - ageMs : nowMs;
    this.latestBytes = bytes;
    this.latestMessage = undefined;
    this.messageCount++;
    this.isNotifyingListeners = true;
    try {
      for (const listener of this.listeners) listener();
    } finally {
      this.isNotifyingListeners = false;
    }
  }

  private describeNoDataCause(topic: string): string {
    const { qos, publishers } = this;
    const [firstPublisher] = publishers;
    if (!firstPublisher) {
      const candidates = this.transport.getTopicNames().filter((name) => name !== topic);
      return `it has no publisher.${formatSuggestion(topic, candidates)}`;
    }
    if (publishers.every(({ type }) => type !== this.type.name))
      return `its publisher sends ${firstPublisher.type}, not ${this.type.name}.`;
    if (qos && !publishers.some((publisher) => isQosCompatible(publisher, qos)))
      return `its publisher is ${describeQos(firstPublisher)}, and the qos port requires ${describeQos(qos)}.`;
    return 'its publisher has not published a message.';
  }
}
