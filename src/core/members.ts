import { formatSuggestion } from '../util/suggestions.ts';
import { truncateText } from '../util/text.ts';
import { formatValue, isList, isMap } from '../util/values.ts';

const MAX_FIELD_LIST_LENGTH = 200;

function toIndex(selector: unknown): number {
  const isNumeric = typeof selector === 'string' ? /^-?\d+$/.test(selector) : typeof selector !== 'object';
  return isNumeric ? Number(selector) : NaN;
}

/**
 * Returns an own field of a map, or an item of a list, where a negative index counts from the end. Returns undefined if
 * it is absent or null.
 */
export function findMember(container: unknown, selector: unknown): unknown {
  if (selector === undefined || typeof selector === 'object') return undefined;
  if (isList(container)) {
    const index = toIndex(selector);
    return container[index < 0 ? container.length + index : index] ?? undefined;
  }
  const name = String(selector);
  return isMap(container) && Object.hasOwn(container, name) ? (container[name] ?? undefined) : undefined;
}

/** Returns a sentence that lists the fields of `map`, after a spelling suggestion for `name`. */
export function formatFieldHint(map: Record<string, unknown>, name: string): string {
  const names = Object.keys(map);
  const fieldList = truncateText(names.join(', '), MAX_FIELD_LIST_LENGTH);
  return `${formatSuggestion(name, names)} ${names.length > 0 ? `Its fields are: ${fieldList}` : 'It is empty'}`;
}

/** Describes why `findMember` returns undefined for `container`, which is the value at `path`. */
export function describeMissingMember(path: string, container: unknown, selector: unknown): string {
  if (isList(container))
    return `${path} is a list of length ${container.length}, with no item ${formatValue(Number.isNaN(toIndex(selector)) ? selector : toIndex(selector))}`;
  if (!isMap(container)) return `expected a map or a list in ${path}, found ${formatValue(container)}`;
  const name = typeof selector === 'string' ? selector : formatValue(selector);
  if (Object.hasOwn(container, name)) return `the field "${name}" of ${path} is null`;
  return `${path} has no field ${formatValue(name)}.${formatFieldHint(container, name)}`;
}
