import { getErrorMessage } from '../util/errors.ts';
import type { Blackboard, BlackboardEntry } from './blackboard.ts';
import { hasSubstitution } from './key-syntax.ts';
import { findMember } from './members.ts';
import { resolvePortSource, type OutputTarget, type PortContext } from './port-context.ts';
import type { ValueType } from './value-types.ts';

/** Binds a value that was validated at load time to the blackboard of one built tree. */
export type Binder<Bound> = (blackboard: Blackboard) => Bound;

/** The metadata of a port, which the palette and the node reference list. */
export interface PortInfo {
  readonly direction: 'input' | 'output' | 'inout';
  readonly type: string;
  readonly description: string;
  readonly isRequired: boolean;
  readonly defaultText?: string | undefined;
}

export interface Port<Bound> extends PortInfo {
  /** Validates the port `name` at load time. An exception is reported as an error at the port's attribute. */
  prepare(context: PortContext, name: string): Binder<Bound>;
}

export interface Input<Value> {
  /** Throws if the entry has a value of the wrong type, or if it is unset and the input is not optional. */
  get(): Value;
  /** Like `get`, but returns undefined if the entry is unset. */
  peek(): Value | undefined;
  /** The entry that the port references. Undefined for a literal. */
  readonly entry: BlackboardEntry | undefined;
}

export interface Output {
  /** False if the tree maps the port to no key, in which case the node need not compute a value. */
  readonly isConnected: boolean;
  set(value: unknown): void;
}

class LiteralInput<Value> implements Input<Value> {
  readonly entry = undefined;
  private readonly value: Value;

  constructor(value: Value) {
    this.value = value;
  }

  get(): Value {
    return this.value;
  }

  peek(): Value {
    return this.value;
  }
}

/** Reads a blackboard entry, and converts its value once for each write. */
class EntryInput<Value> implements Input<Value> {
  private convertedVersion = -1;
  private convertedValue: Value | undefined = undefined;
  readonly entry: BlackboardEntry;
  private readonly type: ValueType<Value>;
  private readonly portName: string;
  private readonly requiresValue: boolean;

  constructor(entry: BlackboardEntry, type: ValueType<Value>, portName: string, requiresValue: boolean) {
    this.entry = entry;
    this.type = type;
    this.portName = portName;
    this.requiresValue = requiresValue;
  }

  get(): Value {
    const value = this.peek();
    if (value === undefined && this.requiresValue) this.entry.read();
    return value as Value;
  }

  peek(): Value | undefined {
    const { version } = this.entry;
    if (version === this.convertedVersion) return this.convertedValue;
    const { value, key } = this.entry;
    // Like `port=""`, a model's `default=""` counts as unset in an optional port, unless its type has an empty value.
    const isUnset = value === undefined || (value === '' && !this.requiresValue && !this.type.acceptsEmptyText);
    try {
      this.convertedValue = isUnset ? undefined : this.type.convert(value);
    } catch (error) {
      const attribute = hasSubstitution(key) ? key : `{${key}}`;
      throw new Error(`${this.portName}="${attribute}": ${getErrorMessage(error)}`, { cause: error });
    }
    this.convertedVersion = version;
    return this.convertedValue;
  }
}

class EntryOutput implements Output {
  readonly isConnected: boolean;
  private readonly targets: readonly OutputTarget[];
  /** The entry of each of `targets`. */
  private readonly entries: readonly BlackboardEntry[];

  constructor(targets: readonly OutputTarget[], blackboard: Blackboard) {
    this.isConnected = targets.length > 0;
    this.targets = targets;
    this.entries = targets.map(({ key }) => blackboard.declareEntry(key));
  }

  /** A property, so that a plug-in can destructure it. */
  readonly set = (value: unknown): void => {
    const { targets, entries } = this;
    for (let index = 0; index < entries.length; index++)
      entries[index]?.write((targets[index] as OutputTarget).path.reduce(findMember, value));
  };
}

/** Thrown by `prepare` for a required port that has no value. */
export class MissingPortError extends Error {}

function createTypedInputPort<Value>(
  type: ValueType<Value>,
  description: string,
  requiresValue: boolean,
  defaultText?: string,
): Port<Input<Value>> {
  return {
    direction: 'input',
    type: type.name,
    description,
    isRequired: requiresValue && defaultText === undefined,
    defaultText,
    prepare(context, name) {
      const source =
        resolvePortSource(context, name, type.acceptsEmptyText) ??
        resolvePortSource(context, name, type.acceptsEmptyText, defaultText);
      if (source && 'key' in source) {
        if (requiresValue || source.literal) context.recordRead(source.key);
        return (blackboard) => {
          const input = new EntryInput(blackboard.declareEntry(source.key), type, name, requiresValue);
          return blackboard.root.host?.abstraction?.wrapInput(input, type) ?? input;
        };
      }
      if (!source && requiresValue) throw new MissingPortError();
      const input = new LiteralInput(source && type.convert(source.text)) as Input<Value>;
      return () => input;
    },
  };
}

/** Creates an input that is required unless it has a `defaultText`, which has the syntax of an XML attribute. */
export function createInputPort<Value>(
  type: ValueType<Value>,
  description: string,
  defaultText?: string,
): Port<Input<Value>> {
  return createTypedInputPort(type, description, true, defaultText);
}

/** Creates an input whose value is undefined if the port is omitted or its entry is unset. */
export function createOptionalInputPort<Value>(
  type: ValueType<Value>,
  description: string,
  defaultText?: string,
): Port<Input<Value | undefined>> {
  return createTypedInputPort<Value | undefined>(type, description, false, defaultText);
}

export function createOutputPort(description: string, type = 'any'): Port<Output> {
  return {
    direction: 'output',
    type,
    description,
    isRequired: false,
    prepare(context, name) {
      const targets = context.getOutputTargets(name);
      for (const { key } of targets) {
        if (hasSubstitution(key)) throw new Error(`expected a key, found "${key}": an output has no substitutions`);
        context.recordWrite(key);
      }
      return (blackboard) => new EntryOutput(targets, blackboard);
    },
  };
}

/** Creates an input that names an entry, as `key` or `{key}`, and binds to the entry instead of its value. */
export function createEntryPort(description: string): Port<BlackboardEntry> {
  return {
    direction: 'input',
    type: 'key',
    description,
    isRequired: true,
    prepare(context, name) {
      const source = resolvePortSource(context, name);
      if (!source) throw new MissingPortError();
      if ('literal' in source) throw new Error(`expected a key, found text with a substitution`);
      const key = 'key' in source ? source.key : source.text.trim();
      context.recordRead(key);
      return (blackboard) => ('key' in source ? blackboard.declareEntry(key) : blackboard.getEntry(key));
    },
  };
}
