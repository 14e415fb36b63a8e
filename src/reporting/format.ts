import type { EndEvent } from '../core/events.ts';
import type { Failure } from '../core/failure.ts';
import { getNodePath, type Outline, type OutlineNode } from '../core/outline.ts';
import { Status } from '../core/status.ts';
import { escapeControlCharacters, truncateText } from '../util/text.ts';

const MAX_PATH_LENGTH = 240;
const MAX_FAILURE_MESSAGE_LENGTH = 2000;
const MAX_FAILURE_DETAIL_LENGTH = 500;

/** Distinguishes the statuses without colour. */
export const STATUS_SYMBOLS = { IDLE: '·', RUNNING: '▶', SUCCESS: '✓', FAILURE: '✗', SKIPPED: '»' };

/** Converts untrusted `text` to one line of at most `maxLength` characters, with control characters escaped. */
export function formatSingleLine(text: string, maxLength: number): string {
  return truncateText(escapeControlCharacters(text.slice(0, maxLength + 1).replace(/[\t\r\n]+/g, ' ')), maxLength);
}

/** A path longer than `MAX_PATH_LENGTH` is truncated at its start. */
export function formatNodePath(outline: Outline, index: number): string {
  const path = getNodePath(outline, index);
  return formatSingleLine(
    path.length > MAX_PATH_LENGTH ? `…${path.slice(1 - MAX_PATH_LENGTH)}` : path,
    MAX_PATH_LENGTH,
  );
}

export function formatSourceLocation({ file, line }: OutlineNode): string {
  return `${file}:${line}`;
}

/** For example, `Recover/Dock (patrol.xml:6)`. */
export function formatNodeReference(outline: Outline, index: number): string {
  const location = formatSourceLocation(outline.nodes[index] as OutlineNode);
  return `${formatNodePath(outline, index)} (${formatSingleLine(location, 300)})`;
}

export function formatDuration(durationMs: number): string {
  if (durationMs < 999.5) return `${Math.round(durationMs)} ms`;
  if (durationMs < 120_000) return `${(durationMs / 1000).toFixed(1)} s`;
  const seconds = Math.round(durationMs / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** For example, `aborted (error code 208): no valid path`. */
export function describeFailure({ reason, code, message }: Failure, maxLength = 1000): string {
  return formatSingleLine(`${reason}${code ? ` (error code ${code})` : ''}${message ? `: ${message}` : ''}`, maxLength);
}

/** Returns a label and a text for each loop item of `failure`, and for its request. */
export function getFailureDetails({ loopItems = [], request }: Failure): [label: string, text: string][] {
  const details = loopItems.map((item): [string, string] => ['loop', formatDetail(item)]);
  return request ? [...details, ['request', formatDetail(request)]] : details;
}

function formatDetail(text: string): string {
  return formatSingleLine(text, MAX_FAILURE_DETAIL_LENGTH);
}

/** The fields that `bt_executor/msg/Failure` and `bt_executor/msg/Transition` have in common. */
export interface FailureFields {
  readonly reason: string;
  readonly message: string;
  readonly error_code: number;
  readonly request: string;
  readonly loop_items: readonly string[];
}

export function toFailureFields(failure: Failure | undefined): FailureFields {
  return {
    reason: failure?.reason ?? '',
    message: escapeControlCharacters(truncateText(failure?.message ?? '', MAX_FAILURE_MESSAGE_LENGTH)),
    error_code: (failure?.code ?? 0) | 0,
    request: failure?.request ? formatDetail(failure.request) : '',
    loop_items: failure?.loopItems?.map(formatDetail) ?? [],
  };
}

/** For example, `Patrol failed.` */
export function describeEnd(treeId: string, { status, message }: Pick<EndEvent, 'status' | 'message'>): string {
  const outcome = status === Status.SUCCESS ? 'succeeded' : status === Status.FAILURE ? 'failed' : 'was skipped';
  return message ?? `${treeId} ${outcome}.`;
}
