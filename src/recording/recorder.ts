import type { TreeListener } from '../core/events.ts';
import type { ObservedRun } from '../reporting/run-observer.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import type { Clock } from '../util/clock.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Logger } from '../util/logger.ts';
import type { Destination } from './destinations.ts';
import { McapFileWriter } from './mcap-writer.ts';
import { RunRecording } from './run-recording.ts';

/** Limits how long a blocked write can delay the exit of the process. */
const CLOSE_TIMEOUT_MS = 2000;

/** Records each observed run. A write error is logged as a warning, and does not stop the run. */
export class Recorder {
  private readonly openRecordings = new Set<RunRecording>();
  private readonly openDestination: Destination;
  private readonly clock: Clock;
  private readonly types: TypeCatalog;
  private readonly log: Logger;

  constructor(openDestination: Destination, clock: Clock, types: TypeCatalog, log: Logger) {
    this.openDestination = openDestination;
    this.clock = clock;
    this.types = types;
    this.log = log;
  }

  createListener({ state: { outline } }: ObservedRun): TreeListener {
    const { path, stream } = this.openDestination(outline.id);
    const writer = new McapFileWriter(stream, this.types, (error) =>
      this.log.warn(`The recording ${path} is truncated, which does not affect the run: ${getErrorMessage(error)}`),
    );
    const recording: RunRecording = new RunRecording(outline, writer, this.clock, () =>
      this.openRecordings.delete(recording),
    );
    this.openRecordings.add(recording);
    this.log.info(`Recording to ${path}`);
    return Object.assign(recording.listener, { needsValueSnapshots: true, needsExactCounts: true });
  }

  /** Closes all open recordings, and aborts those that are still open after `CLOSE_TIMEOUT_MS`. */
  async close(): Promise<void> {
    // `RunRecording.close` encodes synchronously, and that time does not count toward the timeout.
    const allClosed = Promise.all([...this.openRecordings].map((recording) => recording.close()));
    const timeoutExpiry = Promise.withResolvers<void>();
    const cancelTimeout = this.clock.schedule(CLOSE_TIMEOUT_MS, () => {
      const error = new Error(`closing the file timed out after ${CLOSE_TIMEOUT_MS} ms`);
      for (const { writer } of this.openRecordings) writer.abort(error);
      timeoutExpiry.resolve();
    });
    await Promise.race([timeoutExpiry.promise, allClosed]);
    cancelTimeout();
  }
}
