import { isPending } from '../../core/pending.ts';
import { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { ConsecutiveTickDetector } from './consecutive-ticks.ts';

/**
 * Wraps the tick of a condition that succeeds for one tick when an event occurs. If a later child of its reactive
 * parent is pending in that tick, the SUCCESS is repeated until that child has its result, which would otherwise be
 * halted and never evaluated.
 */
export function latchEvent(node: TreeNode, tickCondition: () => Status): () => Status {
  let branch = node;
  while (branch.parent && branch.parent.info.kind !== 'control') branch = branch.parent;
  const { parent } = branch;
  if (!parent?.info.type?.isReactive) return tickCondition;
  const consecutiveTicks = node.addStatePart(new ConsecutiveTickDetector(node.tree));
  const hasPendingSibling = (): boolean =>
    parent.children.some((child) => child.index > branch.index && isPending(child));
  return () => {
    const isLatched = consecutiveTicks.recordTick() && node.status === Status.SUCCESS && hasPendingSibling();
    const status = tickCondition();
    return isLatched ? Status.SUCCESS : status;
  };
}
