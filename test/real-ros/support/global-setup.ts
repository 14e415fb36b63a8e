import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  BASE_WORKSPACE,
  buildBaseWorkspace,
  CACHE_DIRECTORY,
  getWorkspaceEnvironment,
  selectRosPython,
} from './colcon.ts';
import { isolateProcess } from './isolation.ts';

export default async function setUpSuite(): Promise<void> {
  if (!process.env.ROS_DISTRO) {
    throw new Error('The ROS tests require ROS 2, and ROS_DISTRO is unset. Run "source /opt/ros/jazzy/setup.bash".');
  }
  // For nodes inside the test process: rcl reads the real environment, and Jest gives a test only a copy of it.
  await isolateProcess();
  process.env.ROS_LOG_DIR = join(CACHE_DIRECTORY, 'ros-log');
  rmSync(process.env.ROS_LOG_DIR, { recursive: true, force: true });
  // run-isolated.sh has already built it, outside the network namespace.
  if (!process.env.ROS_TEST_PRIVATE_SHM) buildBaseWorkspace();
  selectRosPython();
  // A command that cannot start fails here, once, instead of as a timeout in every test.
  execFileSync('bt-executor', ['models'], { env: getWorkspaceEnvironment(BASE_WORKSPACE) });
}
