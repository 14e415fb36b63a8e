import type { Moment } from '../indexed-run.ts';
import { BlackboardPanel } from './blackboard-panel.ts';
import { getElement } from './dom.ts';
import { CHANGE_FILTER, FAILURE_FILTER } from './event-filters.ts';
import { EventList } from './event-list.ts';
import { LeafChart } from './leaf-chart.ts';
import { renderNodeDetails, renderRunningLeaves } from './node-panel.ts';
import { ReportPanel } from './report-panel.ts';
import { StatisticsPanel } from './statistics-panel.ts';

/** The panels beside the tree. Only those of the selected tab are rendered. */
export class Sidebar {
  readonly blackboardPanel: BlackboardPanel;
  private readonly statisticsPanel: StatisticsPanel;
  private readonly eventList: EventList;
  private readonly reportPanel = new ReportPanel();
  private readonly leafChart = new LeafChart();
  private readonly failuresCheckbox = getElement<HTMLInputElement>('failures-only');

  constructor(onChange: () => void) {
    this.blackboardPanel = new BlackboardPanel(onChange);
    this.statisticsPanel = new StatisticsPanel(onChange);
    this.eventList = new EventList('events', onChange);
    this.failuresCheckbox.addEventListener('change', onChange);
    getElement('tabs').addEventListener('change', onChange);
  }

  renderPanels(moment: Moment, timeMs: number, selectedIndex: number | undefined): void {
    const { run, state } = moment;
    const tab = document.querySelector<HTMLInputElement>('#tabs :checked')?.value;
    for (const panel of document.querySelectorAll<HTMLElement>('[data-tab]')) panel.hidden = panel.dataset.tab !== tab;
    this.reportPanel.renderReport(run);
    if (tab === 'state') {
      renderRunningLeaves(state);
      renderNodeDetails(moment, selectedIndex);
      this.blackboardPanel.renderEntries(moment);
    } else if (tab === 'events') {
      this.eventList.renderEvents(moment, this.failuresCheckbox.checked ? FAILURE_FILTER : CHANGE_FILTER);
    } else if (tab === 'chart') {
      this.leafChart.renderChart(moment, timeMs);
    } else if (tab === 'statistics') {
      this.statisticsPanel.renderTable(moment, timeMs);
    }
  }
}
