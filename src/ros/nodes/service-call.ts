import { isDeepStrictEqual } from 'node:util';
import type { FailureReason } from '../../core/failure.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { CancelFunction } from '../../util/clock.ts';
import type { RequestOutcome } from '../client/goals/goal-outcome.ts';
import { RosRunContext, type PendingCall } from '../client/run-context.ts';
import { waitForServer } from '../client/server-discovery.ts';
import type { RosSession } from '../client/session.ts';
import type { ServiceType } from '../messages/type-catalog.ts';
import type { ServiceClient } from '../transport/transport.ts';
import { Endpoint, type NameInput } from './endpoint.ts';
import type { MessageInput } from './ports.ts';
import { createInvalidMessageFailure, type ServerCall } from './server-call.ts';

/** A leaf that every tick reaches reads an outcome in the next tick, and sends its next request in the one after. */
const POLLING_TICK_COUNT = 2;

/** Sends one leaf's requests to a service. The `result` of its outcome is the response. */
export class ServiceCall implements ServerCall, PendingCall {
  outcome: RequestOutcome | undefined;
  isInterrupted = false;
  /** These stop the discovery, the response timer and the response callback of the pending request. */
  private readonly cancelFunctions: CancelFunction[] = [];
  private outcomeTick = -Infinity;
  /** The previous outcome, if the leaf is a pending condition that polls its service. */
  private polledOutcome: RequestOutcome | undefined;
  private readonly runContext: RosRunContext;
  private readonly session: RosSession;
  private readonly endpoint: Endpoint<ServiceClient>;
  private readonly node: TreeNode;
  private readonly type: ServiceType;

  constructor(node: TreeNode, nameInput: NameInput, type: ServiceType) {
    const runContext = node.tree.getService(RosRunContext);
    this.node = node;
    this.type = type;
    this.runContext = runContext;
    this.session = runContext.session;
    this.endpoint = new Endpoint(runContext, nameInput, (name) => this.session.leaseServiceClient(name, type));
  }

  getServerName(): string {
    return this.endpoint.getResolvedName();
  }

  openClient(): void {
    this.endpoint.peek();
  }

  describeMissingServer(): string | undefined {
    return this.endpoint.peek()?.isReady() === false ? `the service ${this.getServerName()}` : undefined;
  }

  send(encodeRequest: MessageInput, timeoutSeconds: number): void {
    this.cancel();
    const isPolling =
      this.node.info.type?.canBePending && this.node.tree.tickCount - this.outcomeTick <= POLLING_TICK_COUNT;
    this.polledOutcome = isPolling && !this.node.running ? this.outcome : undefined;
    this.outcome = undefined;
    this.isInterrupted = this.runContext.isPaused;
    if (this.isInterrupted) return;
    try {
      const client = this.endpoint.get();
      const request = encodeRequest(this.session);
      this.runContext.pendingCalls.add(this);
      const onDiscovery = (isAvailable: boolean): void => {
        if (isAvailable) return this.submitRequest(client, request, timeoutSeconds);
        const serviceName = this.getServerName();
        this.fail('unavailable', `no ${this.type.name} server appeared at ${serviceName} within ${timeoutSeconds} s`);
      };
      this.cancelFunctions.push(
        waitForServer(this.session.transport.clock, client, timeoutSeconds * 1000, onDiscovery),
      );
    } catch (error) {
      this.outcome = { failure: createInvalidMessageFailure(error) };
    }
  }

  /** ROS cannot cancel a request that has been sent, so its response is ignored. */
  cancel(): void {
    for (const cancel of this.cancelFunctions.splice(0)) cancel();
    this.isInterrupted = false;
    this.runContext.pendingCalls.delete(this);
  }

  /** It is called only before the request has been sent. A later pause does not affect the wait for the response. */
  interrupt(): void {
    this.cancel();
    this.isInterrupted = true;
  }

  close(): void {
    this.cancel();
    this.endpoint.release();
  }

  /** A condition is a guard, and its request has no effect, so it bypasses the outbox. */
  private submitRequest(client: ServiceClient, request: Uint8Array, timeoutSeconds: number): void {
    const { tree, info } = this.node;
    if (info.kind === 'condition') return this.callService(client, request, timeoutSeconds);
    const submitTick = tree.tickCount;
    let isCancelled = false;
    const withdrawRequest = this.runContext.outbox.submitItem(() => {
      if (isCancelled) client.call(request, () => {})();
      else this.callService(client, request, timeoutSeconds);
    });
    if (!withdrawRequest) return;
    this.cancelFunctions.push(() => {
      isCancelled = true;
      // A cleanup branch is ticked once and halted at once, and its request must still be sent.
      if (this.runContext.isPaused || tree.tickCount !== submitTick) withdrawRequest();
    });
  }

  private callService(client: ServiceClient, request: Uint8Array, timeoutSeconds: number): void {
    const onTimeout = (): void =>
      this.fail('timed out', `${this.getServerName()} did not respond within ${timeoutSeconds} s`);
    this.runContext.pendingCalls.delete(this);
    try {
      this.cancelFunctions.push(
        client.call(request, (result) => this.complete({ result })),
        this.session.transport.clock.schedule(timeoutSeconds * 1000, onTimeout),
      );
    } catch (error) {
      this.complete({ failure: createInvalidMessageFailure(error) });
    }
  }

  private fail(reason: FailureReason, message: string): void {
    this.complete({ failure: { reason, message } });
  }

  private complete(outcome: RequestOutcome): void {
    this.cancel();
    this.outcome = outcome;
    this.outcomeTick = this.node.tree.tickCount;
    // Otherwise two polling leaves would request ticks for each other without pause.
    if (!isDeepStrictEqual(outcome, this.polledOutcome)) this.node.tree.wakeCoalesced();
  }
}
