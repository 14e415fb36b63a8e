import { createInputPort, type Output, type Port } from '../core/ports.ts';
import { RosRunContext } from '../ros/client/run-context.ts';
import type { Message, MessageType } from '../ros/messages/message-type.ts';
import { ActionCall } from '../ros/nodes/action-call.ts';
import type { NameInput } from '../ros/nodes/endpoint.ts';
import { rosNameType } from '../ros/nodes/ports.ts';
import { addRequestToFailure } from '../ros/nodes/request-description.ts';
import { findResultFailure } from '../ros/nodes/result-check.ts';
import type { ServerCall } from '../ros/nodes/server-call.ts';
import { ServiceCall } from '../ros/nodes/service-call.ts';
import { RosError, type Operation, type OperationOptions } from './plugin-execution.ts';
import { createRosPort, requireExecution } from './plugin-ports.ts';

export interface RequestOptions<Result> extends OperationOptions {
  /** Replaces the port's name for this request. */
  readonly name?: string;
  /** Applies to server discovery, and again to the server's response. By default the `server_timeout` parameter. */
  readonly serverTimeoutSeconds?: number;
  /** Whether the result is a success. By default only `success: false` is a failure. */
  test?(result: Result): boolean;
}

export interface GoalOptions<Result, Feedback> extends RequestOptions<Result> {
  /** Called with the latest feedback, at most once in each tick. An exception cancels the goal and rejects its promise. */
  onFeedback?(feedback: Feedback): void;
}

export interface ActionHandle<Goal, Result, Feedback> {
  /** Resolves to the result if the goal succeeds, and otherwise rejects with a RosError. */
  send(goal?: Goal, options?: GoalOptions<Result, Feedback>): Promise<Result>;
}

export interface ServiceHandle<Request, Response> {
  /** Resolves to the response, or rejects with a RosError. */
  call(request?: Request, options?: RequestOptions<Response>): Promise<Response>;
}

function selectNameInput(portInput: NameInput, { name }: { readonly name?: string }): NameInput {
  return name === undefined ? portInput : { get: () => rosNameType.convert(name), peek: () => name };
}

/** `idleCall` sends nothing. It keeps the client and any feedback subscription open throughout the run. */
function addServerDependency({ dependencies }: RosRunContext, idleCall: ServerCall): void {
  dependencies.push({
    kind: 'server',
    open: () => idleCall.openClient(),
    describeMissing: () => idleCall.describeMissingServer(),
  });
}

function startRequest<Result>(
  { session }: RosRunContext,
  call: ServerCall,
  [requestType, resultType]: readonly [MessageType, MessageType],
  request: unknown,
  { test, serverTimeoutSeconds = session.settings.serverTimeoutSeconds }: RequestOptions<Result>,
): Operation<Result> {
  const messageTest = test && {
    evaluate: (result: Message) => Boolean(test(result as Result)),
    describeEvaluation: () => 'test returned false for the result',
  };
  let requestBytes: Uint8Array | undefined;
  const sendRequest = (): void =>
    call.send((context) => (requestBytes = requestType.encode(request ?? {}, context)), serverTimeoutSeconds);
  sendRequest();
  return {
    poll() {
      if (call.isInterrupted) sendRequest();
      call.flushFeedback?.();
      const { outcome } = call;
      if (!outcome) return undefined;
      const result = outcome.result && resultType.decode(outcome.result);
      const failure = outcome.failure ?? (result && findResultFailure(result, call, messageTest));
      if (failure) throw new RosError(addRequestToFailure(failure, requestType, requestBytes), result);
      return { value: result as Result };
    },
    close: () => call.close(),
  };
}

/** Declares an action client. The port's value is the action's name, by default `name`. */
export function createActionPort<Goal = Message, Result = Message, Feedback = Message>(
  name: string,
  typeName: string,
): Port<ActionHandle<Goal, Result, Feedback>> {
  return createRosPort(createInputPort(rosNameType, `The name of the ${typeName} action.`, name), (node, nameInput) => {
    const runContext = node.tree.getService(RosRunContext);
    const type = runContext.session.transport.types.getActionType(typeName);
    const createCall = (callName: NameInput, set: Output['set'] = () => {}) =>
      new ActionCall(node, callName, type, { isConnected: true, set });
    addServerDependency(runContext, createCall(nameInput));
    return {
      createHandle: (execution) => ({
        send: (goal, options = {}) =>
          requireExecution(execution, 'send').startRequest(() => {
            const call = createCall(selectNameInput(nameInput, options), options.onFeedback);
            return startRequest(runContext, call, [type.goal, type.result], goal, options);
          }, options),
      }),
    };
  });
}

/** Declares a service client. The port's value is the service's name, by default `name`. */
export function createServicePort<Request = Message, Response = Message>(
  name: string,
  typeName: string,
): Port<ServiceHandle<Request, Response>> {
  return createRosPort(
    createInputPort(rosNameType, `The name of the ${typeName} service.`, name),
    (node, nameInput) => {
      const runContext = node.tree.getService(RosRunContext);
      const type = runContext.session.transport.types.getServiceType(typeName);
      addServerDependency(runContext, new ServiceCall(node, nameInput, type));
      return {
        createHandle: (execution) => ({
          call: (request, options = {}) =>
            requireExecution(execution, 'call').startRequest(() => {
              const call = new ServiceCall(node, selectNameInput(nameInput, options), type);
              return startRequest(runContext, call, [type.request, type.response], request, options);
            }, options),
        }),
      };
    },
  );
}
