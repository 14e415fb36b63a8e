import { Status } from '../core/status.ts';
import type { RunState } from './run-state.ts';

/** Returns the indices of at most `maxCount` nodes at which the FAILURE of `nodeIndex` originates, in document order. */
export function findRootCauses(state: RunState, nodeIndex: number, maxCount = Infinity): number[] {
  const rootCauses: number[] = [];
  const visitNode = (index: number): void => {
    const { status, failure, causes } = state.getNodeState(index);
    if (status !== Status.FAILURE || rootCauses.length === maxCount) return;
    if (failure) rootCauses.push(index);
    else causes?.forEach(visitNode);
  };
  visitNode(nodeIndex);
  return rootCauses;
}
