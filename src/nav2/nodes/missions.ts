import type { Failure } from '../../core/failure.ts';
import type { NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort } from '../../core/ports.ts';
import { booleanType, numberType, stringType } from '../../core/value-types.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { formatCount } from '../../util/text.ts';
import { readMissedWaypoint, type MissedWaypoint } from '../release.ts';
import { createGeometryPorts } from './ports.ts';
import { createNav2ActionLeaf } from './requests.ts';

const behaviorTreePort = createOptionalInputPort(
  stringType,
  "The tree file for Nav2's navigator to use, instead of its default.",
);
const successPort = createOutputPort('Whether the server reported success.', 'bool');

function findMissedWaypointFailure(result: Message): Failure | undefined {
  const missedWaypoints = Array.from(result.missed_waypoints as ArrayLike<MissedWaypoint>, readMissedWaypoint);
  if (!missedWaypoints[0]) return undefined;
  const indices = missedWaypoints.map(({ index }) => index).join(', ');
  const message = `the robot missed ${formatCount(missedWaypoints.length, 'waypoint')} (zero-based index: ${indices})`;
  return { reason: 'aborted', message, code: missedWaypoints[0].errorCode };
}

/** Returns the clients of Nav2's navigator, waypoint follower, docking server and following server. */
export function createMissionNodes(types: TypeCatalog): NodeType[] {
  const { createPosePort, createPoseListPort } = createGeometryPorts(types);
  const posesPort = createPoseListPort('The poses, in order.', 'required');
  return [
    createNav2ActionLeaf(types, {
      id: 'NavigateToPose',
      description: "Drives to a pose with Nav2's navigator.",
      defaultServerName: 'navigate_to_pose',
      ports: { goal: createPosePort('The target pose.', 'required'), behavior_tree: behaviorTreePort },
      createOptions: ({ goal, behavior_tree }) => ({
        getFields: () => ({ pose: goal.getRawValue(), behavior_tree: behavior_tree.get() }),
      }),
    }),
    createNav2ActionLeaf(types, {
      id: 'NavigateThroughPoses',
      description: "Drives through a list of poses with Nav2's navigator, without stopping.",
      defaultServerName: 'navigate_through_poses',
      ports: { goals: posesPort, behavior_tree: behaviorTreePort },
      createOptions: ({ goals, behavior_tree }) => ({
        getFields: () => ({ poses: goals.getRawValue(), behavior_tree: behavior_tree.get() }),
      }),
    }),
    createNav2ActionLeaf(types, {
      id: 'FollowWaypoints',
      description: "Sends a list of poses to Nav2's waypoint follower, which stops at each. Fails if one is missed.",
      defaultServerName: 'follow_waypoints',
      ports: { poses: posesPort },
      createOptions: ({ poses }) => ({
        getFields: () => ({ poses: poses.getRawValue() }),
        onResult: findMissedWaypointFailure,
      }),
    }),
    createNav2ActionLeaf(types, {
      id: 'DockRobot',
      description: 'Drives onto a dock, which is specified by its ID or by its pose.',
      defaultServerName: 'dock_robot',
      ports: {
        use_dock_id: createInputPort(
          booleanType,
          'Whether `dock_id` specifies the dock, instead of `dock_pose` and `dock_type`.',
          'true',
        ),
        dock_id: createOptionalInputPort(stringType, "The dock's name in the docking server's database."),
        dock_pose: createPosePort("The dock's pose.", 'optional'),
        dock_type: createOptionalInputPort(stringType, "The dock's plug-in."),
        max_staging_time: createInputPort(
          numberType,
          'The timeout in seconds for reaching the staging pose.',
          '1000.0',
        ),
        navigate_to_staging_pose: createInputPort(
          booleanType,
          'Whether to navigate to the staging pose first.',
          'true',
        ),
        success: successPort,
        num_retries: createOutputPort("The server's retry count.", 'uint16'),
      },
      createOptions: (ports) => ({
        getFields: () => ({
          use_dock_id: ports.use_dock_id.get(),
          dock_id: ports.dock_id.get(),
          dock_pose: ports.dock_pose.getRawValue(),
          dock_type: ports.dock_type.get(),
          max_staging_time: ports.max_staging_time.get(),
          navigate_to_staging_pose: ports.navigate_to_staging_pose.get(),
        }),
        onResult(result) {
          ports.success.set(result.success);
          ports.num_retries.set(result.num_retries);
        },
      }),
    }),
    createNav2ActionLeaf(types, {
      id: 'UndockRobot',
      description: 'Drives off a dock.',
      defaultServerName: 'undock_robot',
      ports: {
        dock_type: createOptionalInputPort(stringType, "The dock's plug-in, if this server did not dock the robot."),
        max_undocking_time: createInputPort(numberType, "The server's timeout in seconds.", '30.0'),
        success: successPort,
      },
      createOptions: ({ dock_type, max_undocking_time, success }) => ({
        getFields: () => ({ dock_type: dock_type.get(), max_undocking_time: max_undocking_time.get() }),
        onResult: (result) => success.set(result.success),
      }),
    }),
    createNav2ActionLeaf(types, {
      id: 'FollowObject',
      description: "Follows a moving object with Nav2's following server.",
      defaultServerName: 'follow_object',
      ports: {
        pose_topic: createInputPort(stringType, "The topic of the object's pose.", 'dynamic_pose'),
        tracked_frame: createOptionalInputPort(stringType, 'The frame to follow, if `pose_topic` is empty.'),
        max_duration: createInputPort(numberType, 'The duration in seconds; 0 has no limit.', '0.0'),
        total_elapsed_time: createOutputPort('The duration of the goal.', 'Duration'),
      },
      createOptions: ({ pose_topic, tracked_frame, max_duration, total_elapsed_time }) => ({
        getFields: () => ({
          pose_topic: pose_topic.get(),
          tracked_frame: tracked_frame.get(),
          max_duration: max_duration.get(),
        }),
        onResult: (result) => total_elapsed_time.set(result.total_elapsed_time),
      }),
    }),
  ];
}
