import { join } from 'node:path';
import { findPackageShare } from '../../src/ros/messages/type-sources.ts';
import { runWithFixture } from './support/ros-fixture.ts';

const TIMEOUT_SECONDS = 400;
const isNav2Installed = ['nav2_bringup', 'nav2_simple_commander'].every((name) => findPackageShare(name));
const getScriptPath = (name: string): string => join(import.meta.dirname, 'navigator', name);

// The base's messages and the parameter overrides are those of Jazzy.
(isNav2Installed && process.env.ROS_DISTRO === 'jazzy' ? test : test.skip)(
  "under Nav2's lifecycle manager and servers, Simple Commander and the waypoint follower drive a base " +
    "(skipped unless Jazzy's nav2_bringup and nav2_simple_commander are installed)",
  () =>
    runWithFixture(async (fixture) => {
      fixture.startProcess('python3', getScriptPath('base.py'));
      const launch = fixture.startLaunch('navigator.launch.py', `launch_file:=${getScriptPath('stack.launch.xml')}`);
      await launch.waitForOutput(/Managed nodes are active/, 120);
      const commander = fixture.startProcess('python3', '-B', getScriptPath('commander.py'));
      const output = await commander.expectExit(0, TIMEOUT_SECONDS);
      const tasks = output.match(/^{.*}$/gm).map((line) => JSON.parse(line));
      expect(tasks).toMatchObject([
        { name: 'to pose', result: 'SUCCEEDED', position: [3, 1] },
        { name: 'through poses', result: 'SUCCEEDED', position: [1, 3] },
        { name: 'waypoints', result: 'SUCCEEDED', position: [1, 1] },
        { name: 'blocked path', result: 'SUCCEEDED', position: [6, 3] },
        { name: 'cancel', result: 'CANCELED', position: [6, 3] },
      ]);
      expect(tasks[3].recoveryCount).toBeGreaterThanOrEqual(5);
      expect(launch.output).toMatch(/bt_navigator connected with bond/);
      expect(launch.output).toMatch(/\[bt_navigator\]: The lifecycle state is finalized/);
      expect(launch.output).not.toMatch(/CRITICAL FAILURE|is unknown, and is ignored/);
    }),
  (TIMEOUT_SECONDS + 120) * 1000,
);
