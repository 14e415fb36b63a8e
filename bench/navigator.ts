// Compares `bt-executor navigator` with Nav2's bt_navigator, on Nav2's default tree and the same scripted servers.
import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { toStamp } from '../src/ros/messages/time.ts';
import { RELIABLE } from '../src/ros/transport/qos.ts';
import type { ActionClient, ServerGoal, Transport } from '../src/ros/transport/transport.ts';
import { NAV2_EXECUTABLE } from '../test/real-ros/navigator/installation.ts';
import {
  CLI_PATH,
  collectSamples,
  getMedian,
  measureCpuPercent,
  NODE_EXECUTABLE,
  printRow,
  runWithProcess,
} from './support.ts';

const ROUND_COUNT = 3;
const GOAL_COUNT = 100;
const CPU_DURATION_SECONDS = 10;
const FAILED_TO_MAKE_PROGRESS = 105;
/** Delays are random up to two tick periods, so that events have no fixed phase in Nav2's loop. */
const MAX_RANDOM_DELAY_MS = 20;
const PARAMETER_ASSIGNMENTS = [
  'autostart_node:=true',
  'wait_for_service_timeout:=10000',
  'default_server_timeout:=1000',
];
const LATENCY_NAMES = ['Goal to plan request', 'Plan to FollowPath', 'Failure to recovery', 'Cancel to stop'];

const createPose = (x: number) => ({ header: { frame_id: 'map' }, pose: { position: { x } } });
const sleepRandomDelay = (): Promise<void> => sleep(MAX_RANDOM_DELAY_MS * (1 + Math.random()));

/** The scripted servers, the robot's topics, and a client of `navigate_to_pose`. */
class Driver {
  feedbackCount = 0;
  /** Handles the next request of each server. */
  private readonly handlers = new Map<string, (goal: ServerGoal) => void>();
  private onClear: (() => void) | undefined;
  private readonly client: ActionClient;
  private readonly transport: Transport;

  constructor(transport: Transport) {
    const { types } = transport;
    this.transport = transport;
    for (const typeName of ['ComputePathToPose', 'ComputePathThroughPoses', 'FollowPath', 'Spin', 'Wait', 'BackUp']) {
      const name = typeName === 'BackUp' ? 'backup' : typeName.replace(/\B[A-Z]/g, '_$&').toLowerCase();
      const execute = (goal: ServerGoal): void => this.handlers.get(name)?.(goal);
      transport.createActionServer(name, this.getType(typeName), { execute });
    }
    const clearType = types.getServiceType('nav2_msgs/srv/ClearEntireCostmap');
    for (const scope of ['local', 'global'])
      transport.createService(`${scope}_costmap/clear_entirely_${scope}_costmap`, clearType, (_, respond) => {
        this.onClear?.();
        respond(clearType.response.encode({}));
      });
    this.client = transport.createActionClient('navigate_to_pose', this.getType('NavigateToPose'));
    this.client.onFeedback(() => this.feedbackCount++);
  }

  /** Publishes the transform and the odometry at 50 Hz until the result is disposed. */
  publishRobotState(): Disposable {
    const { transport } = this;
    const [publishTransforms, publishOdometry] = Object.entries({
      tf: 'tf2_msgs/msg/TFMessage',
      odom: 'nav_msgs/msg/Odometry',
    }).map(([topic, typeName]) => {
      const type = transport.types.getMessageType(typeName);
      const publisher = transport.createPublisher(topic, type, RELIABLE);
      return (message: object) => publisher.publish(type.encode(message));
    });
    return setInterval(() => {
      const header = { frame_id: 'map', stamp: toStamp(Date.now()) };
      publishTransforms?.({ transforms: [{ header, child_frame_id: 'base_link' }] });
      publishOdometry?.({ header, twist: { twist: { linear: { x: 0.5 } } } });
    }, 20);
  }

  /** Waits until a new navigator accepts a goal and requests a plan. */
  async waitForNavigator(): Promise<void> {
    for (let hasPlanRequest = false; !hasPlanRequest;) {
      await sleep(1000);
      this.handlers.set('compute_path_to_pose', (goal) => {
        hasPlanRequest = true;
        this.finishGoal(goal, 'aborted', 'ComputePathToPose');
      });
      if (this.client.isReady()) await this.sendGoal().completion;
    }
  }

  /** Runs one goal, and returns the latencies of `LATENCY_NAMES`. */
  async measureLatencies(): Promise<number[]> {
    const latenciesMs: number[] = [];
    /** Measures the time from `sendStimulus` until the callback that `subscribe` registers is called. */
    async function measureLatency<Value>(
      subscribe: (onEvent: (value: Value) => void) => void,
      sendStimulus: () => void,
    ) {
      await sleepRandomDelay();
      return new Promise<Value>((resolve) => {
        subscribe((value) => {
          latenciesMs.push(performance.now() - startTimeMs);
          resolve(value);
        });
        const startTimeMs = performance.now();
        sendStimulus();
      });
    }
    const subscribeToGoals = (name: string) => (onGoal: (goal: ServerGoal) => void) => this.handlers.set(name, onGoal);
    const plan = this.encodePlan(10);
    let navigation!: ReturnType<Driver['sendGoal']>;
    const planGoal = await measureLatency(
      subscribeToGoals('compute_path_to_pose'),
      () => (navigation = this.sendGoal()),
    );
    const failingGoal = await measureLatency(subscribeToGoals('follow_path'), () => planGoal.finish('succeeded', plan));
    const retriedGoal = new Promise<ServerGoal>(subscribeToGoals('follow_path'));
    await measureLatency<void>(
      (onClear) => (this.onClear = onClear),
      () => this.finishGoal(failingGoal, 'aborted', 'FollowPath', { error_code: FAILED_TO_MAKE_PROGRESS }),
    );
    const followGoal = await retriedGoal;
    await measureLatency<void>((onCancel) => followGoal.onCancel(onCancel), navigation.cancel);
    this.finishGoal(followGoal, 'canceled', 'FollowPath');
    await navigation.completion;
    return latenciesMs;
  }

  /** Returns the CPU percentage and the feedback rate in Hz, while a new 1,000-pose path is planned each second. */
  async measureFollowing(navigator: ChildProcess): Promise<number[]> {
    let followGoal: ServerGoal | undefined;
    this.handlers.set('compute_path_to_pose', (goal) => goal.finish('succeeded', this.encodePlan(1000)));
    this.handlers.set('follow_path', (goal) => {
      if (followGoal) this.finishGoal(followGoal, 'aborted', 'FollowPath');
      followGoal = goal;
      goal.onCancel(() => this.finishGoal(goal, 'canceled', 'FollowPath'));
    });
    const navigation = this.sendGoal();
    await sleep(CPU_DURATION_SECONDS * 1000);
    this.feedbackCount = 0;
    const cpuPercent = await measureCpuPercent(navigator, CPU_DURATION_SECONDS);
    const feedbackRateHz = this.feedbackCount / CPU_DURATION_SECONDS;
    navigation.cancel();
    await navigation.completion;
    return [cpuPercent, feedbackRateHz];
  }

  private getType(name: string) {
    return this.transport.types.getActionType(`nav2_msgs/action/${name}`);
  }

  private encodePlan(poseCount: number): Uint8Array {
    const poses = Array.from({ length: poseCount }, (_, index) => createPose(index * 0.05));
    const header = { frame_id: 'map', stamp: toStamp(Date.now()) };
    return this.getType('ComputePathToPose').result.encode({ path: { header, poses } });
  }

  private finishGoal(goal: ServerGoal, status: 'aborted' | 'canceled', typeName: string, result = {}): void {
    goal.finish(status, this.getType(typeName).result.encode(result));
  }

  private sendGoal() {
    const { client } = this;
    const id = crypto.randomUUID().replaceAll('-', '');
    const completion = new Promise<unknown>((resolve) =>
      client.sendGoal(id, this.getType('NavigateToPose').goal.encode({ pose: createPose(50) }), (isAccepted) =>
        isAccepted ? client.requestResult(id, resolve) : resolve(undefined),
      ),
    );
    return { completion, cancel: () => void client.cancelGoal(id) };
  }
}

function getColumnMedians(rows: readonly (readonly number[])[]): number[] {
  return (rows[0] ?? []).map((_, index) => getMedian(rows.map((row) => row[index] ?? NaN)));
}

export async function measureNavigators(transport: Transport): Promise<void> {
  if (!NAV2_EXECUTABLE) return console.log('Skipped the section "navigator": nav2_bt_navigator is not installed.');
  const driver = new Driver(transport);
  using timers = new DisposableStack();
  timers.use(driver.publishRobotState());
  const rosArgs = ['--ros-args', ...PARAMETER_ASSIGNMENTS.flatMap((parameter) => ['-p', parameter])];
  const measureNavigator = (command: string[]): Promise<number[]> =>
    runWithProcess([...command, ...rosArgs], async (navigator) => {
      await driver.waitForNavigator();
      const latenciesMs = getColumnMedians(await collectSamples(GOAL_COUNT, () => driver.measureLatencies()));
      return [...latenciesMs, ...(await driver.measureFollowing(navigator))];
    });
  const commands = [[NODE_EXECUTABLE, CLI_PATH, 'navigator'], [NAV2_EXECUTABLE]];
  const rounds = await collectSamples(ROUND_COUNT, () => Array.fromAsync(commands, measureNavigator));
  const [subject = [], baseline = []] = commands.map((_, index) =>
    getColumnMedians(rounds.map((round) => round[index] ?? [])),
  );
  const metrics = [
    ...LATENCY_NAMES.map((name) => [name, 'ms']),
    ['CPU on a 1,000-pose path', '%'],
    ['  Feedback rate', 'Hz'],
  ];
  for (const [index, [name = '', unit]] of metrics.entries()) {
    const [value = NaN, baselineValue = NaN] = [subject[index], baseline[index]];
    const comparison = `Nav2 ${baselineValue.toFixed(2)} ${unit}, ${(baselineValue / value).toFixed(1)}x`;
    printRow(name, `${value.toFixed(2)} ${unit}`, comparison);
  }
}
