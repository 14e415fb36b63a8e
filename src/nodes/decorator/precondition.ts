import { defineNode } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { statusType } from '../../core/value-types.ts';
import { createScriptPort } from '../../script/script.ts';

export const Precondition = defineNode({
  id: 'Precondition',
  kind: 'decorator',
  origin: 'btcpp',
  isStateTransient: true,
  isNewInFormat4: true,
  description: 'Starts its child only if a script is true. The script is not checked again while the child runs.',
  ports: {
    if: createScriptPort('The script to check.'),
    else: createInputPort(statusType, 'The status when the script is false.', 'FAILURE'),
  },
  createState: () => ({ isScriptFalse: false }),
  create(node, { if: script, else: elseStatus }, state) {
    const child = node.child();
    return {
      tick() {
        state.isScriptFalse = !child.running && !script.isTrue();
        return state.isScriptFalse ? elseStatus.get() : child.tick();
      },
      explainFailure: () => (state.isScriptFalse ? { reason: 'false', message: script.describe() } : undefined),
    };
  },
});
