import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NAV2_INTERFACES, nav2TypeSource } from '../../src/nav2/interfaces.ts';
import type { MessageType } from '../../src/ros/messages/message-type.ts';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { bundledTypeSources, findInstalledType } from '../../src/ros/messages/type-sources.ts';
import { REPOSITORY_ROOT } from './support/colcon.ts';
import { IS_HUMBLE, runWithFixture, type RosFixture } from './support/ros-fixture.ts';

const NAV2_DEFAULT_TREE = join(
  REPOSITORY_ROOT,
  '../shared/trees/nav2-jazzy/navigate_to_pose_w_replanning_and_recovery.xml',
);
const BUNDLED_TREE = join(REPOSITORY_ROOT, 'trees/replanning.xml');

/** Returns the fields and constants of `type` by name, with those of its nested types. */
function getMembers(type: MessageType): object {
  const fields = type.fields.map(({ name, type, isArray, arrayLength, defaultValue, message }) => [
    name,
    {
      type,
      isArray: Boolean(isArray),
      arrayLength,
      defaultValue: defaultValue || undefined,
      message: message && getMembers(message),
    },
  ]);
  return Object.fromEntries([...fields, ...type.constants]);
}

function getMessageTypes(types: TypeCatalog, name: string): MessageType[] {
  if (name.includes('/msg/')) return [types.getMessageType(name)];
  const type = name.includes('/srv/') ? types.getServiceType(name) : types.getActionType(name);
  return Object.values(type).filter((part) => typeof part !== 'string');
}

/** The bundled definitions extend Jazzy's, and other releases differ from those. */
const testOnJazzy = process.env.ROS_DISTRO === 'jazzy' ? test : test.skip;

testOnJazzy.each(
  [...Object.keys(NAV2_INTERFACES), 'tf2_msgs/msg/TFMessage', 'sensor_msgs/msg/BatteryState'].filter(findInstalledType),
)('the bundled definition of %s has every member of the installed one', (name) => {
  const [bundledMembers, installedMembers] = [[...bundledTypeSources, nav2TypeSource], [findInstalledType]].map(
    (sources) => getMessageTypes(new TypeCatalog(sources), name).map(getMembers),
  );
  expect(bundledMembers).toMatchObject(installedMembers);
});

/** Runs a tree against the simulated robot, in separate processes. */
function startNavigation(fixture: RosFixture, file: string, parameter: string) {
  fixture.startProcess('bt-executor', 'robot', '--ros-args', '-p', parameter);
  return fixture.startProcess('bt-executor', 'run', file, '--payload', '{goal: {x: 2, y: 1}}');
}

function parseRecoveries(output: string): string[] {
  const pattern = /RUNNING .*\/(?:NextRemedy|RecoveryActions)\/(?:ClearingActions\/)?(Clear|Spin|Wait|BackUp)/g;
  return [...output.matchAll(pattern)].map(([, name = '']) => name);
}

const TREES = [
  ['the bundled replanning tree', BUNDLED_TREE, 'Clear Spin Wait BackUp'],
  [
    'Nav2’s default tree (skipped if ../shared/trees is absent)',
    NAV2_DEFAULT_TREE,
    'Clear Clear Spin Wait BackUp Clear Clear Spin',
  ],
] as const;

for (const [title, file, expectedRecoveries] of TREES) {
  const defineTest = existsSync(file) ? test.concurrent : test.skip;

  defineTest(`${title} reaches the goal, and replans while driving`, () =>
    runWithFixture(async (fixture) => {
      const output = await startNavigation(fixture, file, 'speed:=0.6').expectExit(0);
      expect(output.match(/SUCCESS .*\/ComputePathToPose$/gm)?.length).toBeGreaterThan(2);
      expect(output).not.toContain('FAILURE');
    }),
  );

  const defineErrorCodeTest = IS_HUMBLE ? test.skip : defineTest;
  defineErrorCodeTest(`${title} runs its recoveries on a blocked path, and reports the controller’s error code`, () =>
    runWithFixture(async (fixture) => {
      const output = await startNavigation(fixture, file, 'faults:=[blocked]').expectExit(1, 60);
      expect(parseRecoveries(output).join(' ')).toBe(expectedRecoveries);
      expect(output).toMatch(/What ended the run:[^]*FollowPath[^]*error code 105/);
    }),
  );
}

test.concurrent('the pose is read from tf, and CancelControl stops the controller', () =>
  runWithFixture(async (fixture) => {
    fixture.startProcess('bt-executor', 'robot');
    const output = await fixture
      .startRun(
        `<Sequence>
          <ComputePathToPose goal="{x: 20, y: 0}" path="{path}"/>
          <Parallel>
            <FollowPath path="{path}"/>
            <Sequence>
              <RetryUntilSuccessful num_attempts="-1"><DistanceTraveled distance="1"/></RetryUntilSuccessful>
              <CancelControl/>
            </Sequence>
          </Parallel>
          <Inverter><GoalReached goal="{x: 20, y: 0}"/></Inverter>
        </Sequence>`,
      )
      .expectExit(0);
    expect(output).toMatch(/GoalReached: false: the goal is 1\d\.\d\d m away/);
  }),
);
