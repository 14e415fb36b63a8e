import { ValueSnapshotter, type ValueSnapshot } from '../util/value-snapshot.ts';

/** A blackboard entry, or a copy of one at the time of a write. */
export interface PendingWrite {
  readonly qualifiedKey: string;
  readonly value: unknown;
  readonly snapshot?: ValueSnapshot;
  /** True while the entry itself is in the log, so that its further writes need not be appended. */
  isDirty: boolean;
}

/**
 * The blackboard writes of one tree that have not been emitted as events, in order. By default, the pending writes of
 * one entry are coalesced, and appending does not allocate.
 */
export class WriteLog {
  private readonly writes: (PendingWrite | undefined)[] = [];
  private startIndex = 0;
  private endIndex = 0;
  private snapshotter: ValueSnapshotter | undefined = undefined;

  get isEmpty(): boolean {
    return this.endIndex === 0;
  }

  append(entry: PendingWrite): void {
    const { snapshotter } = this;
    if (snapshotter) {
      const { qualifiedKey, value } = entry;
      const snapshot = typeof value === 'object' ? snapshotter.createSnapshot(value) : undefined;
      this.writes[this.endIndex++] = { qualifiedKey, value, snapshot, isDirty: false };
    } else {
      entry.isDirty = true;
      this.writes[this.endIndex++] = entry;
    }
  }

  /** Removes and returns the oldest write. The log must not be empty. */
  removeFirst(): PendingWrite {
    const write = this.writes[this.startIndex] as PendingWrite;
    this.writes[this.startIndex++] = undefined;
    if (this.startIndex === this.endIndex) this.startIndex = this.endIndex = 0;
    write.isDirty = false;
    return write;
  }

  /** Stops coalescing, and copies each written object, including pending ones, because a plug-in can mutate it later. */
  enableSnapshots(): void {
    if (this.snapshotter) return;
    this.snapshotter = new ValueSnapshotter();
    const entries = Array.from({ length: this.endIndex - this.startIndex }, () => this.removeFirst());
    for (const entry of entries) this.append(entry);
  }
}
