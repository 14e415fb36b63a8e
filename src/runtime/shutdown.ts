import type { RosSession } from '../ros/client/session.ts';
import type { RunScheduler } from './run-scheduler.ts';

/** Replaces a longer `cancel_timeout` during shutdown, so that the process exits within 3 s of a signal. */
const SHUTDOWN_CANCEL_TIMEOUT_MS = 2200;
/** The maximum time from the start of shutdown until a server's acceptance of a halted goal. */
const SHUTDOWN_TIMEOUT_MS = 2500;
const POLL_PERIOD_MS = 20;

/** Stops a node's runs, and bounds the wait for their goals. */
export class Shutdown {
  /** On the transport's clock. It only decreases, also during a wait. */
  private deadlineMs = Infinity;
  private completion: Promise<void> | undefined;
  private readonly session: RosSession;
  private readonly scheduler: RunScheduler;

  constructor(session: RosSession, scheduler: RunScheduler) {
    this.session = session;
    this.scheduler = scheduler;
  }

  /**
   * Drains the scheduler with `stopReason`, then waits for pending goal responses until `SHUTDOWN_TIMEOUT_MS` has
   * elapsed. Later calls return the promise of the first.
   */
  start(stopReason: string): Promise<void> {
    return (this.completion ??= this.stopRuns(stopReason));
  }

  /**
   * Waits while a server can still accept a halted goal, which is then cancelled. The wait ends after `timeoutMs`, or
   * at the deadline of another call if that is earlier.
   */
  async waitForGoalResponses(timeoutMs: number): Promise<void> {
    const { goalManager, transport } = this.session;
    this.limitDeadline(timeoutMs);
    while (goalManager.hasPendingGoalResponses() && transport.clock.getElapsedMs() < this.deadlineMs) {
      await new Promise<void>((resolve) => transport.clock.schedule(POLL_PERIOD_MS, resolve));
    }
  }

  private async stopRuns(stopReason: string): Promise<void> {
    const { goalManager, transport } = this.session;
    this.limitDeadline(SHUTDOWN_TIMEOUT_MS);
    using timers = new DisposableStack();
    timers.defer(transport.clock.schedule(SHUTDOWN_CANCEL_TIMEOUT_MS, () => goalManager.expireCancelTimeouts()));
    await this.scheduler.drain(stopReason);
    await this.waitForGoalResponses(SHUTDOWN_TIMEOUT_MS);
  }

  private limitDeadline(timeoutMs: number): void {
    this.deadlineMs = Math.min(this.deadlineMs, this.session.transport.clock.getElapsedMs() + timeoutMs);
  }
}
