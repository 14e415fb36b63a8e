import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkLibrary } from '../../src/analysis/check.ts';
import { createNav2Fixture, RobotFixture, TREES_DIRECTORY } from '../nav2/fixture.ts';
import { registry } from '../support/trees.ts';

const CLEAR_COSTMAP = 'global_costmap/clear_entirely_global_costmap';

test('the shipped trees pass a strict check', () => {
  const { diagnostics, fileCount } = checkLibrary({ registry, paths: [TREES_DIRECTORY], strict: true });
  expect(diagnostics).toEqual([]);
  expect(fileCount).toBeGreaterThan(8);
});

test("the Nav2 guide's tree is the one that is shipped and tested", () => {
  const guideText = readFileSync(join(TREES_DIRECTORY, '../docs/nav2.md'), 'utf8');
  const [documentedTree = ''] = /<BehaviorTree ID="DockingPatrol">[^]*?<\/BehaviorTree>/.exec(guideText) ?? [];
  const collapseWhitespace = (text: string): string => text.replace(/\s+/g, ' ');
  expect(documentedTree).not.toBe('');
  expect(collapseWhitespace(readFileSync(join(TREES_DIRECTORY, 'docking_patrol.xml'), 'utf8'))).toContain(
    collapseWhitespace(documentedTree),
  );
});

test('GoToCharger drives to the charger, unless the robot is there', () => {
  const { testNetwork, robot, run } = createNav2Fixture();
  expect(run('GoToCharger').status).toBe('SUCCESS');
  testNetwork.advance(200);
  expect(run('GoToCharger').status).toBe('SUCCESS');
  expect(robot.getRequestLog()).toEqual(['0, 1 succeeded']);
});

describe('RecoveryChain', () => {
  test('stops at the first alternative that succeeds', () => {
    const { robot, run } = createNav2Fixture();
    expect(run('RecoveryChain').status).toBe('SUCCESS');
    expect(robot.getRequestLog()).toEqual(['-2, 3 aborted', CLEAR_COSTMAP, '-2, 3 succeeded']);
  });

  test('publishes a help request and fails when all alternatives fail', () => {
    const { testNetwork, robot, run } = createNav2Fixture({ faults: ['blocked'] });
    const helpRequests = testNetwork.recordMessages('help_request', 'std_msgs/msg/String');
    expect(run('RecoveryChain', { goal: { x: 1, y: 1 } }).status).toBe('FAILURE');
    expect(robot.getRequestLog()).toEqual([
      '1, 1 aborted',
      CLEAR_COSTMAP,
      '1, 1 aborted',
      'backup',
      'spin',
      '1, 1 aborted',
    ]);
    expect(helpRequests).toEqual([{ data: 'I cannot reach my goal.' }]);
  });
});

test('NavigateBesideMonitor arrives although its monitor fails', () => {
  const { robot, run } = createNav2Fixture();
  const { status, failures } = run('NavigateBesideMonitor');
  expect(status).toBe('SUCCESS');
  expect(failures).toMatchObject([{ path: expect.stringContaining('MonitorBatteryLevel') }]);
  expect(robot.getRequestLog()).toEqual(['6, 0 succeeded']);
});

test.each([
  [6, 'FAILURE', '6, 0 canceled'],
  [2, 'SUCCESS', '2, 0 succeeded'],
])('StopOnLowBattery, with a goal %d m away, ends in %s', (x, status, expectedRequest) => {
  const { robot, run } = createNav2Fixture();
  expect(run('StopOnLowBattery', { goal: { x, y: 0 } }).status).toBe(status);
  expect(robot.getRequestLog()).toEqual([expectedRequest]);
});

test('PlannerRace follows the first path, tolerates a failed planner, and cancels the slowest planner', () => {
  const { robot, run } = createNav2Fixture();
  expect(run('PlannerRace').status).toBe('SUCCESS');
  expect(
    robot.requests
      .filter(({ endStatus }) => endStatus)
      .map(({ name, endStatus }) => `${name.split('/')[0]} ${endStatus}`),
  ).toEqual(['rrt succeeded', 'prm canceled', 'apf aborted', 'follow_path succeeded']);
  expect(robot.getPosition()).toBe('2, 1');
});

describe('Fleet', () => {
  function createFleetFixture() {
    const fixture = createNav2Fixture(false);
    const robots = ['/robot1', '/robot2'].map((namespace) => {
      fixture.testNetwork.startExecutor({ paths: [TREES_DIRECTORY], namespace });
      return new RobotFixture(fixture.testNetwork, {}, namespace);
    });
    return { ...fixture, robots };
  }

  test('runs the patrol on both robots', () => {
    const { robots, run } = createFleetFixture();
    expect(run('Fleet').status).toBe('SUCCESS');
    expect(robots.map((robot) => robot.getRequestLog().at(-1))).toEqual(['0, 0 succeeded', '0, 0 succeeded']);
  });

  test('stops both when it is cancelled', () => {
    const { testNetwork, robots, sendGoal, waitForResult } = createFleetFixture();
    const goal = sendGoal('Fleet');
    testNetwork.advance(1000);
    goal.cancel();
    expect(waitForResult(goal).status).toBe('IDLE');
    expect(robots.map((robot) => robot.getRequestLog())).toEqual([['3, 0 canceled'], ['3, 0 canceled']]);
  });
});
