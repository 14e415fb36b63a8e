import { NAVIGATOR_TREES } from '../navigator/trees.ts';
import { MIDDLEWARE } from './support/middleware.ts';
import { defineRosTest, type RosFixture } from './support/ros-fixture.ts';

const createPose = (x: number, y: number) => ({ header: { frame_id: 'map' }, pose: { position: { x, y } } });

/** Starts the simulated robot without its navigation actions, and returns a parameters file for the navigator. */
function startRobot(fixture: RosFixture, namespace = '/'): string {
  const remappings = [`__ns:=${namespace}`, 'navigate_to_pose:=unused_1', 'navigate_through_poses:=unused_2'];
  fixture.startProcess('bt-executor', 'robot', '--ros-args', ...remappings.flatMap((rule) => ['-r', rule]));
  const [toPoseTree, throughPosesTree] = Object.entries(NAVIGATOR_TREES).map((file) => fixture.writeFile(...file));
  return fixture.writeFile(
    'nav2_params.yaml',
    `/**/bt_navigator:
  ros__parameters:
    bt_loop_duration: 10
    default_server_timeout: 20
    wait_for_service_timeout: 20000
    navigate_to_pose: {plugin: "nav2_bt_navigator::NavigateToPoseNavigator", groot_server_port: 1667}
    default_nav_to_pose_bt_xml: ${toPoseTree}
    default_nav_through_poses_bt_xml: ${throughPosesTree}`,
  );
}

function runLifecycleCommand(fixture: RosFixture, verb: string, ...args: string[]): Promise<string> {
  const options = ['--no-daemon', '--spin-time', String(MIDDLEWARE.discoverySeconds + 1)];
  return fixture.startProcess('ros2', 'lifecycle', verb, ...options, ...args).expectExit(0, 60);
}

async function startActiveNavigator(fixture: RosFixture) {
  const args = ['--ros-args', '--params-file', startRobot(fixture), '-p', 'autostart_node:=true'];
  const navigator = fixture.startProcess('bt-executor', 'navigator', ...args);
  await navigator.waitForOutput(/state is active/);
  return navigator;
}

function sendGoal(fixture: RosFixture, name: string, typeName: string, goal: object) {
  return fixture.startProcess(
    'ros2',
    'action',
    'send_goal',
    name,
    `nav2_msgs/action/${typeName}`,
    JSON.stringify(goal),
  );
}

defineRosTest('ros2 lifecycle controls the navigator, which then serves both actions', async (fixture) => {
  const navigator = fixture.startProcess(
    'bt-executor',
    'navigator',
    '--ros-args',
    '--params-file',
    startRobot(fixture),
  );
  await navigator.waitForOutput(/state is unconfigured/);
  expect(await runLifecycleCommand(fixture, 'list', '/bt_navigator')).toMatch(/configure \[1\][^]*shutdown \[5\]/);
  for (const label of ['configure', 'activate'])
    expect(await runLifecycleCommand(fixture, 'set', '/bt_navigator', label)).toContain('Transitioning successful');
  expect(await runLifecycleCommand(fixture, 'get', '/bt_navigator')).toContain('active [3]');

  const poses = [createPose(1, 1), createPose(0, 2)];
  const hasGoalsMessage = !['humble', 'jazzy'].includes(process.env.ROS_DISTRO);
  for (const [name, typeName, goal] of [
    ['navigate_to_pose', 'NavigateToPose', { pose: createPose(2, 0) }],
    ['navigate_through_poses', 'NavigateThroughPoses', { poses: hasGoalsMessage ? { goals: poses } : poses }],
  ])
    expect(await sendGoal(fixture, name, typeName, goal).expectExit(0)).toContain('status: SUCCEEDED');
  expect(navigator.output).not.toMatch(/WARN|ERROR/);
  navigator.sendSignal('SIGINT');
  await navigator.expectExit(0);
});

defineRosTest('on SIGTERM, the navigator aborts its goal and exits', async (fixture) => {
  const navigator = await startActiveNavigator(fixture);
  const client = sendGoal(fixture, 'navigate_to_pose', 'NavigateToPose', { pose: createPose(9, 9) });
  await navigator.waitForOutput(/Navigating to/);
  await client.waitForOutput(/Goal accepted/);
  navigator.sendSignal('SIGTERM');
  await client.waitForOutput(/status: ABORTED/);
  expect(await navigator.expectExit(0)).not.toContain('not confirmed stopped');
});

defineRosTest(
  'the launch file replaces a composed navigator, and keeps its namespace and parameters',
  async (fixture) => {
    const launchFile = fixture.writeFile(
      'bringup.launch.xml',
      `<launch>
      <arg name="params_file"/>
      <group>
        <push-ros-namespace namespace="robot1"/>
        <load_composable_node target="nav2_container">
          <composable_node pkg="nav2_bt_navigator" plugin="nav2_bt_navigator::BtNavigator" name="bt_navigator">
            <param from="$(var params_file)"/>
            <param name="autostart_node" value="true"/>
          </composable_node>
        </load_composable_node>
      </group>
    </launch>`,
    );
    const args = [`launch_file:=${launchFile}`, `params_file:=${startRobot(fixture, '/robot1')}`];
    await fixture.startLaunch('navigator.launch.py', ...args).waitForOutput(/state is active/);
    const client = sendGoal(fixture, '/robot1/navigate_to_pose', 'NavigateToPose', { pose: createPose(1, 0) });
    expect(await client.expectExit(0)).toContain('status: SUCCEEDED');
  },
);

defineRosTest("the goal of a killed navigator's tree is cancelled", async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{}]);
  const navigator = await startActiveNavigator(fixture);
  const goal = { pose: createPose(1, 0), behavior_tree: fixture.writeTree('Main', '<Work/>') };
  sendGoal(fixture, 'navigate_to_pose', 'NavigateToPose', goal);
  await peer.waitForEvent('started', 'work');
  navigator.sendSignal('SIGKILL');
  expect((await peer.waitForEvent('ended', 'work')).goalStatus).toBe('canceled');
});

defineRosTest('serve as a lifecycle node rejects goals until it is activated', async (fixture) => {
  const peer = await fixture.startPeer();
  const executor = fixture.startExecutor({ Main: '<AlwaysSuccess/>' }, '--ros-args', '-p', 'lifecycle:=true');
  fixture.sendTreeGoal(peer, 'Main');
  await executor.waitForOutput(/Rejected a goal: .*not active/);
  for (const label of ['configure', 'activate']) await runLifecycleCommand(fixture, 'set', '/bt_executor', label);
  await fixture.sendTreeGoal(peer, 'Main').waitForResult();
  await executor.waitForOutput(/Main succeeded/);
});
