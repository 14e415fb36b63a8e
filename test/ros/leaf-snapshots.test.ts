import { TreeLibrary } from '../../src/library/tree-library.ts';
import { RosSession } from '../../src/ros/client/session.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import { readParameters } from '../../src/runtime/parameters.ts';
import { TreeRun } from '../../src/runtime/tree-run.ts';
import { runSteps } from '../../src/util/steps.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { registry, types } from '../support/trees.ts';

const BOOL = 'std_msgs/msg/Bool';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));

/** Starts a run in a new ROS node, from `snapshot` if it is given, and advances the clock by one second. */
function startRun(xml, snapshot = undefined) {
  const transport = testNetwork.createNode();
  const { definition } = new TreeLibrary({ registry }).loadText(xml, 'tree.xml');
  const run = runSteps(
    TreeRun.create(new RosSession(transport, readParameters(transport)), definition, { tickRateHz: 10 }),
  );
  const results = [];
  if (snapshot) run.tree.restoreSnapshot(snapshot);
  run.start(({ status }) => results.push(status));
  testNetwork.advance(1000);
  return { run, results };
}

/** Runs `xml` for one second, stops the run, and continues from its snapshot in a new run. */
function restoreIntoNewRun(xml) {
  const { run } = startRun(xml);
  const snapshot = JSON.parse(JSON.stringify(run.tree.getSnapshot()));
  run.stop('was stopped');
  testNetwork.advance(100);
  return startRun(xml, snapshot);
}

describe('RosAction', () => {
  const xml = `<Sequence>${createActionXml('first')}${createActionXml('second', 'goal="{order: 7}"')}</Sequence>`;
  const traceBeforeSnapshot = ['first goal', 'first succeeded', 'second goal'];
  let server;
  beforeEach(() => {
    testNetwork.startActionServer('first', { durationMs: 100 });
    server = testNetwork.startActionServer('second');
  });

  test('sends its goal again in a new run if it was RUNNING, but not if it had completed', () => {
    const { results } = restoreIntoNewRun(xml);
    expect(testNetwork.trace).toEqual([...traceBeforeSnapshot, 'second cancel', 'second canceled', 'second goal']);
    expect(server.goals.map(({ request }) => request.order)).toEqual([7, 7]);
    server.goals[1].finish('succeeded');
    testNetwork.advance(100);
    expect(results).toEqual(['SUCCESS']);
  });

  test('cancels its active goal before it sends a new one, when a snapshot is restored into the same tree', () => {
    const { run, results } = startRun(xml);
    const snapshot = run.tree.getSnapshot();
    run.tree.restoreSnapshot(snapshot);
    testNetwork.advance(1000);
    expect(testNetwork.trace).toEqual([...traceBeforeSnapshot, 'second cancel', 'second canceled', 'second goal']);
    expect([results, run.tree.getSnapshot()]).toEqual([[], snapshot]);
  });
});

test('a restored RosService sends its request again', () => {
  const type = types.getServiceType('std_srvs/srv/Trigger');
  const responders = [];
  testNetwork.createNode().createService('trigger', type, (_request, respond) => responders.push(respond));
  const { results } = restoreIntoNewRun(`<RosService service_name="trigger" type="${type.name}"/>`);
  expect([responders.length, results]).toEqual([2, []]);
  responders[1](type.response.encode({ success: true }));
  testNetwork.advance(100);
  expect(results).toEqual(['SUCCESS']);
});

test('a restored WaitForTopic restarts its max_age timeout', () => {
  const { results } = restoreIntoNewRun(
    `<WaitForTopic topic_name="flag" type="${BOOL}" if_no_data="FAILURE" max_age="1.5"/>`,
  );
  expect(results).toEqual([]);
  testNetwork.advance(700);
  expect(results).toEqual(['FAILURE']);
});

test('a TopicMonitor writes the latest message again after a restore has replaced its output', () => {
  const { publish } = testNetwork.createPublisher('flag', BOOL, LATCHED);
  publish({ data: false });
  const { tree } = startRun(`<TopicMonitor topic_name="flag" type="${BOOL}" message="{message}"/>`).run;
  const snapshot = tree.getSnapshot();
  publish({ data: true });
  testNetwork.advance(200);
  tree.restoreSnapshot(snapshot);
  testNetwork.advance(200);
  expect(tree.board.get('message')).toEqual({ data: true });
});

test('a restored recovery is not counted again in number_recoveries', () => {
  const { goals } = testNetwork.startActionServer('spin', { type: 'nav2_msgs/action/Spin' });
  const { run } = restoreIntoNewRun('<Spin/>');
  expect([goals.length, run.tree.board.get('number_recoveries')]).toEqual([2, 1]);
});

test('a restored FollowPath sends the path that it was following, even if the entry has been unset', () => {
  const { goals } = testNetwork.startActionServer('follow_path', { type: 'nav2_msgs/action/FollowPath' });
  restoreIntoNewRun(`<Parallel>
    <SetBlackboard output_key="path" value="0;map;0;map;4;0;0;0;0;0;1"/>
    <FollowPath path="{path}"/>
    <Delay delay_msec="200"><UnsetBlackboard key="path"/></Delay>
  </Parallel>`);
  expect(goals.map(({ request }) => request.path.poses.map(({ pose }) => pose.position.x))).toEqual([[4], [4]]);
});
