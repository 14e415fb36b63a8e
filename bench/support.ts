import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const NODE_EXECUTABLE = process.execPath;
/** The entry point of the command, which loads the built `dist/`. */
export const CLI_PATH = join(import.meta.dirname, '../bin/bt-executor.js');

/** Prints one table row. `comparison` is the value of the baseline, or a ratio. */
export function printRow(metric: string, value: string, comparison = ''): void {
  console.log(`${metric.padEnd(62)}${value.padEnd(22)}${comparison}`.trimEnd());
}

const temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'bt-executor-bench-'));
process.on('exit', () => temporaryDirectory.remove());

/** Returns the path of the file, which is deleted when the process exits. */
export function writeTemporaryFile(name: string, text = ''): string {
  const path = join(temporaryDirectory.path, name);
  writeFileSync(path, text);
  return path;
}

export function getMedian(values: readonly number[]): number {
  return values.toSorted((left, right) => left - right)[Math.floor(values.length / 2)] ?? NaN;
}

/** Calls `takeSample` sequentially, `sampleCount` times. */
export function collectSamples<Sample>(sampleCount: number, takeSample: () => Promise<Sample>): Promise<Sample[]> {
  return Array.fromAsync({ length: sampleCount }, takeSample);
}

/** Returns the duration of each of `sampleCount` calls of `runOperation`. */
export function measureDurationsMs(sampleCount: number, runOperation: () => unknown): Promise<number[]> {
  return collectSamples(sampleCount, async () => {
    const startMs = performance.now();
    await runOperation();
    return performance.now() - startMs;
  });
}

export async function measureMedianMs(sampleCount: number, runOperation: () => unknown): Promise<number> {
  return getMedian(await measureDurationsMs(sampleCount, runOperation));
}

const [ROUND_COUNT, ROUND_DURATION_MS] = [7, 60];

/** Returns the median over the rounds of the mean of the durations that `measureSampleMs` returns. */
export async function measureRoundsMs(measureSampleMs: () => number | Promise<number>): Promise<number> {
  const meansMs = await collectSamples(ROUND_COUNT, async () => {
    let [totalMs, sampleCount] = [0, 0];
    for (; totalMs < ROUND_DURATION_MS; sampleCount++) totalMs += await measureSampleMs();
    return totalMs / sampleCount;
  });
  return getMedian(meansMs);
}

/** Runs a command and returns its stdout. Rejects unless its exit code is 0. */
export async function runCommand(executable: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(executable, args, { maxBuffer: Infinity })).stdout;
}

/** Returns the `name=number` pairs in `line`. */
export function parseMetrics(line: string): Record<string, number> {
  return Object.fromEntries([...line.matchAll(/(\w+)=([\d.]+)/g)].map(([, name, value]) => [name, Number(value)]));
}

/** Starts a process, awaits `runBenchmark`, and then stops the process with SIGINT. Rejects if it exits before that. */
export async function runWithProcess<Result>(
  [executable = '', ...args]: readonly string[],
  runBenchmark: (child: ChildProcess) => Promise<Result>,
): Promise<Result> {
  const child = spawn(executable, args, { stdio: 'ignore' });
  const exitEvent = once(child, 'exit');
  try {
    const earlyExit = exitEvent.then(([exitCode, signal]): never => {
      throw new Error(`${[executable, ...args].join(' ')} exited with ${signal ?? exitCode} during the benchmark.`);
    });
    return await Promise.race([runBenchmark(child), earlyExit]);
  } finally {
    child.kill('SIGINT');
    await exitEvent;
  }
}

/** Returns the contents of the file `name` of each thread of a process. */
function readThreadFiles(pid: number | undefined, name: string): string[] {
  return readdirSync(`/proc/${pid}/task`).map((task) => readFileSync(`/proc/${pid}/task/${task}/${name}`, 'utf8'));
}

/** Returns the CPU time of all threads of a process. */
export function getCpuTimeMs({ pid }: ChildProcess): number {
  return readThreadFiles(pid, 'schedstat').reduce((sum, text) => sum + parseInt(text), 0) / 1e6;
}

/** Returns the sum of the RSS of a process and of its descendants. */
export function getProcessTreeRssMb(pid: number | undefined): number {
  const rssKibibytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  const childPids = readThreadFiles(pid, 'children').join(' ').match(/\d+/g) ?? [];
  return childPids.reduce((sum: number, childPid) => sum + getProcessTreeRssMb(Number(childPid)), rssKibibytes / 1024);
}

/** Returns the CPU usage of all threads of a process over `durationSeconds`, as a percentage of one core. */
export async function measureCpuPercent(child: ChildProcess, durationSeconds: number): Promise<number> {
  const startCpuMs = getCpuTimeMs(child);
  await sleep(durationSeconds * 1000);
  return (getCpuTimeMs(child) - startCpuMs) / durationSeconds / 10;
}

/** Returns the XML of a tree of about `nodeCount` nodes, with ports, scripts and subtrees, that succeeds in one tick. */
export function createMixedTree(nodeCount: number): string {
  const createBranch = (index: number): string => `
      <Fallback name="branch_${index}">
        <ScriptCondition code="count > ${nodeCount + index}"/>
        <Sequence _skipIf="count &lt; 0">
          <Timeout msec="${1000 + index}"><SetBlackboard output_key="key_${index % 50}" value="${index}"/></Timeout>
          <SubTree ID="Step" total="{count}"/>
          <Inverter><AlwaysFailure/></Inverter>
          <AlwaysSuccess/>
        </Sequence>
      </Fallback>`;
  const branches = Array.from({ length: Math.ceil(nodeCount / 10) }, (_, index) => createBranch(index));
  return `<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence><Script code="count := 0"/>${branches.join('')}
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Step"><Script code="total += 1"/></BehaviorTree>
</root>`;
}
