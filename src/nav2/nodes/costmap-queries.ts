import type { Failure } from '../../core/failure.ts';
import type { BoundPorts, NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort } from '../../core/ports.ts';
import { booleanType, integerType, numberType, stringType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import type { PoseStamped } from '../../ros/messages/geometry.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { rosNameType } from '../../ros/nodes/ports.ts';
import { formatCount } from '../../util/text.ts';
import { createGoalFilterPorts, removeGoals, writeGoals } from './goal-filter.ts';
import { createGeometryPorts } from './ports.ts';
import { createNav2ServiceLeaf } from './requests.ts';

const UNKNOWN_COST = 255;
const VALIDATION_SERVICE = 'is_path_valid';

const unknownCostPort = createInputPort(booleanType, 'Whether a cell of unknown cost is an obstacle.', 'false');
const costPorts = {
  service_name: createInputPort(rosNameType, "The costmap's service.", '/global_costmap/get_cost_global_costmap'),
  cost_threshold: createInputPort(numberType, 'The lowest cost of an obstacle.', '254.0'),
  use_footprint: createInputPort(
    booleanType,
    "Whether to use the cost of the robot's footprint, instead of one cell.",
    'true',
  ),
  footprint_fill: createInputPort(booleanType, "Whether to include the footprint's interior. Since Rolling.", 'false'),
  consider_unknown_as_obstacle: unknownCostPort,
};

function getCostFields(ports: BoundPorts<typeof costPorts>, poses: readonly PoseStamped[]): Message {
  return { use_footprint: ports.use_footprint.get(), footprint_fill: ports.footprint_fill.get(), poses };
}

function isObstacleCost(ports: BoundPorts<typeof costPorts>, cost: number): boolean {
  return cost >= ports.cost_threshold.get() && (cost !== UNKNOWN_COST || ports.consider_unknown_as_obstacle.get());
}

/** Returns the costs in a response, or a failure unless it has one for each of `poseCount` poses. */
function readCosts({ success, costs }: Message, poseCount: number, serviceName: string): Float32Array | Failure {
  const { length } = costs as Float32Array;
  if (success && length === poseCount) return costs as Float32Array;
  const description = success ? `expected ${formatCount(poseCount, 'cost')}, found ${length}` : 'success = false';
  return { reason: 'no data', message: `${description} from ${serviceName}` };
}

/** A response with `success` false has no result, and the service leaf reports it. */
function findInvalidPathFailure({ success, is_valid }: Message, serviceName: string): Failure | undefined {
  if (is_valid || success === false) return undefined;
  return { reason: 'false', message: `the path is not valid (is_valid = false from ${serviceName})` };
}

function createPathValidationNodes(types: TypeCatalog): NodeType[] {
  const metadata = { typeName: 'nav2_msgs/srv/IsPathValid', isQuery: true };
  const commonPorts = {
    path: createGeometryPorts(types).createPathPort('The path.', 'empty'),
    max_cost: createInputPort(integerType, 'The lowest cost that invalidates the path. Since Kilted.', '254'),
    consider_unknown_as_obstacle: unknownCostPort,
  };
  const getCommonFields = (ports: BoundPorts<typeof commonPorts>): Message => ({
    path: ports.path.getRawValue(),
    max_cost: ports.max_cost.get(),
    consider_unknown_as_obstacle: ports.consider_unknown_as_obstacle.get(),
  });
  return [
    createNav2ServiceLeaf(types, {
      ...metadata,
      id: 'IsPathValid',
      kind: 'condition',
      description: 'Succeeds if the planner server reports that a path is collision-free.',
      ports: commonPorts,
      createOptions: (ports) => ({
        serverName: { get: () => VALIDATION_SERVICE, peek: () => VALIDATION_SERVICE },
        getFields: () => getCommonFields(ports),
        onResponse: findInvalidPathFailure,
      }),
    }),
    createNav2ServiceLeaf(types, {
      ...metadata,
      id: 'ValidatePath',
      kind: 'action',
      description: 'The successor of IsPathValid, which also outputs the poses that are in collision.',
      ports: {
        ...commonPorts,
        service_name: createInputPort(rosNameType, "The planner server's service.", VALIDATION_SERVICE),
        layer_name: createOptionalInputPort(stringType, 'The costmap layer to check; by default the whole costmap.'),
        footprint: createOptionalInputPort(stringType, "A polygon such as `[[x, y], ...]`; by default the robot's."),
        stop_at_first_collision: createInputPort(booleanType, 'Whether only the first collision is reported.', 'true'),
        max_lookahead_distance: createInputPort(numberType, 'The metres to check; -1 has no limit.', '-1.0'),
        collision_poses: createOutputPort('The poses that are in collision.', 'list of PoseStamped'),
      },
      createOptions(ports, node) {
        const { session } = node.tree.getService(RosRunContext);
        return {
          serverName: ports.service_name,
          getFields: () => ({
            ...getCommonFields(ports),
            layer_name: ports.layer_name.get(),
            footprint: ports.footprint.get(),
            stop_at_first_collision: ports.stop_at_first_collision.get(),
            max_lookahead_distance: ports.max_lookahead_distance.get(),
          }),
          onResponse(response, serviceName) {
            const indices = response.is_valid ? [] : [...(response.invalid_pose_indices as Int32Array)];
            if (ports.collision_poses.isConnected && response.success !== false)
              ports.collision_poses.set(indices.flatMap((index) => ports.path.get(session).poses[index] ?? []));
            return findInvalidPathFailure(response, serviceName);
          },
        };
      },
    }),
  ];
}

/** Returns the nodes that query a costmap. */
export function createCostmapQueryNodes(types: TypeCatalog): NodeType[] {
  const metadata = { kind: 'action', typeName: 'nav2_msgs/srv/GetCosts', isQuery: true } as const;
  return [
    ...createPathValidationNodes(types),
    createNav2ServiceLeaf(types, {
      ...metadata,
      id: 'CheckPoseOccupancy',
      description: 'Succeeds if a costmap has an obstacle at a pose.',
      ports: { pose: createGeometryPorts(types).createPosePort('The pose.', 'required'), ...costPorts },
      createOptions: (ports) => ({
        serverName: ports.service_name,
        getFields: (context) => getCostFields(ports, [ports.pose.get(context)]),
        onResponse(response, serviceName) {
          const costs = readCosts(response, 1, serviceName);
          if ('reason' in costs) return costs;
          const [cost = 0] = costs;
          return isObstacleCost(ports, cost)
            ? undefined
            : { reason: 'false', message: `the pose is free (cost = ${cost})` };
        },
      }),
    }),
    createNav2ServiceLeaf(types, {
      ...metadata,
      id: 'RemoveInCollisionGoals',
      description: 'Removes the poses of a list at which a costmap has an obstacle. Fails if the list is empty.',
      ports: { ...createGoalFilterPorts(types), ...costPorts },
      createOptions(ports, node) {
        const { session } = node.tree.getService(RosRunContext);
        let sentGoals: readonly PoseStamped[] = [];
        return {
          serverName: ports.service_name,
          getFields(context) {
            sentGoals = ports.input_goals.get(context);
            if (sentGoals.length > 0) return getCostFields(ports, sentGoals);
            writeGoals(ports, sentGoals);
            throw new Error('input_goals is empty');
          },
          onResponse(response, serviceName) {
            const costs = readCosts(response, sentGoals.length, serviceName);
            if ('reason' in costs) {
              writeGoals(ports, sentGoals);
              return costs;
            }
            const isRemoved = (index: number): boolean => isObstacleCost(ports, costs[index] ?? 0);
            return removeGoals(ports, session, sentGoals, isRemoved, 'SKIPPED');
          },
        };
      },
    }),
  ];
}
