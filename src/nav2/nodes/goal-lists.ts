import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, createOutputPort } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { createNumberType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import { getPlanarDistance, type Header, type Point } from '../../ros/messages/geometry.ts';
import { IDENTITY_POSE } from '../../ros/messages/pose-algebra.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { toPoseListField } from '../release.ts';
import { createGoalFilterPorts, createGoalListPorts, removeGoals, writeGoals } from './goal-filter.ts';
import { createGeometryPorts, createPortFactory, nonNegativeNumberType } from './ports.ts';
import { framePorts, ignoredFramePort, RobotLocator } from './robot-locator.ts';

interface Route {
  readonly header: Header;
  readonly nodes: readonly { readonly position: Point }[];
}

const goalCountType = createNumberType(
  'unsigned int',
  'an integer, 0 or more',
  (value) => Number.isInteger(value) && value >= 0,
);

/** Returns the nodes that create or edit a list of goals. */
export function createGoalListNodes(types: TypeCatalog): NodeType[] {
  const metadata = { kind: 'action', origin: 'nav2', possibleStatuses: [Status.SUCCESS, Status.FAILURE] } as const;
  const listPorts = createGoalListPorts(types);

  const RemovePassedGoals = defineNode({
    ...metadata,
    id: 'RemovePassedGoals',
    canBePending: true,
    description:
      'Removes the leading poses of a list that are within `radius` of the robot. It never removes the last.',
    ports: {
      ...createGoalFilterPorts(types),
      radius: createInputPort(nonNegativeNumberType, 'Metres within which a pose counts as passed.', '0.5'),
      ...framePorts,
      global_frame: ignoredFramePort,
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      const locator = new RobotLocator(node, ports);
      return {
        tick() {
          const goals = ports.input_goals.get(session);
          let passedCount = 0;
          if (goals[0]) {
            const robotPose = locator.locateRobot(goals[0].header.frame_id);
            if (typeof robotPose === 'string') return robotPose;
            passedCount = goals.findIndex(
              ({ pose }, index) =>
                index === goals.length - 1 ||
                getPlanarDistance(robotPose.pose.position, pose.position) > ports.radius.get(),
            );
          }
          const failure = removeGoals(ports, session, goals, (index) => index < passedCount, 'COMPLETED');
          return failure ? node.fail(failure) : Status.SUCCESS;
        },
        reset: () => locator.reset(),
      };
    },
  });

  const AppendGoalPoseToGoals = defineNode({
    ...metadata,
    id: 'AppendGoalPoseToGoals',
    description: 'Appends a pose to a list of poses. Fails if the pose is unset.',
    ports: { ...listPorts, goal_pose: createGeometryPorts(types).createPosePort('The pose to append.', 'empty') },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      return {
        tick() {
          if (ports.goal_pose.getRawValue() === undefined)
            return node.fail({ reason: 'no data', message: 'goal_pose is unset' });
          writeGoals(ports, [...ports.input_goals.get(session), ports.goal_pose.get(session)]);
          return Status.SUCCESS;
        },
      };
    },
  });

  const GetNextFewGoals = defineNode({
    ...metadata,
    id: 'GetNextFewGoals',
    description: 'Outputs the first poses of a list. Fails if the list is empty.',
    ports: { ...listPorts, num_goals: createInputPort(goalCountType, 'The maximum number of poses.') },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      return {
        tick() {
          const goals = ports.input_goals.get(session);
          if (goals.length === 0) return node.fail({ reason: 'false', message: 'input_goals is empty' });
          writeGoals(ports, goals.slice(0, ports.num_goals.get()));
          return Status.SUCCESS;
        },
      };
    },
  });

  const ExtractRouteNodesAsGoals = defineNode({
    ...metadata,
    id: 'ExtractRouteNodesAsGoals',
    description: 'Outputs a pose for each node of a route. Fails if the route has none.',
    ports: {
      route: createPortFactory<Route>(types, 'nav2_msgs/msg/Route', false)('The route.', 'empty'),
      goals: createOutputPort(
        'The poses: a `nav_msgs/Goals` since Kilted, and otherwise a list.',
        'list of PoseStamped',
      ),
    },
    create(node, ports) {
      const { session } = node.tree.getService(RosRunContext);
      return {
        tick() {
          const { header, nodes } = ports.route.get(session);
          if (nodes.length === 0) return node.fail({ reason: 'false', message: 'the route has no nodes' });
          const goals = nodes.map(({ position }) => ({
            header,
            pose: { ...IDENTITY_POSE, position: { ...position, z: 0 } },
          }));
          ports.goals.set(toPoseListField(types, goals));
          return Status.SUCCESS;
        },
      };
    },
  });

  return [RemovePassedGoals, AppendGoalPoseToGoals, GetNextFewGoals, ExtractRouteNodesAsGoals];
}
