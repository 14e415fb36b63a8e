import type { FailureEvent, TransitionEvent, TreeEvent } from '../core/events.ts';
import { areLoopItemsEqual, type Failure } from '../core/failure.ts';
import type { RunState } from './run-state.ts';

/** The equivalent failures of one node. */
export interface FailureGroup {
  readonly nodeIndex: number;
  latestFailure: Failure;
  /** Whether an earlier failure of the group had other loop items than `latestFailure`. */
  hasOtherItems: boolean;
  /** It is 0 between a `failure` event and the `repeat` event that counts that result. */
  failureCount: number;
  totalDurationMs: number;
  /** The indices of the group's first and latest failure among all failures of the run. */
  readonly firstOrdinal: number;
  latestOrdinal: number;
  /** The node's `successCount` at the latest failure. If it is higher now, the node has recovered. */
  successCount: number;
}

/** Once a node has this many groups for the same loop items, those failures are grouped by `reason` only. */
const MAX_DETAILED_GROUP_COUNT = 4;
/** Once a node has this many groups in total, failures for different loop items are also grouped by `reason` only. */
const MAX_ITEM_GROUP_COUNT = 10;

/** Groups the failures of a run. Memory is proportional to the node count, and independent of the run's duration. */
export class FailureGroups {
  /** By node index. Each array is ordered by `latestOrdinal`. */
  private readonly groupsByNode: (FailureGroup[] | undefined)[];
  private nextOrdinal = 0;
  private readonly state: RunState;

  /** @param groups an earlier result of `getGroups`, for the same `state` */
  constructor(state: RunState, groups: readonly FailureGroup[] = []) {
    this.state = state;
    this.groupsByNode = new Array<FailureGroup[] | undefined>(state.outline.nodes.length);
    for (const group of groups) {
      (this.groupsByNode[group.nodeIndex] ??= []).push(group);
      this.nextOrdinal = Math.max(this.nextOrdinal, group.latestOrdinal + 1);
    }
  }

  /** Call it before `event` is applied to the run state. */
  applyEvent(event: TreeEvent): void {
    if (event.type === 'transition' || event.type === 'failure') {
      if (event.failure) this.addFailure(event, event.failure);
    } else if (event.type === 'repeat' && this.state.getNodeState(event.node).failure) {
      (this.groupsByNode[event.node]?.at(-1) as FailureGroup).failureCount += event.count;
    }
  }

  getGroups(): FailureGroup[] {
    const allGroups: FailureGroup[] = [];
    for (const groups of this.groupsByNode) if (groups) allGroups.push(...groups);
    return allGroups;
  }

  containsLatestFailure(group: FailureGroup): boolean {
    return group.latestOrdinal === this.nextOrdinal - 1;
  }

  private addFailure({ type, node: nodeIndex, time: timeMs }: TransitionEvent | FailureEvent, failure: Failure): void {
    const { status, transitionTimeMs, successCount } = this.state.getNodeState(nodeIndex);
    const groups = (this.groupsByNode[nodeIndex] ??= []);
    const latestGroup = groups.at(-1);
    const group =
      latestGroup && isRecurrence(latestGroup.latestFailure, failure)
        ? latestGroup
        : this.moveGroupToEnd(groups, nodeIndex, failure);
    group.latestFailure = failure;
    group.latestOrdinal = this.nextOrdinal++;
    group.successCount = successCount;
    if (type === 'transition') group.failureCount++;
    if (status === 'RUNNING') group.totalDurationMs += Math.max(0, timeMs - transitionTimeMs);
  }

  /** Returns the group to which `failure` belongs, which is created if necessary. */
  private moveGroupToEnd(groups: FailureGroup[], nodeIndex: number, failure: Failure): FailureGroup {
    const isCondition = this.state.outlineIndex.getNode(nodeIndex).kind === 'condition';
    const existingGroup = findGroup(groups, failure, isCondition);
    if (existingGroup) groups.splice(groups.indexOf(existingGroup), 1);
    const group = existingGroup ?? createGroup(nodeIndex, failure, this.nextOrdinal);
    group.hasOtherItems ||= !areLoopItemsEqual(group.latestFailure.loopItems, failure.loopItems);
    groups.push(group);
    return group;
  }
}

function isRecurrence(left: Failure, right: Failure): boolean {
  return left === right || (isEquivalent(left, right, false) && areLoopItemsEqual(left.loopItems, right.loopItems));
}

function createGroup(nodeIndex: number, failure: Failure, ordinal: number): FailureGroup {
  return {
    nodeIndex,
    latestFailure: failure,
    hasOtherItems: false,
    failureCount: 0,
    totalDurationMs: 0,
    firstOrdinal: ordinal,
    latestOrdinal: ordinal,
    successCount: 0,
  };
}

/** Returns the group of `groups` to which `failure` belongs, or undefined if it starts a new group. */
function findGroup(groups: readonly FailureGroup[], failure: Failure, isCondition: boolean): FailureGroup | undefined {
  // A condition that is false is part of the normal control flow, so it would otherwise add a group for every item.
  const mergesItems = groups.length >= MAX_ITEM_GROUP_COUNT || (isCondition && failure.reason === 'false');
  const itemGroups = groups.filter(({ latestFailure }) =>
    areLoopItemsEqual(latestFailure.loopItems, failure.loopItems),
  );
  const comparesReasonOnly = groups.length >= MAX_ITEM_GROUP_COUNT || itemGroups.length >= MAX_DETAILED_GROUP_COUNT;
  const isMatch = (group: FailureGroup): boolean => isEquivalent(group.latestFailure, failure, comparesReasonOnly);
  return (mergesItems ? groups : itemGroups).findLast(isMatch);
}

/** The message of a `false` failure contains the evaluated values, which vary, so it is not compared. */
function isEquivalent(left: Failure, right: Failure, comparesReasonOnly: boolean): boolean {
  if (left.reason !== right.reason) return false;
  return (
    comparesReasonOnly || (left.code === right.code && (left.reason === 'false' || left.message === right.message))
  );
}
