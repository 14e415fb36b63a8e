import type { Document, Pair, Scalar } from 'yaml';
import { rejectUnloadedNode, type NodeType } from '../core/node-type.ts';
import { formatPortValue, type PortContext } from '../core/port-context.ts';
import { DiagnosticCollector, formatDiagnostic } from '../loader/diagnostics.ts';
import { MAX_DEPTH } from '../loader/limits.ts';
import type { Registry } from '../loader/registry.ts';
import { SourceFile, type SourceLocation } from '../loader/source-file.ts';
import { isSubtreeNodeType } from '../loader/subtree-node-type.ts';
import { deriveNodeType, EntryError } from '../ros/nodes/derived-node.ts';
import { quoteRootReferences, toPortValue } from '../ros/nodes/template-parser.ts';
import { parseConstant } from '../script/conversions.ts';
import { getErrorMessage } from '../util/errors.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { isMap } from '../util/values.ts';
import { loadYamlLibrary, readYamlDocument } from '../util/yaml.ts';
import { createLeavesSchemas, type EntryData } from './leaves-schema.ts';
import { createSubtreeNodeType, createXmlSource } from './leaves-subtree.ts';

const MAX_SYNTAX_ERROR_COUNT = 10;

/** Reports an error at the value that the keys in `path` select. */
type ErrorReporter = (path: readonly PropertyKey[], message: string) => void;

/** Returns the parsed document, or undefined if it has syntax errors. */
function parseYaml(source: SourceFile, diagnostics: DiagnosticCollector): Document.Parsed | undefined {
  const { document, errors: syntaxErrors } = readYamlDocument(source.text, { isUntyped: true });
  for (const { code, pos, message } of document.warnings)
    if (code === 'TAG_RESOLVE_FAILED') syntaxErrors.push({ offset: pos[0], message });
  for (const { offset, message } of syntaxErrors.slice(0, MAX_SYNTAX_ERROR_COUNT)) {
    const location = source.getLocation(offset);
    const hint = /: +[!{]|: .*: /.test(source.text.split('\n')[location.line - 1] ?? '')
      ? ' Put a script in double quotes if it starts with ! or {, or contains ": ".'
      : '';
    diagnostics.reportError(location, `Not valid YAML: ${message}.${hint}`);
  }
  return syntaxErrors.length > 0 ? undefined : document;
}

/** Returns a function that finds the last key of a path that exists in `document`: its location and its value. */
function createKeyFinder(document: Document.Parsed, source: SourceFile) {
  const { isMap, isNode, isScalar } = loadYamlLibrary();
  const pairsByMap = new Map<object, Map<string, Pair>>();
  return (path: readonly PropertyKey[]): { location: SourceLocation; scalar: Scalar | undefined } => {
    let offset = 0;
    let value: unknown = document.contents;
    for (const key of path) {
      if (!isMap(value)) break;
      const { items } = value;
      const pairs = pairsByMap.getOrInsertComputed(value, () => new Map(items.map((pair) => [String(pair.key), pair])));
      const pair = pairs.get(String(key));
      if (isNode(pair?.key)) offset = pair.key.range?.[0] ?? offset;
      value = pair?.value;
    }
    return { location: source.getLocation(offset), scalar: isScalar(value) ? value : undefined };
  };
}

function parseConstants(constants: Record<string, unknown> = {}): Map<string, unknown> {
  return new Map(
    Object.entries(constants).map(([name, data]) => {
      const text = formatPortValue(toPortValue(data, name));
      return [name, parseConstant(text)];
    }),
  );
}

/** Prepares `type` with a reference in each required port, so that the errors of its entry are reported at the entry. */
function validateEntry(type: NodeType, constants: Registry['constants'], reportError: ErrorReporter): void {
  // The ports cannot be validated if each tree chooses the ROS type.
  if (Object.values(type.ports).some((port) => port.type === 'ROS type' && port.isRequired)) return;
  const context: PortContext = {
    id: type.id,
    childCount: 0,
    format: 4,
    constants,
    getValue: (port) => (type.ports[port]?.isRequired ? { kind: 'reference', name: port } : undefined),
    getText: (port) => context.getValue(port) && `{${port}}`,
    resolveReference: (key) => ({ key }),
    getOutputTargets: (key) => [{ key, path: [] }],
    recordRead() {},
    recordWrite() {},
    recordParameter() {},
    reportError: (message, port) => reportError(port ? [port] : [], message),
    reportWarning() {},
    // The nodes that use the entry report its warnings.
    isWarningAllowed: () => true,
  };
  type.prepare(context);
}

/** Creates the placeholder for an invalid entry, which is a load error only in the trees that use it. */
function createInvalidNodeType(id: string, diagnostics: DiagnosticCollector): NodeType {
  const cause = diagnostics.getErrors().map(formatDiagnostic).join(' ');
  const prepare: NodeType['prepare'] = (context) => {
    context.reportError(`${id} has an invalid definition: ${cause}`);
    return rejectUnloadedNode;
  };
  return { id, kind: 'action', description: '', ports: {}, acceptsAnyPort: true, prepare };
}

/** The node types from which an entry may derive: those of the registry, and the earlier entries of the file. */
class BaseTypes {
  private readonly types: Map<string, NodeType>;
  /** For each entry, the number of entries in its derivation chain, including itself. */
  private readonly depths = new Map<string, number>();

  constructor(registry: Registry) {
    this.types = new Map(registry.nodes);
  }

  add(type: NodeType): void {
    this.types.set(type.id, type);
  }

  /** Throws an EntryError if `data` is invalid for its base node. */
  deriveType(id: string, data: EntryData, includesSuggestion: boolean): NodeType {
    const { node, description, defaults = {}, optional: optionalPorts = [], outputs = {}, ...ports } = data;
    const depth = 1 + (this.depths.get(node) ?? 0);
    this.depths.set(id, depth);
    if (depth > MAX_DEPTH)
      throw new EntryError(['node'], `The inheritance depth of the entry exceeds the limit of ${MAX_DEPTH}.`);
    const base = this.types.get(node);
    if (!base) {
      const suggestion = includesSuggestion ? formatSuggestion(node, this.types.keys()) : '';
      throw new EntryError(['node'], `Unknown node "${node}".${suggestion}`);
    }
    if (isSubtreeNodeType(base))
      throw new EntryError(
        ['node'],
        `${node} is a subtree, so it cannot be a base node. Write "tree: <${node} .../>".`,
      );
    // The ports of an invalid entry are unknown. A tree that uses the derived entry reports the errors of the base.
    if (base.acceptsAnyPort) return { ...base, id };
    return deriveNodeType({ id, description, ports, defaults, optionalPorts: [optionalPorts].flat(), outputs }, base);
  }
}

/**
 * Returns `baseRegistry` extended by the entries and constants of a leaves file.
 *
 * @param fileDiagnostics receives the errors that invalidate the whole file
 * @param entryDiagnostics receives the errors that invalidate a single entry
 */
export function loadLeavesFile(
  baseRegistry: Registry,
  originalSource: SourceFile,
  fileDiagnostics: DiagnosticCollector,
  entryDiagnostics: DiagnosticCollector,
): Registry {
  const source = new SourceFile(originalSource.name, quoteRootReferences(originalSource.text));
  const document = parseYaml(source, fileDiagnostics);
  if (!document) return baseRegistry;
  const findKey = createKeyFinder(document, source);
  const locateKey = (path: readonly PropertyKey[]): SourceLocation => findKey(path).location;
  const schemas = createLeavesSchemas();

  let fileData: unknown;
  try {
    fileData = document.toJS() || {};
  } catch (error) {
    fileDiagnostics.reportError(locateKey([]), getErrorMessage(error));
    return baseRegistry;
  }
  const file = schemas.file.safeParse(fileData);
  if (!file.success) {
    for (const { path, message } of file.error.issues) fileDiagnostics.reportError(locateKey(path), message);
    return baseRegistry;
  }
  const { constants, ...entries } = file.data;
  const registry = baseRegistry.extend({ constants: parseConstants(constants) });
  const baseTypes = new BaseTypes(registry);

  function loadEntry(id: string, data: unknown, diagnostics: DiagnosticCollector): NodeType | undefined {
    const reportError: ErrorReporter = (path, message) => diagnostics.reportError(locateKey([id, ...path]), message);
    const isSubtree = isMap(data) && 'tree' in data && !('node' in data);
    const entry = (isSubtree ? schemas.subtreeEntry : schemas.entry).safeParse(data);
    for (const issue of entry.error?.issues ?? [])
      reportError(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : issue.path, `${id}: ${issue.message}`);
    if (!entry.success) return undefined;
    try {
      if (!('node' in entry.data)) {
        const { location, scalar } = findKey([id, 'tree']);
        const xmlSource = createXmlSource(entry.data.tree, scalar, location);
        return createSubtreeNodeType(id, entry.data, xmlSource, registry.constants, diagnostics);
      }
      const type = baseTypes.deriveType(id, entry.data, !entryDiagnostics.isLimitReached);
      if (!type.acceptsAnyPort) validateEntry(type, registry.constants, reportError);
      return type;
    } catch (error) {
      if (!(error instanceof EntryError)) throw error;
      reportError(error.path, `${id}: ${error.message}`);
      return undefined;
    }
  }

  const nodes = Object.entries(entries).map(([id, data]) => {
    const diagnostics = new DiagnosticCollector();
    const loadedType = loadEntry(id, data, diagnostics);
    entryDiagnostics.addAll(diagnostics.getAll());
    const type =
      loadedType && diagnostics.getErrors().length === 0 ? loadedType : createInvalidNodeType(id, diagnostics);
    baseTypes.add(type);
    return type;
  });
  return registry.extend({ nodes });
}
