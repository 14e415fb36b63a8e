import { fromPoseListField, type PoseListField } from '../nav2/release.ts';
import { getBearing, getPathLength, getPlanarDistance, type Path, type PoseStamped } from '../ros/messages/geometry.ts';
import { driveThroughPoses, toMapPose } from './driving.ts';
import { abortOnFault, GoalAbortError, waitSeconds, type GoalTask } from './goal-task.ts';
import { createPath } from './paths.ts';
import { POSITION_TOLERANCE_METRES, type Pose2D, type RobotState } from './robot-state.ts';
import type { ServerGroup } from './server-group.ts';

/** The lateral offset of a detour from the straight line. */
const DETOUR_OFFSET_METRES = 4;
const APF_FAILURE_DELAY_SECONDS = 0.1;
const SMOOTHING_TIME_SECONDS = 0.1;

interface PlanningGoal {
  start: PoseStamped;
  use_start: boolean;
}

/** Returns the pose that is `DETOUR_OFFSET_METRES` to the left of the midpoint of `start` and `end`. */
function computeDetourWaypoint(start: Pose2D, end: Pose2D): Pose2D {
  const normalAngle = getBearing(start, end) + Math.PI / 2;
  return {
    x: (start.x + end.x) / 2 + DETOUR_OFFSET_METRES * Math.cos(normalAngle),
    y: (start.y + end.y) / 2 + DETOUR_OFFSET_METRES * Math.sin(normalAngle),
    yaw: 0,
  };
}

function abortOnEmptyPath(path: Path): void {
  if (path.poses.length === 0) throw new GoalAbortError('INVALID_PATH', 'the path is empty');
}

/** Adds the actions and services of Nav2's planner, smoother and controller. */
export function addPlanningServers(servers: ServerGroup, robot: RobotState): void {
  const { faults } = robot;
  let hasDetour = false;

  function* planPath(request: PlanningGoal, goals: readonly PoseStamped[], planningSeconds = 0): GoalTask {
    yield* waitSeconds(planningSeconds);
    const startPose = request.use_start ? toMapPose(request.start) : robot.getPose();
    const waypoints = goals.map((goal) => toMapPose(goal));
    const [firstWaypoint] = waypoints;
    if (!firstWaypoint) throw new GoalAbortError('NO_VIAPOINTS_GIVEN', 'no pose was given (goals is empty)');
    abortOnFault(robot, 'no_path', 'NO_VALID_PATH', 'no path was found');
    hasDetour = faults.has('detour');
    if (hasDetour) waypoints.unshift(computeDetourWaypoint(startPose, firstWaypoint));
    return { path: createPath(startPose, waypoints, servers.getTimeMs()), planning_time: planningSeconds };
  }

  const addPlanner = (actionName: string, planningSeconds: number): void =>
    servers.addAction(
      actionName,
      'ComputePathToPose',
      (request: PlanningGoal & { goal: PoseStamped; viapoints?: PoseStamped[] }) =>
        planPath(request, [...(request.viapoints ?? []), request.goal], planningSeconds),
    );
  addPlanner('compute_path_to_pose', 0);
  // A server executes one goal at a time, so each concurrent planner needs its own server.
  addPlanner('rrt/compute_path_to_pose', 0.4);
  addPlanner('prm/compute_path_to_pose', 2);
  servers.addAction('apf/compute_path_to_pose', 'ComputePathToPose', function* () {
    yield* waitSeconds(APF_FAILURE_DELAY_SECONDS);
    throw new GoalAbortError('NO_VALID_PATH', 'the search ended in a local minimum');
  });
  servers.addAction(
    'compute_path_through_poses',
    'ComputePathThroughPoses',
    (request: PlanningGoal & { goals: PoseListField }) => planPath(request, fromPoseListField(request.goals)),
  );

  servers.addAction('smooth_path', 'SmoothPath', function* ({ path }: { path: Path }) {
    abortOnEmptyPath(path);
    yield* waitSeconds(SMOOTHING_TIME_SECONDS);
    return { path, smoothing_duration: SMOOTHING_TIME_SECONDS, was_completed: true };
  });

  servers.addAction('follow_path', 'FollowPath', function* ({ path }: { path: Path }) {
    abortOnEmptyPath(path);
    const poses = path.poses.map((pose) => toMapPose(pose, path.header));
    if (robot.velocity === 0 && getPathLength([robot, ...poses]) <= POSITION_TOLERANCE_METRES) return;
    // Skip the poses that the robot passed while the path was being planned.
    while (poses[1] && getPlanarDistance(robot, poses[1]) <= getPlanarDistance(robot, poses[0] as Pose2D)) {
      poses.shift();
    }
    yield* driveThroughPoses(robot, poses, (remainingMetres, remainingPoseCount) => {
      const progress = { distance_to_goal: remainingMetres, speed: robot.velocity };
      const trackingFeedback = {
        robot_pose: robot.getPose(),
        current_path_index: path.poses.length - remainingPoseCount,
        remaining_path_length: remainingMetres,
      };
      return { ...progress, tracking_feedback: { ...progress, ...trackingFeedback } };
    });
  });

  servers.addService('is_path_valid', 'nav2_msgs/srv/IsPathValid', ({ path }: { path: Path }) => {
    const isObstructed = faults.has('no_path') || (faults.has('detour') && !hasDetour);
    const poseCount = path.poses.length;
    const invalidIndices = isObstructed && poseCount > 0 ? [Math.floor(poseCount / 2)] : [];
    return { success: true, is_valid: poseCount > 0 && !isObstructed, invalid_pose_indices: invalidIndices };
  });
}
