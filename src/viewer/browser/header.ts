import { Status, STATUSES } from '../../core/status.ts';
import { formatSingleLine, STATUS_SYMBOLS } from '../../reporting/format.ts';
import { getStatusColour } from '../../reporting/render/svg.ts';
import type { Moment } from '../indexed-run.ts';
import { RecordedRun } from '../recorded-run.ts';
import type { ConnectionStatus } from './connection.ts';
import { createElement, getElement, setText } from './dom.ts';
import type { Playback } from './playback.ts';

/** An earlier time is on a simulated clock, so it has no date. */
const MIN_WALL_TIME_MS = Date.UTC(2000, 0);

const CONNECTION_NOTICES = {
  connected: undefined,
  stale: 'Stale: the executor has stopped responding. This is the last state that it sent.',
  disconnected: 'Disconnected: the process has ended or cannot be reached. This is the last state that it sent.',
};

export function renderLegend(): void {
  for (const status of STATUSES) {
    const label = createElement('span', `${STATUS_SYMBOLS[status]} ${status}`);
    label.style.color = getStatusColour(status);
    getElement('legend').append(label);
  }
}

/** Returns the run's status, or a label for a situation that no node status describes. */
function getRunLabel({ run, state }: Moment, isAtEnd: boolean, connectionStatus: ConnectionStatus): string {
  if (state.endEvent) return state.status === Status.IDLE ? 'STOPPED' : state.status;
  if (isAtEnd && (run instanceof RecordedRun || connectionStatus !== 'connected')) return 'UNKNOWN';
  if (state.pauseReason !== undefined) return 'PAUSED';
  return state.getNodeState(0).status === Status.IDLE && isAtEnd ? 'WAITING' : Status.RUNNING;
}

function getRunNotice({ run, state }: Moment, label: string, playback: Playback): string | undefined {
  if (playback.seekError) return 'That part of the recording cannot be loaded. Check that replay is still running.';
  if (label === 'STOPPED') return formatSingleLine(state.endEvent?.message ?? '', 300);
  const isShownByDebugBar = !getElement('debug-bar').hidden && playback.mode === 'latest';
  if (label === 'PAUSED' && !isShownByDebugBar) return formatSingleLine(`The run is paused: ${state.pauseReason}`, 300);
  if (label === 'WAITING') return 'The run waits for its topics, servers or clock before its first tick.';
  if (run instanceof RecordedRun)
    return label === 'UNKNOWN' ? 'The recording ends here, before the end of its run.' : undefined;
  if (run !== playback.latestRun) return 'A newer run has started. Press Latest to see it.';
  if (playback.mode !== 'latest' && run.reportText === undefined)
    return 'This view is in the past, and the run continues. Press Latest to follow it.';
  return undefined;
}

function renderRunStatus(moment: Moment, label: string): void {
  const { run, state } = moment;
  const { id, nodes } = run.outline;
  const status = STATUSES.find((candidate) => candidate === label);
  document.title = `${id} · bt_executor`;
  setText(getElement('tree-id'), formatSingleLine(id, 200));
  setText(getElement('status'), status ? `${STATUS_SYMBOLS[status]} ${status}` : label);
  getElement('status').style.color = getStatusColour(status ?? Status.IDLE);
  const { startTimeMs = 0 } = state;
  const startDate = startTimeMs > MIN_WALL_TIME_MS && new Date(startTimeMs).toLocaleString();
  const origin = [run instanceof RecordedRun && run.fileName, nodes[0]?.file, startDate].filter(Boolean).join(' · ');
  setText(getElement('origin'), formatSingleLine(origin, 300));
}

/** Renders the run's identity and status, and a notice if the page does not display a run's present state. */
export function renderHeader(playback: Playback, connectionStatus: ConnectionStatus, addressNotice?: string): void {
  const { moment, mode } = playback;
  const notices = [CONNECTION_NOTICES[connectionStatus], addressNotice];
  if (moment) {
    const label = getRunLabel(moment, mode === 'latest', connectionStatus);
    renderRunStatus(moment, label);
    notices.push(getRunNotice(moment, label, playback));
    document.body.classList.toggle('status-unknown', label === 'UNKNOWN');
  }
  const source = moment?.run instanceof RecordedRun ? 'recorded' : 'live';
  const modeLabel = { latest: source, paused: 'view paused', playing: 'playing' }[mode];
  setText(getElement('connection'), connectionStatus === 'connected' ? modeLabel : connectionStatus);
  document.body.dataset.connection = connectionStatus;
  setText(getElement('notice'), notices.filter(Boolean).join(' '));
}
