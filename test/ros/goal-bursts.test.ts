import { selectWatchdogRosArgs } from '../../src/app/watchdog/watchdog-process.ts';
import { MAX_IN_FLIGHT_COUNT } from '../../src/ros/client/request-window.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { types } from '../support/trees.ts';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));

test('goals wait for a slow server for longer than server_timeout, while it responds to earlier goals', () => {
  const { goals } = testNetwork.startActionServer('work', { durationMs: 10 });
  testNetwork.delayGoals('/work', 2000);
  const goal = testNetwork.startExecutor().send(`<Parallel>${createActionXml('work').repeat(20)}</Parallel>`);
  testNetwork.advance(3000);
  expect(goals).toHaveLength(MAX_IN_FLIGHT_COUNT);
  testNetwork.advanceUntil(() => goal.endStatus);
  expect([goal.endStatus, goals.length]).toEqual(['succeeded', 20]);
});

test('if a server responds to no goal, the queued goals fail without being sent', () => {
  testNetwork.startActionServer('work');
  testNetwork.delayGoals('/work', Infinity);
  const xml = `<Parallel success_count="1" failure_count="40">${createActionXml('work').repeat(40)}</Parallel>`;
  const { result } = testNetwork.startExecutor().run(xml, 13_000);
  expect(result.failures).toContainEqual(
    expect.objectContaining({ reason: 'timed out', message: expect.stringContaining('the goal was not sent') }),
  );
});

test('a burst of service requests is limited in flight, and every request is sent', () => {
  const type = types.getServiceType('std_srvs/srv/Empty');
  const inFlightCounts = [];
  let inFlightCount = 0;
  testNetwork.createNode().createService('reset', type, (_, sendResponse) => {
    inFlightCounts.push(++inFlightCount);
    testNetwork.clock.schedule(20, () => {
      inFlightCount--;
      sendResponse(type.response.encode({}));
    });
  });
  const leafXml = `<RosService service_name="reset" type="${type.name}"/>`;
  const goal = testNetwork.startExecutor().run(`<Parallel>${leafXml.repeat(30)}</Parallel>`);
  expect([goal.endStatus, inFlightCounts.length, Math.max(...inFlightCounts)]).toEqual([
    'succeeded',
    30,
    MAX_IN_FLIGHT_COUNT,
  ]);
});

test('the cancel retries of goals that were halted together are spread over time', () => {
  testNetwork.startActionServer('work', { isCancellable: false });
  const xml = `<Timeout msec="100"><Parallel>${createActionXml('work').repeat(10)}</Parallel></Timeout>`;
  testNetwork.startExecutor().run(xml);
  testNetwork.advance(100);
  const previousCount = testNetwork.trace.length;
  testNetwork.advanceUntil(() => testNetwork.trace.length > previousCount);
  expect(testNetwork.advanceUntil(() => testNetwork.trace.length >= previousCount + 10)).toBeGreaterThan(150);
});

test("the watchdog's node gets the enclave, and no rule that would remap a recorded action name again", () => {
  const requiredArgs = ['--ros-args', '-r', '__ns:=/r1', '-e', '/robot', '--remap', 'a/_action/status:=b'];
  const otherArgs = ['-r', 'a:=b', '-r', '__node:=executor', '--params-file', 'deleted.yaml'];
  expect(selectWatchdogRosArgs([...requiredArgs, ...otherArgs])).toEqual(requiredArgs);
});
