import type { TreeEvent } from '../core/events.ts';
import { Status } from '../core/status.ts';
import { describeFailure, formatNodePath } from '../reporting/format.ts';
import type { RunState } from '../reporting/run-state.ts';
import { formatCount } from '../util/text.ts';

/** Output is rate-limited because writing it delays ticks. */
const MAX_LINES_PER_SECOND = 100;

/** Returns a batch handler that prints one line for each transition of a leaf and for each new failure of any node. */
export function createLinePrinter(
  state: RunState,
  printText: (text: string) => void,
): (events: readonly TreeEvent[]) => void {
  let currentSecond = 0;
  let lineCount = 0;
  return (events) => {
    const lines: string[] = [];
    for (const event of events) {
      const elapsedSeconds = state.getElapsedMs(event.time) / 1000;
      if (Math.floor(elapsedSeconds) !== currentSecond || event.type === 'end') {
        const omittedCount = lineCount - MAX_LINES_PER_SECOND;
        if (omittedCount > 0) lines.push(`and ${formatCount(omittedCount, 'more change')}`);
        currentSecond = Math.floor(elapsedSeconds);
        lineCount = 0;
      }
      if (event.type !== 'transition' && event.type !== 'failure') continue;
      if (!event.failure && !state.outlineIndex.isLeaf(event.node)) continue;
      const status = event.type === 'failure' ? Status.FAILURE : event.to;
      const isHalt = event.type === 'transition' && event.from === Status.RUNNING && status === Status.IDLE;
      if (status === Status.IDLE && !isHalt) continue;
      if (++lineCount > MAX_LINES_PER_SECOND) continue;
      const timestamp = `${elapsedSeconds.toFixed(2).padStart(7)} s`;
      const failureSuffix = event.failure ? `: ${describeFailure(event.failure, 300)}` : '';
      lines.push(
        `${timestamp}  ${isHalt ? 'halted ' : status}  ${formatNodePath(state.outline, event.node)}${failureSuffix}`,
      );
    }
    if (lines.length > 0) printText(lines.join('\n'));
  };
}
