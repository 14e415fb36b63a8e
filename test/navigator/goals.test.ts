import { writeFileSync } from 'node:fs';
import { fromStamp } from '../../src/ros/messages/time.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { PathProgress } from '../../src/server/navigator/path-progress.ts';
import { formatPosition } from '../nav2/fixture.ts';
import { createPose, startNavigator } from './fixture.ts';
import { createTreeFile, NAVIGATOR_TREES } from './trees.ts';

const getPlannedGoals = ({ robot }) =>
  robot.getRequests('compute_path_to_pose').map(({ request }) => formatPosition(request.goal));

describe('a goal', () => {
  test('drives to its pose, with feedback at the rate of bt_loop_duration', async () => {
    const fixture = await startNavigator({ parameters: { bt_loop_duration: 20 } });
    const { endStatus, result, feedback } = fixture.runGoal(createPose(4, 0));
    expect({ endStatus, result }).toEqual({ endStatus: 'succeeded', result: { error_code: 0, error_msg: '' } });
    expect(fixture.robot.getPosition()).toBe('4, 0');
    expect(fixture.getWarnings()).toEqual([]);
    const middle = feedback[50];
    expect(fromStamp(middle.navigation_time)).toBeCloseTo(1000, 0);
    expect(middle.current_pose.header.frame_id).toBe('map');
    expect(middle.distance_remaining).toBeCloseTo(4 - middle.current_pose.pose.position.x, 0);
    expect(fromStamp(middle.estimated_time_remaining)).toBeCloseTo((1000 * middle.distance_remaining) / 2, -1);
  });

  test('through poses counts the remaining poses', async () => {
    const fixture = await startNavigator({ robot: { speed: 1 } });
    const { endStatus, feedback } = fixture.runGoal([createPose(1, 0), createPose(2, 0), createPose(2, 2)]);
    expect(endStatus).toBe('succeeded');
    expect(fixture.robot.getPosition()).toBe('2, 2');
    expect([...new Set(feedback.map((message) => message.number_of_poses_remaining))]).toEqual([3, 2, 1]);
  });

  test('in another frame is transformed once, when it arrives', async () => {
    const fixture = await startNavigator();
    fixture.runGoal(createPose(1, 0));
    expect(fixture.runGoal(createPose(3, 0, 'base_link')).endStatus).toBe('succeeded');
    expect(fixture.robot.getPosition()).toBe('4, 0');
  });

  test('that fails has the error code, and the failure report in error_msg and in the log', async () => {
    const fixture = await startNavigator({ robot: { faults: ['no_path'] } });
    const { endStatus, result, feedback } = fixture.runGoal(createPose(4, 0));
    expect([endStatus, result.error_code, feedback.at(-1).number_of_recoveries]).toEqual(['aborted', 208, 2]);
    expect(result.error_msg).toMatch(/What ended the run:[^]*ComputePathToPose[^]*to_pose\.xml/);
    expect(fixture.logs).toContain(`error: ${result.error_msg}`);
  });

  test("has the code of the failure that ended it, and the controller's earlier code starts no recovery", async () => {
    const fixture = await startNavigator({ robot: { faults: ['blocked'] } });
    const planner = fixture.testNetwork.startActionServer('planner', {
      type: 'nav2_msgs/action/ComputePathToPose',
      durationMs: 10,
      result: { path: { header: { frame_id: 'map' }, poses: [createPose(0, 0), createPose(4, 0)] } },
    });
    const path = fixture.getPath('to_pose.xml');
    writeFileSync(path, NAVIGATOR_TREES['to_pose.xml'].replace('<ComputePathToPose', '$& server_name="planner"'));
    const goal = fixture.sendGoal(createPose(4, 0));
    fixture.testNetwork.advanceUntil(() => fixture.robot.getRequests('spin').length > 0);
    Object.assign(planner.options, { endStatus: 'aborted', result: { error_code: 204 } });
    expect(fixture.waitForResult(goal).result.error_code).toBe(204);
    expect(fixture.robot.getRequests('spin')).toHaveLength(1);
  });

  test('that is cancelled during a recovery has no error code, and the recovery has stopped by its result', async () => {
    const fixture = await startNavigator({ robot: { faults: ['no_path'] } });
    const goal = fixture.sendGoal(createPose(4, 0));
    fixture.testNetwork.advance(100);
    goal.cancel();
    expect(fixture.waitForResult(goal)).toMatchObject({ endStatus: 'canceled', result: { error_code: 0 } });
    expect(fixture.robot.getRequests('spin').map(({ endStatus }) => endStatus)).toEqual(['canceled']);
  });

  test("succeeds although its server responds later than Nav2's default_server_timeout", async () => {
    const fixture = await startNavigator({ parameters: { default_server_timeout: 20 } });
    fixture.testNetwork.delayGoals('/compute_path_to_pose', 300);
    expect(fixture.runGoal(createPose(1, 0)).endStatus).toBe('succeeded');
  });

  test.each([
    ['an unknown frame', createPose(1, 0, 'mop'), '', /cannot be transformed to "map": there is no transform/],
    ['an empty frame', createPose(1, 0, ''), '', /its frame_id is empty/],
    ['an unknown frame in its second pose', [createPose(1, 0), createPose(1, 0, 'mop')], '', /The pose at index 1/],
    ['no poses', [], '', /The goal has no poses/],
    ['a missing tree file', createPose(1, 0), '/missing.xml', /missing\.xml/],
    ['an unknown tree ID', createPose(1, 0), 'ToPos', /Did you mean "ToPose"/],
  ])('with %s is aborted with the cause, and sends no request', async (_, target, treeName, messagePattern) => {
    const fixture = await startNavigator();
    const { endStatus, result } = fixture.runGoal(target, treeName);
    expect([endStatus, fixture.robot.requests]).toEqual(['aborted', []]);
    expect(result.error_msg).toMatch(messagePattern);
  });

  test("is aborted if the robot's pose is unknown", async () => {
    const fixture = await startNavigator({ parameters: { robot_base_frame: 'base' } });
    expect(fixture.runGoal(createPose(1, 0)).result.error_msg).toMatch(/The robot's pose is unknown.*"base"/);
  });

  test('waits for a transform for transform_tolerance', async () => {
    const fixture = await startNavigator({ parameters: { transform_tolerance: 0.5 } });
    const goal = fixture.sendGoal(createPose(1, 0, 'dock'));
    fixture.testNetwork.advance(300);
    fixture.testNetwork.createPublisher('/tf_static', 'tf2_msgs/msg/TFMessage', LATCHED).publish({
      transforms: [{ header: { frame_id: 'map' }, child_frame_id: 'dock', transform: { translation: { y: 2 } } }],
    });
    expect(fixture.waitForResult(goal).endStatus).toBe('succeeded');
    expect(fixture.robot.getPosition()).toBe('1, 2');
  });

  test("inherits the entries of the action's previous goal", async () => {
    const files = {
      'write.xml': createTreeFile('Write', '<Script code="visits := 1"/>'),
      'read.xml': createTreeFile('Read', '<ScriptCondition code="visits == 1"/>'),
    };
    const fixture = await startNavigator({ files });
    expect(['Write', 'Read'].map((id) => fixture.runGoal(createPose(1, 0), id).endStatus)).toEqual([
      'succeeded',
      'succeeded',
    ]);
  });
});

describe('a goal that arrives during a run', () => {
  async function startDriving(options = {}) {
    const fixture = await startNavigator(options);
    const firstGoal = fixture.sendGoal(createPose(6, 0));
    fixture.testNetwork.advance(500);
    return { fixture, firstGoal };
  }

  test.each(['', 'ToPose'])('takes over the same tree, named "%s", without stopping the robot', async (treeName) => {
    const { fixture, firstGoal } = await startDriving();
    const { endStatus, feedback } = fixture.runGoal(createPose(3, 3), treeName);
    expect([firstGoal.endStatus, firstGoal.result.error_code, endStatus]).toEqual(['aborted', 0, 'succeeded']);
    expect(fromStamp(feedback[0].navigation_time)).toBeLessThanOrEqual(10);
    expect(fixture.robot.getPosition()).toBe('3, 3');
    expect(fixture.robot.getRequests('follow_path').map((goal) => goal.endStatus)).not.toContain('canceled');
  });

  test('does not succeed at the previous destination, if the robot arrives there before the next plan', async () => {
    const fixture = await startNavigator();
    fixture.sendGoal(createPose(1, 0));
    fixture.testNetwork.advance(200);
    expect(fixture.runGoal(createPose(1, 1)).endStatus).toBe('succeeded');
    expect(getPlannedGoals(fixture)).toEqual(['1, 0', '1, 1']);
    expect(fixture.robot.getPosition()).toBe('1, 1');
  });

  test('interrupts a recovery', async () => {
    const { fixture } = await startDriving({ robot: { faults: ['no_path'] } });
    fixture.robot.setFault('no_path', false);
    expect(fixture.runGoal(createPose(1, 0)).endStatus).toBe('succeeded');
    expect(fixture.robot.getRequests('spin').at(-1).endStatus).toBe('canceled');
  });

  test.each([
    ['another tree', createPose(1, 1), 'Other', /cannot preempt the running goal/],
    ['the other action', [createPose(1, 1)], '', /navigate_to_pose is running.*allow_navigator_preemption/],
    ['an unknown frame', createPose(1, 1, 'mop'), '', /cannot be transformed/],
  ])('with %s is aborted, and the running goal continues', async (_, target, treeName, messagePattern) => {
    const files = { 'other.xml': createTreeFile('Other', '<AlwaysSuccess/>') };
    const { fixture, firstGoal } = await startDriving({ files });
    const { endStatus, result } = fixture.runGoal(target, treeName);
    expect([endStatus, fixture.waitForResult(firstGoal).endStatus]).toEqual(['aborted', 'succeeded']);
    expect(result.error_msg).toMatch(messagePattern);
    expect(fixture.robot.getPosition()).toBe('6, 0');
  });

  test('on the other action preempts it under allow_navigator_preemption', async () => {
    const { fixture, firstGoal } = await startDriving({ parameters: { allow_navigator_preemption: true } });
    expect([fixture.runGoal([createPose(1, 1)]).endStatus, firstGoal.endStatus]).toEqual(['succeeded', 'aborted']);
    expect(fixture.robot.getPosition()).toBe('1, 1');
  });

  test('aborts a goal that still waits for its transform', async () => {
    const { fixture } = await startDriving({ parameters: { transform_tolerance: 5 } });
    const waitingGoal = fixture.sendGoal(createPose(1, 1, 'dock'));
    fixture.testNetwork.advance(50);
    expect(fixture.runGoal(createPose(2, 2)).endStatus).toBe('succeeded');
    expect(waitingGoal.result.error_msg).toBe('A newer goal arrived before the tree started.');
  });
});

test('a message on goal_pose is a goal of navigate_to_pose', async () => {
  const fixture = await startNavigator();
  const { testNetwork } = fixture;
  const statuses = testNetwork.recordMessages('/navigate_to_pose/_action/status', 'action_msgs/msg/GoalStatusArray');
  testNetwork.createPublisher('/goal_pose', 'geometry_msgs/msg/PoseStamped').publish(createPose(2, 1));
  testNetwork.advance(3000);
  expect(fixture.robot.getPosition()).toBe('2, 1');
  expect(statuses.some(({ status_list }) => status_list.length === 1)).toBe(true);
});

test('behavior_tree_log and ~/status show the run', async () => {
  const files = { 'wait.xml': createTreeFile('Waiting', '<Sequence name="Root"><Wait wait_duration="1"/></Sequence>') };
  const fixture = await startNavigator({ files });
  const logs = fixture.testNetwork.recordMessages('/behavior_tree_log', 'nav2_msgs/msg/BehaviorTreeLog');
  const statuses = fixture.testNetwork.recordMessages('/bt_navigator/status', 'bt_executor/msg/TreeStatus');
  fixture.runGoal(createPose(1, 0), 'Waiting');
  const formatChange = (change) =>
    `${change.uid} ${change.node_name} ${change.previous_status} ${change.current_status}`;
  expect(logs.map(({ event_log }) => event_log.map(formatChange))).toEqual([
    ['2 Wait IDLE RUNNING', '1 Root IDLE RUNNING'],
    ['2 Wait RUNNING SUCCESS', '1 Root RUNNING SUCCESS'],
  ]);
  expect(statuses.at(-1).status).toBe('SUCCESS');
});

test('the remaining distance decreases along a path that returns to its start, with segments longer than the window', () => {
  const points = [0, 5, 10, 5, 0].map((x) => ({ x, y: 0 }));
  const progress = new PathProgress({ poses: points.map((position) => ({ pose: { position } })) }, 2);
  expect(points.map((point) => progress.getRemainingDistance(point))).toEqual([20, 15, 10, 5, 0]);
});
