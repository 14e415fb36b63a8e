import type { Status } from '../core/status.ts';
import { getDeclaredStatuses } from '../core/traits.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { getAncestors, getDefinition } from './tree-queries.ts';

/** Whether `node` is a leaf whose status the environment determines: every leaf but BehaviorTree.CPP's own. */
export function isExternalLeaf({ children, info }: TreeNode): boolean {
  return children.length === 0 && info.type?.origin !== 'btcpp' && info.type?.baseOrigin !== 'btcpp';
}

/** RUNNING is first, because the first option is the default and it ends a tick soonest. */
export function getLeafStatuses(node: TreeNode): Status[] {
  const { type } = getDefinition(node);
  const declaredStatuses = getDeclaredStatuses(type, node.info.kind);
  return (['RUNNING', 'SUCCESS', 'FAILURE'] as const).filter(
    (status) =>
      declaredStatuses.includes(status) || (status === 'RUNNING' && (type?.canBePending || type?.canReturnRunning)),
  );
}

/** Whether the external leaf `node` stops the run if it has no data. */
export function stopsWithoutData(node: TreeNode): boolean {
  const { type, attributes } = getDefinition(node);
  if (type?.requiresData !== undefined) return type.requiresData;
  const port = type?.ports.if_no_data;
  return port !== undefined && !port.defaultText && !attributes.get('if_no_data');
}

/** An error ends the run without another tick, unless an ancestor runs a cleanup first. */
export function isErrorObservable(node: TreeNode): boolean {
  return stopsWithoutData(node) && getAncestors(node).some(({ info }) => info.type?.hasCleanupChild);
}
