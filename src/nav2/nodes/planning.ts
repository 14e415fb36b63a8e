import { isDeepStrictEqual } from 'node:util';
import type { BoundPorts, NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort } from '../../core/ports.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { booleanType, stringType } from '../../core/value-types.ts';
import type { Stamp } from '../../ros/messages/geometry.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import { fromStamp } from '../../ros/messages/time.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { isList, isMap } from '../../util/values.ts';
import { hasField } from '../release.ts';
import { hasActiveEarlierStage } from './pipeline-stages.ts';
import { createGeometryPorts, EMPTY_PATH, nonNegativeNumberType } from './ports.ts';
import { createNav2ActionLeaf, type Nav2ActionOptions } from './requests.ts';

const CONTROLLER_PLUGIN_PORTS = ['controller_id', 'goal_checker_id', 'progress_checker_id', 'path_handler_id'] as const;
/** The `last_reached_index` of a path that includes every goal, and of no path. */
const ALL_GOALS_INDEX = -1;

function createPluginPort(pluginKind: string) {
  return createOptionalInputPort(
    stringType,
    `The name of the server's ${pluginKind} plug-in. It may be omitted if the server has only one.`,
  );
}

function createPlannerNodes(types: TypeCatalog): NodeType[] {
  const geometryPorts = createGeometryPorts(types);
  const plannerPorts = {
    start: geometryPorts.createPosePort("The start of the path. By default the robot's pose.", 'optional'),
    planner_id: createPluginPort('planner'),
    path: createOutputPort('The path; empty after an abort.', 'Path'),
  };
  const createPlannerOptions = (
    { start, planner_id, path }: BoundPorts<typeof plannerPorts>,
    getTargetFields: () => Message,
    isStartEnabled = (): boolean => true,
  ): Nav2ActionOptions => ({
    getFields() {
      const startPose = isStartEnabled() ? start.getRawValue() : undefined;
      return {
        ...getTargetFields(),
        start: startPose,
        use_start: startPose !== undefined,
        planner_id: planner_id.get(),
      };
    },
    onResult: (result, failure) => path.set(failure ? EMPTY_PATH : result.path),
    onHalt: () => path.set(EMPTY_PATH),
  });
  return [
    createNav2ActionLeaf(types, {
      id: 'ComputePathToPose',
      description: 'Requests a path to a pose from the planner server.',
      defaultServerName: 'compute_path_to_pose',
      ports: {
        goal: geometryPorts.createPosePort('The end of the path.', 'required'),
        viapoints: geometryPorts.createPoseListPort('Poses for the path to pass through. Since Lyrical.', 'optional'),
        use_start: createOptionalInputPort(booleanType, 'If false, `start` is ignored.'),
        ...plannerPorts,
      },
      createOptions: (ports) =>
        createPlannerOptions(
          ports,
          () => ({ goal: ports.goal.getRawValue(), viapoints: ports.viapoints.getRawValue() }),
          () => ports.use_start.get() ?? true,
        ),
    }),
    createNav2ActionLeaf(types, {
      id: 'ComputePathThroughPoses',
      description: 'Requests a path through a list of poses from the planner server.',
      defaultServerName: 'compute_path_through_poses',
      ports: {
        goals: geometryPorts.createPoseListPort('The poses, in order.', 'required'),
        ...plannerPorts,
        last_reached_index: createOutputPort('The index of the last goal of a partial path; otherwise -1.', 'int16'),
      },
      createOptions(ports) {
        const options = createPlannerOptions(ports, () => ({ goals: ports.goals.getRawValue() }));
        return {
          ...options,
          onResult(result, failure) {
            options.onResult?.(result, failure);
            if (!failure) ports.last_reached_index.set(result.last_reached_index ?? ALL_GOALS_INDEX);
          },
          onComplete(failure) {
            if (failure) ports.last_reached_index.set(ALL_GOALS_INDEX);
            return failure;
          },
          onHalt() {
            options.onHalt?.();
            ports.last_reached_index.set(ALL_GOALS_INDEX);
          },
        };
      },
    }),
  ];
}

function isEmptyPath(path: unknown): boolean {
  return isMap(path) ? !isList(path.poses) || path.poses.length === 0 : !path;
}

/** A planner that fails or is halted empties `path`. In a pipeline, its retry runs concurrently with `node`. */
function isPathBeingReplanned(node: TreeNode, path: unknown): boolean {
  return isEmptyPath(path) && hasActiveEarlierStage(node);
}

function createFollowPathNode(types: TypeCatalog): NodeType {
  return createNav2ActionLeaf(types, {
    id: 'FollowPath',
    description: 'Sends a path to the controller server. A new path preempts the goal, so the robot does not stop.',
    defaultServerName: 'follow_path',
    ports: {
      path: createGeometryPorts(types).createPathPort('The path.', 'empty'),
      controller_id: createPluginPort('controller'),
      goal_checker_id: createPluginPort('goal checker'),
      progress_checker_id: createPluginPort('progress checker'),
      path_handler_id: createPluginPort('path handler'),
      tracking_feedback: createOutputPort(
        "The controller's deviation from the path. Since Lyrical.",
        'TrackingFeedback',
      ),
    },
    createOptions(ports, node) {
      const { tracking_feedback } = ports;
      const hasTrackingFeedback =
        tracking_feedback.isConnected &&
        hasField(types.getActionType('nav2_msgs/action/FollowPath').feedback, 'tracking_feedback');
      const state = node.addState({ path: null as unknown });
      /** The plug-in fields of the latest goal. */
      const sentPluginIds: Message = {};
      const getPluginId = (port: (typeof CONTROLLER_PLUGIN_PORTS)[number]): string => ports[port].get() ?? '';

      /** A failed planner empties the path. The node then continues to follow the previous one. */
      function updatePath(): void {
        const path = ports.path.getRawValue() ?? null;
        if (state.path === null || !isEmptyPath(path)) state.path = path;
      }

      function resetTrackingFeedback(): void {
        if (hasTrackingFeedback)
          tracking_feedback.set(types.getMessageType('nav2_msgs/msg/TrackingFeedback').normalize({}));
      }

      return {
        onFeedback: hasTrackingFeedback ? (feedback) => tracking_feedback.set(feedback.tracking_feedback) : undefined,
        onResult: resetTrackingFeedback,
        onHalt: resetTrackingFeedback,
        shouldDelayRequest() {
          updatePath();
          return isPathBeingReplanned(node, state.path);
        },
        getFields() {
          updatePath();
          for (const port of CONTROLLER_PLUGIN_PORTS) sentPluginIds[port] = getPluginId(port);
          return { path: state.path ?? undefined, ...sentPluginIds };
        },
        isGoalOutdated() {
          const previousPath = state.path;
          updatePath();
          return (
            !isDeepStrictEqual(previousPath, state.path) ||
            CONTROLLER_PLUGIN_PORTS.some((port) => sentPluginIds[port] !== getPluginId(port))
          );
        },
        onReset() {
          state.path = null;
        },
      };
    },
  });
}

function createSmoothPathNode(types: TypeCatalog): NodeType {
  return createNav2ActionLeaf(types, {
    id: 'SmoothPath',
    description: 'Requests a smoothed path from the smoother server.',
    defaultServerName: 'smooth_path',
    ports: {
      unsmoothed_path: createGeometryPorts(types).createPathPort('The path to smooth.', 'empty'),
      max_smoothing_duration: createInputPort(nonNegativeNumberType, "The smoother's timeout in seconds.", '3.0'),
      check_for_collisions: createInputPort(booleanType, 'Whether a path with a collision is rejected.', 'false'),
      smoother_id: createPluginPort('smoother'),
      smoothed_path: createOutputPort('The smoothed path.', 'Path'),
      smoothing_duration: createOutputPort('The duration of the smoothing, in seconds.', 'double'),
      was_completed: createOutputPort('False if the smoother timed out.', 'bool'),
    },
    createOptions: (ports, node) => ({
      shouldDelayRequest: () => isPathBeingReplanned(node, ports.unsmoothed_path.getRawValue()),
      getFields: () => ({
        path: ports.unsmoothed_path.getRawValue(),
        smoother_id: ports.smoother_id.get(),
        max_smoothing_duration: ports.max_smoothing_duration.get(),
        check_for_collisions: ports.check_for_collisions.get(),
      }),
      onResult(result, failure) {
        if (failure) return;
        ports.smoothed_path.set(result.path);
        ports.smoothing_duration.set(fromStamp(result.smoothing_duration as Stamp) / 1000);
        ports.was_completed.set(result.was_completed);
      },
    }),
  });
}

/** Returns the clients of the planner, smoother and controller servers. */
export function createPlanningNodes(types: TypeCatalog): NodeType[] {
  return [...createPlannerNodes(types), createFollowPathNode(types), createSmoothPathNode(types)];
}
