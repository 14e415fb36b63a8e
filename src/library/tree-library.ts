import { basename, resolve, sep } from 'node:path';
import type { TreeDefinition } from '../loader/definition.ts';
import { DiagnosticCollector, formatDiagnostic, LoadError, type Diagnostic } from '../loader/diagnostics.ts';
import { getFileStem } from '../loader/document.ts';
import { reportIgnoredMonitors } from '../loader/ignored-monitors.ts';
import { TreeCompiler } from '../loader/tree-compiler.ts';
import { mapInSteps, runSteps, type Steps } from '../util/steps.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { truncateText } from '../util/text.ts';
import { ParsedFileCache } from './file-cache.ts';
import { FileReader } from './file-reader.ts';
import { getDisplayPath } from './files.ts';
import { readLibraryFiles } from './library-files.ts';
import { findMainTree, formatNameList } from './main-tree.ts';
import { parseTreeInSteps, type ParsedFile } from './parsers.ts';
import { TreeResolver, type LibraryOptions } from './tree-resolver.ts';

/** A compiled tree, from which any number of live trees can be built. */
export interface LoadedTree {
  readonly definition: TreeDefinition;
  /** The warnings of the loader. `check` adds those of the lint rules. */
  readonly warnings: readonly Diagnostic[];
}

export interface LibraryEntry {
  /** A name that `loadNamed` accepts. */
  readonly name: string;
  readonly file: string;
}

/** A name matches no tree in the library, or several. */
export class LookupError extends Error {}

const MAX_NAME_LENGTH = 200;

/** Names each tree by its ID if that is unique, or else by its file name if that is unique, or else by its path. */
function* listEntries(files: readonly ParsedFile[]): Steps<LibraryEntry[]> {
  const [idCounts, fileNameCounts] = [new Map<string, number>(), new Map<string, number>()];
  for (const { path = '', document } of files) {
    fileNameCounts.set(basename(path), (fileNameCounts.get(basename(path)) ?? 0) + 1);
    for (const id of document?.trees.keys() ?? []) idCounts.set(id, (idCounts.get(id) ?? 0) + 1);
    yield;
  }
  const getUniqueName = (id: string, path: string): string => {
    if (idCounts.get(id) === 1) return id;
    return fileNameCounts.get(basename(path)) === 1 ? basename(path) : path;
  };
  const pathsByName = new Map<string, string>();
  for (const { path = '', document } of files) {
    for (const id of document?.trees.keys() ?? []) pathsByName.set(getUniqueName(id, path), path);
    yield;
  }
  return yield* mapInSteps(pathsByName, ([name, file]) => ({ name, file }));
}

/** The message starts with the errors of malformed files whose text contains `name`. */
function* createNotFoundError(name: string, files: readonly ParsedFile[]): Steps<LookupError> {
  const names = (yield* listEntries(files)).map((entry) => entry.name);
  const fileStems = yield* mapInSteps(files, ({ path = '' }) => getFileStem(path));
  const similarNames = yield* mapInSteps([...names, ...fileStems], (candidate) =>
    formatSuggestion(name, [candidate]) ? [candidate] : [],
  );
  const hint = formatSuggestion(name, similarNames.flat()) || ` It has: ${formatNameList(names)}.`;
  const parseErrors = files
    .filter(({ document, source }) => !document && source?.text.includes(name))
    .flatMap(({ diagnostics }) => diagnostics.map(formatDiagnostic));
  const summary = `The library has no tree "${truncateText(name, MAX_NAME_LENGTH)}".${hint}`;
  return new LookupError([...parseErrors, summary].join('\n'));
}

/**
 * Loads trees, or throws a LoadError. Every call reflects the current files: a compiled tree is reused only while all
 * files and directories that its load has read are unchanged.
 */
export class TreeLibrary {
  readonly fileCache = new ParsedFileCache();
  /** By absolute path, then by the requested tree ID. */
  private readonly compiledTrees = new Map<string, Map<string | undefined, { tree: LoadedTree; reader: FileReader }>>();
  readonly options: LibraryOptions;

  constructor(options: LibraryOptions) {
    this.options = options;
  }

  loadFile(path: string, id?: string): LoadedTree {
    return runSteps(this.loadFileInSteps(path, id));
  }

  /** @param name the file name to use in diagnostics */
  loadText(xml: string, name = 'tree_xml', id?: string): LoadedTree {
    return runSteps(this.loadParsedInSteps(runSteps(parseTreeInSteps(xml, name)), id));
  }

  /** Loads a tree of the library by its ID, or else by its file name. */
  loadNamed(target: string): LoadedTree {
    return runSteps(this.loadNamedInSteps(target));
  }

  list(): LibraryEntry[] {
    return runSteps(this.listInSteps());
  }

  *loadNamedInSteps(target: string): Steps<LoadedTree> {
    const name = target.trim();
    const files = yield* this.readFiles();
    const idMatches = files.filter(({ document }) => document?.trees.has(name));
    const suffixes = [name, `${name}.xml`].map((suffix) => sep + suffix.replace(/^\//, ''));
    const matches =
      idMatches.length > 0 ? idMatches : files.filter(({ path }) => suffixes.some((suffix) => path?.endsWith(suffix)));
    const paths = matches.flatMap(({ path }) => path ?? []);
    if (paths[0] === undefined) throw yield* createNotFoundError(name, files);
    if (paths.length > 1) {
      throw new LookupError(
        `"${name}" is in ${paths.length} files: ${paths.map(getDisplayPath).join(' and ')}. Use a file name instead.`,
      );
    }
    return yield* this.loadFileInSteps(paths[0], idMatches.length > 0 ? name : undefined);
  }

  *listInSteps(): Steps<LibraryEntry[]> {
    return yield* listEntries(yield* this.readFiles());
  }

  /** Loads the tree `id` of `file`, or its main tree. */
  *loadParsedInSteps(file: ParsedFile, id?: string, reader = new FileReader(this.fileCache)): Steps<LoadedTree> {
    const diagnostics = new DiagnosticCollector();
    yield* mapInSteps(file.diagnostics, (diagnostic) => diagnostics.addAll([diagnostic]));
    if (!file.document) throw new LoadError(diagnostics.getErrors());
    const resolver = new TreeResolver(file.document, this.options, reader, diagnostics);
    const mainTree = findMainTree(file.document, yield* resolver.getIncludeClosure(), id, diagnostics);
    const trees = mainTree ? [mainTree] : [];
    const compiler = new TreeCompiler(yield* resolver.resolveTrees(trees), diagnostics);
    const [definition] = (yield* compiler.compile(trees)).validDefinitions;
    if (definition) yield* reportIgnoredMonitors([definition], diagnostics);
    const errors = diagnostics.getErrors();
    if (!definition || errors.length > 0) throw new LoadError(errors);
    return { definition, warnings: diagnostics.getWarnings() };
  }

  *loadFileInSteps(path: string, id?: string): Steps<LoadedTree> {
    const treesById = this.compiledTrees.getOrInsertComputed(resolve(path), () => new Map());
    const cachedTree = treesById.get(id);
    if (cachedTree && (yield* cachedTree.reader.isUpToDate())) return cachedTree.tree;
    const reader = new FileReader(this.fileCache);
    const tree = yield* this.loadParsedInSteps(yield* reader.readTreeFile(path), id, reader);
    treesById.set(id, { tree, reader });
    return tree;
  }

  private readFiles(): Steps<ParsedFile[]> {
    return readLibraryFiles(new FileReader(this.fileCache), this.options.paths);
  }
}
