import type { CancelFunction, Clock } from '../../util/clock.ts';
import type { Closable } from '../transport/transport.ts';
import { ENDPOINT_IDLE_TIMEOUT_MS } from './timeouts.ts';

/** Limits the memory of a node whose trees use an unbounded number of topic names. */
const MAX_RETAINED_ITEM_COUNT = 256;

export interface PoolItem extends Closable {
  /** If true, the item stays open without a lease, while it is among the most recently used of such items. */
  readonly isRetained?: boolean;
}

export interface Lease<Item> {
  readonly item: Item;
  /** When the item was created, on the pool's clock. */
  readonly openedAtMs: number;
  /** Must be called at most once. */
  release(): void;
}

interface PoolEntry<Item> {
  readonly item: Item;
  readonly openedAtMs: number;
  leaseCount: number;
  cancelIdleTimer?: CancelFunction;
}

/** Reference-counted endpoints that leaves and runs share. */
export class EndpointPool<Item extends PoolItem> {
  private readonly entries = new Map<string, PoolEntry<Item>>();
  /** The keys of the retained items that have no lease, least recently used first. */
  private readonly retainedKeys = new Set<string>();
  private readonly clock: Clock;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  acquireLease(key: string, createItem: () => Item): Lease<Item> {
    const entry = this.entries.getOrInsertComputed(key, () => ({
      item: createItem(),
      openedAtMs: this.clock.getElapsedMs(),
      leaseCount: 0,
    }));
    entry.cancelIdleTimer?.();
    this.retainedKeys.delete(key);
    entry.leaseCount++;
    return { item: entry.item, openedAtMs: entry.openedAtMs, release: () => this.releaseLease(key, entry) };
  }

  close(): void {
    for (const entry of this.entries.values()) {
      entry.cancelIdleTimer?.();
      entry.item.close();
    }
    this.entries.clear();
    this.retainedKeys.clear();
  }

  private releaseLease(key: string, entry: PoolEntry<Item>): void {
    if (--entry.leaseCount > 0 || this.entries.get(key) !== entry) return;
    if (!entry.item.isRetained) {
      entry.cancelIdleTimer = this.clock.schedule(ENDPOINT_IDLE_TIMEOUT_MS, () => this.closeItem(key));
      return;
    }
    const [oldestKey = key] = this.retainedKeys.add(key);
    if (this.retainedKeys.size > MAX_RETAINED_ITEM_COUNT) this.closeItem(oldestKey);
  }

  private closeItem(key: string): void {
    this.entries.get(key)?.item.close();
    this.entries.delete(key);
    this.retainedKeys.delete(key);
  }
}
