// The benchmark section of `verify`, which measures each command from process start to exit.
import { formatRange, printTableHeader, printTableRow } from './comparison.ts';
import {
  CLI_PATH,
  measureDurationsMs,
  NODE_EXECUTABLE,
  parseMetrics,
  runCommand,
  writeTemporaryFile,
} from './support.ts';

const SAMPLE_COUNT = 3;
const PRINT_PEAK_MEMORY_OPTION =
  '--import=data:text/javascript,process.on("exit", () => console.log("peak_kib=" + process.resourceUsage().maxRSS))';

/** Writes a tree of `branchCount` branches, each of a condition and an action. */
function writeTree(parentId: string, branchId: string, branchCount: number): string {
  const formatBranch = (_: unknown, index: number): string =>
    `<${branchId}><Condition ID="Check" name="Check${index}"/><Action ID="Act" name="Act${index}"/></${branchId}>`;
  const body = `<${parentId}>${Array.from({ length: branchCount }, formatBranch).join('\n')}</${parentId}>`;
  return writeTemporaryFile(
    'verify.xml',
    `<root BTCPP_format="4"><BehaviorTree ID="Main">${body}</BehaviorTree></root>`,
  );
}

/** Measures the report and then `assertions`. Rejects unless the search is complete and every assertion holds. */
async function measureTree(title: string, file: string, assertions: readonly string[]): Promise<void> {
  const cells: string[] = [];
  let peakKib = 0;
  for (const options of [[], assertions.flatMap((assertion) => ['--assert', assertion])]) {
    const durationsMs = await measureDurationsMs(SAMPLE_COUNT, async () => {
      const output = await runCommand(
        NODE_EXECUTABLE,
        PRINT_PEAK_MEMORY_OPTION,
        CLI_PATH,
        'verify',
        file,
        '--allow-unknown',
        ...options,
      );
      peakKib = Math.max(peakKib, parseMetrics(output).peak_kib ?? NaN);
    });
    cells.push(formatRange(durationsMs, ' ms'));
  }
  printTableRow(title, ...cells, `${Math.round(peakKib / 1024)} MiB`);
}

export async function measureVerifier(): Promise<void> {
  printTableHeader('Verifying', 'Tree', 'Report', 'Assertions', 'Peak memory');
  for (const branchCount of [30, 300, 3000, 30_000]) {
    const index = branchCount / 2;
    await measureTree(
      `A Sequence of Fallbacks, ${(3 * branchCount + 1).toLocaleString('en')} nodes, 1 assertion`,
      writeTree('Sequence', 'Fallback', branchCount),
      [`!running('Act${index}') || !succeeded('Check${index}')`],
    );
  }
  const branchCount = 20;
  await measureTree(
    `A Parallel of ${branchCount} guarded actions, ${branchCount} assertions`,
    writeTree('Parallel', 'ReactiveSequence', branchCount),
    Array.from({ length: branchCount }, (_, index) => `!running('Act${index}') || succeeded('Check${index}')`),
  );
}
