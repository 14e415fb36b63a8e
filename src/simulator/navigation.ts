import { createMissedWaypoint, fromPoseListField, type PoseListField } from '../nav2/release.ts';
import type { PoseStamped } from '../ros/messages/geometry.ts';
import { driveThroughPoses, toMapPose, type FeedbackFactory } from './driving.ts';
import { abortOnFault, GoalAbortError, waitSeconds, type GoalTask } from './goal-task.ts';
import { CHARGER_POSITION, isAtStaleObstacle, type Pose2D, type RobotState } from './robot-state.ts';
import type { ServerGroup } from './server-group.ts';

const STALE_OBSTACLE_ABORT_DELAY_SECONDS = 0.5;
const UNDOCK_DISTANCE_METRES = 0.5;
const UNDOCK_STEP_COUNT = 10;
/** The constant `CONTROLLING` of DockRobot's feedback. */
const DOCK_STATE_CONTROLLING = 3;

interface DockGoal {
  use_dock_id: boolean;
  dock_id: string;
  dock_pose: PoseStamped;
}

function* navigateThroughPoses(
  robot: RobotState,
  goalPoses: readonly PoseStamped[],
  createFeedback: FeedbackFactory,
): GoalTask {
  const poses = goalPoses.map((pose) => toMapPose(pose));
  const visitsObstacle = poses.some(isAtStaleObstacle);
  if (poses.length === 0) throw new GoalAbortError('UNKNOWN', 'no pose was given (poses is empty)');
  abortOnFault(robot, 'no_path', 'UNKNOWN', 'no path was found');
  if (visitsObstacle && robot.hasStaleObstacle) {
    yield* waitSeconds(STALE_OBSTACLE_ABORT_DELAY_SECONDS);
    throw new GoalAbortError('UNKNOWN', 'the costmap shows an obstacle on the goal');
  }
  yield* driveThroughPoses(robot, poses, createFeedback);
  robot.hasStaleObstacle ||= visitsObstacle;
}

/** Adds the actions of Nav2's navigator, waypoint follower and docking server. */
export function addNavigationServers(servers: ServerGroup, robot: RobotState): void {
  const createNavigationFeedback = (remainingMetres: number): object => ({
    current_pose: robot.getPose(),
    distance_remaining: remainingMetres,
    estimated_time_remaining: remainingMetres / robot.settings.speed,
  });

  servers.addAction('navigate_to_pose', 'NavigateToPose', ({ pose }: { pose: PoseStamped }) =>
    navigateThroughPoses(robot, [pose], createNavigationFeedback),
  );
  servers.addAction('navigate_through_poses', 'NavigateThroughPoses', ({ poses }: { poses: PoseListField }) =>
    navigateThroughPoses(robot, fromPoseListField(poses), (remainingMetres, remainingPoseCount) => ({
      ...createNavigationFeedback(remainingMetres),
      number_of_poses_remaining: remainingPoseCount,
    })),
  );

  servers.addAction('follow_waypoints', 'FollowWaypoints', function* ({ poses }: { poses: PoseStamped[] }, type) {
    const missedWaypoints = [];
    for (const [index, goal] of poses.entries()) {
      try {
        yield* navigateThroughPoses(robot, [goal], () => ({ current_waypoint: index }));
      } catch {
        missedWaypoints.push(createMissedWaypoint(type.result, index, goal));
      }
    }
    return { missed_waypoints: missedWaypoints };
  });

  servers.addAction('dock_robot', 'DockRobot', function* ({ use_dock_id, dock_id, dock_pose }: DockGoal) {
    if (use_dock_id && dock_id === '') {
      throw new GoalAbortError('DOCK_NOT_IN_DB', 'use_dock_id is true, but dock_id is empty');
    }
    const dockPose: Pose2D = use_dock_id ? { ...CHARGER_POSITION, yaw: 0 } : toMapPose(dock_pose);
    abortOnFault(robot, 'blocked', 'FAILED_TO_STAGE', 'the path is blocked');
    yield* driveThroughPoses(robot, [dockPose], () => ({ state: DOCK_STATE_CONTROLLING }));
    abortOnFault(robot, 'no_dock', 'FAILED_TO_DETECT_DOCK', 'no dock was detected');
    if (!robot.isAtCharger()) {
      throw new GoalAbortError('FAILED_TO_DETECT_DOCK', `no dock was detected at (${dockPose.x}, ${dockPose.y})`);
    }
  });

  servers.addAction('undock_robot', 'UndockRobot', function* () {
    abortOnFault(robot, 'stuck', 'FAILED_TO_CONTROL', 'the robot is stuck');
    for (let stepIndex = 0; stepIndex < UNDOCK_STEP_COUNT; stepIndex++) {
      robot.moveForward(-UNDOCK_DISTANCE_METRES / UNDOCK_STEP_COUNT);
      yield;
    }
  });
}
