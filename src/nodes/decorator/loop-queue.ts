import { createListType, type ValueType } from '../../core/value-types.ts';
import { isList, isMap } from '../../util/values.ts';

export interface QueueState<Item> {
  /** The value of the `queue` port from which `items` was computed. */
  queue: readonly Item[];
  /** The items of `queue`, with those that have been started first. */
  items: readonly Item[];
  startedCount: number;
}

/** Text such as `[a];[b]` is a list of semicolon-separated items. */
function isYamlList(value: unknown): value is string {
  return typeof value === 'string' && /^\s*\[.*\]\s*$/s.test(value) && !/\]\s*;\s*\[/.test(value);
}

/** Creates a list type that also accepts the text of a YAML list, which `parseYaml` parses. */
export function createQueueType<Item>(
  itemType: ValueType<Item>,
  parseYaml: (text: string) => unknown,
): ValueType<Item[]> {
  const listType = createListType(itemType);
  return { ...listType, convert: (value) => listType.convert(isYamlList(value) ? parseYaml(value) : value) };
}

/** Returns the same string for equal items, regardless of the order of their fields. */
function getItemKey(item: unknown): string {
  if (isList(item)) return `[${Array.from(item, getItemKey).join()}]`;
  if (!isMap(item)) return typeof item === 'string' ? JSON.stringify(item) : String(item);
  const fields = Object.entries(item).map(([name, value]) => `${JSON.stringify(name)}:${getItemKey(value)}`);
  return `{${fields.sort().join()}}`;
}

/** Replaces the queue. Each started item marks one equal item of `queue` as started; all others are pending. */
export function replaceQueue<Item>(state: QueueState<Item>, queue: readonly Item[]): void {
  const startedItems = state.items.slice(0, state.startedCount);
  state.queue = state.items = queue;
  if (startedItems.every((item, index) => item === queue[index])) return;
  // Matching by identity first computes no keys for a list that a script has derived from the previous one.
  const itemsByIdentity = Map.groupBy(startedItems, (item) => item);
  const isIdentical = queue.map((item) => itemsByIdentity.get(item)?.pop() !== undefined);
  const itemsByKey = Map.groupBy([...itemsByIdentity.values()].flat() as Item[], getItemKey);
  const { started = [], pending: pendingItems = [] } = Object.groupBy(queue, (item, index) =>
    isIdentical[index] || (itemsByKey.size > 0 && itemsByKey.get(getItemKey(item))?.pop() !== undefined)
      ? 'started'
      : 'pending',
  );
  state.items = [...started, ...pendingItems];
  state.startedCount = started.length;
}
