import { Status } from '../../core/status.ts';
import { formatDuration, formatNodePath, formatSingleLine } from '../../reporting/format.ts';
import { formatNodeStatistics, wasTicked } from '../../reporting/statistics.ts';
import type { Moment } from '../indexed-run.ts';
import { formatLowerBound, getNodeCounts, type NodeCounts } from '../run-counts.ts';
import { createElement, getElement, renderChildren, setText } from './dom.ts';

const MAX_ROW_COUNT = 200;

interface StatisticsRow {
  readonly index: number;
  readonly nodeState: NodeCounts;
  readonly runCount: number;
  /** Includes halted executions and the current one. */
  readonly totalDurationMs: number;
}

/** The sort key of each column. Rows are initially in descending order of it. */
const COLUMNS = {
  Node: ({ index }) => -index,
  Runs: ({ runCount }) => runCount,
  Failed: ({ nodeState }) => nodeState.failureCount,
  Halts: ({ nodeState }) => nodeState.haltCount,
  Mean: ({ nodeState, runCount }) => nodeState.runningDurationMs / (runCount || 1),
  Total: ({ totalDurationMs }) => totalDurationMs,
} satisfies Record<string, (row: StatisticsRow) => number>;

type ColumnName = keyof typeof COLUMNS;

function createRow(moment: Moment, index: number, timeMs: number): StatisticsRow {
  const nodeState = getNodeCounts(moment, index);
  const currentDurationMs = nodeState.status === Status.RUNNING ? timeMs - nodeState.transitionTimeMs : 0;
  const totalDurationMs = nodeState.runningDurationMs + nodeState.haltedDurationMs + currentDurationMs;
  return { index, nodeState, runCount: nodeState.successCount + nodeState.failureCount, totalDurationMs };
}

/** A sortable table of the ticked nodes' totals up to the displayed moment. */
export class StatisticsPanel {
  private readonly leavesCheckbox = getElement<HTMLInputElement>('leaves-only');
  private sortColumn: ColumnName = 'Total';
  private isDescending = true;

  constructor(onChange: () => void) {
    this.leavesCheckbox.addEventListener('change', onChange);
    for (const name of Object.keys(COLUMNS) as ColumnName[]) {
      const heading = getElement('statistics-columns').appendChild(createElement('th'));
      heading.appendChild(createElement('button', name)).addEventListener('click', () => {
        this.isDescending = name !== this.sortColumn || !this.isDescending;
        this.sortColumn = name;
        onChange();
      });
    }
  }

  renderTable(moment: Moment, timeMs: number): void {
    const { outline, outlineIndex } = moment.state;
    const getSortKey = COLUMNS[this.sortColumn];
    const rows = [...outline.nodes.keys()]
      .filter((index) => !this.leavesCheckbox.checked || outlineIndex.isLeaf(index))
      .filter((index) => wasTicked(moment.state.getNodeState(index)))
      .map((index) => createRow(moment, index, timeMs))
      .sort((left, right) => (getSortKey(left) - getSortKey(right)) * (this.isDescending ? -1 : 1));
    for (const heading of getElement('statistics-columns').children) {
      const order = this.isDescending ? 'descending' : 'ascending';
      heading.ariaSort = heading.textContent === this.sortColumn ? order : null;
    }
    renderChildren(getElement('statistics'), 'tr', rows.slice(0, MAX_ROW_COUNT), (element, row) => {
      const [runCount, , meanDuration, haltCount] = formatNodeStatistics(row.nodeState);
      const name = formatSingleLine(outlineIndex.getNode(row.index).name, 80);
      const { isLowerBound, status, failureCount } = row.nodeState;
      const counts = [
        formatLowerBound(runCount, isLowerBound),
        formatLowerBound(failureCount, isLowerBound && status === Status.FAILURE),
      ];
      const cells = [name, ...counts, haltCount, meanDuration, formatDuration(row.totalDurationMs)];
      element.dataset.nodeIndex = `${row.index}`;
      element.title = formatNodePath(outline, row.index);
      renderChildren(element, 'td', cells, (cell, text, columnIndex) =>
        columnIndex === 0 ? renderChildren(cell, 'button', [text], setText) : setText(cell, text),
      );
    });
    const omittedCount = rows.length - MAX_ROW_COUNT;
    setText(getElement('omitted-statistics'), omittedCount > 0 ? `and ${omittedCount} more in this order` : '');
  }
}
