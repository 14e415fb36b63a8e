import { truncateText } from '../util/text.ts';

export const MAX_PREVIEW_LENGTH = 4000;

/** Returns the text that the page shows for a blackboard value, whose whole text is the concatenation of `segments`. */
export function formatValuePreview(segments: Iterable<string>): string {
  let text = '';
  for (const segment of segments) {
    text += segment;
    // A slice would retain the whole string in memory, so it is copied.
    if (text.length > MAX_PREVIEW_LENGTH) return structuredClone(truncateText(text, MAX_PREVIEW_LENGTH));
  }
  return text;
}
