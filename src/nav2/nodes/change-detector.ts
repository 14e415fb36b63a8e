import { isDeepStrictEqual } from 'node:util';
import type { Restorable } from '../../core/node-state.ts';

/** Compares each value with the previous one. It compares by content, since a restore does not preserve identity. */
export class ChangeDetector implements Restorable {
  private previousValue: unknown = undefined;

  /** Stores `value`, and returns whether it differs from the previous value. The first defined value does. */
  update(value: unknown): boolean {
    const hasChanged = !isDeepStrictEqual(value, this.previousValue, { skipPrototype: true });
    this.previousValue = value;
    return hasChanged;
  }

  save(): unknown {
    return this.previousValue;
  }

  restore(value: unknown): void {
    this.previousValue = value;
  }
}
