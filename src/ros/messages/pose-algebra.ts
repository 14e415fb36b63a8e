import type { Point, Pose, Quaternion } from './geometry.ts';

const ORIGIN: Point = { x: 0, y: 0, z: 0 };
export const IDENTITY_POSE: Pose = { position: ORIGIN, orientation: { ...ORIGIN, w: 1 } };

function computeCrossProduct(left: Point, right: Point): Point {
  return {
    x: left.y * right.z - left.z * right.y,
    y: left.z * right.x - left.x * right.z,
    z: left.x * right.y - left.y * right.x,
  };
}

/** Returns `point + scale * vector`. */
function addVector(point: Point, vector: Point, scale = 1): Point {
  return { x: point.x + scale * vector.x, y: point.y + scale * vector.y, z: point.z + scale * vector.z };
}

function rotatePoint(point: Point, rotation: Quaternion): Point {
  const partialProduct = addVector(computeCrossProduct(rotation, point), point, rotation.w);
  return addVector(point, computeCrossProduct(rotation, partialProduct), 2);
}

function multiplyQuaternions(left: Quaternion, right: Quaternion): Quaternion {
  return {
    ...addVector(addVector(computeCrossProduct(left, right), right, left.w), left, right.w),
    w: left.w * right.w - left.x * right.x - left.y * right.y - left.z * right.z,
  };
}

/** Converts `pose` from a child frame to its parent frame, in which the child frame has the pose `framePose`. */
export function composePoses(framePose: Pose, pose: Pose): Pose {
  return {
    position: addVector(rotatePoint(pose.position, framePose.orientation), framePose.position),
    orientation: multiplyQuaternions(framePose.orientation, pose.orientation),
  };
}

/** Returns the pose of a parent frame in its child frame, given that of the child frame in the parent frame. */
export function invertPose({ position, orientation }: Pose): Pose {
  const inverseOrientation = { ...addVector(ORIGIN, orientation, -1), w: orientation.w };
  return {
    position: rotatePoint(addVector(ORIGIN, position, -1), inverseOrientation),
    orientation: inverseOrientation,
  };
}
