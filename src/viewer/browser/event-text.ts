import { parseCallMessageKey } from '../../core/call-messages.ts';
import type { TreeEvent } from '../../core/events.ts';
import { Status } from '../../core/status.ts';
import { describeEnd, describeFailure, formatSingleLine, STATUS_SYMBOLS } from '../../reporting/format.ts';
import type { RunState } from '../../reporting/run-state.ts';
import { escapeControlCharacters, formatCount } from '../../util/text.ts';

const MAX_TEXT_LENGTH = 200;

/** Formats the time since the run's first event to the millisecond, such as `1.250 s` or `1:02:03.004`. */
export function formatRunTime(state: RunState, timeMs: number): string {
  const elapsedMs = Math.round(state.getElapsedMs(timeMs));
  if (elapsedMs < 60_000) return `${(elapsedMs / 1000).toFixed(3)} s`;
  return `${Math.floor(elapsedMs / 3_600_000)}${new Date(elapsedMs).toISOString().slice(13, 23)}`;
}

export function formatKey({ outline }: RunState, key: string): string {
  const message = parseCallMessageKey(key);
  if (message) return escapeControlCharacters(`${message.kind} of ${outline.nodes[message.nodeIndex]?.name}`);
  return escapeControlCharacters(key).replace(/(#\d+)\//, '$1 / ');
}

/** States what `event` changed. */
export function describeEvent(state: RunState, event: TreeEvent): string {
  const { outline, outlineIndex } = state;
  if (event.type === 'end') return formatSingleLine(describeEnd(outline.id, event), MAX_TEXT_LENGTH);
  if (event.type === 'pause')
    return event.reason === undefined ? 'Resumed' : formatSingleLine(`Paused: ${event.reason}`, MAX_TEXT_LENGTH);
  if (event.type === 'intervention') return formatSingleLine(`Debugger: ${event.message}`, MAX_TEXT_LENGTH);
  if (event.type === 'write') {
    const change = typeof event.value === 'string' ? `:= ${event.value}` : 'was removed';
    return formatSingleLine(`${formatKey(state, event.key)} ${change}`, MAX_TEXT_LENGTH);
  }
  const name = formatSingleLine(outlineIndex.getNode(event.node).name, MAX_TEXT_LENGTH);
  if (event.type === 'repeat')
    return `${STATUS_SYMBOLS[event.status]} ${name}: ${event.status} ${formatCount(event.count, 'more time')}`;
  const status = event.type === 'transition' ? event.to : Status.FAILURE;
  const result = event.failure ? describeFailure(event.failure) : status === Status.IDLE ? 'halted' : status;
  return `${STATUS_SYMBOLS[status]} ${name}: ${result}`;
}
