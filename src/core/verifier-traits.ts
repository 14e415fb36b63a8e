import type { Behaviour } from './behaviour.ts';
import type { TreeNode } from './tree-node.ts';

/** The traits that only the verifier reads. `test/verifier/enumeration.test.ts` checks the reductions that they permit. */
export interface VerifierTraits {
  /**
   * Returns true if, while `node` ticks a child, the rest of its tick depends only on that child, the saved states,
   * its ports and the number of SKIPPED children. The verifier then merges the paths that differ in other results.
   */
  readonly isTickResumable?: (node: TreeNode) => boolean;
  /**
   * Set on a parent that depends on time or on ROS. It returns the behaviour that the verifier ticks instead, in which
   * `decideTest` replaces each such test. Its tick must be resumable, and return its child's status if every result is true.
   */
  readonly createAbstractBehaviour?: (node: TreeNode, decideTest: (proposition: string) => boolean) => Behaviour;
  /** Its state has no effect once it is not RUNNING, so the verifier merges the states in which only that differs. */
  readonly isStateTransient?: boolean;
  /** Between its own start and its completion, it never ticks a child again that has completed or been halted. */
  readonly startsChildrenOnce?: boolean;
  /** The leaf can return RUNNING although its kind or its `possibleStatuses`, which the warnings read, exclude that. */
  readonly canReturnRunning?: boolean;
  /** Whether the leaf stops the run if it has no data. By default it does if it has an unset port `if_no_data`. */
  readonly requiresData?: boolean;
  /** The keys that a leaf may write although no port names them. */
  readonly implicitOutputKeys?: readonly string[];
  /** Adjacent children can together do only what one of them can do while the others return this status. */
  readonly neutralChildStatus?: 'SUCCESS' | 'FAILURE';
  /** It calls `isPending` on a child that has a later sibling. */
  readonly testsPendingChildren?: boolean;
}
