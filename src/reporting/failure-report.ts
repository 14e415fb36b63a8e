import type { TreeEvent } from '../core/events.ts';
import { areLoopItemsEqual } from '../core/failure.ts';
import type { Outline } from '../core/outline.ts';
import { Status } from '../core/status.ts';
import type { Logger } from '../util/logger.ts';
import { escapeControlCharacters, formatCount } from '../util/text.ts';
import { FailureGroups, type FailureGroup } from './failure-groups.ts';
import { FallbackLogger } from './fallback-logger.ts';
import {
  describeEnd,
  describeFailure,
  formatDuration,
  formatNodePath,
  formatNodeReference,
  formatSourceLocation,
  getFailureDetails,
  toFailureFields,
  type FailureFields,
} from './format.ts';
import { findRootCauses } from './root-causes.ts';
import { RunState, type RunStateSnapshot } from './run-state.ts';

/** A `bt_executor/msg/Failure`. The message definition documents the fields. */
export interface FailureEntry extends FailureFields {
  readonly path: string;
  readonly source: string;
  readonly count: number;
  readonly duration: number;
  readonly decisive: boolean;
  readonly has_other_items: boolean;
}

export interface FailureReportSnapshot extends RunStateSnapshot {
  readonly failureGroups: readonly FailureGroup[];
}

const MAX_ENTRY_COUNT = 200;
const MAX_PRINTED_ROOT_CAUSE_COUNT = 50;
const MAX_PRINTED_RECOVERED_COUNT = 10;

/** Lists the root causes of a run's failure, and the failures from which the run recovered. */
export class FailureReport {
  /** The run's only RunState. `applyEvent` updates it. */
  readonly state: RunState;
  readonly groups: FailureGroups;
  private readonly fallbackLogger: FallbackLogger | undefined;

  /** @param log receives a warning when all children of a Fallback have failed */
  constructor(outline: Outline, log?: Logger, snapshot?: FailureReportSnapshot) {
    this.state = new RunState(outline, snapshot);
    this.groups = new FailureGroups(this.state, snapshot?.failureGroups);
    this.fallbackLogger = log && new FallbackLogger(this.state, log);
  }

  applyEvent(event: TreeEvent): void {
    this.groups.applyEvent(event);
    this.state.applyEvent(event);
    if (event.type === 'transition') this.fallbackLogger?.handleTransition(event);
  }

  /** Extends the run's duration without an event. */
  advanceTime(timeMs: number): void {
    this.state.latestTimeMs = timeMs;
  }

  /** Ordered by first occurrence. Above `MAX_ENTRY_COUNT`, root causes have priority, then the latest failures. */
  getEntries(): FailureEntry[] {
    const { outline, outlineIndex } = this.state;
    const { rootCauses, recoveredGroups } = this.partitionGroups();
    const listedRootCauses = new Set(rootCauses.slice(0, MAX_ENTRY_COUNT));
    const listedRecovered = selectLatest(recoveredGroups, MAX_ENTRY_COUNT - listedRootCauses.size);
    return sortByFirstOccurrence([...listedRootCauses, ...listedRecovered]).map((group) => {
      // A spread between other properties is several times slower.
      const { reason, message, error_code, request, loop_items } = toFailureFields(group.latestFailure);
      return {
        path: formatNodePath(outline, group.nodeIndex),
        source: escapeControlCharacters(formatSourceLocation(outlineIndex.getNode(group.nodeIndex))),
        reason,
        message,
        error_code,
        request,
        loop_items,
        count: Math.max(1, group.failureCount),
        duration: group.totalDurationMs / 1000,
        decisive: listedRootCauses.has(group),
        has_other_items: group.hasOtherItems,
      };
    });
  }

  /** Returns an empty string if no node has failed. */
  formatFailures(): string {
    const { rootCauses, recoveredGroups } = this.partitionGroups();
    const printedRecovered = sortByFirstOccurrence(selectLatest(recoveredGroups, MAX_PRINTED_RECOVERED_COUNT));
    return [
      ...this.formatSection('What ended the run', rootCauses.slice(0, MAX_PRINTED_ROOT_CAUSE_COUNT), rootCauses.length),
      ...this.formatSection('Failures that did not end the run', printedRecovered, recoveredGroups.length),
    ].join('\n');
  }

  /** Returns the outcome line, if the run has ended, followed by `formatFailures()`. */
  formatOutcomeAndFailures(): string {
    const { outline, endEvent } = this.state;
    const outcome = endEvent && escapeControlCharacters(describeEnd(outline.id, endEvent));
    return [outcome, this.formatFailures()].filter(Boolean).join('\n');
  }

  private partitionGroups(): { rootCauses: FailureGroup[]; recoveredGroups: FailureGroup[] } {
    const isRootCause = this.createRootCausePredicate();
    const groups = sortByFirstOccurrence(this.groups.getGroups());
    return { rootCauses: groups.filter(isRootCause), recoveredGroups: groups.filter((group) => !isRootCause(group)) };
  }

  private createRootCausePredicate(): (group: FailureGroup) => boolean {
    const { state } = this;
    if (state.endEvent && state.endEvent.status !== Status.FAILURE) return () => false;
    // If a FatalFailure stopped the run, it is the latest failure, and the error message includes its message.
    const errorMessage = state.endEvent?.message;
    if (errorMessage !== undefined)
      return (group) => this.groups.containsLatestFailure(group) && errorMessage.includes(group.latestFailure.message);
    const rootCauseIndices = new Set(findRootCauses(state, 0));
    return ({ nodeIndex, successCount, latestFailure }) => {
      const nodeState = state.getNodeState(nodeIndex);
      return (
        rootCauseIndices.has(nodeIndex) &&
        successCount === nodeState.successCount &&
        areLoopItemsEqual(latestFailure.loopItems, nodeState.failure?.loopItems)
      );
    };
  }

  private formatSection(title: string, groups: readonly FailureGroup[], totalCount: number): string[] {
    if (totalCount === 0) return [];
    const lines = groups.flatMap(
      ({ nodeIndex, latestFailure, failureCount, totalDurationMs, hasOtherItems }, index) => {
        const label = `${index + 1}.`.padStart(4);
        const durationText = formatDuration(totalDurationMs);
        const totals = failureCount > 1 ? `${failureCount} times, ${durationText} in all` : durationText;
        return [
          `${label} ${formatNodeReference(this.state.outline, nodeIndex)}, ${totals}${hasOtherItems ? ', for several loop items; the latest:' : ''}`,
          `     ${describeFailure(latestFailure)}`,
          ...getFailureDetails(latestFailure).map(([name, text]) => `     ${name}: ${text}`),
        ];
      },
    );
    const omittedCount = totalCount - groups.length;
    return [`${title}:`, ...lines, ...(omittedCount > 0 ? [`     and ${formatCount(omittedCount, 'other')}`] : [])];
  }
}

function sortByFirstOccurrence(groups: readonly FailureGroup[]): FailureGroup[] {
  return groups.toSorted((left, right) => left.firstOrdinal - right.firstOrdinal);
}

function selectLatest(groups: readonly FailureGroup[], maxCount: number): FailureGroup[] {
  return groups.toSorted((left, right) => right.latestOrdinal - left.latestOrdinal).slice(0, maxCount);
}
