import { createMismatchError, type ValueType } from '../../core/value-types.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import { isList } from '../../util/values.ts';

export type ParameterValue = boolean | number | string | readonly string[];

export interface ParameterDefinition<Value extends ParameterValue = ParameterValue> {
  readonly name: string;
  /** Validates and converts the override, and each value that is set later. */
  readonly type: ValueType<Value>;
  /** It also determines the parameter's ROS type. A number is an integer if the name of `type` is `int`. */
  readonly defaultValue: NoInfer<Value>;
  readonly description: string;
  /** Whether the parameter can be set while the node runs. By default it is read-only. */
  readonly isDynamic?: boolean;
  /** Whether each reader applies its own default until the parameter is set, as trees do. */
  readonly hasReaderDefaults?: boolean;
}

export interface Parameter<Value extends ParameterValue = ParameterValue> extends ParameterDefinition<Value> {
  /** The current value. */
  readonly value: Value;
  /** Whether `value` is from an override or from `setParameters`. */
  readonly isSet: boolean;
}

type MutableParameter = ParameterDefinition & { value: ParameterValue; isSet: boolean };

/** A value that the node was started with. */
export interface ParameterOverride {
  readonly value: unknown;
  /** Whether it is from a wildcard section of a parameters file, which other nodes may read too. */
  readonly isShared: boolean;
}

/** `value` is undefined in a request to undeclare the parameter. */
export type ParameterAssignment = readonly [name: string, value: unknown];

export type ParameterListener = (change: 'new' | 'changed', parameters: readonly Parameter[]) => void;

/** A shared override may be another node's parameter, so it is reported only if it is one edit from a long name. */
const MAX_SHARED_EDIT_DISTANCE = 1;
const MIN_SHARED_NAME_LENGTH = 8;

function describeValueKind(value: unknown): string {
  return isList(value) ? 'list' : typeof value;
}

/** The parameters of one node. */
export class ParameterStore {
  private readonly parameters = new Map<string, MutableParameter>();
  private readonly defaultValues = new Map<string, ParameterValue>();
  private readonly listeners: ParameterListener[] = [];
  private readonly overrides: ReadonlyMap<string, ParameterOverride>;

  constructor(overrides: ReadonlyMap<string, ParameterOverride>) {
    this.overrides = overrides;
  }

  /**
   * Declares a parameter with the value of its override, or else its default value. Throws if the override is invalid.
   * If the name is already declared, that parameter is returned.
   */
  declareParameter<Value extends ParameterValue>(definition: ParameterDefinition<Value>): Parameter<Value> {
    const { name, type, defaultValue } = definition;
    const existingParameter = this.parameters.get(name);
    if (existingParameter) return existingParameter as Parameter<Value>;
    let value: Value;
    try {
      value = type.convert(this.overrides.get(name)?.value ?? this.defaultValues.get(name) ?? defaultValue);
    } catch (error) {
      throw new Error(`The parameter ${name}: ${getErrorMessage(error)}.`, { cause: error });
    }
    const parameter = { ...definition, value, isSet: this.overrides.has(name) };
    this.parameters.set(name, parameter);
    for (const listener of this.listeners) listener('new', [parameter]);
    return parameter;
  }

  /** Replaces the default value in the later declaration of `name`. */
  setDefaultValue(name: string, value: ParameterValue): void {
    this.defaultValues.set(name, value);
  }

  findParameter(name: string): Parameter | undefined {
    return this.parameters.get(name);
  }

  getNames(): string[] {
    return [...this.parameters.keys()].sort();
  }

  /** Applies all `assignments` or none. Returns the reason for a rejection, or undefined. */
  setParameters(assignments: readonly ParameterAssignment[]): string | undefined {
    const newValues = new Map<MutableParameter, ParameterValue>();
    for (const [name, value] of assignments) {
      const parameter = this.parameters.get(name);
      if (!parameter) return `The parameter ${name} is not declared.${formatSuggestion(name, this.parameters.keys())}`;
      if (!parameter.isDynamic) return `The parameter ${name} is read-only. Restart the node to change it.`;
      if (value === undefined) return `The parameter ${name} cannot be undeclared.`;
      try {
        const expectedKind = describeValueKind(parameter.defaultValue);
        if (describeValueKind(value) !== expectedKind) throw createMismatchError(`a ${expectedKind}`, value);
        newValues.set(parameter, parameter.type.convert(value));
      } catch (error) {
        return `The parameter ${name}: ${getErrorMessage(error)}.`;
      }
    }
    if (newValues.size === 0) return undefined;
    for (const [parameter, value] of newValues) Object.assign(parameter, { value, isSet: true });
    for (const listener of this.listeners) listener('changed', [...newValues.keys()]);
    return undefined;
  }

  /** `listener` is called after each declaration, and after each successful `setParameters`. */
  addListener(listener: ParameterListener): void {
    this.listeners.push(listener);
  }

  /** Returns a warning for each override that has no effect. Call it once all parameters are declared. */
  describeUnknownOverrides(): string[] {
    const names = this.getNames();
    const longNames = names.filter((name) => name.length >= MIN_SHARED_NAME_LENGTH);
    return [...this.overrides].flatMap(([name, { isShared }]) => {
      if (this.parameters.has(name)) return [];
      const suggestion = isShared
        ? formatSuggestion(name, longNames, MAX_SHARED_EDIT_DISTANCE)
        : formatSuggestion(name, names);
      return isShared && !suggestion ? [] : [`The parameter ${name} is unknown, and is ignored.${suggestion}`];
    });
  }
}
