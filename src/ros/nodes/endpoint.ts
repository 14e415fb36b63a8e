import type { Input } from '../../core/ports.ts';
import type { CancelFunction } from '../../util/clock.ts';
import type { Lease } from '../client/endpoint-pool.ts';
import type { RosRunContext } from '../client/run-context.ts';

/** Provides the name of a topic, a service or an action. */
export type NameInput = Pick<Input<string>, 'get' | 'peek'>;

/** The lease of a leaf's client, publisher or topic cache. It is replaced when the name on the blackboard changes. */
export class Endpoint<Resource> {
  /** Undefined until the first lease has been acquired. */
  name: string | undefined;
  private lease: Lease<Resource> | undefined;
  private releaseLease: CancelFunction | undefined;
  private readonly runContext: RosRunContext;
  private readonly nameInput: NameInput;
  private readonly acquireLease: (name: string) => Lease<Resource>;
  private readonly onAcquire: ((resource: Resource) => CancelFunction | void) | undefined;

  /** @param onAcquire called for each new lease; the function that it returns is called when the lease is released */
  constructor(
    runContext: RosRunContext,
    nameInput: NameInput,
    acquireLease: (name: string) => Lease<Resource>,
    onAcquire?: (resource: Resource) => CancelFunction | void,
  ) {
    this.runContext = runContext;
    this.nameInput = nameInput;
    this.acquireLease = acquireLease;
    this.onAcquire = onAcquire;
  }

  /** Returns the resource for the current name. Throws if the name is unset or invalid. */
  get(): Resource {
    const name = this.nameInput.get();
    if (this.lease && name === this.name) return this.lease.item;
    const lease = this.acquireLease(name);
    this.releaseLease?.();
    const onRelease = this.onAcquire?.(lease.item);
    this.releaseLease = this.runContext.addCleanup(() => {
      onRelease?.();
      lease.release();
    });
    this.name = name;
    this.lease = lease;
    return lease.item;
  }

  /** Like `get`, but returns undefined instead of throwing. The leaf reports the error when it is ticked. */
  peek(): Resource | undefined {
    try {
      return this.nameInput.peek() === undefined ? undefined : this.get();
    } catch {
      return undefined;
    }
  }

  /** Releases the lease before the run ends. */
  release(): void {
    this.releaseLease?.();
    this.lease = undefined;
  }

  /** Returns the fully qualified form of `name`, after remapping. */
  getResolvedName(): string {
    return this.runContext.session.transport.resolveName(this.name ?? '');
  }

  /** Returns the steady time since the resource was opened. */
  getAgeMs(): number {
    return this.lease ? this.runContext.session.transport.clock.getElapsedMs() - this.lease.openedAtMs : 0;
  }
}
