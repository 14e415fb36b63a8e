import type { MessageType } from '../../ros/messages/message-type.ts';
import type { MessageCallback, Publisher, PublisherInfo, Qos, Subscription } from '../../ros/transport/transport.ts';
import { CStruct } from './c-struct.ts';
import { fromQosProfile, toQosProfile } from './qos.ts';
import type { RclNode } from './rcl-node.ts';

/**
 * For this duration after the first message of a latched subscription, ages are computed from source timestamps. Later
 * messages are live, so an offset between the clocks of two hosts cannot keep a topic stale.
 */
const HISTORY_DELIVERY_MS = 1000;

export function createSubscription(
  node: RclNode,
  topic: string,
  type: MessageType,
  qos: Qos,
  onMessage: MessageCallback,
): Subscription {
  const { addon } = node;
  let historyEndMs = Infinity;
  const subscription = node.createEntity({
    name: topic,
    typeName: type.name,
    messageTypes: [type],
    createHandle: (...typeNameParts) =>
      addon.createSubscription(node.handle, ...typeNameParts, topic, { qos: toQosProfile(qos) }),
    waitable: { list: '_subscriptions', onReady: takeMessages },
  });

  /** Takes at most `qos.depth` messages, so that a high-rate topic cannot starve the event loop. */
  function takeMessages(): void {
    for (let takenCount = 0; takenCount < Math.max(qos.depth, 1) && subscription.isOpen; takenCount++) {
      const isHistory = qos.isLatched && node.clock.getElapsedMs() < historyEndMs;
      if (!(isHistory ? takeHistoryMessage() : takeLiveMessage())) return;
    }
  }

  function takeLiveMessage(): boolean {
    const message = addon.rclTakeRaw(subscription.handle);
    if (message) onMessage(message, 0);
    return message !== undefined;
  }

  /** The addon returns the source timestamp only for a message that is taken as a C struct. */
  function takeHistoryMessage(): boolean {
    const struct = new CStruct(addon, type);
    const messageInfo = addon.rclTakeWithInfo(subscription.handle, struct.memory);
    if (!messageInfo) {
      struct.clear();
      return false;
    }
    historyEndMs = Math.min(historyEndMs, node.clock.getElapsedMs() + HISTORY_DELIVERY_MS);
    const sourceTimeMs = Number(messageInfo.source_timestamp) / 1e6;
    onMessage(struct.takeMessage(), sourceTimeMs > 0 ? Math.max(Date.now() - sourceTimeMs, 0) : 0);
    return true;
  }

  return { close: subscription.close, takeMessages };
}

export function createPublisher(node: RclNode, topic: string, type: MessageType, qos: Qos): Publisher {
  const { addon } = node;
  const publisher = node.createEntity({
    name: topic,
    typeName: type.name,
    messageTypes: [type],
    createHandle: (...typeNameParts) => addon.createPublisher(node.handle, ...typeNameParts, topic, toQosProfile(qos)),
    isFlushed: (handle) => addon.waitForAllAcked(handle, 0n),
  });
  return {
    publish(message) {
      if (publisher.isOpen) addon.publishRawMessage(publisher.handle, message);
    },
    countSubscribers: () => (publisher.isOpen ? addon.getSubscriptionCount(publisher.handle) : 0),
    close: publisher.close,
  };
}

export function getTopicNames(node: RclNode): string[] {
  return node.isOpen ? node.addon.getTopicNamesAndTypes(node.handle, false).map(({ name }) => name) : [];
}

export function getPublishers(node: RclNode, topic: string): PublisherInfo[] {
  if (!node.isOpen) return [];
  return node.addon.getPublishersInfoByTopic(node.handle, node.resolveName(topic), false).map((endpoint) => ({
    id: Uint8Array.from(endpoint.endpoint_gid).toHex(),
    type: endpoint.topic_type,
    ...fromQosProfile(endpoint.qos_profile),
  }));
}
