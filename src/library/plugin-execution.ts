import type { Failure, FailureReason } from '../core/failure.ts';
import { Timer } from '../core/timer.ts';
import type { TreeContext } from '../core/tree-context.ts';
import type { Message } from '../ros/messages/message-type.ts';
import type { CancelFunction } from '../util/clock.ts';
import { formatValue } from '../util/values.ts';

/** A failed ROS operation. If a plug-in does not catch it, its node fails with the same reason, message and code. */
export class RosError extends Error {
  override readonly name = 'RosError';
  readonly failure: Failure;
  readonly reason: FailureReason;
  readonly code: number | undefined;
  /** The result or response, if the server sent one. */
  readonly result: Message | undefined;

  constructor(failure: Failure, result?: Message) {
    super(failure.message);
    this.failure = failure;
    this.reason = failure.reason;
    this.code = failure.code;
    this.result = result;
  }
}

export interface OperationOptions {
  /** Cancels this operation alone. Its promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** Asynchronous work whose progress is observed in ticks, like that of a built-in leaf. */
export interface Operation<Value> {
  /** Returns undefined while the operation is pending. An exception rejects its promise. */
  poll(): { readonly value: Value } | undefined;
  /** Stops the work and releases its resources. Called exactly once. */
  close(): void;
}

interface PendingOperation {
  poll(): void;
  close(): void;
  reject(reason: unknown): void;
}

/** One call of a plug-in's `run`. It owns the operations that the call starts. */
export class Execution {
  /** True once the call has settled or has been halted. */
  isClosed = false;
  /** Whether the call has started a goal or a service request, which a restart of the call would repeat. */
  hasStartedRequest = false;
  private readonly controller = new AbortController();
  private readonly operations = new Set<PendingOperation>();
  private cancelWake: CancelFunction | undefined;
  private readonly tree: TreeContext;

  constructor(tree: TreeContext) {
    this.tree = tree;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /**
   * After the execution has ended, nothing is started and the promise never settles: an immediate rejection would turn
   * a retry loop that catches every error into an infinite loop of microtasks.
   */
  startOperation<Value>(createOperation: () => Operation<Value>, { signal }: OperationOptions = {}): Promise<Value> {
    const { promise, resolve, reject } = Promise.withResolvers<Value>();
    if (this.isClosed || this.signal.aborted) return promise;
    // A promise that the plug-in has not awaited yet must not be an unhandled rejection.
    promise.catch(() => {});
    const operation = signal?.aborted ? undefined : createOperation();
    const onAbort = (): void => pendingOperation.reject(signal?.reason);
    const pendingOperation: PendingOperation = {
      poll() {
        try {
          signal?.throwIfAborted();
          const completion = operation?.poll();
          if (!completion) return;
          pendingOperation.close();
          resolve(completion.value);
        } catch (error) {
          pendingOperation.reject(error);
        }
      },
      close: () => {
        if (!this.operations.delete(pendingOperation)) return;
        signal?.removeEventListener('abort', onAbort);
        operation?.close();
      },
      reject(reason) {
        pendingOperation.close();
        reject(reason);
      },
    };
    this.operations.add(pendingOperation);
    signal?.addEventListener('abort', onAbort);
    // A goal is dispatched only after a tick, in which a guard can still halt the node.
    this.requestTick();
    return promise;
  }

  /** Like `startOperation`, for a goal or a service request. */
  startRequest<Value>(createOperation: () => Operation<Value>, options: OperationOptions): Promise<Value> {
    this.hasStartedRequest = true;
    return this.startOperation(createOperation, options);
  }

  readonly sleep = (durationMs: number, options?: OperationOptions): Promise<void> =>
    this.startOperation(() => {
      const timer = this.startTimer('durationMs', durationMs);
      return { poll: () => (timer.isExpired ? { value: undefined } : undefined), close: () => timer.stop() };
    }, options);

  /** Starts a timer of `duration * unitMs` on the tree's clock. `name` identifies `duration` in an error message. */
  startTimer(name: string, duration: number, unitMs = 1): Timer {
    if (typeof duration !== 'number' || !(duration >= 0))
      throw new RangeError(`expected a number of at least 0 for ${name}, found ${formatValue(duration)}`);
    const timer = new Timer(this.tree);
    if (duration < Infinity) timer.start(duration * unitMs);
    return timer;
  }

  /** A direct `wake()` would let a loop over already resolved promises starve I/O. */
  requestTick(): void {
    this.cancelWake ??= this.tree.clock.schedule(0, () => {
      this.cancelWake = undefined;
      this.tree.wake();
    });
  }

  pollOperations(): void {
    if (this.operations.size > 0) for (const operation of [...this.operations]) operation.poll();
  }

  /** Aborts `signal`, and rejects the pending operations with its reason. */
  halt(): void {
    this.controller.abort();
    for (const operation of this.operations) operation.reject(this.signal.reason);
    this.close();
  }

  /** Cancels the pending operations without settling their promises. Idempotent. */
  close(): void {
    this.isClosed = true;
    this.cancelWake?.();
    this.cancelWake = undefined;
    for (const operation of this.operations) operation.close();
  }
}
