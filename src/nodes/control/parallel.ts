import { defineNode } from '../../core/node-type.ts';
import { getLiteralText, type PortContext } from '../../core/port-context.ts';
import { createInputPort, createOptionalInputPort } from '../../core/ports.ts';
import type { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { integerType } from '../../core/value-types.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { formatCount } from '../../util/text.ts';

/** Converts the value of `port` to a child count: -1 is all children, and -2 all but one. Throws if it is out of range. */
function resolveThreshold(threshold: number, childCount: number, port: string): number {
  const count = threshold < 0 ? childCount + 1 + threshold : threshold;
  if (count >= 1 && count <= childCount) return count;
  throw new Error(
    `${port}="${threshold}" is impossible with ${formatCount(childCount, 'child', 'children')}. Use 1 to ${childCount}, or -1 for all.`,
  );
}

/** Validates a literal threshold at load time. Returns undefined if the port is not a literal, or is invalid. */
function validateThreshold(context: PortContext, port: string): number | undefined {
  const text = getLiteralText(context, port)?.trim();
  try {
    return text && context.childCount > 0
      ? resolveThreshold(integerType.convert(text), context.childCount, port)
      : undefined;
  } catch (error) {
    context.reportError(`${context.id}: ${getErrorMessage(error)}`, port);
    return undefined;
  }
}

/** The results of the children that have completed since the parallel node started. */
interface ChildResults {
  readonly isChildComplete: boolean[];
  successCount: number;
  failureCount: number;
}

function createChildResults({ children }: TreeNode): ChildResults {
  return { isChildComplete: children.map(() => false), successCount: 0, failureCount: 0 };
}

function clearChildResults(results: ChildResults): void {
  for (let index = 0; index < results.isChildComplete.length; index++) results.isChildComplete[index] = false;
  results.successCount = results.failureCount = 0;
}

/** Records that the child at `index` has returned `status`, if that is SUCCESS or FAILURE. */
function recordResult(results: ChildResults, index: number, status: Status | undefined): void {
  if (status !== 'SUCCESS' && status !== 'FAILURE') return;
  if (status === 'SUCCESS') results.successCount++;
  else results.failureCount++;
  results.isChildComplete[index] = true;
}

function completeNode(node: TreeNode, results: ChildResults, status: Status): Status {
  node.haltChildren();
  clearChildResults(results);
  return status;
}

export const Parallel = defineNode({
  id: 'Parallel',
  kind: 'control',
  origin: 'btcpp',
  parallelPolicy: 'threshold',
  isTickResumable: () => true,
  description:
    'Runs its children concurrently. It succeeds at `success_count` successes or fails at `failure_count` failures, and then halts the other children.',
  ports: {
    success_count: createInputPort(integerType, 'How many must succeed: 1 is SUCCESS_ONE, -1 is SUCCESS_ALL.', '-1'),
    failure_count: createOptionalInputPort(
      integerType,
      'How many failures fail it. If omitted, it fails only when `success_count` is unreachable.',
    ),
  },
  check(context) {
    const successThreshold = validateThreshold(context, 'success_count');
    validateThreshold(context, 'failure_count');
    const isSet = (port: string): boolean => Boolean(context.getText(port)?.trim());
    if (context.format !== 4 || isSet('failure_count') || !isSet('success_count')) return;
    if (successThreshold === context.childCount) return;
    context.reportWarning(
      'parallel-default',
      'Parallel has no failure_count, so it fails only when success_count is unreachable; BehaviorTree.CPP would fail at the first failure. ' +
        'Write failure_count="1" for that, or failure_count="-1" to keep this.',
    );
  },
  createState: createChildResults,
  create(node, { success_count, failure_count }, results) {
    const childCount = node.children.length;
    return {
      isPure: !success_count.entry && !failure_count.entry,
      tick() {
        const successPortValue = success_count.get();
        const successThreshold = resolveThreshold(successPortValue, childCount, 'success_count');
        const failureThreshold = Math.min(
          resolveThreshold(failure_count.get() ?? -1, childCount, 'failure_count'),
          childCount - successThreshold + 1,
        );
        let skippedCount = 0;
        for (let child = node.children[0], index = 0; child !== undefined; child = child.nextSibling, index++) {
          const status = results.isChildComplete[index] ? undefined : child.tick();
          // The counts are unchanged. They are still checked after the first child, since a threshold may have changed.
          if (status === 'RUNNING' && index > 0) continue;
          recordResult(results, index, status);
          if (status === 'SKIPPED') skippedCount++;
          if (results.successCount + (successPortValue < 0 ? skippedCount : 0) >= successThreshold)
            return completeNode(node, results, 'SUCCESS');
          if (results.failureCount >= failureThreshold) return completeNode(node, results, 'FAILURE');
        }
        if (skippedCount === childCount) return 'SKIPPED';
        if (results.successCount + results.failureCount + skippedCount < childCount) return 'RUNNING';
        const message = `${successThreshold} children had to succeed, but ${skippedCount} of ${childCount} were skipped`;
        return completeNode(node, results, node.fail({ reason: 'false', message }));
      },
      reset: () => clearChildResults(results),
    };
  },
});

export const ParallelAll = defineNode({
  id: 'ParallelAll',
  kind: 'control',
  origin: 'btcpp',
  isNewInFormat4: true,
  parallelPolicy: 'all',
  isTickResumable: () => true,
  description: 'Runs its children concurrently, and waits until all have completed.',
  ports: {
    max_failures: createInputPort(integerType, 'It fails if at least this many children failed; -1 is all.', '1'),
  },
  check: (context) => void validateThreshold(context, 'max_failures'),
  createState: createChildResults,
  create(node, { max_failures }, results) {
    const childCount = node.children.length;
    return {
      isPure: !max_failures.entry,
      tick() {
        const failureThreshold = resolveThreshold(max_failures.get(), childCount, 'max_failures');
        let skippedCount = 0;
        for (let child = node.children[0], index = 0; child !== undefined; child = child.nextSibling, index++) {
          const status = results.isChildComplete[index] ? undefined : child.tick();
          recordResult(results, index, status);
          if (status === 'SKIPPED') skippedCount++;
        }
        if (skippedCount === childCount) return 'SKIPPED';
        if (results.successCount + results.failureCount + skippedCount < childCount) return 'RUNNING';
        return completeNode(node, results, results.failureCount >= failureThreshold ? 'FAILURE' : 'SUCCESS');
      },
      reset: () => clearChildResults(results),
    };
  },
});
