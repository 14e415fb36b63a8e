import { defineNode } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import type { Status } from '../../core/status.ts';
import { booleanType } from '../../core/value-types.ts';

export const TryCatch = defineNode({
  id: 'TryCatch',
  kind: 'control',
  origin: 'btcpp',
  isNewInFormat4: true,
  tickOnHaltPort: 'catch_on_halt',
  children: [2, Infinity],
  description:
    'Runs all children but the last as a Sequence. If one fails, it runs the last, the handler, and then fails.',
  ports: {
    catch_on_halt: createInputPort(booleanType, 'Whether a halt during the sequence ticks the handler once.', 'false'),
  },
  createState: () => ({ currentChildIndex: 0, skippedCount: 0 }),
  create(node, { catch_on_halt }, state) {
    const handlerIndex = node.children.length - 1;
    const handler = node.child(handlerIndex);
    const reset = (): void => void (state.currentChildIndex = state.skippedCount = 0);
    const completeNode = (status: Status): Status => {
      node.haltChildren();
      reset();
      return status;
    };
    return {
      tick() {
        while (state.currentChildIndex < handlerIndex) {
          const status = node.child(state.currentChildIndex).tick();
          if (status === 'RUNNING') return status;
          if (status === 'SKIPPED') state.skippedCount++;
          if (status === 'FAILURE') state.currentChildIndex = handlerIndex;
          else if (++state.currentChildIndex === handlerIndex)
            return completeNode(state.skippedCount === handlerIndex ? 'SKIPPED' : 'SUCCESS');
        }
        return handler.tick() === 'RUNNING' ? 'RUNNING' : completeNode('FAILURE');
      },
      halt() {
        if (state.currentChildIndex === handlerIndex || !catch_on_halt.get()) return;
        node.haltChildren();
        handler.tick();
      },
      reset,
    };
  },
});
