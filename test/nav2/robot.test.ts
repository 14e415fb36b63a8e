import { createNav2Fixture } from './fixture.ts';

test.each([
  [{ speed: 0 }, 'The parameter speed: expected a number greater than 0, found 0.'],
  [{ battery: 80 }, 'The parameter battery: expected a number from 0 to 1, found 80.'],
  [{ faults: ['blokced'] }, 'The parameter faults: expected one of blocked, detour'],
])('the robot rejects the parameters %j', (parameters, expectedMessage) => {
  expect(() => createNav2Fixture(parameters)).toThrow(expectedMessage);
});

test('the battery discharges while the robot drives, and charges while it is stationary at the charger', () => {
  const { testNetwork, robot, run } = createNav2Fixture({ battery: 0.5, drain: 0.1 });
  run('<NavigateToPose goal="{x: 0, y: 1}"/>');
  testNetwork.advance(2000);
  expect(Math.min(...robot.getBatteryLevels())).toBeCloseTo(0.4);
  expect(robot.getBatteryLevels().at(-1)).toBe(1);
  expect(run('<IsBatteryCharging/>').status).toBe('FAILURE');
});

test('the fault blocked does not abort a goal if it is disabled within 0.5 s', () => {
  const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture();
  const goal = sendGoal('<NavigateToPose goal="{x: 2, y: 0}"/>');
  robot.setFault('blocked');
  testNetwork.advance(200);
  expect(robot.getPosition()).toBe('0, 0');
  robot.setFault('blocked', false);
  expect([waitForResult(goal).status, robot.getPosition()]).toEqual(['SUCCESS', '2, 0']);
});

test('Spin, DriveOnHeading and BackUp move the robot by the requested angle and distances', () => {
  const { robot, run } = createNav2Fixture();
  const movesXml =
    '<Spin spin_dist="-1.5708"/><DriveOnHeading dist_to_travel="2" speed="1"/><BackUp backup_dist="0.5" backup_speed="1"/>';
  expect([run(`<Sequence>${movesXml}</Sequence>`).status, robot.getPosition()]).toEqual(['SUCCESS', '0, -1.5']);
});

test('the fault detour invalidates the previous path and lengthens the next path', () => {
  const { testNetwork, robot, sendGoal, waitForResult } = createNav2Fixture();
  const createPlanXml = (key: string): string => `<ComputePathToPose goal="{x: 1, y: 0}" path="{${key}}"/>`;
  const invalidPathCheckXml = '<Sleep msec="500"/><Inverter><IsPathValid path="{first}"/></Inverter>';
  const goal = sendGoal(
    `<Sequence>${createPlanXml('first')}${invalidPathCheckXml}${createPlanXml('second')}<IsPathValid path="{second}"/></Sequence>`,
  );
  testNetwork.advance(200);
  robot.setFault('detour');
  const { status, blackboard } = waitForResult(goal);
  expect([status, blackboard.first.poses.length, blackboard.second.poses.length]).toEqual(['SUCCESS', 21, 163]);
});

test('closing the robot aborts its active goals', () => {
  const { testNetwork, robot, sendGoal } = createNav2Fixture();
  sendGoal('<Wait/>');
  testNetwork.advance(100);
  robot.handle.close();
  expect(robot.getRequests('wait')).toMatchObject([{ endStatus: 'aborted' }]);
});
