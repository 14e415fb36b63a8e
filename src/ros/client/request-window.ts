import type { CancelFunction, Clock } from '../../util/clock.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { Closable, ServiceClient, Transport } from '../transport/transport.ts';

/** A default rclpy or rclcpp server queues 10 requests of each kind from all its clients, and drops the oldest. */
export const MAX_IN_FLIGHT_COUNT = 4;
/** The time after which a request without a response is presumed to have left the server's queue. */
export const REQUEST_SLOT_TIMEOUT_MS = 500;

/** Sends a request, and calls `releaseSlot` when the server has responded. */
type SendRequest = (releaseSlot: () => void) => void;

interface QueuedRequest {
  readonly sendRequest: SendRequest;
  readonly slotTimeoutMs: number;
}

interface Slot {
  cancelTimer?: CancelFunction;
}

/** A FIFO queue that limits the number of requests in flight to one server. */
export class RequestWindow implements Closable {
  private readonly queue = new Set<QueuedRequest>();
  private readonly slots = new Set<Slot>();
  private isFlushing = false;
  private readonly clock: Clock;
  private readonly getSlotCount: () => number;
  private readonly onFlush: (() => void) | undefined;

  /** @param onFlush called whenever the queue has been flushed as far as the slots allow */
  constructor(clock: Clock, getSlotCount = () => MAX_IN_FLIGHT_COUNT, onFlush?: () => void) {
    this.clock = clock;
    this.getSlotCount = getSlotCount;
    this.onFlush = onFlush;
  }

  get hasBacklog(): boolean {
    return this.queue.size > 0;
  }

  /** Calls `sendRequest`, synchronously if a slot is free. The returned function removes it from the queue. */
  enqueue(sendRequest: SendRequest, slotTimeoutMs = REQUEST_SLOT_TIMEOUT_MS): CancelFunction {
    const request = { sendRequest, slotTimeoutMs };
    this.queue.add(request);
    this.flushQueue();
    return () => void this.queue.delete(request);
  }

  /** Like `enqueue`, for a request whose response releases its slot. The returned function discards the response. */
  enqueueCall<Response>(
    sendRequest: (onResponse: (response: Response) => void) => CancelFunction,
    onResponse: (response: Response) => void,
  ): CancelFunction {
    let isDiscarded = false;
    let cancelPendingRequest: CancelFunction | undefined;
    const dequeueRequest = this.enqueue((releaseSlot) => {
      cancelPendingRequest = sendRequest((response) => {
        cancelPendingRequest = undefined;
        releaseSlot();
        if (!isDiscarded) onResponse(response);
      });
    });
    return () => {
      isDiscarded = true;
      dequeueRequest();
      // The request may still be in the server's queue, so its callback is kept for as long as its slot.
      if (cancelPendingRequest) this.clock.schedule(REQUEST_SLOT_TIMEOUT_MS, cancelPendingRequest);
    };
  }

  /** Returns a function that releases the slots that are in use now. */
  captureSlots(): () => void {
    const slots = [...this.slots];
    return () => this.releaseSlots(slots);
  }

  close(): void {
    this.queue.clear();
    this.releaseSlots([...this.slots]);
  }

  private releaseSlots(slots: readonly Slot[]): void {
    for (const slot of slots) {
      this.slots.delete(slot);
      slot.cancelTimer?.();
    }
    this.flushQueue();
  }

  /** Sends the queued requests for which there are slots. Call it when `getSlotCount` has increased. */
  flushQueue(): void {
    if (this.isFlushing) return;
    this.isFlushing = true;
    try {
      for (const request of this.queue) {
        if (this.slots.size >= this.getSlotCount()) break;
        this.queue.delete(request);
        const slot: Slot = {};
        const releaseSlot = (): void => this.releaseSlots([slot]);
        this.slots.add(slot);
        slot.cancelTimer = this.clock.schedule(request.slotTimeoutMs, releaseSlot);
        request.sendRequest(releaseSlot);
      }
    } finally {
      this.isFlushing = false;
    }
    this.onFlush?.();
  }
}

/** Returns a client that sends the requests of `client` through a `RequestWindow`. */
export function limitServiceRequests(client: ServiceClient, { clock, log }: Transport): ServiceClient {
  const window = new RequestWindow(clock);
  return {
    isReady: () => client.isReady(),
    call(request, onResponse) {
      let isDeferred = false;
      const sendRequest = (receiveResponse: (response: Uint8Array) => void): CancelFunction => {
        try {
          return client.call(request, receiveResponse);
        } catch (error) {
          if (!isDeferred) throw error;
          log.error(`A queued service request could not be sent: ${getErrorMessage(error)}`);
          return () => {};
        }
      };
      const cancelCall = window.enqueueCall(sendRequest, onResponse);
      isDeferred = true;
      return cancelCall;
    },
    close() {
      window.close();
      client.close();
    },
  };
}
