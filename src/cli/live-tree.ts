import { createRequire } from 'node:module';
import { styleText } from 'node:util';
import type * as StringWidth from 'string-width';
import type { TreeEvent } from '../core/events.ts';
import type { Status } from '../core/status.ts';
import { describeFailure, formatSingleLine, STATUS_SYMBOLS } from '../reporting/format.ts';
import { selectExpandedNodes } from '../reporting/render/expansion.ts';
import { formatNodeTitle, getTreeRows, type TreeRow } from '../reporting/render/text.ts';
import type { RunState } from '../reporting/run-state.ts';
import type { Clock } from '../util/clock.ts';
import { Debouncer } from '../util/debounce.ts';
import type { Screen } from './terminal.ts';

const STATUS_STYLES: Record<Status, Parameters<typeof styleText>[0]> = {
  IDLE: 'dim',
  RUNNING: ['bold', 'cyan'],
  SUCCESS: 'green',
  FAILURE: 'red',
  SKIPPED: 'dim',
};
const REDRAW_DELAY_MS = 100;
const MAX_FOCUS_COUNT = 5;
/** The heading, the cursor's row and one row of log output. */
const RESERVED_ROW_COUNT = 3;

const DISABLE_WRAP = '\x1b[?7l';
const ENABLE_WRAP = '\x1b[?7h';
const ERASE_LINE = '\x1b[K';
const ERASE_BELOW = '\x1b[J';

/** Redraws a run's tree in the terminal. A tree taller than the screen is collapsed and scrolled to its running leaves. */
export class LiveTree {
  private readonly state: RunState;
  private readonly screen: Screen;
  private readonly debouncer: Debouncer;
  /** Loaded on construction, because it takes about 40 ms and piped output does not need it. */
  private readonly getStringWidth = (createRequire(import.meta.url)('string-width') as typeof StringWidth).default;
  /** The lines that the next frame overwrites. */
  private drawnLines: readonly string[] = [];
  private focusIndices: readonly number[] = [];

  constructor(state: RunState, screen: Screen, clock: Clock) {
    this.state = state;
    this.screen = screen;
    this.debouncer = new Debouncer(clock, REDRAW_DELAY_MS, () => {
      // Under backpressure, frames are dropped instead of buffered.
      if (screen.writableNeedDrain) this.debouncer.schedule();
      else this.drawLines(this.renderFrame());
    });
  }

  handleEvent({ type }: TreeEvent): void {
    if (type === 'transition' || type === 'failure') this.debouncer.schedule();
    if (type !== 'end') return;
    this.debouncer.cancel();
    this.drawLines(this.renderFrame());
    // The final frame is not overwritten: later output is printed below it.
    this.drawnLines = [];
  }

  /** Erases the tree, calls `printOutput`, and draws the tree again below that output. */
  printAbove(printOutput: () => void): void {
    const { drawnLines } = this;
    this.drawLines([]);
    printOutput();
    this.drawLines(drawnLines);
  }

  /** Draws the pending frame, and cancels the timer. */
  close(): void {
    this.debouncer.flush();
    this.debouncer.cancel();
  }

  /** Wrapping is disabled because terminals differ on the width of some characters, and a line must occupy one row. */
  private drawLines(lines: readonly string[]): void {
    const previousCount = this.drawnLines.length;
    this.drawnLines = lines;
    if (previousCount + lines.length === 0) return;
    const cursorUp = previousCount > 0 ? `\x1b[${previousCount}F` : '';
    const content = lines.map((line) => `${ERASE_LINE}${line}\n`).join('');
    this.screen.write(`${cursorUp}${DISABLE_WRAP}${content}${ENABLE_WRAP}${ERASE_BELOW}`);
  }

  private renderFrame(): string[] {
    const { outline, outlineIndex, status } = this.state;
    const maxRowCount = Math.max(1, this.screen.rows - RESERVED_ROW_COUNT);
    const focusIndices = this.state.getFocusIndices(MAX_FOCUS_COUNT);
    if (focusIndices.length > 0) this.focusIndices = focusIndices;
    const expandedIndices =
      outline.nodes.length > maxRowCount
        ? selectExpandedNodes(outlineIndex, maxRowCount / 2, this.focusIndices)
        : undefined;
    const isExpanded = (index: number): boolean => expandedIndices?.has(index) ?? true;
    const rows = getTreeRows(outlineIndex, isExpanded);
    const focusRowIndex = rows.findIndex(({ index }) => index === this.focusIndices[0]);
    const startIndex = Math.max(0, Math.min(focusRowIndex - Math.floor(maxRowCount / 2), rows.length - maxRowCount));
    const endIndex = startIndex + maxRowCount;
    const range = rows.length > maxRowCount ? `  (rows ${startIndex + 1} to ${endIndex} of ${rows.length})` : '';
    return [
      this.applyStyle(status, `${formatSingleLine(outline.id, 80)}: ${status}${range}`),
      ...rows.slice(startIndex, endIndex).map((row) => this.renderRow(row, isExpanded(row.index))),
    ];
  }

  private renderRow({ index, prefix }: TreeRow, isExpanded: boolean): string {
    const { outlineIndex } = this.state;
    const { columns: columnCount } = this.screen;
    const { status, failure } = this.state.getNodeState(index);
    const collapsedSuffix = isExpanded || outlineIndex.isLeaf(index) ? '' : ` +${outlineIndex.countDescendants(index)}`;
    const failureSuffix = failure ? `  ${describeFailure(failure, 300)}` : '';
    const text = `${STATUS_SYMBOLS[status]} ${formatNodeTitle(outlineIndex.getNode(index))}${collapsedSuffix}${failureSuffix}`;
    const indent = prefix.slice(-Math.floor(columnCount / 2));
    return indent + this.applyStyle(status, this.truncateToWidth(text, columnCount - indent.length));
  }

  private applyStyle(status: Status, text: string): string {
    return this.screen.hasColors() ? styleText(STATUS_STYLES[status], text, { validateStream: false }) : text;
  }

  /** Truncates `text` at a grapheme boundary, so that it occupies at most `maxWidth` terminal columns. */
  private truncateToWidth(text: string, maxWidth: number): string {
    if (this.getStringWidth(text) <= maxWidth) return text;
    let width = 0;
    for (const { segment, index } of new Intl.Segmenter().segment(text)) {
      width += this.getStringWidth(segment);
      if (width >= maxWidth) return `${text.slice(0, index)}…`;
    }
    return text;
  }
}
