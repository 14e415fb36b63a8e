import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import type { EventStream } from './event-stream.ts';
import type { TimerGroup } from './timer-group.ts';

/** The part of a tree that its nodes use. */
export interface TreeContext {
  readonly clock: Clock;
  readonly log: Logger;
  /** Requests a tick before the next timer period. It may be called inside a tick. */
  readonly wake: () => void;
  /** Like `wake`, but a burst of calls may share one tick. For results, which a later event cannot overwrite. */
  readonly wakeCoalesced: () => void;
  readonly timers: TimerGroup;
  readonly events: EventStream;
  /** The number of ticks that have started. */
  readonly tickCount: number;
  /** The number of node ticks that have started. It orders node ticks, even within one tick of the tree. */
  visitCount: number;
  /** Ends the tree's steady state. A node calls it before its status, its failure or its pipeline changes. */
  reportChange(): void;
  /** Stores `error`, to be thrown when the current tick or halt has finished. Only the first is stored. */
  deferError(error: Error): void;
  /** Returns the instance of `type` among the environment's `services`. Throws a MissingServiceError if there is none. */
  getService<Service>(type: abstract new (...parameters: never[]) => Service): Service;
}

/** A node requires the ROS session, which is the only service, and the tree was built without one. */
export class MissingServiceError extends Error {
  constructor() {
    super('this node requires a ROS session, which createTree() does not provide. Use connect() and Connection.run()');
  }
}
