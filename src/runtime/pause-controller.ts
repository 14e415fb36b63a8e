import { isPending } from '../core/pending.ts';
import type { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { Tree } from '../core/tree.ts';
import { describeUnconfirmedGoal } from '../ros/client/goals/goal-manager.ts';
import type { RosRunContext } from '../ros/client/run-context.ts';

/** The outcome of a pause or a resume, with the fields of a `std_srvs/srv/Trigger` response. */
export interface ControlResult {
  readonly success: boolean;
  readonly message: string;
}

/** The public members of a TreeRun that a pause uses. */
interface PausableRun {
  readonly tree: Tree;
  readonly rosContext: RosRunContext;
  readonly hasEnded: boolean;
  saveCheckpoint(onDone: (errorMessages: readonly string[]) => void): void;
  abort(error: unknown): void;
}

interface RunControls {
  startTicking(): void;
  /** Also stops the tree's time. */
  stopTicking(): void;
  end(status: Status): void;
}

/** Pauses and resumes one run between its ticks, and blocks its outbox until its guards have been evaluated again. */
export class PauseController {
  /** Defined while the run is paused. */
  reason: string | undefined;
  /** After a resume, the conditions that the outbox waits for. Before the first tick, every node is a candidate. */
  private pendingGuards: readonly TreeNode[] | undefined;
  private isAtBreakpoint = false;
  /** The root's status, if it completed in the tick that reached a breakpoint. */
  private deferredEndStatus: Status | undefined;
  private readonly run: PausableRun;
  private readonly controls: RunControls;

  constructor(run: PausableRun, controls: RunControls) {
    this.run = run;
    this.controls = controls;
  }

  pause(reason: string, onDone?: (result: ControlResult) => void): void {
    const { run } = this;
    const { tree, rosContext } = run;
    if (!run.hasEnded && this.reason === undefined) {
      this.reason = reason;
      this.controls.stopTicking();
      rosContext.pause();
      if (!this.isAtBreakpoint) this.unblockOutbox();
      tree.log.info(`${tree.id} is paused: ${reason}.`);
      this.abortOnError(() => {
        tree.interruptLeaves();
        tree.flushRepeats();
        tree.events.emitPause(reason);
      });
    }
    rosContext.waitForStoppingGoals((unconfirmedGoals) =>
      run.saveCheckpoint((saveErrors) => {
        const isPaused = !run.hasEnded && this.reason !== undefined;
        const summary = `${tree.id} ${isPaused ? 'is paused' : run.hasEnded ? 'has ended' : 'was resumed'}.`;
        const errors = [...unconfirmedGoals.map(describeUnconfirmedGoal), ...saveErrors];
        onDone?.({ success: isPaused && errors.length === 0, message: [summary, ...errors].join('\n') });
      }),
    );
  }

  /** Holds the messages of the rest of the current tick, and the end of the run, until `resume`. */
  holdAtBreakpoint(): void {
    this.isAtBreakpoint = true;
    this.pendingGuards = undefined;
    this.run.rosContext.outbox.block();
  }

  resume(): ControlResult {
    const { tree, rosContext, hasEnded } = this.run;
    if (hasEnded || this.reason === undefined) return { success: false, message: `${tree.id} is not paused.` };
    this.reason = undefined;
    this.isAtBreakpoint = false;
    this.unblockOutbox();
    this.pendingGuards = tree.nodes;
    rosContext.outbox.block();
    tree.log.info(`Resuming ${tree.id}.`);
    this.abortOnError(() => {
      tree.events.emitPause(undefined);
      if (this.deferredEndStatus) this.controls.end(this.deferredEndStatus);
      else this.controls.startTicking();
    });
    return { success: true, message: `${tree.id} was resumed.` };
  }

  /** Ends the run with the root's `status`: now, or at the next `resume` if the tick has reached a breakpoint. */
  endOrDefer(status: Status): void {
    if (this.isAtBreakpoint) this.deferredEndStatus = status;
    else this.controls.end(status);
  }

  /** Call it after each tick. */
  updatePendingGuards(): void {
    if (!this.pendingGuards) return;
    this.pendingGuards = this.pendingGuards.filter((node) => node.children.length === 0 && isPending(node));
    if (this.pendingGuards.length === 0) this.unblockOutbox();
  }

  unblockOutbox(): void {
    this.pendingGuards = undefined;
    this.run.rosContext.outbox.unblock();
  }

  private abortOnError(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.run.abort(error);
    }
  }
}
