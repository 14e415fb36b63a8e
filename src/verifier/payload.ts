import type { BlackboardEntry } from '../core/blackboard.ts';
import { UNKNOWN, type UnknownValues } from './unknown-values.ts';

/** Matches the key of an entry that stores a path or a substitution. */
const DERIVED_KEY_PATTERN = /[.[$]/;

function isPayloadEntry({ key, blackboard }: BlackboardEntry): boolean {
  return blackboard === blackboard.root && !DERIVED_KEY_PATTERN.test(key);
}

/** How one search represents the entries that a payload can set. */
export class AbstractPayload {
  readonly unknownKeys: string[] = [];
  private readonly defaultEntries: BlackboardEntry[] = [];
  private readonly values: UnknownValues;

  constructor(values: UnknownValues) {
    this.values = values;
  }

  /** The inputs that the tree or the assertion reads, and that have their default values. */
  get defaultKeys(): string[] {
    return this.defaultEntries.map(({ key }) => key);
  }

  /** Writes UNKNOWN to each of `inputKeys`, and to each key with no default that is read but never written. */
  writeUnknownInputs(inputKeys: readonly string[], writtenEntries: ReadonlySet<BlackboardEntry>): void {
    for (const entry of this.values.readEntries.values().filter(isPayloadEntry)) {
      if (inputKeys.includes(entry.key) || (entry.value === undefined && !writtenEntries.has(entry))) {
        entry.write(UNKNOWN);
        this.unknownKeys.push(entry.key);
      } else if (entry.value !== undefined) {
        this.defaultEntries.push(entry);
      }
    }
  }

  /** Returns the keys that could also be unknown: those with defaults, and those whose absence has caused an error. */
  findFixedInputKeys(): string[] {
    const { missingEntries, exactEntries } = this.values;
    return [...missingEntries.union(new Set(this.defaultEntries))]
      .filter((entry) => isPayloadEntry(entry) && !exactEntries.has(entry) && !this.unknownKeys.includes(entry.key))
      .map(({ key }) => key);
  }
}
