import {
  getPathLength,
  quaternionToYaw,
  type Header,
  type Point2D,
  type PoseStamped,
} from '../ros/messages/geometry.ts';
import { abortOnFault, GoalAbortError, waitSeconds, type GoalTask } from './goal-task.ts';
import type { Pose2D, RobotState } from './robot-state.ts';

/** The distance from the origin to the map boundary, along each axis. */
export const MAP_EXTENT_METRES = 50;
/** How long the robot waits for the fault `blocked` to be disabled before it aborts the goal. */
const BLOCKED_TIMEOUT_SECONDS = 0.5;

export function isInsideMap({ x, y }: Point2D): boolean {
  return Math.abs(x) <= MAP_EXTENT_METRES && Math.abs(y) <= MAP_EXTENT_METRES;
}

export type FeedbackFactory = (remainingMetres: number, remainingPoseCount: number) => object;

/** Converts a pose to the frame `map`, which is identical to `odom`. Aborts the goal for any other frame. */
export function toMapPose({ header, pose }: PoseStamped, { frame_id }: Header = header): Pose2D {
  const { x, y } = pose.position;
  if (frame_id === '') throw new GoalAbortError('TF_ERROR', 'the pose has no frame (header.frame_id is empty)');
  if (frame_id !== 'map' && frame_id !== 'odom') {
    throw new GoalAbortError('TF_ERROR', `the frame "${frame_id}" is not known (expected map or odom)`);
  }
  if (!isInsideMap(pose.position)) {
    throw new GoalAbortError('GOAL_OUTSIDE_MAP', `(${x}, ${y}) is outside the map (limit = ±${MAP_EXTENT_METRES} m)`);
  }
  return { x, y, yaw: quaternionToYaw(pose.orientation) };
}

/** Drives through `poses`, then sets the robot's yaw to that of the last pose. */
export function* driveThroughPoses(
  robot: RobotState,
  poses: readonly Pose2D[],
  createFeedback: FeedbackFactory,
): GoalTask {
  const remainingPoses = [...poses];
  for (;;) {
    if (robot.faults.has('blocked')) yield* waitSeconds(BLOCKED_TIMEOUT_SECONDS);
    abortOnFault(robot, 'blocked', 'FAILED_TO_MAKE_PROGRESS', 'the path is blocked');
    robot.followWaypoints(remainingPoses);
    if (remainingPoses.length === 0) break;
    yield createFeedback(getPathLength([robot, ...remainingPoses]), remainingPoses.length);
  }
  robot.yaw = poses.at(-1)?.yaw ?? robot.yaw;
}
