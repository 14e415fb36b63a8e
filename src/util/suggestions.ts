import { distance } from 'fastest-levenshtein';

/** Bounds the cost of the edit distance, which is quadratic in the length. */
const MAX_NAME_LENGTH = 200;

/** Returns ` Did you mean "x"?` for the candidate with the smallest edit distance to `name`, or '' if none is similar. */
export function formatSuggestion(name: string, candidates: Iterable<string>, maxEditDistance = Infinity): string {
  if (name.length > MAX_NAME_LENGTH) return '';
  let bestMatch: string | undefined;
  let maxDistance = Math.min(Math.max(2, name.length / 3), name.length - 1, maxEditDistance);
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) > maxDistance) continue;
    const editDistance = distance(name.toLowerCase(), candidate.toLowerCase());
    if (editDistance <= maxDistance) [bestMatch, maxDistance] = [candidate, editDistance - 1];
  }
  return bestMatch === undefined ? '' : ` Did you mean "${bestMatch}"?`;
}
