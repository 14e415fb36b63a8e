import { randomBytes } from 'node:crypto';
import type { TreeEvent } from '../../core/events.ts';
import type { Outline } from '../../core/outline.ts';
import type { FailureReport } from '../../reporting/failure-report.ts';
import { MonotonicTime } from '../../reporting/monotonic-time.ts';
import { EventHistory } from '../history.ts';
import type { ViewerUpdate } from '../protocol.ts';

/** The maximum number of nodes or events in one update, which bounds its serialization time. */
const MAX_BATCH_SIZE = 250;

/** What a ViewerServer serves: a live run or a recording. */
export interface UpdateStream {
  /** Yields undefined while no update is pending. */
  generateUpdates(): Generator<ViewerUpdate | undefined, undefined>;
  /** Returns undefined if there is no segment at `index`, or if it cannot be read. */
  readSegment?(index: number): Uint8Array | undefined;
}

export function* generateNodeUpdates({ nodes }: Outline): Generator<ViewerUpdate, undefined> {
  for (let startIndex = 0; startIndex < nodes.length; startIndex += MAX_BATCH_SIZE) {
    yield { type: 'nodes', startIndex, nodes: nodes.slice(startIndex, startIndex + MAX_BATCH_SIZE) };
  }
}

/** The updates of one live run. All connections read one history, each at its own offset. */
export class RunUpdateStream implements UpdateStream {
  readonly monotonicTime = new MonotonicTime();
  /** Set by the `end` event. */
  reportText: string | undefined;
  private readonly runId = randomBytes(4).toString('hex');
  private readonly history: EventHistory;
  private readonly report: FailureReport;

  /** @param report the caller applies each event to it before calling `appendEvent` */
  constructor(report: FailureReport) {
    this.history = new EventHistory(report.state.outline);
    this.report = report;
  }

  /** The `value` of a `write` event must be a string. */
  appendEvent(event: TreeEvent): void {
    const time = this.monotonicTime.convertTime(event.time);
    this.history.appendEvent(time === event.time ? event : { ...event, time });
    if (event.type === 'end') this.reportText = this.report.formatOutcomeAndFailures();
  }

  /** If unsent events have been trimmed, it restarts with `start`. */
  *generateUpdates(): Generator<ViewerUpdate | undefined, undefined> {
    const { history, runId } = this;
    const { outline } = history.baseState;
    let offset = -1;
    while (offset < history.endOffset || this.reportText === undefined) {
      if (offset < history.startOffset) {
        yield* generateNodeUpdates(outline);
        offset = history.startOffset;
        const snapshot = history.baseState.getSnapshot();
        yield { type: 'start', runId, treeId: outline.id, startOffset: offset, snapshot };
      } else {
        const events = history.getEvents(offset, MAX_BATCH_SIZE);
        yield events.length > 0 ? { type: 'events', startOffset: offset, events } : undefined;
        offset += events.length;
      }
    }
    yield { type: 'report', text: this.reportText };
  }
}
