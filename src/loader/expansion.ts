import { createStepCounter, getOrComputeInSteps, type Steps } from '../util/steps.ts';
import type { NodeDefinition, TreeDefinition } from './definition.ts';
import type { DiagnosticCollector } from './diagnostics.ts';
import { MAX_DEPTH, MAX_EXPANDED_TEXT_LENGTH, MAX_NODE_COUNT } from './limits.ts';
import type { SourceLocation } from './source-file.ts';

/** The size of a node and its descendants, with subtrees expanded. */
interface ExpandedSize {
  readonly nodeCount: number;
  readonly height: number;
  readonly textLength: number;
}

const EMPTY_SIZE: ExpandedSize = { nodeCount: 0, height: 0, textLength: 0 };

class ExpansionError extends Error {
  readonly location: SourceLocation;

  constructor(location: SourceLocation, message: string) {
    super(message);
    this.location = location;
  }
}

class LimitError extends ExpansionError {}

function createLimitError(location: SourceLocation, violation: string): LimitError {
  return new LimitError(location, `With its subtrees expanded, the tree ${violation}.`);
}

function checkDepth(depth: number, location: SourceLocation): void {
  if (depth > MAX_DEPTH) throw createLimitError(location, `is nested deeper than the limit of ${MAX_DEPTH}`);
}

/** Returns the total length of the values, except `name` and `_description`, which all instances of a node share. */
function getTextLength(attributes: NodeDefinition['attributes']): number {
  let length = 0;
  for (const [name, value] of attributes) if (name !== 'name' && name !== '_description') length += value.length;
  return length;
}

/** Returns the size of a node at `depth` with its `descendants`. Throws if that exceeds a limit. */
function measureNode({ attributes, location }: NodeDefinition, descendants: ExpandedSize, depth: number): ExpandedSize {
  checkDepth(depth + descendants.height, location);
  const nodeCount = 1 + descendants.nodeCount;
  if (nodeCount > MAX_NODE_COUNT) throw createLimitError(location, `exceeds the limit of ${MAX_NODE_COUNT} nodes`);
  const textLength = getTextLength(attributes) + descendants.textLength;
  if (textLength > MAX_EXPANDED_TEXT_LENGTH) {
    const maxMebibytes = MAX_EXPANDED_TEXT_LENGTH / 2 ** 20;
    throw createLimitError(location, `exceeds the limit of ${maxMebibytes} MiB of ports and scripts`);
  }
  return { nodeCount, height: 1 + descendants.height, textLength };
}

function getCalledTrees(node: NodeDefinition | undefined): TreeDefinition[] {
  return node?.call ? [node.call.tree] : (node?.children.flatMap(getCalledTrees) ?? []);
}

/** Adds `tree` to `visitedTrees`, with the trees that it calls directly or indirectly. */
function addReachableTrees(tree: TreeDefinition, visitedTrees: Set<TreeDefinition>): void {
  const pendingTrees = [tree];
  for (let current = pendingTrees.pop(); current; current = pendingTrees.pop()) {
    if (visitedTrees.has(current)) continue;
    visitedTrees.add(current);
    for (const calledTree of getCalledTrees(current.root)) pendingTrees.push(calledTree);
  }
}

/**
 * Reports subtree cycles and trees that would exceed a limit when expanded, and returns the remaining trees. Sizes are
 * memoized per tree, so the cost is linear in the size of the source.
 */
export function* checkExpansion(
  trees: readonly TreeDefinition[],
  diagnostics: DiagnosticCollector,
): Steps<TreeDefinition[]> {
  const sizes = new Map<TreeDefinition, ExpandedSize>();
  const shouldYield = createStepCounter();

  function measureTree(tree: TreeDefinition, callers: readonly TreeDefinition[], depth: number): Steps<ExpandedSize> {
    return getOrComputeInSteps(sizes, tree, () =>
      measureSiblings(tree.root ? [tree.root] : [], [...callers, tree], depth),
    );
  }

  function* measureSiblings(
    nodes: readonly NodeDefinition[],
    callers: readonly TreeDefinition[],
    depth: number,
  ): Steps<ExpandedSize> {
    const total = { nodeCount: 0, height: 0, textLength: 0 };
    for (const node of nodes) {
      const { call, children, location } = node;
      checkDepth(depth, location);
      if (call && callers.includes(call.tree)) {
        const cycle = [...callers.slice(callers.indexOf(call.tree)), call.tree].map(({ id }) => id);
        throw new ExpansionError(location, `Subtrees call each other in a cycle: ${cycle.join(' -> ')}.`);
      }
      let descendants = EMPTY_SIZE;
      if (call) descendants = yield* measureTree(call.tree, callers, depth + 1);
      else if (children.length > 0) descendants = yield* measureSiblings(children, callers, depth + 1);
      const { nodeCount, height, textLength } = measureNode(node, descendants, depth);
      total.nodeCount += nodeCount;
      total.height = Math.max(total.height, height);
      total.textLength += textLength;
      if (shouldYield()) yield;
    }
    return total;
  }

  // Top-level trees are measured first. If one exceeds a limit, its subtrees are skipped, so a chain has one error.
  const calledTrees = new Set(trees.length > 1 ? trees.flatMap(({ root }) => getCalledTrees(root)) : []);
  const skippedTrees = new Set<TreeDefinition>();
  for (const tree of trees.toSorted((left, right) => Number(calledTrees.has(left)) - Number(calledTrees.has(right)))) {
    try {
      if (!skippedTrees.has(tree)) yield* measureTree(tree, [], 1);
    } catch (error) {
      if (!(error instanceof ExpansionError)) throw error;
      diagnostics.reportError(error.location, error.message);
      if (error instanceof LimitError && trees.length > 1) addReachableTrees(tree, skippedTrees);
    }
  }
  return trees.filter((tree) => sizes.get(tree)?.nodeCount);
}
