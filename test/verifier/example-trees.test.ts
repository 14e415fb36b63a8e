import { globSync } from 'node:fs';
import { runCli, useFakeTime } from '../support/commands.ts';

useFakeTime();

test.each(globSync('trees/*.xml'))(
  'the report of %s is complete',
  async (file) => {
    expect(await runCli('verify', file)).toMatchObject({
      status: 0,
      output: expect.stringContaining('The tree can fail:\n'),
    });
  },
  60_000,
);
