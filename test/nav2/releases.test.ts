import { NAV2_INTERFACES } from '../../src/nav2/interfaces.ts';
import { detectNav2Release } from '../../src/nav2/release.ts';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { bundledTypeSources, createTextTypeSource } from '../../src/ros/messages/type-sources.ts';
import { createNav2Fixture } from './fixture.ts';

type Edit = [pattern: RegExp, replacement: string];

const LATER_FIELDS_REMOVAL: Edit = [/^.* (path_handler_id|tracking_feedback|viapoints|plugins|layer_name)$/gm, ''];
const KILTED_EDITS: Edit[] = [
  [/^\S+\[\] (poses|goals)(?=\n(string behavior_tree|\S+ start))/gm, 'nav_msgs/Goals $1'],
  [/^MissedWaypoint/m, 'WaypointStatus'],
  [/(?<=behavior_tree\n---\n)/, 'uint16 FAILED_TO_LOAD_BEHAVIOR_TREE=9001\n'],
];

/** The differences from the bundled definitions that the nodes and the robot depend on. */
const EDITS_BY_RELEASE: Record<string, Edit[]> = {
  humble: [
    LATER_FIELDS_REMOVAL,
    [/^(uint16 \w+=\d+|.* (error_code|error_msg|progress_checker_id|disable_collision_checks)\b.*)$/gm, ''],
    [/^MissedWaypoint/m, 'int32'],
  ],
  jazzy: [LATER_FIELDS_REMOVAL],
  kilted: [LATER_FIELDS_REMOVAL, ...KILTED_EDITS],
  lyrical: [
    ...KILTED_EDITS,
    [/^uint16 NONE=0$/m, '$&\nuint16 GOAL_REJECTED=1\nuint16 SEND_GOAL_FAILURE=2'],
    [/^float32 distance_to_goal\nfloat32 speed\n(?=Tracking)/m, ''],
    [/^bool success true$/m, 'bool success'],
  ],
};

function createReleaseTypes(release: string): TypeCatalog {
  const applyEdits = (text: string): string =>
    EDITS_BY_RELEASE[release].reduce((result, edit) => result.replace(...edit), text);
  const texts = Object.entries(NAV2_INTERFACES).map(([name, text]) => [name, applyEdits(text)]);
  return new TypeCatalog([createTextTypeSource(Object.fromEntries(texts)), ...bundledTypeSources]);
}

const createReleaseFixture = (release: string, robot: object | false = {}) =>
  createNav2Fixture(robot, {}, createReleaseTypes(release));
const POSES = [
  { x: 1, y: 0 },
  { x: 1, y: 2 },
];

describe.each(Object.keys(EDITS_BY_RELEASE))('with the interfaces of %s', (release) => {
  test('the release is identified', () => {
    expect(detectNav2Release(createReleaseTypes(release))).toBe(release);
  });

  test.each([
    ['a list', POSES],
    ['a nav_msgs/Goals', { header: { frame_id: 'map' }, goals: POSES }],
    ['the text of a nav_msgs/Goals', '0;map;0;map;1;0;0;0;0;0;1;0;map;1;2;0;0;0;0;1'],
  ])('the robot plans and drives through %s', (_title, goals) => {
    const { robot, run } = createReleaseFixture(release);
    const xml = `<Sequence>
      <NavigateThroughPoses goals="{goals}"/>
      <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
      <BackUp backup_speed="1"/>
      <RemovePassedGoals input_goals="{goals}" output_goals="{goals}"/>
      <ComputePathThroughPoses goals="{goals}" path="{path}"/>
      <ValidatePath path="{path}"/>
      <FollowPath path="{path}" progress_checker_id="a" path_handler_id="b" tracking_feedback="{tracking}"/>
    </Sequence>`;
    expect([run(xml, { goals }).failures, robot.getPosition()]).toEqual([[], '1, 2']);
  });

  test('FollowWaypoints reports the index of a missed waypoint', () => {
    const { message } = createReleaseFixture(release).run('<FollowWaypoints poses="[{x: 1, y: 0}, {x: 99, y: 0}]"/>');
    expect(message).toContain('missed 1 waypoint (zero-based index: 1)');
  });
});

test.each([
  ['jazzy', 55, 55],
  ['kilted', 107, 55],
  ['lyrical', 107, 1],
])('in %s, the error code is %d without a server and %d after a rejection', (release, timeoutCode, rejectionCode) => {
  const xml = '<FollowPath path="{path}" error_code_id="{code}" error_msg="{text}"/>';
  const results = [false as const, { faults: ['rejecting'] }].map(
    (robot) => createReleaseFixture(release, robot).run(xml, { code: 55 }).blackboard,
  );
  expect(results).toMatchObject([
    { code: timeoutCode, text: expect.stringContaining('server appeared') },
    { code: rejectionCode, text: expect.stringContaining('rejected') },
  ]);
});

test.each([
  ['kilted', 'SUCCESS'],
  ['lyrical', 'FAILURE'],
])('in %s, a RoundRobin without wrap_around returns %s when its last child fails', (release, status) => {
  const xml = '<Repeat num_cycles="2"><RoundRobin><AlwaysSuccess/><AlwaysFailure/></RoundRobin></Repeat>';
  expect(createReleaseFixture(release, false).run(xml).status).toBe(status);
});

test('a port whose field the installed release lacks fails the node instead of being ignored', () => {
  const { robot, run } = createReleaseFixture('jazzy');
  const { failures } = run('<ComputePathToPose goal="{x: 1, y: 0}" viapoints="[{x: 1, y: 1}]"/>');
  expect(failures).toMatchObject([
    { reason: 'invalid message', message: expect.stringContaining('no field "viapoints"') },
  ]);
  expect(robot.requests).toEqual([]);
});

test('a clearing that reports success = false is a FAILURE', () => {
  const { testNetwork, run } = createReleaseFixture('lyrical', false);
  const node = testNetwork.createNode();
  const type = node.types.getServiceType('nav2_msgs/srv/ClearEntireCostmap');
  node.createService('clear', type, (_request, sendResponse) => sendResponse(type.response.encode({ success: false })));
  expect(run('<ClearEntireCostmap service_name="clear"/>').message).toContain('success = false from /clear');
});
