import { getBearing, getPlanarDistance } from '../ros/messages/geometry.ts';
import { toStamp } from '../ros/messages/time.ts';
import type { Pose2D } from './robot-state.ts';

/** The maximum distance between consecutive poses of a path. */
const PATH_RESOLUTION_METRES = 0.05;

/** The result includes the position of `start` and excludes that of `end`. */
function interpolatePoses(start: Pose2D, end: Pose2D): Pose2D[] {
  const poseCount = Math.ceil(getPlanarDistance(start, end) / PATH_RESOLUTION_METRES);
  const yaw = getBearing(start, end);
  return Array.from({ length: poseCount }, (_, index) => ({
    x: start.x + ((end.x - start.x) * index) / poseCount,
    y: start.y + ((end.y - start.y) * index) / poseCount,
    yaw,
  }));
}

/** Creates a path of straight segments from `start` through `waypoints`. */
export function createPath(start: Pose2D, waypoints: readonly Pose2D[], timeMs: number) {
  const poses = [
    ...waypoints.flatMap((waypoint, index) => interpolatePoses(waypoints[index - 1] ?? start, waypoint)),
    waypoints.at(-1) ?? start,
  ];
  return { header: { stamp: toStamp(timeMs), frame_id: 'map' }, poses };
}
