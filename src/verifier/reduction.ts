import type { TreeNode } from '../core/tree-node.ts';
import { getDefinition } from './tree-queries.ts';
import {
  findUnconstrainedNodes,
  getNeutralStatus,
  type CompletionStatus,
  type UnconstrainedKind,
} from './unconstrained-nodes.ts';

/** The choices that a search need not explore. */
export interface Reduction {
  /** For each node of a pinned subtree, the root of that subtree. */
  readonly pinnedRoots: ReadonlyMap<TreeNode, TreeNode>;
  /** The only status that a pinned node returns. */
  readonly pinnedStatuses: ReadonlyMap<TreeNode, CompletionStatus>;
  /** The decorators whose abstract behaviours always tick their children. */
  readonly transparentNodes: ReadonlySet<TreeNode>;
  readonly unconstrainedNodes: ReadonlyMap<TreeNode, UnconstrainedKind>;
}

/** Returns the nodes that can be pending, and for which an ancestor distinguishes that from another RUNNING. */
function findPendingSensitiveNodes(nodes: readonly TreeNode[], unconstrainedNodes: Reduction['unconstrainedNodes']) {
  const pendingNodes = new Set(nodes.filter(({ info }) => info.type?.canBePending));
  for (const { parent } of pendingNodes) if (parent) pendingNodes.add(parent);
  const sensitiveNodes = new Set<TreeNode>();
  for (const node of nodes) {
    const { parent, nextSibling } = node;
    if (!parent || !pendingNodes.has(node)) continue;
    const isTested = nextSibling && getDefinition(parent).type?.testsPendingChildren && !unconstrainedNodes.has(parent);
    if (isTested || sensitiveNodes.has(parent)) sensitiveNodes.add(node);
  }
  return sensitiveNodes;
}

/**
 * One unconstrained action can return every sequence of statuses. It can therefore represent its unconstrained
 * neighbours, recovery or decorator, while those are pinned to a behaviour that has no effect. That preserves every
 * observable trace and its length, and each remaining trace is still one of the real tree.
 */
export function reduceTree(nodes: readonly TreeNode[], isObserved: (node: TreeNode) => boolean): Reduction {
  const unconstrainedNodes = findUnconstrainedNodes(nodes, isObserved);
  const sensitiveNodes = findPendingSensitiveNodes(nodes, unconstrainedNodes);
  const isReducible = (node: TreeNode): boolean => unconstrainedNodes.has(node) && !sensitiveNodes.has(node);
  const pinnedRoots = new Map<TreeNode, TreeNode>();
  const pinnedStatuses = new Map<TreeNode, CompletionStatus>();

  function pinSubtree(node: TreeNode, status: CompletionStatus, root = node): void {
    pinnedRoots.set(node, root);
    pinnedStatuses.set(node, status);
    const childStatus = (node.info.type?.statusMap?.[status] ?? status) as CompletionStatus;
    for (const child of node.children) pinSubtree(child, childStatus, root);
  }

  /** Pins all but one child in each group of adjacent reducible children. */
  function pinChildren({ children }: TreeNode, neutralStatus: CompletionStatus): void {
    const groups: TreeNode[][] = [[]];
    for (const child of children) {
      if (isReducible(child)) groups.at(-1)?.push(child);
      else groups.push([]);
    }
    for (const group of groups) {
      const representative = group.find((node) => unconstrainedNodes.get(node) === 'action') ?? group[0];
      for (const node of group) if (node !== representative) pinSubtree(node, neutralStatus);
    }
  }

  for (const node of nodes) {
    if (pinnedRoots.has(node)) continue;
    const { type } = getDefinition(node);
    const neutralStatus = getNeutralStatus(node);
    // A pipeline continues past a RUNNING child, which then prevents it from being pending.
    if (neutralStatus && !(type?.isPipelined && sensitiveNodes.has(node))) pinChildren(node, neutralStatus);
    if (type?.recoveryLimitPort && isReducible(node)) pinSubtree(node.child(1), 'FAILURE');
  }
  const transparentNodes = nodes.filter(
    (node) => getDefinition(node).type?.createAbstractBehaviour && isReducible(node),
  );
  return { pinnedRoots, pinnedStatuses, transparentNodes: new Set(transparentNodes), unconstrainedNodes };
}
