export interface Point {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Quaternion extends Point {
  readonly w: number;
}

export interface Stamp {
  readonly sec: number;
  readonly nanosec: number;
}

export interface Header {
  readonly stamp: Stamp;
  readonly frame_id: string;
}

export interface Pose {
  readonly position: Point;
  readonly orientation: Quaternion;
}

export interface PoseStamped {
  readonly header: Header;
  readonly pose: Pose;
}

export interface Path {
  readonly header: Header;
  readonly poses: readonly PoseStamped[];
}

export type Point2D = Pick<Point, 'x' | 'y'>;

/** The Euclidean distance in the x-y plane, as in Nav2. */
export function getPlanarDistance(from: Point2D, to: Point2D): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

export function getBearing(from: Point2D, to: Point2D): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

export function getPathLength(points: readonly Point2D[]): number {
  return points.reduce((sum, point, index) => sum + getPlanarDistance(points[index - 1] ?? point, point), 0);
}

export function yawToQuaternion(yaw: number): Quaternion {
  return { x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) };
}

export function quaternionToYaw({ x, y, z, w }: Quaternion): number {
  return Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z));
}
