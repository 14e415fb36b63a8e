import { spawnSync } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { formatRunResult } from '../../src/cli/run-result.ts';
import { parseJson } from '../../src/util/json.ts';
import { runCli, useFakeTime } from '../support/commands.ts';

const directory = mkdtempDisposableSync(join(tmpdir(), 'run-result-'));
afterAll(() => directory.remove());
useFakeTime();

function writeFile(name: string, text: string): string {
  const path = join(directory.path, name);
  writeFileSync(path, text);
  return path;
}

const treeFile = writeFile('Copy.xml', '<Script code="copy := [first, second]"/>');

test('--version prints the version of the package', async () => {
  expect(await runCli('--version')).toEqual({ status: 0, output: manifest.version });
});

test.each([
  ['YAML', '# Values\nfirst: 9007199254740993\nsecond: unused\n'],
  ['JSON with a byte order mark and CRLF', '\uFEFF{\r\n\t"first": 9007199254740993,\r\n\t"second": "unused"\r\n}\r\n'],
])(
  '--payload-file reads %s, --payload overrides its keys, and --print-blackboard prints the result',
  async (_, text) => {
    const options = ['--payload-file', writeFile('payload', text), '--payload', '{second: b}', '--print-blackboard'];
    const { status, output } = await runCli('run', treeFile, '--sim', ...options);
    expect(status).toBe(0);
    expect(output).toMatch(/Copy succeeded\.\nBlackboard:\n(.*\n)* {2}copy: \[9007199254740993, "?b"?\]/);
  },
);

test.each([
  ['first: 1\nsecond: [1,\nthird: 3\n', /payload:3:1 .*Not valid YAML/],
  ['{"first": 1,\n "first": 2}', /payload:2:2 .*"first" is repeated/],
  ['[1, 2]', /payload:1:1 .*expected a map/],
  [`first: ${'a'.repeat(2 ** 20)}`, /payload:1:1 .*limit of 1 MiB/],
])('an invalid payload file is reported with its location (%#)', async (text, expected) => {
  const result = await runCli('run', treeFile, '--sim', '--payload-file', writeFile('payload', text));
  expect(result).toEqual({ status: 2, output: expect.stringMatching(expected) });
});

test("with --json, standard output has only the result, and a plug-in's console output goes to standard error", () => {
  const pluginFile = writeFile('plugin.mjs', "export default () => console.log('loaded');");
  const xml = '<Sequence><Script code="next := serial + 1"/><AlwaysFailure name="Last"/></Sequence>';
  const options = ['--sim', '--json', '--plugin', pluginFile, '--payload', '{serial: 9007199254740992}'];
  const args = [join(import.meta.dirname, '../../src/cli/main.ts'), 'run', writeFile('Fail.xml', xml), ...options];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  expect(status).toBe(1);
  expect(parseJson(stdout)).toMatchObject({
    node_status: 'FAILURE',
    return_message: expect.stringMatching(/^Fail failed/),
    failures: [{ path: 'Sequence/Last', decisive: true }],
    blackboard: { next: 9007199254740993n },
  });
  expect(stderr).toMatch(/loaded\n.*FAILURE {2}Sequence\/Last/s);
});

test('JSON output converts typed arrays, collections and non-finite numbers, and marks a circular value', () => {
  const circularValue = { self: {} };
  circularValue.self = circularValue;
  const blackboard = {
    ids: new BigInt64Array([-1n]),
    ranges: new Float32Array([NaN, -Infinity]),
    doors: new Map([['a', new Set([1])]]),
    circular: circularValue,
  };
  const json = formatRunResult({ status: 'SUCCESS', message: '', failures: [], blackboard }, { json: true });
  expect(JSON.parse(json).blackboard).toEqual({
    ids: [-1],
    ranges: ['NaN', '-Infinity'],
    doors: { a: [1] },
    circular: expect.stringMatching(/^\(not shown: Converting circular/),
  });
});
