// The interfaces of BehaviorTree.ROS2's TreeExecutionServer.
import { Status } from '../core/status.ts';
import { stringType, type ValueType } from '../core/value-types.ts';
import { UnknownTypeError } from '../ros/messages/type-catalog.ts';
import { rosNameType } from '../ros/nodes/ports.ts';
import type { ParameterDefinition } from '../ros/transport/parameters.ts';
import type { Transport } from '../ros/transport/transport.ts';
import { toSteps } from '../util/steps.ts';
import { escapeControlCharacters } from '../util/text.ts';
import type { ExecuteTreeGoal } from './goal-loader.ts';
import type { ExecuteTreeProtocol, TreeListProtocol } from './protocols.ts';

const ACTION_TYPE_NAME = 'btcpp_ros2_interfaces/action/ExecuteTree';
const SERVICE_TYPE_NAME = 'btcpp_ros2_interfaces/srv/GetTrees';

const optionalNameType: ValueType<string> = {
  name: 'string',
  convert: (value) => stringType.convert(value).trim() && rosNameType.convert(value),
};

const ACTION_NAME_PARAMETER: ParameterDefinition<string> = {
  name: 'action_name',
  type: optionalNameType,
  defaultValue: 'bt_execution',
  description: "The name of BehaviorTree.ROS2's ExecuteTree action; empty disables that action.",
};

function findType<Type>(getType: () => Type): Type | undefined {
  try {
    return getType();
  } catch (error) {
    if (error instanceof UnknownTypeError) return undefined;
    throw error;
  }
}

/** Returns undefined if `btcpp_ros2_interfaces` is not installed, or if `action_name` is empty. */
export function findBtcppActionProtocol({ types, parameters }: Transport): ExecuteTreeProtocol | undefined {
  const type = findType(() => types.getActionType(ACTION_TYPE_NAME));
  const actionName = type && parameters.declareParameter(ACTION_NAME_PARAMETER).value;
  if (!actionName) return undefined;
  const statusCodes = types.getMessageType('btcpp_ros2_interfaces/msg/NodeStatus').constants;
  return {
    actionName,
    type,
    successStatuses: [Status.SUCCESS],
    createRequest(goalBytes, loader) {
      const goal = type.goal.decode<Omit<ExecuteTreeGoal, 'tree_xml'>>(goalBytes);
      return loader.createFreeFormRequest(goal.target_tree, goal.payload);
    },
    encodeFeedback: ({ message }) => type.feedback.encode({ message }),
    encodeResult: ({ status, message }, isCancelled) =>
      toSteps(() =>
        type.result.encode({
          // TreeExecutionServer reports the status of the last tick before a cancellation.
          node_status: { status: statusCodes.get(isCancelled ? Status.RUNNING : status) },
          return_message: escapeControlCharacters(message),
        }),
      ),
  };
}

/** Returns undefined if the action is not served, or if the installed package has no GetTrees service. */
export function findBtcppListProtocol(transport: Transport): TreeListProtocol | undefined {
  const type = findType(() => transport.types.getServiceType(SERVICE_TYPE_NAME));
  if (!type || !findBtcppActionProtocol(transport)) return undefined;
  return {
    serviceName: 'get_loaded_trees',
    type,
    createResponse: (trees) => ({ tree_ids: trees.map(({ name }) => name) }),
  };
}
