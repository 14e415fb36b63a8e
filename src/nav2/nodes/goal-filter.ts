import { isDeepStrictEqual } from 'node:util';
import type { Failure } from '../../core/failure.ts';
import type { BoundPorts } from '../../core/node-type.ts';
import { createOutputPort } from '../../core/ports.ts';
import type { PoseStamped } from '../../ros/messages/geometry.ts';
import type { EncodeContext } from '../../ros/messages/encoder.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { isMap } from '../../util/values.ts';
import { createGeometryPorts, createPortFactory } from './ports.ts';

/** The values of `nav2_msgs/msg/WaypointStatus`. */
const WAYPOINT_STATUSES = { PENDING: 0, COMPLETED: 1, SKIPPED: 2 };

interface WaypointStatus {
  readonly waypoint_status: number;
  readonly waypoint_pose: PoseStamped;
}

export function createGoalListPorts(types: TypeCatalog) {
  return {
    input_goals: createGeometryPorts(types).createPoseListPort('The poses, as a list or a `nav_msgs/Goals`.', 'empty'),
    output_goals: createOutputPort('The resulting poses, in the form of `input_goals`.', 'list of PoseStamped'),
  };
}

/** Creates the ports of a node that removes poses from a list. */
export function createGoalFilterPorts(types: TypeCatalog) {
  const createStatusPort = createPortFactory<readonly WaypointStatus[]>(types, 'nav2_msgs/msg/WaypointStatus', true);
  return {
    ...createGoalListPorts(types),
    input_waypoint_statuses: createStatusPort("The navigator's status of each waypoint.", 'optional'),
    output_waypoint_statuses: createOutputPort(
      'The statuses, with the removed poses marked.',
      'list of WaypointStatus',
    ),
  };
}

/** Writes `goals` to `output_goals` as a `nav_msgs/Goals` if `input_goals` is one, and otherwise as a list. */
export function writeGoals(
  ports: BoundPorts<ReturnType<typeof createGoalListPorts>>,
  goals: readonly PoseStamped[],
): void {
  const input = ports.input_goals.getRawValue();
  ports.output_goals.set(isMap(input) ? { ...input, goals } : goals);
}

/**
 * Outputs `goals` without those for which `isRemoved` is true, and gives their waypoints the status `statusName`.
 * If a removed goal has no pending waypoint, it outputs nothing and returns the failure.
 */
export function removeGoals(
  ports: BoundPorts<ReturnType<typeof createGoalFilterPorts>>,
  context: EncodeContext,
  goals: readonly PoseStamped[],
  isRemoved: (index: number) => boolean,
  statusName: 'COMPLETED' | 'SKIPPED',
): Failure | undefined {
  const statuses = [...ports.input_waypoint_statuses.get(context)];
  if (statuses.length > 0) {
    for (const [goalIndex, goal] of goals.entries()) {
      if (!isRemoved(goalIndex)) continue;
      const index = statuses.findIndex(
        ({ waypoint_status, waypoint_pose }) =>
          waypoint_status === WAYPOINT_STATUSES.PENDING && isDeepStrictEqual(waypoint_pose, goal),
      );
      if (index < 0)
        return {
          reason: 'false',
          message: `input_waypoint_statuses has no pending waypoint for input_goals[${goalIndex}]`,
        };
      statuses[index] = { ...(statuses[index] as WaypointStatus), waypoint_status: WAYPOINT_STATUSES[statusName] };
    }
    ports.output_waypoint_statuses.set(statuses);
  }
  writeGoals(
    ports,
    goals.filter((_, index) => !isRemoved(index)),
  );
  return undefined;
}
