import { isFailureEvent } from '../../reporting/segments.ts';
import type { EventFilter } from '../indexed-run.ts';

/** A `repeat` event changes only the statistics. */
export const CHANGE_FILTER: EventFilter = { matchesEvent: ({ type }) => type !== 'repeat' };
export const FAILURE_FILTER: EventFilter = {
  matchesEvent: isFailureEvent,
  matchesSegment: ({ failureTimesMs }) => failureTimesMs.length > 0,
};

export function createNodeFailureFilter(nodeIndex: number): EventFilter {
  return {
    ...FAILURE_FILTER,
    matchesEvent: (event) => isFailureEvent(event) && 'node' in event && event.node === nodeIndex,
  };
}

export function createFailureTimeFilter(timeMs: number): EventFilter {
  return {
    matchesEvent: (event) => isFailureEvent(event) && event.time === timeMs,
    matchesSegment: ({ failureTimesMs }) => failureTimesMs.includes(timeMs),
  };
}

export function createKeyFilter(key: string): EventFilter {
  return {
    matchesEvent: (event) => event.type === 'write' && event.key === key,
    matchesSegment: ({ keys }) => keys.includes(key),
  };
}
