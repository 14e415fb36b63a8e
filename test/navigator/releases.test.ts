import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { createDefaultTypeCatalog } from '../../src/library/default-registry.ts';
import { NAV2_INTERFACES } from '../../src/nav2/interfaces.ts';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { bundledTypeSources, createTextTypeSource } from '../../src/ros/messages/type-sources.ts';
import { createPose, startNavigator } from './fixture.ts';

/** Has a checkout of ros-navigation/navigation2 for each of `BRANCHES`. */
const SOURCES_DIRECTORY = process.env.NAV2_SOURCES_DIRECTORY;
const BRANCHES = ['humble', 'jazzy', 'kilted', 'lyrical', 'main'];
const POSES = [createPose(2, 0), createPose(6, 0)];

/** Returns the bundled types, with another definition of NavigateThroughPoses. */
function createTypes(...sections) {
  const definitions = { ...NAV2_INTERFACES, 'nav2_msgs/action/NavigateThroughPoses': sections.join('\n---\n') };
  return new TypeCatalog([createTextTypeSource(definitions), ...bundledTypeSources]);
}

test('a result with no error fields, as on Humble, has only its status', async () => {
  const types = createTypes('geometry_msgs/PoseStamped[] poses\nstring behavior_tree', 'std_msgs/Empty result', '');
  const fixture = await startNavigator({ types });
  expect([POSES, []].map((poses) => fixture.runGoal(poses).endStatus)).toEqual(['succeeded', 'aborted']);
});

test('since Kilted, a result has the error codes of the navigator and the status of each waypoint', async () => {
  const types = createTypes(
    'nav_msgs/Goals poses\nstring behavior_tree',
    'uint16 UNKNOWN=9100\nuint16 FAILED_TO_LOAD_BEHAVIOR_TREE=9101\nuint16 TF_ERROR=9102\n' +
      'uint16 error_code\nstring error_msg\nWaypointStatus[] waypoint_statuses',
    'int16 number_of_poses_remaining\nWaypointStatus[] waypoint_statuses',
  );
  const fixture = await startNavigator({ types });
  const getStatuses = ({ waypoint_statuses }) => waypoint_statuses.map((status) => status.waypoint_status);
  const invalidGoals = [[[]], [POSES, '/missing.xml'], [[createPose(1, 0, 'mop')]]];
  expect(invalidGoals.map((goal) => fixture.runGoal(...goal).result.error_code)).toEqual([9100, 9101, 9102]);
  const { feedback, result } = fixture.runGoal(POSES);
  expect([feedback[0].number_of_poses_remaining, getStatuses(feedback[0]), getStatuses(result)]).toEqual([
    2,
    [0, 0],
    [1, 1],
  ]);
  fixture.robot.setFault('no_path');
  expect(getStatuses(fixture.runGoal(POSES).result)).toEqual([3, 3]);
});

/** Converts nested maps to the dotted names of ROS parameters. */
function flattenParameters(parameters, prefix = '') {
  return Object.entries(parameters).flatMap(([name, value]) =>
    value.constructor.name === 'Object' ? flattenParameters(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );
}

(SOURCES_DIRECTORY ? test : test.skip).each(BRANCHES)(
  'with the interfaces, parameters and default trees of %s, both actions succeed (skipped unless NAV2_SOURCES_DIRECTORY is set)',
  async (branch) => {
    const directory = join(SOURCES_DIRECTORY, branch);
    const getTreePath = (action) =>
      join(directory, `nav2_bt_navigator/behavior_trees/navigate_${action}_w_replanning_and_recovery.xml`);
    const yaml = readFileSync(join(directory, 'nav2_bringup/params/nav2_params.yaml'), 'utf8');
    const { bt_navigator } = parse(yaml.replace(/\$\(find-pkg-share (\w+)\)/g, `${directory}/$1`), {
      uniqueKeys: false,
    });
    const parameters = {
      ...Object.fromEntries(flattenParameters(bt_navigator.ros__parameters)),
      use_sim_time: false,
      default_nav_to_pose_bt_xml: getTreePath('to_pose'),
      default_nav_through_poses_bt_xml: getTreePath('through_poses'),
    };
    // At a higher speed, the robot passes a pose between two ticks of RemovePassedGoals.
    const robot = { speed: 0.4 };
    const fixture = await startNavigator({ types: createDefaultTypeCatalog([directory]), parameters, robot });
    for (const [target, expectedPosition] of [
      [createPose(1, 3), '1, 3'],
      [POSES, '6, 0'],
    ]) {
      const { endStatus, feedback } = fixture.runGoal(target);
      expect([endStatus, fixture.robot.getPosition()]).toEqual(['succeeded', expectedPosition]);
      expect(feedback[20].distance_remaining).toBeGreaterThan(2);
    }
    expect(fixture.logs.filter((line) => !line.startsWith('info'))).toEqual([]);
  },
);
