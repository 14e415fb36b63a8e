import { defineNode, type NodeType } from '../../../core/node-type.ts';
import { createOptionalInputPort } from '../../../core/ports.ts';
import { booleanType } from '../../../core/value-types.ts';
import type { TypeCatalog } from '../../../ros/messages/type-catalog.ts';
import { isReleaseAtLeast } from '../../release.ts';

export function defineRoundRobin(types: TypeCatalog): NodeType {
  return defineNode({
    id: 'RoundRobin',
    kind: 'control',
    origin: 'nav2',
    isTickResumable: () => true,
    description: 'A Fallback that starts each time at the child after the one that last succeeded, and wraps around.',
    ports: {
      wrap_around: createOptionalInputPort(
        booleanType,
        'If false, it fails and resets when its last child fails or is skipped. By default true, or false if the installed Nav2 is Lyrical or later.',
      ),
    },
    createState: () => ({ currentChildIndex: 0, failureCount: 0 }),
    create(node, { wrap_around }, state) {
      const childCount = node.children.length;
      const reset = (): void => void (state.currentChildIndex = state.failureCount = 0);
      return {
        tick() {
          let skippedCount = 0;
          while (state.failureCount + skippedCount < childCount) {
            const status = node.child(state.currentChildIndex).tick();
            if (status === 'RUNNING') return status;
            state.currentChildIndex = (state.currentChildIndex + 1) % childCount;
            if (status === 'SUCCESS') {
              state.failureCount = 0;
              node.haltChildren();
              return status;
            }
            if (status === 'SKIPPED') skippedCount++;
            else state.failureCount++;
            if (state.currentChildIndex === 0 && !(wrap_around.get() ?? !isReleaseAtLeast(types, 'lyrical'))) break;
          }
          node.haltChildren();
          reset();
          return skippedCount === childCount ? 'SKIPPED' : 'FAILURE';
        },
        reset,
      };
    },
  });
}
