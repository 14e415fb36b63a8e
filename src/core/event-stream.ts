import type { CancelFunction, Clock } from '../util/clock.ts';
import type { FailureOrigin, TreeEvent, TreeListener } from './events.ts';
import { RepeatLog, type Repeats } from './repeat-log.ts';
import type { Status } from './status.ts';
import type { WriteLog } from './write-log.ts';

/** Numbers and timestamps the events of one tree, and delivers each to every listener in that order. */
export class EventStream {
  /** The number of ticks that have started. */
  tickCount = 0;
  /** True once a listener with `needsValueSnapshots` has subscribed. */
  hasValueListener = false;
  /** Defined once a listener with `needsExactCounts` has subscribed. */
  repeatLog: RepeatLog | undefined = undefined;
  private eventCount = 0;
  private isTicking = false;
  /** The timestamp of the events of tick number `timedTickCount`. */
  private tickTimeMs = 0;
  private timedTickCount = 0;
  private listeners: readonly TreeListener[] = [];
  private readonly clock: Clock;
  private readonly writeLog: WriteLog;

  constructor(clock: Clock, writeLog: WriteLog) {
    this.writeLog = writeLog;
    this.clock = clock;
  }

  subscribe(listener: TreeListener): CancelFunction {
    this.hasValueListener ||= listener.needsValueSnapshots === true;
    if (this.hasValueListener) this.writeLog.enableSnapshots();
    if (listener.needsExactCounts) this.repeatLog ??= new RepeatLog();
    this.listeners = [...this.listeners, listener];
    return () => void (this.listeners = this.listeners.filter((candidate) => candidate !== listener));
  }

  startTick(): void {
    this.tickCount++;
    this.isTicking = true;
  }

  endTick(): void {
    this.isTicking = false;
  }

  // Each event is one object literal: spreading a shared header would cost more than the tick that emits it.

  emitTransition(node: number, from: Status, to: Status, { failure, causes }: FailureOrigin): void {
    this.flushWrites();
    const { tickCount: tick, eventCount: sequence } = this;
    this.emit({ type: 'transition', sequence, tick, time: this.getTimeMs(), node, from, to, failure, causes });
  }

  emitFailure(node: number, { failure, causes }: FailureOrigin): void {
    this.flushWrites();
    const { tickCount: tick, eventCount: sequence } = this;
    this.emit({ type: 'failure', sequence, tick, time: this.getTimeMs(), node, failure, causes });
  }

  /** Call `flushWrites` before taking the repeats. */
  emitRepeat({ node, status, count }: Repeats): void {
    const { tickCount: tick, eventCount: sequence } = this;
    this.emit({ type: 'repeat', sequence, tick, time: this.getTimeMs(), node, status, count });
  }

  /** Queues a `write` event for a value that is not on the blackboard. */
  logValue(key: string, value: unknown): void {
    this.writeLog.append({ qualifiedKey: key, value, isDirty: false });
  }

  /** Emits a `write` event for each pending write. */
  flushWrites(): void {
    if (!this.writeLog.isEmpty) this.emitWrites();
  }

  emitPause(reason: string | undefined): void {
    this.flushWrites();
    const { tickCount: tick, eventCount: sequence } = this;
    this.emit({ type: 'pause', sequence, tick, time: this.getTimeMs(), reason });
  }

  emitIntervention(message: string): void {
    this.flushWrites();
    const { tickCount: tick, eventCount: sequence } = this;
    this.emit({ type: 'intervention', sequence, tick, time: this.getTimeMs(), message });
  }

  emitEnd(status: Status, message: string | undefined): void {
    this.flushWrites();
    const { tickCount: tick, eventCount: sequence } = this;
    this.emit({ type: 'end', sequence, tick, time: this.getTimeMs(), status, message });
  }

  /** The events of one tick share a timestamp, because reading the clock costs more than the rest of an event. */
  private getTimeMs(): number {
    if (!this.isTicking) return this.clock.now();
    if (this.timedTickCount !== this.tickCount) {
      this.timedTickCount = this.tickCount;
      this.tickTimeMs = this.clock.now();
    }
    return this.tickTimeMs;
  }

  private emitWrites(): void {
    const { writeLog, tickCount: tick } = this;
    const time = this.getTimeMs();
    while (!writeLog.isEmpty) {
      const { qualifiedKey: key, value, snapshot } = writeLog.removeFirst();
      this.emit({ type: 'write', sequence: this.eventCount, tick, time, key, value, snapshot });
    }
  }

  private emit(event: TreeEvent): void {
    if (this.repeatLog === undefined) this.deliverEvent(event);
    else this.emitAfterRepeats(event, this.repeatLog);
  }

  private emitAfterRepeats(event: TreeEvent, repeatLog: RepeatLog): void {
    const { tick, time } = event;
    const repeatsByNode = repeatLog.takeRepeats(event);
    for (const repeats of repeatsByNode) {
      const areCountsExact = repeats === repeatsByNode.at(-1) || undefined;
      this.deliverEvent({ type: 'repeat', sequence: this.eventCount, tick, time, ...repeats, areCountsExact });
    }
    const areCountsExact = repeatLog.pendingNodes.size === 0 || undefined;
    this.deliverEvent({ ...event, sequence: this.eventCount, areCountsExact });
  }

  private deliverEvent(event: TreeEvent): void {
    this.eventCount++;
    const { listeners } = this;
    for (let index = 0; index < listeners.length; index++) (listeners[index] as TreeListener)(event);
  }
}
