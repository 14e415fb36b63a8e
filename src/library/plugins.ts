import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type { NodeType, Ports } from '../core/node-type.ts';
import { createInputPort, createOptionalInputPort, createOutputPort } from '../core/ports.ts';
import { Status } from '../core/status.ts';
import {
  anyType,
  booleanType,
  createEnumType,
  createListType,
  exactIntegerType,
  numberType,
  stringType,
  type ValueType,
} from '../core/value-types.ts';
import type { Registry } from '../loader/registry.ts';
import { getErrorMessage } from '../util/errors.ts';
import { getPathKind } from './files.ts';
import type { ActionDeclaration, ConditionDeclaration, StatefulDeclaration } from './plugin-declarations.ts';
import { RosError } from './plugin-execution.ts';
import { defineAction, defineCondition, defineStatefulNode } from './plugin-nodes.ts';
import { createParameterPort } from './plugin-parameters.ts';
import { createInoutPort } from './plugin-ports.ts';
import { createActionPort, createServicePort } from './plugin-requests.ts';
import { createPublisherPort, createTopicPort } from './plugin-topics.ts';
import { createTransformsPort } from './plugin-transforms.ts';

/** The codes of the errors for TypeScript that Node.js cannot run by stripping types. */
const TYPE_STRIPPING_ERROR_CODES = ['ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX', 'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING'];

const API_VALUES = {
  Status,
  input: createInputPort,
  optional: createOptionalInputPort,
  output: createOutputPort,
  inout: createInoutPort,
  ros: {
    action: createActionPort,
    service: createServicePort,
    topic: createTopicPort,
    publisher: createPublisherPort,
    transforms: createTransformsPort,
    parameter: createParameterPort,
  },
  RosError,
  types: {
    number: numberType,
    /** The value is a bigint outside the safe range of a double. It is declared as a number to permit arithmetic. */
    integer: exactIntegerType as ValueType<number>,
    boolean: booleanType,
    text: stringType,
    anything: anyType,
    listOf: createListType,
    oneOf: createEnumType,
  },
};

/** The argument of a plug-in's function. It contains all required values, so a plug-in imports only types. */
export interface PluginApi extends Readonly<typeof API_VALUES> {
  action<Declared extends Ports>(declaration: ActionDeclaration<Declared> | StatefulDeclaration<Declared>): void;
  condition<Declared extends Ports>(declaration: ConditionDeclaration<Declared> | StatefulDeclaration<Declared>): void;
  decorator<Declared extends Ports>(declaration: StatefulDeclaration<Declared>): void;
  control<Declared extends Ports>(declaration: StatefulDeclaration<Declared>): void;
  /** Defines named constants for scripts. */
  constants(values: Readonly<Record<string, number | string | boolean>>): void;
}

export type Plugin = (bt: PluginApi) => void;

/** Throws unless `declaration` has an `id` and one of `functionNames`. A JavaScript plug-in can pass any value. */
function validateDeclaration(declaration: { readonly id: string }, ...functionNames: string[]): void {
  const isValid =
    typeof declaration?.id === 'string' &&
    functionNames.some((name) => typeof Reflect.get(declaration, name) === 'function');
  if (!isValid) throw new Error(`a node needs an "id" and a function "${functionNames.join('" or "')}"`);
}

/** Returns `registry` extended with the nodes and constants that `plugin` declares. */
export function registerPlugin(registry: Registry, plugin: Plugin): Registry {
  const nodes: NodeType[] = [];
  const constants = new Map<string, unknown>();
  const result: unknown = plugin({
    ...API_VALUES,
    action(declaration) {
      validateDeclaration(declaration, 'run', 'create');
      nodes.push('run' in declaration ? defineAction(declaration) : defineStatefulNode('action', declaration));
    },
    condition(declaration) {
      validateDeclaration(declaration, 'check', 'create');
      nodes.push('check' in declaration ? defineCondition(declaration) : defineStatefulNode('condition', declaration));
    },
    decorator(declaration) {
      validateDeclaration(declaration, 'create');
      nodes.push(defineStatefulNode('decorator', declaration));
    },
    control(declaration) {
      validateDeclaration(declaration, 'create');
      nodes.push(defineStatefulNode('control', declaration));
    },
    constants(values) {
      for (const [name, value] of Object.entries(values)) constants.set(name, value);
    },
  });
  if (result instanceof Promise)
    throw new Error('a plug-in must register its nodes synchronously, so its function cannot be async');
  return registry.extend({ nodes, constants });
}

/**
 * Loads a CommonJS or ES module, in JavaScript or TypeScript, that exports a plug-in as `register` or by default.
 *
 * @param specifier a path or a package name
 */
export function registerPluginModule(registry: Registry, specifier: string): Registry {
  try {
    const require = createRequire(resolve('index.js'));
    const moduleExports = require(getPathKind(specifier) ? resolve(specifier) : specifier) as
      Record<string, unknown> | Plugin;
    const plugin =
      typeof moduleExports === 'function' ? moduleExports : (moduleExports.register ?? moduleExports.default);
    if (typeof plugin !== 'function') throw new Error('expected it to export a function, as "register" or by default');
    return registerPlugin(registry, plugin as Plugin);
  } catch (error) {
    const code = (error as NodeJS.ErrnoException | undefined)?.code ?? '';
    const hint = TYPE_STRIPPING_ERROR_CODES.includes(code) ? ' Compile it to JavaScript first.' : '';
    const [reason] = getErrorMessage(error).split('\n');
    throw new Error(`The plug-in ${specifier} did not load: ${reason}.${hint}`, { cause: error });
  }
}
