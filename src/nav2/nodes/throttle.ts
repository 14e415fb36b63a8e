import type { Behaviour } from '../../core/behaviour.ts';
import { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { createContinuationCheck } from './consecutive-ticks.ts';

/** Determines when one of Nav2's controller decorators ticks its child. */
export interface ThrottlePolicy {
  /** Called when the decorator starts, which also starts the child. */
  onStart(): void;
  /** Called in every later tick, even while the child is RUNNING. */
  isDue(): boolean;
  onChildSuccess?(): void;
}

/**
 * Ticks the child at the start and whenever `policy` is due, and returns RUNNING in between. As in Nav2, the decorator
 * continues after a SUCCESS only under a pipelined parent; under any other, the next tick starts it again.
 */
export function createThrottle(node: TreeNode, policy: ThrottlePolicy): Behaviour {
  const child = node.child();
  const checkContinuation = createContinuationCheck(node, node.parent?.info.type?.isPipelined);
  return {
    tick() {
      const isContinuing = checkContinuation();
      if (!node.running && !isContinuing) policy.onStart();
      else if (!policy.isDue() && !child.running) return Status.RUNNING;
      const status = child.tick();
      if (status === Status.SUCCESS) policy.onChildSuccess?.();
      return status;
    },
  };
}

/** Returns a throttle for the verifier, which may be due in any tick. */
export function createAbstractThrottle(node: TreeNode, decideTest: (question: string) => boolean): Behaviour {
  return createThrottle(node, { onStart() {}, isDue: () => node.child().running || decideTest('the child is due') });
}
