import type { NodeType } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { booleanType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import { toStamp } from '../../ros/messages/time.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { rosNameType } from '../../ros/nodes/ports.ts';
import { createCancelRecorder } from './cancel-log.ts';
import { createNav2ServiceLeaf } from './requests.ts';

const ACTION_NAMES_BY_CANCEL_NODE = {
  CancelControl: 'follow_path',
  CancelSpin: 'spin',
  CancelWait: 'wait',
  CancelBackUp: 'backup',
  CancelDriveOnHeading: 'drive_on_heading',
  CancelAssistedTeleop: 'assisted_teleop',
  CancelComputeAndTrackRoute: 'compute_and_track_route',
  CancelFollowObject: 'follow_object',
};
/** As in Nav2, a more recent goal is not cancelled, because the next node may have sent it. */
const MIN_CANCELLED_GOAL_AGE_MS = 10;

function createCancelNode(types: TypeCatalog, id: string, actionName: string): NodeType {
  return createNav2ServiceLeaf(types, {
    id,
    kind: 'action',
    description: `Cancels the goals of all clients on \`${actionName}\`, and succeeds when the server has responded.`,
    typeName: 'action_msgs/srv/CancelGoal',
    ports: { server_name: createInputPort(rosNameType, "The action's name.", actionName) },
    createOptions({ server_name }, node) {
      const { transport } = node.tree.getService(RosRunContext).session;
      const getServiceName = (): string => `${transport.resolveName(server_name.get())}/_action/cancel_goal`;
      return {
        serverName: { get: getServiceName, peek: () => server_name.peek() && getServiceName() },
        onStart: createCancelRecorder(node, server_name),
        getFields: (context) => ({
          goal_info: { stamp: toStamp(Math.max(context.now() - MIN_CANCELLED_GOAL_AGE_MS, 0)) },
        }),
      };
    },
  });
}

function createToggleNode(types: TypeCatalog): NodeType {
  return createNav2ServiceLeaf(types, {
    id: 'ToggleCollisionMonitor',
    kind: 'action',
    description: 'Enables or disables the collision monitor.',
    typeName: 'nav2_msgs/srv/Toggle',
    ports: {
      service_name: createInputPort(rosNameType, "The monitor's service, such as `collision_monitor/toggle`."),
      enable: createInputPort(booleanType, 'Whether the monitor is enabled.', 'true'),
    },
    createOptions: ({ service_name, enable }) => ({
      serverName: service_name,
      getFields: () => ({ enable: enable.get() }),
    }),
  });
}

function createRelocalizationNode(types: TypeCatalog): NodeType {
  return createNav2ServiceLeaf(types, {
    id: 'ReinitializeGlobalLocalization',
    kind: 'action',
    description: "Spreads AMCL's particles over the whole map.",
    typeName: 'std_srvs/srv/Empty',
    ports: { service_name: createInputPort(rosNameType, "AMCL's service.", 'reinitialize_global_localization') },
    createOptions: ({ service_name }) => ({ serverName: service_name, getFields: () => ({}) }),
  });
}

/** Returns the service clients other than those of the costmaps. */
export function createServiceNodes(types: TypeCatalog): NodeType[] {
  return [
    ...Object.entries(ACTION_NAMES_BY_CANCEL_NODE).map(([id, actionName]) => createCancelNode(types, id, actionName)),
    createToggleNode(types),
    createRelocalizationNode(types),
  ];
}
