import { MAX_DOCUMENT_DEPTH } from './json.ts';
import type { Steps } from './steps.ts';
import { isList, isMap } from './values.ts';

/** YAML limits a key without the `?` indicator to 1,024 characters. */
const MAX_IMPLICIT_KEY_LENGTH = 1000;
/** The identifiers that YAML 1.2 or PyYAML parses as a boolean or as null. */
const KEYWORD_PATTERN = /^(true|false|null|yes|no|on|off)$/i;
/** The characters that JSON does not escape, and that YAML 1.1 rejects or treats as a line break. */
const UNPRINTABLE_PATTERN = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** One character and a separator. */
const MIN_ITEM_LENGTH = 3;
const PARTS_PER_STEP = 500;

function formatString(text: string): string {
  const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(UNPRINTABLE_PATTERN, escapeCharacter);
}

function formatNumber(value: number): string {
  if (Number.isSafeInteger(value)) return Object.is(value, -0) ? '-0.0' : String(value);
  if (!Number.isFinite(value)) return value > 0 ? '.inf' : value < 0 ? '-.inf' : '.nan';
  // Without an exponent, a large double would be read as an exact integer of another value.
  const text = Number.isInteger(value) ? value.toExponential() : String(value);
  // A float of YAML 1.1 requires a decimal point.
  return text.includes('.') ? text : text.replace('e', '.0e');
}

/** Thrown if the text of a value exceeds `maxLength`. */
export class YamlLengthError extends Error {}

function formatScalar(value: unknown): string {
  if (typeof value === 'number') return formatNumber(value);
  if (typeof value === 'string') return formatString(value);
  return typeof value === 'bigint' || typeof value === 'boolean' ? String(value) : 'null';
}

/**
 * Formats `value` as one line that parsers of YAML 1.1 and 1.2 both read back unchanged. On long lists it is much
 * faster than the `yaml` package. Values beyond the depth limit are elided. Throws if `value` is circular or exceeds
 * `maxLength`, at a cost that is proportional to `maxLength`.
 */
export function* formatYamlInSteps(value: unknown, maxLength = Infinity, depth = 0): Steps<string> {
  const chunks: string[] = [];
  const pendingParts: string[] = [];
  const ancestors: unknown[] = [];
  let length = 0;

  const checkLength = (additionalLength: number): void => {
    if (length + additionalLength > maxLength) throw new YamlLengthError(`the YAML exceeds ${maxLength} characters`);
  };
  const appendText = (text: string): void => {
    checkLength(text.length);
    length += text.length;
    pendingParts.push(text);
  };
  /** Returns false, and appends nothing, if `item` is a list or a map. */
  const appendIfScalar = (item: unknown): boolean => {
    if (isList(item) || isMap(item)) return false;
    if (typeof item === 'string') checkLength(item.length);
    appendText(formatScalar(item));
    return true;
  };
  function* appendCollection(collection: unknown): Steps {
    if (ancestors.includes(collection)) throw new Error('circular reference');
    if (depth + ancestors.length >= MAX_DOCUMENT_DEPTH) return appendText('"…"');
    const keys = isMap(collection) ? Object.keys(collection) : undefined;
    const itemCount = (keys ?? (collection as ArrayLike<unknown>)).length;
    checkLength(itemCount * MIN_ITEM_LENGTH);
    ancestors.push(collection);
    appendText(keys ? '{' : '[');
    for (let index = 0; index < itemCount; index++) {
      const key = keys?.[index];
      if (index > 0) appendText(', ');
      if (key !== undefined) appendText(`${formatYamlKey(key)}: `);
      const item = (collection as Record<PropertyKey, unknown>)[key ?? index];
      if (!appendIfScalar(item)) yield* appendCollection(item);
      if (pendingParts.length < PARTS_PER_STEP) continue;
      chunks.push(pendingParts.splice(0).join(''));
      yield;
    }
    appendText(keys ? '}' : ']');
    ancestors.pop();
  }

  if (!appendIfScalar(value)) yield* appendCollection(value);
  return chunks.concat(pendingParts).join('');
}

/**
 * Formats the part of a pair before its colon. `key` is quoted unless it is an identifier that is parsed as a string.
 *
 * @param explicitKeySuffix follows a key that requires the `?` indicator: a line break in a block map
 */
export function formatYamlKey(key: string, explicitKeySuffix = ' '): string {
  const text = /^[a-z_]\w*$/i.test(key) && !KEYWORD_PATTERN.test(key) ? key : formatString(key);
  return text.length > MAX_IMPLICIT_KEY_LENGTH ? `? ${text}${explicitKeySuffix}` : text;
}
