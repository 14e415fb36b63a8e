import { defineNode, type NodeType } from '../../core/node-type.ts';
import type { TreeNode } from '../../core/tree-node.ts';

interface SequenceOptions {
  /** Returns RUNNING after a child that starts and completes within one tick, so a reactive parent is ticked between children. */
  readonly yieldsBetweenChildren?: boolean;
  /** Retains the index of the child that ended the node, and starts at that child the next time. */
  readonly retainsIndexOnExit?: boolean;
  /** Retains the index through a halt. */
  readonly retainsIndexOnHalt?: boolean;
}

interface SequenceDeclaration extends SequenceOptions, Pick<NodeType, 'id' | 'description' | 'isNewInFormat4'> {
  readonly origin?: NodeType['origin'];
  readonly continueOn: 'SUCCESS' | 'FAILURE';
}

/** Defines a node that ticks its children in order while they return `continueOn`, and resumes at a RUNNING child. */
function defineSequence(declaration: SequenceDeclaration): NodeType {
  const {
    yieldsBetweenChildren = false,
    retainsIndexOnExit = false,
    retainsIndexOnHalt = false,
    ...metadata
  } = declaration;
  const { continueOn } = metadata;
  const isAssociative = !yieldsBetweenChildren && !retainsIndexOnExit;
  return defineNode({
    origin: 'btcpp',
    ...metadata,
    kind: 'control',
    isTickResumable: () => true,
    startsChildrenOnce: true,
    ...(isAssociative && { neutralChildStatus: continueOn }),
    createState: () => ({ currentChildIndex: 0, skippedCount: 0 }),
    create(node, _ports, state) {
      // Caches `node.child(state.currentChildIndex)`, which saves two dependent memory loads in a steady tick.
      let cachedIndex = 0;
      let cachedChild = node.child();
      return {
        isPure: isAssociative,
        tick() {
          const startIndex = state.currentChildIndex;
          if (startIndex !== cachedIndex) [cachedIndex, cachedChild] = [startIndex, node.child(startIndex)];
          let index = startIndex;
          for (let child: TreeNode | undefined = cachedChild; child !== undefined; child = child.nextSibling, index++) {
            // The verifier merges the paths that reach this child only if the state does not depend on `startIndex`.
            state.currentChildIndex = index;
            const canYield = yieldsBetweenChildren && !child.running;
            const status = child.tick();
            if (status === continueOn) {
              if (!canYield || child.nextSibling === undefined) continue;
              state.currentChildIndex = index + 1;
              node.tree.wake();
              return 'RUNNING';
            }
            if (status === 'RUNNING') return status;
            if (status !== 'SKIPPED') {
              state.currentChildIndex = retainsIndexOnExit ? index : 0;
              state.skippedCount = 0;
              return status;
            }
            child.halt();
            state.skippedCount++;
          }
          const status = state.skippedCount === index ? 'SKIPPED' : continueOn;
          state.currentChildIndex = state.skippedCount = 0;
          return status;
        },
        reset() {
          if (!retainsIndexOnHalt) state.currentChildIndex = 0;
          state.skippedCount = 0;
        },
      };
    },
  });
}

export const sequenceNodes = [
  defineSequence({
    id: 'Fallback',
    description:
      'Ticks its children from left to right until one succeeds, and fails only when all have failed. It resumes at a running child.',
    continueOn: 'FAILURE',
  }),
  defineSequence({
    id: 'FallbackWithMemory',
    description: 'An alias of Fallback.',
    origin: 'extension',
    continueOn: 'FAILURE',
  }),
  defineSequence({
    id: 'AsyncFallback',
    description: 'A Fallback that returns RUNNING between children that fail within one tick.',
    isNewInFormat4: true,
    continueOn: 'FAILURE',
    yieldsBetweenChildren: true,
  }),
  defineSequence({
    id: 'Sequence',
    description:
      'Ticks its children from left to right until one fails, and succeeds when all have succeeded. It resumes at a running child.',
    continueOn: 'SUCCESS',
  }),
  defineSequence({
    id: 'AsyncSequence',
    description: 'A Sequence that returns RUNNING between children that succeed within one tick.',
    isNewInFormat4: true,
    continueOn: 'SUCCESS',
    yieldsBetweenChildren: true,
  }),
  defineSequence({
    id: 'SequenceWithMemory',
    description:
      'An AsyncSequence that retains its child index after a failure or a halt, so a child that has succeeded does not run again until all have.',
    isNewInFormat4: true,
    continueOn: 'SUCCESS',
    yieldsBetweenChildren: true,
    retainsIndexOnExit: true,
    retainsIndexOnHalt: true,
  }),
];

export const SequenceStar = defineSequence({
  id: 'SequenceStar',
  description: 'A Sequence that retains its child index after a failure, but not after a halt.',
  continueOn: 'SUCCESS',
  retainsIndexOnExit: true,
});
