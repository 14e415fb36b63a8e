import { RclActionServer } from '../../src/transports/rclnodejs/action-server.ts';
import { createRosTransport } from '../../src/transports/rclnodejs/connect.ts';
import { loadAddon } from '../../src/transports/rclnodejs/load-addon.ts';
import { RclNode } from '../../src/transports/rclnodejs/rcl-node.ts';
import { silentLogger } from '../../src/util/logger.ts';
import { createGoalId, encodeSequence, fibonacciType, formatSequence } from '../transport-contract/action-pair.ts';
import { types } from '../transport-contract/fixture.ts';
import { waitUntil } from './support/test-process.ts';

/** Wraps an addon function so that every first attempt fails, as it does before the client's reader is discovered. */
function injectTimeouts(sendResponse) {
  const attemptedHeaders = new Set();
  return (server, requestHeader, struct) => {
    if (attemptedHeaders.has(requestHeader)) return sendResponse(server, requestHeader, struct);
    attemptedHeaders.add(requestHeader);
    throw new Error('client will not receive response');
  };
}

test('goal responses and results that time out in the middleware still reach the client', async () => {
  await using resources = new AsyncDisposableStack();
  const addon = loadAddon();
  addon.actionSendGoalResponse = injectTimeouts(addon.actionSendGoalResponse);
  addon.actionSendResultResponse = injectTimeouts(addon.actionSendResultResponse);
  const serverNode = resources.adopt(new RclNode(addon, 'server', [], silentLogger), (node) => node.close());
  new RclActionServer(serverNode, 'count', fibonacciType, types, {
    acceptsGoal: (goal) => fibonacciType.goal.decode(goal).order !== 2,
    execute: (goal) => goal.finish('succeeded', encodeSequence(7)),
  });
  const clientNode = await createRosTransport({ name: 'client', rosArgs: [], types, log: silentLogger });
  resources.defer(() => clientNode.close());
  const client = clientNode.createActionClient('count', fibonacciType);
  await waitUntil(
    () => client.isReady(),
    () => 'the action server',
  );

  const trace: string[] = [];
  for (const order of [1, 2]) {
    const id = createGoalId(order);
    client.sendGoal(id, fibonacciType.goal.encode({ order }), (isAccepted) => {
      if (!isAccepted) trace.push(`${order} rejected`);
      else client.requestResult(id, (status, result) => trace.push(`${order} ${status} ${formatSequence(result)}`));
    });
  }
  await waitUntil(
    () => trace.length === 2,
    () => 'both responses',
  );
  expect(trace.toSorted()).toEqual(['1 succeeded [7]', '2 rejected']);
});
