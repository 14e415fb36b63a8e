export interface QueueEntry<Value> {
  readonly deadlineMs: number;
  readonly value: Value;
}

interface HeapEntry<Value> extends QueueEntry<Value> {
  readonly sequenceNumber: number;
  index: number;
}

function isEarlier<Value>(left: HeapEntry<Value>, right: HeapEntry<Value>): boolean {
  return left.deadlineMs === right.deadlineMs
    ? left.sequenceNumber < right.sequenceNumber
    : left.deadlineMs < right.deadlineMs;
}

/** A binary min-heap, ordered by deadline and then by insertion. Insertion and removal take logarithmic time. */
export class DeadlineQueue<Value> {
  private readonly heap: HeapEntry<Value>[] = [];
  private insertionCount = 0;

  /** Infinity if the queue is empty. */
  get nextDeadlineMs(): number {
    return this.heap[0]?.deadlineMs ?? Infinity;
  }

  /** Returns the function that removes the entry. It has no effect if the entry has already been removed. */
  insert(deadlineMs: number, value: Value): () => void {
    const entry = { deadlineMs, value, sequenceNumber: this.insertionCount++, index: this.heap.length };
    this.heap.push(entry);
    this.restoreOrder(entry);
    return () => this.removeEntry(entry);
  }

  /** Removes and returns the first entry, unless its deadline is after `timeMs`. */
  removeDue(timeMs: number): QueueEntry<Value> | undefined {
    const entry = this.heap[0];
    if (!entry || !(entry.deadlineMs <= timeMs)) return undefined;
    this.removeEntry(entry);
    return entry;
  }

  private removeEntry(entry: HeapEntry<Value>): void {
    if (this.heap[entry.index] !== entry) return;
    const lastEntry = this.heap.at(-1) as HeapEntry<Value>;
    this.swapEntries(entry, lastEntry);
    this.heap.pop();
    if (lastEntry !== entry) this.restoreOrder(lastEntry);
  }

  /** Moves `entry` up or down to its position in the heap. */
  private restoreOrder(entry: HeapEntry<Value>): void {
    const { heap } = this;
    while (entry.index > 0) {
      const parent = heap[(entry.index - 1) >> 1] as HeapEntry<Value>;
      if (!isEarlier(entry, parent)) break;
      this.swapEntries(entry, parent);
    }
    for (;;) {
      const left = heap[2 * entry.index + 1];
      const right = heap[2 * entry.index + 2];
      const child = left && right && isEarlier(right, left) ? right : left;
      if (!child || !isEarlier(child, entry)) return;
      this.swapEntries(entry, child);
    }
  }

  private swapEntries(left: HeapEntry<Value>, right: HeapEntry<Value>): void {
    const leftIndex = left.index;
    this.heap[(left.index = right.index)] = left;
    this.heap[(right.index = leftIndex)] = right;
  }
}
