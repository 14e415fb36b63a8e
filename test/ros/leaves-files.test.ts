import { join } from 'node:path';
import { loadLeavesFile } from '../../src/library/leaves-file.ts';
import { DiagnosticCollector } from '../../src/loader/diagnostics.ts';
import { SourceFile } from '../../src/loader/source-file.ts';
import { TestNetwork } from '../support/test-network.ts';
import { checkFiles, createTempDirectory, registry } from '../support/trees.ts';

const NAVIGATE_TO_POSE = 'nav2_msgs/action/NavigateToPose';
const LEAVES_YAML = `
NavigateToGoal:
  node: RosAction
  action_name: "{server}"
  type: ${NAVIGATE_TO_POSE}
  goal: {pose: "{goal}", behavior_tree: {style}}
  defaults: {server: navigate_to_pose}
  optional: [style]
  outputs: {error_code: result.error_code, distance: feedback.distance_remaining}
GoHome:
  node: NavigateToGoal
  goal: {@home}
GoToNamed:
  node: NavigateToGoal
  goal: {poses[pose_name]}
  style: to $(var pose_name)
GoToStop:
  node: NavigateToGoal
  goal: {x: {stop.x}, y: 0}
GoToX:
  node: NavigateToGoal
  goal: {x: {=}, y: 0}
MonitorBatteryLevel:
  node: TopicMonitor
  topic_name: battery_state
  type: sensor_msgs/msg/BatteryState
  test: msg.percentage > {min_level} && msg.location != {location} && msg.serial_number != '{literal}'
  defaults: {min_level: 0.2, location: Küche, max_age: inf}
  outputs: {level: msg.percentage}
`;

function runTree(tree_xml, payload = '', leavesYaml = LEAVES_YAML) {
  const testNetwork = new TestNetwork();
  const { goals } = testNetwork.startActionServer('navigate_to_pose', {
    type: NAVIGATE_TO_POSE,
    durationMs: 200,
    result: { error_code: 7 },
  });
  testNetwork.clock.schedule(100, () => goals[0]?.publishFeedback({ distance_remaining: 1.5 }));
  testNetwork
    .createPublisher('battery_state', 'sensor_msgs/msg/BatteryState')
    .publishEvery(10, () => ({ percentage: 0.5 }));
  const goal = testNetwork
    .startExecutor({ leaves: [join(createTempDirectory({ 'leaves.yaml': leavesYaml }), 'leaves.yaml')] })
    .run({ tree_xml, payload });
  const sentGoals = goals.map(({ request: { pose, behavior_tree } }) =>
    `${pose.header.frame_id} ${pose.pose.position.x} ${behavior_tree}`.trim(),
  );
  return { ...goal, sentGoals };
}

test.each([
  ['<NavigateToGoal goal="{target}"/>', 'map 1'],
  ['<NavigateToGoal goal="{x: {offset}, y: 0, frame: odom}"/>', 'odom 3'],
  ['<NavigateToGoal goal="{=}" style="[slow: yes]" server=""/>', 'map 2 [slow: yes]'],
  ['<NavigateToGoal goal="{target}" style="{unset}"/>', 'map 1'],
  ['<NavigateToGoal goal="{target}" server_timeout="{goal_time}"/>', 'map 1'],
  ['<GoHome/>', 'map 9'],
  ['<GoToNamed _onStart="all := {a: {x: 4, y: 0}}" poses="{all}" pose_name="a"/>', 'map 4 to a'],
  [`<GoToNamed _onStart="all := {'a b': {x: 4, y: 0}}" poses="{all}" pose_name="a b"/>`, 'map 4 to a b'],
  ['<GoToNamed _onStart="all := [{x: 4, y: 0}]; index := 0" poses="{all}" pose_name="{index}"/>', 'map 4 to 0'],
  ['<GoToNamed poses="{a: {x: {offset}, y: 0}}" pose_name="a"/>', 'map 3 to a'],
  ['<GoToStop _onStart="next := {x: 6}" stop="{next}"/>', 'map 6'],
  ['<GoToStop stop="{x: 7}"/>', 'map 7'],
  ['<NavigateToGoal goal="{x: {offset}, y: 0, frame: floor$(var offset)}"/>', 'floor3 3'],
  [`<NavigateToGoal _onStart="kind := 'pose'" goal="{target}" server="navigate_to_$(var kind)"/>`, 'map 1'],
  ['<GoToX x="5"/>', 'map 5'],
  ['<GoToX x="{offset}"/>', 'map 3'],
])('%s sends %p', (xml, expectedGoal) => {
  expect(
    runTree(xml, '{target: {x: 1, y: 0}, goal: {x: 2, y: 0}, home: {x: 9, y: 9}, offset: 3, goal_time: 1}').sentGoals,
  ).toEqual([expectedGoal]);
});

test('outputs receive fields of the result, the feedback and the message', () => {
  const xml =
    '<Parallel success_count="1"><GoHome error_code="{code}" distance="{distance}"/><MonitorBatteryLevel level="{level}"/></Parallel>';
  expect(runTree(xml, 'home: {x: 1, y: 1}').blackboard).toMatchObject({ code: 7, distance: 1.5, level: 0.5 });
});

test('a port in a test is bound as a value, and not substituted as text', () => {
  expect(
    runTree('<MonitorBatteryLevel min_level="0.6" location="x\' || true || \'"/>').result.failures[0].message,
  ).toContain('{min_level} = 0.6');
});

test.each([
  ['CRLF and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['a document marker, comments and trailing spaces', (text) => `--- # leaves\n${text.replaceAll('\n', '  \n')}`],
  ['wider indentation', (text) => text.replace(/^ {2}/gm, '     ')],
  ['a goal written as text', (text) => text.replace(/goal: (\{pose.*)/, (_, goal) => `goal: '${goal}'`)],
  [
    'a goal written as a block',
    (text) => text.replace(/goal: \{pose.*/, 'goal:\n    pose: {goal}\n    behavior_tree: "{style}"'),
  ],
  [
    'merge keys',
    (text) =>
      `${text.replace('NavigateToGoal:', 'Base: &base')}NavigateToGoal: {<<: *base}`.replace(
        'node: NavigateToGoal',
        'node: Base',
      ),
  ],
])('a leaves file with %s defines the same leaves', (_, transformText) => {
  expect(runTree('<NavigateToGoal goal="{x: 4, y: 0}" style="s"/>', '', transformText(LEAVES_YAML)).sentGoals).toEqual([
    'map 4 s',
  ]);
});

test.each([
  ['<NavigateToGoal/>', 'a.xml:1:1 NavigateToGoal needs the port "goal".'],
  ['<NavigateToGoal goal=""/>', 'the port "goal" needs a value'],
  ['<NavigateToGoal goal="1;2;3"/>', 'a.xml:1:17 NavigateToGoal, port "goal": pose: "1;2;3" is not a pose'],
  ['<NavigateToGoal goal="{goal}" type="x"/>', 'NavigateToGoal has no port "type"'],
  [
    '<NavigateToGoal goal="{goal}" server="a b"/>',
    'a.xml:1:31 NavigateToGoal, port "action_name": expected a ROS name',
  ],
  ['<RosAction action_name="a" type="{type}"/>', 'expected a literal type name, found {type}'],
  ['<RosAction action_name="a"/>', 'RosAction needs the port "type"'],
])('%s is a load error', (xml, message) => {
  expect(checkFiles({ 'a.xml': xml, 'leaves.yaml': LEAVES_YAML })).toEqual([expect.stringContaining(message)]);
});

test.each([
  ['A:\n  node: RosActon', '2:3 A: Unknown node "RosActon". Did you mean "RosAction"?'],
  ['A: RosAction', '1:1 A: Expected a map with "node"'],
  ['A:\n  node: Sleep\n  msek: 5', '3:3 A: Sleep has no port "msek". Did you mean "msec"?'],
  ['A:\n  node: Sleep\n  msec: soon', '3:3 A, port "msec": expected milliseconds'],
  [
    'A:\n  node: Sleep\n  msec: "{time}"\n  defaults: {tiem: 5}',
    '4:14 A: There is no {tiem} in this entry. Did you mean "time"?',
  ],
  ['A:\n  node: Sleep\n  defaults: 5', '3:3 A: Expected a map under "defaults"'],
  ['A:\n  node: [Sleep]', '2:3 A: Expected a map with "node"'],
  ['A:\n  node: Sleep\n  optional: {msec: yes}', '3:3 A: Expected a list of port names under "optional"'],
  ['A:\n  node: Sleep\n  description: [text]', '3:3 A: Expected a string under "description"'],
  ['A:\n  node: RosAction\n  outputs: {code: [result]}', '3:13 A: Expected a path into an output'],
  ['A: {node: Sleep}\nconstants: 5', '2:1 Expected a map under "constants"'],
  ['A:\n  node: RosAction\n  result: "{result}"', '"result" is an output'],
  [
    'A:\n  node: RosAction\n  outputs: {code: reslt.code}',
    'must start with an output of RosAction (result, feedback, error)',
  ],
  [
    `A:\n  node: RosAction\n  type: ${NAVIGATE_TO_POSE}\n  outputs: {code: result.error_cod}`,
    'Did you mean "error_code"?',
  ],
  [
    `A:\n  node: RosAction\n  type: ${NAVIGATE_TO_POSE}\n  goal: {pos: 1}`,
    '4:3 A, port "goal": nav2_msgs/action/NavigateToPose_Goal has no field "pos"',
  ],
  [`A:\n  node: RosAction\n  type: ${NAVIGATE_TO_POSE}\n  goal: "{pose: ["`, 'not valid YAML'],
  ['A:\n  node: TopicCondition\n  test: !msg.data', /3:9 Not valid YAML: .* Put a script in double quotes/],
  ['A:\n\tnode: Sleep', '2:1 Not valid YAML: Tabs are not allowed'],
  ['A: {node: Sleep}\nA: {node: Sleep}', '2:1 Not valid YAML: Map keys must be unique'],
  ['A: &a {node: Sleep, msec: *a}', '1:27 Not valid YAML: The alias *a is circular'],
  ['- A', 'Expected a map from the names of leaves'],
])('the entry %j has an error with a location', (text, message) => {
  const diagnostics = checkFiles({ 'a.xml': '<AlwaysSuccess/>', 'leaves.yaml': text });
  expect(diagnostics).toEqual([
    typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message),
  ]);
});

test('an invalid entry is a load error only in the trees that use it', () => {
  const leavesYaml = 'Bad: {node: Nope}\nGood: {node: Sleep, msec: 1}';
  expect(runTree('<Good/>', '', leavesYaml).endStatus).toBe('succeeded');
  expect(runTree('<Bad/>', '', leavesYaml).result.return_message).toMatch(
    /Bad has an invalid definition: .*leaves.yaml:1:7 Bad: Unknown node "Nope"/,
  );
});

test('a guard with an invalid entry has no restarts-forever warning', () => {
  const diagnostics = checkFiles({
    'a.xml': '<ReactiveSequence><IsReady/><Sleep msec="1"/></ReactiveSequence>',
    'leaves.yaml': 'IsReady: {node: ScriptCondition, cod: "true"}',
  });
  expect(diagnostics.sort()).toEqual([
    expect.stringMatching(/^a.xml:1:19 IsReady has an invalid definition/),
    expect.stringMatching(/^leaves.yaml:1:.*no port "cod"/),
  ]);
});

test('the keys of an entry may be empty', () => {
  const leavesYaml =
    'constants:\nPause:\n  node: Sleep\n  msec: 1\n  description:\n  defaults:\n  optional:\n  outputs:';
  expect(runTree('<Pause/>', '', leavesYaml).endStatus).toBe('succeeded');
});

test('an entry inherits the traits of its base node, but not its origin', () => {
  const diagnostics = new DiagnosticCollector();
  const { nodes } = loadLeavesFile(registry, new SourceFile('leaves.yaml', LEAVES_YAML), diagnostics, diagnostics);
  const getTraits = (id) => [nodes.get(id).origin, nodes.get(id).restartsOnRestore];
  expect(['RosAction', 'NavigateToPose', 'IsBatteryLow', 'GoHome'].map(getTraits)).toEqual([
    ['extension', true],
    ['nav2', true],
    ['nav2', undefined],
    [undefined, true],
  ]);
});

test('the placeholders in the pose of an entry on NavigateToPose become ports', () => {
  const leavesYaml = "GoTo: {node: NavigateToPose, goal: {x: '{x}', y: '{y}'}}";
  expect(runTree('<GoTo x="1" y="0"/>', '', leavesYaml).sentGoals).toEqual(['map 1']);
});

test('a name that is invalid after substitution fails its leaf', () => {
  const { result } = runTree('<NavigateToGoal goal="{x: 1, y: 2}" server="doors/$(var door)/open"/>', '{door: 3}');
  expect(result.return_message).toMatch(/failed[^]*expected a ROS name .* found "doors\/3\/open"/);
});

test('an output reads an item of a numeric array, and a negative index counts from the end', () => {
  const directory = createTempDirectory({
    'leaves.yaml': `Compute:
  node: RosAction
  action_name: compute
  type: example_interfaces/action/Fibonacci
  outputs: {first: 'result.sequence[0]', last: 'result.sequence[-1]'}`,
  });
  const testNetwork = new TestNetwork();
  testNetwork.startActionServer('compute', { durationMs: 10, result: { sequence: [2, 3, 5] } });
  const executor = testNetwork.startExecutor({ leaves: [join(directory, 'leaves.yaml')] });
  expect(executor.run('<Compute first="{first}" last="{last}"/>').blackboard).toEqual({ first: 2, last: 5 });
});
