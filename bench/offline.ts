// The benchmark sections that do not require ROS.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  formatRange,
  getSamples,
  printComparison,
  printComparisonHeader,
  printTableHeader,
  printTableRow,
  runAlternately,
} from './comparison.ts';
import {
  CLI_PATH,
  createMixedTree,
  measureDurationsMs,
  NODE_EXECUTABLE,
  runCommand,
  writeTemporaryFile,
} from './support.ts';

const PEER_NAME = 'BehaviorTree.CPP';

function listFiles(relativeDirectory: string, extension: string): string[] {
  const directory = join(import.meta.dirname, relativeDirectory);
  return readdirSync(directory)
    .filter((name) => name.endsWith(extension))
    .map((name) => join(directory, name));
}

/** Runs `script` with `args`, alternately with `peerExecutable` if that is defined. */
function runWithPeer(script: string, args: string[], peerExecutable: string | undefined) {
  const subjectCommand = [NODE_EXECUTABLE, join(import.meta.dirname, script), ...args];
  return runAlternately(peerExecutable ? [subjectCommand, [peerExecutable, ...args]] : [subjectCommand]);
}

export async function measureTicks(peerExecutable: string | undefined): Promise<void> {
  printComparisonHeader('Ticks', PEER_NAME);
  for (const [mode, target] of Object.entries({ steady: '20x', changing: '10x' })) {
    const files = listFiles(`trees/${mode}`, '.xml');
    const outputs = await runWithPeer('tick.ts', [mode, ...files], peerExecutable);
    files.forEach((file, index) => {
      const [transitionCount] = getSamples(outputs[0], 'transition_count', index);
      const description = mode === 'steady' ? 'steady' : `${transitionCount} transitions a tick, observed`;
      const samples = outputs.map((output) => getSamples(output, 'tick_us', index));
      printComparison(`\`${basename(file, '.xml')}\`, ${description}`, ' µs', samples, target);
    });
    if (mode !== 'changing') continue;
    const [unobservedOutput] = await runWithPeer('tick.ts', ['unobserved', ...files], undefined);
    files.forEach((file, index) => {
      const samples = [unobservedOutput, ...outputs.slice(1)].map((output) => getSamples(output, 'tick_us', index));
      printComparison(`\`${basename(file, '.xml')}\`, floor: ours with no listener`, ' µs', samples);
    });
  }
}

export async function measureLoading(peerExecutable: string | undefined): Promise<void> {
  printComparisonHeader('Loading, to the end of the first tick', PEER_NAME);
  const titles = { first_ms: 'File, new process', file_ms: 'File, warm process', goal_ms: 'Goal, unchanged tree' };
  const cases: { size: string; xml: string; targets: Record<string, string> }[] = [
    { size: '1,000 nodes', xml: createMixedTree(1000), targets: { goal_ms: '5x' } },
    { size: '6,000 nodes', xml: createMixedTree(6000), targets: { first_ms: '0.67x', file_ms: '0.67x' } },
    // BehaviorTree.CPP starts a thread for each Timeout.
    {
      size: '6,000 nodes, no `Timeout`',
      xml: createMixedTree(6000).replaceAll(/Timeout( msec="\d+")?/g, 'ForceSuccess'),
      targets: {},
    },
  ];
  for (const { size, xml, targets } of cases) {
    const file = writeTemporaryFile('load.xml', xml);
    const outputs = await runWithPeer('load.ts', ['load', file], peerExecutable);
    for (const [metric, title] of Object.entries(titles)) {
      const samples = outputs.map((output) => getSamples(output, metric));
      printComparison(`${title}, ${size}`, ' ms', samples, targets[metric]);
    }
  }
  await measureLoadingStages();
}

async function measureLoadingStages(): Promise<void> {
  printTableHeader('Stages of loading 6,000 nodes in a new process', 'Stage', 'Duration');
  const file = writeTemporaryFile('load.xml', createMixedTree(6000));
  const titlesByMode = {
    stages: { xml_ms: 'XML', compile_ms: 'Checks and compilation', run_ms: 'Build and first tick' },
    parser: { parser_ms: 'fast-xml-parser alone' },
  };
  for (const [mode, titles] of Object.entries(titlesByMode)) {
    const [outputs] = await runWithPeer('load.ts', [mode, file], undefined);
    for (const [metric, title] of Object.entries(titles))
      printTableRow(title, formatRange(getSamples(outputs, metric), ' ms'));
  }
}

/** Measures each command from process start to exit, on a small and a large input. */
export async function measureCommands(): Promise<void> {
  printTableHeader('Commands', 'Command', 'Duration');
  const measureProcess = async (title: string, sampleCount: number, ...args: string[]): Promise<void> =>
    printTableRow(
      title,
      formatRange(await measureDurationsMs(sampleCount, () => runCommand(NODE_EXECUTABLE, ...args)), ' ms'),
    );
  const measureCommand = (title: string, sampleCount: number, ...args: string[]): Promise<void> =>
    measureProcess(title, sampleCount, CLI_PATH, ...args);
  await measureProcess('`node -e 0`', 5, '-e', '0');
  const patrolFile = join(import.meta.dirname, '../trees/patrol.xml');
  await measureCommand('`check`, the patrol with its leaves file', 5, 'check', patrolFile);
  for (const nodeCount of [20, 50_000]) {
    const file = writeTemporaryFile('tree.xml', createMixedTree(nodeCount));
    const [recordingFile, svgFile] = [writeTemporaryFile(`${nodeCount}.mcap`), writeTemporaryFile('tree.svg')];
    const sampleCount = nodeCount > 1000 ? 3 : 5;
    const size = `${nodeCount.toLocaleString('en')} nodes`;
    await measureCommand(`\`check\`, ${size}`, sampleCount, 'check', file);
    await measureCommand(`\`render\` as SVG, ${size}`, sampleCount, 'render', file, '-o', svgFile);
    await measureCommand(
      `\`run --sim --record\`, ${size}`,
      sampleCount,
      'run',
      file,
      '--sim',
      '--record',
      recordingFile,
    );
    await measureCommand(`\`replay --summary\`, ${size}`, sampleCount, 'replay', recordingFile, '--summary');
  }
  await measureCommand('`test`, the conformance scenarios', 3, 'test', ...listFiles('../test/conformance', '.jsonl'));
}
