import { ExecutorNode } from '../app/executor-node.ts';
import type { NodeOptions } from '../app/library-options.ts';
import { NODE_NAME } from '../app/transports.ts';
import { connectWithWatchdog } from '../app/watchdog/connect.ts';
import { createDefaultTypeCatalog } from '../library/default-registry.ts';
import { findInstalledType } from '../ros/messages/type-sources.ts';
import type { Transport } from '../ros/transport/transport.ts';
import { getErrorMessage } from '../util/errors.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

export async function runServeCommand(
  paths: readonly string[],
  options: NodeOptions,
  rosArgs: readonly string[],
  terminal: Terminal,
): Promise<number> {
  terminal.shortenCollectionPauses?.();
  const signalPromise = new Promise((resolve) => terminal.onSignal(resolve));
  const transport = await connectWithWatchdog(NODE_NAME, rosArgs, createDefaultTypeCatalog());
  if (!findInstalledType('bt_executor/action/ExecuteTree')) {
    await transport.close();
    throw new Error(
      "`serve` needs the bt_executor package's interfaces. Build the package with colcon, and source that workspace.",
    );
  }
  await serveOnTransport(transport, paths, options, terminal, signalPromise);
  return EXIT_STATUS.success;
}

/** Keeps the node running after an uncaught exception, such as one in a plug-in's timer. */
export function abortRunOnUncaughtError({ session, scheduler }: ExecutorNode, terminal: Terminal): void {
  terminal.onUncaught((error) => {
    session.transport.log.error(`Uncaught exception: ${error instanceof Error ? error.stack : getErrorMessage(error)}`);
    scheduler.activeRun?.abort(error);
  });
}

/** Serves goals on `transport` until `stopPromise` settles, then shuts down and closes `transport`. */
export async function serveOnTransport(
  transport: Transport,
  paths: readonly string[],
  options: NodeOptions,
  terminal: Terminal,
  stopPromise: Promise<unknown>,
): Promise<void> {
  await using node = await ExecutorNode.open(transport);
  await node.startMonitoring();
  abortRunOnUncaughtError(node, terminal);
  node.startServer({ ...options, paths });
  await stopPromise;
}
