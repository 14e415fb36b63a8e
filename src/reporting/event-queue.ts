import type { TreeEvent, TreeListener } from '../core/events.ts';
import type { Clock } from '../util/clock.ts';
import { Debouncer } from '../util/debounce.ts';

/** The usual number of events per event loop iteration. It bounds the delay that a batch adds to a ROS callback. */
const BATCH_SIZE = 128;
/** The first tick of the largest tree stays below this backlog. */
const MAX_BURST_EVENT_COUNT = 131_072;
/** A batch is at least this fraction of a backlog's excess, so the queue length is bounded at any event rate. */
const MIN_EXCESS_FRACTION = 1 / 16;

/** Moves an observer's work out of the tick: it buffers events, and delivers them on a timer or at the `end` event. */
export class EventQueue {
  private readonly events: TreeEvent[] = [];
  private readonly debouncer: Debouncer;
  private readonly onBatch: (events: readonly TreeEvent[]) => void;

  /** @param delayMs the delay from the first event of a batch to the call of `onBatch` */
  constructor(clock: Clock, delayMs: number, onBatch: (events: readonly TreeEvent[]) => void) {
    this.debouncer = new Debouncer(clock, delayMs, () => this.deliverBatch());
    this.onBatch = onBatch;
  }

  readonly enqueue: TreeListener = (event) => {
    this.events.push(event);
    if (event.type === 'end') this.flush();
    else this.debouncer.schedule();
  };

  /** Delivers all buffered events, and cancels the timer. */
  flush(): void {
    this.debouncer.cancel();
    if (this.events.length > 0) this.onBatch(this.events.splice(0));
  }

  private deliverBatch(): void {
    const excessCount = this.events.length - MAX_BURST_EVENT_COUNT;
    const batch = this.events.splice(0, Math.max(BATCH_SIZE, Math.floor(excessCount * MIN_EXCESS_FRACTION)));
    if (this.events.length > 0) this.debouncer.schedule(0);
    this.onBatch(batch);
  }
}
