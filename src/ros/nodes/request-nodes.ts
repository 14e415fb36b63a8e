import type { NodeType } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort } from '../../core/ports.ts';
import { secondsType } from '../../core/value-types.ts';
import type { TypeCatalog } from '../messages/type-catalog.ts';
import { createTestPort } from './message-test.ts';
import { createMessageInputPort, createMessageOutputPort, rosNameType, TypePort, type TypeResolver } from './ports.ts';
import { createActionLeaf, createServiceLeaf } from './request-leaf.ts';

const serverTimeoutPort = createOptionalInputPort(
  secondsType,
  "The timeout in seconds for server discovery, and again for the server's response. By default the `server_timeout` parameter.",
);

export function createRosActionNode(types: TypeCatalog, isUnknownTypeError: boolean): NodeType {
  const typePort = new TypePort(
    'Such as `nav2_msgs/action/NavigateToPose`.',
    (name) => types.getActionType(name),
    isUnknownTypeError,
  );
  return createActionLeaf({
    id: 'RosAction',
    origin: 'extension',
    description:
      'Sends an action goal, and succeeds if the goal succeeds and its result passes the test. A halt cancels the goal.',
    resolveType: typePort.resolveType,
    ports: {
      action_name: createInputPort(rosNameType, "The action's name."),
      type: typePort,
      goal: createMessageInputPort(
        'The goal. Omitted fields have their default values.',
        (context) => typePort.resolveType(context)?.goal,
      ),
      test: createTestPort(
        'result',
        'A script that tests `result`, such as `result.error_code == NONE`. If omitted, only `success: false` fails.',
        (context) => typePort.resolveType(context)?.result,
      ),
      server_timeout: serverTimeoutPort,
    },
    createOptions: ({ action_name, type, goal, test, server_timeout }) => ({
      serverName: action_name,
      type,
      timeoutSeconds: server_timeout,
      encodeRequest: goal,
      test,
    }),
  });
}

export function createRosServiceNode(types: TypeCatalog, isUnknownTypeError: boolean): NodeType {
  const typePort = new TypePort(
    'Such as `std_srvs/srv/Trigger`.',
    (name) => types.getServiceType(name),
    isUnknownTypeError,
  );
  const resolveResponseType: TypeResolver = (context) => typePort.resolveType(context)?.response;
  return createServiceLeaf({
    id: 'RosService',
    kind: 'action',
    origin: 'extension',
    description: 'Calls a service, and succeeds if the response passes the test.',
    ports: {
      service_name: createInputPort(rosNameType, "The service's name."),
      type: typePort,
      request: createMessageInputPort(
        'The request. Omitted fields have their default values.',
        (context) => typePort.resolveType(context)?.request,
      ),
      test: createTestPort(
        'response',
        'A script that tests `response`, such as `response.success`. If omitted, only `success: false` fails.',
        resolveResponseType,
      ),
      server_timeout: serverTimeoutPort,
      response: createMessageOutputPort('The response.', resolveResponseType),
    },
    createOptions: (ports) => ({
      serverName: ports.service_name,
      type: ports.type,
      timeoutSeconds: ports.server_timeout,
      encodeRequest: ports.request,
      test: ports.test,
      onResponse: (response) => ports.response.set(response),
    }),
  });
}
