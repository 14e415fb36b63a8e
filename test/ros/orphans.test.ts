import { GoalIdGenerator } from '../../src/ros/client/goals/goal-ids.ts';
import { getProcessInfo } from '../../src/ros/client/goals/process-info.ts';
import { RosRunContext } from '../../src/ros/client/run-context.ts';
import { RosSession } from '../../src/ros/client/session.ts';
import { FAST_DDS_TIMING } from '../../src/ros/transport/timing.ts';
import { createActionXml, FIBONACCI, TestNetwork } from '../support/test-network.ts';
import { types } from '../support/trees.ts';

const SEND_DURATION_MS = 100;

let testNetwork;
let server;
let livePids;
beforeEach(() => {
  testNetwork = new TestNetwork();
  server = testNetwork.startActionServer('/work');
  livePids = new Set();
});

const getGoalStatuses = () => server.goals.map(({ endStatus }) => endStatus ?? 'running');

/** Starts a session in a simulated process, and sends one goal from it. */
function startSession({ nodeName = 'bt_executor', hostName = 'robot', pidNamespace = 'host', pid = 100 } = {}) {
  const transport = testNetwork.createNode({ name: nodeName });
  const isProcessAlive = (candidatePid) => livePids.has(`${pidNamespace} ${candidatePid}`);
  livePids.add(`${pidNamespace} ${pid}`);
  const session = new RosSession(transport, {}, { hostName, pidNamespace, pid, isProcessAlive });
  const type = types.getActionType(FIBONACCI);
  new RosRunContext(session).requestGoal('/work', {
    actionClient: session.leaseActionClient('/work', type).item,
    goal: type.goal.encode({}),
    serverTimeoutSeconds: 5,
    listener: { onEnd() {}, onFeedback() {} },
    senderPath: 'work',
  });
  session.goalManager.dispatchGoals();
  testNetwork.advance(SEND_DURATION_MS);
  return {
    killProcess() {
      livePids.delete(`${pidNamespace} ${pid}`);
      transport.kill();
    },
  };
}

test.each([
  ['the same process', {}],
  ['another process', { pid: 200 }],
  ['another container with the same host name and PID', { pidNamespace: 'container' }],
  ['another container with the same host name and another PID', { pidNamespace: 'container', pid: 200 }],
])('two live sessions with one node name keep their goals if the second is in %s', (_, options) => {
  startSession();
  startSession(options);
  testNetwork.advance(40_000);
  expect(testNetwork.trace).toEqual(['/work goal', '/work goal']);
});

test.each([
  ['another PID', 500, { pid: 200 }],
  ['the same PID', 1600, {}],
  ['the same PID in a new container', 1600, { pidNamespace: 'container' }],
  ['another PID in a new container', 1600, { pidNamespace: 'container', pid: 200 }],
])("a session restarted with %s cancels its predecessor's goal within %i ms", (_, timeoutMs, options) => {
  startSession().killProcess();
  startSession(options);
  testNetwork.advance(timeoutMs - SEND_DURATION_MS);
  expect(getGoalStatuses()).toEqual(['canceled', 'running']);
});

test("a restarted container cancels its predecessor's goal, and not that of a live container", () => {
  const predecessor = startSession({ pidNamespace: 'first' });
  startSession({ pidNamespace: 'second' });
  predecessor.killProcess();
  startSession({ pidNamespace: 'third' });
  testNetwork.advance(40_000);
  expect(getGoalStatuses()).toEqual(['canceled', 'running', 'running']);
});

test('with slow discovery, a restarted container waits for the discovery duration before it cancels a goal', () => {
  testNetwork.network.timing = FAST_DDS_TIMING;
  startSession().killProcess();
  startSession({ pidNamespace: 'container' });
  testNetwork.advance(FAST_DDS_TIMING.discoveryDurationMs);
  expect(getGoalStatuses()).toEqual(['running', 'running']);
  testNetwork.advance(2000);
  expect(getGoalStatuses()).toEqual(['canceled', 'running']);
});

test.each([
  ['node name', { nodeName: 'other' }],
  ['host name', { hostName: 'other' }],
])('the goal of a killed session with another %s is not cancelled', (_, options) => {
  startSession(options).killProcess();
  startSession({ pid: 200 });
  testNetwork.advance(40_000);
  expect(getGoalStatuses()).toEqual(['running', 'running']);
});

test("a restarted executor cancels only its predecessor's goals", () => {
  const predecessor = testNetwork.startExecutor();
  predecessor.send(createActionXml('work'));
  testNetwork.startExecutor({ namespace: 'other', remappings: { work: '/work' } }).send(createActionXml('work'));
  testNetwork.advance(100);
  predecessor.transport.kill();
  testNetwork.startExecutor().send(createActionXml('work'));
  testNetwork.advance(1600);
  expect(getGoalStatuses()).toEqual(['canceled', 'running', 'running']);
});

test("a predecessor's goal that is accepted after the first scan of its server is cancelled", () => {
  // The server then has a status message, so the first scan of it completes.
  startSession({ nodeName: 'other' });
  testNetwork.delayGoals('/work', 2000);
  startSession().killProcess();
  startSession({ pid: 200 });
  testNetwork.advance(7000);
  expect(getGoalStatuses()).toEqual(['running', 'canceled', 'running']);
});

test('the liveness of a sender in this PID namespace is read from the operating system', () => {
  const processInfo = getProcessInfo();
  const idGenerator = new GoalIdGenerator('/node', processInfo);
  const getStatus = (pid) =>
    idGenerator.getSenderStatus(new GoalIdGenerator('/node', { ...processInfo, pid }).generateId());
  const unusedPid = 2 ** 22 + 1;
  expect([process.ppid, unusedPid, process.pid].map(getStatus)).toEqual(['alive', 'dead', 'unknown']);
});
