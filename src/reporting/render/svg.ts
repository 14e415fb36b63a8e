import type { OutlineNode } from '../../core/outline.ts';
import { Status } from '../../core/status.ts';
import { escapeXml } from '../../util/text.ts';
import { STATUS_SYMBOLS } from '../format.ts';
import type { OutlineIndex } from '../outline-index.ts';
import {
  BOX_HEIGHT,
  computeLayout,
  DETAIL_FONT_SIZE,
  EDGE_END_LENGTH,
  NAME_FONT_SIZE,
  SYMBOL_WIDTH,
  type NodeBox,
} from './layout.ts';
import { formatNodeTitle } from './text.ts';

export interface NodeRenderOptions {
  /** If undefined, the symbol shows the node's kind. */
  readonly status?: Status;
  readonly highlight?: 'selected' | 'match';
  /** If defined, the node has an expand/collapse toggle. */
  readonly isExpanded?: boolean;
}

export const FONT_FAMILY = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const TEXT_COLOUR = '#1b2430';
const SECONDARY_COLOUR = '#566170';

/** The borders differ in more than colour. */
const STATUS_STYLES = {
  IDLE: { fill: '#ffffff', stroke: '#98a2b0', borderAttributes: '' },
  RUNNING: { fill: '#d7e9ff', stroke: '#0b5fd0', borderAttributes: ' stroke-width="3"' },
  SUCCESS: { fill: '#e4f5e7', stroke: '#1e7a3c', borderAttributes: '' },
  FAILURE: { fill: '#fde3df', stroke: '#c02a1a', borderAttributes: ' stroke-width="2" stroke-dasharray="6 3"' },
  SKIPPED: { fill: '#eceef1', stroke: '#6b7584', borderAttributes: ' stroke-dasharray="2 3"' },
};
const HIGHLIGHT_COLOURS = { selected: '#1b2430', match: '#f0b400' };
const KIND_SYMBOLS = { action: '■', condition: '●', control: '◆', decorator: '◇', subtree: '□' };

export function getStatusColour(status: Status): string {
  return status === Status.IDLE ? SECONDARY_COLOUR : STATUS_STYLES[status].stroke;
}

function getKindSymbol({ kind, continueOn, isPipelined, parallelPolicy }: OutlineNode): string {
  if (continueOn === Status.FAILURE) return '?';
  if (continueOn === Status.SUCCESS || isPipelined) return '→';
  return parallelPolicy ? '⇉' : KIND_SYMBOLS[kind];
}

export function renderEdge(parent: NodeBox, child: NodeBox, isRunning = false): string {
  const stroke = isRunning
    ? `stroke="${STATUS_STYLES.RUNNING.stroke}" stroke-width="3"`
    : `stroke="${STATUS_STYLES.IDLE.stroke}"`;
  // The path starts behind the parent's box, so it is valid for a child to the right and for a child below.
  const pathData = `M${parent.x + BOX_HEIGHT / 2} ${parent.y}H${child.x - EDGE_END_LENGTH}V${child.y}H${child.x}`;
  return `<path d="${pathData}" fill="none" ${stroke}/>`;
}

/** Returns SVG markup in which all text from the tree file is escaped. */
export function renderNode(outlineIndex: OutlineIndex, box: NodeBox, options: NodeRenderOptions = {}): string {
  const { status, highlight, isExpanded } = options;
  const { index, width, name, detail } = box;
  const node = outlineIndex.getNode(index);
  const { fill, stroke, borderAttributes } = STATUS_STYLES[status ?? Status.IDLE];
  const radius = node.kind === 'condition' ? BOX_HEIGHT / 2 : 5;
  const renderRectangle = (margin: number, attributes: string): string =>
    `<rect x="${-margin}" y="${-BOX_HEIGHT / 2 - margin}" width="${width + 2 * margin}" ` +
    `height="${BOX_HEIGHT + 2 * margin}" rx="${radius + margin}" ${attributes}/>`;
  const symbol = status === undefined ? getKindSymbol(node) : STATUS_SYMBOLS[status];
  return [
    `<g data-node="${index}" transform="translate(${box.x} ${box.y})">`,
    `<title>${escapeXml(formatNodeTitle(node))}${status === undefined ? '' : `: ${status}`}</title>`,
    highlight ? renderRectangle(4, `fill="none" stroke="${HIGHLIGHT_COLOURS[highlight]}" stroke-width="3"`) : '',
    renderRectangle(0, `fill="${fill}" stroke="${stroke}"${borderAttributes}`),
    renderLabel(symbol, SYMBOL_WIDTH / 2 + 2, 5, 16, getStatusColour(status ?? Status.IDLE), true),
    renderLabel(name, SYMBOL_WIDTH + 2, detail ? -2 : 5, NAME_FONT_SIZE, TEXT_COLOUR),
    detail ? renderLabel(detail, SYMBOL_WIDTH + 2, 12, DETAIL_FONT_SIZE, SECONDARY_COLOUR) : '',
    isExpanded === undefined ? '' : renderToggle(width, isExpanded ? '−' : `+${outlineIndex.countDescendants(index)}`),
    '</g>',
  ].join('');
}

function renderLabel(text: string, x: number, y: number, fontSize: number, colour: string, isCentred = false): string {
  const anchor = isCentred ? ' text-anchor="middle"' : '';
  return `<text x="${x}" y="${y}" font-size="${fontSize}" fill="${colour}"${anchor}>${escapeXml(text)}</text>`;
}

function renderToggle(x: number, label: string): string {
  const width = 9 + 7 * label.length;
  return (
    `<g data-toggle="" transform="translate(${x - 5} 0)">` +
    `<rect y="-8" width="${width}" height="16" rx="8" fill="#ffffff" stroke="${SECONDARY_COLOUR}"/>` +
    `${renderLabel(label, width / 2, 4, DETAIL_FONT_SIZE, TEXT_COLOUR, true)}</g>`
  );
}

/** Returns the fully expanded tree as an SVG document. */
export function renderSvg(outlineIndex: OutlineIndex): string {
  const { boxes, width, height } = computeLayout(outlineIndex);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONT_FAMILY}">`,
    `<title>${escapeXml(outlineIndex.outline.id)}</title>`,
    '<rect width="100%" height="100%" fill="#ffffff"/>',
    ...boxes.flatMap((box) => box.children.map((child) => renderEdge(box, child))),
    ...boxes.map((box) => renderNode(outlineIndex, box)),
    '</svg>\n',
  ].join('\n');
}
