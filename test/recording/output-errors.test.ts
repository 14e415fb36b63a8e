import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from '../support/trees.ts';
import { runMain } from './process.ts';

test('the process exits if the open of its recording blocks', async () => {
  const directory = createTempDirectory({ 'tree.xml': '<AlwaysSuccess/>' });
  expect(await runMain(directory, 'run tree.xml --sim --record fifo', 'mkfifo fifo')).toEqual({
    status: 0,
    output: expect.stringContaining('closing the file timed out after 2000 ms'),
  });
}, 30_000);

test('a write error of the recording is a warning that names the cause', async () => {
  const directory = createTempDirectory({ 'tree.xml': '<AlwaysSuccess/>' });
  expect(await runMain(directory, 'run tree.xml --sim --record run.mcap', 'ulimit -f 1')).toEqual({
    status: 0,
    output: expect.stringMatching(/run.mcap is truncated, .*File too large/),
  });
}, 30_000);

test('render -o preserves the previous file if it cannot write the whole SVG', async () => {
  const tree = `<Sequence>${'<AlwaysSuccess/>'.repeat(20)}</Sequence>`;
  const directory = createTempDirectory({ 'tree.xml': tree, 'tree.svg': 'previous' });
  expect(await runMain(directory, 'render tree.xml -o tree.svg', 'ulimit -f 1')).toEqual({
    status: 2,
    output: expect.stringContaining('Cannot write the SVG file: EFBIG'),
  });
  expect(readdirSync(directory)).toEqual(['tree.svg', 'tree.xml']);
  expect(readFileSync(join(directory, 'tree.svg'), 'utf8')).toBe('previous');
}, 30_000);
