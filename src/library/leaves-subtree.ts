import type { Scalar } from 'yaml';
import { getRootKeys } from '../core/key-syntax.ts';
import { rejectUnloadedNode } from '../core/node-type.ts';
import { formatPortValue, parsePortValue, type PortValue } from '../core/port-context.ts';
import type { PortInfo } from '../core/ports.ts';
import type { DiagnosticCollector } from '../loader/diagnostics.ts';
import { parseDocument, type TreeSource } from '../loader/document.ts';
import { isPortName } from '../loader/port-names.ts';
import type { Registry } from '../loader/registry.ts';
import { SourceFile, type SourceLocation } from '../loader/source-file.ts';
import { parseSubtreeLiteral } from '../loader/subtree-call.ts';
import type { SubtreeNodeType } from '../loader/subtree-node-type.ts';
import type { XmlElement } from '../loader/xml/parser.ts';
import { EntryError, findReferenceNames, parseForPortType } from '../ros/nodes/derived-node.ts';
import { toPortValue } from '../ros/nodes/template-parser.ts';
import { Numeral } from '../util/numeral.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import type { SubtreeEntryData } from './leaves-schema.ts';

/** Text inside another file, whose line and column numbers are those of that file. */
class EmbeddedSource extends SourceFile {
  private readonly start: SourceLocation;
  private readonly isVerbatim: boolean;

  /** @param isVerbatim whether the file contains `text` at `start`; otherwise every location is `start` */
  constructor(text: string, start: SourceLocation, isVerbatim: boolean) {
    super(start.file, text);
    this.start = start;
    this.isVerbatim = isVerbatim;
  }

  override getLineAndColumn(offset: number): { line: number; column: number } {
    return this.start.source.getLineAndColumn(this.start.offset + (this.isVerbatim ? offset : 0));
  }
}

/** @param scalar the YAML node of `xml`; undefined if an alias provides it */
export function createXmlSource(xml: string, scalar: Scalar | undefined, keyLocation: SourceLocation): SourceFile {
  const { source } = keyLocation;
  const [startOffset = 0, endOffset = 0] = scalar?.range ?? [];
  const rawText = source.text.slice(startOffset, endOffset);
  // A block scalar has no escapes, so its indented lines are equivalent XML.
  const text = scalar?.type?.startsWith('BLOCK') ? rawText.replace(/^.*\n?/, '') : xml;
  const index = rawText.lastIndexOf(text);
  return new EmbeddedSource(text, index < 0 ? keyLocation : source.getLocation(startOffset + index), index >= 0);
}

/** Returns the keys in the `{name}` references of `element` and its descendants, except private keys and root keys. */
function findPlaceholders({ attributes, children }: XmlElement): string[] {
  const keys = [...attributes]
    .filter(([port]) => isPortName(port))
    .flatMap(([port, text]) => findReferenceNames(parseForPortType(parsePortValue(text, port), port, 'message')))
    .flatMap((name) => getRootKeys(name));
  return [...keys.filter((key) => !/^[_@]/.test(key)), ...children.flatMap(findPlaceholders)];
}

function toBlackboardValue(value: PortValue | null): unknown {
  if (value?.kind !== 'template') return value && parseSubtreeLiteral(formatPortValue(value));
  const { structure } = value;
  if (Array.isArray(structure)) return structure.map(toBlackboardValue);
  return Object.fromEntries(Object.entries(structure).map(([name, item]) => [name, toBlackboardValue(item)]));
}

/** Parses a map or a list in YAML flow style, so that the entry can read its members. Other text is a scalar. */
function parseStructure(text: string): PortValue {
  const literal = { kind: 'literal', text } as const;
  return /^\s*[[{]/.test(text) ? parseForPortType(literal, '', 'message') : literal;
}

function formatConstant(value: unknown): string {
  return value instanceof Numeral ? value.text : String(value);
}

function createPorts(data: SubtreeEntryData, element: XmlElement, constants: Registry['constants']) {
  const { defaults = {}, inputs = [], optional: optionalNames = [], outputs = [] } = data;
  const optionalPorts = new Set([optionalNames].flat());
  const outputPorts = new Set([outputs].flat());
  const names = new Set([...findPlaceholders(element), ...[inputs].flat(), ...outputPorts]);
  for (const name of names) {
    if (isPortName(name)) continue;
    throw new EntryError(['tree'], `"${name}" is a reserved attribute, so it cannot be a port. Use another key.`);
  }
  for (const [entryKey, listedNames] of Object.entries({ defaults: Object.keys(defaults), optional: optionalPorts })) {
    const unknownName = [...listedNames].find((name) => !names.has(name));
    if (unknownName === undefined) continue;
    const hint = formatSuggestion(unknownName, names) || ' If only a script reads it, list it under "inputs".';
    throw new EntryError([entryKey, unknownName], `There is no {${unknownName}} in this entry.${hint}`);
  }
  const createPort = (name: string): PortInfo => {
    const text = Object.hasOwn(defaults, name) ? formatPortValue(toPortValue(defaults[name], name)) : undefined;
    return {
      direction: outputPorts.has(name) ? 'output' : 'input',
      type: 'any',
      description: '',
      isRequired: text === undefined && !optionalPorts.has(name) && !outputPorts.has(name),
      defaultText: text && formatConstant(constants.get(text) ?? text),
    };
  };
  return new Map(names.values().map((name) => [name, createPort(name)]));
}

/** Returns undefined, after reporting an error, if `source` is not readable XML. Throws an EntryError for other errors. */
export function createSubtreeNodeType(
  id: string,
  data: SubtreeEntryData,
  source: SourceFile,
  constants: Registry['constants'],
  diagnostics: DiagnosticCollector,
): SubtreeNodeType | undefined {
  const fragment = parseDocument(source, diagnostics);
  if (!fragment) return undefined;
  const [fragmentTree] = fragment.trees.values();
  if (!fragmentTree || fragment.format !== undefined)
    throw new EntryError(['tree'], 'Expected one node under "tree", such as <Sequence>, without <root>.');
  const { element } = fragmentTree;
  const ports = createPorts(data, element, constants);
  const requiredInputs = [...ports.keys()].filter((name) => ports.get(name)?.isRequired);
  const defaults = new Map(ports.entries().map(([name, { defaultText }]) => [name, defaultText]));
  const document = { ...fragment, trees: new Map(), models: new Map([[id, { ports: defaults, requiredInputs }]]) };
  const tree: TreeSource = { id, element, document };
  return {
    id,
    kind: 'action',
    description: data.description ?? '',
    ports: Object.fromEntries(ports),
    tree,
    parseLiteral: (text) => toBlackboardValue(parseStructure(text)),
    prepare(context) {
      for (const [name, { defaultText = '' }] of ports) {
        const value = parseStructure(context.getText(name) ?? defaultText);
        const [key] = value.kind === 'template' ? findReferenceNames(value) : [];
        if (key === undefined) continue;
        const hint = 'Build the value in a Script, and pass its key.';
        context.reportError(
          `${id}, port "${name}": expected a constant map or list, found {${key}} in it. ${hint}`,
          name,
        );
      }
      for (const name of requiredInputs.filter((port) => !context.getValue(port))) {
        const hint = `If {${name}} is private to the entry, rename it to {_${name}}; if it is written, list it under "outputs".`;
        context.reportError(`${id} needs the port "${name}". ${hint}`);
      }
      return rejectUnloadedNode;
    },
  };
}
