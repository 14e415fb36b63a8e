import type { EventFilter, EventMatch, IndexedRun, Moment } from '../indexed-run.ts';
import { isFailureEvent } from '../../reporting/segments.ts';
import { getElement, setLinkRows, type LinkRow } from './dom.ts';
import { describeEvent, formatRunTime } from './event-text.ts';

const MAX_MATCH_COUNT_PER_DIRECTION = 50;

interface EventPage {
  readonly run: IndexedRun;
  readonly filter: EventFilter;
  readonly endOffset: number;
  readonly matches: readonly EventMatch[];
  /** The offsets of the first and last match, if further matches can exist beyond them. */
  readonly firstOffset: number | undefined;
  readonly lastOffset: number | undefined;
}

/** Lists the matching events around the displayed moment. Selecting the first or last row loads the adjacent ones. */
export class EventList {
  private page: EventPage | undefined;
  private isLoading = false;
  private currentOffset: number | undefined;
  private readonly id: string;
  private readonly formatEvent: typeof describeEvent;
  private readonly onChange: () => void;

  constructor(id: string, onChange: () => void, formatEvent = describeEvent) {
    this.id = id;
    this.formatEvent = formatEvent;
    this.onChange = onChange;
  }

  /** @param filter a different object than in the previous call starts a new search */
  renderEvents(moment: Moment, filter: EventFilter): void {
    const { run, offset, state } = moment;
    const page = this.page?.run === run && this.page.filter === filter ? this.page : undefined;
    const { firstOffset = -1, lastOffset, endOffset, matches = [] } = page ?? {};
    const isComplete = lastOffset === undefined ? endOffset === run.endOffset : offset < lastOffset;
    if (!(isComplete && offset > firstOffset) && !this.isLoading) void this.loadPage(moment, filter);
    const currentOffset = matches.findLast((match) => match.offset <= offset)?.offset;
    const rows = matches.map(({ event, offset: eventOffset }): LinkRow => ({
      cells: [formatRunTime(state, event.time), this.formatEvent(state, event)],
      offset: eventOffset,
      nodeIndex: 'node' in event ? event.node : undefined,
      className: `${isFailureEvent(event) ? 'failure' : ''} ${eventOffset === currentOffset ? 'current' : ''}`,
    }));
    setLinkRows(this.id, rows);
    if (currentOffset !== this.currentOffset) this.scrollToCurrentRow();
    this.currentOffset = currentOffset;
  }

  private scrollToCurrentRow(): void {
    const list = getElement(this.id);
    const row = list.querySelector<HTMLElement>('.current');
    if (!row) return;
    const minScrollTop = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, minScrollTop));
  }

  private async loadPage({ run, offset }: Moment, filter: EventFilter): Promise<void> {
    const { endOffset } = run;
    // A segment that cannot be loaded has no rows. The header reports the lost connection.
    const findMatches = (startOffset: number, direction: 1 | -1): Promise<EventMatch[]> =>
      run.findEvents(filter, startOffset, direction, MAX_MATCH_COUNT_PER_DIRECTION).catch(() => []);
    this.isLoading = true;
    const earlier = await findMatches(offset + 1, -1);
    const later = await findMatches(offset, 1);
    const [firstOffset, lastOffset] = [earlier, later].map((list) => list[MAX_MATCH_COUNT_PER_DIRECTION - 1]?.offset);
    this.page = { run, filter, endOffset, matches: [...earlier.reverse(), ...later], firstOffset, lastOffset };
    this.isLoading = false;
    this.onChange();
  }
}
