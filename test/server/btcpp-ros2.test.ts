import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { bundledTypeSources, createTextTypeSource } from '../../src/ros/messages/type-sources.ts';
import { Network } from '../../src/transports/in-process/network.ts';
import { TestNetwork } from '../support/test-network.ts';

const ACTION_TYPE_NAME = 'btcpp_ros2_interfaces/action/ExecuteTree';
const SERVICE_TYPE_NAME = 'btcpp_ros2_interfaces/srv/GetTrees';
const STATUS_CODES = { IDLE: 0, RUNNING: 1, SUCCESS: 2, FAILURE: 3, SKIPPED: 4 };
const STATUS_CONSTANTS = Object.entries(STATUS_CODES).map(([name, code]) => `uint8 ${name} = ${code}\n`);
const types = new TypeCatalog([
  createTextTypeSource({
    [ACTION_TYPE_NAME]:
      'string target_tree\nstring payload\n---\nNodeStatus node_status\nstring return_message\n---\nstring message',
    [SERVICE_TYPE_NAME]: '---\nstring[] tree_ids',
    'btcpp_ros2_interfaces/msg/NodeStatus': `${STATUS_CONSTANTS.join('')}uint8 status`,
  }),
  ...bundledTypeSources,
]);
const TREES = {
  Check: '<ScriptCondition code="speed == 2"/>',
  Skip: '<AlwaysSuccess _skipIf="true"/>',
  Text: `<ScriptCondition code="payload == 'go: kitchen'"/>`,
  Wait: '<Sleep msec="500"/>',
};

const directory = mkdtempDisposableSync(join(tmpdir(), 'btcpp-ros2-'));
for (const [id, xml] of Object.entries(TREES)) writeFileSync(join(directory.path, `${id}.xml`), xml);
afterAll(() => directory.remove());

function startExecutor(parameters = {}) {
  const testNetwork = new TestNetwork();
  testNetwork.network = new Network(testNetwork.clock, types);
  const executor = testNetwork.startExecutor({ paths: [directory.path], ...parameters });
  const type = types.getActionType(ACTION_TYPE_NAME);
  const createClient = (name = '/bt_execution') => testNetwork.createNode().createActionClient(name, type);
  const sendGoal = (target_tree, payload = '') => {
    const client = createClient();
    const id = 'a'.repeat(32);
    const goal = { endStatus: undefined, result: undefined, feedback: [], cancel: () => client.cancelGoal(id) };
    client.onFeedback((_, bytes) => goal.feedback.push(type.feedback.decode(bytes).message));
    client.sendGoal(id, type.goal.encode({ target_tree, payload }), () =>
      client.requestResult(id, (endStatus, bytes) =>
        Object.assign(goal, { endStatus, result: type.result.decode(bytes) }),
      ),
    );
    return goal;
  };
  return { testNetwork, executor, createClient, sendGoal };
}

test.each([
  ['Check', '{"speed": 2}', 'succeeded', 'SUCCESS', /^Check succeeded\.$/],
  ['Check', 'speed: 3', 'aborted', 'FAILURE', /speed == 2 \(speed = 3\)/],
  ['Check', '{speed: 2', 'aborted', 'FAILURE', /^Invalid payload/],
  ['Text', 'go: kitchen', 'succeeded', 'SUCCESS', /^Text succeeded\.$/],
  ['Wait', '<any> text', 'succeeded', 'SUCCESS', /^Wait succeeded\.$/],
  ['Skip', '', 'aborted', 'SKIPPED', /^Skip was skipped\.$/],
  ['Missing', '', 'aborted', 'FAILURE', /no tree "Missing"/],
])('a goal for %s with the payload "%s" is %s with %s', (treeId, payload, expectedEndStatus, status, message) => {
  const { testNetwork, sendGoal } = startExecutor();
  const goal = sendGoal(treeId, payload);
  testNetwork.advanceUntil(() => goal.endStatus);
  expect(goal).toMatchObject({
    endStatus: expectedEndStatus,
    result: { node_status: { status: STATUS_CODES[status] }, return_message: expect.stringMatching(message) },
  });
});

test('a payload that is neither a map nor read by the tree is ignored with a warning', () => {
  const { testNetwork, sendGoal } = startExecutor();
  sendGoal('Wait', 'kitchen');
  testNetwork.advance(100);
  expect(testNetwork.logs).toContain(
    'warn: The payload is ignored: it is not a map, and Wait does not read {payload}.',
  );
});

test('feedback names the running leaves, and a cancelled goal has the status RUNNING', () => {
  const { testNetwork, sendGoal } = startExecutor();
  const goal = sendGoal('Wait');
  testNetwork.advance(200);
  goal.cancel();
  testNetwork.advanceUntil(() => goal.endStatus);
  expect(goal).toMatchObject({
    endStatus: 'canceled',
    feedback: ['Sleep'],
    result: { node_status: { status: STATUS_CODES.RUNNING } },
  });
});

test('a goal on ~/execute_tree preempts a goal of the other action', () => {
  const { testNetwork, executor, sendGoal } = startExecutor();
  const goal = sendGoal('Wait');
  testNetwork.advance(100);
  executor.run({ target_tree: 'Wait' });
  expect(goal).toMatchObject({ endStatus: 'aborted', result: { node_status: { status: STATUS_CODES.IDLE } } });
});

test.each([
  ['mission', [false, true]],
  ['', [false, false]],
])('action_name "%s" replaces the default name, with no warning', (action_name, expected) => {
  const { testNetwork, createClient } = startExecutor({ action_name });
  const clients = ['/bt_execution', '/mission'].map(createClient);
  testNetwork.advance(100);
  expect(clients.map((client) => client.isReady())).toEqual(expected);
  expect(testNetwork.logs.filter((line) => line.includes('action_name'))).toEqual([]);
});

test('get_loaded_trees lists the IDs of the library', () => {
  const { testNetwork } = startExecutor();
  const type = types.getServiceType(SERVICE_TYPE_NAME);
  let response;
  testNetwork
    .createNode()
    .createServiceClient('/get_loaded_trees', type)
    .call(type.request.encode({}), (bytes) => (response = type.response.decode(bytes)));
  testNetwork.advanceUntil(() => response);
  expect(response.tree_ids).toEqual(Object.keys(TREES));
});
