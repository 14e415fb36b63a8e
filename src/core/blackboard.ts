import { formatValue } from '../util/values.ts';
import type { ValueAbstraction } from './abstraction.ts';
import { formatConstantHint } from './constant-hint.ts';
import { hasSubstitution, parsePathStep, splitSubstitutions } from './key-syntax.ts';
import { describeMissingMember, findMember } from './members.ts';
import { assertTextLength, MAX_TEXT_LENGTH } from './value-limits.ts';
import type { ParameterBinder } from './tree-parameters.ts';
import { WriteLog } from './write-log.ts';

/** One value on a blackboard. A node resolves its entries once, when the tree is built, even if they are unset. */
export class BlackboardEntry {
  /** Undefined until written. */
  value: unknown = undefined;
  /** The number of writes, including writes of an equal value. */
  version = 0;
  /** Whether the entry is in the `writeLog`. */
  isDirty = false;
  /** Whether a port references the entry, which allows a script's `=` to assign its first value. */
  isDeclared = false;
  readonly key: string;
  /** The key in events: `Subtree#index/key` for an entry of a subtree's own blackboard. */
  readonly qualifiedKey: string;
  readonly blackboard: Blackboard;
  /** The literal that the subtree call passes for this key, or its default in the model. */
  readonly initialValue: unknown;

  constructor(key: string, blackboard: Blackboard, initialValue?: unknown) {
    this.key = key;
    this.qualifiedKey = blackboard.label ? `${blackboard.label}/${key}` : key;
    this.blackboard = blackboard;
    this.initialValue = initialValue;
    if (initialValue !== undefined) this.write(initialValue);
  }

  write(value: unknown): void {
    this.value = value;
    this.version++;
    if (this.isDirty) return;
    const { blackboard } = this;
    blackboard.writeLog.append(this);
    blackboard.root.writtenEntries?.add(this);
  }

  /** Returns the value. Throws if the entry is unset. */
  read(): unknown {
    if (this.value !== undefined) return this.value;
    const hint = formatConstantHint(this.key);
    throw new Error(`the blackboard has no "${this.key}": nothing has written it yet${hint && `.${hint}`}`);
  }
}

/** An entry that is written to `target`, and that reads as a computed value while `target` is unset. */
export abstract class EntryView implements BlackboardEntry {
  readonly isDirty = false;
  isDeclared = true;
  readonly key: string;
  readonly qualifiedKey: string;
  readonly blackboard: Blackboard;
  readonly initialValue: unknown;
  readonly target: BlackboardEntry;

  /** The entries from which the value is computed. */
  readonly sources: readonly BlackboardEntry[];

  constructor(target: BlackboardEntry, sources: readonly BlackboardEntry[], initialValue?: unknown) {
    this.sources = sources;
    this.key = target.key;
    this.qualifiedKey = target.qualifiedKey;
    this.blackboard = target.blackboard;
    this.initialValue = initialValue;
    this.target = target;
  }

  get value(): unknown {
    return this.target.value === undefined ? this.computeValue() : this.target.value;
  }

  /** Even while `target` is set, so that `sources` do not affect it, and otherwise odd. */
  get version(): number {
    let { version } = this.target;
    if (this.target.value !== undefined) return 2 * version;
    for (const source of this.sources) version += source.version;
    return 2 * version + 1;
  }

  write(value: unknown): void {
    this.target.write(value);
  }

  read(): unknown {
    const { value } = this;
    return value === undefined ? this.throwUnsetError() : value;
  }

  protected throwUnsetError(): unknown {
    return this.target.read();
  }

  protected abstract computeValue(): unknown;
}

/** A subtree's view of the caller's entry `target`, with the default value of the subtree's model. */
class DefaultedEntry extends EntryView {
  constructor(target: BlackboardEntry, defaultValue: unknown) {
    super(target, [], defaultValue);
    target.isDeclared = true;
  }

  protected computeValue(): unknown {
    return this.initialValue;
  }
}

/** A field or an item of `container`. `target` is the entry whose key is the whole path. */
export class PathEntry extends EntryView {
  readonly container: BlackboardEntry;
  private readonly selector: BlackboardEntry | string;

  constructor(target: BlackboardEntry, container: BlackboardEntry, selector: BlackboardEntry | string) {
    super(target, typeof selector === 'string' ? [container] : [container, selector], target.initialValue);
    this.container = container;
    this.selector = selector;
  }

  protected computeValue(): unknown {
    const { container, selector } = this;
    return findMember(container.value, typeof selector === 'string' ? selector : selector.value);
  }

  protected override throwUnsetError(): never {
    const { container, selector } = this;
    const containerValue = container.read();
    const selectorValue = typeof selector === 'string' ? selector : selector.read();
    throw new Error(
      `cannot read {${this.key}}: ${describeMissingMember(container.key, containerValue, selectorValue)}`,
    );
  }
}

/** Text in which each `$(var key)` is replaced by the value of that entry. It is unset while one of them is. */
class TextEntry extends EntryView {
  private readonly parts: readonly (BlackboardEntry | string)[];

  constructor(text: string, blackboard: Blackboard) {
    const parts = splitSubstitutions(text).map((part) =>
      typeof part === 'string' ? part : blackboard.getEntry(part.key),
    );
    super(
      new BlackboardEntry(text, blackboard),
      parts.filter((part) => typeof part !== 'string'),
    );
    this.parts = parts;
  }

  protected computeValue(): unknown {
    let text = '';
    for (const part of this.parts) {
      const value = typeof part === 'string' ? part : part.value;
      if (value === undefined) return undefined;
      text += typeof value === 'string' ? value : formatValue(value, MAX_TEXT_LENGTH + 1);
      assertTextLength(text.length);
    }
    return text;
  }

  protected override throwUnsetError(): unknown {
    return this.sources.find(({ value }) => value === undefined)?.read();
  }
}

/** Returns the entry that stores the values written to `entry`. */
export function getWriteTarget(entry: BlackboardEntry): BlackboardEntry {
  return entry instanceof EntryView ? getWriteTarget(entry.target) : entry;
}

/** Returns `entry` and all entries from which its value is computed. */
export function getSourceEntries(entry: BlackboardEntry): BlackboardEntry[] {
  return entry instanceof EntryView ? [entry, ...entry.sources.flatMap(getSourceEntries)] : [entry];
}

/** How a subtree's blackboard maps to its caller's. */
export interface BlackboardScope {
  /** Returns the caller's key that `key` is remapped to, with its default if any, or the initial value of a local entry. */
  resolvePort(
    key: string,
  ): { readonly key: string; readonly defaultValue?: unknown } | { readonly value: unknown } | undefined;
  /** Whether every other key maps to the caller's key of the same name, unless it starts with an underscore. */
  readonly isAutoremapped: boolean;
}

/** For each blackboard of a tree in creation order, the entries that differ from their initial value, sorted by key. */
export type BlackboardSnapshot = readonly (readonly (readonly [key: string, value: unknown])[])[];

/** What scripts read from the tree that owns a blackboard. */
export interface ScriptHost {
  readonly abstraction: ValueAbstraction<BlackboardEntry> | undefined;
  readonly bindParameter: ParameterBinder;
  /** Returns the stopwatch of `now()`, which the first call starts. */
  startStopwatch(): { getElapsedMs(): number };
}

export class Blackboard {
  /** All blackboards of a tree share it. */
  readonly writeLog: WriteLog;
  /** Identifies a subtree's blackboard in events. */
  readonly label: string | undefined;
  /** Set on the root blackboard if a node reads keys that are known only at run time. */
  hasDynamicReader = false;
  /** If set on the root blackboard, each entry of the tree is added to it when it is written. */
  writtenEntries: Set<BlackboardEntry> | undefined = undefined;
  /** Set on the root blackboard of a tree. */
  host: ScriptHost | undefined = undefined;
  readonly root: Blackboard;
  /** The index of this blackboard in a snapshot. */
  readonly index: number;
  private readonly parent: Blackboard | undefined;
  private readonly scope: BlackboardScope | undefined;
  private readonly entries = new Map<string, BlackboardEntry>();
  /** All blackboards of the tree, in creation order. They share this list. */
  private readonly allBlackboards: Blackboard[];

  constructor(parent?: Blackboard, scope?: BlackboardScope, label?: string) {
    this.parent = parent;
    this.scope = scope;
    this.label = label;
    this.root = parent?.root ?? this;
    this.writeLog = parent?.writeLog ?? new WriteLog();
    this.allBlackboards = parent?.allBlackboards ?? [];
    this.index = this.allBlackboards.push(this) - 1;
  }

  /** Returns the entry for a key, for a path such as `orders[0].pick`, or for text that contains `$(var key)`. */
  getEntry(key: string): BlackboardEntry {
    if (hasSubstitution(key)) return new TextEntry(key, this);
    const entry = this.resolveKey(key);
    const step = parsePathStep(key);
    if (!step) return entry;
    const { parentKey, selector } = step;
    return new PathEntry(
      entry,
      this.getEntry(parentKey),
      'key' in selector ? this.getEntry(selector.key) : selector.text,
    );
  }

  /** Returns the entry that `key` resolves to after remapping, and creates it if necessary. `@key` is the root's. */
  private resolveKey(key: string): BlackboardEntry {
    if (key.startsWith('@')) return this.root.resolveKey(key.slice(1));
    const localEntry = this.entries.get(key);
    if (localEntry) return localEntry;
    const port = this.scope?.resolvePort(key);
    if (this.parent && port && 'key' in port) {
      const target = this.parent.getEntry(port.key);
      return port.defaultValue === undefined ? target : new DefaultedEntry(target, port.defaultValue);
    }
    if (this.parent && !port && this.scope?.isAutoremapped && !key.startsWith('_')) return this.parent.resolveKey(key);
    const entry = new BlackboardEntry(key, this, port && 'value' in port ? port.value : undefined);
    this.entries.set(key, entry);
    return entry;
  }

  /** Creates the local entry `key` with an initial value. It must be called before anything resolves `key`. */
  initializeEntry(key: string, initialValue: unknown): void {
    this.entries.set(key, new BlackboardEntry(key, this, initialValue));
  }

  /** Returns the entry for a port's `{key}`, and marks it as declared. */
  declareEntry(key: string): BlackboardEntry {
    const entry = this.getEntry(key);
    entry.isDeclared = true;
    return entry;
  }

  get(key: string): unknown {
    return this.getEntry(key).value;
  }

  set(key: string, value: unknown): void {
    this.resolveKey(key).write(value);
  }

  /** Returns the keys of this blackboard's local entries, including those that are unset. */
  getKeys(): Iterable<string> {
    return this.entries.keys();
  }

  /** Returns the values of this blackboard's local entries that are set. */
  getValues(): Record<string, unknown> {
    const setEntries = this.entries.values().filter((entry) => entry.value !== undefined);
    return Object.fromEntries(setEntries.map((entry) => [entry.key, entry.value]));
  }

  /** Saves every blackboard of the tree. */
  getSnapshot(): BlackboardSnapshot {
    return this.allBlackboards.map(({ entries }) =>
      [...entries.values()]
        .filter((entry) => !Object.is(entry.value, entry.initialValue))
        .sort((left, right) => (left.key < right.key ? -1 : 1))
        .map((entry) => [entry.key, entry.value] as const),
    );
  }

  /** Writes each entry of the tree whose value differs from that in `snapshot`. */
  restoreSnapshot(snapshot: BlackboardSnapshot): void {
    this.allBlackboards.forEach((blackboard, index) => {
      const savedValues = new Map(snapshot[index]);
      for (const key of savedValues.keys()) blackboard.resolveKey(key);
      for (const entry of blackboard.entries.values()) {
        const value = savedValues.has(entry.key) ? savedValues.get(entry.key) : entry.initialValue;
        if (!Object.is(entry.value, value)) entry.write(value);
      }
    });
  }
}
