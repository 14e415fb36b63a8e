import { getPlanarDistance, type Point2D, type PoseStamped } from '../ros/messages/geometry.ts';
import { MAP_EXTENT_METRES, toMapPose } from './driving.ts';
import { abortOnFault, GoalAbortError } from './goal-task.ts';
import { createPath } from './paths.ts';
import { POSITION_TOLERANCE_METRES, STEP_SECONDS, type Pose2D, type RobotState } from './robot-state.ts';
import type { ServerGroup } from './server-group.ts';

/** The graph has a node at the centre of each square metre of the map. Its IDs count along x, and then along y. */
const NODES_PER_ROW = 2 * MAP_EXTENT_METRES;

interface RouteGoal {
  use_poses: boolean;
  use_start: boolean;
  start: PoseStamped;
  goal: PoseStamped;
  start_id: number;
  goal_id: number;
}

function findNearestNodeId({ x, y }: Point2D): number {
  const getCellIndex = (coordinate: number): number =>
    Math.min(Math.floor(coordinate + MAP_EXTENT_METRES), NODES_PER_ROW - 1);
  return getCellIndex(y) * NODES_PER_ROW + getCellIndex(x);
}

function getNodePosition(nodeId: number): Point2D {
  const offset = 0.5 - MAP_EXTENT_METRES;
  return { x: (nodeId % NODES_PER_ROW) + offset, y: Math.floor(nodeId / NODES_PER_ROW) + offset };
}

/** Returns the node IDs of a route that runs along x first. */
function findRoute(robot: RobotState, request: RouteGoal): number[] {
  const getStartPose = (): Point2D => (request.use_start ? toMapPose(request.start) : robot);
  const startId = request.use_poses ? findNearestNodeId(getStartPose()) : request.start_id;
  const goalId = request.use_poses ? findNearestNodeId(toMapPose(request.goal)) : request.goal_id;
  if (Math.max(startId, goalId) >= NODES_PER_ROW ** 2)
    throw new GoalAbortError(
      'INDETERMINANT_NODES_ON_GRAPH',
      `node IDs must be less than ${NODES_PER_ROW ** 2}, found ${startId} and ${goalId}`,
    );
  abortOnFault(robot, 'no_path', 'NO_VALID_ROUTE', 'no route was found');
  const nodeIds = [startId];
  for (let nodeId = startId; nodeId !== goalId; nodeIds.push(nodeId)) {
    const columnStep = Math.sign((goalId % NODES_PER_ROW) - (nodeId % NODES_PER_ROW));
    nodeId += columnStep || Math.sign(goalId - nodeId) * NODES_PER_ROW;
  }
  return nodeIds;
}

/** An edge has the ID of the node at which it ends. */
function createRouteFields(nodeIds: readonly number[], timeMs: number): object {
  const nodes = nodeIds.map((nodeid) => ({ nodeid, position: getNodePosition(nodeid) }));
  const edges = nodes
    .slice(1)
    .map(({ nodeid, position }, index) => ({ edgeid: nodeid, start: nodes[index]?.position, end: position }));
  const [start, ...waypoints] = nodes.map(({ position }) => ({ ...position, yaw: 0 }));
  const path = createPath(start as Pose2D, waypoints, timeMs);
  return { path, route: { header: path.header, route_cost: edges.length, nodes, edges } };
}

/** Adds the actions of Nav2's route server. */
export function addRouteServers(servers: ServerGroup, robot: RobotState): void {
  servers.addAction('compute_route', 'ComputeRoute', function* (request: RouteGoal) {
    yield;
    return { ...createRouteFields(findRoute(robot, request), servers.getTimeMs()), planning_time: STEP_SECONDS };
  });

  servers.addAction('compute_and_track_route', 'ComputeAndTrackRoute', function* (request: RouteGoal) {
    const startTimeMs = servers.getTimeMs();
    const nodeIds = findRoute(robot, request);
    const routeFields = createRouteFields(nodeIds, startTimeMs);
    for (const [index, nodeId] of nodeIds.entries()) {
      yield {
        ...routeFields,
        last_node_id: nodeIds[index - 1],
        next_node_id: nodeId,
        current_edge_id: index && nodeId,
      };
      while (getPlanarDistance(robot, getNodePosition(nodeId)) > POSITION_TOLERANCE_METRES) yield;
    }
    return { execution_duration: (servers.getTimeMs() - startTimeMs) / 1000 };
  });
}
