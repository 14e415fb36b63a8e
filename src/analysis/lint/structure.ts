import { Status } from '../../core/status.ts';
import { getChildren, type NodeDefinition, type TreeDefinition } from '../../loader/definition.ts';
import { isWarningAllowed, type DiagnosticCollector } from '../../loader/diagnostics.ts';
import { hasPreconditions, PossibleStatuses } from '../../loader/possible-statuses.ts';

/** A warning at `node`. `_allow` suppresses it on that node, or on the node whose rule produced it. */
interface Finding {
  readonly node: NodeDefinition;
  readonly warning: string;
  readonly message: string;
}

type NodeSearch = (root: NodeDefinition) => NodeDefinition | undefined;

/** Memoized queries, so a subtree is analysed once regardless of how often it is called. */
interface RuleContext {
  readonly statuses: PossibleStatuses;
  readonly findAsyncLeaf: NodeSearch;
  readonly findGoalSender: NodeSearch;
}

type Rule = (node: NodeDefinition, context: RuleContext) => Finding[];

/** Returns a memoized search for the first node, in document order, that satisfies `predicate`. */
function createNodeSearch(predicate: (node: NodeDefinition) => boolean): NodeSearch {
  const cache = new Map<NodeDefinition, NodeDefinition | undefined>();
  const findNode: NodeSearch = (root) =>
    cache.getOrInsertComputed(root, () => (predicate(root) ? root : getChildren(root).map(findNode).find(Boolean)));
  return findNode;
}

/** Returns true if every start of `node` begins with a leaf that can return RUNNING, other than a pending one. */
function startsWithAsyncLeaf(node: NodeDefinition, statuses: PossibleStatuses): boolean {
  if (hasPreconditions(node)) return false;
  const [firstChild] = getChildren(node);
  if (!firstChild) return statuses.isAsyncLeaf(node) && !node.type?.canBePending;
  const startsFirstChild = Boolean(node.call || node.type?.delegatesFirstTick || node.type?.continueOn);
  return startsFirstChild && startsWithAsyncLeaf(firstChild, statuses);
}

/** Returns true if `node` can return `status`, but only after it has ticked a leaf that can return RUNNING. */
function requiresAsyncLeaf(node: NodeDefinition, status: Status, statuses: PossibleStatuses): boolean {
  if (!statuses.canReturn(node, status)) return false;
  const requiresAllChildren = status === Status.SUCCESS && node.type?.continueOn === status && !hasPreconditions(node);
  return (requiresAllChildren ? node.children : [node]).some((requiredNode) =>
    startsWithAsyncLeaf(requiredNode, statuses),
  );
}

const findUnreachableChild: Rule = ({ type, children }, { statuses }) => {
  if (!type?.continueOn) return [];
  const blockingIndex = statuses.findBlockingChildIndex(children, type.continueOn);
  const [blockingChild, nextChild] = blockingIndex < 0 ? [] : children.slice(blockingIndex);
  if (!blockingChild || !nextChild) return [];
  const message = `${nextChild.name} is unreachable, because the preceding ${blockingChild.name} never returns ${type.continueOn}.`;
  return [{ node: nextChild, warning: 'unreachable', message }];
};

const findRestartingChildren: Rule = ({ id, type, children }, { statuses, findAsyncLeaf }) => {
  const continueOn = type?.isReactive ? type.continueOn : undefined;
  const lastAsyncChild = continueOn && children.findLast(findAsyncLeaf);
  if (!continueOn || !lastAsyncChild) return [];
  const replacement = continueOn === Status.SUCCESS ? 'Sequence' : 'Fallback';
  return children
    .slice(0, children.indexOf(lastAsyncChild))
    .filter((child) => requiresAsyncLeaf(child, continueOn, statuses))
    .map((child) => ({
      node: child,
      warning: 'restarts-forever',
      message: `${child.name} can return RUNNING, so ${id} would repeatedly halt ${lastAsyncChild.name} to restart it. Use a ${replacement}, or guard it with a condition.`,
    }));
};

const findUnsentGoal: Rule = ({ type, attributes, children }, { findGoalSender }) => {
  const ticksOnHalt = type?.tickOnHaltPort && /^\s*(true|1)\s*$/i.test(attributes.get(type.tickOnHaltPort) ?? '');
  const handler = children.at(-1);
  const action = (ticksOnHalt || type?.hasCleanupChild) && handler && findGoalSender(handler);
  if (!action) return [];
  const message = `After a halt the handler is ticked and then halted immediately, so the goal of ${action.name} would never be sent. Publish or call a service instead.`;
  return [{ node: action, warning: 'unsent-goal', message }];
};

const findFailingFallback: Rule = (node, { statuses }) => {
  if (node.type?.continueOn !== Status.FAILURE || !statuses.canReturn(node, Status.FAILURE)) return [];
  const message = `Every child of ${node.name} can fail. Add a last child that cannot, such as a safe action under ForceSuccess.`;
  return [{ node, warning: 'no-last-resort', message }];
};

const RULES = [findUnreachableChild, findRestartingChildren, findUnsentGoal];
const STRICT_RULES = [...RULES, findFailingFallback];

/** Returns true for a Fallback, a decorator that succeeds regardless of `child`, and a recovery of `child`. */
export function handlesChildFailure({ type, children }: NodeDefinition, child: NodeDefinition): boolean {
  const { continueOn, statusMap, recoveryLimitPort } = type ?? {};
  if (recoveryLimitPort) return child === children[0];
  return (
    continueOn === Status.FAILURE || (statusMap?.SUCCESS === Status.SUCCESS && statusMap.FAILURE === Status.SUCCESS)
  );
}

/** Warns about valid trees whose control flow is probably wrong. `isStrict` adds the `no-last-resort` warning. */
export function lintStructure(
  trees: readonly TreeDefinition[],
  isStrict: boolean,
  diagnostics: DiagnosticCollector,
): void {
  const statuses = new PossibleStatuses();
  const context: RuleContext = {
    statuses,
    findAsyncLeaf: createNodeSearch((node) => statuses.isAsyncLeaf(node)),
    findGoalSender: createNodeSearch(({ type }) => type?.sendsGoal === true),
  };
  const visitNode = (node: NodeDefinition, isFailureHandled: boolean): void => {
    const rules = isStrict && !isFailureHandled ? STRICT_RULES : RULES;
    for (const { node: target, warning, message } of rules.flatMap((rule) => rule(node, context))) {
      if (!isWarningAllowed(target.attributes, warning) && !isWarningAllowed(node.attributes, warning))
        diagnostics.reportWarning(target.location, warning, message);
    }
    for (const child of node.children) visitNode(child, isFailureHandled || handlesChildFailure(node, child));
  };
  for (const { root } of trees) if (root) visitNode(root, false);
}
