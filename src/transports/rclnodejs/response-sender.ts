import type { CancelFunction, Clock } from '../../util/clock.ts';
import type { Handle } from './addon.ts';

/** The delays grow, because each failed attempt blocks the thread for the middleware's timeout, 100 ms by default. */
const RETRY_DELAYS_MS = [100, 200, 400, 800, 1600, 3200, 6400];

/**
 * Sends the responses of a node's servers. A request can arrive before the server has discovered the client's response
 * reader. The middleware then reports a timeout and discards the response, so it is sent again.
 */
export class ResponseSender {
  private readonly retriesByHeader = new Map<Handle, CancelFunction>();
  private readonly clock: Clock;
  private readonly onError: (error: unknown) => void;

  /** @param onError receives the error of a response's last attempt */
  constructor(clock: Clock, onError: (error: unknown) => void) {
    this.clock = clock;
    this.onError = onError;
  }

  get hasPendingResponses(): boolean {
    return this.retriesByHeader.size > 0;
  }

  /** Calls `trySend` until it does not throw or `server` is closed, then releases `requestHeader`. */
  sendResponse(server: { readonly isOpen: boolean }, requestHeader: Handle, trySend: () => void, retryCount = 0): void {
    try {
      if (server.isOpen) trySend();
    } catch (error) {
      const delayMs = RETRY_DELAYS_MS[retryCount];
      if (delayMs !== undefined) {
        const retrySend = (): void => this.sendResponse(server, requestHeader, trySend, retryCount + 1);
        this.retriesByHeader.set(requestHeader, this.clock.schedule(delayMs, retrySend));
        return;
      }
      this.onError(error);
    }
    this.retriesByHeader.delete(requestHeader);
    requestHeader.release();
  }

  close(): void {
    for (const [requestHeader, cancelRetry] of this.retriesByHeader) {
      cancelRetry();
      requestHeader.release();
    }
    this.retriesByHeader.clear();
  }
}
