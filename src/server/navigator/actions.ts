import { fromPoseListField, toPoseListField, type PoseListField } from '../../nav2/release.ts';
import type { PoseStamped } from '../../ros/messages/geometry.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';

/** What distinguishes the navigator's two actions. */
export interface NavigationAction {
  readonly name: string;
  readonly typeName: string;
  /** The C++ class that selects the action in the parameter `navigators`. */
  readonly className: string;
  readonly treeParameterName: string;
  readonly defaultTargetKey: string;
  getPoses(goal: Message): readonly PoseStamped[];
  /** Returns the blackboard value for `poses`. */
  createTarget(poses: readonly PoseStamped[], types: TypeCatalog): unknown;
}

export const NAVIGATE_TO_POSE: NavigationAction = {
  name: 'navigate_to_pose',
  typeName: 'nav2_msgs/action/NavigateToPose',
  className: 'nav2_bt_navigator::NavigateToPoseNavigator',
  treeParameterName: 'default_nav_to_pose_bt_xml',
  defaultTargetKey: 'goal',
  getPoses: (goal) => [goal.pose as PoseStamped],
  createTarget: ([pose]) => pose,
};

const NAVIGATE_THROUGH_POSES: NavigationAction = {
  name: 'navigate_through_poses',
  typeName: 'nav2_msgs/action/NavigateThroughPoses',
  className: 'nav2_bt_navigator::NavigateThroughPosesNavigator',
  treeParameterName: 'default_nav_through_poses_bt_xml',
  defaultTargetKey: 'goals',
  getPoses: (goal) => fromPoseListField(goal.poses as PoseListField),
  createTarget: (poses, types) => toPoseListField(types, poses),
};

export const NAVIGATION_ACTIONS: readonly NavigationAction[] = [NAVIGATE_TO_POSE, NAVIGATE_THROUGH_POSES];
