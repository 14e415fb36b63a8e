import { CALL_MESSAGE_KINDS, formatCallMessageKey } from '../../core/call-messages.ts';
import { Status } from '../../core/status.ts';
import {
  describeFailure,
  formatDuration,
  formatNodePath,
  formatSingleLine,
  formatSourceLocation,
  getFailureDetails,
} from '../../reporting/format.ts';
import { formatNodeType } from '../../reporting/render/text.ts';
import type { RunState } from '../../reporting/run-state.ts';
import { formatNodeStatistics, getOrderSuggestion } from '../../reporting/statistics.ts';
import { escapeControlCharacters } from '../../util/text.ts';
import type { Moment } from '../indexed-run.ts';
import { formatLowerBound, getNodeCounts } from '../run-counts.ts';
import { setDefinitionRows, setLinkRows, type DefinitionRow, type LinkRow } from './dom.ts';
import { formatRunTime } from './event-text.ts';
import { getXmlRows } from './node-xml.ts';

const MAX_RUNNING_ROW_COUNT = 50;

export function renderRunningLeaves(state: RunState): void {
  const indices = state.getRunningLeafIndices();
  const rows = indices.slice(0, MAX_RUNNING_ROW_COUNT).map((nodeIndex): LinkRow => ({
    cells: [
      formatSingleLine(state.outlineIndex.getNode(nodeIndex).name, 80),
      `since ${formatRunTime(state, state.getNodeState(nodeIndex).transitionTimeMs)}`,
    ],
    nodeIndex,
  }));
  if (indices.length > rows.length) rows.push({ cells: [`and ${indices.length - rows.length} more`] });
  setLinkRows('running-leaves', rows);
}

export function renderNodeDetails(moment: Moment, index: number | undefined): void {
  const { state } = moment;
  setDefinitionRows('node-details', index === undefined ? [['Select a node.', '']] : getNodeRows(moment, index));
  setLinkRows('node-messages', index === undefined ? [] : getCallMessageRows(state, index));
  setLinkRows('node-xml', index === undefined ? [] : getXmlRows(state.outlineIndex, index));
}

function getCallMessageRows({ blackboard }: RunState, index: number): LinkRow[] {
  return CALL_MESSAGE_KINDS.flatMap((kind) => {
    const key = formatCallMessageKey(index, kind);
    return blackboard.has(key) ? { cells: [kind, String(blackboard.get(key))], key } : [];
  });
}

function getNodeRows(moment: Moment, index: number): DefinitionRow[] {
  const { state } = moment;
  const node = state.outlineIndex.getNode(index);
  const nodeState = getNodeCounts(moment, index);
  const { status, transitionTimeMs, lastFailure, lastFailureTimeMs } = nodeState;
  const [runCount, successRate, meanDuration, haltCount] = formatNodeStatistics(nodeState);
  const rows: [string, string | undefined][] = [
    ['Name', node.name],
    ['Type', formatNodeType(node)],
    ['Path', formatNodePath(state.outline, index).replaceAll('/', ' / ')],
    ['Source', formatSourceLocation(node)],
    ['Status', status === Status.IDLE ? status : `${status} since ${formatRunTime(state, transitionTimeMs)}`],
    ['Last failure', lastFailure && `At ${formatRunTime(state, lastFailureTimeMs)}, ${describeFailure(lastFailure)}`],
    ...(lastFailure ? getFailureDetails(lastFailure) : []).map(([label, text]): [string, string] => [
      `Its ${label}`,
      text,
    ]),
    [
      'Runs',
      runCount === '0'
        ? 'none'
        : `${formatLowerBound(runCount, nodeState.isLowerBound)}, ${successRate} succeeded, mean ${meanDuration}`,
    ],
    [
      'Halts',
      nodeState.haltCount > 0 ? `${haltCount}, after ${formatDuration(nodeState.haltedDurationMs)} in all` : undefined,
    ],
    ['Advice', getOrderSuggestion(state, index)],
    ...Object.entries(node.ports).map(([port, value]): [string, string] => [`${port}=`, `"${value}"`]),
  ];
  return rows.flatMap(([label, text]): DefinitionRow[] =>
    text ? [[escapeControlCharacters(label), escapeControlCharacters(text)]] : [],
  );
}
