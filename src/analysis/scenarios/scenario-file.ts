import { globSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { createDefaultTypeCatalog } from '../../library/default-registry.ts';
import { getPathKind, readSource } from '../../library/files.ts';
import { assertValidYaml, DataReporter, locateYamlNode, type LocatedData } from '../../library/located-data.ts';
import { DiagnosticCollector } from '../../loader/diagnostics.ts';
import type { SourceFile } from '../../loader/source-file.ts';
import { parseMocks, readMocksFile, type Mocks } from '../../mocks/mock-loader.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { parseJson } from '../../util/json.ts';
import { loadYamlLibrary, readYaml } from '../../util/yaml.ts';
import { MAX_RUN_DURATION_MS, scenarioSchema, type ScenarioData, type StepData } from './scenario-schema.ts';
import type { Scenario, Step, StepAction } from './scenario.ts';

export interface ScenarioFileOptions {
  /** The types of the mocks. */
  readonly types?: TypeCatalog;
  /** The mocks of every scenario that does not have `sim: false`. A scenario's own take precedence. */
  readonly mocks?: Mocks | undefined;
}

/** The keys of a scenario whose scalars keep their source text, because they contain messages. */
interface UntypedScenario {
  readonly mocks?: unknown;
  readonly steps?: readonly { readonly sent?: Record<string, unknown> }[];
}

const DEFAULT_TIMEOUT_MS = 600_000;
const SCENARIO_FILE_PATTERN = '**/*.test.{yaml,yml,json,jsonl}';
const NO_MOCKS: Mocks = new Map();

function splitJsonLines(source: SourceFile): LocatedData[] {
  return source.text.split('\n').flatMap((line, index) => {
    if (!line.trim()) return [];
    const readValue = (): unknown => parseJson(line.trim());
    return { readValue, readUntypedValue: readValue, getLocation: () => source.getLocationByLine(index + 1, 1) };
  });
}

function splitYamlDocuments(source: SourceFile): LocatedData[] {
  const { isNode, isScalar, isSeq } = loadYamlLibrary();
  const { documents, errors } = readYaml(source.text);
  assertValidYaml(source, errors);
  return documents.flatMap((document) => {
    const { contents } = document;
    if (isScalar(contents) && contents.value === null) return [];
    const items: unknown[] = isSeq(contents) ? contents.items : [contents];
    return items.filter(isNode).map((item) => locateYamlNode(item, document, source));
  });
}

function toList(value: unknown): unknown[] {
  return [value ?? []].flat();
}

function getStepAction({ halt, run, timeout: timeoutMs = DEFAULT_TIMEOUT_MS }: StepData): StepAction {
  if (run === undefined) return { kind: halt ? 'halt' : 'tick' };
  return { kind: 'run', maxDurationMs: run === 'end' ? timeoutMs : run, mustComplete: run === 'end' };
}

function createStep(data: StepData, untypedSent: Record<string, unknown> | undefined): Step {
  return {
    action: getStepAction(data),
    advanceMs: data.advance ?? 0,
    expectsError: data.error ?? false,
    status: data.status,
    events: data.events,
    blackboard: data.blackboard,
    partialBlackboard: data.blackboard_contains,
    nodeStatuses: data.nodes,
    inputs: data.inputs,
    sentMessages:
      untypedSent && Object.fromEntries(Object.entries(untypedSent).map(([name, value]) => [name, toList(value)])),
    cancelCounts: data.canceled,
  };
}

class ScenarioReader {
  readonly diagnostics = new DiagnosticCollector();
  /** By the mocks that a file overrides, then by its path. */
  private readonly mocksCache = new Map<Mocks, Map<string, Mocks>>();
  private readonly directory: string;
  private readonly types: TypeCatalog;
  private readonly sharedMocks: Mocks | undefined;

  constructor(directory: string, { types = createDefaultTypeCatalog(), mocks }: ScenarioFileOptions) {
    this.directory = directory;
    this.types = types;
    this.sharedMocks = mocks;
  }

  /** Reports every error of the scenario. The result is valid only if there is none. */
  readScenario(source: LocatedData): Scenario | undefined {
    const reporter = new DataReporter(source, 'scenario', this.diagnostics);
    const data = reporter.catchError(() => reporter.validate(scenarioSchema, source.readValue()));
    return data && this.createScenario(data, source, reporter);
  }

  private createScenario(data: ScenarioData, source: LocatedData, reporter: DataReporter): Scenario {
    const location = source.getLocation();
    const steps = data.steps ?? [];
    const isSimulated = data.sim ?? (data.mocks ?? data.parameters ?? this.sharedMocks) !== undefined;
    const untypedData = (isSimulated ? source.readUntypedValue() : {}) as UntypedScenario;
    steps.forEach((step, index) => {
      if (isSimulated && (step.advance ?? 0) > MAX_RUN_DURATION_MS)
        reporter.select('steps', index, 'advance').reportError(`the limit with mocks is ${MAX_RUN_DURATION_MS} ms`);
      for (const key of ['sent', 'canceled'] as const) {
        if (step[key] && !isSimulated)
          reporter.select('steps', index, key).reportError('this needs "mocks" or "sim: true" in the scenario');
      }
    });
    const mocks = this.readMocks(toList(untypedData.mocks), reporter);
    return {
      name: data.name ?? `line ${location.line}`,
      location,
      tree: data.xml === undefined ? { file: resolve(this.directory, data.tree ?? '') } : { xml: data.xml },
      treeId: data.tree_id,
      payload: data.payload ?? {},
      leaves: new Map(Object.entries(data.leaves ?? {})),
      simulation: isSimulated ? { mocks, parameters: data.parameters ?? {} } : undefined,
      assertions: data.assert ?? [],
      expectsLoadError: data.error !== undefined,
      steps: steps.map((step, index) => createStep(step, untypedData.steps?.[index]?.sent)),
    };
  }

  private readMocks(layers: readonly unknown[], scenarioReporter: DataReporter): Mocks {
    return layers.reduce<Mocks>((mocks, layer, index) => {
      const reporter = scenarioReporter.select('mocks', index);
      if (typeof layer !== 'string') return parseMocks(layer, mocks, this.types, reporter);
      const readFile = (path: string): Mocks => {
        if (!getPathKind(path)) throw new Error(`there is no file "${layer}" relative to the scenario file`);
        return readMocksFile(path, mocks, this.types);
      };
      const mocksByPath = this.mocksCache.getOrInsert(mocks, new Map());
      return mocksByPath.getOrInsertComputed(
        resolve(this.directory, layer),
        (path) => reporter.catchError(() => readFile(path)) ?? mocks,
      );
    }, this.sharedMocks ?? NO_MOCKS);
  }
}

/** Reads the scenarios in a YAML or JSON Lines (`.jsonl`) file, or throws a LoadError. */
export function readScenarios(path: string, options: ScenarioFileOptions = {}): Scenario[] {
  const file = readSource(path);
  const reader = new ScenarioReader(dirname(path), options);
  const sources = /\.(jsonl|ndjson)$/i.test(path) ? splitJsonLines(file) : splitYamlDocuments(file);
  if (sources.length === 0) reader.diagnostics.reportError(file.getLocation(0), 'The file contains no scenario.');
  const scenarios = sources.flatMap((source) => reader.readScenario(source) ?? []);
  reader.diagnostics.throwIfErrors();
  return scenarios;
}

/** Returns the scenario files under `path`, sorted, or `path` itself if it is not a directory. */
export function findScenarioFiles(path: string): string[] {
  if (getPathKind(path) !== 'directory') return [path];
  const isExcluded = (entry: string): boolean => basename(entry) === 'node_modules';
  const files = globSync(SCENARIO_FILE_PATTERN, { cwd: path, exclude: isExcluded });
  if (files.length === 0) throw new Error(`There are no scenarios in ${path}: expected files named *.test.yaml.`);
  return files.sort().map((file) => join(path, file));
}
