import type { EndEvent, FailureEvent, RepeatEvent, TransitionEvent, TreeEvent } from '../core/events.ts';
import type { Failure } from '../core/failure.ts';
import type { Outline } from '../core/outline.ts';
import { isComplete, Status } from '../core/status.ts';
import { OutlineIndex } from './outline-index.ts';

/** A node's current status and its totals since the start of the run. */
export interface NodeState {
  status: Status;
  /** The time of the transition to `status`. */
  transitionTimeMs: number;
  /** Set while `status` is a FAILURE that originates at this node. */
  failure?: Failure;
  /** The indices of the children that caused the current FAILURE, if it does not originate at this node. */
  causes?: readonly number[];
  /** The latest value of `failure`. It is retained when `status` changes. */
  lastFailure?: Failure;
  lastFailureTimeMs: number;
  successCount: number;
  failureCount: number;
  haltCount: number;
  /** The total RUNNING time of the executions that ended in SUCCESS or FAILURE. */
  runningDurationMs: number;
  /** The total RUNNING time of the executions that were halted. */
  haltedDurationMs: number;
}

export interface NodeFailure extends Failure {
  readonly nodeIndex: number;
}

/** The contents of a RunState as plain data. */
export interface RunStateSnapshot {
  /** Pairs of node index and state, for the nodes that have been ticked. */
  readonly nodes: readonly (readonly [number, NodeState])[];
  readonly blackboard: readonly (readonly [string, unknown])[];
  readonly startTimeMs?: number;
  readonly latestTimeMs: number;
  readonly lastFailureIndex?: number;
  readonly pauseReason?: string;
  readonly endEvent?: EndEvent;
}

const INITIAL_NODE_STATE: Readonly<NodeState> = {
  status: Status.IDLE,
  transitionTimeMs: 0,
  failure: undefined,
  causes: undefined,
  lastFailure: undefined,
  lastFailureTimeMs: 0,
  successCount: 0,
  failureCount: 0,
  haltCount: 0,
  runningDurationMs: 0,
  haltedDurationMs: 0,
};
const EMPTY_SNAPSHOT: RunStateSnapshot = { nodes: [], blackboard: [], latestTimeMs: 0 };

/** The reducer of a run's events. `applyEvent` takes constant time. */
export class RunState {
  readonly outline: Outline;
  readonly outlineIndex: OutlineIndex;
  readonly blackboard: Map<string, unknown>;
  /** The time of the first event. */
  startTimeMs: number | undefined;
  /** The time of the latest event, or of a recording's later heartbeat. */
  latestTimeMs = 0;
  endEvent: EndEvent | undefined;
  /** The node at which the latest failure originated. */
  private lastFailureIndex: number | undefined;
  /** The reason of the latest `pause` event. */
  private latestPauseReason: string | undefined;
  private readonly nodeStates: (NodeState | undefined)[];
  /** By node index: 1 while the node is RUNNING. */
  private readonly runningFlags: Uint8Array;

  constructor(outline: Outline, snapshot = EMPTY_SNAPSHOT) {
    this.outline = outline;
    this.outlineIndex = new OutlineIndex(outline);
    this.blackboard = new Map(snapshot.blackboard);
    this.startTimeMs = snapshot.startTimeMs;
    this.latestTimeMs = snapshot.latestTimeMs;
    this.lastFailureIndex = snapshot.lastFailureIndex;
    this.runningFlags = new Uint8Array(outline.nodes.length);
    this.latestPauseReason = snapshot.pauseReason;
    this.endEvent = snapshot.endEvent;
    this.nodeStates = new Array<NodeState | undefined>(outline.nodes.length);
    for (const [index, nodeState] of snapshot.nodes) {
      this.nodeStates[index] = { ...nodeState };
      if (nodeState.status === Status.RUNNING) this.runningFlags[index] = 1;
    }
  }

  applyEvent(event: TreeEvent): void {
    this.startTimeMs ??= event.time;
    this.latestTimeMs = event.time;
    if (event.type === 'transition') this.applyTransition(event);
    else if (event.type === 'failure') this.applyFailureOrigin(this.getMutableNodeState(event.node), event);
    else if (event.type === 'repeat') this.applyRepeat(event);
    else if (event.type === 'pause') this.latestPauseReason = event.reason;
    else if (event.type === 'end') this.endEvent = event;
    else if (event.type === 'intervention') return;
    else if (event.value === undefined) this.blackboard.delete(event.key);
    else this.blackboard.set(event.key, event.value);
  }

  getNodeState(index: number): Readonly<NodeState> {
    return this.nodeStates[index] ?? INITIAL_NODE_STATE;
  }

  /** RUNNING until the `end` event. */
  get status(): Status {
    return this.endEvent?.status ?? Status.RUNNING;
  }

  get lastFailure(): NodeFailure | undefined {
    const nodeIndex = this.lastFailureIndex;
    return nodeIndex === undefined
      ? undefined
      : { ...(this.getNodeState(nodeIndex).lastFailure as Failure), nodeIndex };
  }

  /** Defined while the run is paused. */
  get pauseReason(): string | undefined {
    return this.endEvent ? undefined : this.latestPauseReason;
  }

  /** Returns the duration from the first event to `timeMs`. */
  getElapsedMs(timeMs = this.latestTimeMs): number {
    return Math.max(0, timeMs - (this.startTimeMs ?? timeMs));
  }

  /** In document order. */
  getRunningLeafIndices(): number[] {
    const { runningFlags } = this;
    const indices: number[] = [];
    for (let index = runningFlags.indexOf(1); index >= 0; index = runningFlags.indexOf(1, index + 1))
      if (this.outlineIndex.isLeaf(index)) indices.push(index);
    return indices;
  }

  getRunningLeafNames(): string[] {
    return this.getRunningLeafIndices().map((index) => this.outlineIndex.getNode(index).name);
  }

  /** Returns the nodes to scroll to: the first `maxCount` running leaves, or in a failed run the node of `lastFailure`. */
  getFocusIndices(maxCount: number): number[] {
    if (this.status === Status.FAILURE && this.lastFailure) return [this.lastFailure.nodeIndex];
    return this.getRunningLeafIndices().slice(0, maxCount);
  }

  getSnapshot(): RunStateSnapshot {
    const nodes = Array.from(this.generateNodeSnapshots());
    return { ...this.getSnapshotHeader(), nodes, blackboard: [...this.blackboard] };
  }

  /** Returns the fields of a snapshot whose size is constant. */
  getSnapshotHeader(): Omit<RunStateSnapshot, 'nodes' | 'blackboard'> {
    const { startTimeMs, latestTimeMs, lastFailureIndex, pauseReason, endEvent } = this;
    return { startTimeMs, latestTimeMs, lastFailureIndex, pauseReason, endEvent };
  }

  /** Yields the `nodes` of a snapshot. */
  *generateNodeSnapshots(): Generator<[number, NodeState], void> {
    for (const [index, nodeState] of this.nodeStates.entries()) if (nodeState) yield [index, { ...nodeState }];
  }

  private applyTransition(event: TransitionEvent): void {
    const { node: index, to: status, time: timeMs } = event;
    const nodeState = this.getMutableNodeState(index);
    const { status: previousStatus, transitionTimeMs } = nodeState;
    if (previousStatus === 'RUNNING' && timeMs > transitionTimeMs) {
      if (status === 'IDLE') nodeState.haltedDurationMs += timeMs - transitionTimeMs;
      else if (isComplete(status)) nodeState.runningDurationMs += timeMs - transitionTimeMs;
    }
    if (status === 'SUCCESS') nodeState.successCount++;
    else if (status === 'FAILURE') nodeState.failureCount++;
    else if (status === 'IDLE' && previousStatus === 'RUNNING') nodeState.haltCount++;
    nodeState.status = status;
    nodeState.transitionTimeMs = timeMs;
    this.runningFlags[index] = status === 'RUNNING' ? 1 : 0;
    if (status === 'FAILURE' || previousStatus === 'FAILURE') this.applyFailureOrigin(nodeState, event);
  }

  private applyFailureOrigin(
    nodeState: NodeState,
    { node, time: timeMs, failure, causes }: TransitionEvent | FailureEvent,
  ): void {
    nodeState.failure = failure;
    nodeState.causes = causes;
    if (!failure) return;
    nodeState.lastFailure = failure;
    nodeState.lastFailureTimeMs = timeMs;
    this.lastFailureIndex = node;
  }

  private applyRepeat({ node: index, status, count }: RepeatEvent): void {
    const nodeState = this.getMutableNodeState(index);
    if (status === 'SUCCESS') nodeState.successCount += count;
    else nodeState.failureCount += count;
  }

  private getMutableNodeState(index: number): NodeState {
    return (this.nodeStates[index] ??= { ...INITIAL_NODE_STATE });
  }
}
