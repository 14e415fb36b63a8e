import type { Writable } from 'node:stream';
import type { ViewerUpdate } from '../protocol.ts';
import type { UpdateStream } from './run-update-stream.ts';

/** Sends updates to one browser. An update is generated only after the previous write completes, so none is queued. */
export class BrowserConnection {
  private updates: ReturnType<UpdateStream['generateUpdates']> | undefined;
  private heartbeat: ViewerUpdate | undefined;
  private isSending = false;
  private isEndRequested = false;
  private readonly response: Writable;

  constructor(response: Writable) {
    this.response = response;
  }

  setUpdateStream(updateStream: UpdateStream): void {
    this.heartbeat = undefined;
    this.updates = updateStream.generateUpdates();
    this.sendPendingUpdates();
  }

  /** Sends it after the pending updates. It replaces an unsent heartbeat. */
  sendHeartbeat(timeMs: number | undefined): void {
    this.heartbeat = { type: 'heartbeat', timeMs };
    this.sendPendingUpdates();
  }

  /** Ends the response after all pending updates have been sent. */
  end(): void {
    this.isEndRequested = true;
    this.sendPendingUpdates();
  }

  /** Sends asynchronously, one update per event loop iteration. */
  sendPendingUpdates(): void {
    if (this.isSending) return;
    this.isSending = true;
    setImmediate(this.sendNextUpdate);
  }

  private readonly sendNextUpdate = (): void => {
    if (this.response.destroyed) return;
    const update = this.updates?.next().value ?? this.heartbeat;
    if (update === this.heartbeat) this.heartbeat = undefined;
    if (update) this.response.write(`data: ${JSON.stringify(update)}\n\n`, () => setImmediate(this.sendNextUpdate));
    else if (this.isEndRequested) this.response.end();
    else this.isSending = false;
  };
}
