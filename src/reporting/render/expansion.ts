import type { OutlineIndex } from '../outline-index.ts';

/**
 * Returns the indices of the nodes to expand so that at most `maxRowCount` leaves and collapsed nodes are visible.
 * Levels are expanded from the root, each completely or not at all. The root and the ancestors of `focusIndices` are
 * expanded even if that exceeds `maxRowCount`.
 */
export function selectExpandedNodes(
  outlineIndex: OutlineIndex,
  maxRowCount: number,
  focusIndices: readonly number[] = [],
): Set<number> {
  const expandedIndices = new Set<number>();
  const countAddedRows = (index: number): number =>
    expandedIndices.has(index) ? 0 : outlineIndex.getChildren(index).length - 1;
  let rowCount = 1;
  for (const index of [0, ...focusIndices.flatMap((focusIndex) => outlineIndex.getAncestors(focusIndex))]) {
    rowCount += countAddedRows(index);
    expandedIndices.add(index);
  }
  for (let level = [0]; level.length > 0; level = level.flatMap((index) => outlineIndex.getChildren(index))) {
    level = level.filter((index) => !outlineIndex.isLeaf(index));
    rowCount = level.reduce((sum, index) => sum + countAddedRows(index), rowCount);
    if (rowCount > maxRowCount) break;
    for (const index of level) expandedIndices.add(index);
  }
  return expandedIndices;
}
