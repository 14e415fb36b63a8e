import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import type { Transport } from '../../ros/transport/transport.ts';
import type { Logger } from '../../util/logger.ts';
import { connectToRos } from '../transports.ts';
import { WatchdogProcess } from './watchdog-process.ts';

/**
 * Creates a ROS node whose goals a watchdog process cancels if this process ends. Until the node is closed, SIGTSTP is
 * ignored, since a suspended process evaluates no guard while its goals keep running.
 */
export async function connectWithWatchdog(
  name: string,
  rosArgs: readonly string[],
  types: TypeCatalog,
  log?: Logger,
): Promise<Transport> {
  using rollback = new DisposableStack();
  // It is started first, so that it inherits none of the middleware's sockets.
  const watchdog = new WatchdogProcess(rosArgs, () => log);
  rollback.defer(() => watchdog.close());
  const transport = await connectToRos(name, rosArgs, types, log);
  log = transport.log;
  const onSuspend = (): void =>
    transport.log.warn('SIGTSTP (Ctrl-Z) is ignored, since it would suspend the guards. To stop, press Ctrl-C.');
  process.on('SIGTSTP', onSuspend);
  rollback.defer(() => process.off('SIGTSTP', onSuspend));
  const resources = rollback.move();
  const closeNode = transport.close.bind(transport);
  return Object.assign(transport, {
    goalJournal: watchdog,
    close() {
      resources.dispose();
      return closeNode();
    },
  });
}
