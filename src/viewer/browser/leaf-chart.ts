import { Status } from '../../core/status.ts';
import { formatNodePath, formatSingleLine } from '../../reporting/format.ts';
import { getStatusColour } from '../../reporting/render/svg.ts';
import type { Segment } from '../../reporting/segments.ts';
import { escapeXml } from '../../util/text.ts';
import type { Moment } from '../indexed-run.ts';
import { getElement, setText } from './dom.ts';
import { formatRunTime } from './event-text.ts';

const MAX_ROW_COUNT = 100;
const ROW_HEIGHT = 20;
const LABEL_WIDTH = 120;
const PLOT_WIDTH = 240;
const MIN_BAR_WIDTH = 2;

/** One execution of a leaf. */
interface Execution {
  readonly startTimeMs: number;
  /** Undefined while `status` is RUNNING. */
  endTimeMs?: number;
  status: Status;
  /** The offset after its latest event. */
  offset: number;
}

function collectExecutions({ state }: Moment, { summary, snapshot, events }: Segment): Map<number, Execution[]> {
  const { startOffset, startTimeMs } = summary;
  const executionsByLeaf = new Map<number, Execution[]>();
  for (const [index, { status }] of snapshot.nodes) {
    if (status === Status.RUNNING && state.outlineIndex.isLeaf(index))
      executionsByLeaf.set(index, [{ startTimeMs, status, offset: startOffset + 1 }]);
  }
  events.forEach((event, eventIndex) => {
    if (event.type !== 'transition' || !state.outlineIndex.isLeaf(event.node)) return;
    const executions = executionsByLeaf.get(event.node) ?? [];
    executionsByLeaf.set(event.node, executions);
    const endTimeMs = event.to === Status.RUNNING ? undefined : event.time;
    const change = { status: event.to, endTimeMs, offset: startOffset + eventIndex + 1 };
    const previous = executions.at(-1);
    if (previous?.status === Status.RUNNING) Object.assign(previous, change);
    else executions.push({ startTimeMs: event.time, ...change });
  });
  return executionsByLeaf;
}

/** Draws a bar for each execution of a leaf in the segment of the displayed moment, coloured by its result. */
export class LeafChart {
  private readonly chart = getElement<SVGSVGElement>('chart');
  private renderedRange:
    { readonly segment: Segment; readonly endTimeMs: number; readonly endOffset: number } | undefined;

  renderChart(moment: Moment, timeMs: number): void {
    const { run, state, segment } = moment;
    if (!segment) return;
    const { startTimeMs, endOffset } = segment.summary;
    const endTimeMs = run.summaries.find(({ startOffset }) => startOffset === endOffset)?.startTimeMs ?? run.endTimeMs;
    const toX = (time: number): number =>
      LABEL_WIDTH + (PLOT_WIDTH * (time - startTimeMs)) / (endTimeMs - startTimeMs || 1);
    getElement('chart-cursor').setAttribute('d', `M${toX(timeMs)} 0v${MAX_ROW_COUNT * ROW_HEIGHT}`);
    const { renderedRange } = this;
    if (
      renderedRange?.segment === segment &&
      renderedRange.endTimeMs === endTimeMs &&
      renderedRange.endOffset === endOffset
    )
      return;
    this.renderedRange = { segment, endTimeMs, endOffset };
    const formatRange = (...timesMs: number[]): string =>
      timesMs.map((time) => formatRunTime(state, time)).join(' to ');
    const leaves = [...collectExecutions(moment, segment)].sort(([left], [right]) => left - right);
    const rows = leaves.slice(0, MAX_ROW_COUNT).map(([index, executions], rowIndex) => {
      const name = escapeXml(formatSingleLine(state.outlineIndex.getNode(index).name, 18));
      const bars = executions.map((execution) => {
        const x = toX(execution.startTimeMs);
        const width = Math.max(MIN_BAR_WIDTH, toX(execution.endTimeMs ?? endTimeMs) - x);
        const result = execution.status === Status.IDLE ? 'halted' : execution.status;
        const title = `${name}: ${result}, ${formatRange(execution.startTimeMs, execution.endTimeMs ?? endTimeMs)}`;
        return `<rect data-offset="${execution.offset}" x="${x}" y="3" width="${width}" height="14" fill="${getStatusColour(execution.status)}"><title>${title}</title></rect>`;
      });
      return `<g data-node-index="${index}" transform="translate(0 ${rowIndex * ROW_HEIGHT})"><text y="14">${name}<title>${escapeXml(formatNodePath(state.outline, index))}</title></text>${bars.join('')}</g>`;
    });
    getElement('chart-rows').innerHTML = rows.join('');
    this.chart.setAttribute('viewBox', `0 0 ${LABEL_WIDTH + PLOT_WIDTH + MIN_BAR_WIDTH} ${rows.length * ROW_HEIGHT}`);
    const omission = leaves.length > rows.length ? `, the first ${rows.length} of ${leaves.length} leaves` : '';
    setText(getElement('chart-range'), formatRange(startTimeMs, endTimeMs) + omission);
  }
}
