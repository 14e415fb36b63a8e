// The benchmark sections that require ROS.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LATCHED, RELIABLE } from '../src/ros/transport/qos.ts';
import type { Transport } from '../src/ros/transport/transport.ts';
import { getSamples, printComparison, printComparisonHeader, runAlternately, type Metrics } from './comparison.ts';
import { connectToExecutor, getMockServerCommand } from './ros-support.ts';
import {
  CLI_PATH,
  createMixedTree,
  getMedian,
  measureCpuPercent,
  measureMedianMs,
  NODE_EXECUTABLE,
  printRow,
  runCommand,
  runWithProcess,
  writeTemporaryFile,
} from './support.ts';

const getReactionPath = (name: string): string => join(import.meta.dirname, 'reaction', name);

/** Runs probe.py on the `commands` alternately. */
function runProbe(mode: string, commands: readonly (readonly string[])[]): Promise<Metrics[][][]> {
  return runAlternately(commands.map((command) => ['python3', getReactionPath('probe.py'), mode, ...command]));
}

export async function measureReactions(peerExecutable: string | undefined): Promise<void> {
  printComparisonHeader('Reactions over ROS', 'BehaviorTree.ROS2');
  for (const { mode, title, target } of [
    { mode: 'guard', title: 'Guard to cancel', target: '10x' },
    { mode: 'handover', title: 'Result to next goal', target: '15x' },
  ]) {
    const tree = getReactionPath(`${mode}.xml`);
    const commands = [
      [NODE_EXECUTABLE, CLI_PATH, 'run', tree],
      [NODE_EXECUTABLE, getReactionPath('floor.js'), mode],
    ];
    if (peerExecutable) commands.push([peerExecutable, tree], [peerExecutable, tree, '1000']);
    const [subject, floor, peer, peer1kHz] = await runProbe(mode, commands);
    const printMetric = (
      name: string,
      metric: string,
      unit: string,
      metricTarget = '',
      sides = [subject, peer],
    ): void => {
      const samples = sides.map((outputs) => getSamples(outputs, metric));
      printComparison(`${title}, ${name}`, unit, samples, metricTarget);
    };
    const printMetricAndFloor = (name: string, metric: string, unit: string, metricTarget: string): void => {
      printMetric(name, metric, unit, metricTarget);
      printMetric(`${name}, floor`, metric, unit, '', [floor, peer]);
    };
    printMetricAndFloor('p50', 'p50_ms', ' ms', target);
    printMetric('p95', 'p95_ms', ' ms');
    printMetricAndFloor('CPU', 'cpu_percent', '%', '1x');
    printMetricAndFloor('RSS', 'rss_mb', ' MB', '70 MB');
    if (!peer1kHz) continue;
    printMetric('p50, peer at 1 kHz', 'p50_ms', ' ms', '', [subject, peer1kHz]);
    printMetric('CPU, peer at 1 kHz', 'cpu_percent', '%', '', [subject, peer1kHz]);
  }
}

async function findFreePort(): Promise<number> {
  await using server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

/** Measures the guard's latency in parallel with 1,000 nodes (about 300 transitions a second) and every observer. */
export async function measureGuardUnderLoad(transport: Transport): Promise<void> {
  const createBranch = (index: number): string =>
    `<KeepRunningUntilFailure><ReactiveSequence><Inverter><AlwaysFailure/></Inverter><Sleep msec="${1000 + index * 7}"/></ReactiveSequence></KeepRunningUntilFailure>`;
  const guardXml = /<KeepRunningUntilFailure>[^]*<\/KeepRunningUntilFailure>/.exec(
    readFileSync(getReactionPath('guard.xml'), 'utf8'),
  )?.[0];
  const tree = writeTemporaryFile(
    'busy.xml',
    `<Parallel>${guardXml}${Array.from({ length: 200 }, (_, index) => createBranch(index)).join('')}</Parallel>`,
  );
  const port = await findFreePort();
  let [statusCount, viewerChunkCount] = [0, 0];
  const { types } = transport;
  const subscriptions = [
    transport.subscribe(
      '/busy/status',
      types.getMessageType('bt_executor/msg/TreeStatus'),
      LATCHED,
      () => statusCount++,
    ),
    transport.subscribe('/busy/transitions', types.getMessageType('bt_executor/msg/Transitions'), RELIABLE, () => {}),
  ];
  let reconnectTimer: NodeJS.Timeout | undefined;
  const connectToViewer = (): void => {
    get(`http://127.0.0.1:${port}/events`, (response) =>
      response.on('data', () => viewerChunkCount++).on('error', () => {}),
    )
      .on('error', () => {})
      .on('close', () => (reconnectTimer = setTimeout(connectToViewer, 200)));
  };
  connectToViewer();
  const options = ['--leaves', getReactionPath('leaves.yaml'), '--record', writeTemporaryFile('busy.mcap')];
  const rosArgs = ['--ros-args', '-r', '__node:=busy', '-p', `viewer_port:=${port}`];
  const outputs = await runProbe('guard', [
    [NODE_EXECUTABLE, CLI_PATH, 'run', getReactionPath('guard.xml')],
    [NODE_EXECUTABLE, CLI_PATH, 'run', tree, ...options, ...rosArgs],
  ]);
  const [unloadedMs = NaN, loadedMs = NaN] = outputs.map((output) => getMedian(getSamples(output, 'p95_ms')));
  await sleep(300);
  clearTimeout(reconnectTimer);
  for (const subscription of subscriptions) subscription.close();
  if (statusCount === 0 || viewerChunkCount === 0) {
    throw new Error(
      `Expected data from both observers, found ${statusCount} status messages and ${viewerChunkCount} viewer chunks.`,
    );
  }
  printRow(
    'Guard p95 with 1,000 nodes, status, recording and viewer',
    `${loadedMs} ms`,
    `unloaded ${unloadedMs} ms, ${(loadedMs / unloadedMs).toFixed(1)}x`,
  );
}

export async function measureExecutorNode(transport: Transport): Promise<void> {
  const singleGoalTree = writeTemporaryFile(
    'single_goal.xml',
    '<RosAction action_name="step" type="example_interfaces/action/Fibonacci"/>',
  );
  await runWithProcess(getMockServerCommand(1), async () => {
    await sleep(2000);
    const durationMs = await measureMedianMs(7, () => runCommand(NODE_EXECUTABLE, CLI_PATH, 'run', singleGoalTree));
    printRow('run on ROS: start, one goal, exit', `${durationMs.toFixed(0)} ms`);
  });
  const trees = [20, 1000, 20_000].map((nodeCount) => ({
    nodeCount,
    file: writeTemporaryFile(`tree_${nodeCount}.xml`, createMixedTree(nodeCount)),
  }));
  await runWithProcess([NODE_EXECUTABLE, CLI_PATH, 'serve', ...trees.map(({ file }) => file)], async (executor) => {
    const executeTree = await connectToExecutor(transport);
    await sleep(2000);
    printRow('An idle node, in its first 30 s', `${(await measureCpuPercent(executor, 20)).toFixed(2)}% of a core`);
    await sleep(10_000);
    printRow('An idle node, later', `${(await measureCpuPercent(executor, 10)).toFixed(2)}% of a core`);
    await runWithProcess(getMockServerCommand(1000), async () => {
      const monitorXml =
        '<TopicMonitor topic_name="joints" type="sensor_msgs/msg/JointState" test="msg.position[3] > 0"/>';
      await sleep(2000);
      const pendingResult = executeTree({
        tree_xml: `<Parallel success_count="1" failure_count="1">${monitorXml}<Sleep msec="14000"/></Parallel>`,
      });
      await sleep(3000);
      printRow('A monitor on a 1 kHz topic', `${(await measureCpuPercent(executor, 10)).toFixed(1)}% of a core`);
      await pendingResult;
    });
    for (const { nodeCount } of trees) {
      const durationMs = await measureMedianMs(nodeCount > 1000 ? 5 : 31, () =>
        executeTree({ target_tree: `tree_${nodeCount}` }),
      );
      printRow(`execute_tree, goal to result, ${nodeCount.toLocaleString('en')} nodes`, `${durationMs.toFixed(1)} ms`);
    }
    const payload = JSON.stringify({
      poses: Array.from({ length: 20_000 }, (_, index) => ({ x: index / 7, y: index, yaw: 0.5 })),
    });
    const durationMs = await measureMedianMs(3, () => executeTree({ target_tree: 'tree_20', payload }));
    printRow(
      `execute_tree, with a payload of ${(payload.length / 2 ** 20).toFixed(1)} MB`,
      `${durationMs.toFixed(0)} ms`,
    );
  });
}
