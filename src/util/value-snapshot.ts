import { getErrorMessage } from './errors.ts';
import { escapeControlCharacters } from './text.ts';
import { isList } from './values.ts';

/** Counts every list, map and scalar. A path of 1,000 poses has 16,000. */
const MAX_ELEMENT_COUNT = 100_000;
/** For one plain object. Enumerating keys is much slower than iterating a list. */
const MAX_KEY_COUNT = 10_000;
const MAX_CHARACTER_COUNT = 1_000_000;
const MAX_DEPTH = 100;
/** The length of the prefix that is retained of a value that exceeds a limit. */
const TRUNCATED_TOKEN_COUNT = 200;
const TOKENS_PER_SEGMENT = 2000;

/** Each tag precedes a string token. A string token without a tag is literal text. */
const STRING_TAG = Symbol('string');
const KEY_TAG = Symbol('key');

type Token = string | number | bigint | boolean | null | undefined | typeof STRING_TAG | typeof KEY_TAG;

/** An immutable copy of a value, as the tokens of its text. Creating it is much faster than formatting the value. */
export interface ValueSnapshot {
  readonly tokens: readonly Token[];
  /** True if the value exceeds a limit. `tokens` is then a prefix, followed by a marker that names the limit. */
  readonly isTruncated: boolean;
}

/** Creates snapshots, in a time that the limits bound. */
export class ValueSnapshotter {
  /** The keys of objects that exceeded `MAX_KEY_COUNT`. Enumerating them again would take time without a bound. */
  private readonly oversizedKeys = new WeakMap<object, readonly string[]>();
  private readonly ancestors: object[] = [];
  private tokens: Token[] = [];
  private elementCount = 0;
  private characterCount = 0;
  private exceededLimit: string | undefined;

  /** Does not throw: an exception from a getter or a proxy is part of the snapshot. */
  createSnapshot(value: unknown): ValueSnapshot {
    const tokens: Token[] = (this.tokens = []);
    this.elementCount = 1;
    this.characterCount = 0;
    this.exceededLimit = undefined;
    this.appendValue(value);
    if (this.exceededLimit === undefined) return { tokens, isTruncated: false };
    const prefixLength = TRUNCATED_TOKEN_COUNT + (typeof tokens[TRUNCATED_TOKEN_COUNT - 1] === 'symbol' ? 1 : 0);
    const marker = `<truncated: more than ${this.exceededLimit}>`;
    return { tokens: [...tokens.slice(0, prefixLength), marker], isTruncated: true };
  }

  private appendValue(value: unknown): void {
    if (typeof value === 'string') this.appendString(STRING_TAG, value);
    else if (typeof value === 'symbol') this.tokens.push(value.toString());
    else if (typeof value === 'function') this.tokens.push('<function>');
    else if (typeof value !== 'object' || value === null) this.tokens.push(value as Token);
    else if (this.ancestors.includes(value)) this.tokens.push('<circular>');
    else if (this.ancestors.length === MAX_DEPTH) this.exceededLimit = `${MAX_DEPTH} levels`;
    else {
      this.ancestors.push(value);
      try {
        this.appendObject(value);
      } catch (error) {
        this.appendException(error);
      }
      this.ancestors.pop();
    }
  }

  private appendObject(value: object): void {
    if (isList(value)) this.appendList(value);
    else if (value instanceof Map || value instanceof Set) {
      this.tokens.push(value instanceof Map ? 'Map ' : 'Set ');
      if (this.hasCapacity(value instanceof Map ? 3 * value.size : value.size)) this.appendList([...value]);
    } else if (value instanceof ArrayBuffer) this.appendList(new Uint8Array(value));
    else if (value instanceof DataView)
      this.appendList(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    else if (value instanceof Date) this.tokens.push('Date ', STRING_TAG, value.toJSON() ?? 'invalid');
    else if (value instanceof RegExp) this.tokens.push('RegExp ', STRING_TAG, value.toString());
    else if (value instanceof Error) {
      this.tokens.push(`${value.name} `);
      const keys = new Set(['message', ...('cause' in value ? ['cause'] : []), ...Object.keys(value)]);
      this.appendProperties(value, [...keys]);
    } else this.appendProperties(value, this.getKeys(value));
  }

  private appendList(list: ArrayLike<unknown>): void {
    if (!this.hasCapacity(list.length)) return;
    this.elementCount += list.length;
    this.tokens.push('[');
    for (let index = 0; index < list.length; index++) {
      if (index > 0) this.tokens.push(', ');
      this.appendValue(list[index]);
      if (this.exceededLimit) return;
    }
    this.tokens.push(']');
  }

  private appendProperties(object: object, keys: readonly string[]): void {
    if (keys.length > MAX_KEY_COUNT) this.exceededLimit = `${MAX_KEY_COUNT} keys`;
    if (!this.hasCapacity(keys.length)) return;
    this.elementCount += keys.length;
    this.tokens.push('{');
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as string;
      if (index > 0) this.tokens.push(', ');
      this.appendString(KEY_TAG, key);
      try {
        if (!this.exceededLimit) this.appendValue((object as Record<string, unknown>)[key]);
      } catch (error) {
        this.appendException(error);
      }
      if (this.exceededLimit) return;
    }
    this.tokens.push('}');
  }

  private appendString(tag: Token, text: string): void {
    this.characterCount += text.length;
    if (this.characterCount > MAX_CHARACTER_COUNT) this.exceededLimit = `${MAX_CHARACTER_COUNT} characters`;
    else this.tokens.push(tag, text);
  }

  private appendException(error: unknown): void {
    try {
      this.tokens.push('<threw ', STRING_TAG, `${getErrorMessage(error)}`, '>');
    } catch {
      this.tokens.push('<threw>');
    }
  }

  private getKeys(object: object): readonly string[] {
    const previousKeys = this.oversizedKeys.get(object);
    if (previousKeys?.every((key) => Object.hasOwn(object, key))) return previousKeys;
    const keys = Object.keys(object);
    if (keys.length > MAX_KEY_COUNT) this.oversizedKeys.set(object, keys.slice(0, MAX_KEY_COUNT + 1));
    return keys;
  }

  /** Sets `exceededLimit` if `elementCount` more elements would exceed it. */
  private hasCapacity(elementCount: number): boolean {
    if (this.elementCount + elementCount > MAX_ELEMENT_COUNT) this.exceededLimit ??= `${MAX_ELEMENT_COUNT} elements`;
    return this.exceededLimit === undefined;
  }
}

/** False if either snapshot is truncated, because the values can differ in the omitted part. */
export function areSnapshotsEqual(left: ValueSnapshot, right: ValueSnapshot): boolean {
  if (left.isTruncated || right.isTruncated || left.tokens.length !== right.tokens.length) return false;
  return left.tokens.every((token, index) => Object.is(token, right.tokens[index]));
}

/** Yields the text of a snapshot in segments, so that the caller can pause or stop between them. */
export function* generateSnapshotText({ tokens }: ValueSnapshot): Generator<string, void> {
  for (let startIndex = 0; startIndex < tokens.length; startIndex += TOKENS_PER_SEGMENT) {
    const endIndex = Math.min(tokens.length, startIndex + TOKENS_PER_SEGMENT);
    let text = '';
    for (let index = startIndex; index < endIndex; index++) text += formatToken(tokens[index], tokens[index - 1]);
    yield escapeControlCharacters(text);
  }
}

function formatToken(token: Token, previousToken: Token): string {
  if (typeof token === 'symbol') return '';
  if (previousToken === STRING_TAG) return JSON.stringify(token);
  if (previousToken === KEY_TAG) return `${/^\w+$/.test(token as string) ? token : JSON.stringify(token)}: `;
  return Object.is(token, -0) ? '-0' : String(token);
}
