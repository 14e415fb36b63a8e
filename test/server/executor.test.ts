import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { registerPlugin } from '../../src/library/plugins.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { RELIABLE } from '../../src/ros/transport/qos.ts';
import { advanceUntilSettled } from '../support/commands.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml, registry, types } from '../support/trees.ts';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));
afterEach(() => jest.restoreAllMocks());

const createLibraryPaths = () => [
  createTempDirectory({
    'work.xml': createFormat4Xml(createTreeXml('Work', createActionXml('work', 'goal="{order: 1}"'))),
  }),
];
const recordDiagnostics = () => {
  const messages = testNetwork.recordMessages('/diagnostics', 'diagnostic_msgs/msg/DiagnosticArray');
  return () =>
    messages
      .at(-1)
      .status.filter(({ level }) => level > 0)
      .map(({ message }) => message);
};

test('an invalid goal is aborted with its cause, and affects neither the running tree nor a later goal', () => {
  const { goals } = testNetwork.startActionServer('work');
  const { send, run } = testNetwork.startExecutor({ paths: createLibraryPaths() });
  const runningGoal = send({ target_tree: 'Work' });
  const invalidGoals = [
    [{ target_tree: 'Wrok' }, 'The library has no tree "Wrok". Did you mean "Work"?'],
    [{ tree_xml: '<Sequence>' }, 'tree_xml:1:1 Malformed XML'],
    [{ target_tree: 'Work', payload: '{a: [' }, 'Invalid payload: not valid YAML'],
    [{ target_tree: 'Work', payload: '[1]' }, 'Invalid payload: expected a map'],
    [{ target_tree: 'Work', payload: '{goal: [{x:1}]}' }, 'YAML needs a space after the colon in "x:1"'],
    [{ target_tree: 'Work', payload: `a: ${'x'.repeat(2 ** 20)}` }, 'larger than the limit of 1 MiB'],
    [
      { tree_xml: '<RosAction action_name="a" type="custom/action/Missing"/>' },
      'the type custom/action/Missing was not found',
    ],
    [{}, 'Exactly one of target_tree and tree_xml must be set; both are empty.'],
    [{ target_tree: 'Work', tree_xml: '<AlwaysSuccess/>' }, 'both are set'],
  ];
  for (const [request, message] of invalidGoals) {
    expect(run(request)).toMatchObject({
      endStatus: 'aborted',
      result: { node_status: 'FAILURE', return_message: expect.stringContaining(message) },
    });
  }
  expect([runningGoal.endStatus, testNetwork.trace]).toEqual([undefined, ['work goal']]);
  goals[0].finish('succeeded');
  testNetwork.advance(10);
  expect([runningGoal.endStatus, run('<AlwaysSuccess/>').endStatus]).toEqual(['succeeded', 'succeeded']);
});

test('each run has a new blackboard', () => {
  const { run } = testNetwork.startExecutor();
  expect(
    run({ tree_xml: '<Script code="b := a + 1"/>', payload: '{"a": 9007199254740993, "none": null}' }).blackboard,
  ).toEqual({ a: 9007199254740993n, b: 9007199254740994n });
  expect(run('<AlwaysSuccess _skipIf="1"/>')).toMatchObject({
    endStatus: 'succeeded',
    result: { node_status: 'SKIPPED', blackboard: '{}' },
  });
});

test('feedback names the running leaves as they change', () => {
  const goal = testNetwork
    .startExecutor()
    .run(
      '<Sequence><Sleep name="a" msec="200"/><Parallel><Sleep name="b" msec="200"/><Sleep name="c" msec="400"/></Parallel></Sequence>',
    );
  expect(goal.feedback).toEqual(['a', 'b, c', 'c']);
});

describe('a new goal', () => {
  function sendSecondGoal(on_new_goal, request) {
    testNetwork.startActionServer('work', { cancelDelayMs: 100 });
    const { send } = testNetwork.startExecutor({ paths: createLibraryPaths(), on_new_goal });
    const goals = [send({ target_tree: 'Work', payload: '{a: 1, b: 1}' })];
    testNetwork.advance(100);
    goals.push(send(request));
    testNetwork.advance(500);
    return goals;
  }

  test("preempts the running one, whose goal stops before the new tree's goal is sent", () => {
    const [firstGoal, secondGoal] = sendSecondGoal('preempt', { target_tree: 'Work' });
    expect([
      firstGoal.endStatus,
      firstGoal.result.node_status,
      firstGoal.result.return_message,
      secondGoal.endStatus,
    ]).toEqual(['aborted', 'IDLE', expect.stringMatching(/^Work was preempted by a new goal\.$/m), undefined]);
    expect(testNetwork.trace).toEqual(['work goal', 'work cancel', 'work canceled', 'work goal']);
  });

  test('is rejected under on_new_goal: reject', () => {
    expect(sendSecondGoal('reject', { target_tree: 'Work' }).map(({ endStatus }) => endStatus)).toEqual([
      undefined,
      'rejected',
    ]);
  });

  test('for the same tree receives the active run under on_new_goal: update', () => {
    const [firstGoal, secondGoal] = sendSecondGoal('update', { target_tree: 'work.xml', payload: 'b: 2' });
    expect([firstGoal.endStatus, testNetwork.trace]).toEqual(['aborted', ['work goal']]);
    secondGoal.cancel();
    testNetwork.advance(200);
    expect([secondGoal.endStatus, secondGoal.blackboard]).toEqual(['canceled', { a: 1, b: 2 }]);
  });

  test('with the same tree_xml is not loaded again under on_new_goal: update', () => {
    const loadParsed = jest.spyOn(TreeLibrary.prototype, 'loadParsedInSteps');
    const { send } = testNetwork.startExecutor({ on_new_goal: 'update' });
    const tree_xml = '<Delay delay_msec="300"><Script code="copy := value"/></Delay>';
    const goals = [1, 2].map((value) => {
      const goal = send({ tree_xml, payload: `value: ${value}` });
      testNetwork.advance(100);
      return goal;
    });
    goals[0].cancel();
    testNetwork.advance(150);
    expect(goals.map(({ endStatus }) => endStatus)).toEqual(['aborted', 'succeeded']);
    expect(goals[1].blackboard).toEqual({ value: 2, copy: 2 });
    expect(loadParsed).toHaveBeenCalledTimes(1);
  });

  test("adds an item to a running loop's queue under on_new_goal: update", () => {
    const { send, run } = testNetwork.startExecutor({ on_new_goal: 'update' });
    const tree_xml = `<Loop queue="{orders}" value="{order}">
      <Sleep msec="300" _onSuccess="delivered = delivered .. order.name"/></Loop>`;
    send({ tree_xml, payload: "{orders: [{name: A}], delivered: ''}" });
    testNetwork.advance(100);
    const { endStatus, blackboard } = run({ tree_xml, payload: 'orders: [{name: A}, {name: Z}]' });
    expect([endStatus, blackboard.delivered]).toEqual(['succeeded', 'AZ']);
  });

  test('for another tree still preempts under on_new_goal: update', () => {
    expect(sendSecondGoal('update', '<AlwaysSuccess/>').map(({ endStatus }) => endStatus)).toEqual([
      'aborted',
      'succeeded',
    ]);
  });
});

test('a running tree is unaffected by an edit of its file, and the next goal loads the edit', () => {
  const createVersionXml = (version) => `<Delay delay_msec="100"><Script code="version := ${version}"/></Delay>`;
  const directory = createTempDirectory({ 'a.xml': createVersionXml(1) });
  const { send, run } = testNetwork.startExecutor({ paths: [directory] });
  const firstGoal = send({ target_tree: 'a' });
  testNetwork.advance(50);
  writeFileSync(join(directory, 'a.xml'), createVersionXml(2));
  testNetwork.advance(100);
  expect([firstGoal.blackboard, run({ target_tree: 'a' }).blackboard]).toEqual([{ version: 1 }, { version: 2 }]);
});

test('~/list_trees returns the tree IDs and files of the library', () => {
  const paths = createLibraryPaths();
  testNetwork.startExecutor({ paths });
  const type = types.getServiceType('bt_executor/srv/ListTrees');
  const onResponse = jest.fn((bytes) => type.response.decode(bytes));
  testNetwork
    .createNode()
    .createServiceClient('/bt_executor/list_trees', type)
    .call(type.request.encode({}), onResponse);
  testNetwork.advance(5);
  expect(onResponse).toHaveReturnedWith({ tree_ids: ['Work'], files: [join(paths[0], 'work.xml')] });
});

describe('autostart', () => {
  test('waits for servers that start 30 s later, and logs their names', () => {
    const getWarnings = recordDiagnostics();
    testNetwork.startExecutor({ paths: createLibraryPaths(), autostart: 'Work' });
    testNetwork.advance(30_000);
    expect(testNetwork.logs).toContain('info: Waiting up to 59 s more for the action server /work.');
    expect(getWarnings()).toEqual(['missing the action server /work']);
    testNetwork.startActionServer('work', { durationMs: 10 });
    testNetwork.advance(100);
    expect(testNetwork.logs.at(-1)).toBe('info: Work succeeded.');
  });

  test('starts after a minute if a server is still missing', () => {
    testNetwork.startExecutor({ paths: createLibraryPaths(), autostart: 'Work' });
    expect(testNetwork.advanceUntil(() => testNetwork.logs.at(-1).includes('unavailable'))).toBeCloseTo(65_000, -3);
  });
});

test('diagnostics name stale topics, missing services and a missing /clock', () => {
  const getWarnings = recordDiagnostics();
  const leavesXml =
    '<TopicCondition topic_name="flag" type="std_msgs/msg/Bool"/><RosService service_name="go" type="std_srvs/srv/Empty"/>';
  testNetwork.startExecutor({ use_sim_time: true }).send(`<Sequence><Sleep msec="1"/>${leavesXml}</Sequence>`);
  testNetwork.advance(1100);
  expect(getWarnings()).toEqual([
    'use_sim_time is set, but no message has been received on /clock',
    'missing the service /go',
    'no fresh data on /clock; no fresh data on /flag',
  ]);
});

describe('closing the node', () => {
  const advanceTime = (durationMs) => testNetwork.advance(durationMs);

  test('cancels the goals, sends the result, and rejects new goals', async () => {
    testNetwork.startActionServer('work', { cancelDelayMs: 300 });
    const { send, run, node } = testNetwork.startExecutor();
    const goal = send(createActionXml('work'));
    testNetwork.advance(100);
    const traceAtClose = node.close().then(() => [...testNetwork.trace]);
    expect(run('<AlwaysSuccess/>').endStatus).toBe('rejected');
    expect(await advanceUntilSettled(traceAtClose, advanceTime)).toEqual(['work goal', 'work cancel', 'work canceled']);
    testNetwork.advance(5);
    expect([goal.endStatus, goal.result.return_message]).toEqual([
      'aborted',
      expect.stringContaining('the executor is shutting down'),
    ]);
  });

  test('removes its endpoints and cancels its timers', async () => {
    const { node } = testNetwork.startExecutor();
    testNetwork.advance(100);
    await advanceUntilSettled(node.close(), advanceTime);
    const { publishers, services, actions } = testNetwork.network;
    expect([publishers, services, actions].flatMap((endpoints) => [...endpoints.getNames()])).toEqual([]);
    const scheduleTimer = jest.spyOn(testNetwork.clock, 'schedule');
    testNetwork.advance(60_000);
    expect(scheduleTimer).not.toHaveBeenCalled();
  });
});

test('an exception while halting is reported, and the goals are still cancelled', () => {
  testNetwork.startActionServer('work');
  const goal = testNetwork
    .startExecutor()
    .send(`<Parallel><Sleep msec="999" _onHalted="x = 1"/>${createActionXml('work')}</Parallel>`);
  testNetwork.advance(100);
  goal.cancel();
  testNetwork.advance(10);
  expect([goal.endStatus, testNetwork.trace.at(-1), goal.result.return_message]).toEqual([
    'canceled',
    'work canceled',
    expect.stringContaining('While it was being halted'),
  ]);
});

test('a plug-in that throws while it is built aborts only that goal', () => {
  const create = () => {
    throw new Error('no hardware');
  };
  const { run } = testNetwork.startExecutor({
    registry: registerPlugin(registry, (bt) => bt.decorator({ id: 'Throwing', create })),
  });
  expect(run('<Throwing><AlwaysSuccess/></Throwing>').result.return_message).toBe('tree_xml:1:1 Throwing: no hardware');
});

test('a build that throws releases the subscriptions of the nodes that were already built', () => {
  const create = () => {
    throw new Error('no hardware');
  };
  const { run } = testNetwork.startExecutor({
    registry: registerPlugin(registry, (bt) => bt.decorator({ id: 'Throwing', create })),
  });
  const publisher = testNetwork
    .createNode()
    .createPublisher('odom', types.getMessageType('nav_msgs/msg/Odometry'), RELIABLE);
  const goal = run('<Throwing><SpeedController><AlwaysSuccess/></SpeedController></Throwing>');
  testNetwork.advance(1000);
  expect([goal.endStatus, publisher.countSubscribers()]).toEqual(['aborted', 1]);
  // The endpoint pool keeps an unused subscription for a minute.
  testNetwork.advance(61_000);
  expect(publisher.countSubscribers()).toBe(0);
});

test('the error lists every invalid parameter', () => {
  expect(() => testNetwork.startExecutor({ tick_rate: 0, on_new_goal: 'queue', autostart: true })).toThrow(
    /autostart: expected a tree.*\n.*tick_rate: expected a rate.*\n.*on_new_goal: expected one of/,
  );
});

test("cancelling a fleet's goal stops every robot", () => {
  for (const namespace of ['r1', 'r2']) {
    testNetwork.startActionServer(`/${namespace}/work`, { cancelDelayMs: 50 });
    testNetwork.startExecutor({ namespace, paths: createLibraryPaths() });
  }
  const createCallXml = (robot) =>
    `<RosAction action_name="${robot}/bt_executor/execute_tree" type="bt_executor/action/ExecuteTree" goal="{target_tree: Work}"/>`;
  const goal = testNetwork.startExecutor().send(`<Parallel>${createCallXml('r1')}${createCallXml('r2')}</Parallel>`);
  testNetwork.advance(100);
  goal.cancel();
  testNetwork.advanceUntil(() => goal.endStatus);
  expect([goal.endStatus, testNetwork.trace.slice(-2)]).toEqual([
    'canceled',
    ['/r1/work canceled', '/r2/work canceled'],
  ]);
});

test('the result has placeholders for blackboard values that cannot be serialized', () => {
  const circularValue = {};
  circularValue.next = circularValue.previous = circularValue;
  const unreadableValue = {
    get state() {
      throw new Error('the port is closed');
    },
  };
  const shared = { x: 1 };
  const registerNodes = (bt) =>
    bt.condition({
      id: 'Store',
      ports: { first: bt.output('.'), second: bt.output('.'), third: bt.output('.') },
      check: ({ first: firstPort, second: secondPort, third: thirdPort }) => (
        firstPort.set(circularValue),
        secondPort.set(unreadableValue),
        thirdPort.set([shared, shared]),
        true
      ),
    });
  const goal = testNetwork
    .startExecutor({ registry: registerPlugin(registry, registerNodes) })
    .run('<Store first="{a}" second="{b}" third="{c}"/>');
  expect([goal.endStatus, goal.blackboard]).toEqual([
    'succeeded',
    { a: '(not shown: circular reference)', b: '(not shown: the port is closed)', c: [shared, shared] },
  ]);
});
