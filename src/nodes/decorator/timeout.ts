import { defineNode } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { Timer } from '../../core/timer.ts';
import { millisecondsType } from '../../core/value-types.ts';

export const Timeout = defineNode({
  id: 'Timeout',
  kind: 'decorator',
  origin: 'btcpp',
  isStateTransient: true,
  startsChildrenOnce: true,
  delegatesFirstTick: true,
  description: 'Halts its child and fails if the child has not completed within the timeout.',
  ports: { msec: createInputPort(millisecondsType, 'The timeout in milliseconds; 0 has no limit.') },
  createState: () => ({ timeoutMs: 0 }),
  create(node, { msec }, state) {
    const child = node.child();
    const timer = node.addStatePart(new Timer(node.tree));
    return {
      tick() {
        if (!node.running) {
          state.timeoutMs = msec.get();
          if (state.timeoutMs > 0) timer.start(state.timeoutMs);
        }
        if (timer.isExpired) {
          timer.stop();
          child.halt();
          return node.fail({
            reason: 'timed out',
            message: `${child.info.name} had not ended after ${state.timeoutMs} ms`,
          });
        }
        const status = child.tick();
        if (status !== 'RUNNING') timer.stop();
        return status;
      },
      reset: () => timer.stop(),
    };
  },
});
