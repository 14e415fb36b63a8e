import { createNav2Fixture } from '../nav2/fixture.ts';

const CLEAR_COSTMAP = 'global_costmap/clear_entirely_global_costmap';

describe('Patrol', () => {
  test('recovers from the blocked goal, charges once, and resumes at the interrupted waypoint', () => {
    const { robot, run } = createNav2Fixture();
    const { status, durationMs } = run('Patrol');
    expect(status).toBe('SUCCESS');
    expect(robot.getRequestLog()).toEqual([
      '3, 0 succeeded',
      '3, 3 succeeded',
      '-2, 3 aborted',
      CLEAR_COSTMAP,
      '-2, 3 canceled',
      '0, 1 succeeded',
      '-2, 3 succeeded',
      '0, 0 succeeded',
    ]);
    const batteryLevels = robot.getBatteryLevels();
    const minimumIndex = batteryLevels.indexOf(Math.min(...batteryLevels));
    expect(batteryLevels[minimumIndex]).toBeLessThan(0.2);
    expect(Math.max(...batteryLevels.slice(minimumIndex))).toBeGreaterThanOrEqual(0.8);
    expect(durationMs).toBeLessThan(12_000);
  });

  test('can be run repeatedly', () => {
    const { robot, run } = createNav2Fixture();
    expect([1, 2, 3].map(() => run('Patrol').status)).toEqual(['SUCCESS', 'SUCCESS', 'SUCCESS']);
    expect(robot.getRequests(CLEAR_COSTMAP)).toHaveLength(3);
  });

  test('takes its waypoints from the payload, and does not charge a full battery', () => {
    const { robot, run } = createNav2Fixture({ battery: 1 });
    const waypoints = [
      { x: 1, y: 0 },
      { x: 1, y: 2 },
    ];
    expect(run('Patrol', { waypoints }).status).toBe('SUCCESS');
    expect(robot.getRequestLog()).toEqual(['1, 0 succeeded', '1, 2 succeeded']);
  });

  test.each([
    ['driving', { speed: 0.2 }, '3, 0 canceled'],
    ['driving to the charger', { speed: 0.1, battery: 0.1 }, '0, 1 canceled'],
    ['charging', { battery: 0.1, charge_rate: 0.01 }, '0, 1 succeeded'],
  ])('stops when the battery topic stops publishing while %s', (_phase, parameters, expectedRequest) => {
    const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture(parameters);
    const patrol = sendGoal('Patrol');
    testNetwork.advance(1000);
    robot.setFault('silent_battery');
    const { status, message, durationMs } = waitForResult(patrol);
    expect(status).toBe('FAILURE');
    expect(message).toContain('no message received on /battery_state for more than 5 s');
    expect(durationMs).toBeLessThan(5200);
    expect(robot.getRequestLog()).toEqual([expectedRequest]);
  });

  test('fails if the path stays blocked', () => {
    const { robot, run } = createNav2Fixture({ faults: ['blocked'] });
    expect(run('Patrol').status).toBe('FAILURE');
    expect(robot.getRequestLog()).toEqual(['3, 0 aborted', CLEAR_COSTMAP, '3, 0 aborted', '3, 0 aborted']);
  });

  test('does not resend a goal that another client cancelled', () => {
    const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture();
    const patrol = sendGoal('Patrol');
    testNetwork.advance(500);
    robot.cancelAllGoals('navigate_to_pose');
    expect(waitForResult(patrol).status).toBe('FAILURE');
    expect(robot.getRequestedNames(/cancel_goal/)).toEqual(['navigate_to_pose']);
  });
});

describe('DockingPatrol', () => {
  const waypoints = [
    { x: 5, y: 0 },
    { x: 5, y: 5 },
  ];

  test('docks when low, charges to the higher level, undocks and resumes at the interrupted waypoint', () => {
    const { robot, run } = createNav2Fixture();
    expect(run('DockingPatrol', { waypoints, charged_level: 0.9 }).status).toBe('SUCCESS');
    expect(robot.getRequestLog()).toEqual([
      '5, 0 succeeded',
      '5, 5 canceled',
      'dock_robot',
      'undock_robot',
      '5, 5 succeeded',
    ]);
    expect(Math.max(...robot.getBatteryLevels())).toBeGreaterThan(0.9);
  });

  test('runs with no payload, and for the number of laps in `laps`', () => {
    const { robot, run } = createNav2Fixture({ drain: 0 });
    expect(run('DockingPatrol', { laps: 2 }).status).toBe('SUCCESS');
    expect(robot.getRequests('navigate_to_pose')).toHaveLength(6);
  });

  test.each([1, -1])('fails after a lap that reaches no waypoint, with laps = %i', (lapCount) => {
    const { robot, run } = createNav2Fixture({ faults: ['no_path'] });
    expect(run('DockingPatrol', { waypoints, laps: lapCount }).status).toBe('FAILURE');
    expect(robot.getRequestLog()).toEqual(['5, 0 aborted', '5, 5 aborted']);
  });

  test('skips a waypoint that Nav2 cannot reach', () => {
    const { robot, run } = createNav2Fixture({ drain: 0 });
    expect(run('DockingPatrol', { waypoints: [{ x: 99, y: 0 }, ...waypoints] }).status).toBe('SUCCESS');
    expect(robot.getRequestLog()).toEqual(['99, 0 aborted', '5, 0 succeeded', '5, 5 succeeded']);
  });

  test.each([
    ['navigate_to_pose', 0.6],
    ['dock_robot', 0.1],
  ])('stops when another client cancels its goal on %s', (actionName, batteryLevel) => {
    const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture({ battery: batteryLevel });
    const patrol = sendGoal('DockingPatrol', { waypoints });
    testNetwork.advance(300);
    robot.cancelAllGoals(actionName);
    const { status, message } = waitForResult(patrol);
    expect(status).toBe('FAILURE');
    expect(message).toContain(`another client cancelled the goal on /${actionName}`);
    expect(robot.getRequestedNames(/cancel_goal/)).toEqual([actionName]);
  });
});
