// Measures the effect of large requests on the guard of a running tree.
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ExecutorNode } from '../src/app/executor-node.ts';
import { createDefaultTypeCatalog } from '../src/library/default-registry.ts';
import { RELIABLE } from '../src/ros/transport/qos.ts';
import type { Transport } from '../src/ros/transport/transport.ts';
import { Network } from '../src/transports/in-process/network.ts';
import { SystemClock } from '../src/util/clock.ts';
import { silentLogger } from '../src/util/logger.ts';
import { createLargeLibrary, createStallCases, GUARD_XML, IMAGE_GUARD_XML, type StallCase } from './stall-cases.ts';
import { CLI_PATH, NODE_EXECUTABLE, printRow, runWithProcess, writeTemporaryFile } from './support.ts';

const ROUND_COUNT = 3;
/** The measurement continues after a request has completed, to include the start of the next run. */
const POST_REQUEST_DURATION_MS = 1000;
const IMAGE_BYTES = 3840 * 2160 * 3;

/** Serves `work`, and publishes `danger` shortly after each goal while `isPublishingDanger` is true. */
class GuardProbe implements Disposable {
  /** The times from a message that fails the guard to the cancel request. */
  readonly latenciesMs: number[] = [];
  isPublishingDanger = false;
  hasGoal = false;
  private dangerTimeMs: number | undefined;
  private readonly resources = new DisposableStack();

  constructor(transport: Transport) {
    const boolType = transport.types.getMessageType('std_msgs/msg/Bool');
    const actionType = transport.types.getActionType('example_interfaces/action/Fibonacci');
    const publisher = transport.createPublisher('/danger', boolType, RELIABLE);
    const publishState = (): void => publisher.publish(boolType.encode({ data: this.dangerTimeMs !== undefined }));
    const server = transport.createActionServer('/work', actionType, {
      acceptsGoal: () => true,
      execute: (goal) => {
        this.hasGoal = true;
        goal.onCancel(() => {
          if (this.dangerTimeMs !== undefined) this.latenciesMs.push(performance.now() - this.dangerTimeMs);
          this.dangerTimeMs = undefined;
          this.hasGoal = false;
          goal.finish('canceled', actionType.result.encode({}));
          publishState();
        });
      },
    });
    for (const resource of [publisher, server]) this.resources.defer(() => resource.close());
    this.resources.use(setInterval(publishState, 100));
    const publishDanger = (): void => {
      if (!this.isPublishingDanger || !this.hasGoal || this.dangerTimeMs !== undefined) return;
      this.dangerTimeMs = performance.now();
      publishState();
    };
    this.resources.use(setInterval(publishDanger, 7));
  }

  [Symbol.dispose](): void {
    this.resources.dispose();
  }
}

/** Starts the guard, and calls `measure` with the function that sends the request of `stallCase` and awaits its effect. */
async function runRound(
  transport: Transport,
  probe: GuardProbe,
  { goal, hasImage }: StallCase,
  measureRequest: (sendRequest: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const actionType = transport.types.getActionType('bt_executor/action/ExecuteTree');
  const serviceType = transport.types.getServiceType('bt_executor/srv/ListTrees');
  const imageType = transport.types.getMessageType('sensor_msgs/msg/Image');
  const actionClient = transport.createActionClient('/bt_executor/execute_tree', actionType);
  const serviceClient = transport.createServiceClient('/bt_executor/list_trees', serviceType);
  const imagePublisher = transport.createPublisher('/image', imageType, RELIABLE);
  using resources = new DisposableStack();
  for (const resource of [actionClient, serviceClient, imagePublisher]) resources.defer(() => resource.close());
  const sendGoal = (bytes: Uint8Array): Promise<unknown> =>
    new Promise((resolve) => {
      const id = crypto.randomUUID().replaceAll('-', '');
      actionClient.sendGoal(id, bytes, () => actionClient.requestResult(id, resolve));
    });
  while (!actionClient.isReady() || !serviceClient.isReady()) await sleep(20);
  const guardResult = sendGoal(actionType.goal.encode({ tree_xml: hasImage ? IMAGE_GUARD_XML : GUARD_XML }));
  do {
    await sleep(500);
    if (hasImage && !probe.hasGoal) imagePublisher.publish(imageType.encode({ data: new Uint8Array(IMAGE_BYTES) }));
  } while (!probe.hasGoal);
  const goalBytes = goal && actionType.goal.encode(goal);
  await measureRequest(async () => {
    await (goalBytes
      ? Promise.race([sendGoal(goalBytes), guardResult])
      : new Promise((resolve) => serviceClient.call(serviceType.request.encode({}), resolve)));
    await sleep(POST_REQUEST_DURATION_MS);
  });
  await sendGoal(actionType.goal.encode({ tree_xml: '<AlwaysSuccess/>' }));
}

function getRecordDirectory(): string {
  return dirname(writeTemporaryFile('empty'));
}

/** Returns the longest CPU time of this thread between two turns of the event loop, until `operation` settles. */
async function measureLongestStallMs(runOperation: () => Promise<void>): Promise<number> {
  let previousUsage = process.threadCpuUsage();
  let longestStallMs = 0;
  const timer = setInterval(() => {
    const { user: userMicroseconds, system: systemMicroseconds } = process.threadCpuUsage(previousUsage);
    longestStallMs = Math.max(longestStallMs, (userMicroseconds + systemMicroseconds) / 1000);
    previousUsage = process.threadCpuUsage();
  }, 1);
  await runOperation().finally(() => clearInterval(timer));
  return longestStallMs;
}

/** Prints the longest hold of the event loop for each case, on the in-process network. */
export async function measureEventLoopHolds(): Promise<void> {
  const libraryPath = createLargeLibrary();
  for (const stallCase of createStallCases()) {
    const network = new Network(new SystemClock(), createDefaultTypeCatalog());
    const parameters = { record_dir: stallCase.isRecorded ? getRecordDirectory() : '' };
    await using node = new ExecutorNode(network.createNode({ name: 'bt_executor', parameters, log: silentLogger }));
    await node.startMonitoring();
    node.startServer({ paths: stallCase.needsLibrary ? [libraryPath] : [] });
    const transport = network.createNode({ name: 'bench' });
    using probe = new GuardProbe(transport);
    await runRound(transport, probe, stallCase, async (sendRequest) =>
      printRow(
        `Longest event-loop hold: ${stallCase.title}`,
        `${(await measureLongestStallMs(sendRequest)).toFixed(0)} ms CPU`,
      ),
    );
  }
}

/** Prints the time from a guard's failing message to its cancel request for each case, over ROS. The target is 10 ms at p99. */
export async function measureCancelLatencies(transport: Transport): Promise<void> {
  const libraryPath = createLargeLibrary();
  for (const stallCase of createStallCases()) {
    using probe = new GuardProbe(transport);
    const command = [NODE_EXECUTABLE, CLI_PATH, 'serve', ...(stallCase.needsLibrary ? [libraryPath] : [])];
    if (stallCase.isRecorded) command.push('--ros-args', '-p', `record_dir:=${getRecordDirectory()}`);
    await runWithProcess(command, async () => {
      for (let round = 0; round < ROUND_COUNT; round++) {
        await runRound(transport, probe, stallCase, async (sendRequest) => {
          probe.isPublishingDanger = true;
          await sendRequest();
          probe.isPublishingDanger = false;
        });
      }
    });
    const latenciesMs = probe.latenciesMs.toSorted((left, right) => left - right);
    const [p99, maximum] = [Math.floor(latenciesMs.length * 0.99), -1].map((index) =>
      latenciesMs.at(index)?.toFixed(1),
    );
    printRow(`Guard to cancel, p99: ${stallCase.title}`, `${p99} ms`, `maximum ${maximum} ms of ${latenciesMs.length}`);
  }
}
