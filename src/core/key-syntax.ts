/** The last step of a path such as `order.pick`, `orders[0]` or `poses[name]`. */
export interface PathStep {
  /** The key or path of the map or list. */
  readonly parentKey: string;
  /** A field name or an index, or the key of the entry that holds one. */
  readonly selector: { readonly text: string } | { readonly key: string };
}

/** A longer key is not a path. This bounds the number of entries that one path creates. */
const MAX_PATH_LENGTH = 256;
const SUBSTITUTION_PATTERN = /\$\(var +([^\s()][^()]*)\)/g;

/** Returns the offset of the `[` that matches the final `]` of `key`, or -1. */
function findOpeningBracket(key: string): number {
  let depth = 0;
  for (let offset = key.length - 1; offset >= 0; offset--) {
    if (key[offset] === ']') depth++;
    else if (key[offset] === '[' && --depth === 0) return offset;
  }
  return -1;
}

/** Returns the last step of `key`, or undefined if `key` is not a path. */
export function parsePathStep(key: string): PathStep | undefined {
  const isIndexed = key.endsWith(']');
  if (key.length > MAX_PATH_LENGTH || !(isIndexed || key.includes('.'))) return undefined;
  const offset = isIndexed ? findOpeningBracket(key) : key.lastIndexOf('.');
  if (offset <= 0) return undefined;
  const parentKey = key.slice(0, offset);
  const text = isIndexed ? key.slice(offset + 1, -1).trim() : key.slice(offset + 1);
  if (text === '') return undefined;
  if (!isIndexed || /^-?\d+$/.test(text)) return { parentKey, selector: { text } };
  return { parentKey, selector: /^'.*'$/s.test(text) ? { text: text.slice(1, -1) } : { key: text } };
}

/** The inverse of `parsePathStep`. */
export function formatPathStep({ parentKey, selector }: PathStep): string {
  if ('key' in selector) return `${parentKey}[${selector.key}]`;
  if (/^-?\d+$/.test(selector.text)) return `${parentKey}[${selector.text}]`;
  return /^\w+$/.test(selector.text) ? `${parentKey}.${selector.text}` : `${parentKey}['${selector.text}']`;
}

/** Returns the keys from which `key` is read as a path: `poses` and `name` for `poses[name].x`. */
export function getRootKeys(key: string): string[] {
  const step = parsePathStep(key);
  if (!step) return [key];
  return [...getRootKeys(step.parentKey), ...('key' in step.selector ? getRootKeys(step.selector.key) : [])];
}

/** Whether `text` contains a `$(var key)`. */
export function hasSubstitution(text: string): boolean {
  return text.includes('$(') && text.search(SUBSTITUTION_PATTERN) >= 0;
}

/** Splits `text` at each `$(var key)`. The parts alternate between literal text and keys, and start with text. */
export function splitSubstitutions(text: string): (string | { readonly key: string })[] {
  return text.split(SUBSTITUTION_PATTERN).map((part, index) => (index % 2 === 0 ? part : { key: part.trim() }));
}

export function formatSubstitution(key: string): string {
  return `$(var ${key})`;
}
