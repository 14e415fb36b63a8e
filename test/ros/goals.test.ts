import { jest } from '@jest/globals';
import { registerPlugin } from '../../src/library/plugins.ts';
import { RosRunContext } from '../../src/ros/client/run-context.ts';
import { InterceptingNetwork, overrideMembers } from '../properties/intercepting-network.ts';
import { createActionXml, FIBONACCI, TestNetwork } from '../support/test-network.ts';
import { registry, types } from '../support/trees.ts';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));

const getFailureReasons = (goal) => goal.result.failures.map(({ reason, count }) => `${reason} x${count}`);
const GUARD_XML = '<TopicCondition topic_name="safe" type="std_msgs/msg/Bool" test="msg.data" max_age="inf"/>';

/** Publishes true on `safe`, and returns a function that publishes another value. */
function createSafetyPublisher() {
  const { publish } = testNetwork.createPublisher('safe', 'std_msgs/msg/Bool', {
    isReliable: true,
    isLatched: true,
    depth: 1,
  });
  publish({ data: true });
  return (data) => publish({ data });
}

/** Cancels all goals of an action from another node. */
function cancelAllGoals(actionName) {
  const type = types.getServiceType('action_msgs/srv/CancelGoal');
  testNetwork
    .createNode()
    .createServiceClient(`${actionName}/_action/cancel_goal`, type)
    .call(type.request.encode({}), () => {});
}

test('a goal is read from the blackboard, and its feedback and result are written to it', () => {
  const { goals } = testNetwork.startActionServer('work', { result: { sequence: [1, 2] } });
  const run = testNetwork.startExecutor().send({
    tree_xml: createActionXml(
      'work',
      'goal="{order: {order}}" result="{result}" feedback="{feedback}" error="{error}"',
    ),
    payload: 'order: 5',
  });
  testNetwork.advance(100);
  goals[0].publishFeedback({ sequence: [1] });
  goals[0].finish('succeeded');
  testNetwork.advance(5);
  expect([goals[0].request, run.endStatus, run.feedback]).toEqual([{ order: 5 }, 'succeeded', ['work']]);
  expect(run.blackboard).toEqual({
    order: 5,
    result: { sequence: [1, 2] },
    feedback: { sequence: [1] },
    error: { reason: '', message: '', code: 0 },
  });
});

test("a halt within 20 ms of the goal's end, at each of 1,000 offsets, does not affect the next run", () => {
  const { goals } = testNetwork.startActionServer('work', { durationMs: 30 });
  const { send, run } = testNetwork.startExecutor();
  const endStatuses = new Set();
  for (let step = 0; step < 1000; step++) {
    const goal = send(createActionXml('work'));
    testNetwork.advance(10 + step * 0.04);
    goal.cancel();
    testNetwork.advanceUntil(() => goal.endStatus);
    endStatuses.add(goal.endStatus);
  }
  expect([...endStatuses].sort()).toEqual(['canceled', 'succeeded']);
  expect([
    run(createActionXml('work')).endStatus,
    goals.every(({ endStatus }) => endStatus),
    testNetwork.logs.filter((line) => !line.startsWith('info')),
  ]).toEqual(['succeeded', true, []]);
});

test.each([
  ['halt', `<Timeout msec="100">${createActionXml('work')}</Timeout>`, 1000],
  ['halt', `<Timeout msec="100">${createActionXml('work')}</Timeout>`, 600_000],
  ['response timeout', createActionXml('work'), 30_000],
])('a goal that is accepted after its %s is cancelled, regardless of the delay', (_, xml, delayMs) => {
  const { goals } = testNetwork.startActionServer('work');
  testNetwork.delayGoals('/work', delayMs);
  const goal = testNetwork.startExecutor().run(xml);
  testNetwork.advance(delayMs + 10);
  expect([goal.endStatus, getFailureReasons(goal), goals.map(({ endStatus }) => endStatus)]).toEqual([
    'aborted',
    ['timed out x1'],
    ['canceled'],
  ]);
});

test("a cancelled goal's feedback and result do not affect the next run", () => {
  const { goals, options } = testNetwork.startActionServer('work', { isCancellable: false });
  const { send } = testNetwork.startExecutor();
  const xml = createActionXml('work', 'feedback="{feedback}" result="{result}"');
  send(xml);
  testNetwork.advance(100);
  const secondRun = send(xml);
  testNetwork.advance(2500);
  options.result = { sequence: [666] };
  goals[0].publishFeedback({ sequence: [666] });
  goals[0].finish('succeeded');
  testNetwork.advance(100);
  expect([goals.length, secondRun.endStatus]).toEqual([2, undefined]);
  options.result = { sequence: [1] };
  goals[1].finish('succeeded');
  testNetwork.advance(10);
  expect(secondRun.blackboard).toEqual({ result: { sequence: [1] } });
});

test('three leaves on one server that finishes immediately each receive their own result, once', () => {
  const type = types.getActionType(FIBONACCI);
  const orders = [];
  testNetwork.createNode().createActionServer('work', type, {
    execute({ goal, finish }) {
      orders.push(type.goal.decode(goal).order);
      finish('succeeded', type.result.encode({ sequence: [orders.at(-1)] }));
    },
  });
  const leaves = [1, 2, 3].map((order) =>
    createActionXml('work', `goal="{order: ${order}}" result="{result${order}}"`),
  );
  const { blackboard } = testNetwork.startExecutor().run(`<Parallel>${leaves.join('')}</Parallel>`);
  expect([orders, blackboard]).toEqual([
    [1, 2, 3],
    { result1: { sequence: [1] }, result2: { sequence: [2] }, result3: { sequence: [3] } },
  ]);
});

test('two rejections under a Retry of 3 end in SUCCESS, and are listed in the result', () => {
  testNetwork.startActionServer('work', { rejectionCount: 2, durationMs: 10 });
  const goal = testNetwork.startExecutor().run(`<Retry num_attempts="3">${createActionXml('work')}</Retry>`);
  expect([goal.result.node_status, getFailureReasons(goal)]).toEqual(['SUCCESS', ['rejected x2']]);
});

test("an abort's code and message are written to the blackboard and the result", () => {
  const type = 'nav2_msgs/action/NavigateToPose';
  testNetwork.startActionServer('go', {
    type,
    durationMs: 10,
    endStatus: 'aborted',
    result: { error_code: 105, error_msg: 'Tür zu' },
  });
  const goal = testNetwork
    .startExecutor()
    .run(`<RosAction action_name="go" type="${type}" error="{error}" result="{result}"/>`);
  expect(goal.blackboard).toMatchObject({
    error: { reason: 'aborted', code: 105, message: '/go aborted the goal: Tür zu' },
    result: { error_code: 105 },
  });
  expect(goal.result.failures).toMatchObject([{ reason: 'aborted', error_code: 105 }]);
  expect(goal.result.return_message).toMatch(/Tür zu/);
});

test('a goal that another client cancels is a FAILURE', () => {
  testNetwork.startActionServer('work');
  const goal = testNetwork.startExecutor().send(createActionXml('work'));
  testNetwork.advance(100);
  cancelAllGoals('work');
  testNetwork.advance(10);
  expect([goal.result.node_status, getFailureReasons(goal)]).toEqual(['FAILURE', ['cancelled by another x1']]);
});

test.each([
  ['rejects the cancel request', 2000, { isCancellable: false }, 'has rejected the cancel request'],
  ['never stops', 10_000, { cancelDelayMs: Infinity }, 'has accepted the cancel request, but has sent no result'],
])(
  'if the server %s, its goal is reported in the result and the diagnostics after %i ms',
  (_, timeoutMs, options, cause) => {
    const { goals } = testNetwork.startActionServer('work', options);
    const diagnostics = testNetwork.recordMessages('/diagnostics', 'diagnostic_msgs/msg/DiagnosticArray');
    const goal = testNetwork.startExecutor().send(createActionXml('work'));
    testNetwork.advance(100);
    goal.cancel();
    expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(timeoutMs, -2);
    const expectedMessage = expect.stringContaining(
      `The goal ${goals[0].id} of work on /work is not confirmed stopped: its server ${cause}.`,
    );
    expect([goal.endStatus, goal.result.return_message]).toEqual(['canceled', expectedMessage]);
    testNetwork.advance(1000);
    expect(diagnostics.at(-1).status).toContainEqual(expect.objectContaining({ level: 2, message: expectedMessage }));
    goals[0].finish('succeeded');
    testNetwork.advance(1000);
    expect(diagnostics.at(-1).status.map(({ level }) => level)).toEqual([0, 0, 0, 0]);
  },
);

test('a rejected cancel request is retried', () => {
  const { goals, options } = testNetwork.startActionServer('work', { isCancellable: false });
  testNetwork.startExecutor().run(`<Timeout msec="100">${createActionXml('work')}</Timeout>`);
  options.isCancellable = true;
  testNetwork.advance(1100);
  expect(goals[0].endStatus).toBe('canceled');
});

describe('a reactive node that switches actions', () => {
  const xml = `<ReactiveFallback><Sequence><Inverter>${GUARD_XML}</Inverter>${createActionXml('retreat')}</Sequence>${createActionXml('work')}</ReactiveFallback>`;

  /** Returns the time in milliseconds from the guard's failure to the second goal. */
  function measureSwitchDelay(options) {
    const setSafe = createSafetyPublisher();
    testNetwork.startActionServer('work', options);
    testNetwork.startActionServer('retreat');
    testNetwork.startExecutor().send(xml);
    testNetwork.advance(110);
    setSafe(false);
    return testNetwork.advanceUntil(() => testNetwork.trace.includes('retreat goal'));
  }

  test('sends the second goal after the first has stopped', () => {
    expect(measureSwitchDelay({ cancelDelayMs: 300 })).toBeLessThan(315);
    expect(testNetwork.trace).toEqual(['work goal', 'work cancel', 'work canceled', 'retreat goal']);
  });

  test('waits beyond cancel_timeout for a server that has accepted the cancel request, and reports nothing', () => {
    expect(measureSwitchDelay({ cancelDelayMs: 4000 })).toBeCloseTo(4000, -2);
    expect(testNetwork.trace).toEqual(['work goal', 'work cancel', 'work canceled', 'retreat goal']);
    expect(testNetwork.logs.filter((line) => !line.startsWith('info'))).toEqual([]);
  });

  test('sends the second goal after cancel_timeout if the cancel request is rejected, and reports the first', () => {
    expect(measureSwitchDelay({ isCancellable: false })).toBeCloseTo(2000, -2);
    expect(testNetwork.logs).toContainEqual(expect.stringMatching(/^error: .*not confirmed stopped/));
  });
});

test('a goal that is halted within its tick is never sent', () => {
  testNetwork.startActionServer('work');
  const goal = testNetwork
    .startExecutor()
    .run(`<Parallel success_count="1">${createActionXml('work')}<AlwaysSuccess/></Parallel>`);
  testNetwork.advance(100);
  expect([goal.endStatus, testNetwork.trace]).toEqual(['succeeded', []]);
});

describe('server loss', () => {
  function startActiveGoal() {
    const { node } = testNetwork.startActionServer('work');
    const goal = testNetwork.startExecutor().send(createActionXml('work'));
    testNetwork.advance(1000);
    return { node, goal };
  }

  test('a killed server is detected within 12 s', () => {
    const { node, goal } = startActiveGoal();
    node.kill();
    expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeLessThan(12_000);
    expect(getFailureReasons(goal)).toEqual(['server lost x1']);
  });

  test.each([0, 3000])('a restart after %i ms is detected within 2 s', (downtimeMs) => {
    const { node, goal } = startActiveGoal();
    node.kill();
    testNetwork.advance(downtimeMs);
    testNetwork.startActionServer('work');
    expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeLessThan(2000);
    expect(getFailureReasons(goal)).toEqual(['server lost x1']);
  });

  test('a goal without a response is no longer unconfirmed once its killed server is replaced', () => {
    testNetwork.startActionServer('work').node.kill();
    const { run, session } = testNetwork.startExecutor();
    expect(getFailureReasons(run(createActionXml('work')))).toEqual(['timed out x1']);
    testNetwork.startActionServer('work');
    testNetwork.advance(5000);
    expect(session.goalManager.unconfirmedGoals.size).toBe(0);
  });

  test('the goal of a lost server is reported in the result and the log', () => {
    const { node, goal } = startActiveGoal();
    node.kill();
    testNetwork.advanceUntil(() => goal.endStatus);
    const expectedMessage = expect.stringContaining('not confirmed stopped: its server is no longer in the ROS graph');
    expect(goal.result.return_message).toEqual(expectedMessage);
    expect(testNetwork.logs).toContainEqual(expectedMessage);
  });

  test('a goal is cancelled if its server was restarted just before it was sent, and accepts it late', () => {
    const { node } = testNetwork.startActionServer('work', { durationMs: 10 });
    const { run } = testNetwork.startExecutor();
    run(createActionXml('work'));
    void node.close();
    const { goals } = testNetwork.startActionServer('work');
    testNetwork.delayGoals('/work', 8000);
    run(createActionXml('work'));
    testNetwork.advance(10_000);
    expect(goals.map(({ endStatus }) => endStatus)).toEqual(['canceled']);
  });

  test('a restart before the goal response is detected within 2 s, and the retry uses the new server', () => {
    testNetwork.startActionServer('work').node.kill();
    const { send, session } = testNetwork.startExecutor();
    const goal = send(`<Retry num_attempts="2">${createActionXml('work')}</Retry>`);
    testNetwork.advance(500);
    testNetwork.startActionServer('work', { durationMs: 10 });
    expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeLessThan(2000);
    expect([goal.endStatus, getFailureReasons(goal), session.goalManager.hasPendingGoalResponses()]).toEqual([
      'succeeded',
      ['server lost x1'],
      false,
    ]);
  });

  test('the goal of a server that was only unreachable is cancelled when the server is rediscovered', () => {
    const { goals } = testNetwork.startActionServer('work');
    const { send, transport } = testNetwork.startExecutor();
    const goal = send(createActionXml('work'));
    testNetwork.advance(1000);
    const getPublishersMock = jest.spyOn(transport, 'getPublishers').mockReturnValue([]);
    testNetwork.advance(60_000);
    expect([getFailureReasons(goal), goals[0].endStatus]).toEqual([['server lost x1'], undefined]);
    getPublishersMock.mockRestore();
    testNetwork.advance(500);
    expect(goals[0].endStatus).toBe('canceled');
  });

  test('a goal that is accepted after its server was presumed restarted has its cancel retried and is reported', () => {
    const { goals, options } = testNetwork.startActionServer('work', { isCancellable: false });
    testNetwork.delayGoals('/work', 4000);
    const { send, session, transport } = testNetwork.startExecutor();
    const goal = send(createActionXml('work'));
    testNetwork.advance(500);
    const publishers = transport.getPublishers('/work/_action/status');
    jest.spyOn(transport, 'getPublishers').mockReturnValue([...publishers, { ...publishers[0], id: 'second' }]);
    testNetwork.advance(6000);
    expect([getFailureReasons(goal), session.goalManager.unconfirmedGoals.size]).toEqual([['server lost x1'], 1]);
    options.isCancellable = true;
    testNetwork.advance(5000);
    expect([goals[0].endStatus, session.goalManager.unconfirmedGoals.size]).toEqual(['canceled', 0]);
  });

  test('ten minutes without feedback are not treated as a server loss', () => {
    const { goal } = startActiveGoal();
    testNetwork.advance(600_000);
    expect([goal.endStatus, testNetwork.trace]).toEqual([undefined, ['work goal']]);
  });
});

describe('two servers with one name', () => {
  test('the goal on the first is cancelled when the second appears', () => {
    const { goals } = testNetwork.startActionServer('work');
    const goal = testNetwork.startExecutor().send(createActionXml('work'));
    testNetwork.advance(1000);
    testNetwork.startActionServer('work');
    testNetwork.advance(500);
    expect([getFailureReasons(goal), goals[0].endStatus]).toEqual([['server lost x1'], 'canceled']);
  });

  test('the goal on the first is cancelled when the second responds before the graph lists it', () => {
    const { goals } = testNetwork.startActionServer('work');
    const { transport, send } = testNetwork.startExecutor();
    const goal = send(createActionXml('work'));
    testNetwork.advance(1000);
    const listedServers = transport.getPublishers('/work/_action/status');
    jest.spyOn(transport, 'getPublishers').mockReturnValue(listedServers);
    testNetwork.startActionServer('work');
    testNetwork.advance(10_000);
    expect([getFailureReasons(goal), goals[0].endStatus]).toEqual([['server lost x1'], 'canceled']);
  });

  test.each([
    ['succeeds', { durationMs: 10 }, 0],
    ['rejects the goal', { rejectionCount: 1 }, 0],
    ['rejects the goal 3 s before that acceptance', { rejectionCount: 1 }, 3000],
  ])('the goal that the first accepts is cancelled when the second %s', (_, secondServerOptions, delayMs) => {
    const { goals } = testNetwork.startActionServer('work');
    testNetwork.delayGoals('/work', delayMs);
    testNetwork.startActionServer('work', secondServerOptions);
    testNetwork.startExecutor().run(createActionXml('work'));
    testNetwork.advance(6000);
    expect(goals.map(({ endStatus }) => endStatus)).toEqual(['canceled']);
  });
});

test('a lost result request is retried, with 9 requests in the first hour', () => {
  let requestCount = 0;
  testNetwork.network = new InterceptingNetwork(testNetwork.network, (transport) => ({
    createActionClient(name, type) {
      const client = transport.createActionClient(name, type);
      const dropFirstRequest = (id, onResult) => (requestCount++ === 0 ? () => {} : client.requestResult(id, onResult));
      return name === 'work' ? overrideMembers(client, { requestResult: dropFirstRequest }) : client;
    },
  }));
  const { goals } = testNetwork.startActionServer('work');
  const { send } = testNetwork.startExecutor({ tick_rate: 1 });
  const goal = send(createActionXml('work'));
  testNetwork.advance(5000);
  goals[0].finish('succeeded');
  testNetwork.advance(4900);
  expect(goal.endStatus).toBeUndefined();
  testNetwork.advance(200);
  expect(goal.endStatus).toBe('succeeded');

  const previousRequestCount = requestCount;
  send(createActionXml('work'));
  testNetwork.advance(3_600_000);
  expect(requestCount - previousRequestCount).toBe(9);
});

test('a missing server in a branch that is not ticked causes no delay, and a server that starts 2 s late is used', () => {
  const goal = testNetwork
    .startExecutor()
    .send(`<Fallback>${createActionXml('late')}${createActionXml('absent')}</Fallback>`);
  testNetwork.advance(2000);
  testNetwork.startActionServer('late', { durationMs: 10 });
  expect([testNetwork.advanceUntil(() => goal.endStatus) < 50, goal.endStatus]).toEqual([true, 'succeeded']);
});

test('a missing server fails its leaf after server_timeout, which is also a port', () => {
  const goal = testNetwork
    .startExecutor()
    .send(`<Fallback>${createActionXml('a')}${createActionXml('b', 'server_timeout="0.5"')}</Fallback>`);
  expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(5500, -2);
  expect(getFailureReasons(goal)).toEqual(['unavailable x1', 'unavailable x1']);
});

test.each([
  ['goal="{order: {order}}"', 'order: 1.5', 'order: expected an integer'],
  ['goal="{order: {order}}"', '', 'the blackboard has no "order"'],
])('a goal that cannot be encoded from %s and %j fails its leaf', (ports, payload, message) => {
  testNetwork.startActionServer('work');
  const { result } = testNetwork.startExecutor().run({ tree_xml: createActionXml('work', ports), payload });
  expect([result.failures, testNetwork.trace]).toMatchObject([
    [{ reason: 'invalid message', message: expect.stringContaining(message) }],
    [],
  ]);
});

test('an action name from the blackboard is resolved again after each change, with namespace and remapping', () => {
  testNetwork.startActionServer('/r1/a', { durationMs: 1 });
  testNetwork.startActionServer('/elsewhere', { durationMs: 1 });
  const xml = `<LoopString queue="a;b;invalid name" value="{name}"><RosAction action_name="{name}" type="${FIBONACCI}"/></LoopString>`;
  const goal = testNetwork.startExecutor({ namespace: 'r1', remappings: { b: '/elsewhere' } }).run(xml);
  expect(testNetwork.trace).toEqual(['/r1/a goal', '/r1/a succeeded', '/elsewhere goal', '/elsewhere succeeded']);
  expect(goal.result.return_message).toContain('expected a ROS name');
});

test.each([
  ['a script', '<Script code="x = 1"/>', 'no "x"'],
  ['a plug-in', '<Throwing/>', 'Throwing: plug-in error'],
])('when %s throws, running goals are cancelled before the client receives its result', (_, throwingXml, message) => {
  testNetwork.startActionServer('work', { cancelDelayMs: 100 });
  const defineNodes = (bt) =>
    bt.condition({
      id: 'Throwing',
      check() {
        throw new Error('plug-in error');
      },
    });
  const goal = testNetwork
    .startExecutor({ registry: registerPlugin(registry, defineNodes) })
    .run(`<Parallel>${createActionXml('work')}<Delay delay_msec="100">${throwingXml}</Delay></Parallel>`);
  expect([testNetwork.trace.at(-1), goal.endStatus, goal.result.return_message]).toEqual([
    'work canceled',
    'aborted',
    expect.stringContaining(message),
  ]);
});

test('disposing a run context calls each remaining cleanup once, even if one throws', () => {
  const context = new RosRunContext(testNetwork.startExecutor().session);
  const calls = [];
  context.addCleanup(() => calls.push('first'));
  context.addCleanup(() => {
    throw new Error('cleanup error');
  });
  context.addCleanup(() => calls.push('last'));
  const runEarlyCleanup = context.addCleanup(() => calls.push('early'));
  runEarlyCleanup();
  expect(() => context[Symbol.dispose]()).toThrow('cleanup error');
  context[Symbol.dispose]();
  expect(calls).toEqual(['early', 'last', 'first']);
});
