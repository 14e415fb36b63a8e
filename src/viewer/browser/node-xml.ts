import type { OutlineIndex } from '../../reporting/outline-index.ts';
import { escapeControlCharacters } from '../../util/text.ts';
import type { LinkRow } from './dom.ts';

/** The number of siblings on each side of the node, and of its children. */
const MAX_CONTEXT_COUNT = 3;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '"': '&quot;' };

function formatStartTag(outlineIndex: OutlineIndex, index: number): string {
  const { id, name, kind, ports } = outlineIndex.getNode(index);
  const isSubtree = kind === 'subtree';
  const attributes = Object.entries({ ...(isSubtree && { ID: id }), ...(name !== id && { name }), ...ports }).map(
    ([key, value]) => ` ${key}="${value.replace(/[&<"]/g, (character) => ENTITIES[character] as string)}"`,
  );
  const end = isSubtree || outlineIndex.isLeaf(index) ? '/>' : '>';
  return escapeControlCharacters(`<${isSubtree ? 'SubTree' : id}${attributes.join('')}${end}`);
}

/**
 * Returns the line number and the start tag of the node at `index`, its parent, its nearest siblings and its first
 * children. They are generated from the outline, so they match the run even if the file has changed or is unavailable.
 */
export function getXmlRows(outlineIndex: OutlineIndex, index: number): LinkRow[] {
  const createRow = (nodeIndex: number, depth: number): LinkRow => ({
    cells: [`${outlineIndex.getNode(nodeIndex).line}`, formatStartTag(outlineIndex, nodeIndex)],
    nodeIndex,
    className: `depth-${depth}${nodeIndex === index ? ' current' : ''}`,
  });
  const { parent } = outlineIndex.getNode(index);
  const siblings = parent < 0 ? [index] : outlineIndex.getChildren(parent);
  const position = siblings.indexOf(index);
  const children = outlineIndex.getChildren(index).slice(0, MAX_CONTEXT_COUNT);
  return [
    ...(parent < 0 ? [] : [createRow(parent, 0)]),
    ...siblings.slice(Math.max(0, position - MAX_CONTEXT_COUNT), position + 1).map((node) => createRow(node, 1)),
    ...children.map((node) => createRow(node, 2)),
    ...siblings.slice(position + 1, position + 1 + MAX_CONTEXT_COUNT).map((node) => createRow(node, 1)),
  ];
}
