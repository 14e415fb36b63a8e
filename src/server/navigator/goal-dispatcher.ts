import type { Blackboard } from '../../core/blackboard.ts';
import { Status } from '../../core/status.ts';
import type { TreeDefinition } from '../../loader/definition.ts';
import type { RunObserver } from '../../reporting/run-observer.ts';
import type { RosSession } from '../../ros/client/session.ts';
import type { RunResult } from '../../runtime/run-result.ts';
import type { RunClient, RunScheduler } from '../../runtime/run-scheduler.ts';
import { TaskQueue } from '../../runtime/task-queue.ts';
import type { TreeRun } from '../../runtime/tree-run.ts';
import { pollUntil } from '../../util/clock.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { toSteps, type Steps } from '../../util/steps.ts';
import type { NavigationAction } from './actions.ts';
import { createGoalEntries, createInitialEntries, createStaleErrorListener } from './navigation-blackboard.ts';
import type { ErrorName, NavigationGoal } from './navigation-goal.ts';
import type { RobotMonitor } from './robot-monitor.ts';
import type { NavigatorTreeLoader } from './tree-loader.ts';

interface DispatcherOptions {
  readonly session: RosSession;
  readonly scheduler: RunScheduler;
  readonly robot: RobotMonitor;
  readonly treeLoader: NavigatorTreeLoader;
  readonly observer: RunObserver;
  readonly allowsNavigatorPreemption: boolean;
}

/** Ends a goal before it has a run. */
class GoalError extends Error {
  readonly errorName: ErrorName;

  constructor(errorName: ErrorName, message: string) {
    super(message);
    this.errorName = errorName;
  }
}

/** Identifies a tree of one action, whichever name a goal uses for it. */
function createTreeKey({ settings }: NavigationGoal, { id, source }: TreeDefinition): string {
  return [settings.action.name, source.document.source.name, id].join('\n');
}

/** Converts the goals of both actions to run requests, with Nav2's rules of preemption. */
export class GoalDispatcher {
  /** The goal of the latest run. */
  private latestEntry: { readonly goal: NavigationGoal; readonly run: TreeRun; readonly treeKey: string } | undefined;
  /** Aborts the one goal that waits for its transforms or its tree. It has no effect once that goal has started. */
  private pendingGoalController: AbortController | undefined;
  private readonly previousBlackboards = new Map<NavigationAction, Blackboard>();
  private readonly queue: TaskQueue;
  private readonly options: DispatcherOptions;

  constructor(options: DispatcherOptions) {
    this.options = options;
    this.queue = new TaskQueue(options.session.transport.clock, () => options.scheduler.hasRuns);
  }

  dispatchGoal(goal: NavigationGoal): void {
    const { session, robot } = this.options;
    if (goal.poses.length === 0) return goal.finishWithoutRun('UNKNOWN', 'The goal has no poses.');
    this.abortPendingGoal('A newer goal arrived before the tree started.');
    this.pendingGoalController = new AbortController();
    const signal = AbortSignal.any([goal.signal, this.pendingGoalController.signal]);
    let globalPoses: ReturnType<RobotMonitor['transformGoalPoses']> = '';
    const tryTransform = (): boolean => typeof (globalPoses = robot.transformGoalPoses(goal.poses)) !== 'string';
    const timeoutMs = session.settings.transformToleranceSeconds * 1000;
    pollUntil(session.transport.clock, tryTransform, { timeoutMs, signal }, () => {
      if (signal.aborted) return goal.finishWithoutRun('NONE', getErrorMessage(signal.reason));
      if (typeof globalPoses === 'string') return goal.finishWithoutRun('TF_ERROR', globalPoses);
      goal.poses = globalPoses;
      this.queue.enqueue(this.startGoal(goal), signal);
    });
  }

  /** The action of the latest run. It is set before that run's first tick. */
  get latestAction(): NavigationAction | undefined {
    return this.latestEntry?.goal.settings.action;
  }

  /** Ends the goal that has no run yet, if there is one. */
  abortPendingGoal(message: string): void {
    this.pendingGoalController?.abort(new GoalError('NONE', message));
  }

  close(): void {
    this.queue.close();
  }

  private *startGoal(goal: NavigationGoal): Steps {
    try {
      yield;
      yield* this.submitGoal(goal, yield* this.options.treeLoader.loadTree(goal.treeName));
    } catch (error) {
      const errorName = error instanceof GoalError ? error.errorName : 'FAILED_TO_LOAD_BEHAVIOR_TREE';
      goal.finishWithoutRun(errorName, getErrorMessage(error));
    }
  }

  private *submitGoal(goal: NavigationGoal, definition: TreeDefinition): Steps {
    const { session, scheduler } = this.options;
    const { settings } = goal;
    const treeKey = createTreeKey(goal, definition);
    const activeEntry = this.latestEntry?.run.hasEnded ? undefined : this.latestEntry;
    const isUpdate = activeEntry?.treeKey === treeKey;
    if (activeEntry && !isUpdate) this.checkPreemption(activeEntry.goal, goal);
    const payload = {
      ...(isUpdate ? {} : createInitialEntries(settings, this.previousBlackboards.get(settings.action))),
      ...createGoalEntries(settings, goal.poses, session.transport.types),
    };
    const loadDefinition = (): Steps<TreeDefinition> => toSteps(() => definition);
    const request = { policy: 'update', treeKey, loadDefinition, payload, allowsUnreadKeys: true } as const;
    yield* scheduler.submit(request, this.createClient(goal, treeKey));
  }

  /** Throws unless `goal` may stop the run of `activeGoal`, which has another tree or another action. */
  private checkPreemption(activeGoal: NavigationGoal, goal: NavigationGoal): void {
    const { action } = activeGoal.settings;
    if (action === goal.settings.action)
      throw new GoalError(
        'UNKNOWN',
        `A goal with the tree ${goal.treeName} cannot preempt the running goal, whose tree is ${activeGoal.treeName}. ` +
          'Cancel that goal first.',
      );
    if (!this.options.allowsNavigatorPreemption)
      throw new GoalError(
        'UNKNOWN',
        `A goal of ${action.name} is running. Cancel it first, or set the parameter allow_navigator_preemption.`,
      );
  }

  private createClient(goal: NavigationGoal, treeKey: string): RunClient {
    const attachGoal = (run: TreeRun, replacedGoal?: NavigationGoal): void => {
      const [x, y] = [goal.destination.x.toFixed(2), goal.destination.y.toFixed(2)];
      this.options.session.transport.log.info(`Navigating to (${x}, ${y}) with ${run.tree.id}.`);
      this.latestEntry = { goal, run, treeKey };
      goal.attachToRun(run, replacedGoal);
    };
    return {
      signal: goal.signal,
      onStart: (run) => {
        const { board: blackboard } = run.tree;
        this.previousBlackboards.set(goal.settings.action, blackboard);
        run.tree.listen(createStaleErrorListener(blackboard));
        run.addObserver(this.options.observer);
        attachGoal(run);
      },
      onUpdate: (run) => attachGoal(run, this.latestEntry?.goal),
      onResult: (result, isCancelled) => this.handleResult(goal, result, isCancelled),
    };
  }

  private handleResult(goal: NavigationGoal, result: RunResult, isCancelled: boolean): void {
    if (result.status !== Status.SUCCESS || !goal.isPathOutdated()) return goal.finishWithResult(result, isCancelled);
    // The robot has reached the destination of a replaced goal before the tree replanned.
    if (this.latestEntry?.goal !== goal || goal.signal.aborted)
      return goal.finishWithoutRun('NONE', 'The goal was preempted by a new goal.');
    this.queue.enqueue(this.startGoal(goal), goal.signal);
  }
}
