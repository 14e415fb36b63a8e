// The CPU time of replanning a 1,000-pose path and sending it to FollowPath, compared with its floor and with plain
// rclnodejs objects. Requires ROS 2 with nav2_msgs. All use the simulated robot, in a separate process.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, createLibrary } from '../src/index.ts';
import { createDefaultTypeCatalog } from '../src/library/default-registry.ts';
import { createRosTransport } from '../src/transports/rclnodejs/connect.ts';
import { printTableHeader, printTableRow } from './comparison.ts';
import { requestGoalResult } from './ros-support.ts';
import { CLI_PATH, NODE_EXECUTABLE, runWithProcess } from './support.ts';

const [POSE_COUNT, WARM_UP_COUNT, ROUNDS_PER_WINDOW, WINDOW_COUNT] = [1000, 10, 30, 2];
/** The interval from one path to the next request. CPU time in this interval is included. */
const REPLAN_INTERVAL_MS = 100;
/** The simulator plans one pose every 5 cm. At the speed in `ROBOT_COMMAND`, the pose count stays constant. */
const GOAL = { header: { frame_id: 'map' }, pose: { position: { x: (POSE_COUNT - 1.5) * 0.05, y: 0, z: 0 } } };
const ROS_ARGUMENTS = ['--ros-args', '-r', `__ns:=/path_bench_${process.pid}`];
const ROBOT_COMMAND = [NODE_EXECUTABLE, CLI_PATH, 'robot', ...ROS_ARGUMENTS, '-p', 'speed:=0.000001'];

/**
 * Returns a function to call for each path. After the last round, it returns the CPU milliseconds per round in each
 * window. The first window includes most of V8's optimizing compilation.
 */
function createCpuMeter(): (poseCount: number) => number[] | undefined {
  let pathCount = 0;
  let startUsage: NodeJS.CpuUsage | undefined;
  const meansMs: number[] = [];
  return (poseCount) => {
    if (poseCount !== POSE_COUNT) throw new Error(`expected a path of ${POSE_COUNT} poses, found ${poseCount}`);
    if (++pathCount < WARM_UP_COUNT || (pathCount - WARM_UP_COUNT) % ROUNDS_PER_WINDOW !== 0) return undefined;
    const { user, system } = process.cpuUsage(startUsage);
    if (startUsage) meansMs.push((user + system) / 1000 / ROUNDS_PER_WINDOW);
    startUsage = process.cpuUsage();
    return meansMs.length === WINDOW_COUNT ? meansMs : undefined;
  };
}

async function measureSubject(): Promise<number[]> {
  const tree = createLibrary().loadText(
    `<PipelineSequence>
      <RateController hz="${1000 / REPLAN_INTERVAL_MS}"><ComputePathToPose goal="{goal}" path="{path}"/></RateController>
      <FollowPath path="{path}"/>
    </PipelineSequence>`,
    'path.xml',
  );
  const connection = await connect({ rosArgs: ROS_ARGUMENTS });
  const [recordPath, abortController] = [createCpuMeter(), new AbortController()];
  let cpuMs: number[] | undefined;
  const { message } = await connection.run(tree, {
    payload: { goal: GOAL },
    signal: abortController.signal,
    onEvent(event) {
      if (event.type !== 'write' || event.key !== 'path' || cpuMs !== undefined) return;
      cpuMs = recordPath((event.value as { poses: unknown[] }).poses.length);
      if (cpuMs !== undefined) abortController.abort();
    },
  });
  await connection.close();
  if (cpuMs === undefined) throw new Error(message);
  return cpuMs;
}

/** The same exchange on the transport alone. Only the first path is decoded, and every FollowPath goal repeats it. */
async function measureFloor(): Promise<number[]> {
  const types = createDefaultTypeCatalog();
  const transport = await createRosTransport({ name: 'floor', rosArgs: ROS_ARGUMENTS, types });
  const plannerType = types.getActionType('nav2_msgs/action/ComputePathToPose');
  const controllerType = types.getActionType('nav2_msgs/action/FollowPath');
  const planner = transport.createActionClient('compute_path_to_pose', plannerType);
  const controller = transport.createActionClient('follow_path', controllerType);
  while (!planner.isReady() || !controller.isReady()) await sleep(REPLAN_INTERVAL_MS);
  const plannerGoal = plannerType.goal.encode({ goal: GOAL });
  const { result } = await requestGoalResult(planner, plannerGoal);
  const { path } = plannerType.result.decode<{ path: { poses: unknown[] } }>(result);
  const controllerGoal = controllerType.goal.encode({ path });
  const recordPath = createCpuMeter();
  let cpuMs: number[] | undefined;
  while (cpuMs === undefined) {
    await requestGoalResult(planner, plannerGoal);
    void requestGoalResult(controller, controllerGoal);
    cpuMs = recordPath(path.poses.length);
    await sleep(REPLAN_INTERVAL_MS);
  }
  await transport.close();
  return cpuMs;
}

async function measureBaseline(): Promise<number[]> {
  // rclnodejs is an optional dependency, so its type declarations may be absent.
  const rclnodejs = createRequire(import.meta.url)('rclnodejs');
  await rclnodejs.init(rclnodejs.Context.defaultContext(), ROS_ARGUMENTS);
  const node = new rclnodejs.Node('plain');
  const planner = new rclnodejs.ActionClient(node, 'nav2_msgs/action/ComputePathToPose', 'compute_path_to_pose');
  const controller = new rclnodejs.ActionClient(node, 'nav2_msgs/action/FollowPath', 'follow_path');
  // The addon calls `execute` outside a callback scope. Without an immediate, the awaits below would never continue.
  const executeHandles = node.execute.bind(node);
  node.execute = (handles: unknown[]) => {
    setImmediate(() => {});
    executeHandles(handles);
  };
  node.spin();
  for (const client of [planner, controller]) {
    if (!(await client.waitForServer(10_000)))
      throw new Error("The simulated robot's action servers were not available within 10 s.");
  }
  const recordPath = createCpuMeter();
  let cpuMs: number[] | undefined;
  while (cpuMs === undefined) {
    const { path } = await (await planner.sendGoal({ goal: GOAL })).getResult();
    await controller.sendGoal({ path });
    cpuMs = recordPath(path.poses.length);
    await sleep(REPLAN_INTERVAL_MS);
  }
  rclnodejs.shutdown();
  return cpuMs;
}

async function main(): Promise<void> {
  const subjectCpuMs = await runWithProcess(ROBOT_COMMAND, measureSubject);
  const floorCpuMs = await runWithProcess(ROBOT_COMMAND, measureFloor);
  const baselineCpuMs = await runWithProcess(ROBOT_COMMAND, measureBaseline);
  const printClient = (title: string, meansMs: readonly number[], target = ''): void =>
    printTableRow(title, ...meansMs.map((meanMs) => `${meanMs.toFixed(1)} ms`), target);
  printTableHeader('Replanning a 1,000-pose path', 'Client', 'CPU time, paths 11 to 40', 'Paths 41 to 70', 'Target');
  printClient('bt_executor', subjectCpuMs, '3 ms');
  printClient('Floor: our transport, with no tree and no decoding', floorCpuMs);
  printClient('Plain rclnodejs objects', baselineCpuMs);
}

void main();
