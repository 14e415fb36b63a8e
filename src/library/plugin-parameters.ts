import { createOptionalInputPort, type Input, type Port } from '../core/ports.ts';
import type { TreeParameterValue } from '../core/tree-parameters.ts';
import { createParameter, createParameterReader } from '../script/parameters.ts';

type ParameterHandle<Value> = Pick<Input<Value>, 'get'>;

/** Declares an input whose value, unless the tree sets the port, is that of `param(name, defaultValue)`. */
export function createParameterPort(name: string, defaultValue: number): Port<ParameterHandle<number>>;
export function createParameterPort(name: string, defaultValue: boolean): Port<ParameterHandle<boolean>>;
export function createParameterPort(name: string, defaultValue: string): Port<ParameterHandle<string>>;
export function createParameterPort(name: string, defaultValue: string[]): Port<ParameterHandle<readonly string[]>>;
export function createParameterPort(name: string, defaultValue: unknown): Port<ParameterHandle<TreeParameterValue>> {
  const parameter = createParameter(name, defaultValue, JSON.stringify(defaultValue) ?? '');
  const port = createOptionalInputPort(parameter.type, `By default the \`${name}\` parameter.`);
  return {
    ...port,
    prepare(context, portName) {
      const bindInput = port.prepare(context, portName);
      context.recordParameter(parameter);
      return (blackboard) => {
        const input = bindInput(blackboard);
        const readParameter = createParameterReader(blackboard, parameter);
        return { get: () => input.get() ?? readParameter() };
      };
    },
  };
}
