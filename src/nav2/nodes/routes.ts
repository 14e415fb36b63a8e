import { isDeepStrictEqual } from 'node:util';
import type { BoundPorts, NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort, type Output } from '../../core/ports.ts';
import { booleanType, integerType } from '../../core/value-types.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import { toStamp } from '../../ros/messages/time.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { createGeometryPorts } from './ports.ts';
import { createNav2ActionLeaf } from './requests.ts';

const routeOutputPorts = {
  route: createOutputPort('The nodes and edges of the route.', 'Route'),
  path: createOutputPort('The dense path along the route.', 'Path'),
};
const trackingOutputPorts = {
  ...routeOutputPorts,
  last_node_id: createOutputPort('The node that the robot has passed last.', 'uint16'),
  next_node_id: createOutputPort('The next node.', 'uint16'),
  current_edge_id: createOutputPort('The edge that the robot is on.', 'uint16'),
  rerouted: createOutputPort('Whether the route has been replaced.', 'bool'),
  operations_triggered: createOutputPort('The route operations that have just run.', 'list of string'),
};
const planningOutputPorts = {
  ...routeOutputPorts,
  planning_time: createOutputPort('The duration of the search.', 'Duration'),
};

function createRequestPorts(types: TypeCatalog) {
  const { createPosePort } = createGeometryPorts(types);
  return {
    use_poses: createInputPort(booleanType, 'Whether poses specify the route, instead of node IDs.', 'false'),
    goal: createPosePort('The goal, with `use_poses`.', 'optional'),
    use_start: createInputPort(
      booleanType,
      "Whether the route starts at `start`, instead of the robot's pose.",
      'false',
    ),
    start: createPosePort('The start, with `use_poses` and `use_start`.', 'optional'),
    start_id: createOptionalInputPort(integerType, 'The first node, without `use_poses`.'),
    goal_id: createOptionalInputPort(integerType, 'The last node, without `use_poses`.'),
  };
}

function getRouteFields(ports: BoundPorts<ReturnType<typeof createRequestPorts>>): Message {
  if (!ports.use_poses.get()) return { start_id: ports.start_id.get(), goal_id: ports.goal_id.get() };
  const use_start = ports.use_start.get();
  return {
    use_poses: true,
    goal: ports.goal.getRawValue(),
    use_start,
    start: use_start ? ports.start.getRawValue() : undefined,
  };
}

/** Writes each field of `message` to the port of the same name, for the ports that `declaredPorts` has. */
function writeFields<Name extends string>(
  declaredPorts: Record<Name, unknown>,
  ports: Record<NoInfer<Name>, Output>,
  message: Message,
): void {
  for (const name in declaredPorts) ports[name].set(message[name]);
}

/** Returns the clients of Nav2's route server. */
export function createRouteNodes(types: TypeCatalog): NodeType[] {
  const requestPorts = createRequestPorts(types);
  return [
    createNav2ActionLeaf(types, {
      id: 'ComputeRoute',
      description: 'Requests a route through the graph of the route server.',
      defaultServerName: 'compute_route',
      ports: { ...requestPorts, ...planningOutputPorts },
      createOptions(ports) {
        const emptyResult = types.getActionType('nav2_msgs/action/ComputeRoute').result.normalize({});
        return {
          getFields: () => getRouteFields(ports),
          onResult: (result, failure) => writeFields(planningOutputPorts, ports, failure ? emptyResult : result),
          onHalt: () => writeFields(planningOutputPorts, ports, emptyResult),
        };
      },
    }),
    createNav2ActionLeaf(types, {
      id: 'ComputeAndTrackRoute',
      description: "Requests a route, and outputs the robot's progress along it until it arrives. A new goal preempts.",
      defaultServerName: 'compute_and_track_route',
      ports: {
        ...requestPorts,
        ...trackingOutputPorts,
        execution_duration: createOutputPort('The duration of the goal; 0 unless it succeeded.', 'Duration'),
        execution_time: createOutputPort("The name of `execution_duration` in Kilted's palette.", 'Duration'),
      },
      createOptions(ports) {
        const emptyFeedback = types.getActionType('nav2_msgs/action/ComputeAndTrackRoute').feedback.normalize({});
        let sentFields: Message | undefined;
        const writeEnd = (durationMessage: unknown = toStamp(0)): void => {
          writeFields(trackingOutputPorts, ports, emptyFeedback);
          ports.execution_duration.set(durationMessage);
          ports.execution_time.set(durationMessage);
        };
        return {
          getFields: () => (sentFields = getRouteFields(ports)),
          isGoalOutdated: () => !isDeepStrictEqual(sentFields, getRouteFields(ports)),
          onFeedback: (feedback) => writeFields(trackingOutputPorts, ports, feedback),
          onResult: (result, failure) => writeEnd(failure ? undefined : result.execution_duration),
          onHalt: () => writeEnd(),
        };
      },
    }),
  ];
}
