import { BEST_EFFORT, LATCHED, RELIABLE } from '../../src/ros/transport/qos.ts';
import type { Qos, Transport } from '../../src/ros/transport/transport.ts';
import { types, type Contract } from './fixture.ts';

const stringType = types.getMessageType('std_msgs/msg/String');
const LATCHED_BEST_EFFORT: Qos = { isReliable: false, isLatched: true, depth: 1 };

function recordMessages(node: Transport, qos: Qos): unknown[] {
  const receivedMessages: unknown[] = [];
  node.subscribe('words', stringType, qos, (bytes) => receivedMessages.push(stringType.decode(bytes).data));
  return receivedMessages;
}

export const declareTopicTests: Contract = (test) => {
  test('messages arrive in order, and not during the call that publishes them', async (fixture) => {
    const node = await fixture.createNode('publisher');
    const [localMessages, remoteMessages] = [
      recordMessages(node, RELIABLE),
      recordMessages(await fixture.createNode('subscriber'), RELIABLE),
    ];
    const publisher = node.createPublisher('words', stringType, RELIABLE);
    await fixture.waitUntil(() => publisher.countSubscribers() === 2);
    const words = ['one', 'Küche 🤖', ''];
    for (const data of words) publisher.publish(stringType.encode({ data }));
    expect(localMessages).toEqual([]);
    await fixture.waitUntil(() => localMessages.length === 3 && remoteMessages.length === 3);
    expect([localMessages, remoteMessages]).toEqual([words, words]);
  });

  test('a latched message is delivered to a later subscription only if that is latched', async (fixture) => {
    const publisher = (await fixture.createNode('publisher')).createPublisher('words', stringType, LATCHED);
    for (const data of ['old', 'new']) publisher.publish(stringType.encode({ data }));
    await fixture.waitForDelivery();
    const node = await fixture.createNode('subscriber');
    const [latchedMessages, volatileMessages] = [recordMessages(node, LATCHED), recordMessages(node, RELIABLE)];
    expect(latchedMessages).toEqual([]);
    await fixture.waitUntil(() => latchedMessages.length > 0);
    await fixture.waitForDelivery();
    expect([latchedMessages, volatileMessages]).toEqual([['new'], []]);
  });

  test('a subscription receives no messages from a publisher with an incompatible QoS', async (fixture) => {
    const node = await fixture.createNode('subscriber');
    const receivedMessages = [BEST_EFFORT, RELIABLE, LATCHED_BEST_EFFORT].map((qos) => recordMessages(node, qos));
    const publisher = (await fixture.createNode('publisher')).createPublisher('words', stringType, BEST_EFFORT);
    await fixture.waitUntil(() => publisher.countSubscribers() === 1);
    publisher.publish(stringType.encode({ data: 'hello' }));
    await fixture.waitForDelivery();
    expect(receivedMessages).toEqual([['hello'], [], []]);
  });

  test('publishers are listed with their type and QoS, and a new one has a new ID', async (fixture) => {
    const [publisherNode, node] = [await fixture.createNode('publisher'), await fixture.createNode('subscriber')];
    const firstPublisher = publisherNode.createPublisher('words', stringType, LATCHED);
    await fixture.waitUntil(() => node.getPublishers('words').length === 1);
    const [firstInfo] = node.getPublishers('words');
    firstPublisher.close();
    await fixture.waitUntil(() => node.getPublishers('words').length === 0);
    publisherNode.createPublisher('words', stringType, BEST_EFFORT);
    await fixture.waitUntil(() => node.getPublishers('words').length === 1);
    const [secondInfo] = node.getPublishers('words');
    expect([firstInfo?.type, firstInfo?.isReliable, firstInfo?.isLatched]).toEqual([stringType.name, true, true]);
    expect([secondInfo?.type, secondInfo?.isReliable, secondInfo?.isLatched]).toEqual([stringType.name, false, false]);
    expect(secondInfo?.id).not.toBe(firstInfo?.id);
  });

  test('a subscription that is closed in its callback receives none of the queued messages', async (fixture) => {
    const node = await fixture.createNode('publisher');
    let callCount = 0;
    const subscription = node.subscribe('words', stringType, RELIABLE, () => {
      callCount++;
      subscription.close();
      subscription.close();
    });
    const publisher = node.createPublisher('words', stringType, RELIABLE);
    await fixture.waitUntil(() => publisher.countSubscribers() === 1);
    for (let index = 0; index < 5; index++) publisher.publish(stringType.encode({}));
    await fixture.waitForDelivery();
    expect([callCount, publisher.countSubscribers(), fixture.errors]).toEqual([1, 0, []]);
  });

  test('an exception in a callback is logged, and later messages still arrive', async (fixture) => {
    const node = await fixture.createNode('publisher');
    node.subscribe('words', stringType, RELIABLE, (bytes) => {
      throw new Error(`cannot process ${stringType.decode(bytes).data}`);
    });
    const publisher = node.createPublisher('words', stringType, RELIABLE);
    await fixture.waitUntil(() => publisher.countSubscribers() === 1);
    for (const data of ['first', 'second']) publisher.publish(stringType.encode({ data }));
    await fixture.waitUntil(() => fixture.errors.length === 2);
    expect(fixture.errors).toEqual([
      expect.stringContaining('process first'),
      expect.stringContaining('process second'),
    ]);
  });
};
