import { getBearing, getPlanarDistance, type Point2D } from '../ros/messages/geometry.ts';
import type { Fault, RobotSettings } from './settings.ts';

/** The duration of one simulation step. */
export const STEP_SECONDS = 0.05;
export const CHARGER_POSITION: Point2D = { x: 0, y: 1 };
/** The maximum distance at which the robot is considered to be at a position. */
export const POSITION_TOLERANCE_METRES = 0.25;

/** Clearing a costmap removes this obstacle, and navigating to its position adds it again. */
const STALE_OBSTACLE_POSITION: Point2D = { x: -2, y: 3 };

export function isAtStaleObstacle(position: Point2D): boolean {
  return getPlanarDistance(position, STALE_OBSTACLE_POSITION) <= POSITION_TOLERANCE_METRES;
}

export interface Pose2D extends Point2D {
  readonly yaw: number;
}

/** The robot's pose in the frame `map`, its velocity and its battery state. */
export class RobotState {
  x = 0;
  y = 0;
  yaw = 0;
  /** The speed during the last step, in m/s. */
  velocity = 0;
  /** The rotation rate during the last step, in rad/s. */
  angularVelocity = 0;
  /** From 0 to 1. */
  batteryLevel: number;
  isCharging = false;
  /** Whether the costmaps contain an obstacle that no longer exists. */
  hasStaleObstacle = true;
  readonly settings: RobotSettings;
  readonly faults: ReadonlySet<Fault>;

  constructor(settings: RobotSettings, faults: ReadonlySet<Fault>) {
    this.settings = settings;
    this.faults = faults;
    this.batteryLevel = settings.initialBatteryLevel;
  }

  getPose(): Pose2D {
    return { x: this.x, y: this.y, yaw: this.yaw };
  }

  isAtCharger(): boolean {
    return getPlanarDistance(this, CHARGER_POSITION) <= POSITION_TOLERANCE_METRES;
  }

  /** Calls `moveRobot`, then updates the velocity and the battery from the distance moved. */
  simulateStep(moveRobot: () => void): void {
    const previousPose = this.getPose();
    moveRobot();
    const distanceMetres = getPlanarDistance(previousPose, this);
    this.velocity = distanceMetres / STEP_SECONDS;
    this.angularVelocity = (this.yaw - previousPose.yaw) / STEP_SECONDS;
    this.isCharging = distanceMetres === 0 && this.isAtCharger() && !this.faults.has('no_dock');
    const { chargePerSecond, drainPerMetre } = this.settings;
    const levelChange = this.isCharging ? chargePerSecond * STEP_SECONDS : -drainPerMetre * distanceMetres;
    this.batteryLevel = Math.min(Math.max(this.batteryLevel + levelChange, 0), 1);
  }

  /** Moves along the heading `yaw`; backwards if `distanceMetres` is negative. */
  moveForward(distanceMetres: number): void {
    this.x += distanceMetres * Math.cos(this.yaw);
    this.y += distanceMetres * Math.sin(this.yaw);
  }

  /** Moves through `waypoints` for one step, and removes the waypoints that were reached from the array. */
  followWaypoints(waypoints: Point2D[]): void {
    let remainingMetres = this.settings.speed * STEP_SECONDS;
    for (let [waypoint] = waypoints; waypoint; [waypoint] = waypoints) {
      const distanceMetres = getPlanarDistance(this, waypoint);
      if (distanceMetres > 0) this.yaw = getBearing(this, waypoint);
      if (distanceMetres > remainingMetres) return this.moveForward(remainingMetres);
      ({ x: this.x, y: this.y } = waypoint);
      remainingMetres -= distanceMetres;
      waypoints.shift();
    }
  }
}
