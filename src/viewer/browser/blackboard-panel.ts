import { parseCallMessageKey } from '../../core/call-messages.ts';
import type { WriteEvent } from '../../core/events.ts';
import type { EventFilter, Moment } from '../indexed-run.ts';
import { addClickListener, getElement, setLinkRows, setText, type LinkRow } from './dom.ts';
import { createKeyFilter } from './event-filters.ts';
import { EventList } from './event-list.ts';
import { formatKey } from './event-text.ts';
import { indentValue } from './value-indentation.ts';

const PAGE_ROW_COUNT = 200;

/** Sorts the root blackboard's keys before those of subtrees. */
function compareKeys(left: string, right: string): number {
  return Number(left.includes('#')) - Number(right.includes('#')) || (left < right ? -1 : 1);
}

function formatEntryValue(value: unknown): string {
  return typeof value === 'string' ? value : 'unset';
}

/** Has a row for every key of the run, set or not, so that the rows keep their positions during a seek. */
export class BlackboardPanel {
  private readonly searchInput = getElement<HTMLInputElement>('blackboard-search');
  private readonly historyList: EventList;
  private needsScroll = false;
  private maxRowCount = PAGE_ROW_COUNT;
  private selection: (EventFilter & { readonly key: string }) | undefined;

  constructor(onChange: () => void) {
    this.historyList = new EventList('key-history', onChange, (_, event) =>
      formatEntryValue((event as WriteEvent).value),
    );
    addClickListener('close-entry', () => {
      this.selection = undefined;
      onChange();
    });
    this.searchInput.addEventListener('input', onChange);
    addClickListener('more-entries', () => {
      this.maxRowCount += PAGE_ROW_COUNT;
      onChange();
    });
  }

  /** Expands or collapses the value and the history of `key`. */
  toggleEntry(key: string): void {
    this.selection = key === this.selection?.key ? undefined : { key, ...createKeyFilter(key) };
    this.needsScroll = true;
  }

  renderEntries(moment: Moment): void {
    const { selection } = this;
    const getValue = (key: string): string => formatEntryValue(moment.state.blackboard.get(key));
    const query = this.searchInput.value.trim().toLowerCase();
    const keys = [...moment.run.keys]
      .filter((key) => !parseCallMessageKey(key))
      .filter((key) => !query || `${formatKey(moment.state, key)}\n${getValue(key)}`.toLowerCase().includes(query))
      .sort(compareKeys);
    const rows = keys.slice(0, this.maxRowCount).map((key): LinkRow => ({
      cells: [formatKey(moment.state, key), getValue(key)],
      key,
      className: `${moment.state.blackboard.has(key) ? '' : 'unset'} ${key === selection?.key ? 'current' : ''}`,
    }));
    setLinkRows('blackboard', rows);
    getElement('more-entries').hidden = rows.length === keys.length;
    getElement('entry').hidden = !selection;
    if (!selection) return;
    setText(getElement('entry-key'), formatKey(moment.state, selection.key));
    setText(getElement('entry-value'), indentValue(getValue(selection.key)));
    this.historyList.renderEvents(moment, selection);
    // On a narrow page, the entry's section is below the visible part of the panel.
    if (this.needsScroll) getElement('entry').scrollIntoView({ block: 'nearest' });
    this.needsScroll = false;
  }
}
