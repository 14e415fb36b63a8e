import { jest } from '@jest/globals';
import { RELIABLE } from '../../src/ros/transport/qos.ts';
import { types, type Contract } from './fixture.ts';

const stringType = types.getMessageType('std_msgs/msg/String');
const setBoolType = types.getServiceType('std_srvs/srv/SetBool');
const fibonacciType = types.getActionType('example_interfaces/action/Fibonacci');

export const declareNodeTests: Contract = (test) => {
  test('names resolve against the namespace, the node and the remappings', async (fixture) => {
    const node = await fixture.createNode('bt', {
      namespace: '/robot1',
      remappings: { scan: '/lidar', '~/out': 'result' },
    });
    expect(node.nodeName).toBe('/robot1/bt');
    expect(['odom', '/tf', '~/status', 'scan', '/robot1/scan', '~/out'].map((name) => node.resolveName(name))).toEqual([
      '/robot1/odom',
      '/tf',
      '/robot1/bt/status',
      '/lidar',
      '/lidar',
      '/robot1/result',
    ]);
  });

  test('an invalid name throws, and the error message contains the name', async (fixture) => {
    const node = await fixture.createNode('bt');
    for (const name of [
      'two words',
      '9lives',
      'a//b',
      'trailing/',
      'küche',
      '~private',
      'a/{unknown}',
      'x'.repeat(248),
    ]) {
      expect(() => node.resolveName(name)).toThrow(name);
      expect(() => node.subscribe(name, stringType, RELIABLE, () => {})).toThrow(name);
      expect(() => node.createPublisher(name, stringType, RELIABLE)).toThrow(name);
      expect(() => node.createServiceClient(name, setBoolType)).toThrow(name);
      expect(() => node.createActionClient(name, fibonacciType)).toThrow(name);
    }
    expect(() => node.resolveName('')).toThrow();
  });

  test('topics, services and actions all follow remappings', async (fixture) => {
    const server = await fixture.createNode('server', { remappings: { drive: '/shared/drive' } });
    server.createPublisher('/shared/scan', stringType, RELIABLE);
    server.createService('/shared/stop', setBoolType, () => {});
    server.createActionServer('drive', fibonacciType, { execute() {} });
    const remappings = { scan: '/shared/scan', stop: '/shared/stop', go: '/shared/drive' };
    const node = await fixture.createNode('bt', { namespace: '/robot1', remappings });
    const [service, action] = [
      node.createServiceClient('stop', setBoolType),
      node.createActionClient('go', fibonacciType),
    ];
    await fixture.waitUntil(() => service.isReady() && action.isReady() && node.getPublishers('scan').length === 1);
    expect(node.getTopicNames()).toEqual(expect.arrayContaining(['/shared/scan', '/shared/drive/_action/status']));
  });

  test('an action name is remapped once, even if the result matches another rule', async (fixture) => {
    const server = await fixture.createNode('server', { remappings: { drive: '/left', '/left': '/right' } });
    server.createActionServer('drive', fibonacciType, { execute() {} });
    const node = await fixture.createNode('bt', { remappings: { go: '/left', '/left': '/elsewhere' } });
    const action = node.createActionClient('go', fibonacciType);
    await fixture.waitUntil(() => action.isReady() && node.getPublishers('/left/_action/status').length === 1);
    expect(node.getTopicNames().filter((name) => /right|elsewhere/.test(name))).toEqual([]);
  });

  test('a message published just before close() is delivered, and the publisher is then removed', async (fixture) => {
    const [publisherNode, subscriberNode] = [
      await fixture.createNode('publisher'),
      await fixture.createNode('subscriber'),
    ];
    const receivedMessages: unknown[] = [];
    subscriberNode.subscribe('words', stringType, RELIABLE, (bytes) =>
      receivedMessages.push(stringType.decode(bytes).data),
    );
    const publisher = publisherNode.createPublisher('words', stringType, RELIABLE);
    await fixture.waitUntil(() => publisher.countSubscribers() === 1);
    publisher.publish(stringType.encode({ data: 'last' }));
    void publisherNode.close();
    await fixture.waitUntil(() => receivedMessages.length > 0 && subscriberNode.getPublishers('words').length === 0);
    expect(receivedMessages).toEqual(['last']);
  });

  test('calls on the entities of a closed node have no effect', async (fixture) => {
    const node = await fixture.createNode('bt');
    const publisher = node.createPublisher('words', stringType, RELIABLE);
    const [service, action] = [
      node.createServiceClient('stop', setBoolType),
      node.createActionClient('go', fibonacciType),
    ];
    const callback = jest.fn();
    let isClosed = false;
    void node.close().then(() => (isClosed = true));
    await fixture.waitUntil(() => isClosed);
    publisher.publish(stringType.encode({}));
    service.call(setBoolType.request.encode({}), callback);
    action.sendGoal('1'.repeat(32), fibonacciType.goal.encode({}), callback);
    action.requestResult('1'.repeat(32), callback);
    action.cancelGoal('1'.repeat(32));
    for (const entity of [publisher, service, action]) entity.close();
    await fixture.waitForDelivery();
    expect([service.isReady(), action.isReady(), callback.mock.calls, fixture.errors]).toEqual([false, false, [], []]);
  });
};
