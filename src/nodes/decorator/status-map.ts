import type { Failure } from '../../core/failure.ts';
import { defineNode, type NodeType } from '../../core/node-type.ts';
import type { Status } from '../../core/status.ts';

/** Defines a decorator that only maps its child's SUCCESS and FAILURE to other statuses. */
function defineStatusMap(id: string, onSuccess: Status, onFailure: Status, description: string): NodeType {
  return defineNode({
    id,
    kind: 'decorator',
    origin: 'btcpp',
    statusMap: { SUCCESS: onSuccess, FAILURE: onFailure },
    delegatesFirstTick: true,
    isTickResumable: () => true,
    startsChildrenOnce: true,
    description,
    create(node) {
      const child = node.child();
      let failure: Failure | undefined;
      return {
        isPure: true,
        tick() {
          const status = child.tick();
          return status === 'SUCCESS' ? onSuccess : status === 'FAILURE' ? onFailure : status;
        },
        explainFailure: () =>
          child.status === 'SUCCESS'
            ? (failure ??= { reason: 'false', message: `${child.info.name} succeeded` })
            : undefined,
      };
    },
  });
}

export const statusMapNodes = [
  defineStatusMap('Inverter', 'FAILURE', 'SUCCESS', "Swaps its child's SUCCESS and FAILURE."),
  defineStatusMap('ForceSuccess', 'SUCCESS', 'SUCCESS', 'Succeeds when its child succeeds or fails.'),
  defineStatusMap('ForceFailure', 'FAILURE', 'FAILURE', 'Fails when its child succeeds or fails.'),
];
