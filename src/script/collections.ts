import { checkCollectionSize } from '../core/value-limits.ts';
import { createMismatchError } from '../core/value-types.ts';
import { isList, isMap } from '../util/values.ts';
import { toText } from './conversions.ts';
import { areItemsEqual, resolveIndex } from './operators.ts';

/** The result may be `value` itself, so the caller must not mutate it. */
function toArray(value: unknown, expected = 'a list'): readonly unknown[] {
  if (!isList(value)) throw createMismatchError(expected, value);
  return Array.isArray(value) ? value : Array.from(value);
}

export function appendItem(list: unknown, item: unknown): unknown[] {
  return checkCollectionSize([...toArray(list), item]);
}

/** Whether a list has an item equal to `member`, a map has the field `member`, or a string has that substring. */
export function hasMember(container: unknown, member: unknown): boolean {
  if (typeof container === 'string') return container.includes(toText(member));
  if (isMap(container)) return Object.hasOwn(container, toText(member));
  return toArray(container, 'a list, a map or a string').some((item) => areItemsEqual(item, member));
}

/** Returns a list without its first item equal to `member`, or a map without the field `member`. */
export function removeMember(container: unknown, member: unknown): unknown {
  if (isMap(container))
    return Object.fromEntries(Object.entries(container).filter(([name]) => name !== toText(member)));
  const items = toArray(container, 'a list or a map');
  const index = items.findIndex((item) => areItemsEqual(item, member));
  return index < 0 ? container : items.toSpliced(index, 1);
}

export function removeItemAtIndex(list: unknown, index: unknown): unknown[] {
  const items = toArray(list);
  return items.toSpliced(resolveIndex(items, index), 1);
}

/** Returns a copy of a map or a list in which the field or index `selector` has `value`. */
export function replaceMember(container: unknown, selector: unknown, value: unknown): unknown {
  if (isMap(container)) return checkCollectionSize({ ...container, [toText(selector)]: value });
  const items = toArray(container, 'a list or a map');
  return checkCollectionSize(items.with(resolveIndex(items, selector), value));
}

export function getFieldNames(map: unknown): string[] {
  if (!isMap(map)) throw createMismatchError('a map', map);
  return Object.keys(map);
}
