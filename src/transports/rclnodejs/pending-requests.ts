import type { CancelRequest } from '../../ros/transport/transport.ts';

/** The no-op that a closed client returns, since it sends no request. */
export const cancelUnsentRequest: CancelRequest = () => {};

/** The callbacks of one client's pending requests, indexed by sequence number. */
export class PendingRequests<Callback> {
  private readonly callbacks = new Map<number, Callback>();

  add(sequenceNumber: number, callback: Callback): CancelRequest {
    this.callbacks.set(sequenceNumber, callback);
    return () => void this.callbacks.delete(sequenceNumber);
  }

  /**
   * Removes and returns the callback of a request. Returns undefined if `sequenceNumber` is undefined, if the request
   * was cancelled, or if another server with the same name has already responded.
   */
  remove(sequenceNumber: number | undefined): Callback | undefined {
    if (sequenceNumber === undefined) return undefined;
    const callback = this.callbacks.get(sequenceNumber);
    this.callbacks.delete(sequenceNumber);
    return callback;
  }

  clear(): void {
    this.callbacks.clear();
  }
}
