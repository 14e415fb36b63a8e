import { fromStamp, toStamp } from '../../src/ros/messages/time.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { startRobot } from '../../src/simulator/robot.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { createTempDirectory, types } from '../support/trees.ts';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));

function setParameter(transport, name, value) {
  expect(transport.parameters.setParameters([[name, value]])).toBeUndefined();
}

test('a new tick_rate applies to the running tree', () => {
  const { send, transport } = testNetwork.startExecutor({ tick_rate: 0.01 });
  const goal = send({
    tree_xml: '<KeepRunningUntilFailure><ScriptCondition code="count += 1; count != 11"/></KeepRunningUntilFailure>',
    payload: '{count: 0}',
  });
  testNetwork.advance(1000);
  setParameter(transport, 'tick_rate', 10);
  expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(1000, -2);
});

test('a new on_new_goal applies to the next goal', () => {
  const { send, run, transport } = testNetwork.startExecutor();
  const runningGoal = send('<Sleep msec="60000"/>');
  testNetwork.advance(100);
  setParameter(transport, 'on_new_goal', 'reject');
  expect([run('<AlwaysSuccess/>').endStatus, runningGoal.endStatus]).toEqual(['rejected', undefined]);
  setParameter(transport, 'on_new_goal', 'preempt');
  expect([run('<AlwaysSuccess/>').endStatus, runningGoal.endStatus]).toEqual(['succeeded', 'aborted']);
});

test('a new server_timeout applies to the next request', () => {
  const { send, transport } = testNetwork.startExecutor();
  setParameter(transport, 'server_timeout', 8);
  const goal = send(createActionXml('absent'));
  expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(8000, -3);
});

test('a new cancel_timeout applies to the running tree', () => {
  testNetwork.startActionServer('work', { isCancellable: false });
  const { send, transport } = testNetwork.startExecutor();
  const goal = send(createActionXml('work'));
  testNetwork.advance(100);
  setParameter(transport, 'cancel_timeout', 6);
  goal.cancel();
  expect(testNetwork.advanceUntil(() => goal.endStatus)).toBeCloseTo(6000, -3);
});

test('a new global_frame is the default frame of the next pose', () => {
  const poses = testNetwork.recordMessages('/pose', 'geometry_msgs/msg/PoseStamped');
  const { run, transport } = testNetwork.startExecutor();
  setParameter(transport, 'global_frame', 'odom');
  run('<RosPublish topic_name="pose" type="geometry_msgs/msg/PoseStamped" message="{x: 1, y: 2}"/>');
  expect(poses).toMatchObject([{ header: { frame_id: 'odom' } }]);
});

test("a misspelt parameter is reported, and those of Nav2's nodes are declared before any tree uses them", () => {
  const { transport } = testNetwork.startExecutor({ tick_rat: 10, goal_reached_tol: 0.5, goal_updater_topic: 'goal' });
  expect(testNetwork.logs.filter((line) => line.startsWith('warn'))).toEqual([
    'warn: The parameter tick_rat is unknown, and is ignored. Did you mean "tick_rate"?',
  ]);
  setParameter(transport, 'goal_reached_tol', 1);
});

test('the simulated robot stamps its goals with /clock under use_sim_time', () => {
  startRobot(testNetwork.createNode({ parameters: { use_sim_time: true } }));
  testNetwork.createPublisher('/clock', 'rosgraph_msgs/msg/Clock').publish({ clock: toStamp(7000) });
  const messages = testNetwork.recordMessages('/wait/_action/status', 'action_msgs/msg/GoalStatusArray', LATCHED);
  testNetwork.advance(10);
  const type = types.getActionType('nav2_msgs/action/Wait');
  const client = testNetwork.createNode().createActionClient('wait', type);
  client.sendGoal('1'.repeat(32), type.goal.encode({ time: 5 }), () => {});
  testNetwork.advance(10);
  expect(fromStamp(messages.at(-1).status_list[0].goal_info.stamp)).toBe(7000);
});

test("a library's parameter is declared at start-up, and a change reaches the running tree", () => {
  const directory = createTempDirectory({
    'wait.xml': `<KeepRunningUntilFailure>
      <ScriptCondition code="dock := param('dock_name', 'home'); dock == 'north'"/>
    </KeepRunningUntilFailure>`,
  });
  const { send, transport } = testNetwork.startExecutor({ paths: [directory], dock_name: 'north', dock_nam: 'x' });
  expect(testNetwork.logs.filter((line) => line.startsWith('warn'))).toEqual([
    'warn: The parameter dock_nam is unknown, and is ignored. Did you mean "dock_name"?',
  ]);
  const goal = send({ target_tree: 'wait' });
  testNetwork.advance(1000);
  expect(goal.endStatus).toBeUndefined();
  setParameter(transport, 'dock_name', 'south');
  testNetwork.advanceUntil(() => goal.endStatus);
  expect(goal.blackboard).toEqual({ dock: 'south' });
});

test("each tree has its own default until the parameter is set, and the node's parameters have none", () => {
  const { run, transport } = testNetwork.startExecutor();
  const readParameter = (name, defaultValue) =>
    run(`<Script code="result := param('${name}', ${defaultValue})"/>`).blackboard.result;
  expect([readParameter('limit', 1), readParameter('limit', 2), readParameter('tick_rate', 3)]).toEqual([1, 2, 20]);
  setParameter(transport, 'limit', 1);
  expect(readParameter('limit', 2)).toBe(1);
});
