// Measures whether a cost grows faster than its input.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkLibrary } from '../src/analysis/check.ts';
import { runCommand } from '../src/cli/program.ts';
import { createLibrary, createTree, VirtualClock } from '../src/index.ts';
import { parsePayload } from '../src/library/payload.ts';
import { buildTree } from '../src/loader/tree-builder.ts';
import { printTableHeader, printTableRow } from './comparison.ts';
import { createMixedTree, measureMedianMs, writeTemporaryFile } from './support.ts';

interface ScalingCase {
  readonly title: string;
  /** The input size at 1x. */
  readonly baseCount: number;
  /** Creates an input of `count` items, and returns the operation to measure. */
  createOperation(count: number): () => unknown;
}

type InputFile = readonly [name: string, text: string];

const SCALE_FACTORS = [1, 10, 100];
const SAMPLE_COUNT = 3;

function joinItems(count: number, formatItem: (index: number) => string, separator = ''): string {
  return Array.from({ length: count }, (_, index) => formatItem(index)).join(separator);
}

function formatTree(id: string, body: string): string {
  return `<BehaviorTree ID="${id}">${body}</BehaviorTree>`;
}

/** Writes `files` to a new directory. */
function writeFiles(files: readonly InputFile[]): { directory: string; filePaths: string[] } {
  const directoryName = crypto.randomUUID();
  const directory = join(dirname(writeTemporaryFile('empty')), directoryName);
  mkdirSync(directory);
  return { directory, filePaths: files.map(([name, text]) => writeTemporaryFile(join(directoryName, name), text)) };
}

/** The operation runs a command on the directory of `files`, or on the file `fileName` in it. */
function createCommandOperation(command: string, files: readonly InputFile[], fileName = ''): () => Promise<void> {
  const path = join(writeFiles(files).directory, fileName);
  const terminal = { printLine() {}, printError() {}, onSignal() {}, onUncaught() {} };
  return async () => {
    const exitStatus = await runCommand([command, path], terminal);
    if (exitStatus !== 0) throw new Error(`Expected the exit status 0 from ${command}, found ${exitStatus}.`);
  };
}

/** The operation checks the directory of `files`, or lists its files. */
function createCheckOperation(
  files: readonly InputFile[],
  { expectedErrorCount = 0, shouldListFiles = false } = {},
): () => void {
  const { directory, filePaths } = writeFiles(files);
  const { options } = createLibrary({ paths: shouldListFiles ? filePaths : [directory] });
  return () => {
    const errorCount = checkLibrary(options).diagnostics.filter(({ warning }) => !warning).length;
    if (errorCount !== expectedErrorCount)
      throw new Error(`Expected ${expectedErrorCount} errors, found ${errorCount}.`);
  };
}

function createTreeFiles(count: number, formatBody: (index: number) => string, treeId?: string): InputFile[] {
  return Array.from({ length: count }, (_, index) => [
    `Tree${index}.xml`,
    formatTree(treeId ?? `Tree${index}`, formatBody(index)),
  ]);
}

/** Returns `count` files that call one subtree of `count` nodes. */
function createCallerFiles(count: number, callerId?: string): InputFile[] {
  const steps = joinItems(count, (index) => `<Script code="total += ${index}"/>`);
  return [
    ...createTreeFiles(count, (index) => `<SubTree ID="Shared" total="${index}"/>`, callerId),
    ['Shared.xml', formatTree('Shared', `<Sequence>${steps}</Sequence>`)],
  ];
}

function createTickOperation(xml: string): () => unknown {
  const library = createLibrary();
  return () => createTree(library.loadText(xml)).tick();
}

const SCALING_CASES: readonly ScalingCase[] = [
  {
    title: '`check`: files that each call a sibling file',
    baseCount: 50,
    createOperation: (count) =>
      createCheckOperation(
        createTreeFiles(count, (index) => (index % 2 ? `<SubTree ID="Tree${index - 1}"/>` : '<AlwaysSuccess/>')),
      ),
  },
  {
    title: '`check`: files that each call a missing tree',
    baseCount: 50,
    createOperation: (count) =>
      createCheckOperation(
        createTreeFiles(count, () => '<SubTree ID="Missing"/>'),
        { expectedErrorCount: count },
      ),
  },
  {
    title: '`check`: files, and as many subtrees in the leaves file',
    baseCount: 50,
    createOperation: (count) =>
      createCheckOperation([
        ...createTreeFiles(count, (index) => `<Leaf${index}/>`),
        ['leaves.yaml', joinItems(count, (index) => `Leaf${index}: {tree: <AlwaysSuccess/>}\n`)],
      ]),
  },
  {
    title: '`check`: files, and as many nodes in the subtree that all call',
    baseCount: 50,
    createOperation: (count) => createCheckOperation(createCallerFiles(count)),
  },
  {
    title: '`check`: the same, given as a list of files',
    baseCount: 50,
    createOperation: (count) => createCheckOperation(createCallerFiles(count), { shouldListFiles: true }),
  },
  {
    title: '`check`: the same as a directory, with one tree ID in all callers',
    baseCount: 50,
    createOperation: (count) => createCheckOperation(createCallerFiles(count, 'MainTree')),
  },
  {
    title: '`test`: scenarios, and as many tree files and leaves entries',
    baseCount: 10,
    createOperation: (count) =>
      createCommandOperation('test', [
        ...createTreeFiles(count, (index) => `<Sequence><Leaf${index}/><SubTree ID="Shared"/></Sequence>`),
        ['Shared.xml', formatTree('Shared', '<AlwaysSuccess/>')],
        ['leaves.yaml', joinItems(count, (index) => `Leaf${index}: {node: AlwaysSuccess}\n`)],
        ['all.test.yaml', joinItems(count, (index) => `- {tree: Tree${index}.xml, steps: [{status: SUCCESS}]}\n`)],
      ]),
  },
  {
    title: '`verify`: actions with a `Timeout` in a Sequence',
    baseCount: 3,
    createOperation(count) {
      const xml = `<Sequence>${'<Timeout msec="100"><Spin/></Timeout>'.repeat(count)}</Sequence>`;
      return createCommandOperation('verify', [['tree.xml', xml]], 'tree.xml');
    },
  },
  {
    title: '`check`: subtrees in a chain',
    baseCount: 300,
    createOperation(count) {
      const trees = joinItems(count, (index) => formatTree(`Tree${index}`, `<SubTree ID="Tree${index + 1}"/>`));
      const xml = `<root BTCPP_format="4">${trees}${formatTree(`Tree${count}`, '<AlwaysSuccess/>')}</root>`;
      return createCheckOperation([['chain.xml', xml]], { expectedErrorCount: 1 });
    },
  },
  {
    title: 'Load and tick: nodes',
    baseCount: 990,
    createOperation: (count) => createTickOperation(createMixedTree(count)),
  },
  {
    title: 'Load and tick: statements in a script',
    baseCount: 700,
    createOperation: (count) =>
      createTickOperation(`<Script code="${joinItems(count, (index) => `key${index} := 1`, ';')}"/>`),
  },
  {
    title: 'Load and tick: terms in a sum',
    baseCount: 2000,
    createOperation: (count) => createTickOperation(`<Script code="sum := ${joinItems(count, () => '1', '+')}"/>`),
  },
  {
    title: 'YAML: keys in a payload',
    baseCount: 700,
    createOperation(count) {
      const text = joinItems(count, (index) => `key${index}: 1\n`);
      return () => parsePayload(text);
    },
  },
  {
    title: 'Run: parallel `Sleep` nodes of 1 to 200 ms, in virtual time',
    baseCount: 990,
    createOperation(count) {
      const sleeps = joinItems(count, (index) => `<Sleep msec="${1 + (index % 200)}"/>`);
      const { definition } = createLibrary().loadText(`<Parallel>${sleeps}</Parallel>`);
      return () => {
        const clock = new VirtualClock();
        const tree = buildTree(definition, { clock, wake: () => void tree.tick() });
        tree.tick();
        clock.advance(200);
      };
    },
  },
  {
    title: '`VirtualClock`: timers',
    baseCount: 1000,
    createOperation: (count) => () => {
      const clock = new VirtualClock();
      for (let index = 0; index < count; index++) clock.schedule((index * 7919) % count, () => {});
      clock.advance(count);
    },
  },
];

/** The last column is about 1 for a linear cost, and about 10 for a quadratic one. */
export async function measureScaling(): Promise<void> {
  printTableHeader(
    'Scaling',
    'Input',
    'Count at 1x',
    ...SCALE_FACTORS.map((factor) => `${factor}x`),
    'Cost per item, 100x / 10x',
  );
  for (const { title, baseCount, createOperation } of SCALING_CASES) {
    const operations = SCALE_FACTORS.map((factor) => createOperation(baseCount * factor));
    // V8 optimizes the code during this call.
    await operations[1]?.();
    const durationsMs = await Array.fromAsync(operations, (runOperation) =>
      measureMedianMs(SAMPLE_COUNT, runOperation),
    );
    const [, mediumMs = NaN, largeMs = NaN] = durationsMs;
    const cells = durationsMs.map(
      (durationMs) => `${durationMs.toLocaleString('en', { maximumSignificantDigits: 3 })} ms`,
    );
    printTableRow(title, baseCount.toLocaleString('en'), ...cells, (largeMs / mediumMs / 10).toFixed(1));
  }
}
