import { jest } from '@jest/globals';
import { createDefaultRegistry } from '../../src/library/default-registry.ts';
import { Registry } from '../../src/loader/registry.ts';
import { registerNav2Nodes } from '../../src/nav2/registration.ts';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import {
  checkFiles,
  createFormat4Xml,
  createTempDirectory,
  createTreeXml,
  getLoadErrors,
  types,
} from '../support/trees.ts';
import { createNav2Fixture } from './fixture.ts';

const GOAL_POSE = '{x: 1, y: 0}';
const createPose = (x: number, y: number) => ({ header: { frame_id: 'map' }, pose: { position: { x, y } } });
const createDuration = (sec: number, nanosec = 0) => ({ sec, nanosec });
const createSequenceXml = (...nodes: string[]): string => `<Sequence>${nodes.join('')}</Sequence>`;
const PLAN_XML = `<ComputePathToPose goal="${GOAL_POSE}" path="{path}"/>`;

describe('the request of each node', () => {
  test.each([
    [`<NavigateToPose goal="${GOAL_POSE}"/>`, 'navigate_to_pose', { pose: createPose(1, 0), behavior_tree: '' }],
    [
      '<NavigateToPose goal="0;map;1;0;0;0;0;0;1" behavior_tree="a.xml"/>',
      'navigate_to_pose',
      { pose: createPose(1, 0), behavior_tree: 'a.xml' },
    ],
    [
      `<NavigateThroughPoses goals="[${GOAL_POSE}, {x: 1, y: 1}]"/>`,
      'navigate_through_poses',
      { poses: [createPose(1, 0), createPose(1, 1)] },
    ],
    [
      `<FollowWaypoints poses="[${GOAL_POSE}]"/>`,
      'follow_waypoints',
      { poses: [createPose(1, 0)], number_of_loops: 0 },
    ],
    ['<Spin/>', 'spin', { target_yaw: Math.fround(1.57), time_allowance: createDuration(10) }],
    ['<Spin spin_dist="-1" time_allowance="2.5"/>', 'spin', { target_yaw: -1, time_allowance: createDuration(2, 5e8) }],
    ['<BackUp/>', 'backup', { target: { x: 0.15 }, speed: Math.fround(0.025), time_allowance: createDuration(10) }],
    ['<DriveOnHeading/>', 'drive_on_heading', { target: { x: 0.15 }, speed: Math.fround(0.025) }],
    ['<Wait/>', 'wait', { time: createDuration(1) }],
    ['<Wait wait_duration="-2"/>', 'wait', { time: createDuration(2) }],
    [
      '<DockRobot dock_id="a"/>',
      'dock_robot',
      { use_dock_id: true, dock_id: 'a', max_staging_time: 1000, navigate_to_staging_pose: true },
    ],
    [
      '<DockRobot use_dock_id="false" dock_pose="{x: 0, y: 1}" dock_type="t"/>',
      'dock_robot',
      { use_dock_id: false, dock_pose: createPose(0, 1), dock_type: 't' },
    ],
    ['<UndockRobot/>', 'undock_robot', { dock_type: '', max_undocking_time: 30 }],
    [PLAN_XML, 'compute_path_to_pose', { goal: createPose(1, 0), use_start: false, planner_id: '' }],
    [
      `<ComputePathToPose goal="${GOAL_POSE}" start="{x: 0, y: 2}" planner_id="P"/>`,
      'compute_path_to_pose',
      { start: createPose(0, 2), use_start: true, planner_id: 'P' },
    ],
    [
      `<ComputePathToPose goal="${GOAL_POSE}" start="{x: 0, y: 2}" use_start="false"/>`,
      'compute_path_to_pose',
      { use_start: false },
    ],
    [
      `<ComputePathToPose goal="${GOAL_POSE}" start="{unset}" use_start="true"/>`,
      'compute_path_to_pose',
      { use_start: false },
    ],
    [
      `<ComputePathThroughPoses goals="[${GOAL_POSE}]" start="{x: 0, y: 2}"/>`,
      'compute_path_through_poses',
      { goals: [createPose(1, 0)], use_start: true },
    ],
    [
      `<ComputePathToPose goal="${GOAL_POSE}" server_name="rrt/compute_path_to_pose"/>`,
      'rrt/compute_path_to_pose',
      { goal: createPose(1, 0) },
    ],
    [
      '<ClearCostmapAroundRobot service_name="local_costmap/clear_around_local_costmap"/>',
      'local_costmap/clear_around_local_costmap',
      { reset_distance: 1 },
    ],
    [
      '<ClearCostmapExceptRegion service_name="local_costmap/clear_except_local_costmap" reset_distance="2"/>',
      'local_costmap/clear_except_local_costmap',
      { reset_distance: 2 },
    ],
  ])('%s', (xml, name, request) => {
    const { robot, run } = createNav2Fixture();
    expect(run(xml).status).toBe('SUCCESS');
    expect(robot.requests).toMatchObject([{ name, request }]);
  });
});

describe('the failure of each node', () => {
  const POSE_WITHOUT_FRAME = '{pose: {position: {x: 1}}}';
  test.each([
    [`NavigateToPose goal="${POSE_WITHOUT_FRAME}"`, '', 0, 'the pose has no frame'],
    [`NavigateToPose goal="${GOAL_POSE}"`, 'no_path', 0, 'no path was found'],
    ['NavigateThroughPoses goals=""', '', 0, 'no pose was given'],
    [`ComputePathToPose goal="${POSE_WITHOUT_FRAME}"`, '', 202, 'the pose has no frame'],
    ['ComputePathToPose goal="{x: 1, y: 0, frame: moon}"', '', 202, 'the frame "moon" is not known'],
    [`ComputePathToPose goal="${GOAL_POSE}"`, 'no_path', 208, 'no path was found'],
    ['ComputePathThroughPoses goals=""', '', 309, 'no pose was given'],
    ['FollowPath path="{unset}"', '', 103, 'the path is empty'],
    ['SmoothPath unsmoothed_path="{unset}"', '', 505, 'the path is empty'],
    [`FollowWaypoints poses="[${GOAL_POSE}, {x: 99, y: 0}]"`, '', 600, 'missed 1 waypoint (zero-based index: 1)'],
    ['Spin', 'stuck', 703, 'the robot is stuck'],
    ['BackUp backup_dist="1"', '', 711, 'the motion timed out (time_allowance = 10 s)'],
    ['DriveOnHeading speed="-1"', '', 724, 'differ in sign'],
    ['DockRobot', '', 901, 'use_dock_id is true, but dock_id is empty'],
    ['DockRobot dock_id="a"', 'blocked', 903, 'the path is blocked'],
    ['DockRobot dock_id="a"', 'no_dock', 904, 'no dock was detected'],
    ['UndockRobot', 'stuck', 905, 'the robot is stuck'],
  ])('%s %s: code %d', (nodeXml, fault, code, expectedMessage) => {
    const { status, message, blackboard } = createNav2Fixture({ faults: fault }).run(
      `<${nodeXml} error_code_id="{code}"/>`,
    );
    expect([status, blackboard.code]).toEqual(['FAILURE', code]);
    expect(message).toContain(expectedMessage);
  });

  test('a rejected goal has no code', () => {
    const { blackboard } = createNav2Fixture({ faults: ['rejecting'] }).run(
      '<Spin error_code_id="{code}" error="{error}"/>',
    );
    expect(blackboard).toMatchObject({ error: { reason: 'rejected' } });
    expect(blackboard).not.toHaveProperty('code');
  });

  test('the failure for an unset goal names its key', () => {
    expect(createNav2Fixture().run('<ComputePathToPose goal="{goal}"/>').message).toContain(
      'the blackboard has no "goal"',
    );
  });

  test.each(['<Spin server_timeout="300"/>', '<IsPathValid path="{p}" server_timeout="300"/>'])(
    '%s has a timeout in milliseconds, which starts after one second of discovery',
    (xml) => {
      const { message, durationMs } = createNav2Fixture(false).run(xml);
      expect(message).toContain('within 0.3 s');
      expect(Math.round(durationMs / 100)).toBe(13);
    },
  );

  test('a timeout too short for discovery succeeds with a server that starts within one second', () => {
    const { testNetwork, sendGoal, waitForResult } = createNav2Fixture(false);
    const goal = sendGoal('<Spin server_timeout="10"/>');
    testNetwork.advance(400);
    testNetwork.startActionServer('spin', { type: 'nav2_msgs/action/Spin', durationMs: 100 });
    expect(waitForResult(goal).status).toBe('SUCCESS');
  });
});

describe('outputs', () => {
  test('SmoothPath outputs its duration in seconds', () => {
    const ports = 'smoothed_path="{smoothed}" smoothing_duration="{duration}" was_completed="{completed}"';
    const { robot, run } = createNav2Fixture();
    const { blackboard } = run(createSequenceXml(PLAN_XML, `<SmoothPath unsmoothed_path="{path}" ${ports}/>`));
    expect(blackboard).toMatchObject({ smoothed: blackboard.path, duration: 0.1, completed: true });
    expect(robot.getRequests('smooth_path')[0]?.request).toMatchObject({ max_smoothing_duration: createDuration(3) });
  });

  test('DockRobot reports success and retries, and feedback can be read', () => {
    const { blackboard } = createNav2Fixture().run(
      '<DockRobot dock_id="a" success="{success}" num_retries="{retry_count}" feedback="{feedback}"/>',
    );
    expect(blackboard).toMatchObject({ success: true, retry_count: 0, feedback: { state: 3 } });
  });

  test('a planner that aborts, or is halted, empties the path', () => {
    const abortedXml = '<ComputePathToPose goal="{x: 99, y: 0}" path="{path}"/>';
    const haltedXml = `<Timeout msec="100"><ComputePathToPose goal="${GOAL_POSE}" path="{path}" error_code_id="{code}" server_name="prm/compute_path_to_pose"/></Timeout>`;
    expect(createNav2Fixture().run(createSequenceXml(PLAN_XML, abortedXml)).blackboard.path.poses).toEqual([]);
    expect(createNav2Fixture().run(createSequenceXml(PLAN_XML, haltedXml), { code: 208 }).blackboard).toMatchObject({
      path: { poses: [] },
      code: 0,
    });
  });

  test('recoveries increment number_recoveries, except a Spin with is_recovery="false"', () => {
    const xml = createSequenceXml('<Spin/>', '<Spin is_recovery="false"/>', '<Wait/>', '<DriveOnHeading speed="1"/>');
    expect(createNav2Fixture().run(xml).blackboard.number_recoveries).toBe(2);
  });
});

describe('FollowPath', () => {
  const createFollowPathXml = (concurrentXml: string): string =>
    createSequenceXml(
      PLAN_XML,
      `<Parallel><FollowPath path="{path}" controller_id="{id}"/><Delay delay_msec="200">${concurrentXml}</Delay></Parallel>`,
    );

  test.each([
    ['a new controller replaces its goal', '<SetBlackboard output_key="id" value="Other"/>', ['', 'Other']],
    ['an equal path does not replace its goal', '<Script code="path := path"/>', ['']],
    ['an unset path does not replace its goal', '<UnsetBlackboard key="path"/>', ['']],
  ])('%s', (_title, concurrentXml, expectedControllerIds) => {
    const { robot, run } = createNav2Fixture();
    expect([run(createFollowPathXml(concurrentXml)).status, robot.getPosition()]).toEqual(['SUCCESS', '1, 0']);
    expect(robot.getRequests('follow_path').map(({ request }) => request.controller_id)).toEqual(expectedControllerIds);
  });

  test('succeeds when its own tree cancels its goal', () => {
    const { robot, run } = createNav2Fixture();
    expect(run(createFollowPathXml('<CancelControl/>')).status).toBe('SUCCESS');
    expect(robot.getRequests('follow_path').map(({ endStatus }) => endStatus)).toEqual(['canceled']);
  });

  test('fails when another client cancels its goal', () => {
    const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture({ speed: 0.1 });
    const goal = sendGoal(createFollowPathXml('<CancelSpin/>'));
    testNetwork.advance(1500);
    robot.cancelAllGoals('follow_path');
    const { status, message } = waitForResult(goal);
    expect(status).toBe('FAILURE');
    expect(message).toContain('another client cancelled the goal on /follow_path');
  });
});

test.each([
  ['CancelSpin', 'spin'],
  ['CancelWait', 'wait'],
  ['CancelBackUp', 'backup'],
  ['CancelDriveOnHeading', 'drive_on_heading'],
  ['CancelAssistedTeleop', 'assisted_teleop'],
  ['CancelControl server_name="other"', 'other'],
])('%s sends a cancel request to %s, and succeeds even if the server has no goal', (nodeXml, name) => {
  const { testNetwork, run } = createNav2Fixture(false);
  expect(run(`<${nodeXml}/>`).message).toContain(`/${name}/_action/cancel_goal`);
  testNetwork.startActionServer(name);
  expect(run(`<${nodeXml}/>`).status).toBe('SUCCESS');
});

test('IsPathValid succeeds for a planned path, and fails for an unset one', () => {
  const checkXml = '<IsPathValid path="{path}"/>';
  expect(createNav2Fixture().run(createSequenceXml(PLAN_XML, checkXml)).status).toBe('SUCCESS');
  expect(createNav2Fixture().run(checkXml).message).toContain(
    'the path is not valid (is_valid = false from /is_path_valid)',
  );
});

describe('loading', () => {
  test.each([
    ['<ComputePathToPose goal="1;2;3"/>', '"1;2;3" is not a pose'],
    ['<FollowPath/>', 'FollowPath needs the port "path"'],
    ['<Spin spin_dist="far"/>', 'expected a number, found "far"'],
    ['<Spin server_timeout="0"/>', 'expected milliseconds greater than 0'],
    ['<RateController hz="0"><Wait/></RateController>', 'expected a number greater than 0'],
    ['<Wait WaitTime="3"/>', 'Is it a custom node?'],
  ])('%s is a load error', (xml, expectedMessage) => {
    expect(getLoadErrors(xml)).toEqual([expect.stringContaining(expectedMessage)]);
  });

  test('check warns of a path that nothing writes', () => {
    const diagnostics = checkFiles({ 'a.xml': createFormat4Xml(createTreeXml('A', '<FollowPath path="{pth}"/>')) });
    expect(diagnostics).toEqual([expect.stringContaining('reads "pth", which nothing writes')]);
  });

  test('a leaves-file entry overrides the Nav2 node of the same name', () => {
    const directory = createTempDirectory({
      'a.xml': createFormat4Xml(createTreeXml('A', '<Wait WaitTime="300"/>')),
      'leaves.yaml': 'Wait: {node: Sleep, msec: "{WaitTime}"}',
    });
    expect(createNav2Fixture(false, { paths: [directory] }).run('A').status).toBe('SUCCESS');
  });

  test('no ROS type is resolved before a node is used', () => {
    const typeSource = jest.fn();
    expect(createDefaultRegistry(new TypeCatalog([typeSource])).nodes.has('FollowPath')).toBe(true);
    expect(typeSource).not.toHaveBeenCalled();
  });

  test('registerNav2Nodes throws for a registry without the ROS leaves', () => {
    expect(() => registerNav2Nodes(new Registry(), types)).toThrow('a registry that has the ROS leaves');
  });
});
