import type { Tree } from '../core/tree.ts';
import type { TreeRun } from '../runtime/tree-run.ts';
import { getErrorMessage } from '../util/errors.ts';
import { parseCommand, type DebugState } from './commands.ts';
import { DebugSession } from './debug-session.ts';

const INITIAL_STATE = { phase: 'idle', tickCount: 0, breakpoints: [], forcedResults: [] } as const;

/** Whether each node index refers to a node with the same type, name and child count in both trees. */
export function haveSameNodes(left: Tree, right: Tree): boolean {
  return (
    left.id === right.id &&
    left.nodes.length === right.nodes.length &&
    left.nodes.every(({ info, children }, index) => {
      const node = right.nodes[index];
      return info.id === node?.info.id && info.name === node.info.name && children.length === node.children.length;
    })
  );
}

/** Debugs the latest run of a node. */
export class Debugger {
  session: DebugSession | undefined;
  readonly pausesBeforeFirstTick: boolean;
  private runNumber = 0;

  constructor(pausesBeforeFirstTick: boolean) {
    this.pausesBeforeFirstTick = pausesBeforeFirstTick;
  }

  /** Call it before the first tick, after the run's observers have subscribed. */
  attachRun(run: TreeRun): void {
    const previousSession = this.session;
    const session = (this.session = new DebugSession(run));
    this.runNumber++;
    if (previousSession && haveSameNodes(previousSession.run.tree, run.tree))
      this.copyBreakpoints(previousSession, session);
    if (this.pausesBeforeFirstTick) run.pause('the debugger stopped before the first tick');
  }

  /** Validates and executes a DebugCommand. Throws, with no effect, if it is invalid or does not apply. */
  executeCommand(input: unknown): DebugState {
    const command = parseCommand(input);
    if (command.type !== 'getState') {
      if (!this.session) throw new Error('No tree has started.');
      if (command.runNumber !== this.runNumber)
        throw new Error(`The command is for run ${command.runNumber}, but the latest run is ${this.runNumber}.`);
      this.session.executeCommand(command);
    }
    return { runNumber: this.runNumber, ...(this.session?.getState() ?? INITIAL_STATE) };
  }

  private copyBreakpoints(source: DebugSession, target: DebugSession): void {
    for (const { definition, description } of source.breakpoints.items) {
      try {
        target.executeCommand({ type: 'addBreakpoint', runNumber: this.runNumber, breakpoint: definition });
      } catch (error) {
        target.recordIntervention(`removed the ${description} (${getErrorMessage(error)})`);
      }
    }
  }
}
