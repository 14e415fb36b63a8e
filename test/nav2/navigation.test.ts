import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkLibrary } from '../../src/analysis/check.ts';
import { toStamp } from '../../src/ros/messages/time.ts';
import { registry, SHARED_DIRECTORY } from '../support/trees.ts';
import { createNav2Fixture, describeShared, NAV2_TREES_DIRECTORY } from './fixture.ts';

const DEFAULT_TREE = 'navigate_to_pose_w_replanning_and_recovery.xml';
const [CLEAR_LOCAL, CLEAR_GLOBAL] = ['local', 'global'].map(
  (scope) => `${scope}_costmap/clear_entirely_${scope}_costmap`,
);
const PLANNING_SERVERS = /compute_path|follow_path|is_path_valid/;
const goal = { x: 2, y: 1 };
const SLOW_ROBOT_PARAMETERS = { speed: 0.25 };

describe('Replanning, the shipped tree with the structure of Nav2’s', () => {
  test('replaces the controller’s goal with each new path, and the robot never stops', () => {
    const { robot, run } = createNav2Fixture(SLOW_ROBOT_PARAMETERS);
    const { status, failures } = run('Replanning', { goal });
    expect([status, failures, robot.getPosition()]).toEqual(['SUCCESS', [], '2, 1']);
    const terminalStatuses = robot.getRequests('follow_path').map(({ endStatus }) => endStatus);
    expect(terminalStatuses.length).toBeGreaterThan(10);
    expect(terminalStatuses).toEqual([...terminalStatuses.slice(1).map(() => 'aborted'), 'succeeded']);
    expect(robot.getSpeeds().map(Math.sign).join('')).toMatch(/^0*1+0*$/);
  });

  test('cancelling it stops the goal that replaced the first', () => {
    const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture(SLOW_ROBOT_PARAMETERS);
    const runningGoal = sendGoal('Replanning', { goal });
    testNetwork.advance(1400);
    runningGoal.cancel();
    expect(waitForResult(runningGoal).status).toBe('IDLE');
    expect(robot.getRequests('follow_path').map(({ endStatus }) => endStatus)).toEqual([
      'aborted',
      'aborted',
      'canceled',
    ]);
  });

  test('tries each recovery, then fails with the controller’s code', () => {
    const { robot, sendGoal, waitForResult } = createNav2Fixture({ faults: ['blocked'] });
    const { status, message, blackboard } = waitForResult(sendGoal('Replanning', { goal }));
    expect(robot.getRequestedNames(PLANNING_SERVERS)).toEqual([CLEAR_GLOBAL, 'spin', 'wait', 'backup']);
    expect([status, blackboard.controller_error, blackboard.number_recoveries]).toEqual(['FAILURE', 105, 4]);
    expect(message).toMatch(/FollowPath[^]*105/);
  });

  test('tries no recovery for a goal outside the map', () => {
    const { robot, run } = createNav2Fixture();
    const { status, blackboard } = run('Replanning', { goal: { x: 500, y: 0 } });
    expect([status, blackboard.planner_error, robot.getRequestedNames()]).toEqual([
      'FAILURE',
      204,
      ['compute_path_to_pose'],
    ]);
  });

  test('halts a recovery for an updated goal', () => {
    const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture(
      { faults: ['no_path'] },
      { on_new_goal: 'update' },
    );
    sendGoal('Replanning', { goal });
    testNetwork.advanceUntil(() => robot.getRequests('wait').length > 0);
    robot.setFault('no_path', false);
    expect(waitForResult(sendGoal('Replanning', { goal: { x: -1, y: 0 } })).status).toBe('SUCCESS');
    expect([robot.getRequests('wait')[0]?.endStatus, robot.getPosition()]).toEqual(['canceled', '-1, 0']);
  });

  test('a missing controller is detected although the path keeps changing', () => {
    const { run } = createNav2Fixture({}, { remappings: { follow_path: 'nowhere' } });
    const { status, message, durationMs } = run('Replanning', { goal });
    expect(status).toBe('FAILURE');
    expect(message).toContain('no nav2_msgs/action/FollowPath server appeared at /nowhere within 5 s');
    expect(durationMs).toBeLessThan(5500);
  });
});

describeShared('Nav2’s own trees (skipped if ../shared/trees is absent)', () => {
  const createStockTreeFixture = (robot = {}, options = {}) =>
    createNav2Fixture(robot, { paths: [NAV2_TREES_DIRECTORY], ...options });
  const SINGLE_GOAL_TREES = [
    DEFAULT_TREE,
    'nav_to_pose_with_consistent_replanning_and_if_path_becomes_invalid.xml',
    'navigate_to_pose_w_replanning_goal_patience_and_recovery.xml',
    'navigate_w_recovery_and_replanning_only_if_path_becomes_invalid.xml',
    'navigate_w_replanning_distance.xml',
    'navigate_w_replanning_only_if_goal_is_updated.xml',
    'navigate_w_replanning_only_if_path_becomes_invalid.xml',
    'navigate_w_replanning_speed.xml',
    'navigate_w_replanning_time.xml',
  ] as const;

  test('all twelve pass check with no warning', () => {
    expect(checkLibrary({ registry, paths: [NAV2_TREES_DIRECTORY] })).toEqual({
      diagnostics: [],
      fileCount: 12,
      parameters: [],
    });
    expect(readdirSync(NAV2_TREES_DIRECTORY)).toEqual(expect.arrayContaining([...SINGLE_GOAL_TREES]));
  });

  test('public trees that use Nav2’s names for their own leaves still pass with unknown nodes allowed', () => {
    const { diagnostics } = checkLibrary({
      registry,
      paths: [join(SHARED_DIRECTORY, 'trees/public')],
      allowUnknown: true,
    });
    const errors = diagnostics.filter(({ warning }) => !warning);
    expect(errors.map(({ file }) => file).filter((file) => !file.endsWith('task5.xml'))).toEqual([]);
  });

  // The drive takes 9 s and is 2.2 m long.
  test.each(SINGLE_GOAL_TREES.map((file, index) => [file, [9, 1, 9, 1, 3, 1, 1, 9, 9][index]] as const))(
    '%s arrives after planning %d times',
    (file, planCount) => {
      const { robot, run } = createStockTreeFixture(SLOW_ROBOT_PARAMETERS);
      expect([run(file, { goal }).status, robot.getPosition()]).toEqual(['SUCCESS', '2, 1']);
      expect(robot.getRequests('compute_path_to_pose')).toHaveLength(planCount as number);
      expect(robot.getRequestedNames(PLANNING_SERVERS)).toEqual([]);
    },
  );

  test.each(SINGLE_GOAL_TREES)('%s follows a goal that is updated during navigation', (file) => {
    const { testNetwork, robot, sendGoal, waitForResult } = createStockTreeFixture(SLOW_ROBOT_PARAMETERS, {
      on_new_goal: 'update',
    });
    sendGoal(file, { goal });
    testNetwork.advance(2000);
    expect([waitForResult(sendGoal(file, { goal: { x: 0, y: -2 } })).status, robot.getPosition()]).toEqual([
      'SUCCESS',
      '0, -2',
    ]);
    expect(robot.getRequests('follow_path').map(({ endStatus }) => endStatus)).not.toContain('canceled');
  });

  test('with the path blocked, the default tree clears, spins, waits and backs up, and reports the code', () => {
    const { robot, run } = createStockTreeFixture({ faults: ['blocked'] });
    const { status, message, failures } = run(DEFAULT_TREE, { goal });
    // Each attempt also clears the local costmap once.
    const clearingRequests = [CLEAR_LOCAL, CLEAR_GLOBAL];
    const recoveries = [clearingRequests, ['spin'], ['wait'], ['backup'], clearingRequests, ['spin'], []];
    expect(robot.getRequestedNames(PLANNING_SERVERS)).toEqual(
      recoveries.flatMap((recovery) => [CLEAR_LOCAL, ...recovery]),
    );
    expect(status).toBe('FAILURE');
    expect(message).toMatch(/FollowPath[^]*105/);
    expect(failures).toContainEqual(expect.objectContaining({ reason: 'aborted', error_code: 105 }));
  });

  test('the default tree arrives when the obstacle clears during a recovery', () => {
    const { testNetwork, robot, sendGoal, waitForResult } = createStockTreeFixture({ faults: ['blocked'] });
    const runningGoal = sendGoal(DEFAULT_TREE, { goal });
    testNetwork.advanceUntil(() => robot.getRequests('wait').length > 0);
    robot.setFault('blocked', false);
    expect([waitForResult(runningGoal).status, robot.getPosition(), robot.getRequests('backup')]).toEqual([
      'SUCCESS',
      '2, 1',
      [],
    ]);
  });

  test.each([SINGLE_GOAL_TREES[1], SINGLE_GOAL_TREES[3], SINGLE_GOAL_TREES[6]])(
    '%s plans again when its path becomes invalid',
    (file) => {
      const { testNetwork, robot, sendGoal, waitForResult } = createStockTreeFixture({ speed: 1 });
      const runningGoal = sendGoal(file, { goal });
      testNetwork.advance(700);
      robot.setFault('detour');
      expect([waitForResult(runningGoal).status, robot.getPosition()]).toEqual(['SUCCESS', '2, 1']);
      expect(robot.getRequests('compute_path_to_pose')).toHaveLength(2);
    },
  );

  test('the consistent-replanning tree plans again when its path is ten seconds old', () => {
    const { robot, run } = createStockTreeFixture({ speed: 0.1 });
    expect(run(SINGLE_GOAL_TREES[1], { goal }).status).toBe('SUCCESS');
    expect(robot.getRequests('compute_path_to_pose').map(({ timeMs }) => Math.round(timeMs / 10_000))).toEqual([
      0, 1, 2,
    ]);
  });

  test('the goal_patience tree stops and waits when a long detour appears near the goal', () => {
    const { testNetwork, robot, sendGoal, waitForResult } = createStockTreeFixture(SLOW_ROBOT_PARAMETERS);
    const runningGoal = sendGoal(SINGLE_GOAL_TREES[2], { goal });
    testNetwork.advance(1500);
    robot.setFault('detour');
    testNetwork.advanceUntil(() => robot.getRequests('wait').length > 0);
    expect(robot.getRequests('follow_path').at(-1)?.endStatus).toBe('canceled');
    robot.setFault('detour', false);
    expect([waitForResult(runningGoal).status, robot.getPosition()]).toEqual(['SUCCESS', '2, 1']);
    expect(robot.getRequestedNames(/compute_path|follow_path$/)).toEqual(['/follow_path/_action/cancel_goal', 'wait']);
  });

  test('the tree for several poses reaches each pose, and removes the passed ones', () => {
    const { robot, run } = createStockTreeFixture(SLOW_ROBOT_PARAMETERS);
    const goals = [goal, { x: 2, y: 3 }, { x: 0, y: 3 }];
    const { status } = run('navigate_through_poses_w_replanning_and_recovery.xml', { goals });
    expect([status, robot.getPosition()]).toEqual(['SUCCESS', '0, 3']);
    const goalCounts = robot
      .getRequests<{ goals: unknown[] }>('compute_path_through_poses')
      .map(({ request }) => request.goals.length);
    expect([...new Set(goalCounts)]).toEqual([3, 2, 1]);
  });

  test('follow_point stays a metre from a point that moves', () => {
    const { testNetwork, robot, sendGoal } = createStockTreeFixture();
    const runningGoal = sendGoal('follow_point.xml', { goal: { x: 3, y: 0 } });
    testNetwork.advance(3000);
    expect(robot.getPosition()).toBe('2, 0');
    const header = { stamp: toStamp(testNetwork.clock.now()), frame_id: 'map' };
    testNetwork
      .createPublisher('goal_update', 'geometry_msgs/msg/PoseStamped')
      .publish({ header, pose: { x: 2, y: 4 } });
    testNetwork.advance(3000);
    expect(robot.getPosition()).toBe('2, 3');
    expect(runningGoal.endStatus).toBeUndefined();
  });

  test('odometry_calibration drives three squares', () => {
    const { robot, run } = createStockTreeFixture();
    expect([run('odometry_calibration.xml').status, robot.getPosition()]).toEqual(['SUCCESS', '0, 0']);
    expect(robot.getRequestedNames()).toEqual(Array.from({ length: 12 }, () => ['drive_on_heading', 'spin']).flat());
  });
});
