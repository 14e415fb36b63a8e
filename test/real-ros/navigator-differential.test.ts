import { dirname, join } from 'node:path';
import { DIFFERENCES, type Observations } from './navigator/differences.ts';
import { NAV2_EXECUTABLE, readDefaultTree } from './navigator/installation.ts';
import { runWithFixture } from './support/ros-fixture.ts';

const CASES_TIMEOUT_SECONDS = 600;
const MIN_CASE_COUNT = 30;

/** Runs navigator/cases.py on the navigator that `command` starts. Returns the observations by case name. */
async function runCases(...command: string[]): Promise<Record<string, Observations>> {
  let output = '';
  await runWithFixture(async (fixture) => {
    const [toPoseTree, throughPosesTree] = ['to_pose', 'through_poses'].map((action) => {
      fixture.writeFile(`replanning_${action}.xml`, readDefaultTree(action));
      return fixture.writeFile(`${action}.xml`, readDefaultTree(action).replace(/hz="[^"]*"/, 'hz="0.001"'));
    });
    fixture.writeFile('malformed.xml', '<root');
    const treeDirectory = dirname(fixture.writeTree('unknown_node', '<Lift/>'));
    const parameters = [
      `default_nav_to_pose_bt_xml:=${toPoseTree}`,
      `default_nav_through_poses_bt_xml:=${throughPosesTree}`,
      // With its default timeouts, Nav2's navigator fails whenever the Python servers are delayed.
      'default_server_timeout:=2000',
      'default_cancel_timeout:=2000',
      'wait_for_service_timeout:=10000',
    ];
    fixture.startProcess(...command, '--ros-args', ...parameters.flatMap((parameter) => ['-p', parameter]));
    const driver = fixture.startProcess(
      'python3',
      '-B',
      join(import.meta.dirname, 'navigator/cases.py'),
      treeDirectory,
    );
    output = await driver.expectExit(0, CASES_TIMEOUT_SECONDS);
  });
  const cases = output.match(/^{.*}$/gm)?.map((line) => JSON.parse(line)) ?? [];
  return Object.fromEntries(cases.map(({ name, ...observations }) => [name, observations]));
}

// The driver's messages and the listed differences are those of Jazzy.
(NAV2_EXECUTABLE && process.env.ROS_DISTRO === 'jazzy' ? test : test.skip)(
  "requests, feedback and results equal those of Nav2's navigator, apart from the listed differences " +
    "(skipped unless Jazzy's nav2_bt_navigator is installed)",
  async () => {
    const [nav2Cases, ownCases] = await Promise.all([runCases(NAV2_EXECUTABLE), runCases('bt-executor', 'navigator')]);
    const expectedCases = { ...nav2Cases };
    for (const [name, { nav2, btExecutor }] of Object.entries(DIFFERENCES)) {
      expect({ [name]: nav2Cases[name] }).toMatchObject({ [name]: nav2 });
      expectedCases[name] = { ...nav2Cases[name], ...btExecutor };
    }
    expect(Object.keys(ownCases).length).toBeGreaterThanOrEqual(MIN_CASE_COUNT);
    expect(Object.entries(ownCases).filter(([, { error }]) => error)).toEqual([]);
    expect(ownCases).toEqual(expectedCases);
  },
  CASES_TIMEOUT_SECONDS * 1000,
);
