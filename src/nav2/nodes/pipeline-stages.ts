import type { TreeNode } from '../../core/tree-node.ts';

/** Whether `node` is RUNNING, other than in the interval between two executions of a throttle's child. */
function hasWorkInProgress(node: TreeNode): boolean {
  if (!node.running) return false;
  const runningChildren = node.children.filter((child) => child.running);
  return runningChildren.length > 0 ? runningChildren.some(hasWorkInProgress) : !node.info.type?.isThrottle;
}

/** Whether a pipelined ancestor of `node` has a child that precedes `node` and has work in progress. */
export function hasActiveEarlierStage(node: TreeNode): boolean {
  const { parent } = node;
  if (!parent) return false;
  const stages = parent.info.type?.isPipelined ? parent.children : [];
  return stages.some((stage) => stage.index < node.index && hasWorkInProgress(stage)) || hasActiveEarlierStage(parent);
}
