import type { OutlineNode } from '../../core/outline.ts';
import { formatSingleLine } from '../format.ts';
import type { OutlineIndex } from '../outline-index.ts';

export interface TreeRow {
  /** The node's index in the outline. */
  readonly index: number;
  /** The box-drawing characters that connect the row to its parent's. */
  readonly prefix: string;
}

/** Returns one row for each visible node, in document order. */
export function getTreeRows(
  outlineIndex: OutlineIndex,
  isExpanded: (index: number) => boolean = () => true,
): TreeRow[] {
  const rows: TreeRow[] = [];
  const visitNode = (index: number, prefix: string, childIndent: string): void => {
    rows.push({ index, prefix });
    if (!isExpanded(index)) return;
    const children = outlineIndex.getChildren(index);
    for (const childIndex of children) {
      const isLast = childIndex === children.at(-1);
      visitNode(childIndex, childIndent + (isLast ? '└─ ' : '├─ '), childIndent + (isLast ? '   ' : '│  '));
    }
  };
  if (outlineIndex.outline.nodes.length > 0) visitNode(0, '', '');
  return rows;
}

/** Omits the node's `id` if it equals the node's `name`. */
export function formatNodeType({ id, name, kind }: OutlineNode): string {
  if (kind === 'subtree') return name === id ? 'SubTree' : `SubTree ${id}`;
  return name === id ? '' : id;
}

export function formatNodeTitle(node: OutlineNode): string {
  const type = formatNodeType(node);
  return formatSingleLine(type ? `${node.name} (${type})` : node.name, 200);
}

export function formatPorts({ ports }: OutlineNode): string {
  return Object.entries(ports)
    .map(([port, value]) => formatSingleLine(`${port}="${value}"`, 200))
    .join(' ');
}

export function renderText(outlineIndex: OutlineIndex): string {
  return getTreeRows(outlineIndex)
    .map(({ index, prefix }) => {
      const node = outlineIndex.getNode(index);
      return `${prefix}${formatNodeTitle(node)} ${formatPorts(node)}`.trimEnd();
    })
    .join('\n');
}
