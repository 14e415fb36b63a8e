// An hour of patrol on the simulated robot, in virtual time, with status, a recording and an open viewer. Exits with
// code 1 if the memory in use ends more than 10% above its value after the viewer's ten-minute history has filled.
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { startObservers } from '../src/app/observers.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from '../src/library/default-registry.ts';
import { TreeLibrary } from '../src/library/tree-library.ts';
import { RosSession } from '../src/ros/client/session.ts';
import { RELIABLE } from '../src/ros/transport/qos.ts';
import { readParameters } from '../src/runtime/parameters.ts';
import { TreeRun } from '../src/runtime/tree-run.ts';
import { runSteps } from '../src/util/steps.ts';
import { StatusPublisher } from '../src/server/status-publisher.ts';
import { startRobot } from '../src/simulator/robot.ts';
import { Network } from '../src/transports/in-process/network.ts';
import { silentLogger } from '../src/util/logger.ts';
import { VirtualClock } from '../src/util/virtual-clock.ts';
import { writeTemporaryFile } from './support.ts';

const DURATION_MINUTES = Number(process.argv[2] ?? 60);
const WARM_UP_MINUTES = 20;
const TREE_XML = '<Repeat num_cycles="-1"><SubTree ID="Patrol"/></Repeat>';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;
const formatMebibytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`.padStart(10);

async function main(): Promise<number> {
  const [clock, types] = [new VirtualClock(Date.now()), createDefaultTypeCatalog()];
  const network = new Network(clock, types);
  startRobot(network.createNode({ name: 'robot', log: silentLogger }));
  const transport = network.createNode({ name: 'bt_executor', log: silentLogger });
  const subscriberNode = network.createNode({ name: 'subscriber' });
  subscriberNode.subscribe(
    '/bt_executor/status',
    types.getMessageType('bt_executor/msg/TreeStatus'),
    RELIABLE,
    () => {},
  );
  subscriberNode.subscribe(
    '/bt_executor/transitions',
    types.getMessageType('bt_executor/msg/Transitions'),
    RELIABLE,
    () => {},
  );

  let url = '';
  const log = { ...silentLogger, info: (text: string) => void (url ||= /http:\S+/.exec(text)?.[0] ?? '') };
  const recordFile = writeTemporaryFile('patrol.mcap');
  const observerGroup = await startObservers({ viewerPort: 0, recordFile, clock, types, log });
  const [viewerResponse] = (await once(get(`${url}events`), 'response')) as [IncomingMessage];
  let viewerByteCount = 0;
  viewerResponse.on('data', (bytes: Buffer) => (viewerByteCount += bytes.length));

  const library = new TreeLibrary({
    registry: createDefaultRegistry(types),
    paths: [join(import.meta.dirname, '../trees')],
  });
  const parameters = readParameters(transport);
  const run = runSteps(
    TreeRun.create(new RosSession(transport, parameters), library.loadText(TREE_XML).definition, {
      tickRateHz: parameters.tickRateHz,
      observers: [new StatusPublisher(transport), observerGroup],
    }),
  );
  run.start(({ message }) => console.log(message));

  console.log('minute    in use       RSS  recorded    viewed');
  const usedBytesByMinute = new Map<number, number>();
  for (let minute = 10; minute <= DURATION_MINUTES && !run.hasEnded; minute += 10) {
    for (let step = 0; step < 6000; step++) {
      clock.advance(100);
      await yieldToEventLoop();
    }
    collectGarbage();
    const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
    usedBytesByMinute.set(minute, heapUsed + arrayBuffers);
    const sizes = [heapUsed + arrayBuffers, rss, statSync(recordFile).size, viewerByteCount];
    console.log(`${minute}`.padStart(6) + sizes.map(formatMebibytes).join(''));
  }
  await observerGroup.close();
  const growthRatio =
    (usedBytesByMinute.get(DURATION_MINUTES) ?? NaN) / (usedBytesByMinute.get(WARM_UP_MINUTES) ?? NaN) - 1;
  console.log(`In use, from minute ${WARM_UP_MINUTES} to the end: ${(growthRatio * 100).toFixed(1)}% more`);
  return growthRatio <= 0.1 && !run.hasEnded ? 0 : 1;
}

void main().then((exitCode) => process.exit(exitCode));
