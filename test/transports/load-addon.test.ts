import { jest } from '@jest/globals';
import manifest from '../../package.json' with { type: 'json' };
import { getDistribution, isActionRemappedByRcl } from '../../src/transports/rclnodejs/distributions.ts';
import { assertSupportedRclnodejs, loadAddon } from '../../src/transports/rclnodejs/load-addon.ts';
import { createTempDirectory } from '../support/trees.ts';

afterEach(() => jest.restoreAllMocks());

test.each(['rolling', 'iron'])('the distribution %s is refused before the addon is loaded', (name) => {
  jest.replaceProperty(process, 'env', { ROS_DISTRO: name, AMENT_PREFIX_PATH: '/opt/ros' });
  expect(loadAddon).toThrow(`expected ROS_DISTRO to be one of humble, jazzy, kilted, lyrical, found "${name}"`);
});

test('only the version of rclnodejs that package.json pins is accepted', () => {
  const createPackage = (version: string) => createTempDirectory({ 'package.json': JSON.stringify({ version }) });
  const pinnedVersion = manifest.optionalDependencies.rclnodejs;
  expect(() => assertSupportedRclnodejs(createPackage(pinnedVersion))).not.toThrow();
  expect(() => assertSupportedRclnodejs(createPackage('9.0.0'))).toThrow(`expected ${pinnedVersion}, found 9.0.0`);
});

test.each([
  ['humble', '5.3.13', false],
  ['jazzy', '9.2.7', false],
  ['jazzy', '9.2.8', true],
  ['jazzy', '9.2.12', true],
  ['kilted', '10.1.0', true],
  ['lyrical', '10.4.0', true],
])('whether rcl remaps action names on %s with rcl_action %s is %s', (name, version, isRemapped) => {
  expect(isActionRemappedByRcl(getDistribution(name), version)).toBe(isRemapped);
});
