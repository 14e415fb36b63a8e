import { FatalFailure, type Failure } from '../../core/failure.ts';
import type { Restorable } from '../../core/node-state.ts';
import { defineNode } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import type { Status } from '../../core/status.ts';
import { TickError, type TreeNode } from '../../core/tree-node.ts';
import { millisecondsType } from '../../core/value-types.ts';
import { getErrorMessage } from '../../util/errors.ts';

/** The interval at which BehaviorTree.CPP ticks the cleanup during a halt. */
const HALT_TICK_PERIOD_MS = 10;
const MAX_HALT_TICK_COUNT = 1000;

/** Returns `root` and its descendants in document order, so their indices are consecutive. */
function listNodes(root: TreeNode): TreeNode[] {
  return [root, ...root.children.flatMap(listNodes)];
}

/** Halts every RUNNING node under `root`, including one whose parent threw before it became RUNNING. */
function haltAfterError(root: TreeNode): void {
  const nodes = listNodes(root);
  for (const node of nodes) if (node.running) node.halt();
  for (const node of nodes) node.reset();
}

interface ErrorData {
  readonly nodeIndex: number;
  readonly cause: string | Failure;
}

/** Holds the error that `root` or a descendant threw, until the cleanup has completed. */
class PendingError implements Restorable<ErrorData | null> {
  error: TickError | undefined = undefined;
  private readonly root: TreeNode;

  constructor(root: TreeNode) {
    this.root = root;
  }

  takeError(): TickError | undefined {
    const { error } = this;
    this.error = undefined;
    return error;
  }

  save(): ErrorData | null {
    if (!this.error) return null;
    const { node, cause } = this.error;
    return { nodeIndex: node.index, cause: cause instanceof FatalFailure ? cause.failure : getErrorMessage(cause) };
  }

  restore(data: ErrorData | null): void {
    this.error = undefined;
    if (!data) return;
    const { nodeIndex, cause } = data;
    const node = listNodes(this.root)[nodeIndex - this.root.index] as TreeNode;
    this.error = new TickError(node, typeof cause === 'string' ? new Error(cause) : new FatalFailure(cause));
  }
}

export const Finally = defineNode({
  id: 'Finally',
  kind: 'control',
  origin: 'btcpp',
  isNewInFormat4: true,
  delegatesFirstTick: true,
  hasCleanupChild: true,
  children: [2, 2],
  description:
    'Runs its first child and then the second, the cleanup, even after a failure, an error or a halt. ' +
    "It returns the first child's status, or fails if the cleanup fails.",
  ports: {
    halt_timeout_msec: createInputPort(
      millisecondsType,
      `A halt ticks the cleanup once for each ${HALT_TICK_PERIOD_MS} ms of this, from 1 to ${MAX_HALT_TICK_COUNT} times, without waiting.`,
      '0',
    ),
  },
  // `mainStatus` is IDLE if no cleanup is due, and RUNNING until the cleanup starts.
  createState: (): { mainStatus: Status } => ({ mainStatus: 'IDLE' }),
  create(node, { halt_timeout_msec }, state) {
    const [mainChild, cleanup] = [node.child(0), node.child(1)];
    const pendingError = node.addStatePart(new PendingError(mainChild));
    const tickMain = (): Status => {
      try {
        return mainChild.tick();
      } catch (error) {
        pendingError.error = error as TickError;
        haltAfterError(mainChild);
        return 'FAILURE';
      }
    };
    /** An error in the cleanup replaces the pending one, which is logged. */
    const tickCleanup = (): Status => {
      try {
        return cleanup.tick();
      } catch (error) {
        state.mainStatus = 'IDLE';
        haltAfterError(cleanup);
        const replacedError = pendingError.takeError();
        if (replacedError) node.tree.log.error(replacedError.message);
        throw error;
      }
    };
    return {
      tick() {
        if (state.mainStatus === 'IDLE' || state.mainStatus === 'RUNNING') {
          const status = tickMain();
          if (status === 'SKIPPED' && state.mainStatus === 'IDLE') {
            node.haltChildren();
            return status;
          }
          state.mainStatus = status;
          if (status === 'RUNNING') return status;
        }
        const cleanupStatus = tickCleanup();
        if (cleanupStatus === 'RUNNING') return cleanupStatus;
        const { mainStatus } = state;
        state.mainStatus = 'IDLE';
        node.haltChildren();
        const error = pendingError.takeError();
        if (error) throw error;
        return cleanupStatus === 'FAILURE' ? cleanupStatus : mainStatus;
      },
      halt() {
        if (state.mainStatus === 'IDLE') return;
        const error = pendingError.takeError();
        if (error) node.tree.deferError(error);
        mainChild.halt();
        let status = tickCleanup();
        const maxTickCount = Math.min(Math.ceil(halt_timeout_msec.get() / HALT_TICK_PERIOD_MS), MAX_HALT_TICK_COUNT);
        for (let tickCount = 1; status === 'RUNNING' && tickCount < maxTickCount; tickCount++) status = tickCleanup();
        if (status === 'RUNNING' || status === 'FAILURE')
          node.tree.log.warn(`${node.path} was halted, and its cleanup ${cleanup.info.name} returned ${status}.`);
      },
      reset() {
        state.mainStatus = 'IDLE';
        pendingError.error = undefined;
      },
    };
  },
});
