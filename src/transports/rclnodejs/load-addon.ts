import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { findPackageShare } from '../../ros/messages/type-sources.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { Addon, AddonBindings } from './addon.ts';
import { POINTER_SIZE } from './c-layout.ts';
import { getDistribution, isActionRemappedByRcl } from './distributions.ts';

/** The bindings are private to rclnodejs, so any other version may change their signatures. Pinned in package.json. */
export const RCLNODEJS_VERSION = '2.2.0';

const require = createRequire(import.meta.url);

function findPackageDirectory(): string | undefined {
  try {
    return dirname(require.resolve('rclnodejs/package.json'));
  } catch {
    return undefined;
  }
}

/** Returns the path of the prebuilt addon for this Ubuntu release and `distribution`, or else of the compiled addon. */
function findAddonBinary(packageDirectory: string, distribution: string): string | undefined {
  const osRelease = existsSync('/etc/os-release') ? readFileSync('/etc/os-release', 'utf8') : '';
  const codename = /^VERSION_CODENAME=(\w+)/m.exec(osRelease)?.[1];
  const { platform, arch } = process;
  return [
    join(
      packageDirectory,
      'prebuilds',
      `${platform}-${arch}`,
      `${distribution}-${codename}-${arch}-node-rclnodejs.node`,
    ),
    join(packageDirectory, 'build', 'Release', 'rclnodejs.node'),
  ].find((file) => existsSync(file));
}

export function assertSupportedRclnodejs(packageDirectory: string): void {
  const { version } = JSON.parse(readFileSync(join(packageDirectory, 'package.json'), 'utf8')) as { version: string };
  if (version === RCLNODEJS_VERSION) return;
  throw new Error(
    `This version of rclnodejs is not supported: expected ${RCLNODEJS_VERSION}, found ${version} in ${packageDirectory}. ` +
      'Remove any npm override of it, and install again.',
  );
}

function readRosPackageVersion(packageName: string): string {
  const shareDirectory = findPackageShare(packageName);
  const manifest = shareDirectory && readFileSync(join(shareDirectory, 'package.xml'), 'utf8');
  const version = manifest && /<version[^>]*>\s*([\d.]+)/.exec(manifest)?.[1];
  if (!version) throw new Error(`The ROS package ${packageName} is not on AMENT_PREFIX_PATH. Source ROS 2.`);
  return version;
}

/**
 * Loads the addon's binary directly, because the loader of rclnodejs starts a compiler if the binary is missing. Each
 * error message states the cause and the fix.
 */
export function loadAddon(): Addon {
  const distributionName = process.env.ROS_DISTRO;
  if (!distributionName || !process.env.AMENT_PREFIX_PATH) {
    throw new Error(
      'ROS 2 is not sourced: ROS_DISTRO or AMENT_PREFIX_PATH is unset. Run "source /opt/ros/jazzy/setup.bash", or ' +
        "your workspace's install/setup.bash.",
    );
  }
  const distribution = getDistribution(distributionName);
  const packageDirectory = findPackageDirectory();
  if (!packageDirectory) {
    throw new Error(
      'rclnodejs is not installed. npm silently skips it if it cannot be compiled: when ROS is not ' +
        'sourced, g++, make or python3 is missing, or Node.js is older than 26. With ROS sourced, install ' +
        'again; "npm install --foreground-scripts" shows the compiler\'s errors.',
    );
  }
  assertSupportedRclnodejs(packageDirectory);
  const rebuildHint = `With ROS sourced, run "npm run rebuild --prefix ${packageDirectory}".`;
  const binaryPath = findAddonBinary(packageDirectory, distributionName);
  if (!binaryPath) {
    throw new Error(`rclnodejs was not compiled, because npm did not run its install script. ${rebuildHint}`);
  }
  let bindings: AddonBindings;
  try {
    bindings = require(binaryPath) as AddonBindings;
  } catch (error) {
    throw new Error(
      `rclnodejs does not load (${getErrorMessage(error)}). It may have been compiled for a ROS distribution other than ` +
        `${distributionName}. ${rebuildHint}`,
      { cause: error },
    );
  }
  if (bindings.ref.sizeof.pointer !== POINTER_SIZE) {
    throw new Error(`ROS 2 requires a 64-bit build of Node.js, found ${process.arch}.`);
  }
  const rclActionVersion = readRosPackageVersion('rcl_action');
  return { ...bindings, distribution, isActionRemappedByRcl: isActionRemappedByRcl(distribution, rclActionVersion) };
}
