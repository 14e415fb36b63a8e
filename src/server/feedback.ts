import { isDeepStrictEqual } from 'node:util';
import type { TreeListener } from '../core/events.ts';
import type { ObservedRun } from '../reporting/run-observer.ts';
import type { Clock } from '../util/clock.ts';
import { Debouncer } from '../util/debounce.ts';
import { escapeControlCharacters, truncateText } from '../util/text.ts';

/** The delay from a transition to its feedback, which also limits the feedback rate. */
const FEEDBACK_DELAY_MS = 50;
const MAX_FEEDBACK_LENGTH = 2000;
/** The loops of this many running leaves are reported. */
const MAX_LOOP_LEAF_COUNT = 20;

/** The feedback of `bt_executor/action/ExecuteTree`. */
export interface Feedback {
  readonly message: string;
  readonly loop_items: readonly string[];
}

function createFeedback({ state, getLoopItems }: ObservedRun): Feedback {
  const leafNames = state.getRunningLeafNames().join(', ');
  const message = truncateText(
    state.pauseReason === undefined ? leafNames : `paused: ${leafNames}`,
    MAX_FEEDBACK_LENGTH,
  );
  const loopItems = new Set(state.getRunningLeafIndices().slice(0, MAX_LOOP_LEAF_COUNT).flatMap(getLoopItems));
  return {
    message: escapeControlCharacters(message),
    loop_items: Array.from(loopItems, (item) => escapeControlCharacters(item)),
  };
}

/** Calls `sendFeedback` whenever the running leaves or their loop items change, and at each pause and resume. */
export function createFeedbackListener(
  run: ObservedRun,
  clock: Clock,
  sendFeedback: (feedback: Feedback) => void,
): TreeListener {
  let previousFeedback: Feedback | undefined;
  const debouncer = new Debouncer(clock, FEEDBACK_DELAY_MS, () => {
    const feedback = createFeedback(run);
    if (isDeepStrictEqual(feedback, previousFeedback)) return;
    previousFeedback = feedback;
    sendFeedback(feedback);
  });
  if (run.state.pauseReason !== undefined) debouncer.schedule();
  return (event) => {
    if (event.type === 'transition' || event.type === 'pause') debouncer.schedule();
    else if (event.type === 'end') debouncer.cancel();
  };
}
