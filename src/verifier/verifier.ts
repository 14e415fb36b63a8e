import type { TreeNode } from '../core/tree-node.ts';
import type { TreeDefinition } from '../loader/definition.ts';
import { createOutline } from '../loader/outline.ts';
import { bindAssertion, type BoundAssertion } from './assertion.ts';
import { formatSearchSummary } from './assumptions.ts';
import { TreeModel, UndecidedError } from './model.ts';
import { searchPayloads, type PayloadSearchResult } from './payload-search.ts';
import { Search, type Path, type SearchLimits } from './search.ts';
import { formatTrace, recordTrace, type Trace } from './trace.ts';

export interface VerifierOptions extends SearchLimits {
  /** The named constants that an assertion may use. */
  readonly constants: ReadonlyMap<string, unknown>;
}

export type Verdict =
  | {
      readonly kind: 'holds';
      /** The size of the search, and its assumptions. */
      readonly summary: string;
      /** False if a key that the assertion reads was unset after every tick. */
      readonly wasEvaluated: boolean;
      /** The message of an error that ended a run, after which the assertion was not evaluated. */
      readonly runError: string | undefined;
    }
  | { readonly kind: 'violated'; readonly trace: Trace; readonly assertedNodes: readonly TreeNode[] }
  | { readonly kind: 'undecided'; readonly cause: string };

interface AssertionResult extends PayloadSearchResult {
  readonly verdict: Verdict;
}

/** Returns a new model of the tree, with the assertion bound to it. */
type ModelFactory = () => { readonly model: TreeModel; readonly assertion: BoundAssertion };

function searchForViolation(createModel: ModelFactory, limits: SearchLimits): AssertionResult {
  const { model, assertion } = createModel();
  const search = new Search(model, limits);
  let violationPath: Path | undefined;
  let runError: string | undefined;
  let wasEvaluated = false;
  search.run((result, getPath) => {
    if (result instanceof Error) {
      runError ??= result.message;
      return false;
    }
    const isTrue = assertion.evaluate();
    wasEvaluated ||= isTrue !== undefined;
    if (isTrue === false) violationPath = getPath();
    return isTrue === false;
  });
  const { stateCount, undecidedCause } = search;
  if (violationPath) {
    const replay = createModel();
    const trace = recordTrace(replay.model, violationPath, replay.assertion.evaluate);
    const verdict = { kind: 'violated', trace, assertedNodes: replay.assertion.nodes } as const;
    return { verdict, stateCount, undecidedCause: undefined, fixedInputKeys: [] };
  }
  const verdict: Verdict = undecidedCause
    ? { kind: 'undecided', cause: undecidedCause }
    : { kind: 'holds', summary: formatSearchSummary(model, stateCount), wasEvaluated, runError };
  return { verdict, stateCount, undecidedCause, fixedInputKeys: model.payload.findFixedInputKeys() };
}

/** Decides whether the assertion `source` is true after every tick of every run. Throws if `source` is invalid. */
export function verifyAssertion(definition: TreeDefinition, source: string, options: VerifierOptions): Verdict {
  const createModel = (inputKeys: readonly string[]): ReturnType<ModelFactory> => {
    const model = new TreeModel(definition);
    const assertion = bindAssertion(source, model, createOutline(definition), options.constants);
    model.initialize({ inputKeys, resultNodes: assertion.nodes });
    return { model, assertion };
  };
  try {
    const results = searchPayloads(options, (inputKeys, limits) =>
      searchForViolation(() => createModel(inputKeys), limits),
    );
    return (results.at(-1) as AssertionResult).verdict;
  } catch (error) {
    if (error instanceof UndecidedError) return { kind: 'undecided', cause: error.message };
    throw error;
  }
}

export function formatVerdict(source: string, verdict: Verdict): string[] {
  if (verdict.kind === 'undecided') return [`undecided: ${source}`, `  Cause: ${verdict.cause}.`];
  if (verdict.kind === 'violated') return [`violated: ${source}`, ...formatTrace(verdict.trace)];
  const { summary, wasEvaluated, runError } = verdict;
  return [
    `holds: ${source}`,
    `  ${summary}`,
    ...(wasEvaluated ? [] : ['  It was never evaluated: every tick threw, or a key that it reads was unset.']),
    ...(runError ? [`  It is not evaluated after an error, such as: ${runError}`] : []),
  ];
}
