import type { TreeNode } from './tree-node.ts';

/** Whether `node` is RUNNING only because of leaves with the trait `canBePending`, so it has started no action. */
export function isPending(node: TreeNode): boolean {
  if (!node.running) return false;
  if (node.children.length === 0) return node.info.type?.canBePending === true;
  let hasPendingChild = false;
  for (const child of node.children) {
    if (!child.running) continue;
    if (!isPending(child)) return false;
    hasPendingChild = true;
  }
  return hasPendingChild;
}
