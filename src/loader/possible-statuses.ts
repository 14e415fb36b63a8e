import { Status } from '../core/status.ts';
import { getDeclaredStatuses } from '../core/traits.ts';
import type { Steps } from '../util/steps.ts';
import { getChildren, type NodeDefinition } from './definition.ts';

const ALL_STATUSES = [Status.RUNNING, Status.SUCCESS, Status.FAILURE, Status.SKIPPED];

/** The status that each precondition attribute can return instead of the node's own. */
const PRECONDITION_STATUSES = Object.entries({
  _failureIf: Status.FAILURE,
  _successIf: Status.SUCCESS,
  _skipIf: Status.SKIPPED,
  _while: Status.SKIPPED,
  _onlyIf: Status.SKIPPED,
});

export function getPreconditionStatuses({ attributes }: NodeDefinition): Status[] {
  return PRECONDITION_STATUSES.filter(([name]) => attributes.get(name)?.trim()).map(([, status]) => status);
}

export function hasPreconditions(node: NodeDefinition): boolean {
  return getPreconditionStatuses(node).length > 0;
}

/**
 * Over-approximates the statuses that nodes can return, from the traits of their types. Unlike the verifier, it takes
 * linear time and accepts unknown nodes, which `check` and the loading of a goal require.
 */
export class PossibleStatuses {
  private readonly cache = new Map<NodeDefinition, ReadonlySet<Status>>();

  canReturn(node: NodeDefinition, status: Status): boolean {
    return this.getStatuses(node).has(status);
  }

  /** Computes the statuses of `node` and its descendants, so that later queries about them take constant time. */
  *precompute(node: NodeDefinition): Steps {
    if (this.cache.has(node)) return;
    for (const child of getChildren(node)) yield* this.precompute(child);
    this.getStatuses(node);
    yield;
  }

  /** Returns true if `node` is a leaf that can return RUNNING, and its type is neither unknown nor a placeholder. */
  isAsyncLeaf(node: NodeDefinition): boolean {
    const { type } = node;
    if (!type || type.acceptsAnyPort) return false;
    return (type.kind === 'action' || type.kind === 'condition') && this.canReturn(node, Status.RUNNING);
  }

  /** Returns the index of the first child that a Sequence or Fallback can never proceed past, or -1. */
  findBlockingChildIndex(children: readonly NodeDefinition[], continueOn: Status): number {
    return children.findIndex((child) => !this.canReturn(child, continueOn) && !this.canReturn(child, Status.SKIPPED));
  }

  private getStatuses(node: NodeDefinition): ReadonlySet<Status> {
    return this.cache.getOrInsertComputed(
      node,
      () => new Set([...this.getBehaviourStatuses(node), ...getPreconditionStatuses(node)]),
    );
  }

  private getBehaviourStatuses(node: NodeDefinition): Iterable<Status> {
    const { type, call } = node;
    const children = getChildren(node);
    const [firstChild] = children;
    if (call && firstChild) return this.getStatuses(firstChild);
    if (!type) return ALL_STATUSES;
    if (!firstChild) return getDeclaredStatuses(type, type.kind);
    const { statusMap, continueOn } = type;
    if (statusMap) {
      return [...this.getStatuses(firstChild)].map((status) =>
        status === Status.SUCCESS || status === Status.FAILURE ? statusMap[status] : status,
      );
    }
    if (type.hasCleanupChild) {
      const cleanupStatuses = [Status.RUNNING, Status.FAILURE].filter((status) =>
        children.some((child) => this.canReturn(child, status)),
      );
      return [...this.getStatuses(firstChild), ...cleanupStatuses];
    }
    if (!continueOn) return ALL_STATUSES;
    const blockingIndex = this.findBlockingChildIndex(children, continueOn);
    const reachableChildren = blockingIndex < 0 ? children : children.slice(0, blockingIndex + 1);
    return ALL_STATUSES.filter((status) => {
      if (status === continueOn) return blockingIndex < 0;
      return status === Status.SKIPPED
        ? children.every((child) => this.canReturn(child, status))
        : reachableChildren.some((child) => this.canReturn(child, status));
    });
  }
}
