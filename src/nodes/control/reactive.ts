import { defineNode, type NodeType } from '../../core/node-type.ts';
import { isPending } from '../../core/pending.ts';
import type { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';

function haltRunningChildren(firstChild: TreeNode | undefined): void {
  for (let child = firstChild; child !== undefined; child = child.nextSibling) if (child.running) child.halt();
}

/** Halts the children that are interrupted, since the child at `index` has ended the tick with `status`. */
function selectChild(node: TreeNode, state: { runningChildIndex: number }, index: number, status: Status): void {
  if (node.running) haltRunningChildren(node.children[status === 'RUNNING' ? index + 1 : 0]);
  if (status === 'RUNNING') state.runningChildIndex = index;
}

/**
 * Defines a node that ticks its children from the first in every tick, while they return `continueOn`. A
 * pending child does not interrupt a later child that is RUNNING: its previous result applies until it has a new one.
 */
function defineReactiveNode(id: string, continueOn: 'SUCCESS' | 'FAILURE', description: string): NodeType {
  return defineNode({
    id,
    kind: 'control',
    origin: 'btcpp',
    description,
    continueOn,
    isReactive: true,
    neutralChildStatus: continueOn,
    testsPendingChildren: true,
    isTickResumable: () => true,
    isStateTransient: true,
    createState: () => ({ runningChildIndex: 0 }),
    create(node, _ports, state) {
      const firstChild = node.child();
      return {
        isPure: true,
        tick() {
          let result: Status = 'SKIPPED';
          let hasPendingChild = false;
          for (
            let child: TreeNode | undefined = firstChild, index = 0;
            child !== undefined;
            child = child.nextSibling, index++
          ) {
            const status = child.tick();
            if (status === continueOn) {
              result = status;
            } else if (status === 'SKIPPED') {
              child.halt();
            } else if (index < state.runningChildIndex && node.running && isPending(child)) {
              result = continueOn;
              hasPendingChild = true;
            } else {
              if (!node.running || state.runningChildIndex !== index || hasPendingChild)
                selectChild(node, state, index, status);
              return status;
            }
          }
          if (hasPendingChild) haltRunningChildren(firstChild);
          return result;
        },
      };
    },
  });
}

export const ReactiveSequence = defineReactiveNode(
  'ReactiveSequence',
  'SUCCESS',
  'A Sequence that starts from its first child on every tick, and halts a running child when an earlier one no longer succeeds.',
);

export const ReactiveFallback = defineReactiveNode(
  'ReactiveFallback',
  'FAILURE',
  'A Fallback that starts from its first child on every tick, and halts a running child when an earlier one no longer fails.',
);
