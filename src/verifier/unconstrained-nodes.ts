import type { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { getLeafStatuses, isExternalLeaf } from './external-leaves.ts';
import { getDefinition } from './tree-queries.ts';

export type CompletionStatus = 'SUCCESS' | 'FAILURE';

/**
 * A subtree is unconstrained if it has no observable effect but its status, and can return SUCCESS or FAILURE in every
 * state. An `action` can also return RUNNING in every state, and a `condition` never does.
 */
export type UnconstrainedKind = 'action' | 'condition';

/** Returns the `neutralChildStatus` of `node`, which for a Parallel depends on its thresholds. */
export function getNeutralStatus(node: TreeNode): CompletionStatus | undefined {
  const { type, attributes, children } = getDefinition(node);
  if (type?.neutralChildStatus) return type.neutralChildStatus;
  // The attributes of a derived type do not show the thresholds that its leaves file sets.
  if (!type?.origin) return undefined;
  const isAll = (port: string): boolean => [-1, children.length].includes(Number(attributes.get(port) ?? -1));
  if (type.parallelPolicy === 'all') return Number(attributes.get('max_failures') ?? 1) === 1 ? 'SUCCESS' : undefined;
  if (type.parallelPolicy !== 'threshold' || Number.isNaN(Number(attributes.get('failure_count') ?? -1))) return;
  if (isAll('success_count')) return 'SUCCESS';
  return Number(attributes.get('success_count')) === 1 && isAll('failure_count') ? 'FAILURE' : undefined;
}

/** Whether `node` returns the SUCCESS and FAILURE of its only child, possibly swapped. */
function isStatusPermutation({ info: { kind, type } }: TreeNode): boolean {
  const { SUCCESS, FAILURE } = type?.statusMap ?? {};
  return kind === 'subtree' || (SUCCESS === 'FAILURE' && FAILURE === 'SUCCESS');
}

/** Whether `node` runs a recovery after the first FAILURE of its first child, and accesses no entry. */
function hasRecovery(node: TreeNode): boolean {
  const { type, attributes, readKeys, writtenKeys } = getDefinition(node);
  if (!type?.origin || !type.recoveryLimitPort || readKeys.length + writtenKeys.length > 0) return false;
  return Math.abs(Number(attributes.get(type.recoveryLimitPort) ?? 1)) > 0;
}

function classifyLeaf(node: TreeNode): UnconstrainedKind | undefined {
  const statuses: Status[] = isExternalLeaf(node) ? getLeafStatuses(node) : [];
  if (!statuses.includes('SUCCESS') || !statuses.includes('FAILURE')) return undefined;
  return statuses.includes('RUNNING') ? 'action' : 'condition';
}

function classifyParent(node: TreeNode, childKinds: readonly UnconstrainedKind[]): UnconstrainedKind | undefined {
  const { type } = getDefinition(node);
  if (type?.createAbstractBehaviour || hasRecovery(node)) return childKinds[0] === 'action' ? 'action' : undefined;
  // After one child has failed, a ParallelAll can no longer succeed.
  if (!isStatusPermutation(node) && (!getNeutralStatus(node) || type?.parallelPolicy === 'all')) return undefined;
  return childKinds.includes('action') ? 'action' : 'condition';
}

/** @param nodes a tree's nodes in document order */
export function findUnconstrainedNodes(
  nodes: readonly TreeNode[],
  isObserved: (node: TreeNode) => boolean,
): Map<TreeNode, UnconstrainedKind> {
  const kinds = new Map<TreeNode, UnconstrainedKind>();
  for (const node of nodes.toReversed()) {
    const childKinds = node.children.flatMap((child) => kinds.get(child) ?? []);
    if (childKinds.length < node.children.length || isObserved(node) || getDefinition(node).bindConditions) continue;
    const kind = childKinds.length === 0 ? classifyLeaf(node) : classifyParent(node, childKinds);
    if (kind) kinds.set(node, kind);
  }
  return kinds;
}
