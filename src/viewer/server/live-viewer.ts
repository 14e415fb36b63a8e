import type { TreeListener, WriteEvent } from '../../core/events.ts';
import { EventQueue } from '../../reporting/event-queue.ts';
import type { ObservedRun } from '../../reporting/run-observer.ts';
import { formatValuePreview } from '../../reporting/value-preview.ts';
import { WriteFilter } from '../../reporting/write-filter.ts';
import type { Clock } from '../../util/clock.ts';
import { generateSnapshotText } from '../../util/value-snapshot.ts';
import { HEARTBEAT_PERIOD_MS } from '../protocol.ts';
import { RunUpdateStream } from './run-update-stream.ts';
import type { ViewerServer } from './server.ts';

const UPDATE_DELAY_MS = 100;

/** Streams the most recently started run to a ViewerServer. */
export class LiveViewer {
  private queue: EventQueue | undefined;
  private updateStream: RunUpdateStream | undefined;
  /** On real time, so that the page can distinguish a frozen process from a stopped simulation. */
  private readonly heartbeatTimer = setInterval(() => this.sendHeartbeat(), HEARTBEAT_PERIOD_MS).unref();
  private readonly server: ViewerServer;
  private readonly clock: Clock;

  constructor(server: ViewerServer, clock: Clock) {
    this.server = server;
    this.clock = clock;
  }

  createListener({ report }: ObservedRun): TreeListener {
    const updateStream = (this.updateStream = new RunUpdateStream(report));
    const writeFilter = new WriteFilter();
    const appendWrite = (event: WriteEvent): void => {
      const snapshot = writeFilter.getChangedSnapshot(event);
      if (!snapshot) return;
      const value = event.value === undefined ? undefined : formatValuePreview(generateSnapshotText(snapshot));
      updateStream.appendEvent({ ...event, value, snapshot: undefined });
    };
    this.server.setUpdateStream(updateStream);
    this.queue = new EventQueue(this.clock, UPDATE_DELAY_MS, (events) => {
      for (const event of events) {
        if (event.type !== 'write') updateStream.appendEvent(event);
        else appendWrite(event);
      }
      this.server.sendPendingUpdates();
    });
    return Object.assign(this.queue.enqueue, { needsValueSnapshots: true, needsExactCounts: true });
  }

  close(): Promise<void> {
    clearInterval(this.heartbeatTimer);
    this.queue?.flush();
    return this.server.close();
  }

  private sendHeartbeat(): void {
    const { updateStream } = this;
    const isRunning = updateStream && updateStream.reportText === undefined;
    this.server.sendHeartbeat(isRunning ? updateStream.monotonicTime.previewTime(this.clock.now()) : undefined);
  }
}
