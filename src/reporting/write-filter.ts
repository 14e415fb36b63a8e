import type { WriteEvent } from '../core/events.ts';
import { areSnapshotsEqual, ValueSnapshotter, type ValueSnapshot } from '../util/value-snapshot.ts';

/** Detects the writes of one run that do not change their entry. */
export class WriteFilter {
  private readonly snapshotter = new ValueSnapshotter();
  private readonly previousSnapshots = new Map<string, ValueSnapshot>();

  /** Returns the snapshot of the written value, or undefined if it equals the previous one for the same `key`. */
  getChangedSnapshot({ key, value, snapshot = this.snapshotter.createSnapshot(value) }: WriteEvent) {
    const previousSnapshot = this.previousSnapshots.get(key);
    if (previousSnapshot ? areSnapshotsEqual(previousSnapshot, snapshot) : value === undefined) return undefined;
    this.previousSnapshots.set(key, snapshot);
    return snapshot;
  }
}
