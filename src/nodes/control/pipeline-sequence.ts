import { defineNode } from '../../core/node-type.ts';
import type { Status } from '../../core/status.ts';

export const PipelineSequence = defineNode({
  id: 'PipelineSequence',
  kind: 'control',
  origin: 'nav2',
  isPipelined: true,
  neutralChildStatus: 'SUCCESS',
  isTickResumable: () => true,
  description:
    'A Sequence that ticks its earlier children again while a later one runs, so they run concurrently with it.',
  createState: () => ({ lastRunningChildIndex: 0 }),
  create(node, _ports, state) {
    const childCount = node.children.length;
    return {
      tick() {
        let result: Status = 'SKIPPED';
        for (let index = 0; index < childCount && result !== 'FAILURE'; index++) {
          const status = node.child(index).tick();
          if (status === 'RUNNING' && index >= state.lastRunningChildIndex) {
            state.lastRunningChildIndex = index;
            return status;
          }
          if (status !== 'SKIPPED') result = status === 'FAILURE' ? status : 'SUCCESS';
        }
        node.haltChildren();
        state.lastRunningChildIndex = 0;
        return result;
      },
      reset: () => void (state.lastRunningChildIndex = 0),
    };
  },
});
