import { formatValue } from '../util/values.ts';
import type { FailureOrigin } from './events.ts';
import { areLoopItemsEqual, isSameFailure, type Failure } from './failure.ts';
import type { RepeatCounter, Repeats } from './repeat-log.ts';
import { isComplete, type Status } from './status.ts';
import type { TreeContext } from './tree-context.ts';

const DEFAULT_LEAF_FAILURE: Failure = { reason: 'false', message: 'returned FAILURE' };
const NO_ORIGIN: FailureOrigin = { failure: undefined, causes: undefined };

/** A `steadyStatus` that no tick returns. It is a string so that the comparison in `commitStatus` stays monomorphic. */
const NOT_STEADY = 'not steady';
const ALREADY_COMMITTED = 'already committed';

const returnIdle = (): Status => 'IDLE';

export interface StatusData extends Partial<FailureOrigin> {
  readonly status: Status;
  /** `failure` was passed to `fail`. */
  readonly isFailureExplicit?: true;
  /** The indices of the children that have returned FAILURE since this RUNNING node started. */
  readonly failedChildren?: readonly number[];
}

function isSameOrigin(left: FailureOrigin, right: FailureOrigin): boolean {
  return (
    isSameFailure(left.failure, right.failure) &&
    left.causes?.length === right.causes?.length &&
    (left.causes ?? []).every((index, position) => index === right.causes?.[position])
  );
}

/** The part of a node that holds its last status and the origin of a FAILURE, and emits an event when either changes. */
export abstract class StatusTracker implements RepeatCounter {
  // A steady tick reads only the first six fields. They are adjacent so that they share a cache line.
  /** Runs one tick of the node, and returns the status to commit. */
  protected runTick = returnIdle;
  /** A tick that returns this status only increments `repeatCount`. */
  private steadyStatus: Status | typeof NOT_STEADY | typeof ALREADY_COMMITTED = NOT_STEADY;
  private repeatCount = 0;
  /** The tree's `visitCount` at the start of this node's latest tick. */
  lastVisit = 0;
  readonly tree: TreeContext;
  /** Control nodes iterate over this link, which is faster than indexing `children`. */
  nextSibling: this | undefined = undefined;
  /** Whether the last tick returned RUNNING. Inside the node's own tick, false means that the node is starting. */
  running = false;
  status: Status = 'IDLE';
  /** The node's index in document order. */
  readonly index: number;
  /** The `lastVisit` of the tick that started a RUNNING node, or for which a FAILURE's `origin` was computed. */
  private statusVisit = 0;
  /** The origin of the latest FAILURE. It outlasts that status, so that an equal origin needs no allocation. */
  private origin = NO_ORIGIN;
  /** The argument of `fail` in the current tick. */
  private pendingFailure: Failure | undefined = undefined;
  private isFailureExplicit = false;

  abstract readonly children: readonly StatusTracker[];

  constructor(tree: TreeContext, index: number) {
    this.tree = tree;
    this.index = index;
  }

  /** Sets the reason for the FAILURE that the caller returns: `return node.fail(failure)`. */
  fail(failure: Failure): Status {
    if (this.steadyStatus !== NOT_STEADY) this.tree.reportChange();
    this.pendingFailure = failure;
    this.steadyStatus = NOT_STEADY;
    return 'FAILURE';
  }

  /** Emits the results that have repeated since this node's last event. */
  flushRepeats(): void {
    this.updateCauses();
    this.emitRepeats();
  }

  takeRepeats(): Repeats | undefined {
    const { index: node, status, repeatCount: count } = this;
    this.repeatCount = 0;
    this.tree.events.repeatLog?.pendingNodes.delete(this);
    return count > 0 && isComplete(status) ? { node, status, count } : undefined;
  }

  /** Counts ticks that have returned the current status again, and were not committed. */
  addRepeats(count: number): void {
    this.repeatCount += count;
  }

  /**
   * Makes the next tick return the result of `getResult`, by default the current status, without ticking the behaviour.
   *
   * @param isCommitted whether that result has been committed already
   */
  replaceNextTick(isCommitted: boolean, getResult?: () => Status): void {
    const { runTick, lastVisit } = this;
    this.runTick = () => {
      this.runTick = runTick;
      if (isCommitted) this.lastVisit = lastVisit;
      const status = getResult ? getResult() : this.status;
      if (isCommitted) this.skipNextCommit();
      return status;
    };
  }

  /** A loop calls this when it starts an item, so that a descendant's repeated FAILURE is reported with that item. */
  invalidateDescendantFailures(): void {
    for (const child of this.children) {
      if (child.status === 'FAILURE' && child.origin.failure) child.steadyStatus = NOT_STEADY;
      child.invalidateDescendantFailures();
    }
  }

  /** Returns the current item of each enclosing loop, outermost first, or undefined outside a loop. */
  protected abstract getLoopItems(): readonly string[] | undefined;

  /** Returns the reason for a FAILURE that was returned without `fail`, or undefined if the children caused it. */
  protected abstract explainFailure(): Failure | undefined;

  /** Whether a tick that returns the current status would only be counted. */
  protected get isSteady(): boolean {
    return this.steadyStatus === this.status;
  }

  /** Records the result of a tick, and returns it. */
  protected commitStatus(status: Status): Status {
    if (status === this.steadyStatus) this.repeatCount++;
    else this.commitChange(status);
    return status;
  }

  /** Makes the next `commitStatus` do nothing, because the current tick has committed its status already. */
  protected skipNextCommit(): void {
    this.steadyStatus = ALREADY_COMMITTED;
  }

  /** Sets the status and emits the transition. */
  protected setStatus(status: Status, origin = NO_ORIGIN): void {
    const previousStatus = this.status;
    this.tree.reportChange();
    this.emitRepeats();
    this.status = status;
    this.running = status === 'RUNNING';
    this.updateSteadyStatus();
    this.statusVisit = this.lastVisit;
    if (status === 'FAILURE') this.origin = origin;
    this.tree.events.emitTransition(this.index, previousStatus, status, origin);
  }

  protected saveStatus(): StatusData {
    const { status } = this;
    if (status === 'RUNNING') {
      const failedChildren = this.findFailedChildren(this.statusVisit);
      return failedChildren.length > 0 ? { status, failedChildren } : { status };
    }
    if (status !== 'FAILURE') return { status };
    this.updateCauses();
    const { failure, causes } = this.origin;
    return {
      status,
      ...(failure ? { failure } : { causes }),
      ...(this.isFailureExplicit && { isFailureExplicit: true }),
    };
  }

  /** Emits the events that lead from the current status to `data`. The children must have been restored already. */
  protected restoreStatus({ status, failure, causes, isFailureExplicit, failedChildren }: StatusData): void {
    this.isFailureExplicit = isFailureExplicit ?? false;
    this.pendingFailure = undefined;
    if (status !== this.status) this.setStatus(status, { failure, causes });
    else if (status === 'FAILURE') this.setOrigin({ failure, causes });
    this.steadyStatus = NOT_STEADY;
    this.statusVisit = this.lastVisit = ++this.tree.visitCount;
    if (!failedChildren) return;
    const indices = new Set(failedChildren);
    for (const child of this.children) {
      if (indices.has(child.index)) child.statusVisit = child.lastVisit = ++this.tree.visitCount;
    }
  }

  /** The slow path of `commitStatus`. */
  private commitChange(status: Status): void {
    if (this.steadyStatus === ALREADY_COMMITTED) return this.updateSteadyStatus();
    // A plug-in in JavaScript can return any value.
    if (status !== 'RUNNING' && status !== 'SUCCESS' && status !== 'FAILURE' && status !== 'SKIPPED')
      throw new Error(`expected tick() to return a Status other than IDLE, found ${formatValue(status)}`);
    if (status === 'FAILURE') return this.commitFailure();
    this.pendingFailure = undefined;
    this.isFailureExplicit = false;
    if (status === this.status) this.countRepeat();
    else this.setStatus(status);
  }

  private commitFailure(): void {
    const { pendingFailure } = this;
    const isRepeat = this.status === 'FAILURE';
    const origin =
      isRepeat && !pendingFailure && this.isOriginReusable() ? this.origin : this.findOrigin(pendingFailure);
    this.pendingFailure = undefined;
    this.isFailureExplicit = pendingFailure !== undefined;
    if (!isRepeat) return this.setStatus('FAILURE', origin);
    this.setOrigin(origin);
    this.countRepeat();
  }

  private countRepeat(): void {
    this.repeatCount++;
    this.updateSteadyStatus();
    const { repeatLog } = this.tree.events;
    if (repeatLog === undefined || !isComplete(this.status)) return;
    repeatLog.pendingNodes.add(this);
    // A SteadyTick would count this node's results only after the tick's events.
    this.tree.reportChange();
  }

  private isOriginReusable(): boolean {
    const { failure } = this.origin;
    return !this.isFailureExplicit && (!failure || areLoopItemsEqual(failure.loopItems, this.getLoopItems()));
  }

  private findOrigin(explicitFailure: Failure | undefined): FailureOrigin {
    const failure =
      explicitFailure ?? this.explainFailure() ?? (this.children.length === 0 ? DEFAULT_LEAF_FAILURE : undefined);
    if (!failure) return this.findCauses(this.status === 'RUNNING' ? this.statusVisit : this.lastVisit);
    const loopItems = this.getLoopItems();
    // A copy stays in V8's young generation. A literal would not, because the first origins of a tree are long-lived.
    if (loopItems) return { ...NO_ORIGIN, failure: { ...failure, loopItems } };
    return failure === this.origin.failure ? this.origin : { ...NO_ORIGIN, failure };
  }

  private updateSteadyStatus(): void {
    const isLogged = this.tree.events.repeatLog !== undefined && isComplete(this.status);
    // After an explicit failure, the next FAILURE has a different reason if it is returned without `fail`.
    this.steadyStatus = this.status === 'IDLE' || this.isFailureExplicit || isLogged ? NOT_STEADY : this.status;
  }

  private findCauses(startVisit: number): FailureOrigin {
    // A node such as RunOnce returns a child's earlier FAILURE without ticking that child.
    const afterVisit = this.children.some((child) => child.hasFailedSince(startVisit)) ? startVisit : -1;
    const { causes } = this.origin;
    let causeCount = 0;
    let isUnchanged = true;
    this.statusVisit = this.lastVisit;
    for (let child = this.children[0]; child !== undefined; child = child.nextSibling) {
      if (!child.hasFailedSince(afterVisit)) continue;
      child.updateCauses();
      isUnchanged &&= causes?.[causeCount++] === child.index;
    }
    if (isUnchanged && causeCount === causes?.length) return this.origin;
    return { failure: undefined, causes: this.findFailedChildren(afterVisit) };
  }

  private hasFailedSince(visit: number): boolean {
    return this.status === 'FAILURE' && this.lastVisit > visit;
  }

  /** Returns their indices. */
  private findFailedChildren(afterVisit: number): number[] {
    return this.children.filter((child) => child.hasFailedSince(afterVisit)).map(({ index }) => index);
  }

  /**
   * A repeated FAILURE can have different causes although no status changes, as when a Switch selects another child
   * that has failed before. Checking that in every tick would slow a steady tree, so it is checked when it is read.
   */
  private updateCauses(): void {
    if (this.statusVisit !== this.lastVisit && this.status === 'FAILURE' && this.origin.causes)
      this.setOrigin(this.findCauses(this.lastVisit));
  }

  private setOrigin(origin: FailureOrigin): void {
    if (origin === this.origin || isSameOrigin(origin, this.origin)) return;
    this.tree.reportChange();
    this.emitRepeats();
    this.origin = origin;
    this.tree.events.emitFailure(this.index, origin);
  }

  private emitRepeats(): void {
    if (this.repeatCount === 0) return;
    // The node stays in the repeat log until the earlier writes have been emitted.
    this.tree.events.flushWrites();
    const repeats = this.takeRepeats();
    if (repeats) this.tree.events.emitRepeat(repeats);
  }
}
