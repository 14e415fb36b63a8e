import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { BASE_WORKSPACE, buildWorkspace, CACHE_DIRECTORY, getWorkspaceEnvironment } from './support/colcon.ts';
import type { GoalBehaviour } from './support/peer.ts';
import { BOOL, IS_HUMBLE, runWithFixture, type RosFixture } from './support/ros-fixture.ts';
import { waitUntil } from './support/test-process.ts';

const BUILD_TIMEOUT_MS = 900_000;
const WAREHOUSE_DIRECTORY = join(BASE_WORKSPACE, 'install/bt_executor/share/bt_executor/trees/warehouse');
const TREE_FILE = join(WAREHOUSE_DIRECTORY, 'warehouse.xml');
const KILL_COUNT = Number(process.env.KILLS ?? 5);
const BATTERY_STATE = 'sensor_msgs/msg/BatteryState';
const [PICK, PLACE] = [1, 2];
const SUCCESS_BEHAVIOUR: GoalBehaviour = { durationSeconds: 0.1 };
const SUCCESS_FLAG_BEHAVIOUR: GoalBehaviour = { ...SUCCESS_BEHAVIOUR, result: { success: true } };

// The mission uses DockRobot, which Humble's nav2_msgs lacks.
const defineTest = IS_HUMBLE ? test.skip : test;

let environment: NodeJS.ProcessEnv;

beforeAll(() => {
  const workspace = join(CACHE_DIRECTORY, 'warehouse-interfaces');
  buildWorkspace(workspace, WAREHOUSE_DIRECTORY);
  environment = getWorkspaceEnvironment(workspace, getWorkspaceEnvironment(BASE_WORKSPACE));
}, BUILD_TIMEOUT_MS);

async function startRobot(fixture: RosFixture, liftBehaviours: GoalBehaviour[], batteryLevel: number) {
  const peer = await fixture.startPeer();
  const setBatteryLevel = (percentage: number) =>
    peer.publish('/battery_state', BATTERY_STATE, { percentage }, { rateHz: 20 });
  const setEstop = (data: boolean) => peer.publish('/estop', BOOL, { data }, { rateHz: 20 });
  peer.serveAction('/lift', liftBehaviours, 'warehouse_interfaces/action/Lift');
  peer.serveAction('/navigate_to_pose', [SUCCESS_BEHAVIOUR], 'nav2_msgs/action/NavigateToPose');
  peer.serveAction('/dock_robot', [SUCCESS_FLAG_BEHAVIOUR], 'nav2_msgs/action/DockRobot');
  peer.serveAction('/undock_robot', [SUCCESS_FLAG_BEHAVIOUR], 'nav2_msgs/action/UndockRobot');
  setBatteryLevel(batteryLevel);
  setEstop(false);
  const getLiftGoals = () => peer.getEvents('goal', '/lift').map(({ message }) => Object.values(message));
  return { peer, setBatteryLevel, setEstop, getLiftGoals };
}

function startRun(fixture: RosFixture, ordersFile: string, ...options: string[]) {
  const args = [TREE_FILE, '--payload-file', ordersFile, '--print-blackboard', ...options];
  return fixture.startProcess('bt-executor', 'run', ...args);
}

async function startMission(fixture: RosFixture, liftBehaviours: GoalBehaviour[], batteryLevel: number) {
  const robot = await startRobot(fixture, liftBehaviours, batteryLevel);
  return { ...robot, run: startRun(fixture, join(WAREHOUSE_DIRECTORY, 'orders.yaml')) };
}

defineTest(
  'the warehouse mission charges, repeats the lift goal that an emergency stop cancelled, and delivers all orders',
  () =>
    runWithFixture(async (fixture) => {
      const liftBehaviours = [SUCCESS_FLAG_BEHAVIOUR, {}, SUCCESS_FLAG_BEHAVIOUR];
      const { peer, run, setBatteryLevel, setEstop, getLiftGoals } = await startMission(fixture, liftBehaviours, 0.1);
      await peer.waitForEvent('goal', '/dock_robot');
      setBatteryLevel(0.9);
      await peer.waitForEvent('started', '/lift', 1);
      setEstop(true);
      await peer.waitForEvent('cancel', '/lift');
      setEstop(false);
      expect(await run.expectExit(0)).toContain('delivered: ["A", "B", "C"]');
      expect(peer.getEvents('goal', '/undock_robot')).toHaveLength(1);
      expect(getLiftGoals()).toEqual([
        ['A', PICK],
        ['A', PLACE],
        ['A', PLACE],
        ['B', PICK],
        ['B', PLACE],
        ['C', PICK],
        ['C', PLACE],
      ]);
    }, environment),
);

defineTest('a jammed lift fails the warehouse mission, and the report has the order and the goal', () =>
  runWithFixture(async (fixture) => {
    const jamBehaviour = { ...SUCCESS_BEHAVIOUR, result: { success: false, message: 'jammed' } };
    const { run } = await startMission(fixture, [SUCCESS_FLAG_BEHAVIOUR, jamBehaviour], 0.9);
    expect(await run.expectExit(1)).toMatch(
      /from \/lift: jammed\n +loop: Orders item 1: \{id: "A".*\n +request: \{order_id: "A", operation: 2\}/,
    );
  }, environment),
);

/**
 * The mission sends one goal at a time. A step is finished once the executor has saved its result, which precedes the
 * next goal. So after a kill, only the last goal may be sent again: it was running, or its result was in flight.
 */
defineTest(
  `the warehouse mission loses no order and repeats no finished step when it is killed ${KILL_COUNT} times`,
  () =>
    runWithFixture(async (fixture) => {
      const { peer } = await startRobot(fixture, [SUCCESS_FLAG_BEHAVIOUR], 0.9);
      // An order has four steps. The x coordinate of a destination is the index of its step.
      const orders = Array.from({ length: KILL_COUNT + 2 }, (_, index) => ({
        id: `${index}`,
        pickup: { x: 4 * index, y: 0 },
        dropoff: { x: 4 * index + 2, y: 0 },
      }));
      const ordersFile = fixture.writeFile('orders.json', JSON.stringify({ orders }));
      const checkpointFile = `${ordersFile}.checkpoint`;
      const resumeRun = () =>
        startRun(
          fixture,
          ordersFile,
          '--checkpoint',
          checkpointFile,
          ...(existsSync(checkpointFile) ? ['--resume'] : []),
        );
      const getGoalEvents = () => peer.events.filter(({ kind }) => kind === 'goal');
      const killArbitrary = fc.record({ startupPhase: fc.nat(7), delayMs: fc.nat(250) });
      const goalCountsAtKills: number[] = [];
      for (const { startupPhase, delayMs } of await fc.sample(killArbitrary, {
        seed: 1,
        numRuns: KILL_COUNT,
        unbiased: true,
      })) {
        const run = resumeRun();
        const goalCount = getGoalEvents().length;
        // One kill in eight is during start-up or the restore.
        if (startupPhase === 0) await sleep(3 * delayMs);
        else
          await waitUntil(
            () => getGoalEvents().length > goalCount,
            () => `a goal from ${run}`,
          );
        await sleep(delayMs);
        run.sendSignal('SIGKILL');
        expect(await run.waitForExit()).toBe('SIGKILL');
        goalCountsAtKills.push(getGoalEvents().length);
      }
      const expectedLine = `delivered: [${orders.map(({ id }) => `"${id}"`).join(', ')}]`;
      expect(await resumeRun().expectExit(0, 60 + KILL_COUNT)).toContain(expectedLine);
      expect(await resumeRun().expectExit(0)).toContain('has already ended');

      const goalEvents = getGoalEvents();
      const stepIndices = goalEvents.map(({ name, message }) =>
        name === '/lift'
          ? 4 * Number(message.order_id) + (message.operation === PICK ? 1 : 3)
          : (message.pose as { pose: { position: { x: number } } }).pose.position.x,
      );
      const repeatIndices = [...stepIndices.keys()].filter((index) => stepIndices[index] === stepIndices[index - 1]);
      expect(stepIndices.filter((_, index) => !repeatIndices.includes(index))).toEqual([
        ...Array(4 * orders.length).keys(),
      ]);
      const precedingKills = repeatIndices.map((index) =>
        goalCountsAtKills.findLastIndex((goalCountAtKill) => goalCountAtKill <= index),
      );
      expect(precedingKills).toEqual([...new Set(precedingKills)].filter((killIndex) => killIndex >= 0));
      const endEvents = peer.events.filter(({ kind }) => kind === 'ended');
      expect(endEvents).toHaveLength(goalEvents.length);
      const inFlightCount = endEvents.filter(({ goalStatus }) => goalStatus === 'succeeded').length - 4 * orders.length;
      console.info(
        `${repeatIndices.length} goals were sent again. ${inFlightCount} of them had succeeded, with the result not saved.`,
      );
    }, environment),
  120_000 + 15_000 * KILL_COUNT,
);
