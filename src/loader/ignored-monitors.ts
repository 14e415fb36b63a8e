import { Status } from '../core/status.ts';
import { createStepCounter, type Steps } from '../util/steps.ts';
import { getChildren, type NodeDefinition, type TreeDefinition } from './definition.ts';
import { isWarningAllowed, type DiagnosticCollector } from './diagnostics.ts';
import { PossibleStatuses } from './possible-statuses.ts';

const WARNING = 'ignored-monitor';

/** Returns true for a Parallel that succeeds with its first successful child, and does not fail with its first failure. */
function toleratesFailure({ type, attributes }: NodeDefinition): boolean {
  if (type?.parallelPolicy !== 'threshold') return false;
  const [successCount, failureCount] = ['success_count', 'failure_count'].map((port) => attributes.get(port)?.trim());
  return successCount === '1' && failureCount !== '1' && !failureCount?.startsWith('{');
}

/** Warns about each monitor, in `trees` and their subtrees, whose failure has no effect on its Parallel. */
export function* reportIgnoredMonitors(trees: readonly TreeDefinition[], diagnostics: DiagnosticCollector): Steps {
  const statuses = new PossibleStatuses();
  const shouldYield = createStepCounter();
  const visitedNodes = new Set(trees.flatMap(({ root }) => root ?? []));
  for (const node of visitedNodes) {
    for (const child of getChildren(node)) {
      if (getChildren(child).length > 0) visitedNodes.add(child);
      if (shouldYield()) yield;
    }
    if (!toleratesFailure(node) || isWarningAllowed(node.attributes, WARNING)) continue;
    const monitors: NodeDefinition[] = [];
    for (const child of node.children) {
      yield* statuses.precompute(child);
      const canReturn = (status: Status): boolean => statuses.canReturn(child, status);
      if (!canReturn(Status.SUCCESS) && canReturn(Status.RUNNING) && canReturn(Status.FAILURE)) monitors.push(child);
    }
    if (monitors.length === node.children.length) continue;
    for (const { name, attributes, location } of monitors) {
      const message = `A FAILURE of ${name} does not stop this Parallel while another child can succeed. Set failure_count="1".`;
      if (!isWarningAllowed(attributes, WARNING)) diagnostics.reportWarning(location, WARNING, message);
      yield;
    }
  }
}
