import { quaternionToYaw, yawToQuaternion } from '../../src/ros/messages/geometry.ts';
import { toStamp } from '../../src/ros/messages/time.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { createNav2Fixture, formatPosition, RobotFixture } from './fixture.ts';

const INCREMENT_XML = '<Script code="count += 1"/>';
const createDriveXml = (x: number): string => `<NavigateToPose goal="{x: ${x}, y: 0}"/>`;
const createSleepXml = (durationMs: number): string => `<Sleep msec="${durationMs}"/>`;
/** Returns a tree that counts the successes of a condition that is ticked for the duration of `action`. */
const createSuccessCounterXml = (conditionXml: string, actionXml: string): string =>
  `<ReactiveSequence><ForceSuccess><Sequence>${conditionXml}${INCREMENT_XML}</Sequence></ForceSuccess>${actionXml}</ReactiveSequence>`;
/** Returns a tree that counts how often a controller runs its child for the duration of `action`. */
const createChildCounterXml = (controllerTag: string, actionXml: string): string =>
  `<PipelineSequence><${controllerTag}>${INCREMENT_XML}</${controllerTag.split(' ')[0]}>${actionXml}</PipelineSequence>`;
const createPath = (...xCoordinates: number[]) => ({
  header: { frame_id: 'map' },
  poses: xCoordinates.map((x) => ({ x, y: 0 })),
});

describe('controllers and timers', () => {
  test.each([
    ['RateController', createChildCounterXml('RateController hz="2"', createSleepXml(2200)), 5],
    ['RateController, by default', createChildCounterXml('RateController', createSleepXml(1020)), 11],
    ['DistanceController', createChildCounterXml('DistanceController distance="0.95"', createDriveXml(3.5)), 4],
    ['SpeedController, at rest', createChildCounterXml('SpeedController', createSleepXml(12_000)), 3],
    [
      'SpeedController, at half speed',
      createChildCounterXml('SpeedController min_rate="1" max_rate="3" max_speed="1.9"', createDriveXml(5)),
      11,
    ],
    ['SpeedController, above its range', createChildCounterXml('SpeedController', createDriveXml(4.5)), 5],
    ['GoalUpdatedController', createChildCounterXml('GoalUpdatedController', createSleepXml(1000)), 1],
    ['TimeExpired', createSuccessCounterXml('<TimeExpired/>', createSleepXml(3500)), 3],
    ['DistanceTraveled', createSuccessCounterXml('<DistanceTraveled distance="0.95"/>', createDriveXml(3.5)), 3],
    [
      'PathExpiringTimer',
      createSuccessCounterXml('<PathExpiringTimer seconds="2" path="{unwritten}"/>', createSleepXml(5000)),
      2,
    ],
    ['GlobalUpdatedGoal', createSuccessCounterXml('<GlobalUpdatedGoal/>', createSleepXml(500)), 1],
    ['GoalUpdated', createSuccessCounterXml('<GoalUpdated/>', createSleepXml(500)), 0],
  ])('%s runs or succeeds the expected number of times', (_title, xml, expectedCount) => {
    const { status, blackboard } = createNav2Fixture({ speed: 1 }).run(xml, { count: 0 });
    expect([status, blackboard.count]).toEqual(['SUCCESS', expectedCount]);
  });

  test('outside a PipelineSequence a controller restarts after each success', () => {
    const xml = `<Repeat num_cycles="3"><RateController hz="0.1">${INCREMENT_XML}</RateController></Repeat>`;
    const { blackboard, durationMs } = createNav2Fixture(false).run(xml, { count: 0 });
    expect([blackboard.count, durationMs < 100]).toEqual([3, true]);
  });

  test('TimeExpired restarts after a tick in which it was not ticked', () => {
    const xml = `<Repeat num_cycles="3"><Sequence>${createSuccessCounterXml('<TimeExpired/>', createSleepXml(700))}${createSleepXml(700)}</Sequence></Repeat>`;
    expect(createNav2Fixture(false).run(xml, { count: 0 }).blackboard.count).toBe(0);
  });

  test.each([
    [createChildCounterXml('GoalUpdatedController', createSleepXml(900)), 3],
    [createChildCounterXml('SpeedController', createSleepXml(900)), 3],
    [createSuccessCounterXml('<GlobalUpdatedGoal/>', createSleepXml(900)), 3],
    [createSuccessCounterXml('<GoalUpdated/>', createSleepXml(900)), 2],
    [createSuccessCounterXml('<GoalUpdated goal="{other}" goals="{others}"/>', createSleepXml(900)), 0],
  ])(
    'a changed goal or list of goals is an update, and an equal goal in another notation is not: %s',
    (xml, expectedCount) => {
      const createWriteXml = (key: string, value: string): string =>
        `${createSleepXml(200)}<SetBlackboard output_key="${key}" value="${value}"/>`;
      const changesXml =
        createWriteXml('goal', '0;map;1;0;0;0;0;0;1') +
        createWriteXml('goal', '{x: 2, y: 0}') +
        createWriteXml('goals', '[{x: 2, y: 0}]');
      const treeXml = `<Parallel>${xml}<Sequence>${changesXml}</Sequence></Parallel>`;
      expect(createNav2Fixture(false).run(treeXml, { count: 0, goal: { x: 1, y: 0 } }).blackboard.count).toBe(
        expectedCount,
      );
    },
  );

  test('GoalUpdatedController runs its child again for a goal that changed while the child ran', () => {
    const childXml = `<Sequence>${createSleepXml(300)}${INCREMENT_XML}</Sequence>`;
    const changeXml = '<Delay delay_msec="100"><SetBlackboard output_key="goal" value="{x: 2, y: 0}"/></Delay>';
    const pipelineXml = `<PipelineSequence><GoalUpdatedController>${childXml}</GoalUpdatedController>${createSleepXml(2000)}</PipelineSequence>`;
    expect(
      createNav2Fixture(false).run(`<Parallel>${pipelineXml}${changeXml}</Parallel>`, { count: 0 }).blackboard.count,
    ).toBe(2);
  });
});

describe('conditions', () => {
  test.each([
    ['<IsBatteryLow min_battery="0.5"/>', 'SUCCESS'],
    ['<IsBatteryLow min_battery="0.49"/>', 'FAILURE'],
    ['<IsBatteryLow min_battery="23" is_voltage="true" battery_topic="battery_state"/>', 'SUCCESS'],
    ['<IsBatteryLow min_battery="22" is_voltage="True"/>', 'FAILURE'],
    ['<IsBatteryCharging/>', 'FAILURE'],
    [`<Sequence><DockRobot dock_id="a"/>${createSleepXml(100)}<IsBatteryCharging/></Sequence>`, 'SUCCESS'],
    ['<GoalReached goal="{x: 0.25, y: 0}"/>', 'SUCCESS'],
    ['<GoalReached goal="{x: 0.26, y: 0}"/>', 'FAILURE'],
    ['<TransformAvailable child="base_link" parent="/map"/>', 'SUCCESS'],
    ['<TransformAvailable child="laser" parent="map"/>', 'FAILURE'],
    ['<WouldAControllerRecoveryHelp error_code="{unwritten}"/>', 'FAILURE'],
    ['<AreErrorCodesPresent error_code="7" error_codes_to_check="5;7"/>', 'SUCCESS'],
  ])('%s is %s', (xml, status) => {
    const result = createNav2Fixture({ battery: 0.5 }).run(xml);
    expect(result.status).toBe(status);
    expect(result.message).not.toContain('error:');
  });

  test.each([
    ['Controller', [100, 104, 105, 106]],
    ['Planner', [200, 207, 208, 300, 307, 308]],
    ['Smoother', [500, 502, 503, 504]],
  ])('WouldA%sRecoveryHelp succeeds only for %j', (serverLabel, codes) => {
    const allCodes = [0, 100, 200, 300, 500].flatMap((firstCode) =>
      Array.from({ length: 10 }, (_, index) => firstCode + index),
    );
    const conditionXml = `<WouldA${serverLabel}RecoveryHelp error_code="{code}" _onSuccess="count += 1; sum += code"/>`;
    const xml = `<Loop queue="{all}" value="{code}"><ForceSuccess>${conditionXml}</ForceSuccess></Loop>`;
    const { blackboard } = createNav2Fixture(false).run(xml, { all: allCodes, count: 0, sum: 0 });
    expect([blackboard.count, blackboard.sum]).toEqual([codes.length, codes.reduce((sum, code) => sum + code)]);
  });

  test.each(['<IsBatteryLow min_battery="0.2"/>', '<IsBatteryCharging/>'])(
    '%s stops the run without data',
    (nodeXml) => {
      const { status, message } = createNav2Fixture({ faults: ['silent_battery'] }).run(
        `<ForceSuccess>${nodeXml}</ForceSuccess>`,
      );
      expect(status).toBe('FAILURE');
      expect(message).toContain('no message received on /battery_status');
    },
  );

  test('GoalReached follows the goal_reached_tol parameter', () => {
    expect(createNav2Fixture({}, { goal_reached_tol: 1 }).run('<GoalReached goal="{x: 1, y: 0}"/>').status).toBe(
      'SUCCESS',
    );
  });
});

describe('the robot’s pose', () => {
  const createTransform = (parentFrame: string, childFrame: string, x: number, y: number, yaw = 0) => ({
    header: { frame_id: parentFrame },
    child_frame_id: childFrame,
    transform: { translation: { x, y }, rotation: yawToQuaternion(yaw) },
  });
  function createFixtureWithTransforms(transforms: object[], options = {}) {
    const fixture = createNav2Fixture(false, options);
    fixture.testNetwork.createPublisher('/tf_static', 'tf2_msgs/msg/TFMessage', LATCHED).publish({ transforms });
    return fixture;
  }

  test.each([
    ['map', 10, 2],
    ['dock', -2, -7],
    ['base_link', 0, 0],
  ])('is found in the frame %s, through rotated frames', (frame, x, y) => {
    const frames = [
      createTransform('map', 'odom', 10, 0, Math.PI / 2),
      createTransform('odom', 'base_link', 2, 0),
      createTransform('map', 'dock', 3, 4, Math.PI / 2),
    ];
    const { run } = createFixtureWithTransforms(frames, { goal_reached_tol: 0.001 });
    expect(run(`<GoalReached goal="{x: ${x}, y: ${y}, frame: ${frame}}"/>`).status).toBe('SUCCESS');
  });

  test.each([
    ['no frames', []],
    ['a cycle of frames', [createTransform('odom', 'base_link', 0, 0), createTransform('base_link', 'odom', 0, 0)]],
    ['a transform with NaN', [createTransform('map', 'base_link', NaN, 0)]],
  ])('is missing with %s, which fails each node that needs it', (_title, frames) => {
    const nodes = [
      '<GoalReached goal="{x: 0, y: 0}" if_no_data="FAILURE"/>',
      '<DistanceTraveled if_no_data="FAILURE"/>',
      '<IsGoalNearby path="{header: {frame_id: map}, poses: [{x: 0, y: 0}]}"/>',
      '<GetCurrentPose/>',
      '<DistanceController><AlwaysSuccess/></DistanceController>',
      '<RemovePassedGoals input_goals="[{x: 0, y: 0}]"/>',
    ];
    const { failures } = createFixtureWithTransforms(frames).run(`<Fallback>${nodes.join('')}</Fallback>`);
    const message = 'there is no transform from "map" to "base_link"';
    expect(failures).toMatchObject(nodes.map(() => ({ reason: 'no data', message })));
  });

  test.each([
    'GoalReached goal="{x: 0, y: 0}"',
    'DistanceTraveled',
    'ArePosesNear ref_pose="{x: 0, y: 0}" target_pose="{x: 0, y: 0, frame: base_link}"',
  ])('is not false while it is missing: %s stops the run, unless if_no_data is set', (element) => {
    const { run } = createFixtureWithTransforms([]);
    expect(run(`<Inverter><${element}/></Inverter>`)).toMatchObject({
      status: 'FAILURE',
      message: expect.stringMatching(/no transform from "map" to "base_link".*set if_no_data/),
    });
    expect(run(`<${element} if_no_data="SUCCESS"/>`).status).toBe('SUCCESS');
  });

  test('is stale after transform_staleness_threshold', () => {
    const { testNetwork, sendGoal, waitForResult } = createNav2Fixture(false, { transform_staleness_threshold: 0.5 });
    const transforms = testNetwork.createPublisher('/tf', 'tf2_msgs/msg/TFMessage');
    const goal = sendGoal('<KeepRunningUntilFailure><GetCurrentPose/></KeepRunningUntilFailure>');
    testNetwork.advance(2000);
    transforms.publish({ transforms: [createTransform('map', 'base_link', 0, 0)] });
    const { message, durationMs } = waitForResult(goal);
    expect(message).toContain('older than transform_staleness_threshold (0.5 s)');
    expect(durationMs).toBeLessThan(1000);
  });

  test('includes the orientation, and is used to compare and concatenate in different frames', () => {
    const { run } = createFixtureWithTransforms([
      createTransform('map', 'odom', 10, 0, Math.PI / 2),
      createTransform('odom', 'base_link', 2, 0, 0.5),
    ]);
    const paths = { first: createPath(1), second: { header: { frame_id: 'odom' }, poses: [{ x: 3, y: 0 }] } };
    const concatenation = 'ConcatenatePaths input_path1="{first}" input_path2="{second}" output_path="{path}"';
    const { status, blackboard } = run(
      `<Sequence>
        <GetCurrentPose current_pose="{pose}"/>
        <ArePosesNear ref_pose="{pose}" target_pose="{x: 2, y: 0, frame: odom}" tolerance="0.001"/>
        <Inverter><${concatenation}/></Inverter>
        <${concatenation} allow_frame_transform="true"/>
      </Sequence>`,
      paths,
    );
    expect([status, blackboard.path.poses.map(formatPosition)]).toEqual(['SUCCESS', ['1, 0', '10, 3']]);
    expect(quaternionToYaw(blackboard.pose.pose.orientation)).toBeCloseTo(Math.PI / 2 + 0.5);
  });

  test('uses the frames in a node’s ports', () => {
    const { run } = createFixtureWithTransforms([createTransform('world', 'body', 0, 0)]);
    const xml =
      '<DistanceController global_frame="world" robot_base_frame="body"><AlwaysSuccess/></DistanceController>';
    expect(run(xml)).toMatchObject({ status: 'SUCCESS', failures: [] });
  });

  test('comes from the namespace’s own tf where there is one, and otherwise from /tf', () => {
    const { testNetwork, run } = createFixtureWithTransforms([createTransform('map', 'base_link', 5, 5)], {
      namespace: '/robot1',
    });
    expect(run('<GoalReached goal="{x: 5, y: 5}"/>').status).toBe('SUCCESS');
    new RobotFixture(testNetwork, {}, '/robot1').getPosition();
    expect(run('<GoalReached goal="{x: 0, y: 0}"/>').status).toBe('SUCCESS');
  });
});

describe('paths and goals', () => {
  test.each([
    [[0, 0.3, 2, 0.1], '2, 0 | 0.1, 0'],
    [[0, 0.1], '0.1, 0'],
    [[], ''],
  ])('RemovePassedGoals of %j outputs %s', (xCoordinates, expected) => {
    const goals = xCoordinates.map((x) => ({ x, y: 0 }));
    const { blackboard } = createNav2Fixture().run(
      '<RemovePassedGoals input_goals="{goals}" output_goals="{goals}"/>',
      { goals },
    );
    expect(blackboard.goals.map(formatPosition).join(' | ')).toBe(expected);
  });

  test.each([
    [[3, 2, 1, 0.5, 0], [3, 2, 1], Math.PI],
    [[0, 0.2, 0.4], [0, 0.2], 0],
    [[], [], undefined],
  ])('TruncatePath of %j outputs %j, facing the goal', (xCoordinates, expected, yaw) => {
    const xml = '<TruncatePath input_path="{path}" output_path="{truncated}"/>';
    const { poses } = createNav2Fixture(false).run(xml, { path: createPath(...xCoordinates) }).blackboard.truncated;
    expect(poses.map(({ pose }) => pose.position.x)).toEqual(expected);
    expect(poses.at(-1) && quaternionToYaw(poses.at(-1).pose.orientation)).toBe(yaw);
  });

  test.each([
    ['a much longer path near the goal', [1, 0], [1, 4, 0], 1],
    ['a slightly longer one', [1, 0], [1, 1.2, 0], 0],
    ['a longer one far from the goal', [4, 0], [4, 20, 0], 0],
    ['a path to another goal', [1, 0], [1, 4, 9], 0],
  ])('PathLongerOnApproach, given %s', (_title, firstPath, secondPath, expectedCount) => {
    const nodeXml = `<PathLongerOnApproach path="{path}"><Sequence>${createSleepXml(200)}${INCREMENT_XML}</Sequence></PathLongerOnApproach>`;
    const xml = `<Loop queue="{paths}" value="{path}">${nodeXml}</Loop>`;
    const paths = [firstPath, secondPath, secondPath].map((xCoordinates) => createPath(...xCoordinates));
    expect(createNav2Fixture(false).run(xml, { paths, count: 0 })).toMatchObject({
      status: 'SUCCESS',
      blackboard: { count: expectedCount },
    });
  });

  test('GoalUpdater outputs a later pose from its topic, but not one from before the run or the goal', () => {
    const { testNetwork, sendGoal, waitForResult } = createNav2Fixture(false, { on_new_goal: 'update' });
    const updates = testNetwork.createPublisher('goal_update', 'geometry_msgs/msg/PoseStamped');
    const xml = `<GoalUpdater input_goal="{goal}" output_goal="{out}">${createSleepXml(300)}</GoalUpdater>`;
    const publishUpdate = (): void => {
      testNetwork.advance(100);
      updates.publish({ header: { stamp: toStamp(testNetwork.clock.now()) }, pose: { x: 9, y: 9 } });
      testNetwork.advance(100);
    };
    const getOutputGoal = (goal: unknown, onRunStarted = (): unknown => undefined): string => {
      const runningGoal = sendGoal(xml, { goal });
      return formatPosition(waitForResult((onRunStarted() as typeof runningGoal) ?? runningGoal).blackboard.out);
    };
    const goal = { x: 1, y: 0 };
    expect(getOutputGoal(goal, publishUpdate)).toBe('9, 9');
    expect(getOutputGoal(goal)).toBe('1, 0');
    expect(getOutputGoal({ header: { stamp: { sec: 2e9 } }, pose: goal }, publishUpdate)).toBe('1, 0');
    expect(getOutputGoal(goal, () => (publishUpdate(), sendGoal(xml, { goal: { x: 2, y: 0 } })))).toBe('2, 0');
  });
});

describe.each(['Controller', 'Planner', 'Smoother', 'GoalChecker', 'ProgressChecker', 'PathHandler'])(
  '%sSelector',
  (kind) => {
    const pluginKind = kind.replace(/\B[A-Z]/, '_$&').toLowerCase();

    test('outputs its default until its topic provides a name, and fails with neither', () => {
      const { testNetwork, run } = createNav2Fixture(false);
      const xml = `<${kind}Selector default_${pluginKind}="A" selected_${pluginKind}="{name}"/>`;
      expect(run(`<${kind}Selector topic_name="other"/>`).message).toContain(
        `neither other nor default_${pluginKind} names`,
      );
      testNetwork.createPublisher(`${pluginKind}_selector`, 'std_msgs/msg/String', LATCHED).publish({ data: 'B' });
      expect(run(xml).blackboard.name).toBe('B');
      expect(createNav2Fixture(false).run(xml).blackboard.name).toBe('A');
    });
  },
);
