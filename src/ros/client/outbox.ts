import type { CancelFunction } from '../../util/clock.ts';
import type { Qos } from '../transport/transport.ts';

/** A message that a leaf has published and that the outbox holds, as plain data. */
export interface UnsentMessage {
  readonly topic: string;
  readonly typeName: string;
  readonly qos: Qos;
  readonly bytes: Uint8Array;
}

interface OutboxItem {
  readonly send: () => void;
  readonly message: UnsentMessage | undefined;
}

/** The items that were held at one time. They stay in the outbox until `sendItems`. */
export interface OutboxBatch {
  readonly messages: readonly UnsentMessage[];
  /** Sends the items that have not been withdrawn, in order, unless the outbox is blocked. */
  sendItems(): void;
}

/** Delays the goals, requests and messages of one run while it is blocked, and until its checkpoint is durable. */
export class Outbox {
  /** If defined, every item is held, and this function is called to request a batch. */
  onHold: (() => void) | undefined;
  private isBlocked = false;
  private readonly items = new Set<OutboxItem>();
  private readonly onBatchSent: () => void;

  constructor(onBatchSent: () => void) {
    this.onBatchSent = onBatchSent;
  }

  /** Returns a function that withdraws the item, or undefined if it has been sent. */
  submitItem(send: () => void, message?: UnsentMessage): CancelFunction | undefined {
    if (!this.onHold && !this.isBlocked) return void send();
    const item = { send, message };
    this.items.add(item);
    this.onHold?.();
    return () => void this.items.delete(item);
  }

  block(): void {
    this.isBlocked = true;
  }

  unblock(): void {
    if (!this.isBlocked) return;
    this.isBlocked = false;
    if (this.onHold) this.onHold();
    else this.createBatch().sendItems();
  }

  createBatch(): OutboxBatch {
    const items = [...this.items];
    return {
      messages: items.flatMap(({ message }) => message ?? []),
      sendItems: () => {
        if (this.isBlocked) return;
        for (const item of items) if (this.items.delete(item)) item.send();
        this.onBatchSent();
      },
    };
  }
}
