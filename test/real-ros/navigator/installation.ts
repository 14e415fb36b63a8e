import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPackageShare } from '../../../src/ros/messages/type-sources.ts';

const SHARE_DIRECTORY = findPackageShare('nav2_bt_navigator');

/** Nav2's own navigator, if it is installed. */
export const NAV2_EXECUTABLE = SHARE_DIRECTORY && join(SHARE_DIRECTORY, '../../lib/nav2_bt_navigator/bt_navigator');

/** Reads an installed default tree. `action` is `to_pose` or `through_poses`. */
export function readDefaultTree(action: string): string {
  const fileName = `navigate_${action}_w_replanning_and_recovery.xml`;
  return readFileSync(join(SHARE_DIRECTORY ?? '', 'behavior_trees', fileName), 'utf8');
}
