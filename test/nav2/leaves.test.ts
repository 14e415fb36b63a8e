import { createNav2Fixture, formatPosition } from './fixture.ts';

const createPoses = (...xCoordinates: number[]) => xCoordinates.map((x) => ({ x, y: 0 }));
const createPath = (...xCoordinates: number[]) => ({
  header: { frame_id: 'map' },
  poses: createPoses(...xCoordinates),
});
const getXCoordinates = (poses) => poses.map(({ pose }) => pose.position.x);
const OBSTACLE = { x: -2, y: 3 };

describe('paths', () => {
  test.each([
    ['distance_forward="2" distance_backward="1"', [-1, 0, 1, 2]],
    ['distance_forward="-1" distance_backward="0"', [0, 1, 2, 3]],
    ['distance_forward="0" distance_backward="0" pose="{x: 2.2, y: 1}"', [2]],
    ['distance_forward="0" distance_backward="0" max_robot_pose_search_dist="1.5"', [-2]],
  ])('TruncatePathLocal with %s outputs %j', (ports, expected) => {
    const xml = `<TruncatePathLocal input_path="{path}" output_path="{section}" ${ports}/>`;
    const { blackboard } = createNav2Fixture().run(xml, { path: createPath(-3, -2, -1, 0, 1, 2, 3) });
    expect(getXCoordinates(blackboard.section.poses)).toEqual(expected);
  });

  test('TruncatePathLocal distinguishes poses at one position by angular_distance_weight', () => {
    const path = {
      header: { frame_id: 'map' },
      poses: [
        { x: 0, y: 0 },
        { x: 1, y: 0 },
        { x: 0, y: 0, yaw: 3 },
      ],
    };
    const countPoses = (weight: number): number =>
      createNav2Fixture().run(
        `<TruncatePathLocal input_path="{path}" output_path="{path}" distance_backward="0" angular_distance_weight="${weight}"/>`,
        { path },
      ).blackboard.path.poses.length;
    expect([countPoses(0), countPoses(1)]).toEqual([1, 3]);
  });

  test.each([
    ['<IsGoalNearby path="{path}" proximity_threshold="2.1"/>', 'SUCCESS'],
    ['<IsGoalNearby path="{path}" proximity_threshold="2"/>', 'FAILURE'],
    ['<IsGoalNearby path="{unwritten}"/>', 'FAILURE'],
    ['<GetPoseFromPath path="{path}" index="-4"/>', 'SUCCESS'],
    ['<GetPoseFromPath path="{path}" index="4"/>', 'FAILURE'],
    ['<ConcatenatePaths input_path1="{unwritten}" input_path2="{unwritten}"/>', 'FAILURE'],
    ['<ConcatenatePaths input_path1="{unwritten}" input_path2="{path}"/>', 'SUCCESS'],
    ['<IsWithinPathTrackingBounds tracking_feedback="{unwritten}"/>', 'SUCCESS'],
    [
      '<IsWithinPathTrackingBounds tracking_feedback="{position_tracking_error: 0.3}" max_error_right="0.2"/>',
      'SUCCESS',
    ],
    [
      '<IsWithinPathTrackingBounds tracking_feedback="{position_tracking_error: -0.3}" max_error_right="0.2"/>',
      'FAILURE',
    ],
    [
      '<IsWithinPathTrackingBounds tracking_feedback="{heading_tracking_error: -1}" max_error_heading="0.5"/>',
      'FAILURE',
    ],
    ['<CheckPoseOccupancy pose="{x: -2, y: 3}"/>', 'SUCCESS'],
    ['<CheckPoseOccupancy pose="{x: 99, y: 3}"/>', 'FAILURE'],
    ['<CheckPoseOccupancy pose="{x: 99, y: 3}" consider_unknown_as_obstacle="true"/>', 'SUCCESS'],
    ['<RemoveInCollisionGoals input_goals="{unwritten}"/>', 'FAILURE'],
    ['<GetNextFewGoals input_goals="{unwritten}" num_goals="1"/>', 'FAILURE'],
    ['<InitialPoseReceived/>', 'FAILURE'],
    ['<Sequence><Script code="initial_pose_received := true"/><InitialPoseReceived/></Sequence>', 'SUCCESS'],
    ['<AssistedTeleop time_allowance="0.2"/>', 'SUCCESS'],
    ['<AssistedTeleop time_allowance="0.2" is_recovery="true"/>', 'FAILURE'],
    [
      '<ClearCostmapAroundPose pose="{x: 0, y: 0}" plugins="a;b" service_name="local_costmap/clear_around_pose_local_costmap"/>',
      'SUCCESS',
    ],
    ['<WouldARouteRecoveryHelp error_code="405"/>', 'SUCCESS'],
  ])('%s is %s', (xml, status) => {
    const result = createNav2Fixture().run(xml, { path: createPath(-1, 0, 1, 2) });
    expect([result.status, result.message.includes('error:')]).toEqual([status, false]);
  });

  test('ValidatePath outputs the poses that are in collision', () => {
    const xml = '<ValidatePath path="{path}" collision_poses="{poses}"/>';
    const { status, blackboard } = createNav2Fixture({ faults: ['detour'] }).run(xml, { path: createPath(0, 1, 2) });
    expect([status, getXCoordinates(blackboard.poses)]).toEqual(['FAILURE', [1]]);
  });

  test('FollowPath outputs the tracking feedback while it runs, and clears it at the end', () => {
    const followXml = '<FollowPath path="{path}" tracking_feedback="{tracking}"/>';
    const xml = `<Parallel>${followXml}<Delay delay_msec="500"><Script code="sample := tracking"/></Delay></Parallel>`;
    const { sample, tracking: trackingFeedback } = createNav2Fixture().run(xml, { path: createPath(0, 4) }).blackboard;
    expect([Math.round(sample.distance_to_goal), trackingFeedback.distance_to_goal]).toEqual([3, 0]);
  });
});

describe('lists of goals', () => {
  test('passed and obstructed goals are removed, and their waypoints are marked', () => {
    const goals = [{ x: 0, y: 0 }, OBSTACLE, { x: 2, y: 0 }];
    const ports =
      'input_goals="{goals}" output_goals="{goals}" input_waypoint_statuses="{statuses}" output_waypoint_statuses="{statuses}"';
    const { blackboard } = createNav2Fixture().run(
      `<Sequence><RemovePassedGoals ${ports}/><RemoveInCollisionGoals ${ports}/></Sequence>`,
      {
        goals: { goals },
        statuses: goals.map((waypoint_pose) => ({ waypoint_pose })),
      },
    );
    expect(getXCoordinates(blackboard.goals.goals)).toEqual([2]);
    expect(blackboard.statuses.map(({ waypoint_status }) => waypoint_status)).toEqual([1, 2, 0]);
  });

  test('a route becomes a list of goals', () => {
    const xml = `<Sequence>
      <ComputeRoute use_poses="true" goal="{goal}" route="{route}"/>
      <ExtractRouteNodesAsGoals route="{route}" goals="{goals}"/>
      <AppendGoalPoseToGoals input_goals="{goals}" goal_pose="{goal}" output_goals="{goals}"/>
      <GetNextFewGoals input_goals="{goals}" num_goals="2" output_goals="{next_goals}"/>
    </Sequence>`;
    const { goals, next_goals } = createNav2Fixture().run(xml, { goal: { x: 1.2, y: 1.2 } }).blackboard;
    expect(goals.map(formatPosition)).toEqual(['0.5, 0.5', '1.5, 0.5', '1.5, 1.5', '1.2, 1.2']);
    expect(next_goals).toEqual(goals.slice(0, 2));
  });

  test('ComputeAndTrackRoute outputs the path to follow, and succeeds when the robot has arrived', () => {
    const trackRouteXml =
      '<ComputeAndTrackRoute start_id="5050" goal_id="5052" path="{path}" execution_duration="{duration}"/>';
    const { robot, run } = createNav2Fixture();
    const { status, blackboard } = run(
      `<Parallel>${trackRouteXml}<Delay delay_msec="200"><FollowPath path="{path}"/></Delay></Parallel>`,
    );
    expect([status, robot.getPosition(), blackboard.path.poses, blackboard.duration.sec]).toEqual([
      'SUCCESS',
      '2.5, 0.5',
      [],
      1,
    ]);
  });

  test('GoalUpdater outputs a later list from goals_update', () => {
    const { testNetwork, sendGoal, waitForResult } = createNav2Fixture(false);
    const updates = testNetwork.createPublisher('goals_update', 'nav_msgs/msg/Goals');
    const goal = sendGoal('<GoalUpdater input_goals="{goals}" output_goals="{out}"><Sleep msec="300"/></GoalUpdater>', {
      goals: createPoses(1),
    });
    testNetwork.advance(100);
    updates.publish({ header: { stamp: { sec: 1 } }, goals: createPoses(7, 8) });
    expect(getXCoordinates(waitForResult(goal).blackboard.out.goals)).toEqual([7, 8]);
  });
});

describe('odometry', () => {
  test.each(['IsStopped', 'CheckStopStatus'])(
    '%s succeeds after its duration at rest, and fails during a rotation',
    (id) => {
      const { run } = createNav2Fixture();
      const { status, durationMs } = run(`<${id} duration_stopped="600"/>`);
      expect([status, Math.floor(durationMs / 200)]).toEqual(['SUCCESS', 3]);
      expect(run(`<Parallel><Spin/><Delay delay_msec="300"><${id}/></Delay></Parallel>`).message).toContain(
        'the robot is moving',
      );
    },
  );

  test.each([
    [2, 'SUCCESS'],
    [0.4, 'FAILURE'],
  ])('after a stop from %d m/s within 50 ms, IsStuck is %s', (speed, status) => {
    const waitXml =
      '<Timeout msec="3000"><RetryUntilSuccessful num_attempts="-1"><IsStuck/></RetryUntilSuccessful></Timeout>';
    expect(
      createNav2Fixture({ speed }).run(`<Parallel><NavigateToPose goal="{x: 0.8, y: 0}"/>${waitXml}</Parallel>`).status,
    ).toBe(status);
  });

  test.each(['IsStuck', 'IsStopped', 'CheckStopStatus'])('%s stops the run without odometry', (id) => {
    const { status, message } = createNav2Fixture(false).run(`<ForceSuccess><${id}/></ForceSuccess>`);
    expect([status, message]).toEqual(['FAILURE', expect.stringContaining('no message received on /odom')]);
  });
});

test.each([
  ['ToggleCollisionMonitor service_name="target" enable="false"', 'nav2_msgs/srv/Toggle', { enable: false }],
  ['ReinitializeGlobalLocalization service_name="target"', 'std_srvs/srv/Empty', {}],
])('%s sends its request', (element, typeName, expectedRequest) => {
  const { testNetwork, run } = createNav2Fixture(false);
  const node = testNetwork.createNode();
  const type = node.types.getServiceType(typeName);
  const requests = [];
  node.createService('target', type, (request, sendResponse) => {
    requests.push(type.request.decode(request));
    sendResponse(type.response.encode(type.response.fields.length > 0 ? { success: true } : {}));
  });
  expect([run(`<${element}/>`).status, requests]).toEqual(['SUCCESS', [expectedRequest]]);
});

test('FollowObject sends its goal, and CancelFollowObject ends it', () => {
  const { testNetwork, run } = createNav2Fixture(false);
  const { goals } = testNetwork.startActionServer('follow_object', { type: 'nav2_msgs/action/FollowObject' });
  const { status } = run(
    '<Parallel><FollowObject max_duration="2"/><Delay delay_msec="300"><CancelFollowObject/></Delay></Parallel>',
  );
  expect([status, goals]).toMatchObject([
    'SUCCESS',
    [{ endStatus: 'canceled', request: { pose_topic: 'dynamic_pose', max_duration: { sec: 2 } } }],
  ]);
});
