import { isDeepStrictEqual } from 'node:util';
import { Status } from '../core/status.ts';
import type { TreeDefinition } from '../loader/definition.ts';
import type { RunObserver } from '../reporting/run-observer.ts';
import type { CancelFunction } from '../util/clock.ts';
import type { Steps } from '../util/steps.ts';
import type { CheckpointOptions } from './checkpoint/writer.ts';
import type { BlackboardValues } from './payload-writer.ts';
import type { RunResult } from './run-result.ts';
import type { TreeRun } from './tree-run.ts';

/**
 * The effect of a request while a run is active. Only `concurrent` permits more than one active run.
 * - `preempt` stops the active run, after the new tree has been built.
 * - `reject` refuses the request.
 * - `update` writes the payload to the active run and transfers that run to the new client if their `treeKey`s are
 *   equal, and otherwise preempts.
 *
 * Under every policy, a request with the tree and the payload of a restored run becomes the client of that run.
 */
export type PreemptionPolicy = 'preempt' | 'reject' | 'update' | 'concurrent';

export interface RunRequest {
  readonly policy: PreemptionPolicy;
  /** Identifies the tree for the `update` policy. */
  readonly treeKey?: string;
  /** Called only if the request starts a new run, so an update does not load the tree. */
  loadDefinition(): Steps<TreeDefinition>;
  readonly payload?: BlackboardValues;
  /** Suppresses the warnings about payload keys that no node reads. */
  readonly allowsUnreadKeys?: boolean;
  /** Waits up to a minute for the tree's servers and topics before the first tick. */
  readonly shouldWaitForServers?: boolean;
  readonly checkpoint?: CheckpointOptions;
}

/** The receiver of a request's result. `signal` and `observer` apply until the run ends or is transferred. */
export interface RunClient {
  /** Cancels the run. */
  readonly signal?: AbortSignal;
  readonly observer?: RunObserver;
  /** Called before the first tick of a new run, and not for an update. */
  onStart?(run: TreeRun): void;
  /** Called when `run` is transferred to the request under the `update` policy. */
  onUpdate?(run: TreeRun): void;
  /** Called exactly once, possibly before `submit` returns. `isCancelled` is true if `signal` ended the run. */
  onResult(result: RunResult, isCancelled: boolean): void;
}

const INACTIVE_REASON = "The node's lifecycle state is not active.";

/** Builds the run for `request`, and does not start it. */
export type RunFactory = (request: RunRequest) => Steps<TreeRun>;

interface ScheduledRun {
  readonly run: TreeRun;
  readonly treeKey: string | undefined;
  client: RunClient;
  detachClient?: CancelFunction;
  isCancelled: boolean;
  /** The original payload of a run that was restored from a checkpoint, until that run is transferred to a request. */
  restoredPayload: BlackboardValues | undefined;
}

function describeRejection({ run }: ScheduledRun): string {
  return `${run.tree.id} is running, and on_new_goal is "reject".`;
}

/** Whether `payload` is empty or equals `originalPayload`. */
export function isSamePayload(payload: BlackboardValues | undefined, originalPayload: BlackboardValues): boolean {
  return Object.keys(payload ?? {}).length === 0 || isDeepStrictEqual({ ...payload }, { ...originalPayload });
}

/** Starts, preempts, updates and drains the runs of one node, independently of the interface that requests them. */
export class RunScheduler {
  /** The runs that have no result yet. This includes those that have ended and are waiting for their goals to stop. */
  private readonly scheduledRuns = new Set<ScheduledRun>();
  private readonly drainListeners: (() => void)[] = [];
  private isDraining = false;
  private isActive = true;
  /** Resolved when there are no runs. */
  private idleCompletion: PromiseWithResolvers<void> | undefined;
  private readonly createRun: RunFactory;

  constructor(createRun: RunFactory) {
    this.createRun = createRun;
  }

  /** True while a run is active, or is waiting for its goals to stop. */
  get hasRuns(): boolean {
    return this.scheduledRuns.size > 0;
  }

  get activeRun(): TreeRun | undefined {
    return this.findActiveEntry()?.run;
  }

  /** The runs that have not ended, including those that are paused. */
  getActiveRuns(): TreeRun[] {
    return [...this.scheduledRuns].map(({ run }) => run).filter((run) => !run.hasEnded);
  }

  /** Changes the tick rate of the runs that have been submitted. */
  setTickRate(tickRateHz: number): void {
    for (const { run } of this.scheduledRuns) run.tickScheduler.setPeriod(1000 / tickRateHz);
  }

  /** Returns the reason why `submit` would refuse a request with `policy` now, or undefined. */
  getRejectionReason(policy: PreemptionPolicy): string | undefined {
    if (this.isDraining) return 'The executor is shutting down.';
    if (!this.isActive) return INACTIVE_REASON;
    const activeEntry = policy === 'reject' ? this.findActiveEntry() : undefined;
    return activeEntry && !activeEntry.restoredPayload ? describeRejection(activeEntry) : undefined;
  }

  /**
   * Throws, with no effect on the active run, if `request` is rejected or its tree cannot be loaded or built. A caller
   * that suspends the steps must complete them before its next request, and must abort them in `onDrain`.
   */
  *submit(request: RunRequest, client: RunClient): Steps {
    const { policy, treeKey } = request;
    const rejectionReason = this.getRejectionReason(policy);
    if (rejectionReason) throw new Error(rejectionReason);
    const activeEntry = policy === 'concurrent' ? undefined : this.findActiveEntry();
    if (activeEntry && treeKey !== undefined && treeKey === activeEntry.treeKey) {
      const { run, restoredPayload } = activeEntry;
      if (restoredPayload && isSamePayload(request.payload, restoredPayload))
        return this.transferRun(activeEntry, client);
      if (policy === 'update') {
        this.transferRun(activeEntry, client);
        client.onUpdate?.(run);
        return void run.writePayload(request.payload ?? {});
      }
    }
    if (activeEntry && policy === 'reject') throw new Error(describeRejection(activeEntry));
    const run = yield* this.createRun(request);
    if (!this.isActive) {
      run.rosContext[Symbol.dispose]();
      throw new Error(INACTIVE_REASON);
    }
    if (activeEntry?.restoredPayload) void activeEntry.run.checkpointWriter?.keepCopy();
    activeEntry?.run.stop('was preempted by a new goal');
    const restoredPayload = request.checkpoint?.savedState?.header.payload;
    const scheduledRun: ScheduledRun = { run, treeKey, client, isCancelled: false, restoredPayload };
    this.scheduledRuns.add(scheduledRun);
    this.attachClient(scheduledRun, client);
    client.onStart?.(run);
    run.start((result) => this.finishRun(scheduledRun, result));
  }

  /** Calls `listener` when `drain` has stopped the runs. */
  onDrain(listener: () => void): void {
    this.drainListeners.push(listener);
  }

  /** Rejects all later requests, stops the runs with `stopReason`, and resolves when every client has its result. */
  drain(stopReason: string): Promise<void> {
    this.isDraining = true;
    const completion = this.stopRuns(stopReason);
    for (const listener of this.drainListeners.splice(0)) listener();
    return completion;
  }

  /** Rejects requests until `activate`, stops the runs, and resolves when every client has its result. */
  deactivate(): Promise<void> {
    this.isActive = false;
    return this.stopRuns('was stopped, since the node was deactivated');
  }

  activate(): void {
    this.isActive = true;
  }

  private async stopRuns(stopReason: string): Promise<void> {
    for (const { run } of this.scheduledRuns) run.shutDown(stopReason);
    if (this.hasRuns) await (this.idleCompletion ??= Promise.withResolvers()).promise;
  }

  private findActiveEntry(): ScheduledRun | undefined {
    return this.scheduledRuns.values().find(({ run }) => !run.hasEnded);
  }

  private attachClient(scheduledRun: ScheduledRun, client: RunClient): void {
    const { run } = scheduledRun;
    const cancelRun = (): void => {
      scheduledRun.isCancelled = !run.hasEnded;
      run.stop('was cancelled');
    };
    const removeObserver = client.observer && run.addObserver(client.observer);
    client.signal?.addEventListener('abort', cancelRun);
    // V8 allocates a function literal that is assigned to a property in its old generation, which would retain the tree.
    const detachClient = (): void => {
      removeObserver?.();
      client.signal?.removeEventListener('abort', cancelRun);
    };
    scheduledRun.client = client;
    scheduledRun.detachClient = detachClient;
  }

  private transferRun(scheduledRun: ScheduledRun, client: RunClient): void {
    const message = `${scheduledRun.run.tree.id} continues under a newer goal.`;
    scheduledRun.detachClient?.();
    scheduledRun.client.onResult({ status: Status.IDLE, message, failures: [], blackboard: {} }, false);
    scheduledRun.restoredPayload = undefined;
    this.attachClient(scheduledRun, client);
  }

  private finishRun(scheduledRun: ScheduledRun, result: RunResult): void {
    this.scheduledRuns.delete(scheduledRun);
    if (!this.hasRuns) {
      this.idleCompletion?.resolve();
      this.idleCompletion = undefined;
    }
    scheduledRun.detachClient?.();
    scheduledRun.client.onResult(result, scheduledRun.isCancelled);
  }
}
