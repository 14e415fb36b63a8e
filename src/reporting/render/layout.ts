import getStringWidth from 'string-width';
import { formatSingleLine } from '../format.ts';
import type { OutlineIndex } from '../outline-index.ts';
import { formatNodeType, formatPorts } from './text.ts';

/** A node's rectangle and its two lines of text. All lengths in this file are pixels. */
export interface NodeBox {
  readonly index: number;
  /** The left edge. */
  readonly x: number;
  /** The vertical centre. */
  y: number;
  readonly width: number;
  readonly name: string;
  readonly detail: string;
  readonly children: NodeBox[];
}

export interface Layout {
  /** In document order. */
  readonly boxes: readonly NodeBox[];
  readonly width: number;
  readonly height: number;
}

export const BOX_HEIGHT = 38;
/** The length of an edge's last segment, which ends at the child's box. */
export const EDGE_END_LENGTH = 14;
/** The width reserved for the status symbol at the left of a box. */
export const SYMBOL_WIDTH = 26;
export const NAME_FONT_SIZE = 14;
export const DETAIL_FONT_SIZE = 11;
/** The width of one column of the monospaced font, as a fraction of the font size. */
const COLUMN_WIDTH_RATIO = 0.61;
const TEXT_PADDING = 14;
const COLUMN_GAP = 34;
const ONLY_CHILD_INDENT = 26;
const LEFT_MARGIN = 4;
/** Wide enough for the descendant count of a collapsed node. */
const RIGHT_MARGIN = 40;
const ROW_HEIGHT = 46;

/**
 * Positions the root on the left and siblings from top to bottom, so the width depends on the tree's depth and not on
 * its leaf count. An only child is positioned below its parent, so decorators and subtrees add little width.
 */
export function computeLayout(outlineIndex: OutlineIndex, isExpanded: (index: number) => boolean = () => true): Layout {
  const boxes: NodeBox[] = [];
  let bottom = 0;
  let right = 0;
  const positionSubtree = (index: number, x: number, minWidth: number): NodeBox => {
    const box = createNodeBox(outlineIndex, index, x, minWidth);
    const top = bottom;
    const boxIndex = boxes.push(box) - 1;
    const children = isExpanded(index) ? outlineIndex.getChildren(index) : [];
    const [indent, minChildWidth] =
      children.length === 1 ? [ONLY_CHILD_INDENT, box.width - ONLY_CHILD_INDENT] : [box.width + COLUMN_GAP, 0];
    for (const childIndex of children) box.children.push(positionSubtree(childIndex, x + indent, minChildWidth));
    const [firstChild, lastChild] = [box.children[0], box.children.at(-1)];
    if (!firstChild || !lastChild) box.y = top - ROW_HEIGHT / 2;
    else box.y = firstChild === lastChild ? firstChild.y - ROW_HEIGHT : (firstChild.y + lastChild.y) / 2;
    const overlap = top + ROW_HEIGHT / 2 - box.y;
    if (overlap > 0) {
      for (const subtreeBox of boxes.slice(boxIndex)) subtreeBox.y += overlap;
      bottom += overlap;
    }
    right = Math.max(right, x + box.width);
    return box;
  };
  if (outlineIndex.outline.nodes.length > 0) positionSubtree(0, LEFT_MARGIN, 0);
  return { boxes, width: right + RIGHT_MARGIN, height: bottom };
}

function createNodeBox(outlineIndex: OutlineIndex, index: number, x: number, minWidth: number): NodeBox {
  const node = outlineIndex.getNode(index);
  const name = formatSingleLine(node.name, 32);
  const detail = formatSingleLine(formatNodeType(node) || formatPorts(node), 28);
  const textWidth =
    Math.max(getStringWidth(name) * NAME_FONT_SIZE, getStringWidth(detail) * DETAIL_FONT_SIZE) * COLUMN_WIDTH_RATIO;
  const width = Math.max(Math.ceil(SYMBOL_WIDTH + textWidth + TEXT_PADDING), minWidth);
  return { index, x, y: 0, width, name, detail, children: [] };
}
