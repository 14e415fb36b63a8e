import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { createLibraryOptions, type NodeOptions } from '../app/library-options.ts';
import { TreeLibrary } from '../library/tree-library.ts';
import { formatCount } from '../util/text.ts';
import { loadYamlLibrary } from '../util/yaml.ts';
import { createScenarioScript, findReplayDifference, type ScenarioScript } from '../verifier/counterexample.ts';
import { createReport } from '../verifier/report.ts';
import type { Trace } from '../verifier/trace.ts';
import { formatVerdict, verifyAssertion, type VerifierOptions } from '../verifier/verifier.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

interface VerifyCommandOptions extends NodeOptions {
  readonly assert?: readonly string[];
  readonly counterexample?: string;
  readonly tree?: string;
  readonly allowUnknown?: boolean;
  readonly maxStates?: number;
  readonly timeLimit?: number;
}

const COUNTEREXAMPLE_HEADER = '# A counterexample from bt-executor verify.\n';

/** Prevents the loss of a tree or of a handwritten scenario file. */
function assertReplaceableCounterexample(path: string): void {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (text !== '' && !text.startsWith(COUNTEREXAMPLE_HEADER))
    throw new Error(`--counterexample: ${path} exists and is not a counterexample, so it is not replaced.`);
}

export function runVerifyCommand(file: string, options: VerifyCommandOptions, terminal: Terminal): number {
  const { assert: assertions = [], counterexample: outputPath, tree: treeId, allowUnknown } = options;
  if (outputPath !== undefined) assertReplaceableCounterexample(outputPath);
  const libraryOptions = createLibraryOptions(options);
  const { definition } = new TreeLibrary({ ...libraryOptions, allowUnknown }).loadFile(file, treeId);
  const verifierOptions: VerifierOptions = {
    constants: libraryOptions.registry.constants,
    maxStateCount: options.maxStates,
    timeoutSeconds: options.timeLimit,
    onProgress: (stateCount, tickCount) =>
      terminal.printError(`Searching: ${formatCount(stateCount, 'state')}, at tick ${tickCount + 1}`),
  };
  const scenarios: object[] = [];
  const addCounterexample = (name: string, trace: Trace, script: ScenarioScript): void => {
    if (outputPath === undefined) return;
    const difference = findReplayDifference(script, trace, { tree: { file }, treeId }, libraryOptions);
    if (difference) terminal.printLine(`  Its scenario needs a payload, outputs or mocks to pass: ${difference}`);
    scenarios.push({ name, tree: relative(dirname(outputPath), file), tree_id: treeId, ...script });
  };

  const kinds = assertions.map((source) => {
    const verdict = verifyAssertion(definition, source, verifierOptions);
    terminal.printLine(formatVerdict(source, verdict).join('\n'));
    if (verdict.kind === 'violated')
      addCounterexample(
        `violates ${source}`,
        verdict.trace,
        createScenarioScript(verdict.trace, verdict.assertedNodes),
      );
    return verdict.kind;
  });
  if (assertions.length === 0) {
    const { lines, isComplete, failureTrace } = createReport(definition, verifierOptions);
    terminal.printLine(lines.join('\n'));
    if (failureTrace) addCounterexample('the tree fails', failureTrace, createScenarioScript(failureTrace));
    if (!isComplete) kinds.push('undecided');
  }
  if (outputPath !== undefined && scenarios.length > 0) {
    mkdirSync(dirname(outputPath), { recursive: true });
    writeFileSync(outputPath, COUNTEREXAMPLE_HEADER + loadYamlLibrary().stringify(scenarios, { lineWidth: 0 }));
  }
  if (kinds.includes('violated')) return EXIT_STATUS.failure;
  return kinds.includes('undecided') ? EXIT_STATUS.undecided : EXIT_STATUS.success;
}
