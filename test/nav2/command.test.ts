import { join } from 'node:path';
import { runCli, useFakeTime } from '../support/commands.ts';
import { TREES_DIRECTORY } from './fixture.ts';

useFakeTime();

test.each([
  [['--sim'], 0, 'Replanning succeeded.'],
  [['--sim', '--fault', 'blocked'], 1, 'error code 105'],
  [['--sim', '--fault', 'blokced'], 2, 'expected one of blocked, detour'],
  [['--fault', 'blocked'], 2, '--fault is for the simulated robot, so it needs --sim.'],
])('run %j exits %d', async (options, status, expectedText) => {
  const result = await runCli(
    'run',
    join(TREES_DIRECTORY, 'replanning.xml'),
    '--payload',
    '{goal: {x: 2, y: 1}}',
    ...options,
  );
  expect(result).toMatchObject({ status, output: expect.stringContaining(expectedText) });
});
