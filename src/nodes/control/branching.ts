import { defineNode } from '../../core/node-type.ts';
import { isPending } from '../../core/pending.ts';
import type { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { NO_CHILD } from './child-index.ts';

/** Returns the index of the child that the condition's status selects, or NO_CHILD. */
function selectBranch(node: TreeNode, conditionStatus: Status): number {
  if (conditionStatus === 'SUCCESS') return 1;
  return conditionStatus === 'FAILURE' && node.children.length > 2 ? 2 : NO_CHILD;
}

const createState = () => ({ branchIndex: NO_CHILD });

export const IfThenElse = defineNode({
  id: 'IfThenElse',
  kind: 'control',
  origin: 'btcpp',
  children: [2, 3],
  isStateTransient: true,
  description:
    'Runs its first child once, then the second if that succeeded, or else the third. With no third child it fails.',
  createState,
  create(node, _ports, state) {
    const condition = node.child();
    return {
      tick() {
        if (!node.running || state.branchIndex === NO_CHILD) {
          const conditionStatus = condition.tick();
          state.branchIndex = selectBranch(node, conditionStatus);
          if (state.branchIndex === NO_CHILD) return conditionStatus;
        }
        const branch = node.child(state.branchIndex);
        const status = branch.tick();
        if (status === 'SKIPPED') branch.halt();
        return status;
      },
    };
  },
});

export const WhileDoElse = defineNode({
  id: 'WhileDoElse',
  kind: 'control',
  origin: 'btcpp',
  testsPendingChildren: true,
  children: [2, 3],
  isStateTransient: true,
  description:
    'An IfThenElse that checks its first child on every tick, and halts one branch before it starts the other.',
  createState,
  create(node, _ports, state) {
    const condition = node.child();
    return {
      tick() {
        const conditionStatus = condition.tick();
        const isConditionRunning = conditionStatus === 'RUNNING';
        if (isConditionRunning && !(node.children[state.branchIndex]?.running && isPending(condition)))
          return 'RUNNING';
        const branchIndex = isConditionRunning ? state.branchIndex : selectBranch(node, conditionStatus);
        if (branchIndex !== state.branchIndex && state.branchIndex !== NO_CHILD) node.child(state.branchIndex).halt();
        state.branchIndex = branchIndex;
        const status = branchIndex === NO_CHILD ? conditionStatus : node.child(branchIndex).tick();
        if (status === 'SKIPPED') node.haltChildren();
        else if (isConditionRunning && status !== 'RUNNING') condition.halt();
        return status;
      },
    };
  },
});
