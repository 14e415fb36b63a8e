import type { BlackboardEntry } from '../core/blackboard.ts';
import { formatKey } from './format-key.ts';

/** Saves and restores the values of the blackboard entries that can affect a tree's behaviour. */
export class EntryStore {
  private readonly entries: readonly BlackboardEntry[];
  private readonly idsByText = new Map<string, number>();
  /** A cache, which is valid because blackboard values are never mutated. */
  private readonly idsByObject = new WeakMap<object, number>();

  constructor(entries: Iterable<BlackboardEntry>) {
    this.entries = [...entries];
  }

  /** Equal for equal values. */
  get key(): string {
    let key = '';
    for (const { value } of this.entries) {
      if (typeof value === 'object' && value !== null) key += `#${this.getObjectId(value)},`;
      else key += value === undefined ? ',' : `${formatKey(value)},`;
    }
    return key;
  }

  saveValues(): unknown[] {
    return this.entries.map(({ value }) => value);
  }

  restoreValues(values: readonly unknown[]): void {
    this.entries.forEach((entry, index) => {
      if (!Object.is(entry.value, values[index])) entry.write(values[index]);
    });
  }

  private getObjectId(value: object): number {
    const { idsByText } = this;
    return this.idsByObject.getOrInsertComputed(value, () => idsByText.getOrInsert(formatKey(value), idsByText.size));
  }
}
