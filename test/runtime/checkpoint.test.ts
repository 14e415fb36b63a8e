import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { jest } from '@jest/globals';
import { CheckpointFile } from '../../src/runtime/checkpoint/file.ts';
import { parseCheckpoint } from '../../src/runtime/checkpoint/format.ts';
import { CheckpointedExecutor } from '../support/checkpoints.ts';
import { startServiceServer } from '../support/services.ts';
import { createActionXml, FIBONACCI, TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml } from '../support/trees.ts';

const BOOL = 'std_msgs/msg/Bool';
const TRIGGER = 'std_srvs/srv/Trigger';
const TWO_STEPS_XML = `<Sequence>${createActionXml('first')}${createActionXml('second')}</Sequence>`;
const PUBLISH_XML = `<RosPublish topic_name="light" type="${BOOL}" message="{data: true}"/>`;

let executors;
beforeEach(() => (executors = []));
afterEach(async () => {
  jest.restoreAllMocks();
  for (const executor of executors) await executor.kill();
});

/** Starts an executor on a new network, whose goals run until the test finishes them. */
function startExecutor(bytes = undefined, parameters = {}) {
  const network = new TestNetwork();
  const [firstServer, secondServer] = ['first', 'second'].map((name) => network.startActionServer(name));
  const executor = Object.assign(new CheckpointedExecutor(network, bytes, parameters), {
    first: firstServer,
    second: secondServer,
  });
  executors.push(executor);
  return executor;
}

/** Starts `request`, and waits for the goal of `first`. */
async function startFirstStep(request = TWO_STEPS_XML, parameters = {}) {
  const executor = startExecutor(undefined, parameters);
  const goal = executor.send(request);
  await executor.advanceUntil(() => executor.first.goals.length > 0);
  await executor.advance(20);
  return Object.assign(executor, { goal });
}

async function startSecondStep(request = TWO_STEPS_XML, parameters = {}) {
  const executor = await startFirstStep(request, parameters);
  executor.first.goals[0].finish('succeeded');
  await executor.advanceUntil(() => executor.second.goals.length > 0);
  return executor;
}

/** Restores `bytes`, resumes, and returns the goals that are then sent. */
async function getResumedTrace(bytes, parameters = {}) {
  const executor = startExecutor(bytes, parameters);
  await executor.callService('resume');
  await executor.advance(100);
  return executor.network.trace;
}

const createWorkLibrary = (xml, files = {}) =>
  createTempDirectory({ 'work.xml': createFormat4Xml(createTreeXml('Work', xml)), ...files });

describe('after a restart', () => {
  test('the run is paused, also with autostart, and a client with the same goal receives its result', async () => {
    const parameters = { paths: [createWorkLibrary(TWO_STEPS_XML)], on_new_goal: 'reject' };
    const request = { target_tree: 'Work', payload: '{count: 1}' };
    const bytes = await (await startSecondStep(request, parameters)).kill();
    const executor = startExecutor(bytes, { ...parameters, autostart: 'Work' });
    const statuses = executor.network.recordMessages('/bt_executor/status', 'bt_executor/msg/TreeStatus');
    const otherGoal = executor.send({ ...request, payload: '{count: 2}' });
    const goal = executor.send(request);
    await executor.advance(2000);
    expect([executor.network.trace, goal.feedback, otherGoal.endStatus]).toEqual([[], ['paused: second'], 'aborted']);
    expect(statuses.at(-1)).toMatchObject({ is_paused: true, pause_reason: expect.stringContaining(executor.path) });
    expect(executor.network.logs).toContain(
      'warn: Work has an unfinished run. To continue it, call /bt_executor/resume.',
    );
    executor.second.options.durationMs = 10;
    await executor.callService('resume');
    await executor.advanceUntil(() => goal.endStatus);
    expect([goal.endStatus, goal.blackboard, executor.network.trace]).toEqual([
      'succeeded',
      { count: 1 },
      ['second goal', 'second succeeded'],
    ]);
  });

  test('another goal preempts the run, and the checkpoint is kept', async () => {
    const executor = startExecutor(await (await startSecondStep()).kill());
    const goal = executor.send('<AlwaysSuccess/>');
    await executor.advanceUntil(() => goal.endStatus);
    expect(executor.network.logs.join('\n')).toContain(`Its checkpoint is kept as ${executor.path}.preempted.`);
    expect(await getResumedTrace(readFileSync(`${executor.path}.preempted`))).toEqual(['second goal']);
  });

  test('a cancelled run is not restored', async () => {
    const executor = await startSecondStep();
    executor.goal.cancel();
    await executor.advanceUntil(() => executor.goal.endStatus);
    expect(await startExecutor(await executor.kill()).callService('resume')).toEqual({
      success: false,
      message: 'No tree is running.',
    });
  });

  test('a run whose root completed in the tick of a breakpoint is not run again', async () => {
    const executor = await startFirstStep(createActionXml('first'));
    const run = executor.node.scheduler.activeRun;
    run.tree.listen(({ type }) => type === 'transition' && run.pauseAtBreakpoint('breakpoint'));
    executor.first.goals[0].finish('succeeded');
    await executor.advance(50);
    expect(await getResumedTrace(await executor.kill())).toEqual([]);
    expect(executors.at(-1).network.logs.at(-1)).toMatch(/succeeded\.$/);
  });

  test('the finished nodes of a large tree keep their state', async () => {
    const incrementsXml = '<RunOnce then_skip="false"><Script code="count += 1"/></RunOnce>'.repeat(300);
    const request = {
      tree_xml: `<ReactiveSequence>${incrementsXml}${TWO_STEPS_XML}</ReactiveSequence>`,
      payload: 'count: 0',
    };
    const restoredExecutor = startExecutor(await (await startSecondStep(request)).kill());
    await restoredExecutor.callService('resume');
    await restoredExecutor.advance(100);
    const { board: blackboard } = restoredExecutor.node.scheduler.activeRun.tree;
    expect([blackboard.get('count'), restoredExecutor.network.trace]).toEqual([300, ['second goal']]);
  });

  test('a Timeout has the time that remained at the last record', async () => {
    const executor = await startFirstStep(`<Timeout msec="15000">${TWO_STEPS_XML}</Timeout>`);
    await executor.advance(12_000);
    const restoredExecutor = startExecutor(await executor.kill());
    await restoredExecutor.advance(1000);
    await restoredExecutor.callService('resume');
    await restoredExecutor.advance(3000);
    expect(restoredExecutor.network.trace).toEqual(['first goal']);
    await restoredExecutor.advance(2100);
    expect(restoredExecutor.network.trace).toContain('first canceled');
  });

  test('a write is still unconsumed for a node that was inactive when it happened', async () => {
    const xml = `<Repeat num_cycles="2"><Sequence>
      <SkipUnlessUpdated entry="{key}">${createActionXml('second')}</SkipUnlessUpdated>
      <Script code="other := 1"/>${createActionXml('first')}</Sequence></Repeat>`;
    const executor = await startFirstStep(xml);
    await executor.callService('set_blackboard', 'bt_executor/srv/SetBlackboard', { blackboard: 'key: 1' });
    const restoredExecutor = startExecutor(await executor.kill());
    restoredExecutor.first.options.durationMs = 10;
    await restoredExecutor.callService('resume');
    await restoredExecutor.advance(100);
    expect(restoredExecutor.network.trace).toEqual(['first goal', 'first succeeded', 'second goal']);
  });
});

test('a shutdown is not a halt, and retains a goal that succeeds while it is being cancelled', async () => {
  const executor = await startFirstStep(`<Sequence _onHalted="haltCount := 1">${TWO_STEPS_XML}</Sequence>`);
  executor.first.options.cancelDelayMs = 1000;
  void executor.node.shutdown.start('was shut down');
  await executor.advance(50);
  executor.first.goals[0].finish('succeeded');
  await executor.advanceUntil(() => executor.goal.endStatus);
  expect(executor.goal.result).toMatchObject({
    blackboard: '{}',
    return_message: expect.stringContaining(`was shut down, and can be resumed from ${executor.path}.`),
  });
  expect(await getResumedTrace(await executor.kill())).toEqual(['second goal']);
});

describe('while a write is pending', () => {
  const stallWrites = () => {
    const { promise, resolve } = Promise.withResolvers();
    const { appendBytes } = CheckpointFile.prototype;
    jest.spyOn(CheckpointFile.prototype, 'appendBytes').mockImplementation(async function (bytes) {
      await promise;
      await appendBytes.call(this, bytes);
    });
    return resolve;
  };

  test('goals, requests and messages wait, and a guard still cancels a running goal', async () => {
    const network = new TestNetwork();
    const [firstServer] = ['first', 'second', 'guarded'].map((name) => network.startActionServer(name));
    startServiceServer(network, 'open', TRIGGER, () => ({ success: true }));
    const messages = network.recordMessages('light', BOOL);
    let isSafe = true;
    network.createPublisher('safe', BOOL).publishEvery(10, () => ({ data: isSafe }));
    const executor = new CheckpointedExecutor(network);
    executors.push(executor);
    executor.send(`<ParallelAll>
      <ReactiveSequence><TopicCondition topic_name="safe" type="${BOOL}" test="msg.data"/>${createActionXml('guarded')}</ReactiveSequence>
      <Sequence>${createActionXml('first')}${PUBLISH_XML}
        <ParallelAll><RosService service_name="open" type="${TRIGGER}"/>${createActionXml('second')}</ParallelAll>
      </Sequence></ParallelAll>`);
    await executor.advanceUntil(() => firstServer.goals.length > 0);
    const continueWrites = stallWrites();
    firstServer.goals[0].finish('succeeded');
    network.trace.length = 0;
    network.advance(100);
    await new Promise(setImmediate);
    isSafe = false;
    network.advance(100);
    expect([network.trace.splice(0), messages.length]).toEqual([['guarded cancel', 'guarded canceled'], 0]);
    continueWrites();
    await executor.advance(30);
    expect([network.trace, messages.length]).toEqual([['open request', 'second goal'], 1]);
  });
});

test('ticks that change nothing durable write nothing, although they publish and a timer is running', async () => {
  const xml = `<ReactiveSequence>${PUBLISH_XML}<Script code="mode := 1"/><Timeout msec="60000">${TWO_STEPS_XML}</Timeout></ReactiveSequence>`;
  const executor = await startFirstStep(xml);
  const messages = executor.network.recordMessages('light', BOOL);
  const bytes = executor.readBytes();
  await executor.advance(5000);
  expect([messages.length, executor.readBytes()]).toEqual([100, bytes]);
});

test("a step's record is independent of the sizes of the tree, a loop's queue and an appended list", async () => {
  const measureStepBytes = async (size) => {
    const items = JSON.stringify(Array.from({ length: size }, (_, index) => index));
    const executor = await startFirstStep({
      tree_xml: `<Sequence><Sequence>${'<AlwaysSuccess/>'.repeat(size)}</Sequence><LoopInt queue="{items}" value="{item}">
        ${createActionXml('first', '_post="done := append(done, item)"')}</LoopInt></Sequence>`,
      payload: `{items: ${items}, done: ${items}}`,
    });
    const { length } = executor.readBytes();
    executor.first.goals[0].finish('succeeded');
    await executor.advanceUntil(() => executor.first.goals.length > 1);
    return executor.readBytes().length - length;
  };
  expect((await measureStepBytes(3000)) - (await measureStepBytes(3))).toBeLessThan(20);
});

test('the file is compacted, and keeps the latest state', async () => {
  const executor = await startSecondStep();
  for (const letter of 'abcdefghijklmnopqrst') {
    executor.node.scheduler.activeRun.writePayload({ text: letter.repeat(200_000) });
    await executor.node.scheduler.activeRun.checkpointWriter.saveState();
  }
  const bytes = await executor.kill();
  expect(bytes.length).toBeLessThan(1_600_000);
  expect(parseCheckpoint(bytes).state.entries.get('0/text')).toBe('t'.repeat(200_000));
  expect(await getResumedTrace(bytes)).toEqual(['second goal']);
});

describe('an invalid checkpoint', () => {
  const expectRefusal = async (bytes, cause, parameters = {}) => {
    const directory = createTempDirectory();
    using readState = jest.spyOn(CheckpointFile.prototype, 'readState');
    writeFileSync(join(directory, 'bt_executor.checkpoint'), bytes);
    expect(() => new TestNetwork().startExecutor({ ...parameters, checkpoint_dir: directory })).toThrow(cause);
    await readState.mock.contexts[0][Symbol.asyncDispose]();
    expect(readFileSync(join(directory, 'bt_executor.checkpoint'))).toEqual(bytes);
  };

  test('that is truncated falls back to its last complete state, with a warning', async () => {
    const bytes = await (await startSecondStep()).kill();
    expect(await getResumedTrace(bytes.subarray(0, -1))).toEqual(['first goal']);
    expect(executors.at(-1).network.logs.join('\n')).toMatch(/^warn: The checkpoint .* is truncated\./m);
    expect(await getResumedTrace(Buffer.concat([bytes, Buffer.alloc(4096)]))).toEqual(['second goal']);
  });

  test('that is corrupt is refused, and is kept', async () => {
    const bytes = await (await startSecondStep()).kill();
    await expectRefusal(Buffer.from(bytes.toString().replace('SUCCESS', 'FAILURE')), /is corrupt: line 3 does not/);
  });

  test.each([
    ['a node', { 'work.xml': createFormat4Xml(createTreeXml('Work', '<Step action="second"/>')) }],
    [
      'a leaves entry',
      { 'leaves.yaml': `Step: {node: RosAction, action_name: '{action}', type: ${FIBONACCI}, goal: {order: 2}}` },
    ],
  ])('whose tree has an edit in %s is refused, and is kept', async (_, editedFiles) => {
    const files = { 'leaves.yaml': `Step: {node: RosAction, action_name: '{action}', type: ${FIBONACCI}}` };
    const createPaths = (edits) => [createWorkLibrary('<Step action="first"/>', { ...files, ...edits })];
    const bytes = await (await startFirstStep({ target_tree: 'Work' }, { paths: createPaths({}) })).kill();
    expect(await getResumedTrace(bytes, { paths: createPaths({}) })).toEqual(['first goal']);
    await expectRefusal(bytes, 'belongs to another version of Work', { paths: createPaths(editedFiles) });
    await expectRefusal(bytes, 'belongs to Work, which cannot be loaded: The library has no tree "Work"');
  });

  test('that is in use is refused until its owner has released it', async () => {
    const executor = await startSecondStep();
    const parameters = { checkpoint_dir: dirname(executor.path) };
    expect(() => new TestNetwork().startExecutor(parameters)).toThrow('is in use by a running process');
    await executor.kill();
    expect(await getResumedTrace(undefined, parameters)).toEqual(['second goal']);
  });
});

describe('a write error', () => {
  const fillDisk = () =>
    ['appendBytes', 'replaceContents'].map((method) =>
      jest.spyOn(CheckpointFile.prototype, method).mockRejectedValue(new Error('ENOSPC: no space left on device')),
    );

  test('pauses the run before its next goal, and a resume succeeds once the file can be written', async () => {
    const executor = await startFirstStep();
    const mocks = fillDisk();
    executor.first.goals[0].finish('succeeded');
    await executor.advance(100);
    expect(executor.node.scheduler.activeRun.pauseReason).toContain('cannot be written: ENOSPC');
    expect(await executor.callService('resume')).toEqual({
      success: false,
      message: expect.stringContaining('ENOSPC'),
    });
    expect(executor.second.goals).toEqual([]);
    for (const mock of mocks) mock.mockRestore();
    expect((await executor.callService('resume')).success).toBe(true);
    await executor.advance(30);
    expect(executor.network.trace).toEqual(['first goal', 'first succeeded', 'second goal']);
    expect(await getResumedTrace(await executor.kill())).toEqual(['second goal']);
  });

  test('at the end of the run is in the result, and deletes the checkpoint', async () => {
    const executor = await startSecondStep();
    fillDisk();
    executor.second.goals[0].finish('succeeded');
    await executor.advanceUntil(() => executor.goal.endStatus);
    expect([executor.goal.endStatus, executor.goal.result.return_message, existsSync(executor.path)]).toEqual([
      'succeeded',
      expect.stringContaining('ENOSPC'),
      false,
    ]);
  });

  test('for a value that is not plain data names its key, and ends when the value is replaced', async () => {
    const executor = await startFirstStep();
    executor.node.scheduler.activeRun.writePayload({ socket: new (class Socket {})() });
    await executor.advance(1100);
    expect((await executor.callService('resume')).message).toMatch(/an instance of Socket at entries\.0\/socket/);
    await executor.callService('set_blackboard', 'bt_executor/srv/SetBlackboard', { blackboard: 'socket: null' });
    expect((await executor.callService('resume')).success).toBe(true);
  });
});
