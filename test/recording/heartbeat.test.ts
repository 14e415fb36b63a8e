import { join } from 'node:path';
import { runCommand } from '../../src/cli/program.ts';
import { RecordingTerminal, waitForImmediate } from '../reporting/support.ts';
import { TestNetwork } from '../support/test-network.ts';
import { createTempDirectory } from '../support/trees.ts';
import { startRecorder } from './support.ts';

test('a recording that stops while a leaf emits no events has the duration up to its last heartbeat', async () => {
  const testNetwork = new TestNetwork();
  const recordFile = join(createTempDirectory(), 'run.mcap');
  const observer = await startRecorder(testNetwork, { recordFile });
  testNetwork.startExecutor({ observers: [observer] }).send('<Sleep msec="60000"/>');
  for (let index = 0; index < 21; index++) {
    testNetwork.advance(500);
    await waitForImmediate();
  }
  await observer.close();
  const terminal = new RecordingTerminal();
  await runCommand(['replay', '--summary', recordFile], terminal);
  expect(terminal.lines[0]).toMatch(/recorded for 10\.0 s/);
});
