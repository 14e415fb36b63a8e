import type { Behaviour } from '../../core/behaviour.ts';
import type { Failure } from '../../core/failure.ts';
import type { Restorable } from '../../core/node-state.ts';
import { defineNode, type BoundPorts, type NodeDeclaration, type NodeType, type Ports } from '../../core/node-type.ts';
import { createOutputPort, type Input, type Output } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { RequestOutcome } from '../client/goals/goal-outcome.ts';
import { RosRunContext } from '../client/run-context.ts';
import { isDiscoveryPending } from '../client/server-discovery.ts';
import type { Message, MessageType } from '../messages/message-type.ts';
import type { ActionType, ServiceType } from '../messages/type-catalog.ts';
import { ActionCall } from './action-call.ts';
import type { NameInput } from './endpoint.ts';
import type { MessageTest } from './message-test.ts';
import { createMessageOutputPort, type MessageInput, type TypeResolver } from './ports.ts';
import { addRequestToFailure } from './request-description.ts';
import { findResultFailure } from './result-check.ts';
import type { ServerCall } from './server-call.ts';
import { ServiceCall } from './service-call.ts';

/** The options of one built action leaf or service leaf. */
export interface RequestOptions<Type> {
  readonly serverName: NameInput;
  readonly type: Type;
  /** If its value is undefined, the `server_timeout` parameter applies. */
  readonly timeoutSeconds: Input<number | undefined>;
  /** Delays the run's first tick until the server is available, while `isDiscoveryPending` is true. */
  readonly waitsForDiscovery?: boolean;
  readonly encodeRequest: MessageInput;
  /** Tests the result of a goal that succeeded, or the response. */
  readonly test?: MessageTest;
  /** Called in each tick until the first request of an execution is sent. While it returns true, the leaf is RUNNING. */
  shouldDelayRequest?(): boolean;
  /** Called once in each execution of the leaf. It is not called again when a restored leaf resends its request. */
  onStart?(): void;
  /**
   * Called when an execution completes, with or without a result.
   *
   * @returns the failure of the leaf, or undefined if it succeeds
   */
  onComplete?(failure: Failure | undefined): Failure | undefined;
  /** Called when the RUNNING leaf is halted. */
  onHalt?(): void;
  /** Called when an execution has completed or has been halted, to clear the node's state. */
  onReset?(): void;
}

export interface ActionOptions extends RequestOptions<ActionType> {
  /** Called on each tick while the goal is active. If it returns true, a new goal preempts the active one. */
  isGoalOutdated?(): boolean;
  /** Called in a tick with the latest feedback, if any has been received since the previous tick. */
  onFeedback?: ((feedback: Message) => void) | undefined;
  /**
   * Called with each result. A returned failure makes the leaf fail even if the goal succeeded.
   *
   * @param failure undefined if the goal succeeded and its result passed the test
   */
  onResult?(result: Message, failure: Failure | undefined): Failure | void;
}

export interface ServiceOptions extends RequestOptions<ServiceType> {
  /** Called when a response has been received. If it returns true, the request is sent again instead. */
  isResponseOutdated?(): boolean;
  /** Called with each response. A returned failure makes the leaf fail. */
  onResponse?(response: Message, serviceName: string): Failure | void;
}

interface RequestLeafDeclaration<Declared extends Ports, Options> extends Pick<
  NodeDeclaration<Declared>,
  'id' | 'description' | 'origin' | 'canBePending'
> {
  readonly ports: Declared;
  createOptions(ports: BoundPorts<Declared>, node: TreeNode): Options;
}

const errorPort = createOutputPort('The failure, as `{reason, message, code}`. The fields are empty after a success.');

function addServerDependencies(runContext: RosRunContext, call: ServerCall, waitsForDiscovery = false): void {
  runContext.dependencies.push({
    kind: 'server',
    open: () => call.openClient(),
    describeMissing: () => call.describeMissingServer(),
  });
  if (!waitsForDiscovery) return;
  const { transport } = runContext.session;
  const startTimeMs = transport.clock.getElapsedMs();
  runContext.dependencies.push({
    kind: 'data',
    describeMissing: () => undefined,
    shouldWait: () => call.describeMissingServer() !== undefined && isDiscoveryPending(transport, startTimeMs),
  });
}

/** The steps in which an action leaf and a service leaf differ. */
interface RequestProtocol {
  readonly call: ServerCall;
  readonly requestType: MessageType;
  /** Whether the pending request must be replaced. */
  shouldResend?(): boolean;
  /** Called on every tick, after the request has been sent. */
  updateOutputs?(): void;
  /** Processes a serialized result or response. It may return a failure that the server did not report. */
  processResult(bytes: Uint8Array, failure: Failure | undefined): Failure | void;
}

function createRequestBehaviour(
  node: TreeNode,
  options: RequestOptions<unknown>,
  errorOutput: Output,
  { call, requestType, shouldResend, updateOutputs, processResult }: RequestProtocol,
): Behaviour {
  const runContext = node.tree.getService(RosRunContext);
  const state = node.addState({ isStarted: false });
  addServerDependencies(runContext, call, options.waitsForDiscovery);
  let requestBytes: Uint8Array | undefined;
  let restoredOutcome: RequestOutcome | undefined;
  let isRequestDelayed = false;
  // A condition's response from before a pause or a restore is outdated.
  const isOutcomeRetained = node.info.kind === 'action';
  node.addStatePart<Restorable<RequestOutcome | null>>({
    isPassive: true,
    save: () => restoredOutcome ?? (isOutcomeRetained && requestBytes ? call.outcome : null) ?? null,
    restore: (outcome) => void (restoredOutcome = outcome ?? undefined),
  });

  const encodeRequest: MessageInput = (context) => (requestBytes = options.encodeRequest(context));

  function reset(): void {
    call.cancel();
    requestBytes = restoredOutcome = undefined;
    state.isStarted = false;
    options.onReset?.();
  }

  return {
    tick() {
      if (!state.isStarted) options.onStart?.();
      state.isStarted = true;
      const isFirstRequest = !restoredOutcome && (!node.running || isRequestDelayed);
      isRequestDelayed = isFirstRequest && options.shouldDelayRequest?.() === true;
      if (isRequestDelayed) return Status.RUNNING;
      if (!restoredOutcome && (isFirstRequest || call.isInterrupted || shouldResend?.())) {
        const timeoutSeconds = options.timeoutSeconds.get() ?? runContext.session.settings.serverTimeoutSeconds;
        requestBytes = undefined;
        call.send(encodeRequest, timeoutSeconds);
      }
      updateOutputs?.();
      const outcome = restoredOutcome ?? call.outcome;
      if (!outcome) return Status.RUNNING;
      const resultFailure = outcome.result && processResult(outcome.result, outcome.failure);
      const requestFailure = outcome.failure ?? (resultFailure || undefined);
      const failure = options.onComplete ? options.onComplete(requestFailure) : requestFailure;
      const reportedFailure = failure && addRequestToFailure(failure, requestType, requestBytes);
      reset();
      if (errorOutput.isConnected) errorOutput.set({ reason: '', message: '', code: 0, ...(failure || {}) });
      return reportedFailure ? node.fail(reportedFailure) : Status.SUCCESS;
    },
    halt: () => options.onHalt?.(),
    canSuspend: () => isOutcomeRetained,
    reset,
  };
}

function observeOutput(output: Output, listener: ((message: Message) => void) | undefined): Output {
  if (!listener) return output;
  return {
    isConnected: true,
    set(message) {
      output.set(message);
      listener(message as Message);
    },
  };
}

/** Creates a leaf that sends a goal, and is RUNNING until it terminates. It adds `result`, `feedback` and `error`. */
export function createActionLeaf<Declared extends Ports>(
  declaration: RequestLeafDeclaration<Declared, ActionOptions> & { readonly resolveType: TypeResolver<ActionType> },
): NodeType {
  const { ports, resolveType, createOptions, ...metadata } = declaration;
  const outputPorts = {
    result: createMessageOutputPort(
      'The result, also that of an aborted goal.',
      (context) => resolveType(context)?.result,
    ),
    feedback: createMessageOutputPort('The latest feedback.', (context) => resolveType(context)?.feedback),
    error: errorPort,
  };
  return defineNode({
    ...metadata,
    kind: 'action',
    sendsGoal: true,
    restartsOnRestore: true,
    ports: { ...ports, ...outputPorts },
    create(node, boundPorts) {
      const outputs = boundPorts as BoundPorts<typeof outputPorts>;
      const options = createOptions(boundPorts as BoundPorts<Declared>, node);
      const call = new ActionCall(
        node,
        options.serverName,
        options.type,
        observeOutput(outputs.feedback, options.onFeedback),
      );
      return createRequestBehaviour(node, options, outputs.error, {
        call,
        requestType: options.type.goal,
        // Replacing a goal that has not been accepted would restart its timeout, possibly on every tick.
        shouldResend: () => call.isAccepted && options.isGoalOutdated?.() === true,
        updateOutputs: () => call.flushFeedback(),
        processResult(bytes, goalFailure) {
          const result = options.type.result.decode(bytes);
          call.reporter.reportMessage('result', bytes);
          outputs.result.set(result);
          const failure = goalFailure ?? findResultFailure(result, call, options.test);
          return options.onResult?.(result, failure) ?? failure;
        },
      });
    },
  });
}

/** Creates a leaf that calls a service, and is RUNNING until the response is received. It adds the port `error`. */
export function createServiceLeaf<Declared extends Ports>(
  declaration: RequestLeafDeclaration<Declared, ServiceOptions> & { readonly kind: 'action' | 'condition' },
): NodeType {
  const { ports, createOptions, ...metadata } = declaration;
  return defineNode({
    ...metadata,
    possibleStatuses: [Status.RUNNING, Status.SUCCESS, Status.FAILURE],
    restartsOnRestore: true,
    ports: { ...ports, error: errorPort },
    create(node, boundPorts) {
      const options = createOptions(boundPorts as BoundPorts<Declared>, node);
      const call = new ServiceCall(node, options.serverName, options.type);
      return createRequestBehaviour(node, options, boundPorts.error as Output, {
        call,
        requestType: options.type.request,
        shouldResend: () => call.outcome?.result !== undefined && options.isResponseOutdated?.() === true,
        processResult(bytes) {
          const response = options.type.response.decode(bytes);
          return (
            options.onResponse?.(response, call.getServerName()) ?? findResultFailure(response, call, options.test)
          );
        },
      });
    },
  });
}
