import { dirname, resolve } from 'node:path';
import type { DiagnosticCollector } from '../loader/diagnostics.ts';
import { getElementId, type TreeDocument, type TreeSource } from '../loader/document.ts';
import type { Registry, RegistryLayer } from '../loader/registry.ts';
import { isSubtreeNodeType } from '../loader/subtree-node-type.ts';
import type { ResolutionContext } from '../loader/tree-compiler.ts';
import { createStepCounter, getOrComputeInSteps, toSteps, type Steps } from '../util/steps.ts';
import type { FileReader, TreeIndex } from './file-reader.ts';
import { IncludeResolver } from './include-resolver.ts';
import { findLeavesFiles } from './library-files.ts';
import type { ParsedFile } from './parsers.ts';

export interface LibraryOptions {
  /** The node types that are available without a leaves file. */
  readonly registry: Registry;
  /** The library's directories and files. */
  readonly paths?: readonly string[];
  /** Leaves files for all trees. They take precedence over those in a tree's directory. */
  readonly leaves?: readonly string[];
  /** Node types that take precedence over all others. */
  readonly overrides?: RegistryLayer;
  readonly allowUnknown?: boolean;
}

/** The result of resolving the names that one document uses. */
interface DocumentScope {
  readonly registry: Registry;
  /** The matching trees for each ID that is called, or that is not a node type. */
  readonly treesById: Map<string, readonly TreeSource[]>;
  /** All visible trees. Set only if a call has no match. */
  visibleTrees?: readonly TreeIndex[];
}

/** Matches the tags whose `ID` attribute is the node type. */
const KIND_TAG = /^(Action|Condition|Control|Decorator)$/;

/** Reads the files that the trees of one main document depend on: includes, siblings, library and leaves files. */
export class TreeResolver {
  private readonly scopes = new Map<TreeDocument, DocumentScope>();
  /** By the directory of the document. */
  private readonly registries = new Map<string | undefined, Registry>();
  /** For the XML of each subtree entry of a `leaves.yaml`, the path of that file. */
  private readonly entryPaths = new Map<TreeDocument, string>();
  private readonly mainDocument: TreeDocument;
  private readonly options: LibraryOptions;
  private readonly reader: FileReader;
  private readonly includes: IncludeResolver;
  private readonly diagnostics: DiagnosticCollector;
  private readonly entryDiagnostics: DiagnosticCollector | undefined;

  /** @param entryDiagnostics receives the errors of all leaves file entries, including those that no tree uses */
  constructor(
    mainDocument: TreeDocument,
    options: LibraryOptions,
    reader: FileReader,
    diagnostics: DiagnosticCollector,
    entryDiagnostics?: DiagnosticCollector,
  ) {
    this.mainDocument = mainDocument;
    this.options = options;
    this.reader = reader;
    this.diagnostics = diagnostics;
    this.entryDiagnostics = entryDiagnostics;
    this.includes = new IncludeResolver(reader, diagnostics, options.allowUnknown ?? false);
  }

  /** Returns the main document and all documents that it includes transitively. */
  getIncludeClosure(): Steps<readonly TreeDocument[]> {
    return this.includes.getIncludeClosure(this.mainDocument);
  }

  /** Returns the trees of all subtree entries that the main document can use. */
  getEntryTrees(): TreeSource[] {
    return getEntryTrees(this.getScope(this.mainDocument).registry);
  }

  /** Resolves `trees` and the trees that they call transitively. The returned context performs no file access. */
  *resolveTrees(trees: readonly TreeSource[]): Steps<ResolutionContext> {
    const reachableTrees = new Set(trees);
    for (const tree of reachableTrees) yield* this.resolveElements(tree, reachableTrees);
    const { scopes, options } = this;
    return {
      allowUnknown: options.allowUnknown ?? false,
      getRegistry: (document) => scopes.get(document)?.registry ?? options.registry,
      findTrees: (id, document) => scopes.get(document)?.treesById.get(id) ?? [],
      getTreeIds: (document) => (scopes.get(document)?.visibleTrees ?? []).values().flatMap((index) => index.keys()),
    };
  }

  private *resolveElements({ element: treeElement, document }: TreeSource, reachableTrees: Set<TreeSource>): Steps {
    const isFormat3 = document.format === 3;
    const { registry } = this.getScope(document);
    const shouldYield = createStepCounter();
    const pendingElements = [...treeElement.children];
    yield;
    for (let element = pendingElements.pop(); element; element = pendingElements.pop()) {
      if (shouldYield()) yield;
      const { tag, children } = element;
      if (tag === 'SubTree' || (isFormat3 && tag === 'SubTreePlus')) {
        yield* this.resolveCall(getElementId(element), document, reachableTrees);
        continue;
      }
      for (const child of children) pendingElements.push(child);
      const id = (KIND_TAG.test(tag) && getElementId(element)) || tag;
      const type = registry.nodes.get(id);
      if (isSubtreeNodeType(type)) reachableTrees.add(type.tree);
      if (type) continue;
      // In format 3, a tree of the same file can be called by its ID. Otherwise a match improves the error message.
      if (isFormat3 && document.trees.has(id) && children.length === 0)
        yield* this.resolveCall(id, document, reachableTrees);
      else if (!this.options.allowUnknown) yield* this.findTrees(id, document);
    }
  }

  private *resolveCall(id: string | undefined, document: TreeDocument, reachableTrees: Set<TreeSource>): Steps {
    if (id === undefined) return;
    const [tree, duplicate] = yield* this.findTrees(id, document);
    if (tree && !duplicate) reachableTrees.add(tree);
    if (tree || this.options.allowUnknown) return;
    yield;
    const scope = this.getScope(document);
    if (!scope.visibleTrees) {
      const indexes: TreeIndex[] = [];
      for (const readIndex of this.getSearchIndexes(document)) indexes.push(yield* readIndex);
      scope.visibleTrees = indexes;
    }
    // A malformed file whose text contains the ID may define the tree.
    for (const { source, diagnostics } of this.reader.malformedFiles)
      if (source?.text.includes(id)) this.diagnostics.addAll(diagnostics);
  }

  /** Also reports the diagnostics of the document's file, so it is called only for reachable documents. */
  private getScope(document: TreeDocument): DocumentScope {
    return this.scopes.getOrInsertComputed(document, () => {
      this.diagnostics.addAll(this.reader.getDocumentFile(document)?.diagnostics ?? []);
      const path = this.getDocumentPath(document);
      const registry = this.registries.getOrInsertComputed(path && dirname(path), () => this.createRegistry(document));
      return { registry, treesById: new Map() };
    });
  }

  /** Returns the path whose directory provides the leaves files and the sibling trees of `document`. */
  private getDocumentPath(document: TreeDocument): string | undefined {
    return this.reader.getDocumentFile(document)?.path ?? this.entryPaths.get(document);
  }

  private createRegistry(document: TreeDocument): Registry {
    const { reader, options } = this;
    const implicitPaths = [this.mainDocument, document].flatMap((source) =>
      findLeavesFiles(reader, this.getDocumentPath(source), options.paths),
    );
    const leavesPaths = [...implicitPaths, ...(options.leaves ?? []).map((path) => resolve(path))];
    let { registry } = options;
    for (const path of leavesPaths.filter((candidate, index) => leavesPaths.lastIndexOf(candidate) === index)) {
      const file = reader.readLeavesFile(path, registry);
      this.diagnostics.addAll(file.diagnostics);
      this.entryDiagnostics?.addAll(file.entryDiagnostics);
      registry = file.registry;
      if (implicitPaths.includes(path))
        for (const tree of getEntryTrees(registry)) this.entryPaths.getOrInsert(tree.document, path);
    }
    return options.overrides ? registry.extend(options.overrides) : registry;
  }

  private findTrees(id: string, document: TreeDocument): Steps<readonly TreeSource[]> {
    return getOrComputeInSteps(this.getScope(document).treesById, id, () => this.searchTrees(id, document));
  }

  private *searchTrees(id: string, document: TreeDocument): Steps<readonly TreeSource[]> {
    const localTree = document.trees.get(id);
    if (localTree) return [localTree];
    for (const readIndex of this.getSearchIndexes(document)) {
      const matches = (yield* readIndex).get(id);
      if (matches) return matches;
    }
    return [];
  }

  /** Returns the trees that are visible from `document`, in order of precedence. Files are read lazily. */
  private getSearchIndexes(document: TreeDocument): Steps<TreeIndex>[] {
    const { reader, options, includes } = this;
    const getIndex = (cacheKey: unknown, readDocuments: () => Steps<readonly TreeDocument[]>) =>
      getOrComputeInSteps(reader.treeIndexes, cacheKey, () => createIndex(readDocuments()));
    function* getIncludeIndex(source: TreeDocument): Steps<TreeIndex> {
      // This reports the errors of the includes, also if another resolver has created the index.
      const closure = yield* includes.getIncludeClosure(source);
      return yield* getIndex(source, () => toSteps(() => closure));
    }
    const path = this.getDocumentPath(document);
    return [
      ...[document, this.mainDocument].map(getIncludeIndex),
      ...(path ? [getIndex(dirname(path), () => getDocuments(reader.readDirectory(dirname(path), false)))] : []),
      getIndex(options, () => getDocuments(reader.readPaths(options.paths ?? []))),
    ];
  }
}

function getEntryTrees({ nodes }: Registry): TreeSource[] {
  return [...nodes.values()].filter(isSubtreeNodeType).map(({ tree }) => tree);
}

function* getDocuments(readFiles: Steps<readonly ParsedFile[]>): Steps<TreeDocument[]> {
  return (yield* readFiles).flatMap((file) => file.document ?? []);
}

function* createIndex(readDocuments: Steps<readonly TreeDocument[]>): Steps<TreeIndex> {
  const index = new Map<string, TreeSource[]>();
  for (const { trees } of yield* readDocuments) {
    for (const tree of trees.values()) {
      index.getOrInsert(tree.id, []).push(tree);
      yield;
    }
  }
  return index;
}
