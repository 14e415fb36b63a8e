import { jest } from '@jest/globals';
import { McapWriter, TempBuffer } from '@mcap/core';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { runCommand } from '../../src/cli/program.ts';
import { Status } from '../../src/core/status.ts';
import { KeyframeWriter } from '../../src/recording/keyframe-writer.ts';
import { readRecording } from '../../src/recording/mcap-reader.ts';
import { Recorder } from '../../src/recording/recorder.ts';
import { FailureReport } from '../../src/reporting/failure-report.ts';
import { silentLogger } from '../../src/util/logger.ts';
import {
  CHANGING_FAILURE_XML,
  createDelayedTopicNetwork,
  createEndEvent,
  createFiveFailuresNetwork,
  createObservedRun,
  createRepeatEvent,
  createTestOutline,
  createTransitionEvent,
  createWriteEvent,
  FIVE_FAILURES_GOAL,
  FIXTURES_DIRECTORY,
  observeRun,
  RecordingTerminal,
  SWITCH_CASES_XML,
  waitForImmediate,
} from '../reporting/support.ts';
import { TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml, types } from '../support/trees.ts';
import { createTempFile, readEvents, recordEvents, startRecorder } from './support.ts';

const FORMAT_1_FILE = join(FIXTURES_DIRECTORY, 'format-1.mcap');
const LEAF_OUTLINE = createTestOutline('<AlwaysSuccess/>');

async function runSummary(file: string) {
  const terminal = new RecordingTerminal();
  const status = await runCommand(['replay', '--summary', file], terminal);
  return { status, text: [...terminal.lines, ...terminal.errors].join('\n') };
}

/** Creates a Recorder whose output stream passes each write to `onWrite`. */
function createMockRecorder(testNetwork: TestNetwork, onWrite: (bytes: Buffer, done: (error?: Error) => void) => void) {
  const warn = jest.fn();
  const stream = new Writable({ write: (bytes, _, done) => onWrite(bytes, done) });
  return {
    warn,
    recorder: new Recorder(() => ({ path: 'run.mcap', stream }), testNetwork.clock, types, { ...silentLogger, warn }),
  };
}

test("a recording preserves a run's outline and events, and `replay --summary` prints the run's report", async () => {
  const { outline, events, result } = observeRun(FIVE_FAILURES_GOAL, createFiveFailuresNetwork());
  const file = await recordEvents(outline, events);
  const expectedEvents = events.map((event) => (event.type === 'write' ? { ...event, value: '2.5' } : event));
  expect(await readEvents(file)).toEqual({ outline, events: expectedEvents, warning: undefined });
  expect(await runSummary(file)).toEqual({
    status: 0,
    text: expect.stringContaining(`\n${result.return_message}\n\n`),
  });
});

test('repeats, removals, a stop and unusual values are recorded, and unchanged writes are dropped', async () => {
  const poses = Array.from({ length: 1000 }, (_, x) => ({ x, y: NaN }));
  const repeat = createRepeatEvent(2, 0, Status.SUCCESS, 7);
  const stop = createEndEvent(3, Status.IDLE, 'A was cancelled.');
  const values = [2n ** 63n, 2n ** 63n, '', 'Kü\0che', undefined, poses];
  const file = await recordEvents(LEAF_OUTLINE, [
    ...values.map((value) => createWriteEvent(1, 'a', value)),
    repeat,
    stop,
  ]);
  expect((await readEvents(file)).events).toEqual([
    ...['9223372036854775808', '""', '"Kü\\u0000che"', undefined].map((value) => createWriteEvent(1, 'a', value)),
    createWriteEvent(1, 'a', `[${poses.map(({ x }) => `{x: ${x}, y: NaN}`).join(', ')}]`),
    repeat,
    stop,
  ]);
});

test('a recording preserves a changed failure reason, which is not counted as a halt', async () => {
  const { outline, events, result } = observeRun(CHANGING_FAILURE_XML, createDelayedTopicNetwork());
  const file = await recordEvents(outline, events);
  expect(await readEvents(file)).toEqual({ outline, events, warning: undefined });
  const { consumer: report } = await readRecording(file, (recordedOutline) => new FailureReport(recordedOutline));
  expect(report.getEntries()).toEqual(result.failures);
  expect(report.state.getNodeState(2)).toMatchObject({ failure: { reason: 'false' }, haltCount: 0 });
});

test('a recording preserves the causes of a FAILURE', async () => {
  const { outline, events } = observeRun(SWITCH_CASES_XML);
  const { text } = await runSummary(await recordEvents(outline, events));
  expect(text).toMatch(
    /What ended the run:\n.*Second.*\n.*\n.*IsFirstCycle.*\n.*\nFailures that did not end the run:\n.*First/,
  );
});

test('a recording preserves every control trait', async () => {
  const outline = createTestOutline(`<Parallel><ReactiveFallback><PipelineSequence><ParallelAll>
    <AlwaysSuccess/></ParallelAll></PipelineSequence></ReactiveFallback></Parallel>`);
  expect((await readEvents(await recordEvents(outline, [createEndEvent(0)]))).outline.nodes).toMatchObject([
    { parallelPolicy: 'threshold' },
    { continueOn: 'FAILURE', isReactive: true },
    { isPipelined: true },
    { parallelPolicy: 'all' },
    { id: 'AlwaysSuccess' },
  ]);
});

describe('a recording of version 0.1.0', () => {
  const readFixture = (name: string): string => readFileSync(join(FIXTURES_DIRECTORY, name), 'utf8');

  test('yields all of its events, with derived traits, sequence numbers and causes', async () => {
    const { outline, events, warning } = await readEvents(FORMAT_1_FILE);
    expect({ outline, events }).toMatchObject(JSON.parse(readFixture('format-1.json')));
    expect(warning).toBeUndefined();
    expect(outline.nodes[0].continueOn).toBe('FAILURE');
    expect(events.map(({ sequence }) => sequence)).toEqual([...events.keys()]);
    expect(events.at(-2)).toMatchObject({ node: 0, causes: [1, 3, 4, 6, 7] });
  });

  test('yields the summary that version 0.1.0 printed', async () => {
    expect(await runSummary(FORMAT_1_FILE)).toEqual({ status: 0, text: readFixture('format-1-summary.txt').trimEnd() });
  });
});

test('the bytes written during a run are readable up to the last 400 ms', async () => {
  const testNetwork = new TestNetwork();
  const chunks: Buffer[] = [];
  const { recorder } = createMockRecorder(testNetwork, (bytes, done) => (chunks.push(bytes), done()));
  testNetwork
    .startExecutor({ observers: [recorder] })
    .send('<Repeat num_cycles="-1"><Sleep name="Step" msec="100"/></Repeat>');
  for (let step = 0; step < 50; step++) {
    testNetwork.advance(100);
    for (let slice = 0; slice < 20; slice++) await waitForImmediate();
  }
  const file = createTempFile(Buffer.concat(chunks));
  expect(testNetwork.clock.now() - (await readEvents(file)).events.at(-1).time).toBeLessThan(400);
  expect((await runSummary(file)).text).toContain(
    'The recording is truncated: it has no end event. Running leaves at its last event: Step.',
  );
});

test('a recording truncated at any offset yields a prefix of its events, or an error if it has no outline', async () => {
  const [bytes, complete] = [readFileSync(FORMAT_1_FILE), await readEvents(FORMAT_1_FILE)];
  const file = createTempFile('');
  const eventCounts = new Set<number>();
  for (let size = 0; size < bytes.length; size += 97) {
    writeFileSync(file, bytes.subarray(0, size));
    const { events = [] } = await readEvents(file).catch(
      (error) => (expect(error.message).toContain('contains no run'), {}),
    );
    expect(events).toEqual(complete.events.slice(0, events.length));
    eventCounts.add(events.length);
  }
  expect(eventCounts.size).toBeGreaterThanOrEqual(4);
}, 60_000);

describe('the output stream', () => {
  test('logs one warning on a write error, and the run completes', async () => {
    const testNetwork = new TestNetwork();
    const { recorder, warn } = createMockRecorder(testNetwork, (_, done) =>
      done(new Error('ENOSPC: no space left on device')),
    );
    const goal = testNetwork
      .startExecutor({ observers: [recorder] })
      .send('<Repeat num_cycles="20"><Sleep msec="100"/></Repeat>');
    testNetwork.advance(1000);
    await waitForImmediate();
    testNetwork.advanceUntil(() => goal.endStatus);
    await recorder.close();
    expect(goal.endStatus).toBe('succeeded');
    expect(warn.mock.calls).toEqual([
      ['The recording run.mcap is truncated, which does not affect the run: ENOSPC: no space left on device'],
    ]);
  });

  test('delays close by at most 2 s if a write blocks', async () => {
    const testNetwork = new TestNetwork();
    const { recorder, warn } = createMockRecorder(testNetwork, () => {});
    recorder.createListener(createObservedRun(LEAF_OUTLINE))(createEndEvent(0));
    const onClosed = jest.fn();
    void recorder.close().then(onClosed);
    for (const [durationMs, callCount] of [
      [1999, 0],
      [1, 1],
    ]) {
      testNetwork.advance(durationMs);
      await waitForImmediate();
      expect(onClosed).toHaveBeenCalledTimes(callCount);
      expect(warn).toHaveBeenCalledTimes(callCount);
    }
  });

  test('aborts the recording if its buffer exceeds 64 MiB', async () => {
    const testNetwork = new TestNetwork();
    const warn = jest.fn();
    const stream = Object.defineProperty(new Writable({ write() {} }), 'writableLength', { value: 65 * 2 ** 20 });
    new Recorder(() => ({ path: 'a', stream }), testNetwork.clock, types, { ...silentLogger, warn }).createListener(
      createObservedRun(LEAF_OUTLINE),
    );
    await waitForImmediate();
    expect(warn.mock.calls).toEqual([
      [expect.stringContaining('the write buffer contains 68157440 bytes, above the limit of 67108864')],
    ]);
  });
});

test('record_dir is created, and receives one file per run with a sanitized tree ID', async () => {
  const [testNetwork, recordDirectory] = [new TestNetwork(), join(createTempDirectory(), 'new', 'runs')];
  const observer = await startRecorder(testNetwork, { recordDirectory });
  const { run } = testNetwork.startExecutor({ observers: [observer] });
  for (const leaf of ['<AlwaysSuccess/>', '<AlwaysFailure/>']) run(createFormat4Xml(createTreeXml('../Kü che', leaf)));
  await observer.close();
  const names = readdirSync(recordDirectory);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^\d{4}-[-\dT.]+Z-_Kü_che\.mcap$/)));
  const runs = await Promise.all(names.map((name) => readEvents(join(recordDirectory, name))));
  expect(runs.map(({ events }) => events.at(-1))).toMatchObject([
    { status: Status.SUCCESS },
    { status: Status.FAILURE },
  ]);
});

test('--record overwrites a recording, and rejects any other file, a directory and a missing directory', async () => {
  const directory = createTempDirectory({ 'tree.xml': '<AlwaysSuccess/>', 'old.mcap': readFileSync(FORMAT_1_FILE) });
  const startRecording = (name: string) => startRecorder(new TestNetwork(), { recordFile: join(directory, name) });
  await expect(startRecording('tree.xml')).rejects.toThrow(
    /Cannot record to .*tree.xml: it exists, and is not a recording/,
  );
  await expect(startRecording('.')).rejects.toThrow('expected a file path, found a directory');
  await expect(startRecording('missing/a.mcap')).rejects.toThrow('ENOENT');
  await expect(startRecorder(new TestNetwork(), { recordDirectory: join(directory, 'tree.xml') })).rejects.toThrow(
    'Cannot record to',
  );
  const observer = await startRecording('old.mcap');
  observer.createListener(createObservedRun(LEAF_OUTLINE))(createEndEvent(0));
  await observer.close();
  expect((await readEvents(join(directory, 'old.mcap'))).events).toEqual([createEndEvent(0)]);
});

/** Bypasses the keyframe writer, which rejects the events that a reader would reject. */
async function recordInvalidEvents(outline, events): Promise<string> {
  using applyMessage = jest.spyOn(KeyframeWriter.prototype, 'applyMessage');
  applyMessage.mockImplementation(() => {});
  return await recordEvents(outline, events);
}

describe('replay', () => {
  async function createMcapFile(metadata: Record<string, string>, name = 'bt_executor'): Promise<string> {
    const writable = new TempBuffer();
    const writer = new McapWriter({ writable });
    await writer.start();
    await writer.addMetadata({ name, metadata: new Map(Object.entries(metadata)) });
    const channelId = await writer.registerChannel({
      topic: '/scan',
      schemaId: 0,
      messageEncoding: 'cdr',
      metadata: new Map(),
    });
    await writer.addMessage({ channelId, sequence: 0, logTime: 0n, publishTime: 0n, data: new Uint8Array(4) });
    await writer.end();
    return createTempFile(writable.get());
  }

  test.each([
    ['a missing file', async () => join(createTempDirectory(), 'none.mcap'), 'ENOENT'],
    ['a file of another type', async () => createTempFile('<root></root>'), 'it is not an MCAP file.'],
    [
      "another program's MCAP file",
      () => createMcapFile({}, 'rosbag2'),
      'it contains no run that bt-executor recorded.',
    ],
    [
      'a newer format',
      () => createMcapFile({ format_version: '3' }),
      'expected format version 1 or 2, found 3. Open it with a newer',
    ],
    [
      'an outline with a cycle',
      () => recordEvents({ id: 'A', nodes: [{ ...LEAF_OUTLINE.nodes[0], parent: 0 }] }, [createEndEvent(0)]),
      'node 0 has the invalid parent index 0',
    ],
  ])('rejects %s', async (_, createFile, message) => {
    expect(await runSummary(await createFile())).toEqual({ status: 2, text: expect.stringContaining(message) });
  });

  test('reports a cause that is not a child of its node as corruption', async () => {
    const event = { ...createTransitionEvent(0, 0, Status.IDLE, Status.FAILURE), causes: [0] };
    const { text } = await runSummary(await recordInvalidEvents(LEAF_OUTLINE, [event]));
    expect(text).toContain('The recording is corrupt (expected a child of node 0 in causes, found 0).');
  });

  test('prints a corrupt recording up to the first invalid event', async () => {
    const file = await recordInvalidEvents(LEAF_OUTLINE, [
      createTransitionEvent(0, 0, Status.IDLE, Status.SUCCESS),
      createTransitionEvent(0, 9, Status.IDLE, Status.SUCCESS),
    ]);
    const { status, text } = await runSummary(file);
    expect([status, text]).toEqual([
      0,
      expect.stringContaining(
        'The recording is corrupt (expected a node index below 1, found 9). Running leaves at its last event: none.',
      ),
    ]);
    expect(text).toMatch(/1 +100% +0 ms +0 +AlwaysSuccess/);
  });
});

test('a pause and a resume are read back in the order of their events', async () => {
  const header = { tick: 1, time: 1000 };
  const events = [
    { type: 'pause', sequence: 0, ...header, reason: 'requested on ~/pause' },
    { type: 'pause', sequence: 1, ...header, reason: undefined },
    { type: 'end', sequence: 2, ...header, status: Status.IDLE, message: undefined },
  ] as const;
  expect((await readEvents(await recordEvents(LEAF_OUTLINE, [...events]))).events).toEqual(events);
});
