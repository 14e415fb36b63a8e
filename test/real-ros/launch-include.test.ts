import { join } from 'node:path';
import { createTempDirectory } from '../support/trees.ts';
import { defineRosTest } from './support/ros-fixture.ts';

const PARENT_LAUNCH_FILE = `<launch>
  <include file="$(find-pkg-share bt_executor)/launch/executor.launch.py"/>
  <arg name="params_file" default="parent.yaml"/>
  <log message="The params_file is $(var params_file)."/>
</launch>`;

for (const autostart of ['true', 'False', 'Idle']) {
  defineRosTest(`an included launch file serves goals if its parent has autostart:=${autostart}`, async (fixture) => {
    const directory = createTempDirectory({ 'parent.launch': PARENT_LAUNCH_FILE, 'Idle.xml': '<AlwaysSuccess/>' });
    const launchArguments = [join(directory, 'parent.launch'), `autostart:=${autostart}`, `tree_paths:=${directory}`];
    const launch = fixture.startProcess('ros2', 'launch', ...launchArguments);
    await launch.waitForOutput(autostart === 'Idle' ? /Idle succeeded/ : /Ready for goals/);
    const goal = fixture.sendTreeGoal(await fixture.startPeer(), 'Idle');
    expect((await goal.waitForResult()).goalStatus).toBe('succeeded');
    expect(launch.output).toContain('The params_file is parent.yaml.');
  });
}
