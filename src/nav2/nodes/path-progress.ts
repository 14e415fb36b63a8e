import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { numberType, type ValueType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import {
  getPlanarDistance,
  type Path,
  type Pose,
  type PoseStamped,
  type Quaternion,
} from '../../ros/messages/geometry.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { ChangeDetector } from './change-detector.ts';
import { createNoDataPort } from './no-data.ts';
import { measurePath } from './paths.ts';
import { createGeometryPorts, createPortFactory, nonNegativeNumberType } from './ports.ts';
import { frameNameType, framePorts, RobotLocator } from './robot-locator.ts';

/** The fields of `nav2_msgs/msg/TrackingFeedback` that describe the deviation from the path. */
interface TrackingErrors {
  /** Metres; positive to the left of the path. */
  readonly position_tracking_error: number;
  readonly heading_tracking_error: number;
}

/** Returns the index of the first pose that is more than `distance` along the path, or the index beyond its end. */
function findIndexBeyond({ poses }: Path, startIndex: number, distance: number, step: 1 | -1): number {
  let index = startIndex;
  for (let length = 0; length <= distance; index += step) {
    const [pose, nextPose] = [poses[index], poses[index + step]];
    if (!pose || !nextPose) return index + step;
    length += getPlanarDistance(pose.pose.position, nextPose.pose.position);
  }
  return index;
}

/** The angle of the shortest rotation between two orientations. */
function getAngularDistance(left: Quaternion, right: Quaternion): number {
  const dotProduct = left.x * right.x + left.y * right.y + left.z * right.z + left.w * right.w;
  return 2 * Math.acos(Math.min(Math.abs(dotProduct), 1));
}

/**
 * Returns a function that finds the index of the pose of a non-empty path that is closest to `pose`. With a finite
 * `searchDistance` it searches only that far ahead of its previous result, so a path may cross itself.
 */
function createClosestPoseSearch(node: TreeNode) {
  const pathChanges = node.addStatePart(new ChangeDetector());
  const state = node.addState({ closestIndex: 0 });
  return (path: Path, pose: Pose, searchDistance: number, angularWeight = 0): number => {
    if (pathChanges.update(path) || searchDistance === Infinity) state.closestIndex = 0;
    const endIndex = findIndexBeyond(path, state.closestIndex, searchDistance, 1);
    let minDistance = Infinity;
    for (let index = state.closestIndex; index < endIndex; index++) {
      const { position, orientation } = (path.poses[index] as PoseStamped).pose;
      const angularTerm = angularWeight && angularWeight * getAngularDistance(orientation, pose.orientation);
      const distance = Math.hypot(getPlanarDistance(position, pose.position), angularTerm);
      if (distance > minDistance) continue;
      minDistance = distance;
      state.closestIndex = index;
    }
    return state.closestIndex;
  };
}

/** Converts a negative distance to Infinity. */
const distanceLimitType: ValueType<number> = {
  ...numberType,
  convert: (value) => (numberType.convert(value) < 0 ? Infinity : numberType.convert(value)),
};
const SEARCH_DISTANCE_DESCRIPTION =
  'The metres ahead of the previous closest pose to search; -1 searches the whole path.';

function defineTruncatePathLocal(types: TypeCatalog): NodeType {
  const { createPathPort, createPosePort } = createGeometryPorts(types);
  return defineNode({
    id: 'TruncatePathLocal',
    kind: 'action',
    origin: 'nav2',
    possibleStatuses: [Status.SUCCESS, Status.FAILURE],
    canBePending: true,
    description: 'Outputs the section of a path around its pose that is closest to the robot.',
    ports: {
      input_path: createPathPort('The path.', 'empty'),
      distance_forward: createInputPort(distanceLimitType, 'The metres to retain ahead; -1 retains all.', '8.0'),
      distance_backward: createInputPort(nonNegativeNumberType, 'The metres to retain behind.', '4.0'),
      pose: createPosePort("A pose in the path's frame, to use instead of the robot's.", 'optional'),
      angular_distance_weight: createInputPort(
        numberType,
        'The metres that a difference of one radian counts as.',
        '0.0',
      ),
      max_robot_pose_search_dist: createInputPort(distanceLimitType, SEARCH_DISTANCE_DESCRIPTION, 'inf'),
      robot_base_frame: framePorts.robot_base_frame,
      robot_frame: createOptionalInputPort(frameNameType, 'The name of `robot_base_frame` until Kilted.'),
      transform_tolerance: createOptionalInputPort(nonNegativeNumberType, 'By default the parameter of that name.'),
      output_path: createOutputPort('The section.', 'Path'),
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      const { pose, robot_frame } = ports;
      const robot_base_frame = robot_frame.entry || robot_frame.peek() ? robot_frame : ports.robot_base_frame;
      const locator = new RobotLocator(node, { ...ports, robot_base_frame }, !pose.isConnected);
      const findClosestIndex = createClosestPoseSearch(node);
      return {
        tick() {
          const path = ports.input_path.get(session);
          const robotPose =
            pose.getRawValue() === undefined ? locator.locateRobot(path.header.frame_id) : pose.get(session);
          if (typeof robotPose === 'string') return robotPose;
          const index = findClosestIndex(
            path,
            robotPose.pose,
            ports.max_robot_pose_search_dist.get(),
            ports.angular_distance_weight.get(),
          );
          const startIndex = findIndexBeyond(path, index, ports.distance_backward.get(), -1) + 1;
          const endIndex = findIndexBeyond(path, index, ports.distance_forward.get(), 1);
          ports.output_path.set({ header: path.header, poses: path.poses.slice(startIndex, endIndex) });
          return Status.SUCCESS;
        },
        reset: () => locator.reset(),
      };
    },
  });
}

function defineIsGoalNearby(types: TypeCatalog): NodeType {
  return defineNode({
    id: 'IsGoalNearby',
    kind: 'condition',
    origin: 'nav2',
    canBePending: true,
    description:
      'Succeeds if the rest of a path, from its pose that is closest to the robot, is shorter than a threshold.',
    ports: {
      path: createGeometryPorts(types).createPathPort('The path. The node fails if it is empty.', 'empty'),
      proximity_threshold: createInputPort(nonNegativeNumberType, 'Metres.', '1.0'),
      max_robot_pose_search_dist: createInputPort(distanceLimitType, SEARCH_DISTANCE_DESCRIPTION, '-1.0'),
      ...framePorts,
      // Nav2's default trees replan after a FAILURE of this node, and stopping the run would bypass their recoveries.
      if_no_data: createNoDataPort('a transform', 'FAILURE'),
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      const locator = new RobotLocator(node, ports);
      const findClosestIndex = createClosestPoseSearch(node);
      /** Valid only within a tick. */
      let remainingLength = Infinity;
      return {
        tick() {
          const path = ports.path.get(session);
          if (path.poses.length === 0) return node.fail({ reason: 'false', message: 'the path is empty' });
          const robotPose = locator.locateRobot(path.header.frame_id);
          if (typeof robotPose === 'string') return robotPose;
          remainingLength = measurePath(
            path,
            findClosestIndex(path, robotPose.pose, ports.max_robot_pose_search_dist.get()),
          );
          return remainingLength < ports.proximity_threshold.get() ? Status.SUCCESS : Status.FAILURE;
        },
        reset: () => locator.reset(),
        explainFailure: () => ({ reason: 'false', message: `${remainingLength.toFixed(2)} m of the path remain` }),
      };
    },
  });
}

function defineTrackingBoundsCondition(types: TypeCatalog): NodeType {
  const createFeedbackPort = createPortFactory<TrackingErrors>(types, 'nav2_msgs/msg/TrackingFeedback', false);
  return defineNode({
    id: 'IsWithinPathTrackingBounds',
    kind: 'condition',
    origin: 'nav2',
    description: "Succeeds if the controller's deviation from its path is within limits, whose signs are ignored.",
    ports: {
      tracking_feedback: createFeedbackPort("FollowPath's output. The node succeeds while it is unset.", 'empty'),
      max_error_left: createInputPort(numberType, 'Metres to the left of the path.', '0.5'),
      max_error_right: createInputPort(numberType, 'Metres to the right of the path.', '0.5'),
      max_error_heading: createInputPort(numberType, 'Radians.', '3.14'),
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      return {
        tick() {
          const { position_tracking_error: offset, heading_tracking_error: angle } =
            ports.tracking_feedback.get(session);
          const maxOffset = (offset >= 0 ? ports.max_error_left : ports.max_error_right).get();
          const isWithinBounds =
            Math.abs(offset) <= Math.abs(maxOffset) && Math.abs(angle) <= Math.abs(ports.max_error_heading.get());
          return isWithinBounds ? Status.SUCCESS : Status.FAILURE;
        },
        explainFailure() {
          const { position_tracking_error: offset, heading_tracking_error: angle } =
            ports.tracking_feedback.get(session);
          return {
            reason: 'false',
            message: `the tracking error is ${offset.toFixed(2)} m and ${angle.toFixed(2)} rad`,
          };
        },
      };
    },
  });
}

/** Returns the nodes that relate the robot's pose to a path. */
export function createPathProgressNodes(types: TypeCatalog): NodeType[] {
  return [defineTruncatePathLocal(types), defineIsGoalNearby(types), defineTrackingBoundsCondition(types)];
}
