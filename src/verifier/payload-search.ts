import { UndecidedError } from './model.ts';
import { DEFAULT_MAX_STATE_COUNT, type SearchLimits } from './search.ts';

export interface PayloadSearchResult {
  readonly stateCount: number;
  readonly undecidedCause: string | undefined;
  /** The inputs that a further search should make unknown. */
  readonly fixedInputKeys: readonly string[];
}

/** An unknown input can make the states infinite, so a further search has a limit that is relative to the previous. */
const MAX_STATE_COUNT_RATIO = 10;
const MIN_STATE_LIMIT = 2000;

/**
 * Searches first with the least payload, so that a trace replays if possible, and then with the fixed inputs unknown.
 * Returns the first result, followed by the further ones that are decided.
 */
export function searchPayloads<Result extends PayloadSearchResult>(
  limits: SearchLimits,
  runSearch: (inputKeys: readonly string[], limits: SearchLimits) => Result,
): Result[] {
  const inputKeys: string[] = [];
  let result = runSearch([], limits);
  const results = [result];
  while (!result.undecidedCause && result.fixedInputKeys.length > 0) {
    inputKeys.push(...result.fixedInputKeys);
    const relativeLimit = Math.max(MIN_STATE_LIMIT, MAX_STATE_COUNT_RATIO * result.stateCount);
    const maxStateCount = Math.min(limits.maxStateCount ?? DEFAULT_MAX_STATE_COUNT, relativeLimit);
    try {
      result = runSearch([...inputKeys], { ...limits, maxStateCount });
    } catch (error) {
      if (error instanceof UndecidedError) break;
      throw error;
    }
    if (!result.undecidedCause) results.push(result);
  }
  return results;
}
