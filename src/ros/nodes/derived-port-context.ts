import { formatPathStep, getRootKeys, parsePathStep } from '../../core/key-syntax.ts';
import { describeMissingMember, findMember } from '../../core/members.ts';
import {
  formatPortValue,
  parsePortValue,
  resolvePortSource,
  resolvePortValue,
  type PortContext,
  type PortSource,
  type PortValue,
} from '../../core/port-context.ts';
import { parseTemplate } from './template-parser.ts';

/** Maps the output `port` of a derived node to the part at `path` of its base node's output `basePort`. */
export interface OutputMapping {
  readonly port: string;
  readonly basePort: string;
  readonly path: readonly string[];
}

/** The value that a derived node assigns to an input of its base node. */
export interface InputMapping {
  readonly value: PortValue;
  /** The references in `value` that are input ports of the derived node. */
  readonly placeholders: readonly string[];
}

/** How the ports of a derived node map to those of its base node. */
export interface PortMapping {
  /** By the name of the base node's port. */
  readonly inputs: ReadonlyMap<string, InputMapping>;
  readonly outputs: readonly OutputMapping[];
  /** The ports of the base node that the derived node exposes unchanged. */
  readonly inheritedPorts: ReadonlySet<string>;
  readonly defaults: ReadonlyMap<string, PortValue>;
  readonly optionalPorts: readonly string[];
  readonly requiredPorts: readonly string[];
}

/** Creates the context of the base node from `outerContext`, which is that of an element of the derived node. */
export function createBasePortContext(outerContext: PortContext, mapping: PortMapping): PortContext {
  const { inputs, outputs, inheritedPorts, defaults, optionalPorts, requiredPorts } = mapping;

  function getValue(port: string): PortValue | undefined {
    return inheritedPorts.has(port) ? (outerContext.getValue(port) ?? defaults.get(port)) : inputs.get(port)?.value;
  }

  function resolvePlaceholder(name: string, acceptsEmptyText: boolean): PortSource | undefined {
    const source =
      resolvePortSource(outerContext, name, acceptsEmptyText) ??
      resolvePortValue(outerContext, name, acceptsEmptyText, defaults.get(name));
    if (!source && requiredPorts.includes(name)) throw new Error(`the port "${name}" needs a value`);
    if (source && 'text' in source) return { scope: { context: outerContext, port: name }, ...source };
    return source && optionalPorts.includes(name) ? { ...source, isOptional: true } : source;
  }

  /** Resolves `name` in the value of the base node's `port`. The keys of a path may be placeholders. */
  function resolveReference(name: string, port: string, acceptsEmptyText: boolean): PortSource | undefined {
    const placeholders = inputs.get(port)?.placeholders ?? [];
    if (placeholders.includes(name)) return resolvePlaceholder(name, acceptsEmptyText);
    const step = parsePathStep(name);
    if (!step || !getRootKeys(name).some((key) => placeholders.includes(key)))
      return outerContext.resolveReference(name, port, acceptsEmptyText);
    const container = resolveReference(step.parentKey, port, false);
    const selector = 'key' in step.selector ? resolveReference(step.selector.key, port, false) : step.selector;
    if (!container || !selector) return undefined;
    if ('key' in container && !container.literal)
      return { ...container, key: formatPathStep({ parentKey: container.key, selector }) };
    if ('key' in container || 'key' in selector)
      throw new Error(`cannot read {${name}}: expected a blackboard key for "${step.parentKey}", found a literal`);
    const value = container.template ?? parseTemplate(parsePortValue(container.text, name), name);
    const structure = value.kind === 'template' ? value.structure : container.text;
    const member = findMember(structure, selector.text) as PortValue | undefined;
    if (!member)
      throw new Error(`cannot read {${name}}: ${describeMissingMember(step.parentKey, structure, selector.text)}`);
    const scope = container.scope ?? { context: outerContext, port };
    const source = resolvePortValue(scope.context, scope.port, acceptsEmptyText, member);
    return source && 'text' in source ? { scope, ...source } : source;
  }

  /** Returns the port of the derived node at which a diagnostic for `basePort` is reported. */
  function findOuterPort(basePort = ''): string {
    return inputs.get(basePort)?.placeholders.find((name) => outerContext.getValue(name)) ?? basePort;
  }

  return {
    id: outerContext.id,
    childCount: outerContext.childCount,
    format: outerContext.format,
    constants: outerContext.constants,
    getValue,
    getText(port) {
      const value = getValue(port);
      return value && formatPortValue(value);
    },
    resolveReference,
    getOutputTargets: (port) => [
      ...outputs
        .filter(({ basePort }) => basePort === port)
        .flatMap((output) =>
          outerContext.getOutputTargets(output.port).map(({ key, path }) => ({ key, path: [...output.path, ...path] })),
        ),
      ...(inheritedPorts.has(port) ? outerContext.getOutputTargets(port) : []),
    ],
    recordRead: (key) => outerContext.recordRead(key),
    recordWrite: (key) => outerContext.recordWrite(key),
    recordParameter: (parameter) => outerContext.recordParameter(parameter),
    reportError: (message, port) => outerContext.reportError(message, findOuterPort(port)),
    isWarningAllowed: (name) => outerContext.isWarningAllowed(name),
    reportWarning: (name, message, port) => outerContext.reportWarning(name, message, findOuterPort(port)),
  };
}
