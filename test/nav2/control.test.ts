import { createTestTree, types } from '../support/trees.ts';
import { createNav2Fixture } from './fixture.ts';

test('NonblockingSequence ticks every child until all succeed in one tick, or one fails', () => {
  const xml = '<NonblockingSequence><A/><B/></NonblockingSequence>';
  expect(
    createTestTree(xml, { A: 'RUNNING SUCCESS SUCCESS FAILURE', B: 'SUCCESS SUCCESS RUNNING' }).runTicks(4),
  ).toEqual([
    'RUNNING: tick A, tick B',
    'SUCCESS: tick A, tick B',
    'RUNNING: tick A, tick B',
    'FAILURE: tick A, halt B',
  ]);
});

test('PersistentSequence resumes after a halt, follows its entry, and resets it on completion', () => {
  const xml = '<PersistentSequence current_child_idx="{index}"><A/><B/><C/></PersistentSequence>';
  const { board, tick, halt } = createTestTree(xml, { A: 'SUCCESS', B: 'RUNNING', C: 'SUCCESS' });
  board.set('index', 0);
  expect([tick(), halt(), tick()]).toEqual(['RUNNING: tick A, tick B', 'halt B', 'RUNNING: tick B']);
  board.set('index', 2);
  expect([tick(), board.get('index')]).toEqual(['SUCCESS: halt B, tick C', 0]);
});

test('SingleTrigger runs its child once in each execution of its parent', () => {
  const xml = '<PipelineSequence><SingleTrigger><A/></SingleTrigger><B/></PipelineSequence>';
  expect(createTestTree(xml, { A: 'RUNNING SUCCESS', B: 'RUNNING' }).runTicks(4)).toEqual([
    'RUNNING: tick A',
    'RUNNING: tick A, tick B',
    'FAILURE: halt B',
    'RUNNING: tick A, tick B',
  ]);
});

test.each([
  ['0', 'FAILURE'],
  ['0.5', 'SUCCESS'],
])('RecoveryNode with reset_distance="%s" returns %s for a task that fails after each metre', (distance, status) => {
  const taskXml =
    '<Sequence><DriveOnHeading dist_to_travel="1" speed="1"/><ScriptCondition code="attempts == 3"/></Sequence>';
  const recoveryXml = '<Script code="attempts += 1; counts := counts .. retry_count"/>';
  const xml = `<RecoveryNode reset_distance="${distance}" retry_count="{retry_count}">${taskXml}${recoveryXml}</RecoveryNode>`;
  expect(createNav2Fixture().run(xml, { attempts: 0, counts: 'n' })).toMatchObject({
    status,
    blackboard: { counts: status === 'SUCCESS' ? 'n000' : 'n0' },
  });
});

test('PauseResumeController halts its first child on a pause, and runs the transition children', () => {
  const { testNetwork, sendGoal, waitForResult } = createNav2Fixture(false);
  const createTraceXml = (text: string): string => `<Script code="trace := trace .. ' ${text}'"/>`;
  const createSleepXml = (text: string): string => `<Sequence>${createTraceXml(text)}<Sleep msec="1000"/></Sequence>`;
  const childrenXml =
    createSleepXml('work') + createSleepXml('paused') + createTraceXml('pausing') + createTraceXml('resuming');
  const goal = sendGoal(
    `<PauseResumeController pause_service_name="pause" resume_service_name="resume">${childrenXml}</PauseResumeController>`,
    { trace: 'start' },
  );
  const type = types.getServiceType('std_srvs/srv/Trigger');
  const responses = [];
  for (const name of ['resume', 'pause', 'pause', 'resume']) {
    testNetwork.advance(200);
    const client = testNetwork.createNode().createServiceClient(name, type);
    client.call(type.request.encode({}), (response) => responses.push(type.response.decode(response).success));
  }
  expect(waitForResult(goal)).toMatchObject({
    status: 'SUCCESS',
    blackboard: { trace: 'start work pausing paused resuming work' },
  });
  expect(responses).toEqual([false, true, false, true]);
  expect(testNetwork.createNode().createServiceClient('pause', type).isReady()).toBe(false);
});

test('Log writes at its level, and needs no ROS session', () => {
  const xml =
    '<Sequence><Log level="WARN" message="low"/><Log message="{count}"/><Log level="DEBUG" message="hidden"/></Sequence>';
  const { testNetwork, run } = createNav2Fixture(false);
  run(xml, { count: 42 });
  expect(testNetwork.logs.filter((line) => /low|42|hidden/.test(line))).toEqual(['warn: low', 'info: 42']);
  expect(createTestTree('<Log message="text"/>').tick()).toBe('SUCCESS');
});
