import { defineNode } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { Timer } from '../../core/timer.ts';
import { millisecondsType } from '../../core/value-types.ts';

export const Delay = defineNode({
  id: 'Delay',
  kind: 'decorator',
  origin: 'btcpp',
  isStateTransient: true,
  description: 'Waits, then runs its child.',
  ports: { delay_msec: createInputPort(millisecondsType, 'The delay in milliseconds.') },
  create(node, { delay_msec }) {
    const child = node.child();
    const timer = node.addStatePart(new Timer(node.tree));
    return {
      tick() {
        if (!node.running) timer.start(delay_msec.get());
        return timer.isExpired ? child.tick() : 'RUNNING';
      },
      reset: () => timer.stop(),
    };
  },
});
