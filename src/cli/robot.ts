import { connectToRos } from '../app/transports.ts';
import { createDefaultTypeCatalog } from '../library/default-registry.ts';
import { startRobot } from '../simulator/robot.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

export async function runRobotCommand(rosArgs: readonly string[], terminal: Terminal): Promise<number> {
  const signalPromise = new Promise((resolve) => terminal.onSignal(resolve));
  await using resources = new AsyncDisposableStack();
  const transport = await connectToRos('robot', rosArgs, createDefaultTypeCatalog());
  resources.defer(() => transport.close());
  resources.adopt(startRobot(transport), (robot) => robot.close());
  await signalPromise;
  return EXIT_STATUS.success;
}
