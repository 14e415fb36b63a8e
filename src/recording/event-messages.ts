import type {
  EndEvent,
  EventHeader,
  FailureEvent,
  InterventionEvent,
  PauseEvent,
  RepeatEvent,
  TransitionEvent,
  WriteEvent,
} from '../core/events.ts';
import type { Failure, FailureReason } from '../core/failure.ts';
import type { Outline } from '../core/outline.ts';
import { parseStatus, Status } from '../core/status.ts';
import { formatSingleLine, toFailureFields } from '../reporting/format.ts';
import { fromStamp, toStamp } from '../ros/messages/time.ts';
import { escapeControlCharacters } from '../util/text.ts';

/** The events that are encoded as a `bt_executor/msg/Transition`. */
export type NodeEvent = TransitionEvent | FailureEvent | RepeatEvent;

/** The fields of an EventHeader. In this file, optional fields are those that older recordings lack. */
interface HeaderFields {
  readonly stamp: ReturnType<typeof toStamp>;
  readonly sequence?: number | bigint;
  readonly tick?: number | bigint;
  /** Only in the messages of node events and writes. */
  readonly are_counts_exact?: boolean;
}

/** A `bt_executor/msg/Transition`. */
interface TransitionMessage extends HeaderFields {
  readonly node: number;
  readonly name: string;
  readonly from_status: string;
  readonly to_status: string;
  readonly repeats: number;
  readonly reason: string;
  readonly message: string;
  readonly error_code: number;
  readonly causes?: Iterable<number>;
  readonly request?: string;
  readonly loop_items?: readonly string[];
}

/** A `bt_executor/msg/Transitions`. */
export interface TransitionsMessage {
  readonly tree: string;
  readonly transitions: readonly TransitionMessage[];
}

/** A `bt_executor/msg/BlackboardChange`. */
export interface WriteMessage extends HeaderFields {
  readonly key: string;
  readonly value: string;
  readonly is_truncated?: boolean;
}

/** A `bt_executor/msg/RunPause`. */
export interface PauseMessage extends HeaderFields {
  readonly is_paused: boolean;
  readonly reason: string;
}

/** A `bt_executor/msg/Intervention`. */
export interface InterventionMessage extends HeaderFields {
  readonly message: string;
}

/** A `bt_executor/msg/RunEnd`. */
export interface EndMessage extends HeaderFields {
  readonly status: string;
  readonly message: string;
}

function toHeaderFields({ time, sequence, tick }: EventHeader): HeaderFields {
  return { stamp: toStamp(time), sequence, tick };
}

function fromHeaderFields({ stamp, sequence = 0, tick = 0, are_counts_exact }: HeaderFields): EventHeader {
  return {
    sequence: Number(sequence),
    tick: Number(tick),
    time: fromStamp(stamp),
    ...(are_counts_exact && { areCountsExact: true }),
  };
}

function fromStatusField(name: string): Status {
  return parseStatus(name) ?? Status.IDLE;
}

function fromFailureFields({
  reason,
  message,
  error_code,
  request,
  loop_items,
}: TransitionMessage): Failure | undefined {
  if (!reason) return undefined;
  return {
    reason: reason as FailureReason,
    message,
    code: error_code || undefined,
    ...(request && { request }),
    ...(loop_items?.length && { loopItems: loop_items }),
  };
}

export function toTransitionsMessage(outline: Outline, events: readonly NodeEvent[]): TransitionsMessage {
  const transitions = events.map((event): TransitionMessage => {
    const origin = event.type === 'repeat' ? undefined : event;
    const status = event.type === 'transition' ? event.to : event.type === 'repeat' ? event.status : Status.FAILURE;
    return {
      node: event.node,
      name: formatSingleLine(outline.nodes[event.node]?.name ?? '', 200),
      from_status: event.type === 'transition' ? event.from : status,
      to_status: status,
      repeats: event.type === 'repeat' ? event.count : 0,
      causes: origin?.causes ?? [],
      ...toFailureFields(origin?.failure),
      ...toHeaderFields(event),
      are_counts_exact: event.areCountsExact ?? false,
    };
  });
  return { tree: escapeControlCharacters(outline.id), transitions };
}

/** Throws if `transition` contains a node index that is inconsistent with `outline`. */
export function fromTransitionMessage({ nodes }: Outline, transition: TransitionMessage): NodeEvent {
  const { node, repeats } = transition;
  if (node >= nodes.length) throw new Error(`expected a node index below ${nodes.length}, found ${node}`);
  const header = fromHeaderFields(transition);
  const from = fromStatusField(transition.from_status);
  const to = fromStatusField(transition.to_status);
  if (repeats > 0) return { type: 'repeat', ...header, node, status: to, count: repeats };
  const failure = fromFailureFields(transition);
  const causes = to === Status.FAILURE && !failure ? [...(transition.causes ?? [])] : undefined;
  const invalidCause = causes?.find((cause) => nodes[cause]?.parent !== node);
  if (invalidCause !== undefined) throw new Error(`expected a child of node ${node} in causes, found ${invalidCause}`);
  if (from === Status.FAILURE && to === Status.FAILURE) return { type: 'failure', ...header, node, failure, causes };
  return { type: 'transition', ...header, node, from, to, failure, causes };
}

export function toWriteMessage(event: WriteEvent, valueText: string, isTruncated: boolean): WriteMessage {
  return {
    ...toHeaderFields(event),
    key: escapeControlCharacters(event.key),
    value: valueText,
    is_truncated: isTruncated,
    are_counts_exact: event.areCountsExact ?? false,
  };
}

export function fromWriteMessage(write: WriteMessage): WriteEvent {
  return { type: 'write', ...fromHeaderFields(write), key: write.key, value: write.value || undefined };
}

export function toPauseMessage(event: PauseEvent): PauseMessage {
  const { reason } = event;
  return { ...toHeaderFields(event), is_paused: reason !== undefined, reason: escapeControlCharacters(reason ?? '') };
}

export function fromPauseMessage(pause: PauseMessage): PauseEvent {
  return { type: 'pause', ...fromHeaderFields(pause), reason: pause.is_paused ? pause.reason : undefined };
}

export function toInterventionMessage(event: InterventionEvent): InterventionMessage {
  return { ...toHeaderFields(event), message: event.message };
}

export function fromInterventionMessage(intervention: InterventionMessage): InterventionEvent {
  return { type: 'intervention', ...fromHeaderFields(intervention), message: intervention.message };
}

export function toEndMessage(event: EndEvent): EndMessage {
  return { ...toHeaderFields(event), status: event.status, message: escapeControlCharacters(event.message ?? '') };
}

export function fromEndMessage(end: EndMessage): EndEvent {
  return {
    type: 'end',
    ...fromHeaderFields(end),
    status: fromStatusField(end.status),
    message: end.message || undefined,
  };
}
