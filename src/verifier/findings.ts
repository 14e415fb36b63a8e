import { handlesChildFailure } from '../analysis/lint/structure.ts';
import { TickError, type TreeNode } from '../core/tree-node.ts';
import type { TreeDefinition } from '../loader/definition.ts';
import { formatSearchSummary } from './assumptions.ts';
import { isExternalLeaf, stopsWithoutData } from './external-leaves.ts';
import { STATUS_BITS, TreeModel } from './model.ts';
import { searchPayloads, type PayloadSearchResult } from './payload-search.ts';
import { Search, type Path, type SearchLimits } from './search.ts';
import { findSharedServers } from './shared-servers.ts';
import { recordTrace, type Trace } from './trace.ts';
import { getAncestors, getDefinition } from './tree-queries.ts';

/** A shortest run after which several `nodes` have goals on one action server. */
export interface GoalConflict {
  readonly nodes: readonly TreeNode[];
  readonly trace: Trace;
}

/** The results of a search with no assertion. If it is undecided, they may be incomplete. */
export interface Findings extends PayloadSearchResult {
  readonly summary: string;
  /** A shortest run in which the root fails. */
  readonly failureTrace: Trace | undefined;
  readonly unhandledFallbacks: readonly TreeNode[];
  /** By node index, the message of an error that stops the run. */
  readonly errors: ReadonlyMap<number, string>;
  /** The roots of the subtrees that are never ticked. */
  readonly unreachableNodes: readonly TreeNode[];
  /** A shortest run to a state from which the run cannot end. */
  readonly endlessTrace: Trace | undefined;
  /** By action server. */
  readonly conflicts: ReadonlyMap<string, GoalConflict>;
}

function createModel(definition: TreeDefinition, inputKeys: readonly string[]) {
  const model = new TreeModel(definition);
  const sharedServers = findSharedServers(model.tree.nodes);
  model.initialize({ inputKeys, runningNodes: [...sharedServers.values()].flat() });
  return { model, sharedServers };
}

/** Returns the nodes that can be ticked, and those that can fail. A pinned subtree represents all of its paths. */
function findReachedNodes({ tree, allResults, reduction }: TreeModel, errorIndices: ReadonlyMap<number, unknown>) {
  const getResults = (node: TreeNode): number => allResults[(reduction.pinnedRoots.get(node) ?? node).index] ?? 0;
  const tickedNodes = new Set(tree.nodes.filter((node) => getResults(node) || errorIndices.has(node.index)));
  for (const { parent } of tickedNodes) if (parent) tickedNodes.add(parent);
  const canFail = (node: TreeNode) => reduction.unconstrainedNodes.has(node) || getResults(node) & STATUS_BITS.FAILURE;
  return { tickedNodes, failingNodes: tree.nodes.filter((node) => tickedNodes.has(node) && canFail(node)) };
}

function isUnhandledFallback(node: TreeNode): boolean {
  if (node.info.type?.continueOn !== 'FAILURE') return false;
  return ![node, ...getAncestors(node)].some(
    (child) => child.parent && handlesChildFailure(getDefinition(child.parent), getDefinition(child)),
  );
}

/** Breadth-first order finds the fewest ticks first. Of those paths, it selects the one with the shortest last tick. */
function selectShorterPath(earlierPath: Path | undefined, path: Path): Path {
  const isShorter = path.tickCount === earlierPath?.tickCount && path.choices.length < earlierPath.choices.length;
  return !earlierPath || isShorter ? path : earlierPath;
}

function searchForFindings(definition: TreeDefinition, inputKeys: readonly string[], limits: SearchLimits): Findings {
  const { model, sharedServers } = createModel(definition, inputKeys);
  const search = new Search(model, limits);
  const getTrace = (path: Path): Trace => recordTrace(createModel(definition, inputKeys).model, path);
  const errors = new Map<number, string>();
  const conflicts = new Map<string, GoalConflict>();
  let failurePath: Path | undefined;
  search.run((result, getPath) => {
    if (result === 'FAILURE') failurePath = selectShorterPath(failurePath, getPath());
    if (result instanceof TickError) errors.getOrInsert(result.node.index, result.message);
    for (const [server, senders] of result === 'RUNNING' ? sharedServers : []) {
      const nodes = senders.filter(({ running }) => running);
      if (nodes.length > 1) conflicts.getOrInsertComputed(server, () => ({ nodes, trace: getTrace(getPath()) }));
    }
    return false;
  });

  const { stateCount, undecidedCause } = search;
  const { tickedNodes, failingNodes } = findReachedNodes(model, errors);
  for (const node of tickedNodes) {
    if (isExternalLeaf(node) && stopsWithoutData(node))
      errors.getOrInsert(node.index, new TickError(node, 'it may have no data, and has no if_no_data').message);
  }
  const isUnreachable = (node: TreeNode) => !tickedNodes.has(node) && node.parent && tickedNodes.has(node.parent);
  const endlessPath = undecidedCause ? undefined : search.findEndlessPath();
  return {
    stateCount,
    undecidedCause,
    fixedInputKeys: model.payload.findFixedInputKeys(),
    summary: formatSearchSummary(model, stateCount),
    failureTrace: failurePath && getTrace(failurePath),
    unhandledFallbacks: failingNodes.filter(isUnhandledFallback),
    errors,
    unreachableNodes: undecidedCause ? [] : model.tree.nodes.filter(isUnreachable),
    endlessTrace: endlessPath && getTrace(endlessPath),
    conflicts,
  };
}

/** Prefers the traces of `specific`, which depend on fewer unknown values, and retains its errors. */
function mergeFindings(specific: Findings, general: Findings): Findings {
  return {
    ...general,
    failureTrace: specific.failureTrace ?? general.failureTrace,
    errors: new Map([...general.errors, ...specific.errors]),
    endlessTrace: specific.endlessTrace ?? general.endlessTrace,
    conflicts: new Map([...general.conflicts, ...specific.conflicts]),
  };
}

/** Explores every behaviour of a tree. Throws an UndecidedError if the search cannot start. */
export function exploreTree(definition: TreeDefinition, limits: SearchLimits): Findings {
  return searchPayloads(limits, (...parameters) => searchForFindings(definition, ...parameters)).reduce(mergeFindings);
}
