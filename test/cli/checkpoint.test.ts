import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runCommand } from '../../src/cli/program.ts';
import { createFakeTerminal } from '../support/commands.ts';
import { createTempDirectory } from '../support/trees.ts';

const MAIN_PATH = join(import.meta.dirname, '../../src/cli/main.ts');
const TREE_XML = `<Sequence><Script code="count += 1"/><Sleep name="Wait" msec="{delay_ms}"/><Script code="count += 10"/></Sequence>`;

let treeFile, checkpointFile;
beforeEach(() => {
  const directory = createTempDirectory({ 'Count.xml': TREE_XML });
  [treeFile, checkpointFile] = [join(directory, 'Count.xml'), join(directory, 'new/run.checkpoint')];
});

const createArgs = (...options) => [
  'run',
  treeFile,
  '--sim',
  '--print-blackboard',
  '--checkpoint',
  checkpointFile,
  ...options,
];
const createPayloadArgs = (delayMs) => ['--payload', `{count: 0, delay_ms: ${delayMs}}`];

async function runToEnd(args, terminal = createFakeTerminal()) {
  return { status: await runCommand(args, terminal), output: terminal.getOutput() };
}

async function waitForRunningState() {
  while (!existsSync(checkpointFile) || !readFileSync(checkpointFile, 'utf8').includes('RUNNING')) await sleep(5);
}

test('an interrupted run is refused without --resume, continues with it, and then only reports its result', async () => {
  const terminal = createFakeTerminal();
  const interruptedRun = runToEnd(createArgs(...createPayloadArgs(1000)), terminal);
  await waitForRunningState();
  terminal.emitSignal('SIGINT');
  expect(await interruptedRun).toEqual({
    status: 130,
    output: expect.stringContaining(`can be resumed from ${checkpointFile}.`),
  });
  const bytes = readFileSync(checkpointFile);
  for (const [options, cause] of [
    [createPayloadArgs(1000), 'has an unfinished run of Count. To continue it, add --resume.'],
    [['--resume', ...createPayloadArgs(5)], 'belongs to a run with another payload'],
  ])
    expect(await runToEnd(createArgs(...options))).toEqual({ status: 2, output: expect.stringContaining(cause) });
  expect(readFileSync(checkpointFile)).toEqual(bytes);
  expect(await runToEnd(createArgs('--resume'))).toEqual({
    status: 0,
    output: expect.stringMatching(/^ {2}count: 11$/m),
  });
  expect(await runToEnd(createArgs('--resume'))).toEqual({
    status: 0,
    output: expect.stringMatching(/has already ended[^]*Count succeeded[^]*^ {2}count: 11$/m),
  });
  expect((await runToEnd(createArgs('--payload', '{count: 5, delay_ms: 0}'))).output).toMatch(/^ {2}count: 16$/m);
});

test('the lock of a live process refuses a resume, and that of a killed process does not', async () => {
  const child = spawn(process.execPath, [MAIN_PATH, ...createArgs(...createPayloadArgs(2000))], { stdio: 'ignore' });
  try {
    await waitForRunningState();
    child.kill('SIGSTOP');
    expect((await runToEnd(createArgs('--resume'))).output).toContain('is in use by a running process');
  } finally {
    child.kill('SIGKILL');
  }
  await once(child, 'exit');
  expect((await runToEnd(createArgs('--resume'))).output).toMatch(/^ {2}count: 11$/m);
}, 30_000);

test('a file that is not a checkpoint is refused and kept', async () => {
  checkpointFile = `${treeFile}.txt`;
  writeFileSync(checkpointFile, 'notes');
  expect((await runToEnd(createArgs())).output).toContain('does not start with the line "bt_executor checkpoint 1"');
  expect(readFileSync(checkpointFile, 'utf8')).toBe('notes');
});

test.each([
  [() => createArgs('--resume'), 'does not exist. To start a new run, omit --resume.'],
  [() => createArgs('--virtual-time'), 'cannot be used with --virtual-time'],
  [() => ['run', treeFile, '--sim', '--resume'], '--resume needs --checkpoint FILE.'],
  [() => ['run', treeFile, '--sim', '--checkpoint', join(treeFile, '..')], 'Expected a regular file'],
])('invalid usage %# is an error with its cause', async (getArgs, cause) => {
  expect(await runToEnd(getArgs())).toEqual({ status: 2, output: expect.stringContaining(cause) });
});
