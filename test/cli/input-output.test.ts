import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { runCli, useFakeTime } from '../support/commands.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml } from '../support/trees.ts';

useFakeTime();

function createProject(bodyXml) {
  const directory = createTempDirectory({
    'yard.btproj': createFormat4Xml('<include path="sweep.xml"/><TreeNodesModel/>'),
    'sweep.xml': createFormat4Xml(createTreeXml('Main', bodyXml)),
  });
  return join(directory, 'yard.btproj');
}

test('run runs the only tree that a Groot2 project includes', async () => {
  const { status, output } = await runCli('run', createProject('<AlwaysSuccess/>'), '--sim');
  expect([status, output]).toEqual([0, expect.stringContaining('Main succeeded.')]);
});

test('check reports the errors in the files of a Groot2 project', async () => {
  const { status, output } = await runCli('check', createProject('<Nope/>'));
  expect([status, output]).toEqual([1, expect.stringMatching(/sweep\.xml:.*"Nope".*\n2 files checked: 1 error/)]);
});

test('run refuses a tree whose required input is missing', async () => {
  const modelXml = '<TreeNodesModel><SubTree ID="Main"><input_port name="laps"/></SubTree></TreeNodesModel>';
  const directory = createTempDirectory({
    'a.xml': createFormat4Xml(createTreeXml('Main', '<AlwaysSuccess/>') + modelXml),
  });
  const { status, output } = await runCli('run', join(directory, 'a.xml'), '--sim');
  expect([status, output]).toEqual([2, expect.stringContaining('Main requires the input "laps".')]);
});

test('test names the key and the line of an empty value', async () => {
  const directory = createTempDirectory({ 'a.yaml': '- name: drives\n  tree:\n  steps: [{ status: SUCCESS }]\n' });
  const { status, output } = await runCli('test', join(directory, 'a.yaml'));
  expect([status, output]).toEqual([2, expect.stringMatching(/a\.yaml:2:\d+ Invalid scenario: tree: /)]);
});

test.each([
  ['a full device', '"$0" "$1" models > /dev/full', 2, /^The output is incomplete.*ENOSPC/],
  ['a file at its size limit', 'ulimit -f 4; "$0" "$1" models > models.xml', 2, /^The output is incomplete.*EFBIG/],
  ['a closed pipe', 'set -o pipefail; "$0" "$1" models | true', 0, /^$/],
])('output to %s determines the exit status', (_, script, expectedStatus, expectedError) => {
  const commandArguments = ['-c', script, process.execPath, join(import.meta.dirname, '../../src/cli/main.ts')];
  const { status, stderr } = spawnSync('bash', commandArguments, { cwd: createTempDirectory({}), encoding: 'utf8' });
  expect([status, stderr]).toEqual([expectedStatus, expect.stringMatching(expectedError)]);
});
