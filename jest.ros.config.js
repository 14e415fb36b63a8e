import { createHash } from 'node:crypto';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { typescriptOptions } from './jest.config.js';

// This checkout's colcon workspaces are cached between runs, so that later builds are incremental.
// Fast DDS requires its own type support libraries, which a workspace that was built without it lacks.
const variant = process.env.RMW_IMPLEMENTATION?.includes('fastrtps') ? ' fastrtps' : '';
const cacheKey = createHash('sha256')
  .update(`${userInfo().uid} ${import.meta.dirname} ${process.env.ROS_DISTRO}${variant}`)
  .digest('hex');
const cacheDirectory = (process.env.ROS_TEST_CACHE = join(tmpdir(), `bt-executor-ros-${cacheKey.slice(0, 8)}`));
const installedPackage = join(cacheDirectory, 'plain/install/bt_executor/lib/node_modules/bt-executor');

export default {
  ...typescriptOptions,
  roots: ['<rootDir>/test/real-ros'],
  testMatch: ['**/*.test.ts'],
  globalSetup: '<rootDir>/test/real-ros/support/global-setup.ts',
  // Nodes inside the test process use the rclnodejs that colcon built, so the checkout's copy need not be compiled.
  moduleNameMapper: { '^rclnodejs/package.json$': join(installedPackage, 'node_modules/rclnodejs/package.json') },
  testTimeout: 120_000,
  // A test locks one of 16 ROS domains while it runs.
  maxWorkers: 1,
  maxConcurrency: 3,
};
