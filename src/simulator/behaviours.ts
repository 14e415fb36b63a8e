import type { Point, Stamp } from '../ros/messages/geometry.ts';
import { fromStamp } from '../ros/messages/time.ts';
import { abortOnFault, GoalAbortError, waitSeconds, type GoalTask } from './goal-task.ts';
import { STEP_SECONDS, type RobotState } from './robot-state.ts';
import type { ServerGroup } from './server-group.ts';

const SPIN_RADIANS_PER_SECOND = 3;

interface SpinGoal {
  target_yaw: number;
  time_allowance: Stamp;
}

interface DriveGoal {
  target: Point;
  speed: number;
  time_allowance: Stamp;
}

/** A translation in metres, or a rotation in radians, at constant speed. */
interface Motion {
  readonly displacement: number;
  readonly speed: number;
  /** Zero means no timeout. */
  readonly timeAllowance: Stamp;
  /** The feedback field that reports the distance travelled. */
  readonly feedbackField: string;
  applyIncrement(increment: number): void;
}

function* executeMotion(robot: RobotState, motion: Motion): GoalTask {
  const timeoutSeconds = fromStamp(motion.timeAllowance) / 1000 || Infinity;
  const totalDistance = Math.abs(motion.displacement);
  let travelledDistance = 0;
  let elapsedSeconds = 0;
  for (; travelledDistance < totalDistance; elapsedSeconds += STEP_SECONDS) {
    abortOnFault(robot, 'stuck', 'COLLISION_AHEAD', 'the robot is stuck');
    if (elapsedSeconds > timeoutSeconds) {
      throw new GoalAbortError('TIMEOUT', `the motion timed out (time_allowance = ${timeoutSeconds} s)`);
    }
    const stepDistance = Math.min(Math.abs(motion.speed) * STEP_SECONDS, totalDistance - travelledDistance);
    motion.applyIncrement(Math.sign(motion.displacement) * stepDistance);
    travelledDistance += stepDistance;
    yield { [motion.feedbackField]: travelledDistance };
  }
  return { total_elapsed_time: elapsedSeconds };
}

function* driveStraight(robot: RobotState, goal: DriveGoal, displacementMetres: number): GoalTask {
  const { y, z } = goal.target;
  if (y !== 0 || z !== 0) {
    throw new GoalAbortError('INVALID_INPUT', `target.y and target.z must be 0, found ${y} and ${z}`);
  }
  return yield* executeMotion(robot, {
    displacement: displacementMetres,
    speed: goal.speed,
    timeAllowance: goal.time_allowance,
    feedbackField: 'distance_traveled',
    applyIncrement: (distanceMetres) => robot.moveForward(distanceMetres),
  });
}

/** Adds the actions of Nav2's behaviour server. */
export function addBehaviourServers(servers: ServerGroup, robot: RobotState): void {
  servers.addAction('spin', 'Spin', (goal: SpinGoal) =>
    executeMotion(robot, {
      displacement: goal.target_yaw,
      speed: SPIN_RADIANS_PER_SECOND,
      timeAllowance: goal.time_allowance,
      feedbackField: 'angular_distance_traveled',
      applyIncrement: (angleRadians) => void (robot.yaw += angleRadians),
    }),
  );
  servers.addAction('backup', 'BackUp', (goal: DriveGoal) => driveStraight(robot, goal, -Math.abs(goal.target.x)));
  servers.addAction('drive_on_heading', 'DriveOnHeading', function* (goal: DriveGoal) {
    const { target, speed } = goal;
    if (target.x > 0 !== speed > 0) {
      throw new GoalAbortError('INVALID_INPUT', `speed (${speed}) and target.x (${target.x}) differ in sign`);
    }
    return yield* driveStraight(robot, goal, target.x);
  });
  servers.addAction('assisted_teleop', 'AssistedTeleop', function* ({ time_allowance }: { time_allowance: Stamp }) {
    const timeoutSeconds = fromStamp(time_allowance) / 1000 || Infinity;
    yield* waitSeconds(timeoutSeconds);
    throw new GoalAbortError('TIMEOUT', `the teleoperation timed out (time_allowance = ${timeoutSeconds} s)`);
  });
  servers.addAction('wait', 'Wait', function* ({ time: waitDuration }: { time: Stamp }) {
    yield* waitSeconds(fromStamp(waitDuration) / 1000);
    return { total_elapsed_time: waitDuration };
  });
}
