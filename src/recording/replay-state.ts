import type { TreeEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { FailureReport, type FailureReportSnapshot } from '../reporting/failure-report.ts';
import { MonotonicTime, type MonotonicTimeSnapshot } from '../reporting/monotonic-time.ts';
import { formatValuePreview, MAX_PREVIEW_LENGTH } from '../reporting/value-preview.ts';

/** The part of a ReplayState that its `report` does not contain. */
export interface ReplayPosition {
  readonly eventCount: number;
  readonly time: MonotonicTimeSnapshot;
  readonly hasLongValues: boolean;
}

/** The state of a recorded run as the viewer displays it: with monotonic times, and previews of long values. */
export class ReplayState {
  readonly report: FailureReport;
  eventCount: number;
  /** True once a value has been longer than its preview. */
  hasLongValues: boolean;
  /** The latest time at which the executor is known to have been running. */
  endTimeMs = 0;
  private readonly monotonicTime: MonotonicTime;

  constructor(outline: Outline, position?: ReplayPosition, snapshot?: FailureReportSnapshot) {
    this.report = new FailureReport(outline, undefined, snapshot);
    this.eventCount = position?.eventCount ?? 0;
    this.hasLongValues = position?.hasLongValues ?? false;
    this.monotonicTime = new MonotonicTime(position?.time);
    if (position) this.advanceTime(position.time.previousTimeMs);
  }

  /** Returns the event that the viewer displays for `recordedEvent`. */
  applyEvent(recordedEvent: TreeEvent): TreeEvent {
    this.advanceTime(recordedEvent.time);
    let event = recordedEvent.time === this.endTimeMs ? recordedEvent : { ...recordedEvent, time: this.endTimeMs };
    if (event.type === 'write' && typeof event.value === 'string' && event.value.length > MAX_PREVIEW_LENGTH) {
      this.hasLongValues = true;
      event = { ...event, value: formatValuePreview([event.value]) };
    }
    this.report.applyEvent(event);
    this.eventCount++;
    return event;
  }

  advanceTime(timeMs: number): void {
    this.endTimeMs = this.monotonicTime.convertTime(timeMs);
  }

  getPosition(): ReplayPosition {
    return { eventCount: this.eventCount, time: this.monotonicTime.getSnapshot(), hasLongValues: this.hasLongValues };
  }
}
