import { registerPlugin } from '../../src/library/plugins.ts';
import { toStamp } from '../../src/ros/messages/time.ts';
import { BEST_EFFORT, LATCHED, RELIABLE } from '../../src/ros/transport/qos.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { getLoadErrors, registry, types } from '../support/trees.ts';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));

const BOOL = 'std_msgs/msg/Bool';
const BATTERY_STATE = 'sensor_msgs/msg/BatteryState';
const createFlagXml = (id, ports = '') => `<${id} topic_name="flag" type="${BOOL}" test="msg.data" ${ports}/>`;
const createBatteryXml = (script, ports = '') =>
  `<TopicCondition topic_name="battery" type="${BATTERY_STATE}" test="${script}" ${ports}/>`;

/** Starts an executor with a <Count/> condition, which increments `counter.tickCount`. */
function startCountingExecutor(parameters = {}) {
  const counter = { tickCount: 0 };
  const registerNodes = (bt) => bt.condition({ id: 'Count', check: () => ++counter.tickCount > 0 });
  return {
    counter,
    ...testNetwork.startExecutor({ registry: registerPlugin(registry, registerNodes), ...parameters }),
  };
}

describe.each([
  ['best-effort', BEST_EFFORT],
  ['reliable', RELIABLE],
  ['latched', LATCHED],
])('a %s publisher', (_, qos) => {
  test.each([0, 2000])('that appears after %i ms is received without a qos port', (delayMs) => {
    const startPublisher = () =>
      testNetwork.createPublisher('flag', BOOL, qos).publishEvery(500, () => ({ data: true }));
    if (delayMs === 0) startPublisher();
    else testNetwork.clock.schedule(delayMs, startPublisher);
    expect(testNetwork.startExecutor().run(createFlagXml('TopicCondition')).endStatus).toBe('succeeded');
  });

  test.each([
    ['reliable', RELIABLE],
    ['latched', LATCHED],
  ])('that starts after a %s publisher is also received', (_name, firstQos) => {
    testNetwork.createPublisher('flag', BOOL, firstQos).publishEvery(500, () => ({ data: false }));
    const goal = testNetwork.startExecutor().send(createFlagXml('WaitForTopic'));
    testNetwork.advance(3000);
    testNetwork.createPublisher('flag', BOOL, qos).publishEvery(500, () => ({ data: true }));
    expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeLessThan(600);
  });
});

test('a latched message from before the run is available to the first tick and to later runs while its publisher exists', () => {
  const { publish, node } = testNetwork.createPublisher('flag', BOOL, LATCHED);
  publish({ data: true });
  const { run } = testNetwork.startExecutor();
  const statuses = [0, 30_000, 600_000].map(
    (delayMs) => (testNetwork.advance(delayMs), run(createFlagXml('TopicCondition'), 100).endStatus),
  );
  expect(statuses).toEqual(['succeeded', 'succeeded', 'succeeded']);
  void node.close();
  testNetwork.advance(6000);
  expect(run(createFlagXml('TopicCondition')).result.return_message).toContain('its publisher no longer exists');
});

test.each([
  ['IsOk', createBatteryXml('msg.percentage > 0.2')],
  ['not IsLow', `<Inverter>${createBatteryXml('msg.percentage &lt; 0.2')}</Inverter>`],
])('%s is steady on a 1 Hz topic under a 100 Hz tick, and stops the run when the topic is stale', (_, conditionXml) => {
  const stopPublishing = testNetwork
    .createPublisher('battery', BATTERY_STATE)
    .publishEvery(1000, () => ({ percentage: 0.9 }));
  testNetwork.startActionServer('work');
  const goal = testNetwork
    .startExecutor({ tick_rate: 100 })
    .send(
      `<Fallback><ReactiveSequence>${conditionXml}${createActionXml('work')}</ReactiveSequence><AlwaysSuccess/></Fallback>`,
    );
  testNetwork.advance(20_010);
  expect(testNetwork.trace).toEqual(['work goal']);
  stopPublishing();
  expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(5000, -2);
  expect([
    goal.endStatus,
    testNetwork.trace.at(-1),
    goal.result.failures.filter(({ decisive }) => decisive),
  ]).toMatchObject(['aborted', 'work canceled', [{ reason: 'stale' }]]);
  expect(goal.result.return_message).toMatch(
    /\/battery for more than 5 s: its publisher has stopped publishing. Start its publisher/,
  );
});

test.each([
  ['it has no publisher. Did you mean "/flags"?', () => testNetwork.createPublisher('flags', BOOL), ''],
  [
    'its publisher sends std_msgs/msg/String, not std_msgs/msg/Bool',
    () => testNetwork.createPublisher('flag', 'std_msgs/msg/String'),
    '',
  ],
  ['its publisher has not published a message', () => testNetwork.createPublisher('flag', BOOL), ''],
  [
    'its publisher is best-effort, and the qos port requires reliable',
    () => testNetwork.createPublisher('flag', BOOL, BEST_EFFORT).publishEvery(100, () => ({})),
    'qos="reliable"',
  ],
])('with no data the run waits 5 s, then reports: %s', (cause, setUpPublisher, ports) => {
  setUpPublisher();
  const goal = testNetwork.startExecutor().send(createFlagXml('TopicCondition', ports));
  expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(5000, -3);
  expect(goal.result.failures).toMatchObject([{ reason: 'no data', message: expect.stringContaining(cause) }]);
});

test.each([
  ['FAILURE', 'FAILURE'],
  ['success', 'SUCCESS'],
])('if_no_data="%s" returns that status when there is no data', (noDataResult, status) => {
  const { blackboard } = testNetwork
    .startExecutor()
    .run(
      createFlagXml(
        'TopicCondition',
        `if_no_data="${noDataResult}" _onSuccess="result := 'SUCCESS'" _onFailure="result := 'FAILURE'"`,
      ),
      1100,
    );
  expect(blackboard.result).toBe(status);
});

test('the failure reason changes from "no data" to "false" when false messages follow a period without data', () => {
  const conditionXml = createFlagXml('TopicCondition', 'if_no_data="FAILURE"');
  const goal = testNetwork
    .startExecutor()
    .send(`<ReactiveSequence><Inverter>${conditionXml}</Inverter><Sleep msec="4000"/></ReactiveSequence>`);
  testNetwork.advance(2000);
  testNetwork.createPublisher('flag', BOOL).publishEvery(10, () => ({ data: false }));
  testNetwork.advanceUntil(() => goal.endStatus);
  expect(goal.result.failures).toMatchObject([
    { reason: 'no data', message: expect.stringContaining('/flag') },
    { reason: 'false', message: 'msg.data (msg.data = false)' },
  ]);
});

test.each([
  ['msg.percentage > 0.2', 'msg.percentage is NaN'],
  ['!(msg.percentage &lt; 0.2)', 'msg.percentage is NaN'],
  ['msg.percentage', 'msg.percentage is NaN'],
  ['min(msg.cell_voltage) > 3', 'min(msg.cell_voltage) is NaN'],
  ['msg.cell_voltage[0] > 3', 'there is no item 0'],
])('%s has no data if the field is NaN or missing', (script, message) => {
  testNetwork.createPublisher('battery', BATTERY_STATE, LATCHED).publish({ percentage: NaN });
  const { result } = testNetwork.startExecutor().run(`<ForceSuccess>${createBatteryXml(script)}</ForceSuccess>`);
  expect([result.node_status, result.failures]).toMatchObject([
    'FAILURE',
    [{ reason: 'no data', message: expect.stringContaining(message) }],
  ]);
});

test("a test reads its type's constants and the blackboard, and its failure lists the operand values", () => {
  testNetwork
    .createPublisher('battery', BATTERY_STATE, LATCHED)
    .publish({ percentage: 0.15, current: NaN, power_supply_status: 'POWER_SUPPLY_STATUS_CHARGING' });
  const tree_xml = `<Sequence>${createBatteryXml('msg.power_supply_status == POWER_SUPPLY_STATUS_CHARGING', 'message="{message}"')}${createBatteryXml('msg.percentage > {threshold}')}</Sequence>`;
  const { result, blackboard } = testNetwork.startExecutor().run({ tree_xml, payload: 'threshold: 0.2' });
  expect(result.failures).toMatchObject([
    { reason: 'false', message: 'msg.percentage > {threshold} (msg.percentage = 0.15, {threshold} = 0.2)' },
  ]);
  expect(blackboard.message.current).toBeNaN();
});

test.each([
  ['msg.percentge > 0', 'has no field "percentge". Did you mean "percentage"?'],
  ['msg.voltage.x', 'voltage has no fields'],
  ['msg.cell_voltage.x', 'cell_voltage is a list, so it requires an index'],
  ['msg.voltage[0]', 'voltage is not a list'],
  ['level = 1', 'To compare, write "=="'],
])('the test %s is a load error', (script, message) => {
  expect(getLoadErrors(createBatteryXml(script))).toEqual([expect.stringContaining(message)]);
});

test('a guard halts its action on the message, not on the timer, and an unchanged test result causes no tick', () => {
  let data = true;
  testNetwork.createPublisher('flag', BOOL).publishEvery(1, () => ({ data }));
  testNetwork.startActionServer('work');
  const { send, counter } = startCountingExecutor({ tick_rate: 1 });
  send(`<ReactiveSequence><Count/>${createFlagXml('TopicCondition')}${createActionXml('work')}</ReactiveSequence>`);
  testNetwork.advance(2500);
  expect(counter.tickCount).toBe(3);
  data = false;
  testNetwork.advance(3);
  expect(testNetwork.trace).toContain('work cancel');
});

test('an unlimited Retry of a false condition has a bounded tick rate, receives the next message, and can be cancelled', () => {
  const { publish } = testNetwork.createPublisher('flag', BOOL, LATCHED);
  publish({ data: false });
  const { send, counter } = startCountingExecutor();
  const xml = `<RetryUntilSuccessful num_attempts="-1"><Sequence><Count/>${createFlagXml('TopicCondition')}</Sequence></RetryUntilSuccessful>`;
  const firstGoal = send(xml);
  testNetwork.advance(1000);
  expect(counter.tickCount).toBeLessThan(5000);
  firstGoal.cancel();
  expect(testNetwork.advanceUntil(() => firstGoal.endStatus)).toBeLessThan(10);
  const secondGoal = send(xml);
  testNetwork.advance(1010);
  publish({ data: true });
  expect([testNetwork.advanceUntil(() => secondGoal.endStatus) < 10, secondGoal.endStatus]).toEqual([
    true,
    'succeeded',
  ]);
});

test('TopicMonitor is RUNNING while its test passes, then fails', () => {
  const { publish } = testNetwork.createPublisher('flag', BOOL, LATCHED);
  publish({ data: true });
  const goal = testNetwork.startExecutor().send(createFlagXml('TopicMonitor'));
  testNetwork.advance(10_000);
  publish({ data: false });
  expect([goal.endStatus, testNetwork.advanceUntil(() => goal.endStatus) < 10, goal.endStatus]).toEqual([
    undefined,
    true,
    'aborted',
  ]);
});

test('WaitForTopic ignores a message from before its start, and detects a passing message between two ticks', () => {
  const { publish } = testNetwork.createPublisher('flag', BOOL, LATCHED);
  publish({ data: true });
  const goal = testNetwork
    .startExecutor()
    .send(`<Delay delay_msec="100">${createFlagXml('WaitForTopic', 'message="{message}"')}</Delay>`);
  testNetwork.advance(60_000);
  expect(goal.endStatus).toBeUndefined();
  [false, true, false].forEach((data) => publish({ data }));
  testNetwork.advance(5);
  expect(goal.blackboard).toEqual({ message: { data: true } });
});

test.each([
  ['at the start of the run', createFlagXml('WaitForTopic')],
  [
    'during the run',
    `<Sequence><Script code="name := 'flag'"/><WaitForTopic topic_name="{name}" type="${BOOL}"/></Sequence>`,
  ],
])('WaitForTopic ignores an earlier latched message on a subscription that is created %s', (_title, xml) => {
  const { publish } = testNetwork.createPublisher('flag', BOOL, LATCHED);
  publish({ data: true });
  testNetwork.advance(1000);
  const goal = testNetwork.startExecutor().send(xml);
  testNetwork.advance(60_000);
  expect(goal.endStatus).toBeUndefined();
  expect(testNetwork.logs.filter((line) => line.includes('To accept it, set qos="latched"'))).toHaveLength(1);
  publish({ data: true });
  testNetwork.advance(5);
  expect(goal.endStatus).toBe('succeeded');
});

test('WaitForTopic with qos="latched" accepts an earlier latched message once in each run', () => {
  const { publish } = testNetwork.createPublisher('flag', BOOL, LATCHED);
  publish({ data: true });
  testNetwork.advance(60_000);
  const executor = testNetwork.startExecutor();
  const waitXml = createFlagXml('WaitForTopic', 'qos="latched"');
  for (let runIndex = 0; runIndex < 2; runIndex++) {
    const singleWait = executor.send(waitXml);
    testNetwork.advance(1000);
    expect(singleWait.endStatus).toBe('succeeded');
  }
  const twoWaits = executor.send(`<Repeat num_cycles="2">${waitXml}</Repeat>`);
  testNetwork.advance(10_000);
  expect(twoWaits.endStatus).toBeUndefined();
  publish({ data: true });
  testNetwork.advance(5);
  expect(twoWaits.endStatus).toBe('succeeded');
});

test('WaitForTopic with qos="latched" accepts a stored message that is received before its publisher is listed', () => {
  testNetwork.createPublisher('flag', BOOL, LATCHED).publish({ data: true });
  testNetwork.advance(60_000);
  const { transport, send } = testNetwork.startExecutor();
  const getPublishers = transport.getPublishers.bind(transport);
  transport.getPublishers = () => [];
  const goal = send(createFlagXml('WaitForTopic', 'qos="latched"'));
  testNetwork.advance(50);
  transport.getPublishers = getPublishers;
  testNetwork.advance(3000);
  expect(goal.endStatus).toBe('succeeded');
});

test.each([100, 60_000])(
  'WaitForTopic accepts the latched message of a publisher that starts %i ms after it',
  (delayMs) => {
    const goal = testNetwork.startExecutor().send(createFlagXml('WaitForTopic', 'qos="latched"'));
    testNetwork.advance(delayMs);
    testNetwork.createPublisher('flag', BOOL, LATCHED).publish({ data: true });
    testNetwork.advance(500);
    expect(goal.endStatus).toBe('succeeded');
  },
);

test.each([
  ['FAILURE', 'aborted'],
  ['SUCCESS', 'succeeded'],
])('WaitForTopic with if_no_data="%s" completes after max_age', (noDataResult, expectedStatus) => {
  const goal = testNetwork
    .startExecutor()
    .send(createFlagXml('WaitForTopic', `if_no_data="${noDataResult}" max_age="2"`));
  expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(2000, -3);
  expect(goal.endStatus).toBe(expectedStatus);
});

test.each(['TopicCondition', 'WaitForTopic'])('an error in the test of %s stops the run', (id) => {
  let data = false;
  testNetwork.createPublisher('flag', BOOL).publishEvery(7, () => ({ data }));
  const goal = testNetwork
    .startExecutor()
    .send(`<Retry num_attempts="-1"><${id} topic_name="flag" type="${BOOL}" test="msg.data ? missing : 0"/></Retry>`);
  testNetwork.advance(100);
  data = true;
  testNetwork.advance(15);
  expect(goal.result.return_message).toContain('no "missing"');
});

test('a condition waits for the first message of a topic whose name is written during the run', () => {
  testNetwork.createPublisher('flag', BOOL).publishEvery(1000, () => ({ data: true }));
  const goal = testNetwork
    .startExecutor()
    .run(`<Sequence><Script code="name := 'flag'"/><TopicCondition topic_name="{name}" type="${BOOL}"/></Sequence>`);
  expect(goal.endStatus).toBe('succeeded');
});

test('two consecutive WaitForTopic nodes require two messages', () => {
  const { publish } = testNetwork.createPublisher('flag', BOOL);
  const goal = testNetwork
    .startExecutor()
    .send(`<Sequence>${createFlagXml('WaitForTopic')}${createFlagXml('WaitForTopic')}</Sequence>`);
  const statuses = [1, 2].map(
    () => (testNetwork.advance(100), publish({ data: true }), testNetwork.advance(100), goal.endStatus),
  );
  expect(statuses).toEqual([undefined, 'succeeded']);
});

describe('RosPublish', () => {
  const STRING = 'std_msgs/msg/String';
  const createPublishXml = (ports) => `<RosPublish topic_name="speech" type="${STRING}" ${ports}/>`;

  test('is not delayed by a goal that is being cancelled', () => {
    testNetwork.startActionServer('work', { cancelDelayMs: Infinity });
    const messages = testNetwork.recordMessages('speech', STRING);
    testNetwork
      .startExecutor()
      .send(
        `<Fallback><Timeout msec="100">${createActionXml('work')}</Timeout>${createPublishXml('message="data: Hilfe, {name} 救命"')}</Fallback>`,
      );
    testNetwork.advance(310);
    expect(messages).toEqual([{ data: 'Hilfe, {name} 救命' }]);
  });

  test('waits for a new publisher to discover a subscriber', () => {
    const goal = testNetwork
      .startExecutor()
      .send(`<Sequence><Script code="name := 'speech'"/><RosPublish topic_name="{name}" type="${STRING}"/></Sequence>`);
    testNetwork.advance(200);
    const messages = testNetwork.recordMessages('speech', STRING);
    testNetwork.advanceUntil(() => goal.endStatus);
    expect(messages).toHaveLength(1);
  });

  test('waits for existing subscribers to discover the publisher, only in the first run', () => {
    const messages = testNetwork.recordMessages('speech', STRING);
    const { send } = testNetwork.startExecutor();
    const delaysMs = [1, 2].map(
      (expectedCount) => (
        send(createPublishXml('')),
        testNetwork.advanceUntil(() => messages.length === expectedCount)
      ),
    );
    expect(delaysMs).toEqual([205, 5]);
  });

  test('retains a latched message for ten minutes after the run', () => {
    testNetwork.startExecutor().run(createPublishXml('qos="latched" message="{data: hi}"'));
    testNetwork.advance(600_000);
    const messages = testNetwork.recordMessages('speech', STRING, LATCHED);
    testNetwork.advance(5);
    expect(messages).toEqual([{ data: 'hi' }]);
  });

  test('fails on a value with an unknown field', () => {
    expect(
      testNetwork
        .startExecutor()
        .run({ tree_xml: createPublishXml('message="{message}"'), payload: 'message: {dta: x}' }).result.failures,
    ).toMatchObject([{ reason: 'invalid message' }]);
  });
});

describe('RosService', () => {
  const type = types.getServiceType('std_srvs/srv/SetBool');
  const createCallXml = (ports) => `<RosService service_name="set" type="${type.name}" error="{error}" ${ports}/>`;
  const startServer = (delayMs) =>
    testNetwork.createNode().createService('set', type, (request, respond) => {
      testNetwork.clock.schedule(delayMs, () =>
        respond(type.response.encode({ success: type.request.decode(request).data, message: 'server message' })),
      );
    });

  test('succeeds when the response passes its test, with a server that starts late', () => {
    testNetwork.clock.schedule(2000, () => startServer(10));
    expect(
      testNetwork
        .startExecutor()
        .run(createCallXml('request="{data: True}" test="response.success" response="{response}"')).blackboard,
    ).toMatchObject({ response: { success: true }, error: { reason: '' } });
  });

  test.each([
    [
      'false',
      'response.success (response.success = false) from /set: server message',
      () => startServer(10),
      'test="response.success"',
    ],
    ['timed out', '/set did not respond within 5 s', () => startServer(Infinity), ''],
    ['unavailable', 'no std_srvs/srv/SetBool server appeared at /set within 1 s', () => {}, 'server_timeout="1"'],
    [
      'invalid message',
      'the blackboard has no "x": nothing has written it yet',
      () => startServer(10),
      'request="{data: {x}}"',
    ],
  ])('fails with the reason %s', (reason, message, setUpServer, ports) => {
    setUpServer();
    expect(testNetwork.startExecutor().run(createCallXml(ports)).blackboard.error).toEqual({
      reason,
      message,
      code: 0,
    });
  });

  test('ignores the response to a call that was halted', () => {
    startServer(200);
    const { blackboard } = testNetwork
      .startExecutor()
      .run(
        `<Fallback><Timeout msec="100">${createCallXml('response="{response}"')}</Timeout><Sleep msec="500"/></Fallback>`,
      );
    expect(blackboard).toEqual({});
  });
});

describe('under use_sim_time', () => {
  function startSimTimeExecutor() {
    const simClockState = { now: 5_000_000, speed: 1 };
    testNetwork
      .createPublisher('/clock', 'rosgraph_msgs/msg/Clock', BEST_EFFORT)
      .publishEvery(10, () => ({ clock: toStamp((simClockState.now += 10 * simClockState.speed)) }));
    return { simClockState, ...testNetwork.startExecutor({ use_sim_time: true }) };
  }

  describe.each([
    ['Sleep', '<Sleep msec="10000"/>'],
    ['Delay', '<Delay delay_msec="10000"><AlwaysSuccess/></Delay>'],
    ['Timeout', '<Timeout msec="10000"><Sleep msec="99999"/></Timeout>'],
  ])('%s', (_, xml) => {
    test('follows /clock through a pause, a backward jump and a tenfold speed', () => {
      const { simClockState, send } = startSimTimeExecutor();
      const goal = send(xml);
      testNetwork.advance(2000);
      simClockState.speed = 0;
      testNetwork.advance(60_000);
      Object.assign(simClockState, { now: 0, speed: 10 });
      expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(800, -2);
    });
  });

  test('a pause makes no topic stale, and a cancel works during it', () => {
    const { simClockState, send } = startSimTimeExecutor();
    const stopPublishing = testNetwork.createPublisher('flag', BOOL).publishEvery(100, () => ({ data: true }));
    testNetwork.startActionServer('work');
    const goal = send(`<Parallel>${createFlagXml('TopicMonitor')}${createActionXml('work')}</Parallel>`);
    testNetwork.advance(1000);
    simClockState.speed = 0;
    stopPublishing();
    testNetwork.advance(60_000);
    goal.cancel();
    testNetwork.advance(10);
    expect([goal.endStatus, testNetwork.trace.at(-1)]).toEqual(['canceled', 'work canceled']);
  });
});

test('endpoints are closed one minute after their last run', () => {
  testNetwork.createPublisher('flag', BOOL, LATCHED).publish({ data: true });
  testNetwork.startExecutor().run(createFlagXml('TopicCondition'));
  expect(testNetwork.network.subscriptions.getEndpoints('/flag')).toHaveLength(1);
  testNetwork.advance(61_000);
  expect(testNetwork.network.subscriptions.getEndpoints('/flag')).toHaveLength(0);
});

test.each([
  ['publishes nothing', false, 'aborted'],
  ['publishes the same message', true, undefined],
])('a latched message expires with its publisher, when the replacement %s', (_, shouldPublish, expectedStatus) => {
  const startPublisher = () =>
    testNetwork.createPublisher('safe', 'std_msgs/msg/Bool', { isReliable: true, isLatched: true, depth: 1 });
  const firstPublisher = startPublisher();
  firstPublisher.publish({ data: true });
  const goal = testNetwork
    .startExecutor()
    .send('<TopicMonitor topic_name="safe" type="std_msgs/msg/Bool" test="msg.data"/>');
  testNetwork.advance(6000);
  firstPublisher.node.kill();
  const secondPublisher = startPublisher();
  if (shouldPublish) secondPublisher.publish({ data: true });
  testNetwork.advance(11_000);
  expect([goal.endStatus, goal.result?.failures[0].reason]).toEqual([expectedStatus, expectedStatus && 'stale']);
});
