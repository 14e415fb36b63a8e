import type { Restorable } from '../../core/node-state.ts';
import type { TreeContext } from '../../core/tree-context.ts';
import type { TreeNode } from '../../core/tree-node.ts';

/** Detects whether a node is ticked in consecutive ticks of its tree. It is saved as a flag for the latest tick. */
export class ConsecutiveTickDetector implements Restorable<boolean> {
  private lastTick = -Infinity;
  private readonly tree: TreeContext;

  constructor(tree: TreeContext) {
    this.tree = tree;
  }

  /** Call it in each tick of the node. Returns whether the node was also ticked in this or the previous tree tick. */
  recordTick(): boolean {
    const isConsecutive = this.tree.tickCount - this.lastTick <= 1;
    this.lastTick = this.tree.tickCount;
    return isConsecutive;
  }

  save(): boolean {
    return this.lastTick === this.tree.tickCount;
  }

  saveInTick(): number {
    return Math.min(this.tree.tickCount - this.lastTick, 2);
  }

  restore(wasTickedLast: boolean): void {
    this.lastTick = wasTickedLast ? this.tree.tickCount : -Infinity;
  }
}

/**
 * Returns a function to call in each tick of `node`. If `isEnabled`, it reports whether the node's parent has been
 * RUNNING since the node's previous tick, and has ticked the node in every tick.
 */
export function createContinuationCheck(node: TreeNode, isEnabled = false): () => boolean {
  const consecutiveTicks = node.addStatePart(new ConsecutiveTickDetector(node.tree));
  return () => consecutiveTicks.recordTick() && isEnabled && node.parent?.running === true;
}
