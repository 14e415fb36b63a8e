import { MAX_DOCUMENT_DEPTH } from '../util/json.ts';

export const MAX_TEXT_LENGTH = 10_000_000;
const MAX_VALUE_COUNT = 1_000_000;

/** Throws if `length`, the number of characters in a computed value, exceeds the limit. */
export function assertTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) throw new Error(`the result exceeds the limit of ${MAX_TEXT_LENGTH} characters`);
}

/**
 * Returns `collection`, or throws if it exceeds a limit. A shared part counts once for each occurrence, as it does when
 * the value is serialized.
 */
export function checkCollectionSize<Collection extends object>(collection: Collection): Collection {
  let valueCount = 0;
  let characterCount = 0;
  const visitValue = (value: unknown, depth: number): void => {
    if (depth > 0 && ++valueCount > MAX_VALUE_COUNT)
      throw new Error(`the result exceeds the limit of ${MAX_VALUE_COUNT} items and fields`);
    if (typeof value === 'string') characterCount += value.length;
    if (typeof value !== 'object' || value === null) return;
    if (depth >= MAX_DOCUMENT_DEPTH)
      throw new Error(`the result is nested deeper than the limit of ${MAX_DOCUMENT_DEPTH}`);
    if (ArrayBuffer.isView(value)) characterCount += value.byteLength;
    else if (Array.isArray(value)) for (const item of value) visitValue(item, depth + 1);
    else for (const name in value) visitValue((value as Record<string, unknown>)[name], depth + 1);
  };
  visitValue(collection, 0);
  assertTextLength(characterCount);
  return collection;
}
