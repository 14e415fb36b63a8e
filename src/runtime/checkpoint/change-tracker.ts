import { setImmediate } from 'node:timers/promises';
import type { BlackboardEntry } from '../../core/blackboard.ts';
import type { TreeEvent } from '../../core/events.ts';
import { isComplete } from '../../core/status.ts';
import { Stopwatch, Timer } from '../../core/timer.ts';
import type { NodeSnapshot, TreeNode } from '../../core/tree-node.ts';
import type { Tree } from '../../core/tree.ts';
import { mapInSteps, type Steps } from '../../util/steps.ts';
import { createPatch, type Patch, type Patches } from './patch.ts';
import { formatEntryId, type CheckpointState } from './state.ts';

/** The levels of a snapshot: its fields, its state parts, a part's fields, and the items of a list. */
const NODE_PATCH_DEPTH = 4;
const ENTRY_PATCH_DEPTH = 1;
/** The number of nodes that are compared per event loop iteration. */
const SLICE_NODE_COUNT = 100;

export interface TreeChanges {
  readonly nodes: Patches;
  readonly entries: Patches;
  /** `time` if only the durations of timers and stopwatches have changed. */
  readonly kind: 'none' | 'time' | 'progress';
}

/** Whether only the durations of running timers differ between `previousSnapshot` and the snapshot that `patch` creates. */
function isTimePatch({ stateParts }: TreeNode, previousSnapshot: NodeSnapshot | undefined, patch: Patch): boolean {
  const { state, ...otherFields } = 'members' in patch ? patch.members : ({} as Patches);
  if (!state || !('members' in state) || Object.keys(otherFields).length > 0) return false;
  return Object.entries(state.members).every(([index, partPatch]) => {
    const part = stateParts[Number(index)];
    const values = [previousSnapshot?.state?.[Number(index)], 'value' in partPatch && partPatch.value];
    return (part instanceof Timer || part instanceof Stopwatch) && values.every((value) => typeof value === 'number');
  });
}

/** Finds the differences between a tree and a CheckpointState, without visiting the nodes that have been inactive. */
export class ChangeTracker {
  /** Whether an action leaf has completed since the last `takeChanges`. */
  hasCompletedAction = false;
  /** The nodes that may differ from the state. A RUNNING node remains in it. */
  private readonly dirtyNodes = new Set<TreeNode>();
  private readonly dirtyEntries = new Set<BlackboardEntry>();
  /** The nodes with a state part that can change while the node is inactive, such as an observer of an entry. */
  private readonly polledNodes: TreeNode[] = [];
  private nodePatches: Record<string, Patch> = {};
  private changeKind: TreeChanges['kind'] = 'none';
  private readonly tree: Tree;

  private constructor(tree: Tree) {
    this.tree = tree;
  }

  /** @param tree not yet ticked, and with no payload written */
  static *create(tree: Tree): Steps<ChangeTracker> {
    const tracker = new ChangeTracker(tree);
    tree.board.writtenEntries = tracker.dirtyEntries;
    tree.listen((event) => tracker.applyEvent(event));
    yield* mapInSteps(tree.nodes, (node) => {
      node.trackActivity(tracker.dirtyNodes);
      if (!node.stateParts.every((part) => part.isPassive)) tracker.polledNodes.push(node);
    });
    return tracker;
  }

  /**
   * Compares the finished nodes in slices, if there are many, so that `takeChanges` does not delay a guard. A node that
   * changes again in the meantime is compared again.
   */
  async stageChanges(state: CheckpointState): Promise<void> {
    if (this.dirtyNodes.size <= SLICE_NODE_COUNT) return;
    for (const [index, node] of [...this.dirtyNodes].entries()) {
      if (index % SLICE_NODE_COUNT === 0) await setImmediate();
      if (!node.running) this.compareNode(node, state);
    }
  }

  /** Call it between ticks. Changes of the kind `progress` are reported once, and must be applied to `state`. */
  takeChanges(state: CheckpointState): TreeChanges {
    for (const node of this.polledNodes) this.dirtyNodes.add(node);
    for (const node of this.dirtyNodes) this.compareNode(node, state);
    const entries: Record<string, Patch> = {};
    for (const { blackboard, key, value, initialValue } of this.dirtyEntries) {
      const id = formatEntryId(blackboard.index, key);
      const patch = state.entries.has(id)
        ? createPatch(state.entries.get(id), value, ENTRY_PATCH_DEPTH)
        : createPatch(initialValue, value, 0);
      if (!patch) continue;
      entries[id] = patch;
      this.changeKind = 'progress';
    }
    const { nodePatches: nodes, changeKind } = this;
    this.dirtyEntries.clear();
    this.nodePatches = {};
    this.changeKind = 'none';
    this.hasCompletedAction = false;
    const hasOnlyElapsed = changeKind === 'none' && this.tree.getElapsedMs() !== state.elapsedMs;
    return { nodes, entries, kind: hasOnlyElapsed ? 'time' : changeKind };
  }

  private compareNode(node: TreeNode, state: CheckpointState): void {
    const previousSnapshot = state.nodes.get(`${node.index}`);
    const patch = createPatch(previousSnapshot, node.getSnapshot(), NODE_PATCH_DEPTH);
    const isTimeChange = patch !== undefined && isTimePatch(node, previousSnapshot, patch);
    if (!node.running && !isTimeChange) this.dirtyNodes.delete(node);
    if (!patch) return void delete this.nodePatches[node.index];
    this.nodePatches[node.index] = patch;
    if (this.changeKind !== 'progress') this.changeKind = isTimeChange ? 'time' : 'progress';
  }

  private applyEvent(event: TreeEvent): void {
    if (event.type !== 'transition' && event.type !== 'failure') return;
    const node = this.tree.nodes[event.node] as TreeNode;
    this.dirtyNodes.add(node);
    // The snapshot of a RUNNING node lists its failed children.
    if (node.parent) this.dirtyNodes.add(node.parent);
    this.hasCompletedAction ||= node.info.kind === 'action' && isComplete(node.status);
  }
}
