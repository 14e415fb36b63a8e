import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Coverage } from '../analysis/coverage/coverage.ts';
import { formatJUnit, type TestResult } from '../analysis/scenarios/junit.ts';
import { findScenarioFiles, readScenarios } from '../analysis/scenarios/scenario-file.ts';
import { INLINE_TREE_NAME, runScenarioInSteps, type ScenarioHooks } from '../analysis/scenarios/scenario-runner.ts';
import { createLibraryOptions, type NodeOptions } from '../app/library-options.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from '../library/default-registry.ts';
import { ParsedFileCache } from '../library/file-cache.ts';
import { FileReader } from '../library/file-reader.ts';
import { readMocksFiles } from '../mocks/mock-loader.ts';
import type { Steps } from '../util/steps.ts';
import { findAssertionFailures } from '../verifier/scenario-assertions.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

interface TestCommandOptions extends NodeOptions {
  readonly mocks?: readonly string[];
  readonly junit?: string;
  readonly coverage?: boolean;
  readonly requireCoverage?: boolean;
}

/** Runs `steps` to completion, with a turn of the event loop between two of them. */
async function runStepsAsynchronously<Result>(steps: Steps<Result>): Promise<Result> {
  let step = steps.next();
  for (; !step.done; step = steps.next()) await setImmediate();
  return step.value;
}

/** Prints the coverage, and returns it as a test that fails unless it is full. */
function reportCoverage(coverage: Coverage, terminal: Terminal): TestResult {
  const { uncoveredLines, coveredCount, outcomeCount } = coverage.getSummary();
  const summary =
    outcomeCount === 0
      ? 'Coverage: no scenario ran a tree file.'
      : `Coverage: ${coveredCount} of ${outcomeCount} outcomes (${Math.floor((100 * coveredCount) / outcomeCount)}%).`;
  terminal.printLine([...uncoveredLines, summary].join('\n'));
  const failure = uncoveredLines.length > 0 || outcomeCount === 0 ? [summary, ...uncoveredLines].join('\n') : undefined;
  return { suiteName: 'coverage', name: 'every outcome is covered', durationSeconds: 0, failure };
}

/** Prevents the loss of a tree or a scenario file whose name follows `--junit` by mistake. */
function assertReplaceableReport(path: string): void {
  const text = existsSync(path) && statSync(path).isFile() ? readFileSync(path, 'utf8') : '';
  if (text !== '' && !text.includes('<testsuite'))
    throw new Error(`--junit: ${path} exists and is not a JUnit report, so it is not replaced.`);
}

export async function runTestCommand(
  paths: readonly string[],
  options: TestCommandOptions,
  terminal: Terminal,
): Promise<number> {
  if (options.junit !== undefined) assertReplaceableReport(options.junit);
  const types = createDefaultTypeCatalog(options.interfaces);
  // A scripted leaf needs no ROS type, so a missing one is an error only when a real leaf is built.
  const libraryOptions = createLibraryOptions(options, createDefaultRegistry(types, false));
  const scenarioOptions = { ...libraryOptions, reader: new FileReader(new ParsedFileCache()) };
  const mocks = options.mocks && readMocksFiles(options.mocks, types);
  const scenarios = paths.flatMap(findScenarioFiles).flatMap((file) => readScenarios(file, { types, mocks }));
  const coverage = options.coverage || options.requireCoverage ? new Coverage(INLINE_TREE_NAME) : undefined;
  const rosModule = scenarios.some(({ simulation }) => simulation) && (await import('../app/scenario-ros.ts'));
  const hooks: ScenarioHooks = {
    coverage,
    ...(rosModule && { createSimulatedRos: (...parameters) => rosModule.createSimulatedRos(types, ...parameters) }),
  };

  const results: TestResult[] = [];
  for (const scenario of scenarios) {
    const { name, location } = scenario;
    const startTimeMs = performance.now();
    const hasRun = scenario.steps.length > 0 || scenario.expectsLoadError;
    const difference =
      (hasRun ? await runStepsAsynchronously(runScenarioInSteps(scenario, scenarioOptions, hooks)) : undefined) ??
      findAssertionFailures(scenario, scenarioOptions);
    const failure = difference && `${location} ${name}: ${difference}`;
    if (failure) terminal.printLine(failure);
    results.push({
      suiteName: location.file,
      name,
      durationSeconds: (performance.now() - startTimeMs) / 1000,
      failure,
    });
  }
  const failedCount = results.filter(({ failure }) => failure).length;
  terminal.printLine(`${scenarios.length - failedCount} passed, ${failedCount} failed`);
  const coverageResult = coverage && reportCoverage(coverage, terminal);
  if (coverageResult && options.requireCoverage) results.push(coverageResult);
  if (options.junit !== undefined) {
    mkdirSync(dirname(options.junit), { recursive: true });
    writeFileSync(options.junit, formatJUnit(results));
  }
  return results.some(({ failure }) => failure) ? EXIT_STATUS.failure : EXIT_STATUS.success;
}
