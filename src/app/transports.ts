import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import type { Transport } from '../ros/transport/transport.ts';
import type { Logger } from '../util/logger.ts';

export const NODE_NAME = 'bt_executor';

/** Loads the ROS driver on first use, and creates a node. */
export async function connectToRos(
  name: string,
  rosArgs: readonly string[],
  types: TypeCatalog,
  log?: Logger,
): Promise<Transport> {
  return (await import('../transports/rclnodejs/connect.ts')).createRosTransport({ name, rosArgs, types, log });
}
