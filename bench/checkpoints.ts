// Measures what checkpoints add to the reactions over ROS: node bench/checkpoints.ts [DIRECTORY]
// The checkpoint is written in DIRECTORY, by default the temporary directory.
import { constants, mkdtempDisposableSync, readFileSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isolateProcess } from '../test/real-ros/support/isolation.ts';
import { collectSamples, getMedian, NODE_EXECUTABLE, parseMetrics, runCommand, writeTemporaryFile } from './support.ts';

const ROUND_COUNT = 3;
const NODE_COUNTS = [20, 10_000];
const TITLES_BY_MODE = { guard: 'Guard to cancel', handover: 'Result to next goal' };
/** The typical size of a record, and the time between two reactions of probe.py. */
const RECORD_BYTES = 400;
const RECORD_PERIOD_MS = 35;

const getReactionPath = (name: string): string => join(import.meta.dirname, 'reaction', name);

async function measureSyncMs(path: string): Promise<number> {
  await using file = await open(path, constants.O_CREAT | constants.O_WRONLY | constants.O_APPEND | constants.O_DSYNC);
  return getMedian(
    await collectSamples(100, async () => {
      await sleep(RECORD_PERIOD_MS);
      const startMs = performance.now();
      await file.write(Buffer.alloc(RECORD_BYTES));
      return performance.now() - startMs;
    }),
  );
}

/** Writes the tree of `mode` as the last child of a Sequence, whose other children have state and have finished. */
function writePaddedTree(mode: string, nodeCount: number): string {
  const bodyXml = /<BehaviorTree[^>]*>([^]*)<\/BehaviorTree>/.exec(
    readFileSync(getReactionPath(`${mode}.xml`), 'utf8'),
  )?.[1];
  const paddingCount = nodeCount - 1 - (bodyXml?.match(/<\w/g)?.length ?? 0);
  const paddingXml = '<Sequence><AlwaysSuccess/></Sequence>'.repeat(paddingCount / 2);
  return writeTemporaryFile(`${mode}.xml`, `<Sequence>${paddingXml}${bodyXml}</Sequence>`);
}

async function main(): Promise<void> {
  await isolateProcess();
  using directory = mkdtempDisposableSync(join(process.argv[2] ?? tmpdir(), 'checkpoints-'));
  const checkpointPath = join(directory.path, 'bench.checkpoint');
  console.log(`One disk sync, p50: ${(await measureSyncMs(checkpointPath)).toFixed(2)} ms`);
  for (const [mode, title] of Object.entries(TITLES_BY_MODE)) {
    for (const nodeCount of NODE_COUNTS) {
      const treeFile = writePaddedTree(mode, nodeCount);
      const command = [
        NODE_EXECUTABLE,
        join(import.meta.dirname, '../src/cli/main.ts'),
        'run',
        treeFile,
        '--leaves',
        getReactionPath('leaves.yaml'),
      ];
      const runProbe = async (...options: string[]) => {
        rmSync(checkpointPath, { force: true });
        return parseMetrics(await runCommand('python3', getReactionPath('probe.py'), mode, ...command, ...options));
      };
      const rounds = await collectSamples(ROUND_COUNT, async () => ({
        disabled: await runProbe(),
        enabled: await runProbe('--checkpoint', checkpointPath),
      }));
      const cells = ['p50_ms', 'p95_ms'].map((metric) => {
        const formatMedian = (variant: 'disabled' | 'enabled'): string =>
          getMedian(rounds.map((round) => round[variant][metric] ?? NaN)).toFixed(2);
        return `${metric.slice(0, 3)} ${formatMedian('disabled')} ms, with checkpoints ${formatMedian('enabled')} ms`;
      });
      console.log(`${title}, ${nodeCount} nodes: ${cells.join('; ')}`);
    }
  }
}

void main().then(() => process.exit());
