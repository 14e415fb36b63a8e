// These tests use child processes, because Jest replaces the module loader of Node.js.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import ts from 'typescript';
import { createTempDirectory } from '../support/trees.ts';
import { getCodeBlocks, parseCommands, ROOT_DIRECTORY } from './pages.ts';

const TIMEOUT_MS = 60_000;
const CLI_PATH = join(ROOT_DIRECTORY, 'src/cli/main.ts');
const INDEX_URL = pathToFileURL(join(ROOT_DIRECTORY, 'src/index.ts'));

const blocks = getCodeBlocks('docs/plugins.md');
const examples = Object.fromEntries(blocks.filter(({ file }) => file).map(({ file, text }) => [file, text]));

const compileExample = (file, packageType) =>
  ts.transpile(examples[file], { module: packageType === 'module' ? 'esnext' : 'commonjs', target: 'es2022' });

/** Runs Node.js in a new directory that contains `files`, and returns its standard output. */
async function runNode(files, ...args) {
  const options = { cwd: createTempDirectory(files), timeout: TIMEOUT_MS };
  return (await promisify(execFile)(process.execPath, args, options)).stdout;
}

test.each([
  ['program.ts', 'program.ts', examples['program.ts']],
  ['snapshot.ts', 'snapshot.ts', examples['snapshot.ts']],
  ['snapshot.ts', 'snapshot.cjs', compileExample('snapshot.ts', 'commonjs')],
])(
  '%s prints the values in its comments when it runs as %s',
  async (example, file, text) => {
    const files = {
      'package.json': '{ "type": "module" }',
      'node_modules/bt-executor/package.json': '{ "type": "module", "main": "index.js" }',
      'node_modules/bt-executor/index.js': `export * from '${INDEX_URL}';`,
      'nodes.ts': examples['nodes.ts'],
      [file]: text,
    };
    const expectedLines = [...examples[example].matchAll(/console\.log.*\/\/ (.*)/g)].map(([, line]) => line);
    expect((await runNode(files, file)).trimEnd().split('\n')).toEqual(expectedLines);
  },
  TIMEOUT_MS,
);

test.each([
  ['nodes.ts', examples['nodes.ts']],
  ['nodes.cjs', compileExample('nodes.ts', 'commonjs')],
  ['nodes.mjs', compileExample('nodes.ts', 'module')],
])(
  'the example plug-in runs as %s',
  async (file, text) => {
    const [{ args, outputPattern }] = parseCommands(blocks.find(({ language }) => language === 'console').text);
    const files = { [file]: text, 'lift.xml': examples['lift.xml'] };
    expect(await runNode(files, CLI_PATH, ...args.with(args.indexOf('nodes.ts'), file))).toMatch(outputPattern);
  },
  TIMEOUT_MS,
);

test(
  'the error for a TypeScript plug-in with an enum recommends compiling it',
  async () => {
    await expect(
      runNode({ 'nodes.ts': 'enum Floor { Top }' }, CLI_PATH, 'models', '--plugin', 'nodes.ts'),
    ).rejects.toThrow('Compile it to JavaScript first');
  },
  TIMEOUT_MS,
);
