import type { CancelFunction, Clock } from '../../../util/clock.ts';
import type { ActionClient, CancelStatus, Closable, GoalId, ResultCallback } from '../../transport/transport.ts';
import { MAX_IN_FLIGHT_COUNT, REQUEST_SLOT_TIMEOUT_MS, RequestWindow } from '../request-window.ts';

const MAX_IN_FLIGHT_RETRY_COUNT = 2;
/** No server has a goal with this ID, so each responds to its result request immediately. */
const PROBE_GOAL_ID: GoalId = 'f'.repeat(32);

/** Limits the goal, cancel and result requests in flight to one action, so that its server's queues do not overflow. */
export class ActionRequests implements Closable {
  private readonly goalWindow: RequestWindow;
  private readonly resultWindow: RequestWindow;
  private readonly cancelWindow: RequestWindow;
  /** Separate from `cancelWindow`, so that retries never delay the first cancel request of another goal. */
  private readonly cancelRetryWindow: RequestWindow;
  private lastResponseAtMs = -Infinity;
  private cancelProbe: CancelFunction | undefined;
  private readonly client: ActionClient;
  private readonly clock: Clock;

  constructor(client: ActionClient, clock: Clock) {
    this.client = client;
    this.clock = clock;
    this.cancelWindow = new RequestWindow(clock, undefined, () => this.resultWindow.flushQueue());
    this.cancelRetryWindow = new RequestWindow(clock, () => MAX_IN_FLIGHT_RETRY_COUNT);
    // An rclcpp server takes a result request only if no goal is queued, and a cancel request only if neither is.
    this.resultWindow = new RequestWindow(
      clock,
      () => (this.cancelWindow.hasBacklog ? 0 : MAX_IN_FLIGHT_COUNT),
      () => {
        this.probeResultQueue();
        this.goalWindow.flushQueue();
      },
    );
    this.goalWindow = new RequestWindow(clock, () => this.getGoalSlotCount());
  }

  /**
   * Calls `onSlot` when a goal may be sent; the caller calls `releaseSlot` on its response. Calls `onTimeout` instead
   * if the server responds to no goal and no probe for `timeoutMs` before that.
   */
  waitForGoalSlot(timeoutMs: number, onSlot: (releaseSlot: () => void) => void, onTimeout: () => void): CancelFunction {
    const { clock } = this;
    let isQueued = true;
    let cancelTimer: CancelFunction | undefined;
    const dequeueRequest = this.goalWindow.enqueue((releaseSlot) => {
      isQueued = false;
      cancelTimer?.();
      onSlot(() => {
        this.lastResponseAtMs = clock.getElapsedMs();
        releaseSlot();
      });
    }, timeoutMs);
    const checkProgress = (): void => {
      const remainingMs = this.lastResponseAtMs + timeoutMs - clock.getElapsedMs();
      if (remainingMs >= 1) return void (cancelTimer = clock.schedule(remainingMs, checkProgress));
      dequeueRequest();
      onTimeout();
    };
    if (isQueued) cancelTimer = clock.schedule(timeoutMs, checkProgress);
    return () => {
      dequeueRequest();
      cancelTimer?.();
    };
  }

  /** `onSend` is called when the request leaves the queue. */
  cancelGoal(
    id: GoalId,
    isRetry: boolean,
    onSend?: () => void,
    onResponse?: (status: CancelStatus) => void,
  ): CancelFunction {
    const window = isRetry ? this.cancelRetryWindow : this.cancelWindow;
    return window.enqueueCall<CancelStatus>(
      (receiveResponse) => {
        onSend?.();
        return this.client.cancelGoal(id, receiveResponse);
      },
      (status) => onResponse?.(status),
    );
  }

  requestResult(id: GoalId, onSend: () => void, onResult: ResultCallback): CancelFunction {
    let cancelRequest: CancelFunction | undefined;
    const dequeueRequest = this.resultWindow.enqueue((releaseSlot) => {
      cancelRequest = this.client.requestResult(id, (status, result) => {
        releaseSlot();
        onResult(status, result);
      });
      onSend();
    });
    return () => {
      dequeueRequest();
      cancelRequest?.();
    };
  }

  /** Releases every slot, since a new server has none of the earlier requests in its queues. */
  resetWindows(): void {
    for (const window of this.getWindows()) window.captureSlots()();
  }

  close(): void {
    // In reverse order, since closing a window flushes later ones.
    for (const window of this.getWindows().reverse()) window.close();
    this.cancelProbe?.();
  }

  /** One slot remains while cancel requests are queued, since a server may ignore them and the goal may be urgent. */
  private getGoalSlotCount(): number {
    if (this.cancelWindow.hasBacklog) return 1;
    return this.resultWindow.hasBacklog ? 0 : MAX_IN_FLIGHT_COUNT;
  }

  private getWindows(): RequestWindow[] {
    return [this.cancelWindow, this.cancelRetryWindow, this.resultWindow, this.goalWindow];
  }

  /**
   * A server responds to a result request only when the goal ends. Its queue is FIFO, so the response to a probe
   * acknowledges all earlier result requests.
   */
  private probeResultQueue(): void {
    if (this.cancelProbe || !this.resultWindow.hasBacklog || this.cancelWindow.hasBacklog) return;
    const releaseSlots = this.resultWindow.captureSlots();
    const cancelRequest = this.client.requestResult(PROBE_GOAL_ID, () => {
      this.lastResponseAtMs = this.clock.getElapsedMs();
      this.cancelProbe?.();
      releaseSlots();
    });
    const cancelTimer = this.clock.schedule(REQUEST_SLOT_TIMEOUT_MS, () => this.cancelProbe?.());
    this.cancelProbe = () => {
      this.cancelProbe = undefined;
      cancelTimer();
      cancelRequest();
    };
  }
}
