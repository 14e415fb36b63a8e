import type { OutlineNode } from '../../core/outline.ts';
import type { IndexedRun } from '../indexed-run.ts';
import { LiveRun } from '../live-run.ts';
import { HEARTBEAT_PERIOD_MS, type ViewerUpdate } from '../protocol.ts';
import { RecordedRun } from '../recorded-run.ts';
import { getElement } from './dom.ts';

const STALE_TIMEOUT_MS = 5 * HEARTBEAT_PERIOD_MS;

export type ConnectionStatus = 'connected' | 'stale' | 'disconnected';

async function fetchSegment(index: number): Promise<Blob> {
  const response = await fetch(`segments/${index}`);
  if (!response.ok) throw new Error(`expected HTTP status 200 for segment ${index}, found ${response.status}`);
  return response.blob();
}

function readEmbeddedSegment(index: number): Promise<Blob> {
  const binaryText = atob(getElement(`segment-${index}`).textContent);
  return Promise.resolve(new Blob([Uint8Array.from(binaryText, (character) => character.charCodeAt(0))]));
}

/** Builds the latest run from the server's updates, or from those that are embedded in an exported page. */
export class Connection {
  status: ConnectionStatus = 'connected';
  run: IndexedRun | undefined;
  private readonly embeddedUpdates = document.querySelector('#embedded-updates');
  private nodes: OutlineNode[] = [];
  private staleTimer: number | undefined;
  private readonly onChange: () => void;

  constructor(onChange: () => void) {
    this.onChange = onChange;
    if (this.embeddedUpdates) {
      for (const update of JSON.parse(this.embeddedUpdates.textContent) as ViewerUpdate[]) this.applyUpdate(update);
      return;
    }
    const eventSource = new EventSource('events');
    eventSource.addEventListener('error', () => this.setStatus('disconnected'));
    eventSource.addEventListener('message', ({ data }: MessageEvent<string>) => {
      this.applyUpdate(JSON.parse(data) as ViewerUpdate);
      this.setStatus('connected');
    });
  }

  private setStatus(status: ConnectionStatus): void {
    this.status = status;
    clearTimeout(this.staleTimer);
    if (status === 'connected' && !(this.run instanceof RecordedRun))
      this.staleTimer = setTimeout(() => this.setStatus('stale'), STALE_TIMEOUT_MS);
    this.onChange();
  }

  private applyUpdate(update: ViewerUpdate): void {
    const { run, nodes } = this;
    if (update.type === 'nodes') {
      if (update.startIndex === 0) this.nodes = [];
      this.nodes.push(...update.nodes);
    } else if (update.type === 'start') {
      if (run instanceof LiveRun && run.id === update.runId) run.resumeStream(update);
      else this.run = new LiveRun({ id: update.treeId, nodes }, update);
    } else if (update.type === 'recording') {
      if (run instanceof RecordedRun && JSON.stringify(run.summaries) === JSON.stringify(update.summaries)) return;
      const loadSegment = this.embeddedUpdates ? readEmbeddedSegment : fetchSegment;
      this.run = new RecordedRun({ id: update.treeId, nodes }, update, loadSegment);
    } else if (update.type === 'report') {
      if (run) run.reportText = update.text;
    } else if (run instanceof LiveRun) {
      if (update.type === 'events') run.appendEvents(update.startOffset, update.events);
      else run.endTimeMs = update.timeMs ?? run.endTimeMs;
    }
  }
}
