import { narrowInteger } from './literals.ts';
import { formatValue } from './values.ts';

/** Matches a string with the colon that makes it a key, a bracket, or an integer that may be outside the safe range. */
const TOKEN_PATTERN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]|(?<![\d.])\d{16}/g;

/** The limit on the nesting of YAML and JSON, whose consumers are recursive. */
export const MAX_DOCUMENT_DEPTH = 100;
export const DEPTH_ERROR_MESSAGE = `The document is nested deeper than the limit of ${MAX_DOCUMENT_DEPTH}`;

export interface DocumentError {
  readonly offset: number;
  readonly message: string;
}

export function formatDuplicateKeyError(key: string): string {
  return `Map keys must be unique, but ${formatValue(key)} is repeated`;
}

function reviveInteger(_: string, value: unknown, context?: { source?: string }): unknown {
  const isRounded = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded && context?.source && /^-?\d+$/.test(context.source) ? narrowInteger(BigInt(context.source)) : value;
}

/**
 * Parses `text` with exact integers. A repeated key, or nesting beyond the limit, is an error. Returns undefined if
 * `text` is not JSON.
 */
export function readJson(text: string): { value: unknown } | { error: DocumentError } | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  // For each open collection, the keys found so far.
  const keySets: (Set<string> | undefined)[] = [];
  let hasLongInteger = false;
  for (const { 0: token, 1: quotedText, 2: colon, index: offset } of text.matchAll(TOKEN_PATTERN)) {
    if (quotedText && colon) {
      const key = quotedText.includes('\\') ? (JSON.parse(quotedText) as string) : quotedText.slice(1, -1);
      const keys = (keySets[keySets.length - 1] ??= new Set());
      if (keys.has(key)) return { error: { offset, message: formatDuplicateKeyError(key) } };
      keys.add(key);
    } else if (token === '[' || token === '{') {
      if (keySets.push(undefined) > MAX_DOCUMENT_DEPTH) return { error: { offset, message: DEPTH_ERROR_MESSAGE } };
    } else if (token === ']' || token === '}') {
      keySets.pop();
    } else if (!quotedText) {
      hasLongInteger = true;
    }
  }
  // A reviver makes parsing several times slower.
  return { value: hasLongInteger ? JSON.parse(text, reviveInteger) : value };
}

/** Like `readJson`, but throws for every error. */
export function parseJson(text: string): unknown {
  const result = readJson(text) ?? { value: JSON.parse(text) as unknown };
  if ('error' in result) throw new Error(result.error.message);
  return result.value;
}
