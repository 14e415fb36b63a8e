import type { Outline } from '../../core/outline.ts';
import type { Moment } from '../indexed-run.ts';
import { formatAddress, getRunId, parseAddress, type Address } from './address.ts';
import { Connection } from './connection.ts';
import { DebugPanel } from './debug-panel.ts';
import { createNodeFailureFilter } from './event-filters.ts';
import { renderHeader, renderLegend } from './header.ts';
import { Playback } from './playback.ts';
import { NodeSearch } from './search.ts';
import { Sidebar } from './sidebar.ts';
import { Timeline } from './timeline.ts';
import { TreeView } from './tree-view.ts';

/** Browsers limit the rate of `history.replaceState`. */
const ADDRESS_DELAY_MS = 150;

/** Connects the parts of the page, and renders it at most once per animation frame. */
class ViewerPage {
  private frameRequestId: number | undefined;
  private readonly requestRender = (): void => {
    this.frameRequestId ??= requestAnimationFrame(() => this.renderFrame());
  };
  private readonly playback = new Playback(this.requestRender);
  private readonly treeView = new TreeView(this.requestRender);
  private readonly timeline = new Timeline(this.playback);
  private readonly search = new NodeSearch(this.treeView, this.requestRender);
  private readonly sidebar = new Sidebar(this.requestRender);
  private readonly debugPanel = new DebugPanel();
  private readonly connection = new Connection(this.requestRender);
  private outline: Outline | undefined;
  /** The URL's address, until its event has been received. */
  private pendingAddress: Address | undefined;
  private addressNotice: string | undefined;
  private addressTimer: number | undefined;

  start(): void {
    const readAddress = (): void => {
      this.pendingAddress = parseAddress(location.hash);
      this.requestRender();
    };
    addEventListener('hashchange', readAddress);
    document.querySelector('aside')?.addEventListener('click', ({ target }) => this.handleLinkClick(target as Element));
    renderLegend();
    readAddress();
  }

  private handleLinkClick(target: Element): void {
    const getData = (selector: string): DOMStringMap => target.closest<HTMLElement>(selector)?.dataset ?? {};
    const { nodeIndex, lastFailure } = getData('[data-node-index]');
    const { offset } = getData('[data-offset]');
    const { key } = getData('[data-key]');
    if (key !== undefined) this.sidebar.blackboardPanel.toggleEntry(key);
    if (offset !== undefined) this.playback.seekToOffset(Number(offset));
    if (nodeIndex !== undefined) this.treeView.revealNode(Number(nodeIndex));
    if (lastFailure !== undefined) this.playback.stepToEvent(createNodeFailureFilter(Number(nodeIndex)), -1, Infinity);
    this.requestRender();
  }

  private renderFrame(): void {
    const { playback, connection, treeView } = this;
    this.frameRequestId = undefined;
    playback.setLatestRun(connection.run);
    playback.advanceFrame();
    const { moment } = playback;
    if (moment) {
      this.updateOutline(moment);
      this.applyPendingAddress(moment);
      this.timeline.renderControls(moment);
      treeView.renderTree(moment, playback.mode === 'paused');
      this.sidebar.renderPanels(moment, playback.timeMs, treeView.selectedIndex ?? treeView.defaultIndex);
      this.debugPanel.setSelectedNode(
        moment.run === connection.run ? moment.run.outline : undefined,
        treeView.selectedIndex,
      );
      this.addressTimer ??= setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS);
    }
    renderHeader(playback, connection.status, this.addressNotice);
  }

  /** If a new run has the same outline, the viewport, the selection and the search are preserved. */
  private updateOutline({ state: { outline, outlineIndex } }: Moment): void {
    if (outline === this.outline) return;
    if (JSON.stringify(outline) !== JSON.stringify(this.outline)) {
      this.treeView.setOutline(outlineIndex);
      this.search.setOutline(outline);
    }
    this.outline = outline;
    this.addressNotice = undefined;
  }

  private applyPendingAddress({ run }: Moment): void {
    const { runId, offset, nodeIndex } = this.pendingAddress ?? {};
    const isSameRun = runId === getRunId(run);
    if (offset !== undefined && isSameRun && offset > run.endOffset && run.reportText === undefined) return;
    this.pendingAddress = undefined;
    if (offset === undefined) return;
    const isAvailable = isSameRun && offset > run.startOffset && offset <= run.endOffset;
    this.addressNotice = isAvailable ? undefined : `The link's event ${offset} is not in the available history.`;
    if (!isAvailable) return;
    this.playback.seekToOffset(offset);
    if (nodeIndex !== undefined && nodeIndex < run.outline.nodes.length) this.treeView.revealNode(nodeIndex);
  }

  private writeAddress(): void {
    const { moment, mode } = this.playback;
    this.addressTimer = undefined;
    if (!moment || this.pendingAddress) return;
    const offset = mode === 'paused' ? moment.offset : undefined;
    const fragment = formatAddress({ runId: getRunId(moment.run), offset, nodeIndex: this.treeView.selectedIndex });
    if (fragment !== location.hash) history.replaceState(null, '', location.pathname + location.search + fragment);
  }
}

new ViewerPage().start();
