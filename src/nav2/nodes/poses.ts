import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { booleanType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import { isDiscoveryPending } from '../../ros/client/server-discovery.ts';
import { getPlanarDistance, type Point } from '../../ros/messages/geometry.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { GOAL_REACHED_TOLERANCE } from '../parameters.ts';
import { ConsecutiveTickDetector } from './consecutive-ticks.ts';
import { latchEvent } from './event-latch.ts';
import { createNoDataPort } from './no-data.ts';
import { createGeometryPorts, nonNegativeNumberType } from './ports.ts';
import {
  frameNameType,
  framePorts,
  ignoredFramePort,
  leaseTransformBuffer,
  RobotLocator,
  TransformReader,
} from './robot-locator.ts';
import { createAbstractThrottle, createThrottle } from './throttle.ts';

const noDataPort = createNoDataPort('a transform');
const distancePorts = {
  distance: createInputPort(nonNegativeNumberType, 'Metres, in a straight line.', '1.0'),
  ...framePorts,
};

/** The position from which the distance is measured. */
const createState = () => ({ startPosition: undefined as Point | undefined });

const DistanceController = defineNode({
  id: 'DistanceController',
  kind: 'decorator',
  origin: 'nav2',
  isThrottle: true,
  createAbstractBehaviour(node, decideTest) {
    const throttle = createAbstractThrottle(node, decideTest);
    return {
      tick() {
        if (decideTest('the transform is available')) return throttle.tick();
        node.haltChildren();
        return decideTest('the tolerance has elapsed') ? Status.FAILURE : Status.RUNNING;
      },
    };
  },
  description: 'Runs its child again each time that the robot has moved a distance, and is RUNNING in between.',
  ports: distancePorts,
  createState,
  create(node, ports, state) {
    const locator = new RobotLocator(node, ports);
    /** Valid only within a tick. */
    let position: Point;
    const resetStartPosition = (): void => void (state.startPosition = position);
    const throttle = createThrottle(node, {
      onStart: resetStartPosition,
      isDue: () => !state.startPosition || getPlanarDistance(state.startPosition, position) >= ports.distance.get(),
      onChildSuccess: resetStartPosition,
    });
    return {
      tick() {
        const robotPose = locator.locateRobot();
        if (typeof robotPose === 'string') {
          state.startPosition = undefined;
          return robotPose;
        }
        position = robotPose.pose.position;
        return throttle.tick();
      },
      reset: () => locator.reset(),
    };
  },
});

const DistanceTraveled = defineNode({
  id: 'DistanceTraveled',
  kind: 'condition',
  origin: 'nav2',
  description: 'Succeeds once each time that the robot has moved a distance while it is being ticked.',
  canBePending: true,
  ports: { ...distancePorts, if_no_data: noDataPort },
  createState,
  create(node, ports, state) {
    const locator = new RobotLocator(node, ports);
    const consecutiveTicks = node.addStatePart(new ConsecutiveTickDetector(node.tree));
    return {
      tick: latchEvent(node, () => {
        if (!consecutiveTicks.recordTick()) state.startPosition = undefined;
        const robotPose = locator.locateRobot();
        if (typeof robotPose === 'string') return robotPose;
        const { position } = robotPose.pose;
        const { startPosition } = state;
        const hasTraveled =
          startPosition !== undefined && getPlanarDistance(startPosition, position) >= ports.distance.get();
        if (hasTraveled || !startPosition) state.startPosition = position;
        return hasTraveled ? Status.SUCCESS : Status.FAILURE;
      }),
      reset: () => locator.reset(),
      explainFailure: () => ({ reason: 'false', message: `the robot has not moved ${ports.distance.get()} m yet` }),
    };
  },
});

const TransformAvailable = defineNode({
  id: 'TransformAvailable',
  kind: 'condition',
  origin: 'nav2',
  description: 'Succeeds if two frames are connected by transforms that are not stale.',
  ports: {
    child: createInputPort(frameNameType, 'The child frame.'),
    parent: createInputPort(frameNameType, 'The parent frame.'),
  },
  create(node, { child, parent }) {
    const runContext = node.tree.getService(RosRunContext);
    const { item: transforms, openedAtMs } = leaseTransformBuffer(runContext);
    const shouldWait = (): boolean =>
      !transforms.canTransform(child.peek() ?? '', parent.peek() ?? '') &&
      isDiscoveryPending(runContext.session.transport, openedAtMs);
    runContext.dependencies.push({ kind: 'data', describeMissing: () => undefined, shouldWait });
    return {
      tick() {
        const lookup = transforms.lookupPose(child.get(), parent.get());
        return typeof lookup === 'string' ? node.fail({ reason: 'no data', message: lookup }) : Status.SUCCESS;
      },
    };
  },
});

const GetCurrentPose = defineNode({
  id: 'GetCurrentPose',
  kind: 'action',
  origin: 'nav2',
  possibleStatuses: [Status.SUCCESS, Status.FAILURE],
  canBePending: true,
  description: "Outputs the robot's pose. Fails if a transform is missing or stale.",
  ports: { ...framePorts, current_pose: createOutputPort('The pose in `global_frame`.', 'PoseStamped') },
  create(node, ports) {
    const locator = new RobotLocator(node, ports);
    return {
      tick() {
        const robotPose = locator.locateRobot();
        if (typeof robotPose === 'string') return robotPose;
        ports.current_pose.set(robotPose);
        return Status.SUCCESS;
      },
      reset: () => locator.reset(),
    };
  },
});

const InitialPoseReceived = defineNode({
  id: 'InitialPoseReceived',
  kind: 'condition',
  origin: 'nav2',
  description: 'Succeeds if a flag is true. An unset flag is false.',
  ports: {
    initial_pose_received: createOptionalInputPort(booleanType, 'The flag.', '{initial_pose_received}'),
  },
  create: (_node, { initial_pose_received }) => ({
    tick: () => (initial_pose_received.get() ? Status.SUCCESS : Status.FAILURE),
    explainFailure: () => ({ reason: 'false', message: 'initial_pose_received is not true' }),
  }),
});

/** Returns the node types that depend on the robot's pose or on transforms. */
export function createPoseNodes(types: TypeCatalog): NodeType[] {
  const { createPosePort } = createGeometryPorts(types);

  const GoalReached = defineNode({
    id: 'GoalReached',
    kind: 'condition',
    origin: 'nav2',
    description: 'Succeeds if the robot is within the `goal_reached_tol` parameter (0.25 m) of a pose.',
    canBePending: true,
    ports: {
      goal: createPosePort('The pose. Its orientation is ignored.', 'required'),
      ...framePorts,
      global_frame: ignoredFramePort,
      if_no_data: noDataPort,
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      const tolerance = session.transport.parameters.declareParameter(GOAL_REACHED_TOLERANCE);
      const locator = new RobotLocator(node, ports);
      /** Valid only within a tick. */
      let distanceToGoal = Infinity;
      return {
        tick() {
          const { header, pose } = ports.goal.get(session);
          const robotPose = locator.locateRobot(header.frame_id);
          if (typeof robotPose === 'string') return robotPose;
          distanceToGoal = getPlanarDistance(robotPose.pose.position, pose.position);
          return distanceToGoal <= tolerance.value ? Status.SUCCESS : Status.FAILURE;
        },
        reset: () => locator.reset(),
        explainFailure: () => ({ reason: 'false', message: `the goal is ${distanceToGoal.toFixed(2)} m away` }),
      };
    },
  });

  const ArePosesNear = defineNode({
    id: 'ArePosesNear',
    kind: 'condition',
    origin: 'nav2',
    description: 'Succeeds if the planar distance between two poses is within a tolerance.',
    canBePending: true,
    ports: {
      ref_pose: createPosePort('The first pose.', 'required'),
      target_pose: createPosePort('The second pose.', 'required'),
      tolerance: createInputPort(nonNegativeNumberType, 'Metres.', '0.5'),
      global_frame: createOptionalInputPort(
        frameNameType,
        'The frame in which poses with different frames are compared. By default the `global_frame` parameter.',
      ),
      if_no_data: noDataPort,
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      const transforms = new TransformReader(node, ports);
      /** Valid only within a tick. */
      let distance = Infinity;
      return {
        tick() {
          const poses = [ports.ref_pose.get(session), ports.target_pose.get(session)] as const;
          const isSameFrame = poses[0].header.frame_id === poses[1].header.frame_id;
          const globalPoses = isSameFrame ? poses : transforms.transformPoses(poses, transforms.getGlobalFrame());
          if (typeof globalPoses === 'string') return globalPoses;
          const [reference, target] = globalPoses as typeof poses;
          distance = getPlanarDistance(reference.pose.position, target.pose.position);
          return distance <= ports.tolerance.get() ? Status.SUCCESS : Status.FAILURE;
        },
        reset: () => transforms.reset(),
        explainFailure: () => ({ reason: 'false', message: `the poses are ${distance.toFixed(2)} m apart` }),
      };
    },
  });

  return [
    DistanceController,
    DistanceTraveled,
    TransformAvailable,
    GetCurrentPose,
    InitialPoseReceived,
    GoalReached,
    ArePosesNear,
  ];
}
