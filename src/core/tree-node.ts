import { getErrorMessage } from '../util/errors.ts';
import type { Behaviour, NodeConditions, TickHooks } from './behaviour.ts';
import type { Blackboard } from './blackboard.ts';
import { FatalFailure, type Failure } from './failure.ts';
import { StateRecord, type Restorable } from './node-state.ts';
import type { NodeInfo } from './outline.ts';
import { StatusTracker, type StatusData } from './status-tracker.ts';
import { isComplete, type Status } from './status.ts';
import type { TreeContext } from './tree-context.ts';

/** An exception in a node. The message starts with the node's source location and path. */
export class TickError extends Error {
  readonly node: TreeNode;

  constructor(node: TreeNode, cause: unknown) {
    const { file, line, column } = node.info.location;
    super(`${file}:${line}:${column} ${node.path}: ${getErrorMessage(cause)}`, { cause });
    this.node = node;
  }
}

/** The stage of the tick pipeline that determined a node's status. */
type StatusSource = 'precondition' | 'hook' | 'behaviour';

export interface NodeSnapshot extends StatusData {
  /** Omitted if the behaviour determined the status. */
  readonly statusSource?: StatusSource;
  /** One item for each part of the node's state. Omitted if it has none. */
  readonly state?: readonly unknown[];
}

/**
 * A copy of a behaviour's optional functions. The behaviour itself is not retained: V8 allocates long-lived object
 * literals in its old generation, where they would retain every finished tree until a full garbage collection.
 */
class BehaviourCallbacks {
  readonly halt: Behaviour['halt'];
  readonly reset: Behaviour['reset'];
  readonly canSuspend: Behaviour['canSuspend'];
  readonly explainFailure: Behaviour['explainFailure'];
  readonly describeItem: Behaviour['describeItem'];

  constructor({ halt, reset, canSuspend, explainFailure, describeItem }: Partial<Behaviour>) {
    this.halt = halt;
    this.reset = reset;
    this.canSuspend = canSuspend;
    this.explainFailure = explainFailure;
    this.describeItem = describeItem;
  }
}

/** The stages around a node's behaviour. Most nodes have none, and a smaller node makes a large tree tick faster. */
class Pipeline {
  tickBehaviour: Behaviour['tick'];
  conditions: NodeConditions | undefined = undefined;
  hooks: TickHooks | undefined = undefined;
  /** If set, the node is added to it whenever it is ticked or reset. */
  activeNodes: Set<TreeNode> | undefined = undefined;
  statusSource: StatusSource = 'behaviour';
  /** The node's status is RUNNING but the behaviour is not, because a hook or a restore set the status. */
  isStartPending = false;

  constructor(tickBehaviour: Behaviour['tick']) {
    this.tickBehaviour = tickBehaviour;
  }
}

const NO_CALLBACKS = new BehaviourCallbacks({});
const NO_CHILDREN: readonly TreeNode[] = [];
const NO_STATE: readonly Restorable[] = [];

/**
 * A node of a built tree. All node types share this class and differ only in their behaviour's closures, which keeps
 * every property access in a tick monomorphic.
 */
export class TreeNode extends StatusTracker {
  children = NO_CHILDREN;
  readonly info: NodeInfo;
  readonly parent: TreeNode | undefined;
  readonly blackboard: Blackboard;
  /** Initially the trait of the node's type. A plug-in's node sets it according to whether it can save its state. */
  restartsOnRestore: boolean;
  private callbacks = NO_CALLBACKS;
  private isPure = false;
  /** Undefined while every stage except the behaviour is empty. `runTick` is then the behaviour's `tick`. */
  private pipeline: Pipeline | undefined = undefined;
  /** Only `addStatePart` assigns it. */
  stateParts = NO_STATE;

  constructor(tree: TreeContext, index: number, info: NodeInfo, parent: TreeNode | undefined, blackboard: Blackboard) {
    super(tree, index);
    this.info = info;
    this.parent = parent;
    this.blackboard = blackboard;
    this.restartsOnRestore = info.type?.restartsOnRestore ?? false;
  }

  get path(): string {
    return this.parent ? `${this.parent.path}/${this.info.name}` : this.info.name;
  }

  setChildren(children: readonly TreeNode[]): void {
    this.children = children;
    children.forEach((child, index) => (child.nextSibling = children[index + 1]));
  }

  child(index = 0): TreeNode {
    const child = this.children[index];
    if (!child) throw new Error(`${this.info.id} has no child at index ${index}`);
    return child;
  }

  setBehaviour(behaviour: Behaviour): void {
    if (this.pipeline) this.pipeline.tickBehaviour = behaviour.tick;
    else this.runTick = behaviour.tick;
    this.isPure = behaviour.isPure === true;
    if (behaviour.halt || behaviour.reset || behaviour.explainFailure || behaviour.describeItem)
      this.callbacks = new BehaviourCallbacks(behaviour);
  }

  setConditions(conditions: NodeConditions): void {
    this.enablePipeline().conditions = conditions;
  }

  /** Replaces the node's hooks; undefined removes them. */
  setHooks(hooks: TickHooks | undefined): void {
    this.enablePipeline().hooks = hooks;
  }

  /** Adds the node to `activeNodes` whenever its snapshot may change without an event. */
  trackActivity(activeNodes: Set<TreeNode>): void {
    if (this.pipeline || this.stateParts.length > 0) this.enablePipeline().activeNodes = activeNodes;
  }

  /** Includes `part` in snapshots of this node. Call it only while the node is being built. */
  addStatePart<Part extends Restorable>(part: Part): Part {
    this.stateParts = this.stateParts.toSpliced(this.stateParts.length, 0, part);
    return part;
  }

  /** Includes the fields of `state` in snapshots of this node, under the rules of StateRecord. */
  addState<State extends object>(state: State): State {
    this.addStatePart(new StateRecord(state));
    return state;
  }

  tick(): Status {
    this.lastVisit = ++this.tree.visitCount;
    try {
      // V8 can inline the direct call.
      return this.commitStatus(this.runTick === this.tickPipeline ? this.tickPipeline() : this.runTick());
    } catch (error) {
      throw this.wrapError(error);
    }
  }

  /** Whether a SteadyTick can omit this node. A parent resets its SKIPPED children in every tick. */
  canBeOmitted(): boolean {
    return this.isPure && !this.pipeline && this.children.every(({ status }) => status !== 'SKIPPED');
  }

  /** Returns the behaviour's `tick`, if this is a leaf whose tick otherwise only counts a repeated status. */
  getUncommittedTick(): Behaviour['tick'] | undefined {
    return this.children.length === 0 && !this.pipeline && this.isSteady ? this.runTick : undefined;
  }

  /** Stops the node if it is RUNNING. An exception does not prevent other nodes from stopping: the tree throws it later. */
  halt(): void {
    if (this.status === 'RUNNING') {
      this.runDeferringErrors(this.pipeline?.hooks?.onHalt);
      this.stopBehaviour();
      this.setStatus('IDLE');
      this.runDeferringErrors(this.pipeline?.conditions?.runAfterHalt);
    } else if (this.status === 'SKIPPED' && this.pipeline?.statusSource !== 'precondition') {
      this.haltChildren();
      this.reset();
    }
  }

  haltChildren(): void {
    for (const child of this.children) child.halt();
  }

  reset(): void {
    this.pipeline?.activeNodes?.add(this);
    this.runDeferringErrors(this.callbacks.reset);
  }

  /** Stops the work of a RUNNING leaf that cannot continue after a pause. Its next tick starts it again. */
  interrupt(): void {
    if (!this.restartsOnRestore || this.pipeline?.isStartPending || this.callbacks.canSuspend?.()) return;
    this.discardUnsavedWork();
    this.enablePipeline().isStartPending = true;
  }

  getSnapshot(): NodeSnapshot {
    const { stateParts } = this;
    const statusSource = this.pipeline?.statusSource ?? 'behaviour';
    return {
      ...this.saveStatus(),
      ...(statusSource !== 'behaviour' && { statusSource }),
      ...(stateParts.length > 0 && { state: stateParts.map((part) => part.save()) }),
    };
  }

  /** Stops the work that a snapshot cannot hold. It precedes a restore, because a behaviour's halt may write entries. */
  discardUnsavedWork(): void {
    if (!this.restartsOnRestore) return;
    if (this.running && !this.pipeline?.isStartPending) this.runDeferringErrors(this.callbacks.halt);
    this.reset();
  }

  /** The blackboard and the node's children must have been restored already. */
  restoreSnapshot(snapshot: NodeSnapshot): void {
    const { statusSource = 'behaviour', state = [] } = snapshot;
    this.stateParts.forEach((part, index) => part.restore(state[index]));
    this.restoreStatus(snapshot);
    const isStartPending = this.running && (statusSource === 'hook' || this.restartsOnRestore);
    if (this.pipeline || isStartPending || statusSource !== 'behaviour')
      Object.assign(this.enablePipeline(), { statusSource, isStartPending });
  }

  getLoopItems(): string[] | undefined {
    let loopItems: string[] | undefined;
    for (let ancestor = this.parent; ancestor; ancestor = ancestor.parent) {
      const { describeItem } = ancestor.callbacks;
      if (describeItem) (loopItems ??= []).unshift(describeItem());
    }
    return loopItems;
  }

  protected explainFailure(): Failure | undefined {
    const { pipeline } = this;
    if (pipeline?.statusSource === 'hook') return { reason: 'false', message: 'returned FAILURE' };
    return pipeline?.statusSource === 'precondition'
      ? pipeline.conditions?.explainPrecondition()
      : this.callbacks.explainFailure?.();
  }

  private enablePipeline(): Pipeline {
    if (this.pipeline) return this.pipeline;
    this.tree.reportChange();
    this.pipeline = new Pipeline(this.runTick);
    this.runTick = this.tickPipeline;
    return this.pipeline;
  }

  /** The stages, in order: precondition, before-hook, behaviour, postcondition, after-hook. */
  private tickPipeline(): Status {
    const pipeline = this.pipeline as Pipeline;
    const { conditions, hooks } = pipeline;
    pipeline.activeNodes?.add(this);
    const status =
      this.applyOverride(pipeline, 'precondition', conditions?.checkPrecondition()) ??
      this.applyOverride(pipeline, 'hook', hooks?.beforeTick?.()) ??
      this.resumeOrStartBehaviour(pipeline);
    const hasPostcondition = conditions?.runPostcondition !== undefined && isComplete(status);
    if (!hasPostcondition && hooks?.afterTick === undefined) return status;
    // The status is committed first, so a completed node is not also halted if its postcondition throws.
    this.commitStatus(status);
    if (hasPostcondition) conditions.runPostcondition?.(status);
    const replacement = hooks?.afterTick?.(status) ?? status;
    if (replacement === status) this.skipNextCommit();
    else this.applyOverride(pipeline, 'hook', replacement);
    return replacement;
  }

  /** Lets `status`, if defined, replace the behaviour's. A behaviour that the node no longer ticks is stopped. */
  private applyOverride(pipeline: Pipeline, source: StatusSource, status: Status | undefined): Status | undefined {
    if (status === undefined) return undefined;
    if (this.running && !pipeline.isStartPending) this.stopBehaviour();
    pipeline.statusSource = source;
    pipeline.isStartPending = status === 'RUNNING';
    return status;
  }

  private resumeOrStartBehaviour(pipeline: Pipeline): Status {
    pipeline.statusSource = 'behaviour';
    if (!pipeline.isStartPending) return pipeline.tickBehaviour();
    pipeline.isStartPending = false;
    // A control node that starts again may select another child than the one that was restored as RUNNING.
    if (this.children.length > 1) this.haltChildren();
    this.running = false;
    try {
      return pipeline.tickBehaviour();
    } finally {
      this.running = this.status === 'RUNNING';
    }
  }

  private stopBehaviour(): void {
    if (this.pipeline?.isStartPending) this.pipeline.isStartPending = false;
    else this.runDeferringErrors(this.callbacks.halt);
    this.haltChildren();
    this.reset();
  }

  private wrapError(error: unknown): TickError {
    if (error instanceof TickError) return error;
    if (error instanceof FatalFailure) {
      this.halt();
      this.commitStatus(this.fail(error.failure));
    }
    return new TickError(this, error);
  }

  private runDeferringErrors(callback: (() => void) | undefined): void {
    try {
      callback?.();
    } catch (error) {
      this.tree.deferError(error instanceof TickError ? error : new TickError(this, error));
    }
  }
}
