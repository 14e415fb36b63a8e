import { isDeepStrictEqual } from 'node:util';
import type { Failure } from '../../core/failure.ts';
import type { BoundPorts, NodeType, Ports } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort, type Input } from '../../core/ports.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { createNumberType, type ValueType } from '../../core/value-types.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import type { EncodeContext } from '../../ros/messages/encoder.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { rosNameType } from '../../ros/nodes/ports.ts';
import {
  createActionLeaf,
  createServiceLeaf,
  type ActionOptions,
  type ServiceOptions,
} from '../../ros/nodes/request-leaf.ts';
import { adaptRequest, findClientErrorCode } from '../release.ts';
import { createCancelCheck } from './cancel-log.ts';

const positiveMillisecondsType = createNumberType('milliseconds', 'milliseconds greater than 0', (value) => value > 0);
const millisecondsToSecondsType: ValueType<number> = {
  ...positiveMillisecondsType,
  convert: (value) => positiveMillisecondsType.convert(value) / 1000,
};
const serverTimeoutPort = createOptionalInputPort(
  millisecondsToSecondsType,
  "The timeout in milliseconds for server discovery, and again for the server's response. By default the `server_timeout` parameter.",
);

/** Nav2 discovers its servers before the first tick, so the timeouts in its trees are too short for discovery. */
function createTimeoutOptions(timeoutSeconds: Input<number | undefined>) {
  const isTimeoutSet = timeoutSeconds.entry !== undefined || timeoutSeconds.peek() !== undefined;
  return { timeoutSeconds, waitsForDiscovery: isTimeoutSet };
}

/** Nav2 counts the started recoveries in this entry. */
const RECOVERY_COUNT_KEY = 'number_recoveries';

export function incrementRecoveryCount({ blackboard }: TreeNode): void {
  blackboard.set(RECOVERY_COUNT_KEY, Number(blackboard.get(RECOVERY_COUNT_KEY) ?? 0) + 1);
}

/** Declares that the leaves of `type` may call `incrementRecoveryCount`. */
export function declareRecoveryCount(type: NodeType): NodeType {
  return { ...type, implicitOutputKeys: [RECOVERY_COUNT_KEY] };
}

/** The options that are derived from the ports and the type that all Nav2 leaves have. */
type CommonOption = 'type' | 'timeoutSeconds' | 'waitsForDiscovery' | 'encodeRequest';

interface RequestFields {
  /** Returns the fields of the goal or the request, including those that only some releases have. */
  getFields(context: EncodeContext): Message;
}

export type Nav2ActionOptions = Omit<ActionOptions, CommonOption | 'serverName'> & RequestFields;

interface Nav2ActionDeclaration<Declared extends Ports> {
  /** Also the name of the action type in nav2_msgs. */
  readonly id: string;
  readonly description: string;
  readonly defaultServerName: string;
  readonly ports: Declared;
  createOptions(ports: BoundPorts<Declared>, node: TreeNode): Nav2ActionOptions;
}

/** Creates an action leaf that has Nav2's ports `server_name`, `server_timeout`, `error_code_id` and `error_msg`. */
export function createNav2ActionLeaf<Declared extends Ports>(
  types: TypeCatalog,
  { id, description, defaultServerName, ports, createOptions }: Nav2ActionDeclaration<Declared>,
): NodeType {
  const getType = () => types.getActionType(`nav2_msgs/action/${id}`);
  const commonPorts = {
    server_name: createInputPort(rosNameType, "The action's name.", defaultServerName),
    server_timeout: serverTimeoutPort,
    error_code_id: createOutputPort("The result's error code; 0 after a success or a halt.", 'uint16'),
    error_msg: createOutputPort('The error message; empty after a success or a halt.', 'string'),
  };
  return createActionLeaf({
    id,
    origin: 'nav2',
    description,
    resolveType: getType,
    ports: { ...ports, ...commonPorts },
    createOptions(boundPorts, node) {
      const { server_name, server_timeout, error_code_id, error_msg } = boundPorts as BoundPorts<typeof commonPorts>;
      const type = getType();
      const options = createOptions(boundPorts as BoundPorts<Declared>, node);
      const cancelCheck = createCancelCheck(node, server_name);
      /** Valid only within the tick in which the node completes. */
      let currentResult: Message | undefined;

      function writeError(failure: Failure | undefined, result?: Message): void {
        const code =
          failure && !result ? findClientErrorCode(types, type.result, failure.reason) : (failure?.code ?? 0);
        if (code !== undefined) error_code_id.set(code);
        error_msg.set(failure ? result?.error_msg || failure.message : '');
      }

      return {
        ...options,
        ...createTimeoutOptions(server_timeout),
        serverName: server_name,
        type,
        encodeRequest: (context) => type.goal.encode(adaptRequest(type.goal, options.getFields(context)), context),
        onStart() {
          cancelCheck.restart();
          options.onStart?.();
        },
        onResult(result, failure) {
          currentResult = result;
          return options.onResult?.(result, failure);
        },
        onComplete(goalFailure) {
          const isCancelledByTree = goalFailure?.reason === 'cancelled by another' && cancelCheck.isCancelRequested();
          const failure = isCancelledByTree ? undefined : goalFailure;
          writeError(failure, currentResult);
          currentResult = undefined;
          return options.onComplete ? options.onComplete(failure) : failure;
        },
        onHalt() {
          writeError(undefined);
          options.onHalt?.();
        },
      };
    },
  });
}

type Nav2ServiceOptions = Omit<ServiceOptions, CommonOption | 'isResponseOutdated'> & RequestFields;

interface Nav2ServiceDeclaration<Declared extends Ports> {
  readonly id: string;
  readonly kind: 'action' | 'condition';
  readonly description: string;
  readonly typeName: string;
  /** The service has no side effect, and its response applies only to the values in its request. */
  readonly isQuery?: boolean;
  readonly ports: Declared;
  createOptions(ports: BoundPorts<Declared>, node: TreeNode): Nav2ServiceOptions;
}

/**
 * Creates a service leaf that has Nav2's port `server_timeout`. Nav2's service nodes wait for the response inside the
 * tick, so this one is pending until then.
 */
export function createNav2ServiceLeaf<Declared extends Ports>(
  types: TypeCatalog,
  { typeName, isQuery = false, ports, createOptions, ...metadata }: Nav2ServiceDeclaration<Declared>,
): NodeType {
  const commonPorts = { server_timeout: serverTimeoutPort };
  return createServiceLeaf({
    ...metadata,
    origin: 'nav2',
    canBePending: true,
    ports: { ...ports, ...commonPorts },
    createOptions(boundPorts, node) {
      const type = types.getServiceType(typeName);
      const options = createOptions(boundPorts as BoundPorts<Declared>, node);
      // The node restarts after a restore, so a snapshot omits this.
      let sentRequest: { fields: Message; context: EncodeContext; isRepeated: boolean } | undefined;
      return {
        ...options,
        ...createTimeoutOptions((boundPorts as BoundPorts<typeof commonPorts>).server_timeout),
        type,
        encodeRequest(context) {
          sentRequest = { fields: options.getFields(context), context, isRepeated: node.running };
          return type.request.encode(adaptRequest(type.request, sentRequest.fields), context);
        },
        // A query is repeated only once, so that it completes even if its inputs change in every tick.
        isResponseOutdated: () =>
          isQuery &&
          sentRequest?.isRepeated === false &&
          !isDeepStrictEqual(sentRequest.fields, options.getFields(sentRequest.context)),
      };
    },
  });
}
