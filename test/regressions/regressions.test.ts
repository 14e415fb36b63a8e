import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli, useFakeTime } from '../support/commands.ts';

useFakeTime();

/** By default, a case runs `tree.xml` on the simulator and expects the tree Main to succeed. */
const CASES = [
  { directory: 'double-quoted-text', behaviour: 'a string in a script may have double quotes' },
  { directory: 'empty-model-default', behaviour: 'a model\'s default="" is the empty string' },
  { directory: 'finally-node', behaviour: "Finally runs its cleanup, and returns its first child's FAILURE" },
  { directory: 'groot-project-file', behaviour: 'a Groot2 project runs its only included tree', file: 'yard.btproj' },
  { directory: 'latin1-tree', behaviour: 'a file is decoded in its declared encoding' },
  { directory: 'model-default-with-autoremap', behaviour: "a model's default applies if the caller has no such key" },
  { directory: 'nav2-newer-nodes', behaviour: 'GetCurrentPose and ArePosesNear are built in' },
  { directory: 'nav2-newer-ports', behaviour: "Nav2's action nodes have the output error_msg" },
  { directory: 'not-on-boolean-text', behaviour: 'the operator ! accepts a boolean string' },
  { directory: 'numeric-text-in-arithmetic', behaviour: 'arithmetic converts a numeric string' },
  { directory: 'on-start-ignored', behaviour: '_onStart runs before the first tick' },
  { directory: 'only-if-ignored', behaviour: 'a false _onlyIf skips the node' },
  {
    directory: 'path-check-never-ends',
    behaviour: 'IsPathValid does not halt the planner while it is pending',
    payload: '{goal: {x: 2, y: 0}}',
  },
  { directory: 'payload-ends-in-cr', behaviour: 'a payload may end in a carriage return', payloadFile: 'payload.json' },
  { directory: 'round-robin-last-child', behaviour: 'RoundRobin succeeds if its last child does' },
  {
    directory: 'scenario-empty-value',
    behaviour: 'the error for an empty value in a scenario names its key or line',
    command: 'test',
    file: 'a.test.yaml',
    expectedStatus: 2,
    expectedOutput: /a\.test\.yaml:2:|"tree"/,
  },
  { directory: 'subtree-literal-loses-spelling', behaviour: "a subtree's literal keeps its leading zeros" },
  {
    directory: 'unmarked-format-4',
    behaviour: 'the error for an ambiguous format names the attribute to add',
    expectedStatus: 2,
    expectedOutput: /Add BTCPP_format="4"/,
  },
];

test('every directory has a case', () => {
  const entries = readdirSync(import.meta.dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(CASES.map(({ directory }) => directory)).toEqual(entries.map(({ name }) => name).sort());
});

test.each(CASES.map((testCase) => [testCase.behaviour, testCase]))('%s', async (_, testCase) => {
  const { directory, command = 'run', file = 'tree.xml', payload, payloadFile } = testCase;
  const { expectedStatus = 0, expectedOutput = /Main succeeded/ } = testCase;
  const getPath = (name) => join(import.meta.dirname, directory, name);
  const options = command === 'run' ? ['--sim'] : [];
  if (payload) options.push('--payload', payload);
  // A shell's "$(cat FILE)" removes the final line feed, but not the carriage return before it.
  if (payloadFile) options.push('--payload', readFileSync(getPath(payloadFile), 'utf8').replace(/\n$/, ''));
  expect(await runCli(command, getPath(file), ...options)).toEqual({
    status: expectedStatus,
    output: expect.stringMatching(expectedOutput),
  });
});
