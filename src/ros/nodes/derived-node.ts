import { getRootKeys, splitSubstitutions } from '../../core/key-syntax.ts';
import { rejectUnloadedNode, type NodeType } from '../../core/node-type.ts';
import { formatPortValue, parseReference, type PortValue } from '../../core/port-context.ts';
import type { PortInfo } from '../../core/ports.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import { createBasePortContext, type InputMapping, type OutputMapping } from './derived-port-context.ts';
import { parseTemplate, toPortValue } from './template-parser.ts';

/** Defines a node by assigning values to ports of a base node, as an entry of a leaves file does. */
export interface LeafEntry {
  readonly id: string;
  readonly description?: string | undefined;
  /** Values for the base node's ports, as untyped YAML data. Each `{name}` in them becomes an input port. */
  readonly ports: Readonly<Record<string, unknown>>;
  /** Default values for input ports, as untyped YAML data. */
  readonly defaults: Readonly<Record<string, unknown>>;
  /** The input ports that may be omitted or reference an unset entry. Their fields then have the type's defaults. */
  readonly optionalPorts: readonly string[];
  /** For each output port, a path that starts with an output of the base node, such as `result.error_code`. */
  readonly outputs: Readonly<Record<string, string>>;
}

/** An error in a leaf entry. */
export class EntryError extends Error {
  /** The keys that lead from the entry to the invalid value. */
  readonly path: readonly string[];

  constructor(path: readonly string[], message: string) {
    super(message);
    this.path = path;
  }
}

export function findReferenceNames(value: PortValue | null): readonly string[] {
  if (value?.kind === 'reference') return [value.name];
  if (value?.kind === 'script') return value.referenceNames;
  if (value?.kind === 'literal')
    return splitSubstitutions(value.text).flatMap((part) => (typeof part === 'string' ? [] : part.key));
  return value?.kind === 'template' ? Object.values(value.structure).flatMap(findReferenceNames) : [];
}

function findLiteralTexts(value: PortValue | null): readonly string[] {
  if (value?.kind === 'literal') return [value.text];
  return value?.kind === 'template' ? Object.values(value.structure).flatMap(findLiteralTexts) : [];
}

/** Parses a literal as a script or as a template if the port's `type` has that syntax. */
export function parseForPortType(value: PortValue, port: string, type: string): PortValue {
  if (value.kind !== 'literal') return value;
  if (type === 'script') {
    const tokens = value.text.match(/'[^']*'|\{[^{}]*\}/g) ?? [];
    return { kind: 'script', text: value.text, referenceNames: tokens.flatMap((token) => parseReference(token) ?? []) };
  }
  try {
    return type === 'message' ? parseTemplate(value, port) : value;
  } catch {
    return value; // The port reports the syntax error when it is prepared.
  }
}

function getBaseInput(base: NodeType, port: string): PortInfo {
  const info = Object.hasOwn(base.ports, port) ? base.ports[port] : undefined;
  if (!info) {
    const validKeys = [...Object.keys(base.ports), 'defaults', 'outputs', 'optional', 'description'];
    const hint = formatSuggestion(port, validKeys) || ` An entry may have: ${validKeys.join(', ')}.`;
    throw new EntryError([port], `${base.id} has no port "${port}".${hint}`);
  }
  if (info.direction === 'output')
    throw new EntryError([port], `"${port}" is an output. Map it under "outputs", or in the tree.`);
  return info;
}

function createInputMapping(entry: LeafEntry, base: NodeType, port: string, data: unknown): InputMapping {
  const value = parseForPortType(toPortValue(data, port), port, getBaseInput(base, port).type);
  // A name with a dot is a path, unless the entry lists it as a port.
  const names = findReferenceNames(value).flatMap((name) =>
    Object.hasOwn(entry.defaults, name) || entry.optionalPorts.includes(name) ? name : getRootKeys(name),
  );
  // `{@key}` reads the root blackboard, so it is not a placeholder.
  return { value, placeholders: names.filter((name) => !name.startsWith('@')) };
}

function createOutputMapping(base: NodeType, port: string, expression: string): OutputMapping {
  const baseOutputs = Object.keys(base.ports).filter((name) => base.ports[name]?.direction === 'output');
  const [basePort = '', ...path] = expression
    .trim()
    .replace(/\[(-?\d+)\]/g, '.$1')
    .replace(/^msg\b/, 'message')
    .split('.');
  if (baseOutputs.includes(basePort)) return { port, basePort, path };
  throw new EntryError(
    ['outputs', port],
    `The output "${port}" must start with an output of ${base.id} (${baseOutputs.join(', ')}), not "${basePort}".`,
  );
}

function assertPortsExist(entryKey: string, names: Iterable<string>, ports: ReadonlyMap<string, PortInfo>): void {
  for (const name of names) {
    if (ports.has(name)) continue;
    const message = `There is no {${name}} in this entry.${formatSuggestion(name, ports.keys())}`;
    throw new EntryError([entryKey, name], message);
  }
}

/** Creates the node type that `entry` defines. It has no `origin`. Throws an EntryError if `entry` is invalid. */
export function deriveNodeType(entry: LeafEntry, base: NodeType): NodeType {
  const { optionalPorts } = entry;
  const defaults = new Map(Object.entries(entry.defaults).map(([name, data]) => [name, toPortValue(data, name)]));
  const inputs = new Map(
    Object.entries(entry.ports).map(([port, data]) => [port, createInputMapping(entry, base, port, data)]),
  );
  const outputs = Object.entries(entry.outputs).map(([port, path]) => createOutputMapping(base, port, path));
  const isRequired = (name: string): boolean => !defaults.has(name) && !optionalPorts.includes(name);
  const getDefaultText = (name: string): string | undefined => {
    const value = defaults.get(name);
    return value && formatPortValue(value);
  };

  const ports = new Map<string, PortInfo>();
  for (const [port, { value, placeholders }] of inputs) {
    const { direction, type, description } =
      value.kind === 'reference' && placeholders.includes(value.name)
        ? getBaseInput(base, port)
        : { direction: 'input' as const, type: 'any', description: `Used in \`${port}\`.` };
    for (const name of placeholders) {
      const defaultText = getDefaultText(name);
      ports.set(name, { direction, type, description, isRequired: isRequired(name), defaultText });
    }
  }
  const requiredPorts = [...ports.keys()].filter(isRequired);
  for (const { port, basePort, path } of outputs) {
    const description = `From \`${[basePort, ...path].join('.')}\`.`;
    ports.set(port, { direction: 'output', type: 'any', description, isRequired: false });
  }
  const inheritedPorts = new Set<string>();
  for (const [name, info] of Object.entries(base.ports)) {
    if (inputs.has(name) || ports.has(name)) continue;
    const defaultText = getDefaultText(name) ?? info.defaultText;
    ports.set(name, { ...info, defaultText, isRequired: info.isRequired && defaultText === undefined });
    inheritedPorts.add(name);
  }
  assertPortsExist('defaults', defaults.keys(), ports);
  assertPortsExist('optional', optionalPorts, ports);

  const mapping = { inputs, outputs, inheritedPorts, defaults, optionalPorts, requiredPorts };
  const inheritedMetadata = { ...base };
  // These two traits describe the base node's ID, not its behaviour.
  delete inheritedMetadata.origin;
  delete inheritedMetadata.isNewInFormat4;
  return {
    ...inheritedMetadata,
    baseOrigin: base.origin ?? base.baseOrigin,
    id: entry.id,
    description: entry.description ?? base.description,
    ports: Object.fromEntries(ports),
    // The base's text is not quoted again, which would double its length at each level of inheritance.
    definitionText:
      (base.definitionText ?? base.id) +
      JSON.stringify([entry.ports, entry.defaults, entry.optionalPorts, entry.outputs]),
    presetLiterals: [
      ...(base.presetLiterals ?? []),
      ...[...inputs].flatMap(([port, { value }]) => findLiteralTexts(value).map((text) => ({ port, text }))),
    ],
    prepare(context) {
      const missingPorts = requiredPorts.filter((name) => !context.getValue(name));
      for (const name of missingPorts) context.reportError(`${context.id} needs the port "${name}".`);
      return missingPorts.length > 0 ? rejectUnloadedNode : base.prepare(createBasePortContext(context, mapping));
    },
  };
}
