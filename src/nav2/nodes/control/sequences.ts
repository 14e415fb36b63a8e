import { defineNode } from '../../../core/node-type.ts';
import { isPending } from '../../../core/pending.ts';
import { createEntryPort } from '../../../core/ports.ts';
import { Status } from '../../../core/status.ts';
import type { TreeNode } from '../../../core/tree-node.ts';
import { createNumberType } from '../../../core/value-types.ts';

export const NonblockingSequence = defineNode({
  id: 'NonblockingSequence',
  kind: 'control',
  origin: 'nav2',
  isPipelined: true,
  testsPendingChildren: true,
  description:
    'Ticks every child in every tick. It fails when one fails, and succeeds when all succeed in the same tick.',
  create: (node) => ({
    tick() {
      let result: Status = Status.SUCCESS;
      for (let child: TreeNode | undefined = node.child(); child; child = child.nextSibling) {
        const status = child.tick();
        if (status === Status.FAILURE) {
          result = status;
          break;
        }
        if (status !== Status.RUNNING) continue;
        if (!isPending(child)) result = status;
        // No later child starts before the first result of a pending one.
        else if (!hasRunningSuccessor(child)) return status;
      }
      if (result !== Status.RUNNING) node.haltChildren();
      return result;
    },
  }),
});

function hasRunningSuccessor(node: TreeNode): boolean {
  let sibling = node.nextSibling;
  while (sibling && !sibling.running) sibling = sibling.nextSibling;
  return sibling !== undefined;
}

const childIndexType = createNumberType(
  'int',
  'current_child_idx to be an integer, 0 or more',
  (value) => Number.isInteger(value) && value >= 0,
);

export const PersistentSequence = defineNode({
  id: 'PersistentSequence',
  kind: 'control',
  origin: 'nav2',
  description: 'A Sequence whose child index is a blackboard entry, so it resumes at the same child after a halt.',
  ports: {
    current_child_idx: {
      ...createEntryPort('The key of the index. The tree initializes it, and it returns to 0 when the node completes.'),
      direction: 'inout',
    },
  },
  create(node, { current_child_idx: entry }) {
    return {
      tick() {
        let index = childIndexType.convert(entry.read());
        // Another node may have written the entry.
        for (const child of node.children) if (child.running && child !== node.children[index]) child.halt();
        let status: Status = Status.SUCCESS;
        for (let child = node.children[index]; child; child = child.nextSibling) {
          status = child.tick();
          if (status === Status.RUNNING) return status;
          if (status === Status.FAILURE) break;
          entry.write(++index);
        }
        node.haltChildren();
        entry.write(0);
        return status === Status.FAILURE ? status : Status.SUCCESS;
      },
    };
  },
});
