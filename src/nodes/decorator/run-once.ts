import { defineNode } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { isComplete, type Status } from '../../core/status.ts';
import { booleanType } from '../../core/value-types.ts';

export const RunOnce = defineNode({
  id: 'RunOnce',
  kind: 'decorator',
  origin: 'btcpp',
  isNewInFormat4: true,
  description: 'Runs its child to completion once in a run. A halt does not reset it.',
  ports: {
    then_skip: createInputPort(
      booleanType,
      "Whether it returns SKIPPED afterwards. Otherwise it returns the child's status again.",
      'true',
    ),
  },
  createState: () => ({ childStatus: 'IDLE' as Status }),
  create(node, { then_skip }, state) {
    const child = node.child();
    return {
      tick() {
        if (isComplete(state.childStatus)) return then_skip.get() ? 'SKIPPED' : state.childStatus;
        state.childStatus = child.tick();
        return state.childStatus;
      },
    };
  },
});
