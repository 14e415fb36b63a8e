import type { TreeListener } from '../core/events.ts';
import { EventQueue } from '../reporting/event-queue.ts';
import type { ObservedRun } from '../reporting/run-observer.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import { LiveTree } from './live-tree.ts';
import { createLinePrinter } from './plain-lines.ts';
import type { Terminal } from './terminal.ts';

const PRINT_DELAY_MS = 100;

/** Displays a run's progress on standard output: as a live tree on a TTY, and otherwise as plain lines. */
export class ProgressDisplay {
  /** Prints above the live tree, or in chronological order with the plain lines. */
  readonly log: Logger;
  private lineQueue: EventQueue | undefined;
  private liveTree: LiveTree | undefined;
  private readonly terminal: Terminal;
  private readonly clock: Clock;

  constructor(terminal: Terminal, clock: Clock, log: Logger) {
    this.terminal = terminal;
    this.clock = clock;
    const createLogMethod = (level: keyof Logger) => (message: string) => {
      if (this.liveTree) return this.liveTree.printAbove(() => log[level](message));
      this.lineQueue?.flush();
      log[level](message);
    };
    this.log = { info: createLogMethod('info'), warn: createLogMethod('warn'), error: createLogMethod('error') };
  }

  createListener({ state }: ObservedRun): TreeListener {
    const { screen, printLine } = this.terminal;
    if (screen) {
      const liveTree = (this.liveTree = new LiveTree(state, screen, this.clock));
      return (event) => liveTree.handleEvent(event);
    }
    this.lineQueue = new EventQueue(this.clock, PRINT_DELAY_MS, createLinePrinter(state, printLine));
    return this.lineQueue.enqueue;
  }

  close(): void {
    this.liveTree?.close();
    this.lineQueue?.flush();
  }
}
