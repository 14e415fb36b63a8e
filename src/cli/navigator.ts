import { ExecutorNode } from '../app/executor-node.ts';
import type { NodeOptions } from '../app/library-options.ts';
import { connectWithWatchdog } from '../app/watchdog/connect.ts';
import { createDefaultTypeCatalog } from '../library/default-registry.ts';
import { findInstalledType } from '../ros/messages/type-sources.ts';
import { NAVIGATE_TO_POSE } from '../server/navigator/actions.ts';
import { declareNavigatorParameters } from '../server/navigator/parameters.ts';
import { abortRunOnUncaughtError } from './serve.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

export async function runNavigatorCommand(
  options: NodeOptions,
  rosArgs: readonly string[],
  terminal: Terminal,
): Promise<number> {
  terminal.shortenCollectionPauses?.();
  const signalPromise = new Promise((resolve) => terminal.onSignal(resolve));
  if (!findInstalledType(NAVIGATE_TO_POSE.typeName))
    throw new Error('`navigator` needs the nav2_msgs package. Install Nav2, and source its setup file.');
  const transport = await connectWithWatchdog('bt_navigator', rosArgs, createDefaultTypeCatalog());
  await using node = await ExecutorNode.open(transport, declareNavigatorParameters);
  await node.startMonitoring();
  abortRunOnUncaughtError(node, terminal);
  if (findInstalledType('bt_executor/msg/TreeStatus')) node.startStatusPublisher();
  else transport.log.warn("There are no status topics, because the bt_executor package's workspace is not sourced.");
  node.startNavigator(options);
  await signalPromise;
  return EXIT_STATUS.success;
}
