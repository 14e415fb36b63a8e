// Measures the time from a file, and from a goal, to the end of the first tick: load.ts load|stages|parser FILE
// `load` has the method and output format of peers/btcpp_tick.cpp. The tree `Main` of FILE must succeed in one tick.
import { XMLParser } from 'fast-xml-parser';
import { readFileSync } from 'node:fs';
import { ExecutorNode } from '../src/app/executor-node.ts';
import { createLibrary, Status, type LoadedTree, type TreeEvent } from '../src/index.ts';
import { createDefaultTypeCatalog } from '../src/library/default-registry.ts';
import { parseTreeInSteps } from '../src/library/parsers.ts';
import { Network } from '../src/transports/in-process/network.ts';
import { SystemClock } from '../src/util/clock.ts';
import { silentLogger } from '../src/util/logger.ts';
import { runSteps } from '../src/util/steps.ts';
import { measureMedianMs, measureRoundsMs } from './support.ts';

const [mode, file = ''] = process.argv.slice(2);
const network = new Network(new SystemClock(), createDefaultTypeCatalog());
await using node = new ExecutorNode(network.createNode({ name: 'bt_executor', log: silentLogger }));

/** Includes all that a goal's run does until the root's first status: the build, the payload check and the run state. */
async function measureRunMs(loadTree: () => LoadedTree): Promise<number> {
  const startMs = performance.now();
  let endMs = NaN;
  const recordRootStatus = (event: TreeEvent): void => {
    if (event.type === 'transition' && event.node === 0) endMs = performance.now();
  };
  const { status, message } = await node.runTree(loadTree(), { observer: { createListener: () => recordRootStatus } });
  if (status !== Status.SUCCESS) throw new Error(`${file}: expected SUCCESS, found ${status}. ${message}`);
  return endMs - startMs;
}

/** A new library has empty caches. */
function measureFileMs(): Promise<number> {
  const emptyLibrary = createLibrary();
  return measureRunMs(() => emptyLibrary.loadFile(file));
}

async function measureTotals(): Promise<Record<string, number>> {
  const firstMs = await measureFileMs();
  const fileMs = await measureRoundsMs(measureFileMs);
  const library = createLibrary({ paths: [file] });
  library.loadNamed('Main');
  const goalMs = await measureRoundsMs(() => measureRunMs(() => library.loadNamed('Main')));
  return { first_ms: firstMs, file_ms: fileMs, goal_ms: goalMs };
}

/** Measures the first execution of each stage. */
async function measureStages(): Promise<Record<string, number>> {
  const [library, text] = [createLibrary(), readFileSync(file, 'utf8')];
  const startMs = performance.now();
  const parsedFile = runSteps(parseTreeInSteps(text, file));
  const parsedMs = performance.now();
  const loadedTree = runSteps(library.loadParsedInSteps(parsedFile));
  const compileMs = performance.now() - parsedMs;
  return { xml_ms: parsedMs - startMs, compile_ms: compileMs, run_ms: await measureRunMs(() => loadedTree) };
}

/** Measures the first call of fast-xml-parser, which neither validates the text nor reports locations. */
async function measureParser(): Promise<Record<string, number>> {
  const [parser, text] = [new XMLParser({ preserveOrder: true, ignoreAttributes: false }), readFileSync(file, 'utf8')];
  return { parser_ms: await measureMedianMs(1, () => parser.parse(text)) };
}

const metrics = await (mode === 'stages' ? measureStages : mode === 'parser' ? measureParser : measureTotals)();
console.log(
  Object.entries(metrics)
    .map(([name, value]) => `${name}=${value.toFixed(4)}`)
    .join(' '),
);
