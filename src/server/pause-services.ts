import type { Closable, Transport } from '../ros/transport/transport.ts';
import type { ControlResult } from '../runtime/pause-controller.ts';
import type { RunScheduler } from '../runtime/run-scheduler.ts';
import type { TreeRun } from '../runtime/tree-run.ts';
import { escapeControlCharacters } from '../util/text.ts';

export const NO_RUN_MESSAGE = 'No tree is running.';

/** Serves `~/pause` and `~/resume` for the active run of `scheduler`. */
export function createPauseServices(transport: Transport, scheduler: RunScheduler): Closable[] {
  const type = transport.types.getServiceType('std_srvs/srv/Trigger');
  const createTrigger = (name: string, controlRun: (run: TreeRun, onDone: (result: ControlResult) => void) => void) =>
    transport.createService(name, type, (_, respond) => {
      const sendResult = ({ success, message }: ControlResult): void =>
        respond(type.response.encode({ success, message: escapeControlCharacters(message) }));
      const run = scheduler.activeRun;
      if (run) controlRun(run, sendResult);
      else sendResult({ success: false, message: NO_RUN_MESSAGE });
    });
  return [
    createTrigger('~/pause', (run, onDone) => run.pause('requested on ~/pause', onDone)),
    // A run that was paused by a write error stays paused while that error persists.
    createTrigger('~/resume', (run, onDone) =>
      run.saveCheckpoint(([message]) => (message ? onDone({ success: false, message }) : run.resume(onDone))),
    ),
  ];
}
