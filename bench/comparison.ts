// The Markdown table that compares this executor with a C++ peer.
import { getErrorMessage } from '../src/util/errors.ts';
import { collectSamples, getMedian, parseMetrics, runCommand } from './support.ts';

/** The number of processes that are measured for each command. */
const PROCESS_COUNT = 3;

export type Metrics = Record<string, number>;

/** A command that fails has no metrics. It sets the exit code, and the remaining measurements continue. */
async function collectMetrics([executable = '', ...args]: readonly string[]): Promise<Metrics[]> {
  try {
    return (await runCommand(executable, ...args)).split('\n').map(parseMetrics);
  } catch (error) {
    console.error(`A sample is omitted. ${getErrorMessage(error)}`);
    process.exitCode = 1;
    return [];
  }
}

/** Runs the `commands` alternately. Returns their metrics, indexed by command, then by process, then by output line. */
export async function runAlternately(commands: readonly (readonly string[])[]): Promise<Metrics[][][]> {
  const rounds = await collectSamples(PROCESS_COUNT, () => Array.fromAsync(commands, collectMetrics));
  return commands.map((_, index) => rounds.map((round) => round[index] ?? []));
}

/** Returns the value of `metric` in the output of each process. */
export function getSamples(outputs: readonly Metrics[][] = [], metric: string, lineIndex = 0): number[] {
  return outputs.map((lines) => lines[lineIndex]?.[metric] ?? NaN);
}

/** Formats the median and the range of `values`, except those that are NaN. */
export function formatRange(values: readonly number[], unit: string, digitCount = 3): string {
  const samples = values.filter((value) => !Number.isNaN(value));
  if (samples.length === 0) return '';
  const [median, minimum, maximum] = [getMedian(samples), Math.min(...samples), Math.max(...samples)].map((value) =>
    value.toLocaleString('en', { maximumSignificantDigits: digitCount }),
  );
  return `${median}${unit} (${minimum} to ${maximum})`;
}

export function printTableRow(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printTableHeader(title: string, ...columns: string[]): void {
  console.log(`\n### ${title}\n`);
  printTableRow(...columns);
  console.log(`|${'---|'.repeat(columns.length)}`);
}

export function printComparisonHeader(title: string, peerName: string): void {
  printTableHeader(title, 'Measure', 'bt_executor', peerName, 'Ratio', 'Target');
}

/** Each ratio is that of two consecutive processes. Above 1, the subject's value is the lower. */
export function printComparison(
  title: string,
  unit: string,
  [subjectSamples = [], peerSamples = []]: readonly (readonly number[])[],
  target = '',
): void {
  const ratios = peerSamples.map((value, index) => value / (subjectSamples[index] ?? NaN));
  const values = [subjectSamples, peerSamples].map((samples) => formatRange(samples, unit));
  printTableRow(title, ...values, formatRange(ratios, 'x', 2), target);
}
