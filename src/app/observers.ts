import type { TreeListener } from '../core/events.ts';
import type { RunObserver } from '../reporting/run-observer.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import type { ViewerControl } from './debugging.ts';

export interface ObserverOptions {
  /** Undefined disables the viewer, and 0 selects a free port. */
  readonly viewerPort?: number;
  /** Lets the viewer send commands to the debugger. */
  readonly control?: ViewerControl;
  readonly recordFile?: string;
  /** The output directory for one recording per run. */
  readonly recordDirectory?: string;
  readonly clock: Clock;
  readonly types: TypeCatalog;
  readonly log: Logger;
}

export interface ClosableObserver extends RunObserver {
  close(): Promise<void> | void;
}

/**
 * Starts the recorders and the viewer that `options` enables, as one observer. Their modules are loaded only if they
 * are enabled. Throws if a port or a file cannot be opened.
 */
export async function startObservers(options: ObserverOptions): Promise<ClosableObserver> {
  const { viewerPort, control, recordFile, recordDirectory, clock, types, log } = options;
  const observers: ClosableObserver[] = [];
  // Concurrent, so that the observers' close timeouts do not add up.
  const close = async (): Promise<void> => void (await Promise.all(observers.map((observer) => observer.close())));
  await using rollback = new AsyncDisposableStack();
  rollback.defer(close);
  if (recordFile !== undefined || recordDirectory !== undefined) {
    const { createFileDestination, createDirectoryDestination } = await import('../recording/destinations.ts');
    const { Recorder } = await import('../recording/recorder.ts');
    if (recordFile !== undefined) {
      observers.push(new Recorder(await createFileDestination(recordFile), clock, types, log));
    }
    if (recordDirectory !== undefined) {
      observers.push(new Recorder(await createDirectoryDestination(recordDirectory), clock, types, log));
    }
  }
  if (viewerPort !== undefined) {
    const { LiveViewer } = await import('../viewer/server/live-viewer.ts');
    const { ViewerServer } = await import('../viewer/server/server.ts');
    const server = await ViewerServer.start(viewerPort);
    observers.push(new LiveViewer(server, clock));
    log.info(`The viewer is at ${server.url}`);
    control?.printAddress(server.enableControl(control.handleCommand));
  }
  rollback.move();
  return {
    close,
    createListener(run) {
      const listeners = observers.map((observer) => observer.createListener(run));
      const notifyListeners: TreeListener = (event) => {
        for (const listener of listeners) listener(event);
      };
      const needsValueSnapshots = listeners.some((listener) => listener.needsValueSnapshots);
      const needsExactCounts = listeners.some((listener) => listener.needsExactCounts);
      return Object.assign(notifyListeners, { needsValueSnapshots, needsExactCounts });
    },
  };
}
