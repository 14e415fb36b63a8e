import type { ValueType } from './value-types.ts';

export type TreeParameterValue = boolean | number | string | readonly string[];

/** A parameter that a script reads with `param(name, default)`. */
export interface TreeParameter {
  readonly name: string;
  readonly type: ValueType<TreeParameterValue>;
  readonly defaultValue: TreeParameterValue;
}

/**
 * Called when a tree is built. Returns a function that reads the current value of `parameter`, or undefined while the
 * tree's default applies.
 */
export type ParameterBinder = (parameter: TreeParameter) => () => unknown;

/** Creates a binder that reads the current own properties of `values`. */
export function createRecordBinder(values: Readonly<Record<string, unknown>>): ParameterBinder {
  return ({ name }) =>
    () =>
      Object.hasOwn(values, name) ? values[name] : undefined;
}
