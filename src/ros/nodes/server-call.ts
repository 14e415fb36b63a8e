import type { Failure } from '../../core/failure.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { RequestOutcome } from '../client/goals/goal-outcome.ts';
import type { MessageInput } from './ports.ts';

/** The client side of one leaf's action goals or service requests. */
export interface ServerCall {
  /** The outcome of the latest request. Undefined while that request is pending. */
  readonly outcome: RequestOutcome | undefined;
  /** Whether a pause has stopped the latest request without an outcome. The leaf's next tick must send it again. */
  readonly isInterrupted: boolean;
  /** Returns the fully qualified name to which the latest request was sent. */
  getServerName(): string;
  /** Opens the client, which starts discovery, if the server's name is known. */
  openClient(): void;
  /** Returns a description of the server if its name is known and it is unavailable. */
  describeMissingServer(): string | undefined;
  /**
   * Sends a request when the server is available. If `encodeRequest` throws, `outcome` is set synchronously.
   *
   * @param timeoutSeconds applies to server discovery, and again to the server's response
   */
  send(encodeRequest: MessageInput, timeoutSeconds: number): void;
  /** Cancels the pending request. `outcome` does not change afterwards. */
  cancel(): void;
  /** Cancels the pending request, and releases the client before the run ends. */
  close(): void;
  /** Delivers the latest feedback of an action. */
  flushFeedback?(): void;
}

export function createInvalidMessageFailure(error: unknown): Failure {
  return { reason: 'invalid message', message: getErrorMessage(error) };
}
