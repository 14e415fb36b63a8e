import type { Outline } from '../../core/outline.ts';
import type { DebugCommand, DebugState, ForcedStatus, RunCommand } from '../../debugger/commands.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { sendCommand, takeToken } from './debug-client.ts';
import { addClickListener, getElement, renderChildren, setText } from './dom.ts';

const POLL_PERIOD_MS = 250;

type OmitRunNumber<Command> = Command extends unknown ? Omit<Command, 'runNumber'> : never;
type PanelCommand = OmitRunNumber<RunCommand>;

interface SelectedNode {
  readonly index: number;
  readonly name: string;
}

function getInputValue(id: string): string {
  return getElement<HTMLInputElement>(id).value;
}

function describeState({ phase, pauseReason, tickCount }: DebugState): string {
  if (phase === 'idle') return 'No tree is running.';
  return phase === 'running' ? 'Running.' : `Paused after tick ${tickCount}: ${pauseReason}.`;
}

/** The debugger's controls. They are hidden, and no request is sent, unless the tab has a token. */
export class DebugPanel {
  private token: string | undefined;
  /** Undefined while the state cannot be requested. */
  private state: DebugState | undefined;
  private selectedNode: SelectedNode | undefined;
  private requestCount = 0;
  private isPolling = false;

  constructor() {
    for (const type of ['pause', 'resume', 'step'] as const) this.bindButton(`debug-${type}`, () => ({ type }));
    this.bindButton('break-on-failure', () => ({ type: 'addBreakpoint', breakpoint: { kind: 'failure' } }));
    this.bindNodeButton('break-on-node', (node) => ({ type: 'addBreakpoint', breakpoint: { kind: 'node', node } }));
    for (const status of ['SUCCESS', 'FAILURE'] satisfies ForcedStatus[]) {
      this.bindNodeButton(`force-${status.toLowerCase()}`, (node) => {
        return {
          type: 'forceResult',
          node,
          status,
          isRepeated: getElement<HTMLInputElement>('force-repeated').checked,
        };
      });
    }
    this.bindForm('script-form', () => ({
      type: 'addBreakpoint',
      breakpoint: { kind: 'script', source: getInputValue('break-script') },
    }));
    this.bindForm('entry-form', () => ({
      type: 'setEntry',
      key: getInputValue('edited-key').trim(),
      value: getInputValue('edited-value'),
    }));
    // A restarted executor on the same port has a new token, and opening its address does not reload the page.
    addEventListener('hashchange', () => this.readToken());
    this.readToken();
  }

  /** @param outline undefined unless the page displays the latest run, to which commands apply */
  setSelectedNode(outline: Outline | undefined, index = -1): void {
    const node = outline?.nodes[index];
    this.selectedNode = node && { index, name: node.name };
    if (this.token !== undefined) this.renderControls();
  }

  private readToken(): void {
    this.token = takeToken();
    if (this.token === undefined || this.isPolling) return;
    this.isPolling = true;
    for (const id of ['debug-bar', 'debug-tab']) getElement(id).hidden = false;
    void this.pollState();
  }

  private bindButton(id: string, createCommand: () => PanelCommand): void {
    addClickListener(id, () => void this.executeCommand(createCommand()));
  }

  private bindNodeButton(id: string, createCommand: (nodeIndex: number) => PanelCommand): void {
    addClickListener(id, () => this.selectedNode && void this.executeCommand(createCommand(this.selectedNode.index)));
  }

  private bindForm(id: string, createCommand: () => PanelCommand): void {
    getElement(id).addEventListener('submit', (event) => {
      event.preventDefault();
      void this.executeCommand(createCommand());
    });
  }

  private async pollState(): Promise<void> {
    try {
      await this.requestState({ type: 'getState' });
    } catch (error) {
      this.state = undefined;
      setText(getElement('debug-status'), getErrorMessage(error));
      this.renderControls();
    }
    setTimeout(() => void this.pollState(), POLL_PERIOD_MS);
  }

  private async executeCommand(command: PanelCommand): Promise<void> {
    const errorElement = getElement('debug-error');
    setText(errorElement, '');
    try {
      await this.requestState({ ...command, runNumber: this.state?.runNumber ?? 0 });
    } catch (error) {
      setText(errorElement, getErrorMessage(error));
    }
  }

  /** Only the response to the latest request is displayed, because responses can be reordered. */
  private async requestState(command: DebugCommand): Promise<void> {
    const requestNumber = ++this.requestCount;
    const state = await sendCommand(this.token ?? '', command);
    if (requestNumber !== this.requestCount) return;
    this.state = state;
    setText(getElement('debug-status'), describeState(state));
    this.renderControls();
  }

  private renderControls(): void {
    const { selectedNode, state } = this;
    const { phase = 'idle', runNumber = 0, breakpoints = [], forcedResults = [] } = state ?? {};
    const isEnabledById = {
      'debug-pause': phase === 'running',
      'debug-resume': phase === 'paused',
      'debug-step': phase === 'paused',
      'break-on-node': runNumber > 0 && selectedNode !== undefined,
      'force-success': phase !== 'idle' && selectedNode !== undefined,
      'force-failure': phase !== 'idle' && selectedNode !== undefined,
    };
    for (const [id, isEnabled] of Object.entries(isEnabledById)) getElement(id).toggleAttribute('disabled', !isEnabled);
    setText(getElement('debug-node'), selectedNode?.name ?? 'Select a node in the tree');
    const rows: (readonly [string, PanelCommand])[] = [
      ...breakpoints.map(({ id, description }) => [description, { type: 'removeBreakpoint', id }] as const),
      ...forcedResults.map(
        ({ node, description }) => [`forcing ${description}`, { type: 'clearForcedResult', node }] as const,
      ),
    ];
    renderChildren(getElement('debug-items'), 'button', rows, (button, [description, command]) => {
      setText(button, `✕ ${description}`);
      button.ariaLabel = `Remove: ${description}`;
      button.onclick = () => void this.executeCommand(command);
    });
  }
}
