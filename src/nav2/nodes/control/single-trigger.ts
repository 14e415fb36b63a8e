import { defineNode } from '../../../core/node-type.ts';
import { isComplete } from '../../../core/status.ts';
import { createContinuationCheck } from '../consecutive-ticks.ts';

export const SingleTrigger = defineNode({
  id: 'SingleTrigger',
  kind: 'decorator',
  origin: 'nav2',
  description: 'Runs its child once. It then fails for as long as its parent remains RUNNING and ticks it again.',
  createState: () => ({ hasTriggered: false }),
  create(node, _ports, state) {
    const { isPipelined, isReactive } = node.parent?.info.type ?? {};
    const checkContinuation = createContinuationCheck(node, isPipelined || isReactive);
    return {
      tick() {
        if (checkContinuation() && state.hasTriggered)
          return node.fail({ reason: 'false', message: 'the child has run already' });
        const status = node.child().tick();
        state.hasTriggered = isComplete(status);
        return status;
      },
    };
  },
});
