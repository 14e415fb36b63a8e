import { setTimeout as sleep } from 'node:timers/promises';
import { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { findInstalledType } from '../../ros/messages/type-sources.ts';
import { getMiddlewareTiming } from '../../ros/transport/timing.ts';
import { createParameterStore, type ParameterEndpoints } from '../../ros/transport/parameter-services.ts';
import type { Transport } from '../../ros/transport/transport.ts';
import type { Logger } from '../../util/logger.ts';
import { RclActionClient } from './action-client.ts';
import { RclActionServer } from './action-server.ts';
import { loadAddon } from './load-addon.ts';
import { collectOverrides } from './parameter-overrides.ts';
import { getRclErrorMessage, RclNode } from './rcl-node.ts';
import { createService, createServiceClient } from './services.ts';
import { createPublisher, createSubscription, getPublishers, getTopicNames } from './topics.ts';

export interface ConnectOptions {
  /** The node's name, unless `rosArgs` remaps it. */
  readonly name: string;
  /** The command-line arguments, starting with `--ros-args`. */
  readonly rosArgs: readonly string[];
  readonly types: TypeCatalog;
  /** Replaces the ROS logger. */
  readonly log?: Logger;
}

/** The flush time for service responses, whose acknowledgement rcl does not report. */
const MIN_FLUSH_TIME_MS = 50;
const MAX_FLUSH_TIME_MS = 250;
const FLUSH_POLL_PERIOD_MS = 10;

async function flushAndClose(node: RclNode): Promise<void> {
  await sleep(MIN_FLUSH_TIME_MS);
  for (let elapsedMs = MIN_FLUSH_TIME_MS; elapsedMs < MAX_FLUSH_TIME_MS; elapsedMs += FLUSH_POLL_PERIOD_MS) {
    if (node.isFlushed()) break;
    await sleep(FLUSH_POLL_PERIOD_MS);
  }
  node.close();
}

function startNode({ name, rosArgs, log }: ConnectOptions): RclNode {
  const addon = loadAddon();
  try {
    return new RclNode(addon, name, rosArgs, log);
  } catch (error) {
    throw new Error(`cannot start the ROS node: ${getRclErrorMessage(error)}`, { cause: error });
  }
}

/**
 * Creates a ROS node, which keeps the process alive until it is closed. It installs no signal handlers.
 * Rejects if ROS is not sourced or rclnodejs is not compiled.
 */
export async function createRosTransport(options: ConnectOptions): Promise<Transport> {
  const node = startNode(options);
  const createdAtMs = node.clock.getElapsedMs();
  const nodeName = node.addon.getFullyQualifiedName(node.handle);
  // `options.types` need not contain the interfaces that rcl itself uses.
  const rclTypes = new TypeCatalog([findInstalledType]);
  const overrides = collectOverrides(nodeName, node.addon.getParameterOverrides(node.context) ?? [], options.rosArgs);
  const endpoints: ParameterEndpoints = {
    nodeName,
    createPublisher: (topic, type, qos) => createPublisher(node, topic, type, qos),
    createService: (name, type, handler) => createService(node, name, type, handler),
  };
  let closePromise: Promise<void> | undefined;
  return {
    ...endpoints,
    clock: node.clock,
    log: node.log,
    types: options.types,
    timing: getMiddlewareTiming(node.addon.getRMWImplementationIdentifier()),
    getAgeMs: () => node.clock.getElapsedMs() - createdAtMs,
    resolveName: (name) => node.resolveName(name),
    getTopicNames: () => getTopicNames(node),
    getPublishers: (topic) => getPublishers(node, topic),
    subscribe: (topic, type, qos, onMessage) => createSubscription(node, topic, type, qos, onMessage),
    createServiceClient: (name, type) => createServiceClient(node, name, type),
    createActionClient: (name, type) => new RclActionClient(node, name, type, rclTypes),
    createActionServer: (name, type, handler) => new RclActionServer(node, name, type, rclTypes, handler),
    setGoalStampClock: (clock) => void (node.goalStampClock = clock),
    parameters: createParameterStore(endpoints, rclTypes, overrides, () => node.goalStampClock.now()),
    close: () => (closePromise ??= flushAndClose(node)),
  };
}
