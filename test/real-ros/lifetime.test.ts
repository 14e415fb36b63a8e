import { join } from 'node:path';
import { INSTALLED_PACKAGE } from './support/colcon.ts';
import { defineRosTest, type RosFixture } from './support/ros-fixture.ts';
import type { TestProcess } from './support/test-process.ts';

const DIST_DIRECTORY = join(INSTALLED_PACKAGE, 'dist');

/** Runs `bodySource` in a new Node.js process, in a function whose parameter `node` is a ROS transport. */
function startNodeScript(fixture: RosFixture, bodySource: string): TestProcess {
  const source = `
    import { setTimeout as sleep } from 'node:timers/promises';
    import { createDefaultTypeCatalog } from '${DIST_DIRECTORY}/library/default-registry.js';
    import { createRosTransport } from '${DIST_DIRECTORY}/transports/rclnodejs/connect.js';
    const types = createDefaultTypeCatalog();
    const startCollectingGarbage = () => setInterval(() => { gc(); console.log('collected'); }, 50);
    createRosTransport({ name: 'script', rosArgs: [], types }).then(async (node) => { ${bodySource} });`;
  return fixture.startProcess('node', '--expose-gc', fixture.writeFile('script.mjs', source));
}

defineRosTest('an unreferenced node still responds after garbage collection', async (fixture) => {
  const bodySource = `
    const type = types.getServiceType('std_srvs/srv/Trigger');
    node.createService('ping', type, (_request, respond) => respond(type.response.encode({ message: 'pong' })));
    startCollectingGarbage();`;
  await startNodeScript(fixture, bodySource).waitForOutput(/(collected\n){5}/);
  const peer = await fixture.startPeer();
  peer.sendCommand('call_service', { name: 'ping', type: 'std_srvs/srv/Trigger', request: {} });
  expect((await peer.waitForEvent('response', 'ping')).message.message).toBe('pong');
});

defineRosTest('a process exits once its node is closed, and process.exit works with an open node', async (fixture) => {
  expect(await startNodeScript(fixture, 'await node.close();').waitForExit()).toBe(0);
  expect(await startNodeScript(fixture, 'setTimeout(() => process.exit(7), 100);').waitForExit()).toBe(7);
});

defineRosTest('a promise resolved in a ROS callback continues before an unrelated timer fires', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.sendCommand('serve_echo', { name: 'echo', type: 'std_srvs/srv/Empty' });
  // The timer starts in the ROS callback, so the order does not depend on the response time.
  // A continuation that is deferred to the next timer callback would print after "timer".
  const bodySource = `
    const type = types.getServiceType('std_srvs/srv/Empty');
    const client = node.createServiceClient('echo', type);
    while (!client.isReady()) await sleep(10);
    for (let round = 0; round < 5; round++) {
      const timerFired = Promise.withResolvers();
      await new Promise((resolve) => client.call(type.request.encode({}), () => {
        console.log('response');
        setTimeout(() => { console.log('timer'); timerFired.resolve(); }, 200);
        resolve();
      }));
      console.log('continuation');
      await timerFired.promise;
    }
    await node.close();`;
  expect(await startNodeScript(fixture, bodySource).expectExit(0)).toBe('response\ncontinuation\ntimer\n'.repeat(5));
});

defineRosTest(
  'entities can be created and closed 1,000 times under traffic and garbage collection',
  async (fixture) => {
    const bodySource = `
    const messageType = types.getMessageType('std_msgs/String');
    const actionType = types.getActionType('example_interfaces/Fibonacci');
    const qos = { isReliable: true, isLatched: false, depth: 10 };
    const publisher = node.createPublisher('text', messageType, qos);
    let receivedCount = 0;
    for (let round = 0; round < 1000; round++) {
      const entities = [node.subscribe('text', messageType, qos, () => receivedCount++)];
      if (round % 10 === 0) entities.push(node.createActionClient('fibonacci', actionType));
      publisher.publish(messageType.encode({ data: 'text' }));
      if (round % 2 === 0) await sleep(1);
      for (const entity of entities) entity.close();
      if (round % 25 === 1) gc();
    }
    await node.close();
    console.log(receivedCount);`;
    expect(Number(await startNodeScript(fixture, bodySource).expectExit(0))).toBeGreaterThan(0);
  },
);

defineRosTest('300 MB of goals, results and responses leak no C structs', async (fixture) => {
  const bodySource = `
    const actionType = types.getActionType('nav2_msgs/SmoothPath');
    const poses = Array(100).fill({ header: { frame_id: 'x'.repeat(1000) } });
    const goal = actionType.goal.encode({ path: { poses } });
    const result = actionType.result.encode({ path: { poses } });
    const serviceType = types.getServiceType('nav_msgs/GetPlan');
    const response = serviceType.response.encode({ plan: { poses } });
    node.createActionServer('follow', actionType, { execute: (serverGoal) => serverGoal.finish('succeeded', result) });
    node.createService('plan', serviceType, (_request, respond) => respond(response));
    const actionClient = node.createActionClient('follow', actionType);
    const serviceClient = node.createServiceClient('plan', serviceType);
    while (!actionClient.isReady() || !serviceClient.isReady()) await sleep(10);
    let baselineRssBytes;
    for (let round = 1; round <= 1100; round++) {
      const id = round.toString(16).padStart(32, '0');
      await new Promise((resolve) => actionClient.sendGoal(id, goal, () => actionClient.requestResult(id, resolve)));
      await new Promise((resolve) => serviceClient.call(serviceType.request.encode({}), resolve));
      if (round % 20 === 0) gc();
      if (round === 100) baselineRssBytes = process.memoryUsage.rss();
    }
    console.log(Math.round((process.memoryUsage.rss() - baselineRssBytes) / 1e6));
    await node.close();`;
  const growthMegabytes = Number(await startNodeScript(fixture, bodySource).expectExit(0, 60));
  expect(growthMegabytes).toBeLessThan(40);
});
