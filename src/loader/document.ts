import { basename } from 'node:path';
import { formatSuggestion } from '../util/suggestions.ts';
import { isWarningAllowed, type DiagnosticCollector } from './diagnostics.ts';
import { isBarePortValue } from './format3.ts';
import { MAX_ATTRIBUTE_ERROR_COUNT } from './limits.ts';
import { describeIgnoredAttribute, isPortName } from './port-names.ts';
import type { SourceFile } from './source-file.ts';
import { getAttributeLocation, parseXml, type XmlElement } from './xml/parser.ts';

/** A `<BehaviorTree>` element before compilation. */
export interface TreeSource {
  readonly id: string;
  readonly element: XmlElement;
  readonly document: TreeDocument;
}

export interface TreeModel {
  /** The declared ports, with their default values. */
  readonly ports: ReadonlyMap<string, string | undefined>;
  /** The `input_port`s that have no default. */
  readonly requiredInputs: readonly string[];
}

/** A parsed tree file. */
export interface TreeDocument {
  readonly source: SourceFile;
  /** Undefined for a fragment with no `<root>`, which is compiled as format 4. */
  readonly format: 3 | 4 | undefined;
  readonly root: XmlElement;
  readonly trees: ReadonlyMap<string, TreeSource>;
  readonly includes: readonly XmlElement[];
  /** The value of `main_tree_to_execute`. */
  readonly mainTreeId: string | undefined;
  /** The entries of `<TreeNodesModel>`, by tree ID. */
  readonly models: ReadonlyMap<string, TreeModel>;
}

const ROOT_ATTRIBUTES = ['BTCPP_format', 'main_tree_to_execute'];
const ROOT_CHILD_TAGS = ['BehaviorTree', 'include', 'TreeNodesModel'];

export function getElementId(element: XmlElement): string | undefined {
  return element.attributes.get('ID')?.trim() || undefined;
}

/** Returns the name of `file` without its directory and its `.xml` extension. */
export function getFileStem(file: string): string {
  return basename(file).replace(/\.xml$/i, '');
}

function isSubtreeElement({ tag }: XmlElement): boolean {
  return tag === 'SubTree' || tag === 'SubTreePlus';
}

function findChildren(parent: XmlElement, tag: string): XmlElement[] {
  return parent.children.filter((child) => child.tag === tag);
}

/** Warns about misspelled attributes: with a typo in `BTCPP_format`, the file would run as format 3. */
function checkRootAttributes(root: XmlElement, diagnostics: DiagnosticCollector): void {
  for (const expectedName of ROOT_ATTRIBUTES.filter((name) => !root.attributes.has(name))) {
    const misspelledName = root.attributes.keys().find((name) => formatSuggestion(name, [expectedName]));
    if (!misspelledName) continue;
    const message = `The unknown attribute "${misspelledName}" is ignored. Did you mean "${expectedName}"?`;
    diagnostics.reportWarning(getAttributeLocation(root, misspelledName), 'ignored-attribute', message);
  }
}

/** Warns about attributes such as `_skipIf` on `<root>` or `<BehaviorTree>`, where they have no effect. */
function checkReservedAttributes(element: XmlElement, diagnostics: DiagnosticCollector): void {
  if (isWarningAllowed(element.attributes, 'ignored-attribute')) return;
  for (const name of element.attributes.keys().take(MAX_ATTRIBUTE_ERROR_COUNT)) {
    const warning = describeIgnoredAttribute(name, ['_allow']);
    if (warning) diagnostics.reportWarning(getAttributeLocation(element, name), 'ignored-attribute', warning);
  }
}

function findSubtreeCalls(element: XmlElement): XmlElement[] {
  return isSubtreeElement(element) ? [element] : element.children.flatMap(findSubtreeCalls);
}

/** Rejects a file with no `BTCPP_format` that uses format 4's `_autoremap`, if the format determines a port's value. */
function checkAmbiguousFormat(root: XmlElement, diagnostics: DiagnosticCollector): void {
  const trees = findChildren(root, 'BehaviorTree');
  const calls = trees.flatMap(findSubtreeCalls).filter(({ tag }) => tag === 'SubTree');
  if (!calls.some(({ attributes }) => attributes.has('_autoremap'))) return;
  for (const call of calls) {
    const [name, value] = call.attributes.entries().find((attribute) => isBarePortValue(...attribute)) ?? [];
    if (name === undefined) continue;
    const message =
      `${name}="${value}" is a literal in format 4 and a key in format 3, and the file uses format 4's _autoremap ` +
      'but declares no format. Add BTCPP_format="4" to <root>, or BTCPP_format="3" for a key.';
    return diagnostics.reportError(getAttributeLocation(call, name), message);
  }
}

function parseFormatVersion(root: XmlElement, diagnostics: DiagnosticCollector): 3 | 4 {
  const version = root.attributes.get('BTCPP_format')?.trim() ?? '3';
  if (!/^[34](\.\d+)*$/.test(version)) {
    const message = `Expected BTCPP_format="3" or "4", found "${version}".`;
    diagnostics.reportError(getAttributeLocation(root, 'BTCPP_format'), message);
  }
  return version.startsWith('3') ? 3 : 4;
}

function parseModel(model: XmlElement): TreeModel {
  const getName = ({ attributes }: XmlElement): string => attributes.get('name') ?? '';
  const ports = model.children.filter(({ tag }) => tag.endsWith('_port'));
  const requiredPorts = ports.filter(({ tag, attributes }) => tag === 'input_port' && !attributes.has('default'));
  return {
    ports: new Map(ports.map((port) => [getName(port), port.attributes.get('default')])),
    requiredInputs: requiredPorts.map(getName).filter((name) => name && isPortName(name)),
  };
}

function parseModels(root: XmlElement): TreeDocument['models'] {
  const models = findChildren(root, 'TreeNodesModel').flatMap(({ children }) => children.filter(isSubtreeElement));
  return new Map(models.map((model) => [getElementId(model) ?? '', parseModel(model)]));
}

/** Wraps `element` in the `<BehaviorTree>` and `<root>` elements that a fragment omits. */
function wrapInRoot(element: XmlElement): XmlElement {
  if (element.tag === 'root') return element;
  const isRootChild = element.tag === 'BehaviorTree' || element.tag === 'TreeNodesModel';
  return wrapInRoot({
    tag: isRootChild ? 'root' : 'BehaviorTree',
    attributes: new Map(),
    children: [element],
    location: element.location,
  });
}

function reportDuplicateTree(element: XmlElement, previous: TreeSource, diagnostics: DiagnosticCollector): void {
  if (getElementId(element) === undefined) {
    diagnostics.reportError(element.location, 'A file with several trees needs an ID on each <BehaviorTree>.');
  } else if (!isWarningAllowed(element.attributes, 'duplicate-tree')) {
    const effect = previous.document.format === 3 ? 'is ignored' : 'replaces it';
    const { line } = previous.element.location;
    const message = `The tree "${previous.id}" is already defined at line ${line}; this definition ${effect}.`;
    diagnostics.reportWarning(element.location, 'duplicate-tree', message);
  }
}

/** Returns undefined, after reporting an error, if `source` is not readable XML. */
export function parseDocument(source: SourceFile, diagnostics: DiagnosticCollector): TreeDocument | undefined {
  const documentElement = parseXml(source, diagnostics);
  if (!documentElement) return undefined;
  const root = wrapInRoot(documentElement);
  checkRootAttributes(root, diagnostics);
  checkReservedAttributes(root, diagnostics);
  const trees = new Map<string, TreeSource>();
  const document: TreeDocument = {
    source,
    format: root === documentElement ? parseFormatVersion(root, diagnostics) : undefined,
    root,
    trees,
    includes: findChildren(root, 'include'),
    mainTreeId: root.attributes.get('main_tree_to_execute')?.trim() || undefined,
    models: parseModels(root),
  };
  for (const element of findChildren(root, 'BehaviorTree')) {
    checkReservedAttributes(element, diagnostics);
    const id = getElementId(element) ?? getFileStem(source.name);
    const previous = trees.get(id);
    if (previous) reportDuplicateTree(element, previous, diagnostics);
    if (!previous || document.format !== 3) trees.set(id, { id, element, document });
  }
  if (document.format === 3 && !root.attributes.has('BTCPP_format')) checkAmbiguousFormat(root, diagnostics);
  if (!root.children.some(({ tag }) => ROOT_CHILD_TAGS.includes(tag))) {
    const { location, tag } = root.children[0] ?? root;
    diagnostics.reportError(location, `Expected a <BehaviorTree> in <root>.${formatSuggestion(tag, ROOT_CHILD_TAGS)}`);
  }
  return document;
}

export function findCalledTreeIds({ element }: TreeSource): string[] {
  return findSubtreeCalls(element).map((call) => getElementId(call) ?? '');
}

/** Returns the IDs of the subtrees that the trees of `document` call directly. */
export function getCalledTreeIds(document: TreeDocument): Set<string> {
  return new Set(document.trees.values().flatMap(findCalledTreeIds));
}
