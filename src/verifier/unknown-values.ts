import type { ExpressionFlow, ValueAbstraction } from '../core/abstraction.ts';
import { EntryView, getWriteTarget, type BlackboardEntry } from '../core/blackboard.ts';
import { parseReference } from '../core/port-context.ts';
import type { Input } from '../core/ports.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { anyType, booleanType, millisecondsType, type ValueType } from '../core/value-types.ts';
import { coerceAssignedValue, parseNumberOrBoolean } from '../script/conversions.ts';
import { formatKey } from './format-key.ts';
import { saveStateParts } from './node-states.ts';

/** The value of an entry that may hold anything, or be unset. */
export const UNKNOWN = Symbol('unknown');

/**
 * A loop reads its list in every tick, and starts an item that differs from the one it has started. Choosing among
 * these lists in each tick therefore covers every length.
 */
const UNKNOWN_LISTS = [[UNKNOWN], [], [Symbol('another unknown')]];

/** Represents every positive duration. The clock ignores its value. */
const POSITIVE_DURATION_MS = 1000;

/** Returns the stored entries on which the value of `entry` depends. */
export function getStoredEntries(entry: BlackboardEntry): BlackboardEntry[] {
  return entry instanceof EntryView ? [entry.target, ...entry.sources].flatMap(getStoredEntries) : [entry];
}

export function isUnknown({ value }: BlackboardEntry): boolean {
  return typeof value === 'symbol';
}

function isLoopList({ info }: TreeNode, type: ValueType<unknown>): boolean {
  return info.type?.listPortType === type;
}

export interface ChoiceSource {
  readonly nodeUnderConstruction: TreeNode | undefined;
  /** Returns one of `options`. `describeOption` returns the assumption that this makes about an unknown value, if any. */
  chooseValue<Option>(options: readonly Option[], describeOption: (option: Option) => string | undefined): Option;
  /** Lets the timer that `node` starts in this tick have any duration. */
  markDurationUnknown(node: TreeNode): void;
  /** Ends the current path, which makes the search incomplete. */
  abandonPath(cause: string): never;
}

/** Returns values that cover every behaviour of `node` for a port of `type`, or undefined if none are known. */
function getRepresentativeValues(node: TreeNode, type: ValueType<unknown>): unknown[] | undefined {
  if (isLoopList(node, type)) return UNKNOWN_LISTS;
  if (type === booleanType) return [true, false];
  if (type === millisecondsType) return [POSITIVE_DURATION_MS, 0];
  if (type === anyType && node.children.length === 0) return [UNKNOWN, undefined];
  // The attributes of a derived type do not show the values that its leaves file sets.
  if (!node.info.type?.origin) return undefined;
  // A control node compares a value of any type with its other ports, as a Switch does.
  const texts = [...node.info.attributes.values()];
  const literals = texts.filter((text) => !parseReference(text) && !text.includes('$(') && text !== '=');
  if (type.name !== anyType.name || node.info.kind !== 'control' || literals.length !== texts.length - 1) return;
  return [...literals.map((text) => type.convert(text)), undefined];
}

/** Lets scripts and ports run on known values, and makes a choice wherever they read an unknown one. */
export class UnknownValues implements ValueAbstraction<BlackboardEntry> {
  /** The entries that a real node or an assertion reads. No other entry affects the search. */
  readonly readEntries = new Set<BlackboardEntry>();
  /** The entries that a script assigns. Their types affect the next assignment. */
  readonly assignedEntries = new Set<BlackboardEntry>();
  /** The entries that were unset when a script or a port that reads them threw. */
  readonly missingEntries = new Set<BlackboardEntry>();
  /** The entries that a port reads for which no representative values are known. */
  readonly exactEntries = new Set<BlackboardEntry>();
  /** For each node, the entries that its input ports read. */
  readonly inputEntries = new Map<TreeNode, BlackboardEntry[]>();
  private readonly choices: ChoiceSource;

  constructor(choices: ChoiceSource) {
    this.choices = choices;
  }

  decideTest(nodeName: string, proposition: string, options = [true, false]): boolean {
    return this.choices.chooseValue(options, (isTrue) => `${nodeName}: "${proposition}" is ${isTrue}`);
  }

  wrapExpression(evaluate: () => unknown, flow: ExpressionFlow<BlackboardEntry>): () => unknown {
    const inputs = this.recordReads(flow.inputs);
    const outputs = flow.outputs.map(getWriteTarget);
    for (const entry of outputs) this.assignedEntries.add(entry);
    const describeOption = (result: number) => (flow.isAssignment ? undefined : `${flow.text} is ${result === 1}`);
    return () => {
      if (flow.readsEnvironment || inputs.some(isUnknown)) {
        for (const entry of outputs) entry.write(UNKNOWN);
        return this.choices.chooseValue([1, 0], describeOption);
      }
      const unknownOutputs = outputs.filter(isUnknown);
      for (const entry of unknownOutputs) Object.assign(entry, { value: undefined, isDeclared: true });
      try {
        return this.readRecordingMissing(evaluate, inputs);
      } finally {
        for (const entry of unknownOutputs) entry.value = this.chooseAssignedValue(entry);
      }
    };
  }

  wrapInput<Value>(input: Input<Value>, type: ValueType<Value>): Input<Value> {
    const node = this.choices.nodeUnderConstruction as TreeNode;
    const entry = input.entry as BlackboardEntry;
    const entries = this.recordReads([entry]);
    this.inputEntries.getOrInsert(node, []).push(...entries);
    const values = getRepresentativeValues(node, type);
    if (!values) for (const storedEntry of entries) this.exactEntries.add(storedEntry);
    const chooseValue = (): Value => {
      if (!values) this.choices.abandonPath(`${node.path} needs the value of {${entry.key}}, which is unknown`);
      if (type === millisecondsType) this.choices.markDurationUnknown(node);
      return this.choices.chooseValue(values, () => `the value of {${entry.key}} in ${node.info.name}`) as Value;
    };
    const peekKnownValue = (): Value | undefined => {
      // Which of the known items the loop has started already would be unknown.
      if (node.running && isLoopList(node, type) && formatKey(saveStateParts(node, true)).includes('Symbol('))
        this.choices.abandonPath(`a known list replaces the unknown list {${entry.key}} while ${node.path} is running`);
      return input.peek();
    };
    return {
      entry,
      get: () => (entries.some(isUnknown) ? chooseValue() : this.readRecordingMissing(() => input.get(), entries)),
      peek: () => (entries.some(isUnknown) ? chooseValue() : peekKnownValue()),
    };
  }

  recordReads(entries: readonly BlackboardEntry[]): BlackboardEntry[] {
    const storedEntries = entries.flatMap(getStoredEntries);
    for (const entry of storedEntries) this.readEntries.add(entry);
    return storedEntries;
  }

  /** An assignment converts its value if the entry held a number, which is possible if the entry was unknown. */
  private chooseAssignedValue({ key, value = UNKNOWN }: BlackboardEntry): unknown {
    const isConvertible =
      typeof value === 'boolean' || (typeof value === 'string' && parseNumberOrBoolean(value) !== undefined);
    if (!isConvertible) return value;
    const options = [value, coerceAssignedValue(0, value)];
    return this.choices.chooseValue(options, (option) => (option === value ? undefined : `{${key}} held a number`));
  }

  private readRecordingMissing<Value>(readValue: () => Value, entries: readonly BlackboardEntry[]): Value {
    try {
      return readValue();
    } catch (error) {
      for (const entry of entries) if (entry.value === undefined) this.missingEntries.add(entry);
      throw error;
    }
  }
}
