import type { TreeListener } from '../core/events.ts';
import type { FailureReport } from './failure-report.ts';
import type { RunState } from './run-state.ts';

/** The objects that all observers of one run share. The run updates both before it calls any observer's listener. */
export interface ObservedRun {
  /** Describes the current item of each loop that encloses a node, outermost first. */
  getLoopItems(nodeIndex: number): readonly string[];
  readonly state: RunState;
  readonly report: FailureReport;
}

/** A consumer of runs' events, such as the recorder or the status publisher. */
export interface RunObserver {
  /** Called once for each run, before its first event. */
  createListener(run: ObservedRun): TreeListener;
}
