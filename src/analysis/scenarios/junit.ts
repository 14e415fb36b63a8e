import { escapeXml } from '../../util/text.ts';

export interface TestResult {
  /** The name of the test suite, such as a scenario file. */
  readonly suiteName: string;
  readonly name: string;
  readonly durationSeconds: number;
  /** Undefined if the test passed. */
  readonly failure: string | undefined;
}

function formatTotals(results: readonly TestResult[]): string {
  const failureCount = results.filter(({ failure }) => failure !== undefined).length;
  const durationSeconds = results.reduce((sum, result) => sum + result.durationSeconds, 0);
  return `tests="${results.length}" failures="${failureCount}" errors="0" time="${durationSeconds.toFixed(3)}"`;
}

function formatTestCase({ suiteName, name, durationSeconds, failure }: TestResult): string {
  const attributes = `classname="${escapeXml(suiteName)}" name="${escapeXml(name)}" time="${durationSeconds.toFixed(3)}"`;
  if (failure === undefined) return `    <testcase ${attributes}/>`;
  const [summary = ''] = failure.split('\n');
  return `    <testcase ${attributes}><failure message="${escapeXml(summary)}">${escapeXml(failure)}</failure></testcase>`;
}

/** Returns the JUnit XML that `colcon test-result` and CI services read. */
export function formatJUnit(results: readonly TestResult[]): string {
  const suites = [...Map.groupBy(results, ({ suiteName }) => suiteName)].flatMap(([name, suiteResults]) => [
    `  <testsuite name="${escapeXml(name)}" ${formatTotals(suiteResults)}>`,
    ...suiteResults.map(formatTestCase),
    '  </testsuite>',
  ]);
  const header = '<?xml version="1.0" encoding="UTF-8"?>';
  return [header, `<testsuites ${formatTotals(results)}>`, ...suites, '</testsuites>', ''].join('\n');
}
