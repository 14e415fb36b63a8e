import type { TreeEvent } from '../core/events.ts';
import { isComplete } from '../core/status.ts';
import type { NodeState } from '../reporting/run-state.ts';
import type { Moment } from './indexed-run.ts';

/** The events that all pending `repeat` events always precede. */
const FLUSHING_EVENT_TYPES: readonly TreeEvent['type'][] = ['pause', 'intervention', 'end'];

export interface NodeCounts extends Readonly<NodeState> {
  /** True if the node can have repeated its result more often than the events up to the moment have counted. */
  readonly isLowerBound: boolean;
}

/** Returns the state of the node at `index`, with the counts that the executor had at `moment`. */
export function getNodeCounts({ state, event }: Moment, index: number): NodeCounts {
  const nodeState = state.getNodeState(index);
  const isExact = !event || event.areCountsExact || FLUSHING_EVENT_TYPES.includes(event.type);
  const isOwnEvent = event && 'node' in event && event.node === index;
  // The result that a `failure` event describes is counted by a later `repeat` event.
  const isFailureUncounted = isOwnEvent && event.type === 'failure' && event.failure !== undefined;
  return {
    ...nodeState,
    failureCount: nodeState.failureCount + (isFailureUncounted ? 1 : 0),
    isLowerBound: !isExact && !isOwnEvent && isComplete(nodeState.status),
  };
}

export function formatLowerBound(count: number | string, isLowerBound: boolean): string {
  return `${isLowerBound ? '≥' : ''}${count}`;
}
