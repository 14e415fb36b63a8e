/** The empty list that the nodes of all trees share. */
export const NO_ITEMS: readonly never[] = [];

/**
 * Appends `item` to `list`, which it mutates unless that is empty, and returns the result. The first `push` on an empty
 * array reserves 17 elements, and most lists of a node have one item or none.
 */
export function appendItem<Item>(list: readonly Item[], item: Item): readonly Item[] {
  if (list.length === 0) return [item];
  (list as Item[]).push(item);
  return list;
}
