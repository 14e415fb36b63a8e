import type { TreeContext } from '../../core/tree-context.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { Lease } from '../../ros/client/endpoint-pool.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import type { RosSession } from '../../ros/client/session.ts';
import type { NameInput } from '../../ros/nodes/endpoint.ts';

/** The requests of the Cancel nodes. A goal that its own tree has cancelled is not a failure. */
class CancelLog {
  /** For each tree and fully qualified action name, the tree's `visitCount` at the latest request. */
  readonly visitCountsByTree = new WeakMap<TreeContext, Map<string, number>>();

  close(): void {}
}

function leaseCancelLog(session: RosSession): Lease<CancelLog> {
  return session.leaseShared('Nav2 cancel log', () => new CancelLog());
}

/** Returns the function that a Cancel node calls when it sends its request. */
export function createCancelRecorder({ tree }: TreeNode, actionName: NameInput): () => void {
  const runContext = tree.getService(RosRunContext);
  const { item: log, release } = leaseCancelLog(runContext.session);
  runContext.addCleanup(release);
  const visitCounts = log.visitCountsByTree.getOrInsert(tree, new Map());
  return () => void visitCounts.set(runContext.session.transport.resolveName(actionName.get()), tree.visitCount);
}

/** Reports whether a Cancel node of the same tree has sent a request to the action since the last `restart`. */
export function createCancelCheck({ tree }: TreeNode, actionName: NameInput) {
  const { session } = tree.getService(RosRunContext);
  let startVisitCount = 0;
  return {
    restart: (): void => void (startVisitCount = tree.visitCount),
    isCancelRequested(): boolean {
      const { item: log, release } = leaseCancelLog(session);
      release();
      const visitCount = log.visitCountsByTree.get(tree)?.get(session.transport.resolveName(actionName.get()));
      return visitCount !== undefined && visitCount > startVisitCount;
    },
  };
}
