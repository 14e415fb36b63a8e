import { registerPlugin } from '../../src/library/plugins.ts';
import { startServiceCall, startServiceServer } from '../support/services.ts';
import { createActionXml, FIBONACCI, TestNetwork } from '../support/test-network.ts';
import { registry } from '../support/trees.ts';

const BOOL = 'std_msgs/msg/Bool';
const TRIGGER = 'std_srvs/srv/Trigger';
const WORK_XML = createActionXml('work');

let network;
beforeEach(() => (network = new TestNetwork()));

function callTrigger(name) {
  const call = startServiceCall(network, `/bt_executor/${name}`);
  network.advanceUntil(() => call.response);
  return call.response;
}

function startRun(xml, parameters = {}) {
  const executor = network.startExecutor(parameters);
  const goal = executor.send(xml);
  network.advanceUntil(() => network.trace.length > 0);
  network.advance(100);
  return { ...executor, goal };
}

async function advanceWithPromises(durationMs) {
  for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += 10) {
    network.advance(10);
    for (let index = 0; index < 10; index++) await undefined;
  }
}

test('a pause responds when the goal has stopped, and a resume repeats only the interrupted leaf', () => {
  network.startActionServer('first', { durationMs: 10 });
  const { goals } = network.startActionServer('work', { cancelDelayMs: 500, durationMs: 2000 });
  const { goal } = startRun(
    `<Sequence>${createActionXml('first')}<RetryUntilSuccessful num_attempts="1">
      ${createActionXml('work', '_onHalted="haltCount := 1"')}</RetryUntilSuccessful></Sequence>`,
  );
  expect(callTrigger('pause')).toEqual({ success: true, message: expect.stringContaining('is paused.') });
  expect(goals[0].endStatus).toBe('canceled');
  network.advance(60_000);
  expect(network.trace.splice(0)).toEqual([
    'first goal',
    'first succeeded',
    'work goal',
    'work cancel',
    'work canceled',
  ]);
  expect(callTrigger('resume').success).toBe(true);
  network.advanceUntil(() => goal.endStatus);
  expect([goal.endStatus, goal.blackboard, network.trace]).toEqual(['succeeded', {}, ['work goal', 'work succeeded']]);
});

test('a goal that succeeds while it is being cancelled is not repeated', () => {
  network.startActionServer('work', { cancelDelayMs: 500, durationMs: 300, result: { sequence: [7] } });
  const { goal } = startRun(createActionXml('work', 'result="{result}"'));
  callTrigger('pause');
  callTrigger('resume');
  network.advanceUntil(() => goal.endStatus);
  expect(goal.blackboard).toEqual({ result: { sequence: [7] } });
  expect(network.trace).toEqual(['work goal', 'work cancel', 'work succeeded']);
});

test('a goal that cannot be cancelled fails the pause request, and is awaited instead of duplicated after a resume', () => {
  network.startActionServer('work', { isCancellable: false, durationMs: 30_000 });
  const { goal } = startRun(WORK_XML);
  expect(callTrigger('pause')).toEqual({
    success: false,
    message: expect.stringContaining('is not confirmed stopped'),
  });
  callTrigger('resume');
  network.advanceUntil(() => goal.endStatus);
  expect([goal.endStatus, network.trace.filter((line) => line !== 'work cancel')]).toEqual([
    'succeeded',
    ['work goal', 'work succeeded'],
  ]);
});

test('a pause does not count towards a Timeout or now()', () => {
  network.startActionServer('work');
  const { goal } = startRun(`<Timeout msec="1000" _post="elapsed := now()">${WORK_XML}</Timeout>`);
  callTrigger('pause');
  network.advance(60_000);
  callTrigger('resume');
  expect(network.advanceUntil(() => goal.endStatus)).toBeCloseTo(900, -2);
  expect(goal.blackboard.elapsed).toBeCloseTo(1, 1);
});

describe('a guard on a topic', () => {
  const startGuardedRun = () => {
    network.startActionServer('work');
    const publisher = network.createPublisher('safe', BOOL);
    const stopPublishing = publisher.publishEvery(20, () => ({ data: true }));
    const guardXml = `<TopicCondition topic_name="safe" type="${BOOL}" test="msg.data" max_age="1" if_no_data="FAILURE"/>`;
    const { goal } = startRun(`<ReactiveSequence>${guardXml}${WORK_XML}</ReactiveSequence>`);
    callTrigger('pause');
    stopPublishing();
    network.trace.length = 0;
    return { goal, publisher };
  };

  test.each([
    [[false], 'aborted', []],
    [[false, true], undefined, ['work goal']],
    [[false, true, false], 'aborted', []],
  ])('tests only the last of the messages %j of the pause', (values, expectedEndStatus, expectedTrace) => {
    const { goal, publisher } = startGuardedRun();
    for (const data of values) publisher.publish({ data });
    network.advance(10);
    callTrigger('resume');
    network.advance(100);
    expect([goal.endStatus, network.trace]).toEqual([expectedEndStatus, expectedTrace]);
  });

  test('includes the pause in the age of a message', () => {
    const { goal } = startGuardedRun();
    network.advance(2000);
    callTrigger('resume');
    network.advance(100);
    expect([goal.result.failures[0].reason, network.trace]).toEqual(['stale', []]);
  });
});

test.each([
  [true, ['work goal']],
  [false, []],
])('after a resume, a goal waits for the response %s of a guard that calls a service', (isValid, expectedTrace) => {
  network.startActionServer('work');
  let response = { is_valid: true };
  startServiceServer(network, 'is_path_valid', 'nav2_msgs/srv/IsPathValid', () => response, 200);
  startRun({
    tree_xml: `<ReactiveSequence><IsPathValid path="{path}"/>${WORK_XML}</ReactiveSequence>`,
    payload: '{path: {poses: []}}',
  });
  network.advanceUntil(() => network.trace.includes('work goal'));
  callTrigger('pause');
  network.advance(1000);
  response = { is_valid: isValid };
  network.trace.length = 0;
  const getGoalTrace = () => network.trace.filter((line) => line.startsWith('work'));
  callTrigger('resume');
  network.advance(150);
  expect(getGoalTrace()).toEqual([]);
  network.advance(150);
  expect(getGoalTrace()).toEqual(expectedTrace);
});

test('a service request that has been sent is not repeated', () => {
  startServiceServer(network, 'open', TRIGGER, () => ({ success: true }), 500);
  const { goal } = startRun(`<RosService service_name="open" type="${TRIGGER}"/>`);
  callTrigger('pause');
  network.advance(1000);
  callTrigger('resume');
  network.advanceUntil(() => goal.endStatus);
  expect([goal.endStatus, network.trace]).toEqual(['succeeded', ['open request']]);
});

test("a plug-in's goal is cancelled and sent again, and its finished goal is not", async () => {
  network.startActionServer('first', { durationMs: 10 });
  network.startActionServer('work', { durationMs: 1000 });
  const plugin = (bt) =>
    bt.action({
      id: 'Both',
      ports: { first: bt.ros.action('first', FIBONACCI), work: bt.ros.action('work', FIBONACCI) },
      async run({ first: firstAction, work: workAction }) {
        await firstAction.send();
        await workAction.send();
      },
    });
  const { goal } = startRun('<Both/>', { registry: registerPlugin(registry, plugin) });
  await advanceWithPromises(200);
  callTrigger('pause');
  callTrigger('resume');
  await advanceWithPromises(1500);
  expect([goal.endStatus, network.trace.join()]).toEqual([
    'succeeded',
    'first goal,first succeeded,work goal,work cancel,work canceled,work goal,work succeeded',
  ]);
});

test('a plug-in action that has sent no request is aborted, and starts again', () => {
  const plugin = (bt) =>
    bt.action({
      id: 'Motor',
      ports: {},
      run(_, { signal }) {
        network.trace.push('start');
        signal.addEventListener('abort', () => network.trace.push('abort'));
        return new Promise(() => {});
      },
    });
  startRun('<Motor/>', { registry: registerPlugin(registry, plugin) });
  callTrigger('pause');
  expect(network.trace).toEqual(['start', 'abort']);
  callTrigger('resume');
  expect(network.trace).toEqual(['start', 'abort', 'start']);
});

describe('a paused run', () => {
  const startPausedRun = (parameters = {}) => {
    network.startActionServer('work');
    const run = startRun(createActionXml('work', '_onHalted="haltCount := 1"'), parameters);
    callTrigger('pause');
    return run;
  };

  test('can be cancelled', () => {
    const { goal } = startPausedRun();
    goal.cancel();
    network.advanceUntil(() => goal.endStatus);
    expect([goal.endStatus, goal.blackboard]).toEqual(['canceled', { haltCount: 1 }]);
  });

  test('can be preempted', () => {
    const { goal, run } = startPausedRun();
    expect([run('<AlwaysSuccess/>').endStatus, goal.result.return_message]).toEqual([
      'succeeded',
      expect.stringContaining('was preempted'),
    ]);
  });

  test('ends at shutdown', () => {
    const { goal, node } = startPausedRun();
    void node.shutdown.start('was shut down');
    network.advanceUntil(() => goal.endStatus);
    expect(goal.result.return_message).toContain('was shut down');
  });

  test('is shown in the status and the feedback', () => {
    const statuses = network.recordMessages('/bt_executor/status', 'bt_executor/msg/TreeStatus');
    const { goal } = startPausedRun();
    network.advance(200);
    expect(statuses.at(-1)).toMatchObject({ status: 'RUNNING', is_paused: true, pause_reason: 'requested on ~/pause' });
    callTrigger('resume');
    network.advance(200);
    expect(statuses.at(-1)).toMatchObject({ status: 'RUNNING', is_paused: false, pause_reason: '' });
    expect(goal.feedback).toEqual(['work', 'paused: work', 'work']);
  });
});

test('an update of a paused run is used by the goal that the resume sends', () => {
  const { goals } = network.startActionServer('work');
  const xml = createActionXml('work', 'goal="{order: {count}}"');
  const { send } = startRun({ tree_xml: xml, payload: '{count: 1}' }, { on_new_goal: 'update' });
  callTrigger('pause');
  const update = send({ tree_xml: xml, payload: '{count: 2}' });
  network.advance(500);
  expect([goals.length, update.feedback]).toEqual([1, ['paused: work']]);
  callTrigger('resume');
  network.advance(50);
  expect(goals.map(({ request }) => request.order)).toEqual([1, 2]);
});

test('a pause during a tick takes effect before the goals of that tick are sent', () => {
  network.startActionServer('work');
  const observer = {
    createListener: () => (event) => event.type === 'transition' && node.scheduler.activeRun.pause('breakpoint'),
  };
  const { node, send } = network.startExecutor({ observers: [observer] });
  send(WORK_XML);
  network.advance(1000);
  expect(network.trace).toEqual([]);
  callTrigger('resume');
  network.advance(50);
  expect(network.trace).toEqual(['work goal']);
});

test('a pause without a run, and a resume of a run that is not paused, fail with the cause', () => {
  network.startActionServer('work');
  const { send } = network.startExecutor();
  expect(callTrigger('pause')).toEqual({ success: false, message: 'No tree is running.' });
  send(WORK_XML);
  network.advance(100);
  expect(callTrigger('resume')).toEqual({ success: false, message: expect.stringContaining('is not paused.') });
});
