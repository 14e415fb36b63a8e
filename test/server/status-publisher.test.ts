import { Status } from '../../src/core/status.ts';
import { RunState } from '../../src/reporting/run-state.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { StatusMessage } from '../../src/server/status-message.ts';
import {
  CHANGING_FAILURE_XML,
  createDelayedTopicNetwork,
  createFiveFailuresNetwork,
  createTestOutline,
  createTransitionEvent,
  createWideTreeXml,
  FIVE_FAILURES_GOAL,
  SWITCH_CASES_XML,
} from '../reporting/support.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { types } from '../support/trees.ts';

const STATUS_TOPIC = ['/bt_executor/status', 'bt_executor/msg/TreeStatus'] as const;
const TRANSITIONS_TOPIC = ['/bt_executor/transitions', 'bt_executor/msg/Transitions'] as const;

test('a late subscriber receives the structure and the current statuses', () => {
  const testNetwork = new TestNetwork();
  testNetwork.startActionServer('work');
  testNetwork
    .startExecutor()
    .send(`<Fallback name="Küche"><AlwaysFailure name="No"/>${createActionXml('work')}<AlwaysSuccess/></Fallback>`);
  testNetwork.advance(5500);
  const messages = testNetwork.recordMessages(...STATUS_TOPIC, LATCHED);
  testNetwork.advance(10);
  expect(messages).toMatchObject([
    {
      status: 'RUNNING',
      running_leaves: ['work'],
      running_in: 'Küche',
      last_failure: 'No: false: returned FAILURE',
      outcome: '',
      node_count: 4,
    },
  ]);
  expect(messages[0].nodes.map(({ name }) => name)).toEqual(['Küche', 'No', 'work', 'AlwaysSuccess']);
  expect(messages[0].nodes).toMatchObject([
    { path: 'Küche', type: 'Fallback', status: 'RUNNING', failure: '', parent: -1 },
    { path: 'Küche/No', type: 'AlwaysFailure', status: 'FAILURE', failure: 'false: returned FAILURE', parent: 0 },
    { path: 'Küche/work', type: 'RosAction', status: 'RUNNING', failure: '', parent: 0 },
    { path: 'Küche/AlwaysSuccess', type: 'AlwaysSuccess', status: 'IDLE', failure: '', parent: 0 },
  ]);
});

test('the first status of a large tree is encoded in slices of at most 100 nodes', () => {
  const message = new StatusMessage(new RunState(createTestOutline(createWideTreeXml(15, 2))), types);
  expect([0, 100, 200].map((startIndex) => message.encodeSlice(startIndex))).toEqual([100, 200, undefined]);
  expect(message.encodeSlice(0)).toBeUndefined();
  expect(types.getMessageType(STATUS_TOPIC[1]).decode(message.encode()).nodes).toHaveLength(241);
});

test('a volatile subscriber receives the status once a second, including before the first run', () => {
  const testNetwork = new TestNetwork();
  testNetwork.startExecutor();
  testNetwork.advance(1500);
  const messages = testNetwork.recordMessages(...STATUS_TOPIC);
  testNetwork.advance(3000);
  expect(messages.map(({ status, tree }) => [status, tree])).toEqual(Array(3).fill(['IDLE', '']));
});

test('the final status and transitions are published before the result', () => {
  const testNetwork = createFiveFailuresNetwork();
  const { send } = testNetwork.startExecutor();
  const [statuses, batches] = [
    testNetwork.recordMessages(...STATUS_TOPIC),
    testNetwork.recordMessages(...TRANSITIONS_TOPIC),
  ];
  const goal = send(FIVE_FAILURES_GOAL);
  let messagesBeforeResult;
  Object.defineProperty(goal, 'result', {
    set: () => (messagesBeforeResult = [statuses.at(-1), batches.at(-1).transitions.at(-1)]),
  });
  testNetwork.advanceUntil(() => goal.endStatus);
  expect(messagesBeforeResult).toMatchObject([
    { tree: 'FiveFailures', status: 'FAILURE', outcome: 'FiveFailures failed.', running_leaves: [] },
    { name: 'Recover', from_status: 'RUNNING', to_status: 'FAILURE' },
  ]);
  const planTransitions = batches.flatMap(({ transitions }) => transitions).filter(({ name }) => name === 'Plan');
  expect(planTransitions).toMatchObject([
    { to_status: 'RUNNING' },
    { to_status: 'FAILURE', reason: 'aborted', error_code: 208, node: 5 },
  ]);
});

test('a busy tree publishes its status ten times a second, and every transition', () => {
  const testNetwork = new TestNetwork();
  const { run } = testNetwork.startExecutor();
  const [statuses, batches] = [
    testNetwork.recordMessages(...STATUS_TOPIC),
    testNetwork.recordMessages(...TRANSITIONS_TOPIC),
  ];
  run('<Repeat num_cycles="100"><Sleep msec="20"/></Repeat>');
  expect(statuses.length).toBeGreaterThan(15);
  expect(statuses.length).toBeLessThan(26);
  expect(batches.flatMap(({ transitions }) => transitions)).toHaveLength(202);
});

test('a preempted run is published as IDLE before the next run', () => {
  const testNetwork = new TestNetwork();
  const { send, run } = testNetwork.startExecutor();
  const statuses = testNetwork.recordMessages(...STATUS_TOPIC);
  send('<Sleep name="First" msec="9000"/>');
  testNetwork.advance(300);
  run('<Sleep name="Second" msec="300"/>');
  expect(statuses.map(({ status, nodes }) => `${nodes[0]?.path} ${status}`).slice(-4)).toEqual([
    'First RUNNING',
    'First IDLE',
    'Second RUNNING',
    'Second SUCCESS',
  ]);
});

test('a status concatenated from cached nodes equals a fully encoded one, and lists at most 10,000 nodes', () => {
  const type = types.getMessageType(STATUS_TOPIC[1]);
  const state = new RunState(createTestOutline(createWideTreeXml(101, 2)));
  const message = new StatusMessage(state, types);
  message.encode();
  for (const nodeIndex of [2, 10_100]) {
    const event = createTransitionEvent(5, nodeIndex, Status.IDLE, Status.RUNNING);
    state.applyEvent(event);
    message.invalidate(event);
  }
  const bytes = message.encode();
  const decodedStatus = type.decode<{ nodes: { status: string }[]; node_count: number; running_leaves: string[] }>(
    bytes,
  );
  expect([decodedStatus.nodes.length, decodedStatus.node_count, decodedStatus.nodes[2].status]).toEqual([
    10_000,
    10_303,
    'RUNNING',
  ]);
  expect(decodedStatus.running_leaves).toEqual(['Leaf0', 'Leaf9999']);
  expect(Buffer.from(type.encode(decodedStatus)).equals(bytes)).toBe(true);
});

test('a status lists fewer nodes if their names total more than 400,000 characters', () => {
  const xml = `<Sequence name="${'s'.repeat(200)}">${`<AlwaysSuccess name="${'n'.repeat(300)}"/>`.repeat(2100)}</Sequence>`;
  const bytes = new StatusMessage(new RunState(createTestOutline(xml)), types).encode();
  const { nodes, node_count } = types.getMessageType(STATUS_TOPIC[1]).decode(bytes);
  expect([nodes.length, node_count]).toEqual([2000, 2101]);
});

test('a changed failure reason is published in the status, and as a transition from FAILURE to FAILURE', () => {
  const testNetwork = createDelayedTopicNetwork();
  const { run } = testNetwork.startExecutor();
  const statuses = testNetwork.recordMessages(...STATUS_TOPIC);
  const batches = testNetwork.recordMessages(...TRANSITIONS_TOPIC);
  run(CHANGING_FAILURE_XML);
  const failures = statuses.map(({ nodes }) => nodes[2]?.failure.split(':')[0]).filter(Boolean);
  expect([...new Set(failures)]).toEqual(['no data', 'false']);
  expect(statuses.at(-1).last_failure).toBe('IsSet: false: msg.data (msg.data = false)');
  const transitions = batches.flatMap((batch) => batch.transitions).filter(({ name }) => name === 'IsSet');
  expect(transitions.filter(({ to_status }) => to_status !== 'RUNNING')).toMatchObject([
    { to_status: 'FAILURE', reason: 'no data' },
    { from_status: 'FAILURE', to_status: 'FAILURE', repeats: 0, reason: 'false' },
  ]);
});

test('the transitions of a Switch identify the child that caused each FAILURE', () => {
  const testNetwork = new TestNetwork();
  const { run } = testNetwork.startExecutor();
  const batches = testNetwork.recordMessages(...TRANSITIONS_TOPIC);
  run(SWITCH_CASES_XML);
  const transitions = batches.flatMap((batch) => batch.transitions);
  const getNodeName = (index: number): string => transitions.find(({ node: nodeIndex }) => nodeIndex === index).name;
  const switchTransitions = transitions.filter(({ name }) => name === 'Switch2');
  expect(switchTransitions.map(({ causes }) => Array.from(causes, getNodeName))).toEqual([['First'], ['Second']]);
});
