import { callAtTypeSite } from './call-sites.ts';
import type { Status } from './status.ts';
import type { TreeNode } from './tree-node.ts';

/**
 * A tick in which no status changed, without its pure control nodes. Given the same results, those nodes would tick the
 * same children again, so `run` ticks only the other nodes, in order, until something changes.
 */
export class SteadyTick {
  private isValid = true;
  private readonly tickedNodes: TreeNode[] = [];
  /** For each of `tickedNodes`, its uncommitted tick if it has one. Calling that reads no field of the node. */
  private readonly uncommittedTicks: ((() => Status) | undefined)[] = [];
  private readonly typeIndices: number[] = [];
  private readonly expectedStatuses: Status[] = [];
  /** The nodes whose results `run` does not commit. */
  private readonly uncommittedNodes: TreeNode[] = [];
  /** The number of ticks that the repeat counts of `uncommittedNodes` do not include yet. */
  private uncountedTickCount = 0;
  /** The visits after this one are reserved for `finishTick`, so that a parent's visit precedes its children's. */
  private reservedVisit = 0;
  private readonly root: TreeNode;

  /** No status may have changed in the latest tick of `root`. */
  constructor(root: TreeNode) {
    this.root = root;
    this.addNode(root);
  }

  /** Has the same result and effects as `root.tick()`. */
  run(): Status {
    const { tickedNodes, uncommittedTicks, typeIndices, expectedStatuses } = this;
    const { tree } = this.root;
    this.reservedVisit = tree.visitCount;
    tree.visitCount += tickedNodes.length + this.uncommittedNodes.length;
    for (let index = 0; index < uncommittedTicks.length; index++) {
      const tickLeaf = uncommittedTicks[index];
      let status: Status;
      try {
        status =
          tickLeaf !== undefined
            ? callAtTypeSite(typeIndices[index] as number, tickLeaf)
            : (tickedNodes[index] as TreeNode).tick();
      } catch (error) {
        return this.finishTick(index, { error });
      }
      if (status !== expectedStatuses[index] || !this.isValid) return this.finishTick(index, { status });
    }
    this.uncountedTickCount++;
    return this.root.status;
  }

  countRepeats(): void {
    for (const node of this.uncommittedNodes) node.addRepeats(this.uncountedTickCount);
    this.uncountedTickCount = 0;
  }

  /** If `run` is in progress, it continues from the root after the current node. */
  invalidate(): void {
    this.countRepeats();
    this.isValid = false;
  }

  private addNode(node: TreeNode): void {
    if (node.canBeOmitted()) {
      this.uncommittedNodes.push(node);
      for (const child of node.children) if (child.lastVisit > node.lastVisit) this.addNode(child);
      return;
    }
    const uncommittedTick = node.getUncommittedTick();
    if (uncommittedTick) this.uncommittedNodes.push(node);
    this.tickedNodes.push(node);
    this.typeIndices.push(node.info.typeIndex);
    this.uncommittedTicks.push(uncommittedTick);
    this.expectedStatuses.push(node.status);
  }

  /** Ticks the root. The nodes up to `lastIndex` have been ticked already, and only return their results. */
  private finishTick(lastIndex: number, lastResult: { status: Status } | { error: unknown }): Status {
    const { root, tickedNodes, uncommittedTicks } = this;
    const { visitCount } = root.tree;
    const getLastResult = (): Status => {
      root.tree.visitCount = visitCount;
      if ('error' in lastResult) throw lastResult.error;
      return lastResult.status;
    };
    root.tree.reportChange();
    for (let index = 0; index <= lastIndex; index++)
      tickedNodes[index]?.replaceNextTick(!uncommittedTicks[index], index === lastIndex ? getLastResult : undefined);
    root.tree.visitCount = this.reservedVisit;
    return root.tick();
  }
}
