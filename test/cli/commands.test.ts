import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { runOnTransport } from '../../src/cli/run.ts';
import { serveOnTransport } from '../../src/cli/serve.ts';
import { createTerminalLogger } from '../../src/cli/terminal.ts';
import { DiagnosticCollector } from '../../src/loader/diagnostics.ts';
import { SourceFile } from '../../src/loader/source-file.ts';
import { parseXml } from '../../src/loader/xml/parser.ts';
import { advanceUntilSettled, createFakeTerminal, runCli, useFakeTime } from '../support/commands.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml } from '../support/trees.ts';

useFakeTime();
beforeEach(() => jest.replaceProperty(process, 'env', { ...process.env, ROS_DISTRO: '', AMENT_PREFIX_PATH: '' }));
afterEach(() => jest.restoreAllMocks());

const createTempFile = (content, name = 'a.xml') => join(createTempDirectory({ [name]: content }), name);
const PLUGIN_SOURCE =
  "module.exports = (bt) => bt.condition({ id: 'Custom', description: 'A | b', ports: { n: bt.input(bt.types.number, '<n>', '1') }, check: () => true })";

test.each([
  [[], 2],
  [['--help'], 0],
  [['frobnicate'], 2],
  [['run'], 2],
  [['check', '--nope', 'x'], 2],
])('the usage %j exits %i', async (commandLine, status) => {
  expect((await runCli(...commandLine)).status).toBe(status);
});

describe('run', () => {
  test.each([
    ['<ScriptCondition code="n == 1"/>', 0, 'a succeeded.'],
    ['<ScriptCondition code="n == 2"/>', 1, 'n == 2 (n = 1)'],
    ['<Script code="missing"/>', 1, 'stopped by an error'],
    ['<Nope/>', 2, 'a.xml:1:1 Unknown node "Nope"'],
    [
      createFormat4Xml(createTreeXml('A', '<Parallel success_count="1"><AlwaysSuccess/><AlwaysSuccess/></Parallel>')),
      0,
      '[parallel-default]',
    ],
  ])('%s exits %i', async (xml, status, output) => {
    expect(await runCli('run', createTempFile(xml), '--sim', '--payload', 'n: 1')).toEqual({
      status,
      output: expect.stringContaining(output),
    });
  });

  test('accepts --tree, --leaves and --plugin', async () => {
    const xml = createFormat4Xml(
      createTreeXml('A', '<AlwaysFailure/>'),
      createTreeXml('B', '<Sequence><Custom/><Pause/></Sequence>'),
    );
    const options = [
      '--leaves',
      createTempFile('Pause: {node: Sleep, msec: 500}', 'l.yaml'),
      '--plugin',
      createTempFile(PLUGIN_SOURCE, 'p.js'),
    ];
    expect((await runCli('run', createTempFile(xml), '--sim', '--tree', 'B', ...options)).status).toBe(0);
  });

  test('requires --sim without ROS, and reports a load error before the missing ROS installation', async () => {
    expect(await runCli('run', createTempFile('<AlwaysSuccess/>'))).toEqual({
      status: 2,
      output: expect.stringMatching(/ROS 2 is not sourced[^]*add --sim/),
    });
    expect((await runCli('run', createTempFile('<Nope/>'))).output).toContain('Unknown node');
    expect((await runCli('run', 'a.xml', '--ros-args', '-r', 'a:=b', '--', '--sim')).output).toContain(
      '--ros-args takes only "-p name:=value", found "-r a:=b"',
    );
    expect([(await runCli('serve')).status, (await runCli('robot')).status]).toEqual([2, 2]);
  });

  function startRun(xml, parameters = {}) {
    const [testNetwork, terminal] = [new TestNetwork(), createFakeTerminal()];
    const exitStatus = runOnTransport(testNetwork.createNode({ parameters }), createTempFile(xml), {}, terminal, {
      log: createTerminalLogger(terminal),
    });
    const advanceTime = async (durationMs) => (await new Promise(setImmediate), testNetwork.advance(durationMs));
    return { testNetwork, terminal, advanceTime, waitForExit: () => advanceUntilSettled(exitStatus, advanceTime) };
  }

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('on %s cancels its goals and exits %i', async (signal, status) => {
    const { testNetwork, terminal, advanceTime, waitForExit } = startRun(createActionXml('work'));
    testNetwork.startActionServer('work', { cancelDelayMs: 300 });
    await advanceTime(100);
    terminal.emitSignal(signal);
    expect([await waitForExit(), testNetwork.trace.at(-1)]).toEqual([status, 'work canceled']);
  });

  test('exits within 3 s of a signal, even with cancel_timeout 60', async () => {
    const { testNetwork, terminal, advanceTime, waitForExit } = startRun(createActionXml('work'), {
      cancel_timeout: 60,
    });
    testNetwork.startActionServer('work', { cancelDelayMs: Infinity });
    await advanceTime(100);
    terminal.emitSignal('SIGINT');
    await waitForExit();
    expect([testNetwork.clock.getElapsedMs() < 2600, terminal.getOutput()]).toEqual([
      true,
      expect.stringContaining('not confirmed stopped'),
    ]);
  });

  test('exits 1 after a tree that succeeds if a goal is not confirmed stopped', async () => {
    const { testNetwork, terminal, waitForExit } = startRun(
      `<Parallel success_count="1">${createActionXml('work')}<Sleep msec="100"/></Parallel>`,
    );
    testNetwork.startActionServer('work', { isCancellable: false });
    expect(await waitForExit()).toBe(1);
    expect(terminal.getOutput()).toMatch(/succeeded\.\n.*not confirmed stopped/);
  });

  test('waits after its result to cancel a goal that is accepted late', async () => {
    const { testNetwork, waitForExit } = startRun(createActionXml('work'));
    const { goals } = testNetwork.startActionServer('work');
    testNetwork.delayGoals('/work', 12_000);
    expect([await waitForExit(), goals.map(({ endStatus }) => endStatus)]).toEqual([1, ['canceled']]);
  });

  test.each([
    [2400, ['canceled']],
    [60_000, []],
  ])('after two signals, exits within 3 s if a goal is accepted after %i ms', async (delayMs, expectedStatuses) => {
    const { testNetwork, terminal, advanceTime, waitForExit } = startRun(createActionXml('work'));
    const { goals } = testNetwork.startActionServer('work');
    testNetwork.delayGoals('/work', delayMs);
    await advanceTime(100);
    terminal.emitSignal('SIGINT');
    await advanceTime(1000);
    terminal.emitSignal('SIGINT');
    await waitForExit();
    expect([testNetwork.clock.getElapsedMs() < 2900, goals.map(({ endStatus }) => endStatus)]).toEqual([
      true,
      expectedStatuses,
    ]);
  });

  test('cancels its goals after an uncaught exception', async () => {
    const { testNetwork, terminal, advanceTime, waitForExit } = startRun(createActionXml('work'));
    testNetwork.startActionServer('work');
    await advanceTime(100);
    terminal.emitUncaught(new Error('timer failed'));
    expect([await waitForExit(), testNetwork.trace.at(-1), terminal.getOutput()]).toEqual([
      1,
      'work canceled',
      expect.stringContaining('timer failed'),
    ]);
  });
});

describe('serve', () => {
  function startServe(parameters, paths = []) {
    const [testNetwork, terminal] = [new TestNetwork(), createFakeTerminal()];
    const stopPromise = new Promise((resolve) => terminal.onSignal(resolve));
    const completion = serveOnTransport(
      testNetwork.createNode({ name: 'bt_executor', parameters }),
      paths,
      {},
      terminal,
      stopPromise,
    );
    const advanceTime = async (durationMs) => (await new Promise(setImmediate), testNetwork.advance(durationMs));
    return { testNetwork, terminal, advanceTime, completion };
  }

  test('autostarts, continues after an uncaught exception, and sends the result before it exits', async () => {
    const { testNetwork, terminal, advanceTime, completion } = startServe({
      tree_paths: ` ${createTempFile(createActionXml('work'))}, `,
      autostart: 'a',
    });
    testNetwork.startActionServer('work');
    await advanceTime(100);
    terminal.emitUncaught(new Error('timer failed'));
    const goal = testNetwork.sendGoal('/bt_executor/execute_tree', { target_tree: 'a' });
    await advanceTime(100);
    terminal.emitSignal('SIGTERM');
    await advanceUntilSettled(completion, advanceTime);
    await advanceTime(5);
    expect([goal.endStatus, testNetwork.trace.filter((line) => line === 'work canceled').length]).toEqual([
      'aborted',
      2,
    ]);
  });

  test("waits after a signal to cancel an earlier run's goal that is accepted late", async () => {
    const { testNetwork, terminal, advanceTime, completion } = startServe({
      tree_paths: createTempFile(createActionXml('work')),
      autostart: 'a',
    });
    const { goals } = testNetwork.startActionServer('work');
    testNetwork.delayGoals('/work', 10_000);
    await advanceTime(9000);
    terminal.emitSignal('SIGTERM');
    await advanceUntilSettled(completion, advanceTime);
    expect(goals.map(({ endStatus }) => endStatus)).toEqual(['canceled']);
  });

  test('closes its transport if a parameter is invalid', async () => {
    const testNetwork = new TestNetwork();
    const transport = testNetwork.createNode({ parameters: { tick_rate: 0 } });
    const close = jest.spyOn(transport, 'close');
    const completion = serveOnTransport(transport, [], {}, createFakeTerminal(), Promise.resolve());
    await expect(completion).rejects.toThrow('tick_rate');
    expect(close).toHaveBeenCalledTimes(1);
  });

  test('rejects a path that does not exist', async () => {
    await expect(startServe({ leaves: ['missing.yaml'] }, ['missing_directory']).completion).rejects.toThrow(
      'no such file or directory: missing_directory, missing.yaml',
    );
  });
});

describe('check', () => {
  test('exits 1 for errors and 0 for warnings, and counts them', async () => {
    expect(await runCli('check', createTempFile('<Nope/>'), 'missing.xml')).toEqual({
      status: 1,
      output: expect.stringMatching(/no such file.\n2 files checked: 2 errors, 0 warnings.$/),
    });
    expect(await runCli('check', createTempFile('<Sleep msec="{t}"/>'))).toEqual({
      status: 0,
      output: expect.stringContaining('1 file checked: 0 errors, 1 warning.'),
    });
  });

  test('checks a leaves file by itself, and rejects a directory with no trees', async () => {
    expect(await runCli('check', createTempFile('A: {node: Nope}', 'leaves.yaml'))).toMatchObject({ status: 1 });
    expect(await runCli('check', createTempDirectory())).toEqual({
      status: 2,
      output: expect.stringContaining('There are no trees'),
    });
  });
});

describe('test', () => {
  const textbookTraces = readFileSync(join(import.meta.dirname, '../conformance/textbook.jsonl'), 'utf8');

  test('passes the textbook traces, also with CRLF and a BOM', async () => {
    expect(await runCli('test', createTempFile(`\uFEFF${textbookTraces.replaceAll('\n', '\r\n')}`, 's.jsonl'))).toEqual(
      {
        status: 0,
        output: '28 passed, 0 failed',
      },
    );
  });

  test('shows the first step that differs', async () => {
    const modifiedTraces = textbookTraces.replace(
      '{"status":"SUCCESS","events":["tick B"]}',
      '{"status":"FAILURE","events":["tick A"]}',
    );
    expect(await runCli('test', createTempFile(modifiedTraces, 's.jsonl'))).toEqual({
      status: 1,
      output: expect.stringMatching(
        /s.jsonl:7:1 FallbackWithMemory resumes.*: step 2: expected FAILURE, found SUCCESS; expected the events \[tick A\], found \[tick B\]\n27 passed, 1 failed/,
      ),
    });
  });

  test.each([
    ['{xml: <Nope/>, steps: [{}]}', 1, 'the tree did not load'],
    ['{xml: <AlwaysSuccess/>, error: load}', 1, 'expected a load error'],
    ['{xml: <AlwaysSuccess/>, steps: [{error: True}]}', 1, 'expected an error, found none'],
    ['{xml: <Script code="x"/>, steps: [{}]}', 1, 'expected no error'],
    [
      '{xml: <AlwaysSuccess/>, payload: {a: [1]}, steps: [{blackboard: {a: [2]}}]}',
      1,
      'expected the blackboard {a: [2]}, found {a: [1]}',
    ],
    ['{xml: <Spin/>, steps: [{}]}', 1, 'Script them under "leaves"'],
    [
      'xml: <A/>\nleaves: {A: success}\nsteps: [{status: Success, events: tick  A}]\n---\n{xml: <B/>, error: load}',
      0,
      '2 passed',
    ],
    ['- {xml: <A/>, step: []}', 2, ':1:3 Invalid scenario: a scenario has no "step". Did you mean "steps"?'],
    ['{steps: [{}]}', 2, 'either "xml" or "tree"'],
    ['{xml: <A/>}', 2, 'expected a list of steps'],
    ['{xml: <A/>, error: tick}', 2, 'expected "load"'],
    ['{xml: <A/>, leaves: {A: []}, steps: [{}]}', 2, 'needs at least one status'],
    ['[5]', 2, 'expected a map'],
    ['a: [', 2, 'Not valid YAML'],
    ['', 2, 'contains no scenario'],
  ])('the YAML %j exits %i', async (text, status, output) => {
    expect(await runCli('test', createTempFile(text, 's.yaml'))).toEqual({
      status,
      output: expect.stringContaining(output),
    });
  });
});

describe('models', () => {
  test('prints a palette of the nodes that are not built into Groot2, including user-defined ones', async () => {
    const { output } = await runCli(
      'models',
      '--plugin',
      createTempFile(PLUGIN_SOURCE, 'p.js'),
      '--leaves',
      createTempFile('Pause: {node: Sleep, msec: "{time}"}', 'l.yaml'),
    );
    const models = new Map(
      parseXml(new SourceFile('', output), new DiagnosticCollector()).children[0].children.map((model) => [
        model.attributes.get('ID'),
        model,
      ]),
    );
    expect(
      ['RosAction', 'RecoveryNode', 'Retry', 'NavigateToPose', 'Sequence'].map((id) => models.get(id)?.tag),
    ).toEqual(['Action', 'Control', 'Decorator', 'Action', undefined]);
    expect(['Custom', 'Pause'].map((id) => Object.fromEntries(models.get(id).children[0].attributes))).toMatchObject([
      { name: 'n', default: '1' },
      { name: 'time' },
    ]);
  });

  test('rejects an invalid leaves file', async () => {
    expect((await runCli('models', '--leaves', createTempFile('A: {node: Nope}', 'l.yaml'))).status).toBe(2);
  });
});

test('control characters in printed text are escaped', () => {
  // In this process, the streams could be files, pipes or a terminal.
  const source = `
    import { createTerminalLogger, processTerminal } from '${new URL('../../src/cli/terminal.ts', import.meta.url)}';
    processTerminal.printLine('\\u001b[2J');
    createTerminalLogger(processTerminal).warn('\\u0007');`;
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', source], { encoding: 'utf8' });
  expect([stdout, stderr]).toEqual(['\\u001b[2J\n', 'warning: \\u0007\n']);
});
