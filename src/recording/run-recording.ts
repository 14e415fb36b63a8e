import type { EventHeader, TreeEvent, TreeListener, WriteEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { WriteFilter } from '../reporting/write-filter.ts';
import { scheduleRepeating, type CancelFunction, type Clock } from '../util/clock.ts';
import { Debouncer } from '../util/debounce.ts';
import type { Steps } from '../util/steps.ts';
import { generateSnapshotText } from '../util/value-snapshot.ts';
import {
  toEndMessage,
  toInterventionMessage,
  toPauseMessage,
  toTransitionsMessage,
  toWriteMessage,
  type NodeEvent,
} from './event-messages.ts';
import type { ChannelName } from './format.ts';
import { KeyframeWriter } from './keyframe-writer.ts';
import type { McapFileWriter } from './mcap-writer.ts';
import { generateOutlineMessages } from './outline-message.ts';

/** The delay from an event to its write. If the process is killed, this interval is lost. */
const WRITE_DELAY_MS = 200;
/** After this time without an event, an empty `transitions` message records that the process is still running. */
const HEARTBEAT_PERIOD_MS = 1000;
/** The encoding time per event loop iteration. */
const SLICE_DURATION_MS = 1;
const MAX_EVENTS_PER_MESSAGE = 64;
/** The approximate memory of an event, in snapshot tokens. */
const EVENT_TOKEN_COUNT = 16;
/** Above this backlog, about 64 MB, a slice exceeds its duration: the run is delayed, and no event is lost. */
const MAX_BACKLOG_TOKEN_COUNT = 8_000_000;

function countTokens(event: TreeEvent): number {
  return EVENT_TOKEN_COUNT + (event.type === 'write' ? (event.snapshot?.tokens.length ?? 0) : 0);
}

/** Encodes the events of one run as messages, in time slices, and closes `writer` after the `end` event. */
export class RunRecording {
  readonly writer: McapFileWriter;
  private readonly outline: Outline;
  private readonly debouncer: Debouncer;
  private readonly cancelHeartbeat: CancelFunction;
  private latestHeader: EventHeader | undefined;
  private readonly onClosed: () => void;
  private readonly keyframeWriter: KeyframeWriter;
  private readonly writeFilter = new WriteFilter();
  private pendingEvents: TreeEvent[] = [];
  private backlogTokenCount = 0;
  private steps: Steps | undefined;
  private nextSlice: NodeJS.Immediate | undefined;
  private isOutlineWritten = false;
  private hasEnded = false;
  private closePromise: Promise<void> | undefined;

  constructor(outline: Outline, writer: McapFileWriter, clock: Clock, onClosed: () => void) {
    this.outline = outline;
    this.writer = writer;
    this.onClosed = onClosed;
    this.keyframeWriter = new KeyframeWriter(outline, writer);
    this.debouncer = new Debouncer(clock, WRITE_DELAY_MS, () => this.runSlice());
    this.cancelHeartbeat = scheduleRepeating(clock, HEARTBEAT_PERIOD_MS, () => this.writeHeartbeat(clock.now()));
  }

  readonly listener: TreeListener = (event) => {
    if (this.hasEnded) return;
    // The backlog does not retain a value that has a snapshot, which can be as large as an image.
    this.pendingEvents.push(event.type === 'write' && event.snapshot ? { ...event, value: null } : event);
    this.backlogTokenCount += countTokens(event);
    this.latestHeader = { sequence: event.sequence, tick: event.tick, time: event.time };
    this.hasEnded = event.type === 'end';
    if (this.hasEnded || this.backlogTokenCount > MAX_BACKLOG_TOKEN_COUNT) this.scheduleSlice();
    else this.debouncer.schedule();
  };

  /** Encodes all pending events synchronously, and closes `writer`. */
  async close(): Promise<void> {
    this.hasEnded = true;
    this.runSlice(Infinity);
    await this.closePromise;
  }

  private writeHeartbeat(time: number): void {
    const { latestHeader } = this;
    if (!latestHeader || time - latestHeader.time < HEARTBEAT_PERIOD_MS) return;
    if (this.hasEnded || this.steps || this.pendingEvents.length > 0) return;
    this.steps = this.writeEmptyMessage({ ...latestHeader, time });
    this.runSlice();
  }

  private *writeEmptyMessage(header: EventHeader): Steps {
    if (this.keyframeWriter.isKeyframeDue(undefined)) yield* this.keyframeWriter.writeKeyframe();
    yield* this.writeMessage('transitions', header, toTransitionsMessage(this.outline, []));
    this.writer.flushChunk();
  }

  private scheduleSlice(): void {
    this.nextSlice ??= setImmediate(() => this.runSlice());
  }

  private runSlice(durationMs = SLICE_DURATION_MS): void {
    clearImmediate(this.nextSlice);
    this.nextSlice = undefined;
    const deadlineMs = performance.now() + durationMs;
    try {
      while (!this.writer.isAborted && (this.steps || this.pendingEvents.length > 0)) {
        if (performance.now() > deadlineMs && this.backlogTokenCount <= MAX_BACKLOG_TOKEN_COUNT)
          return this.scheduleSlice();
        this.steps ??= this.writeEvents(this.pendingEvents.splice(0));
        if (this.steps.next().done) this.steps = undefined;
      }
    } catch (error) {
      this.writer.abort(error);
    }
    this.debouncer.cancel();
    if (!this.hasEnded && !this.writer.isAborted) return;
    this.hasEnded = true;
    this.cancelHeartbeat();
    this.pendingEvents = [];
    this.closePromise ??= this.writer.close().then(this.onClosed);
  }

  /** Only consecutive node events share a message, so the file preserves the order of all events. */
  private *writeEvents(events: readonly TreeEvent[]): Steps {
    const nodeEvents: NodeEvent[] = [];
    for (const event of events) {
      if (!this.isOutlineWritten) yield* this.writeOutline(event);
      const isKeyframeDue = this.keyframeWriter.isKeyframeDue(event.tick);
      if (isKeyframeDue || !('node' in event)) yield* this.writeNodeEvents(nodeEvents.splice(0));
      // The messages that were just written can belong to the tick of `event`.
      if (isKeyframeDue && this.keyframeWriter.isKeyframeDue(event.tick)) yield* this.keyframeWriter.writeKeyframe();
      if (event.type === 'write') yield* this.writeValue(event);
      else if (event.type === 'pause') yield* this.writeMessage('pause', event, toPauseMessage(event));
      else if (event.type === 'intervention')
        yield* this.writeMessage('intervention', event, toInterventionMessage(event));
      else if (event.type === 'end') yield* this.writeMessage('end', event, toEndMessage(event));
      else if (nodeEvents.push(event) === MAX_EVENTS_PER_MESSAGE) yield* this.writeNodeEvents(nodeEvents.splice(0));
      this.backlogTokenCount -= countTokens(event);
    }
    yield* this.writeNodeEvents(nodeEvents);
    this.writer.flushChunk();
  }

  private *writeOutline(header: EventHeader): Steps {
    for (const message of generateOutlineMessages(this.outline)) yield* this.writeMessage('outline', header, message);
    this.isOutlineWritten = true;
  }

  private *writeNodeEvents(events: readonly NodeEvent[]): Steps {
    if (events[0]) yield* this.writeMessage('transitions', events[0], toTransitionsMessage(this.outline, events));
  }

  private *writeValue(event: WriteEvent): Steps {
    const snapshot = this.writeFilter.getChangedSnapshot(event);
    yield;
    if (!snapshot) return;
    let text = '';
    for (const segment of event.value === undefined ? [] : generateSnapshotText(snapshot)) {
      text += segment;
      yield;
    }
    yield* this.writeMessage('blackboard', event, toWriteMessage(event, text, snapshot.isTruncated));
  }

  private *writeMessage(channel: ChannelName, header: EventHeader, message: object): Steps {
    this.keyframeWriter.applyMessage(this.writer.addMessage(channel, header, message));
    yield;
    if (this.writer.isChunkFull) this.writer.flushChunk();
  }
}
