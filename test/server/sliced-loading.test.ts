import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { ExecutorNode } from '../../src/app/executor-node.ts';
import { registerPlugin } from '../../src/library/plugins.ts';
import { silentLogger } from '../../src/util/logger.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { createTempDirectory, registry, types } from '../support/trees.ts';

const MANY_NODES_XML = `<Sequence>${'<AlwaysSuccess/>'.repeat(100)}</Sequence>`;
/** Makes a tree or a payload long enough for the worker thread. */
const PADDING = ' '.repeat(10_000);

// A worker thread starts in real time.
jest.setTimeout(60_000);

let testNetwork;
let node;
let runningGoal;
afterEach(() => void node.scheduler.drain('was stopped'));

const sendGoal = (request) => testNetwork.sendGoal('/bt_executor/execute_tree', request);

/** Starts an executor on whose clock every step of a task exceeds its slice, and is followed by a delay of 1 ms. */
function startRunningTree(sources = {}) {
  testNetwork = new TestNetwork();
  testNetwork.startActionServer('work');
  const { clock } = testNetwork;
  const transport = testNetwork.createNode({ name: 'bt_executor', log: silentLogger });
  node = new ExecutorNode(transport);
  let readCount = 0;
  transport.clock = {
    now: () => clock.now(),
    getElapsedMs: () => 5 * readCount++,
    schedule: (delayMs, callback) => clock.schedule(Math.max(1, delayMs), callback),
  };
  node.startServer({ registry, ...sources });
  transport.clock = clock;
  runningGoal = sendGoal(createActionXml('work'));
  testNetwork.advance(1000);
}

async function waitForResult(goal) {
  while (!goal.endStatus) {
    testNetwork.advance(100);
    await sleep(1);
  }
  return goal;
}

test('the running tree reacts while a goal loads, and goals start in order of arrival', () => {
  startRunningTree();
  const goals = [MANY_NODES_XML, '<AlwaysSuccess/>'].map(sendGoal);
  testNetwork.advance(50);
  expect([runningGoal.endStatus, goals[0].endStatus, goals[1].endStatus]).toEqual([undefined, undefined, undefined]);
  runningGoal.cancel();
  testNetwork.advance(20);
  expect([runningGoal.endStatus, goals[0].endStatus, goals[1].endStatus]).toEqual([
    'canceled',
    'succeeded',
    'succeeded',
  ]);
});

test.each([
  ['in slices', MANY_NODES_XML],
  ['on the worker thread', MANY_NODES_XML + PADDING],
])('a goal that loads %s, and a queued one, can be cancelled without affecting the running tree', (_, xml) => {
  startRunningTree();
  const goals = [xml, xml].map(sendGoal);
  testNetwork.advance(20);
  for (const goal of goals.toReversed()) goal.cancel();
  testNetwork.advance(5000);
  expect([runningGoal.endStatus, goals[0].endStatus, goals[1].endStatus]).toEqual([undefined, 'canceled', 'canceled']);
  expect(testNetwork.trace).toEqual(['work goal']);
});

test('shutdown aborts the goals that are loading or queued', () => {
  startRunningTree();
  const goals = [MANY_NODES_XML, MANY_NODES_XML].map(sendGoal);
  testNetwork.advance(20);
  node.scheduler.drain('was stopped');
  testNetwork.advance(20);
  const result = { node_status: 'IDLE', return_message: 'The executor shut down before the tree started.' };
  expect(goals).toMatchObject([
    { endStatus: 'aborted', result },
    { endStatus: 'aborted', result },
  ]);
});

test.each([
  ['<Script code="b := a[1]"/>', '{a: [&m {__proto__: 1, é: .nan}, *m, 9007199254740993, null, {}]}'],
  ['<Sequence>\r\n  <Sleep msec="x"/>\r\n  <Nope/></Sequence>', '{}'],
  ['<Sequence>\n<Sleep></Sequence>', '{}'],
  ['<AlwaysSuccess/>', '{a:1}'],
])('the worker thread gives the same result as the main thread for %j with the payload %s', async (xml, payload) => {
  startRunningTree();
  const request = { tree_xml: xml + PADDING, payload: payload + PADDING };
  const workerResult = (await waitForResult(sendGoal(request))).result;
  runningGoal.cancel();
  await waitForResult(runningGoal);
  const idleGoal = sendGoal(request);
  testNetwork.advance(10);
  expect(workerResult).toEqual(idleGoal.result);
});

test.each([
  [{ tree_xml: `<Script code="${'a := 1; '.repeat(600)}a"/>` }, 'tree_xml:1:1 The attributes of <Script> exceed 4096'],
  [
    { tree_xml: '<AlwaysSuccess/>', payload: Array.from({ length: 10_001 }, (_, index) => `k${index}: 1`).join('\n') },
    'it has 10001 top-level keys',
  ],
])('input that cannot be sliced is refused only while a tree is running (%#)', async (request, message) => {
  startRunningTree();
  expect((await waitForResult(sendGoal(request))).result.return_message).toContain(message);
  runningGoal.cancel();
  expect((await waitForResult(runningGoal)).endStatus).toBe('canceled');
  expect((await waitForResult(sendGoal(request))).endStatus).toBe('succeeded');
});

test('list_trees responds in slices while a tree is running', () => {
  startRunningTree({ paths: [createTempDirectory({ 'a.xml': MANY_NODES_XML, 'b.xml': MANY_NODES_XML })] });
  const type = types.getServiceType('bt_executor/srv/ListTrees');
  let response;
  const client = testNetwork.createNode().createServiceClient('/bt_executor/list_trees', type);
  client.call(type.request.encode({}), (bytes) => (response = type.response.decode(bytes)));
  testNetwork.advance(5);
  expect(response).toBeUndefined();
  testNetwork.advance(100);
  expect(response.tree_ids).toEqual(['a', 'b']);
});

test('the result has a marker in place of a 4K image, and retains the other values', async () => {
  const path = Array.from({ length: 1000 }, (_, index) => ({ x: index, y: 0.5 }));
  const registerNodes = (bt) =>
    bt.action({
      id: 'Capture',
      ports: { image: bt.output(), path: bt.output() },
      run(ports) {
        ports.image.set({ data: new Uint8Array(3840 * 2160 * 3) });
        ports.path.set(path);
      },
    });
  startRunningTree({ registry: registerPlugin(registry, registerNodes) });
  const { blackboard } = await waitForResult(sendGoal('<Capture image="{image}" path="{path}"/>'));
  expect(blackboard).toEqual({ image: "(not shown: the blackboard exceeds the result's limit of 2 MiB)", path });
});
