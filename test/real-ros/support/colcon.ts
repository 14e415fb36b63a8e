import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const REPOSITORY_ROOT = join(import.meta.dirname, '..', '..', '..');

/** Set by jest.ros.config.js. */
export const CACHE_DIRECTORY = process.env.ROS_TEST_CACHE as string;

/** The workspace that the global set-up builds, without `--symlink-install`. */
export const BASE_WORKSPACE = join(CACHE_DIRECTORY, 'plain');

/** The directory of the npm package that colcon installs in `BASE_WORKSPACE`. */
export const INSTALLED_PACKAGE = join(BASE_WORKSPACE, 'install/bt_executor/lib/node_modules/bt-executor');

/** The colcon options that select a prebuilt rclnodejs addon. An empty `addonPath` resets CMake's cached value. */
export function createAddonOptions(addonPath: string): string[] {
  return ['--cmake-args', `-DRCLNODEJS_ADDON=${addonPath}`];
}

export function buildWorkspace(
  workspace: string,
  sourceDirectory: string,
  options: string[] = [],
  env = process.env,
): void {
  mkdirSync(workspace, { recursive: true });
  const args = ['build', '--base-paths', sourceDirectory, ...options];
  const { status, error, stdout, stderr } = spawnSync('colcon', args, { cwd: workspace, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`colcon ${args.join(' ')} failed:\n${error?.message ?? stdout + stderr}`);
}

export function buildBaseWorkspace(): void {
  process.stderr.write(`\nBuilding the package in ${BASE_WORKSPACE}\n`);
  buildWorkspace(BASE_WORKSPACE, REPOSITORY_ROOT, createAddonOptions(process.env.RCLNODEJS_ADDON ?? ''));
}

/**
 * Makes `python3` on this process's PATH the interpreter that the build of `BASE_WORKSPACE` selected, which has rclpy.
 * Adding the interpreter's own directory to PATH could also select another `node`.
 */
export function selectRosPython(): void {
  const cmakeCache = readFileSync(join(BASE_WORKSPACE, 'build/bt_executor/CMakeCache.txt'), 'utf8');
  const interpreter = /^Python3_EXECUTABLE:\w+=(.+)$/m.exec(cmakeCache)?.[1];
  if (!interpreter) throw new Error('No python3 on PATH can import the modules "em" and "rclpy".');
  const binDirectory = join(CACHE_DIRECTORY, 'bin');
  mkdirSync(binDirectory, { recursive: true });
  writeFileSync(join(binDirectory, 'python3'), `#!/bin/sh\nexec "${interpreter}" "$@"\n`, { mode: 0o755 });
  process.env.PATH = `${binDirectory}:${process.env.PATH}`;
}

/** Returns `env` as it is after `source WORKSPACE/install/setup.bash`. */
export function getWorkspaceEnvironment(workspace: string, env = process.env): NodeJS.ProcessEnv {
  const script = 'source "$0/install/setup.bash" && env -0';
  // Without --norc, bash can read ~/.bashrc when stdin is a socket, and that file may change PATH.
  const variables = execFileSync('bash', ['--norc', '-c', script, workspace], { env, encoding: 'utf8' }).split('\0');
  return Object.fromEntries(variables.filter(Boolean).map((variable) => variable.split(/=(.*)/s, 2)));
}
