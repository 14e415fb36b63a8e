import { Status } from '../core/status.ts';
import type { TreeLibrary } from '../library/tree-library.ts';
import type { ServerGoal, Transport } from '../ros/transport/transport.ts';
import type { CheckpointFile } from '../runtime/checkpoint/file.ts';
import type { CheckpointState } from '../runtime/checkpoint/state.ts';
import type { RunResult } from '../runtime/run-result.ts';
import type { PreemptionPolicy, RunClient, RunScheduler } from '../runtime/run-scheduler.ts';
import { TaskQueue } from '../runtime/task-queue.ts';
import { getErrorMessage } from '../util/errors.ts';
import { runSteps, type Steps } from '../util/steps.ts';
import { findBtcppActionProtocol } from './btcpp-ros2.ts';
import { createFeedbackListener, type Feedback } from './feedback.ts';
import { GoalLoader, type GoalRunRequest } from './goal-loader.ts';
import { createNativeActionProtocol, type ExecuteTreeProtocol } from './protocols.ts';

/** The reason with which the loading of a goal is aborted at shutdown. */
class ShutdownError extends Error {}

/**
 * Converts the goals of `~/execute_tree`, and of BehaviorTree.ROS2's action if it is installed, to run requests, and the
 * runs' events and results to action messages.
 * While a tree is running, goals are loaded and results are formatted in slices, each in order of arrival.
 * The transport closes the action servers, after it has delivered the last result.
 */
export class ExecuteTreeServer {
  private readonly transport: Transport;
  private readonly scheduler: RunScheduler;
  private readonly loader: GoalLoader;
  private readonly resultQueue: TaskQueue;
  /** Applies to the goals that arrive after it is set. */
  policy: PreemptionPolicy;
  /** If set, each later run saves its progress in it. */
  checkpointFile: CheckpointFile | undefined;

  constructor(transport: Transport, scheduler: RunScheduler, library: TreeLibrary, policy: PreemptionPolicy) {
    this.transport = transport;
    this.scheduler = scheduler;
    this.loader = new GoalLoader(library, transport.log, () => scheduler.activeRun !== undefined);
    this.resultQueue = new TaskQueue(transport.clock, () => scheduler.hasRuns);
    this.policy = policy;
    const goalQueue = new TaskQueue(transport.clock, () => scheduler.hasRuns);
    scheduler.onDrain(() => {
      goalQueue.close(new ShutdownError('The executor shut down before the tree started.'));
      this.resultQueue.close();
    });
    const serveProtocol = (protocol: ExecuteTreeProtocol): void =>
      void transport.createActionServer(protocol.actionName, protocol.type, {
        acceptsGoal: () => this.acceptGoal(),
        execute: (goal) => {
          const client = this.createClient(goal, protocol);
          goalQueue.enqueue(this.executeGoal(goal, protocol, client, this.policy), client.signal);
        },
      });
    serveProtocol(createNativeActionProtocol(transport.types));
    const btcppProtocol = findBtcppActionProtocol(transport);
    if (!btcppProtocol) return;
    serveProtocol(btcppProtocol);
    transport.log.info(`Serving ${btcppProtocol.type.name} on ${transport.resolveName(btcppProtocol.actionName)}.`);
  }

  /** Runs `targetTree` without a goal, once its servers and topics are available. Throws if it cannot be loaded. */
  autostartTree(targetTree: string): void {
    const request = runSteps(this.loader.createRequest({ target_tree: targetTree, payload: '', tree_xml: '' }));
    runSteps(this.submitRequest({ ...request, shouldWaitForServers: true }, this.policy, { onResult() {} }));
  }

  /** Starts the unfinished run of `checkpointFile`, paused, and returns false if there is none. Throws if it is refused. */
  restoreRun(): boolean {
    const { checkpointFile: file, transport } = this;
    const savedState = file?.readState(transport.log);
    if (!file || !savedState || savedState.isFinished) return false;
    const { treeId, source = { targetTree: treeId, treeXml: '' } } = savedState.header;
    let request: GoalRunRequest;
    try {
      const goal = { target_tree: source.targetTree, payload: '', tree_xml: source.treeXml };
      request = runSteps(this.loader.createRequest(goal));
    } catch (error) {
      throw file.createRefusal(`belongs to ${treeId}, which cannot be loaded: ${getErrorMessage(error)}`);
    }
    runSteps(
      this.submitRequest({ ...request, shouldWaitForServers: true }, this.policy, { onResult() {} }, savedState),
    );
    transport.log.warn(`${treeId} has an unfinished run. To continue it, call ${transport.resolveName('~/resume')}.`);
    return true;
  }

  private acceptGoal(): boolean {
    const rejectionReason = this.scheduler.getRejectionReason(this.policy);
    if (rejectionReason) this.transport.log.warn(`Rejected a goal: ${rejectionReason}`);
    return !rejectionReason;
  }

  /** Loads and starts `goal`, or finishes it if it is invalid, cancelled or interrupted by shutdown. */
  private *executeGoal(
    goal: ServerGoal,
    protocol: ExecuteTreeProtocol,
    client: RunClient,
    policy: PreemptionPolicy,
  ): Steps {
    try {
      yield;
      const request = yield* protocol.createRequest(goal.goal, this.loader);
      yield* this.submitRequest(request, policy, client);
    } catch (error) {
      const isCancelled = client.signal?.aborted ?? false;
      const status = isCancelled || error instanceof ShutdownError ? Status.IDLE : Status.FAILURE;
      const message = isCancelled ? 'The goal was cancelled before its tree started.' : getErrorMessage(error);
      this.transport.log[status === Status.FAILURE ? 'error' : 'info'](message);
      client.onResult({ status, message, failures: [], blackboard: {} }, isCancelled);
    }
  }

  /** Submits `request`, and logs the start and the result of its run. */
  private submitRequest(
    request: GoalRunRequest,
    policy: PreemptionPolicy,
    client: RunClient,
    savedState?: CheckpointState,
  ): Steps {
    const { log } = this.transport;
    const checkpoint = this.checkpointFile && { file: this.checkpointFile, source: request.source, savedState };
    const runRequest = { ...request, policy, checkpoint };
    return this.scheduler.submit(runRequest, {
      ...client,
      onStart: ({ tree }) => log.info(`${savedState ? 'Restoring' : 'Running'} ${tree.id}.`),
      onUpdate: ({ tree }) => log.info(`A new goal took over the running ${tree.id}, and updated its blackboard.`),
      onResult(result, isCancelled) {
        log[result.status === Status.FAILURE ? 'error' : 'info'](result.message);
        client.onResult(result, isCancelled);
      },
    });
  }

  private createClient(goal: ServerGoal, protocol: ExecuteTreeProtocol): RunClient {
    const cancellation = new AbortController();
    goal.onCancel(() => cancellation.abort());
    const publishFeedback = (feedback: Feedback): void => goal.publishFeedback(protocol.encodeFeedback(feedback));
    return {
      signal: cancellation.signal,
      observer: { createListener: (run) => createFeedbackListener(run, this.transport.clock, publishFeedback) },
      onResult: (result, isCancelled) => this.resultQueue.enqueue(this.finishGoal(goal, protocol, result, isCancelled)),
    };
  }

  private *finishGoal(goal: ServerGoal, protocol: ExecuteTreeProtocol, result: RunResult, isCancelled: boolean): Steps {
    const resultBytes = yield* protocol.encodeResult(result, isCancelled);
    const isSuccess = protocol.successStatuses.includes(result.status);
    goal.finish(isCancelled ? 'canceled' : isSuccess ? 'succeeded' : 'aborted', resultBytes);
  }
}
