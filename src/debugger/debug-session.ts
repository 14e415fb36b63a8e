import type { TickHooks } from '../core/behaviour.ts';
import type { TreeEvent } from '../core/events.ts';
import type { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { TreeRun } from '../runtime/tree-run.ts';
import { escapeControlCharacters } from '../util/text.ts';
import { formatValue } from '../util/values.ts';
import { parseTypedYaml } from '../util/yaml.ts';
import { BreakpointList, getNode } from './breakpoints.ts';
import type { DebugState, ForcedStatus, RunCommand } from './commands.ts';
import { getQualifiedEntry } from './entries.ts';

/** Additional hooks on every node of a debugged run. A returned status is forced. */
export interface NodeInterceptor {
  beforeTick(node: TreeNode): ForcedStatus | undefined;
  afterTick(node: TreeNode, status: Status): ForcedStatus | undefined;
}

interface ForcedResult {
  readonly status: ForcedStatus;
  readonly isRepeated: boolean;
  readonly description: string;
}

const FORCED_FAILURE = { reason: 'false', message: 'the debugger forced this result' } as const;
const MAX_DESCRIBED_VALUE_LENGTH = 200;

/**
 * Debugs one run. A breakpoint never interrupts a tick: the tick completes while its output is held, and then the run
 * pauses. So the event loop does not block, and no node is ticked twice or observes a status that it would not otherwise.
 */
export class DebugSession {
  readonly run: TreeRun;
  readonly breakpoints: BreakpointList;
  interceptor: NodeInterceptor | undefined;
  private readonly forcedResults = new Map<number, ForcedResult>();
  private isStepping = false;
  /** The number of the latest tick that reached a breakpoint. */
  private stoppedTick = 0;

  constructor(run: TreeRun) {
    this.run = run;
    this.breakpoints = new BreakpointList(run.tree);
    for (const node of run.tree.nodes) node.setHooks(this.createHooks(node));
    run.tree.listen((event) => this.onEvent(event));
  }

  getState(): Omit<DebugState, 'runNumber'> {
    const { hasEnded, pauseReason, tree } = this.run;
    return {
      ...(hasEnded ? { phase: 'idle' } : { phase: pauseReason === undefined ? 'running' : 'paused', pauseReason }),
      tickCount: tree.tickCount,
      breakpoints: this.breakpoints.items.map(({ id, description }) => ({ id, description })),
      forcedResults: hasEnded ? [] : [...this.forcedResults].map(([node, { description }]) => ({ node, description })),
    };
  }

  /** Throws, with no effect, if `command` does not apply. Breakpoints can also be edited after the run. */
  executeCommand(command: RunCommand): void {
    const { run, breakpoints } = this;
    if (command.type === 'addBreakpoint')
      return this.recordIntervention(`added a ${breakpoints.addBreakpoint(command.breakpoint).description}`);
    if (command.type === 'removeBreakpoint')
      return this.recordIntervention(`removed the ${breakpoints.removeBreakpoint(command.id).description}`);
    if (run.hasEnded) throw new Error(`${run.tree.id} has ended.`);
    switch (command.type) {
      case 'pause':
        this.recordIntervention('requested a pause');
        return run.pause('requested by the debugger');
      case 'resume':
      case 'step':
        return this.resumeRun(command.type === 'step');
      case 'forceResult':
        return this.forceResult(getNode(run.tree, command.node), command.status, command.isRepeated);
      case 'clearForcedResult':
        return this.clearForcedResult(getNode(run.tree, command.node));
      case 'setEntry':
        return this.setEntry(command.key, command.value);
    }
  }

  resumeRun(isStepping = false): void {
    if (this.run.pauseReason === undefined) throw new Error(`${this.run.tree.id} is not paused.`);
    this.recordIntervention(isStepping ? 'requested a step' : 'requested a resume');
    this.isStepping = isStepping;
    this.run.resume();
  }

  forceResult(node: TreeNode, status: ForcedStatus, isRepeated: boolean): void {
    const description = `${node.path} to return ${status} ${isRepeated ? 'on every tick' : 'once'}`;
    this.forcedResults.set(node.index, { status, isRepeated, description });
    this.recordIntervention(`forced ${description}`);
  }

  /** Call it inside a tick. The first reason of a tick is reported. */
  stopAtBreakpoint(reason: string): void {
    const { run } = this;
    if (run.hasEnded || this.stoppedTick === this.run.tree.tickCount) return;
    this.stoppedTick = this.run.tree.tickCount;
    run.pauseAtBreakpoint(escapeControlCharacters(reason));
  }

  /** Logs `description`, and adds it to the run's events unless the run has ended. */
  recordIntervention(description: string): void {
    const { tree, hasEnded } = this.run;
    const message = escapeControlCharacters(description);
    tree.log.info(`Debugger: ${message}.`);
    if (!hasEnded) tree.events.emitIntervention(message);
  }

  private onEvent(event: TreeEvent): void {
    if ((event.type !== 'transition' && event.type !== 'failure') || !event.failure) return;
    const node = getNode(this.run.tree, event.node);
    if (this.breakpoints.findOnFailure()) this.stopAtBreakpoint(`breakpoint on the failure of ${node.path}`);
  }

  private clearForcedResult(node: TreeNode): void {
    if (!this.forcedResults.delete(node.index)) throw new Error(`${node.path} has no forced result.`);
    this.recordIntervention(`cleared the forced result of ${node.path}`);
  }

  private setEntry(key: string, yaml: string): void {
    const { tree, tickScheduler } = this.run;
    const entry = getQualifiedEntry(tree, key);
    const value = parseTypedYaml(yaml) ?? undefined;
    this.recordIntervention(`set ${key} to ${formatValue(value, MAX_DESCRIBED_VALUE_LENGTH)}`);
    entry.write(value);
    tree.events.flushWrites();
    tickScheduler.requestTick();
  }

  private createHooks(node: TreeNode): TickHooks {
    return {
      beforeTick: () => applyForcedStatus(node, this.onBeforeTick(node)),
      afterTick: (status) => applyForcedStatus(node, this.onAfterTick(node, status)),
    };
  }

  private onBeforeTick(node: TreeNode): ForcedStatus | undefined {
    const { run } = this;
    this.stopIfStepping();
    const breakpoint = node.running ? undefined : this.breakpoints.findOnNode(node);
    if (breakpoint) this.stopAtBreakpoint(breakpoint.description);
    const interceptedStatus = this.interceptor?.beforeTick(node);
    // The request of a condition bypasses the outbox, but is not sent while `isPaused` is true.
    if (node.info.kind === 'condition' && this.stoppedTick === this.run.tree.tickCount && !run.hasEnded)
      run.rosContext.isPaused = true;
    const forcedResult = this.forcedResults.get(node.index);
    if (forcedResult?.isRepeated === false) this.forcedResults.delete(node.index);
    return forcedResult?.status ?? interceptedStatus;
  }

  private onAfterTick(node: TreeNode, status: Status): ForcedStatus | undefined {
    if (node.info.kind === 'condition') this.run.rosContext.isPaused = false;
    // The before-hook is not called if a precondition determines the status.
    this.stopIfStepping();
    const breakpoint = this.breakpoints.findOnScript(node.parent === undefined);
    if (breakpoint) this.stopAtBreakpoint(breakpoint.description);
    const forcedStatus = this.interceptor?.afterTick(node, status);
    return forcedStatus === status ? undefined : forcedStatus;
  }

  private stopIfStepping(): void {
    if (this.isStepping) this.stopAtBreakpoint(`stepped to tick ${this.run.tree.tickCount}`);
    this.isStepping = false;
  }
}

function applyForcedStatus(node: TreeNode, status: ForcedStatus | undefined): Status | undefined {
  return status === 'FAILURE' ? node.fail(FORCED_FAILURE) : status;
}
