import { Status } from '../core/status.ts';
import type { Tree } from '../core/tree.ts';
import type { TreeDefinition } from '../loader/definition.ts';
import { createOutlineInSteps } from '../loader/outline.ts';
import { buildTreeInSteps } from '../loader/tree-builder.ts';
import { FailureReport } from '../reporting/failure-report.ts';
import type { RunObserver } from '../reporting/run-observer.ts';
import { describeUnconfirmedGoal } from '../ros/client/goals/goal-manager.ts';
import { RosRunContext } from '../ros/client/run-context.ts';
import type { RosSession } from '../ros/client/session.ts';
import { SimTimeMonitor } from '../ros/client/sim-time-monitor.ts';
import { scheduleRepeating, type CancelFunction } from '../util/clock.ts';
import { getErrorMessage } from '../util/errors.ts';
import { runSteps, type Steps } from '../util/steps.ts';
import type { CheckpointState, RunOutcome } from './checkpoint/state.ts';
import { CheckpointWriter, type CheckpointOptions } from './checkpoint/writer.ts';
import { PausableClock } from './pausable-clock.ts';
import { PauseController, type ControlResult } from './pause-controller.ts';
import { PayloadChecker } from './payload-checker.ts';
import { PayloadWriter, type BlackboardValues } from './payload-writer.ts';
import { waitForDependencies } from './readiness.ts';
import { finishTree, type RunResult } from './run-result.ts';
import { TickScheduler } from './tick-scheduler.ts';
import { createStoreBinder } from './tree-parameters.ts';

export interface RunOptions {
  readonly tickRateHz: number;
  readonly payload?: BlackboardValues;
  /** Suppresses the warnings about payload keys that no node reads. */
  readonly allowsUnreadKeys?: boolean;
  readonly observers?: readonly RunObserver[];
  /** Called when `observers` have subscribed, before the first tick. */
  readonly onObserved?: (run: TreeRun) => void;
  /** Waits up to a minute for the tree's servers and topics before the first tick. */
  readonly shouldWaitForServers?: boolean;
  readonly checkpoint?: CheckpointOptions;
}

/** The period of `repeat` events, and of checkpoints for changes that no goal, request or message waits for. */
const FLUSH_PERIOD_MS = 1000;

/** One execution of a tree, from a new blackboard to exactly one result. */
export class TreeRun {
  tree!: Tree;
  readonly rosContext: RosRunContext;
  readonly tickScheduler: TickScheduler;
  /** True once the tree has stopped, which can be before its goals have stopped. */
  hasEnded = false;
  checkpointWriter: CheckpointWriter | undefined;
  private isShuttingDown = false;
  private report!: FailureReport;
  private payloadWriter!: PayloadWriter;
  private readonly pauseController: PauseController;
  private readonly simTimeMonitor: SimTimeMonitor | undefined;
  private readonly timers = new DisposableStack();
  private onResult: ((result: RunResult) => void) | undefined;
  private isTicking = false;
  /** The requests that were made during the current tick, which cannot be halted or paused. */
  private readonly deferredActions: (() => void)[] = [];
  private cancelDependencyWait: CancelFunction | undefined;
  private readonly clock: PausableClock;
  private readonly session: RosSession;
  private readonly options: RunOptions;

  private constructor(session: RosSession, options: RunOptions) {
    this.session = session;
    this.options = options;
    const { clock } = session.transport;
    this.clock = new PausableClock(session.clock);
    this.rosContext = new RosRunContext(session);
    this.simTimeMonitor = session.simTime && new SimTimeMonitor(session.simTime, session.transport);
    if (this.simTimeMonitor) this.rosContext.dependencies.push(this.simTimeMonitor);
    this.tickScheduler = new TickScheduler(clock, 1000 / options.tickRateHz, () => this.tick());
    this.pauseController = new PauseController(this, {
      startTicking: () => this.startTicking(),
      stopTicking: () => {
        this.stopTicking();
        this.clock.pause();
      },
      end: (status) => this.end(status),
    });
  }

  /** Defined while the run is paused. */
  get pauseReason(): string | undefined {
    return this.pauseController.reason;
  }

  /**
   * Builds the tree, and throws if that fails or the payload lacks a required input. The resources of the nodes already
   * built are then released, as they are if the steps are aborted. Nothing is ticked or sent until `start`.
   */
  static *create(session: RosSession, definition: TreeDefinition, options: RunOptions): Steps<TreeRun> {
    const { log } = session.transport;
    const { payload = {}, checkpoint } = options;
    const run = new TreeRun(session, options);
    using rollback = new DisposableStack();
    const services = [rollback.use(run.rosContext)];
    const bindParameter = createStoreBinder(session.transport.parameters);
    // A result that is received during a pause is not ticked, but it is saved.
    const createWake = (requestTick: () => void) => (): void =>
      run.pauseReason === undefined ? requestTick() : void run.checkpointWriter?.requestSave();
    const wake = createWake(run.tickScheduler.requestTick);
    const wakeCoalesced = createWake(run.tickScheduler.requestCoalescedTick);
    const environment = { clock: run.clock, log, wake, wakeCoalesced, services, bindParameter };
    run.tree = yield* buildTreeInSteps(definition, environment);
    run.report = new FailureReport(yield* createOutlineInSteps(definition), log);
    run.tree.listen((event) => run.report.applyEvent(event));
    const payloadChecker = yield* PayloadChecker.create(run.tree, definition);
    run.payloadWriter = new PayloadWriter(run.tree, options.allowsUnreadKeys ? undefined : payloadChecker);
    run.checkpointWriter = checkpoint && (yield* CheckpointWriter.create(run, definition, payload, checkpoint));
    if (!checkpoint?.savedState)
      yield* payloadChecker.checkRequiredInputs(yield* run.payloadWriter.writeInSteps(payload));
    rollback.move();
    return run;
  }

  /** Calls `onResult` when the tree has ended, and each of its goals has stopped or exceeded `cancel_timeout`. */
  start(onResult: (result: RunResult) => void): void {
    const { transport } = this.session;
    const { observers = [], checkpoint } = this.options;
    this.onResult = onResult;
    try {
      for (const observer of observers) this.addObserver(observer);
      this.options.onObserved?.(this);
      this.timers.defer(scheduleRepeating(transport.clock, FLUSH_PERIOD_MS, () => this.flushChanges()));
      if (checkpoint?.savedState) this.restoreState(checkpoint.savedState);
      else if (this.pauseReason === undefined) this.startTicking();
      void this.checkpointWriter?.requestSave();
    } catch (error) {
      this.abort(error);
    }
  }

  /**
   * Stops the ticks and the tree's time, and cancels the running goals. Every node keeps its status and its state.
   * Calls `onDone` when each goal has stopped or exceeded `cancel_timeout`; the latter is not a success.
   */
  pause(reason: string, onDone?: (result: ControlResult) => void): void {
    if (this.isTicking) return void this.deferredActions.push(() => this.pause(reason, onDone));
    this.pauseController.pause(reason, onDone);
  }

  /** Calls `onDone` when the state is durable or the write has failed; synchronously if the run has no checkpoint. */
  saveCheckpoint(onDone: (errorMessages: readonly string[]) => void): void {
    if (this.checkpointWriter) void this.checkpointWriter.saveState().then(onDone);
    else onDone([]);
  }

  /**
   * Pauses after the current tick. The messages of the rest of that tick are held until `resume`, and so is the end of
   * the run if the root completes.
   */
  pauseAtBreakpoint(reason: string): void {
    this.pauseController.holdAtBreakpoint();
    this.pause(reason);
  }

  /** Ticks the paused tree, which evaluates its guards and then sends the interrupted goals again. */
  resume(onDone?: (result: ControlResult) => void): void {
    if (this.isTicking) return void this.deferredActions.push(() => this.resume(onDone));
    if (this.isShuttingDown && !this.hasEnded)
      return onDone?.({ success: false, message: 'The executor is shutting down.' });
    const result = this.pauseController.resume();
    onDone?.(result);
  }

  /** Subscribes `observer` to the run's later events, and returns the function that unsubscribes it. */
  addObserver(observer: RunObserver): CancelFunction {
    const { tree, report } = this;
    const getLoopItems = (nodeIndex: number): string[] => tree.nodes[nodeIndex]?.getLoopItems() ?? [];
    return tree.listen(observer.createListener({ state: report.state, report, getLoopItems }));
  }

  /** Writes `payload` to the root blackboard, and requests a tick. Logs and returns the warnings about unread keys. */
  writePayload(payload: BlackboardValues): readonly string[] {
    runSteps(this.payloadWriter.writeInSteps(payload));
    if (this.pauseReason !== undefined) this.tree.events.flushWrites();
    this.tickScheduler.requestTick();
    return this.payloadWriter.warnings;
  }

  /** Ends the run with IDLE. The result's message is the tree's ID followed by `stopReason`, such as "was cancelled". */
  stop(stopReason: string): void {
    this.end(Status.IDLE, stopReason);
  }

  /** Like `stop`, but a run with a checkpoint is paused and saved instead of halted, so that it can be resumed. */
  shutDown(stopReason: string): void {
    const { checkpointWriter: writer, tree } = this;
    if (!writer || this.hasEnded) return this.stop(stopReason);
    this.isShuttingDown = true;
    this.pause('the executor is stopping', () => {
      if (this.hasEnded) return;
      writer.close();
      const reason = `${stopReason}, and can be resumed from ${writer.file.path}`;
      this.end(Status.IDLE, reason, () => tree.nodes.forEach((node) => node.discardUnsavedWork()));
    });
  }

  /** Ends the run with FAILURE, and reports `error` in the result's message. */
  abort(error: unknown): void {
    this.end(Status.FAILURE, `was stopped by an error: ${getErrorMessage(error)}`);
  }

  private restoreState(state: CheckpointState): void {
    this.clock.pause();
    this.tree.restoreSnapshot(state.toSnapshot(this.tree.getSnapshot()));
    if (state.outcome && state.isFinished) this.end(state.outcome.status);
    else this.pause(`restored from the checkpoint ${this.checkpointWriter?.file.path}`);
  }

  private flushChanges(): void {
    this.tree.flushRepeats();
    if (this.pauseReason === undefined) void this.checkpointWriter?.requestSave();
  }

  /** The first tick of the run waits for the tree's dependencies. A tick can be synchronous, and can end the run. */
  private startTicking(): void {
    const onReady = (): void => {
      if (this.hasEnded || this.pauseReason !== undefined) return;
      this.rosContext.isPaused = false;
      this.clock.resume();
      this.checkpointWriter?.submitRestoredMessages();
      const restoredStatus = this.checkpointWriter?.state.getFinalStatus();
      if (restoredStatus) this.end(restoredStatus);
      else this.tickScheduler.start();
    };
    if (this.tree.tickCount > 0) return onReady();
    const { shouldWaitForServers = false } = this.options;
    const options = { shouldWaitForServers, transport: this.session.transport };
    this.cancelDependencyWait = waitForDependencies(this.rosContext.dependencies, options, onReady);
  }

  private stopTicking(): void {
    this.cancelDependencyWait?.();
    this.tickScheduler.stop();
  }

  private tick(): void {
    let status: Status = Status.RUNNING;
    this.isTicking = true;
    try {
      this.simTimeMonitor?.verifySource();
      status = this.tree.tick();
    } catch (error) {
      this.abort(error);
    }
    this.isTicking = false;
    while (this.deferredActions.length > 0) this.deferredActions.shift()?.();
    if (status !== Status.RUNNING) this.pauseController.endOrDefer(status);
    this.pauseController.updatePendingGuards();
    this.checkpointWriter?.saveCompletedActions();
    this.session.goalManager.dispatchGoals();
  }

  private end(status: Status, stopReason?: string, stopNodes = () => this.tree.halt()): void {
    if (this.hasEnded) return;
    if (this.isTicking) return void this.deferredActions.push(() => this.end(status, stopReason, stopNodes));
    this.hasEnded = true;
    this.stopTicking();
    // A halt can tick a cleanup branch, whose requests must be sent.
    this.rosContext.isPaused = this.isShuttingDown;
    this.timers.dispose();
    const { tree, report } = this;
    const lines = finishTree(tree, status, stopReason, stopNodes);
    if (status === Status.FAILURE) lines.push(report.formatFailures());
    lines.push(...this.payloadWriter.warnings);
    this.pauseController.unblockOutbox();
    const outcome = this.checkpointWriter?.state.outcome ?? { status, message: lines.filter(Boolean).join('\n') };
    this.checkpointWriter?.setOutcome(outcome);
    // The outbox can hold messages, whose publishers must stay open until the save has completed.
    this.rosContext.haltGoals();
    this.saveCheckpoint((saveErrors) => this.reportResult(outcome, saveErrors));
  }

  private reportResult({ status, message: summary }: RunOutcome, saveErrors: readonly string[]): void {
    this.rosContext[Symbol.dispose]();
    this.rosContext.waitForStoppingGoals((unconfirmedGoals) => {
      const message = [summary, ...saveErrors, ...unconfirmedGoals.map(describeUnconfirmedGoal)].join('\n');
      this.onResult?.({ status, message, failures: this.report.getEntries(), blackboard: this.tree.board.getValues() });
    });
  }
}
