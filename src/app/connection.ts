import type { TreeListener } from '../core/events.ts';
import { createDefaultTypeCatalog } from '../library/default-registry.ts';
import type { Payload } from '../library/payload.ts';
import type { LoadedTree } from '../library/tree-library.ts';
import type { ControlResult } from '../runtime/pause-controller.ts';
import type { RunResult } from '../runtime/run-result.ts';
import type { TreeRun } from '../runtime/tree-run.ts';
import { SystemClock } from '../util/clock.ts';
import { silentLogger, type Logger } from '../util/logger.ts';
import { ExecutorNode } from './executor-node.ts';
import { NODE_NAME } from './transports.ts';
import { connectWithWatchdog } from './watchdog/connect.ts';

export interface ConnectOptions {
  /** Uses the simulated robot instead of ROS. */
  readonly sim?: boolean;
  /** The node's name. The default is `bt_executor`. */
  readonly name?: string;
  /** Command-line arguments, starting with `--ros-args`. */
  readonly rosArgs?: readonly string[];
  readonly log?: Logger;
}

export interface RunTreeOptions {
  readonly payload?: Payload;
  /** Cancels the run. */
  readonly signal?: AbortSignal;
  readonly onEvent?: TreeListener;
}

const SHUTDOWN_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** A node on which a program runs trees. */
export class Connection implements AsyncDisposable {
  private closeCompletion: Promise<void> | undefined;
  private readonly node: ExecutorNode;

  constructor(node: ExecutorNode) {
    this.node = node;
    for (const signal of SHUTDOWN_SIGNALS) process.on(signal, this.onSignal);
  }

  /** Resolves when the tree has ended and its goals have stopped. A FAILURE is a result, not a rejection. */
  async run(loadedTree: LoadedTree, { payload, signal, onEvent }: RunTreeOptions = {}): Promise<RunResult> {
    if (this.closeCompletion) throw new Error('The connection is closed.');
    signal?.throwIfAborted();
    return this.node.runTree(loadedTree, { payload, signal, observer: onEvent && { createListener: () => onEvent } });
  }

  /** Pauses every run, and resolves when their goals have stopped. Rejects if a goal is not confirmed stopped. */
  async pause(): Promise<void> {
    const pauseRun = async (run: TreeRun): Promise<void> => {
      const { success, message } = await new Promise<ControlResult>((resolve) =>
        run.pause('requested by the program', resolve),
      );
      if (!success && !run.hasEnded && run.pauseReason !== undefined) throw new Error(message);
    };
    await Promise.all(this.node.scheduler.getActiveRuns().map(pauseRun));
  }

  /** Resumes every paused run. */
  resume(): void {
    for (const run of this.node.scheduler.getActiveRuns()) run.resume();
  }

  /** Cancels the runs, waits for their goals to stop, and closes the node. */
  close(): Promise<void> {
    // Until now, a later tree could have declared an overridden parameter.
    if (!this.closeCompletion) this.node.checkParameters();
    return (this.closeCompletion ??= this.node.close('was stopped, since the connection is closing').finally(() => {
      for (const signal of SHUTDOWN_SIGNALS) process.off(signal, this.onSignal);
    }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** If the program has no listener of its own for `signal`, raises it again after `close`, which ends the process. */
  private readonly onSignal = (signal: NodeJS.Signals): void => {
    void this.close().then(() => process.listenerCount(signal) === 0 && process.kill(process.pid, signal));
  };
}

export async function connect({ sim, name = NODE_NAME, rosArgs = [], log }: ConnectOptions = {}): Promise<Connection> {
  const types = createDefaultTypeCatalog();
  const transport = await (sim
    ? (await import('./simulation.ts')).startSimulation({ clock: new SystemClock(), types, log: log ?? silentLogger })
        .transport
    : connectWithWatchdog(name, rosArgs, types, log));
  return new Connection(await ExecutorNode.open(transport));
}
