import type { TreeParameter } from '../core/tree-parameters.ts';
import { ParsedFileCache } from '../library/file-cache.ts';
import { FileReader } from '../library/file-reader.ts';
import { groupDocuments } from '../library/document-groups.ts';
import { IncludeResolver } from '../library/include-resolver.ts';
import { readLibraryFiles } from '../library/library-files.ts';
import { findMainTree } from '../library/main-tree.ts';
import { TreeResolver, type LibraryOptions } from '../library/tree-resolver.ts';
import { findParameters } from '../loader/definition.ts';
import { DiagnosticCollector, type Diagnostic } from '../loader/diagnostics.ts';
import { findCalledTreeIds, getCalledTreeIds, type TreeDocument, type TreeSource } from '../loader/document.ts';
import { reportIgnoredMonitors } from '../loader/ignored-monitors.ts';
import { TreeCompiler } from '../loader/tree-compiler.ts';
import { runSteps } from '../util/steps.ts';
import { lintKeys, type KeyUseCache } from './lint/keys.ts';
import { lintStructure } from './lint/structure.ts';

export interface CheckOptions extends LibraryOptions {
  /** Enables the `no-last-resort` warning. */
  readonly strict?: boolean;
}

export interface CheckResult {
  readonly diagnostics: readonly Diagnostic[];
  readonly fileCount: number;
  /** The parameters that the valid trees read. */
  readonly parameters: readonly TreeParameter[];
}

/** Compiles and lints every tree in `options.paths` and the files that they include, and returns all diagnostics. */
export function checkLibrary(options: CheckOptions, fileCache = new ParsedFileCache()): CheckResult {
  const diagnostics = new DiagnosticCollector();
  const reader = new FileReader(fileCache);
  const files = runSteps(readLibraryFiles(reader, options.paths));
  const documents = new Set(files.flatMap(({ document }) => document ?? []));
  const includes = new IncludeResolver(reader, diagnostics, options.allowUnknown ?? false);
  const getIncludedDocuments = (document: TreeDocument) =>
    runSteps(includes.getIncludeClosure(document)).filter((includedDocument) => !documents.has(includedDocument));
  const allDocuments = documents.union(new Set(documents.values().flatMap(getIncludedDocuments)));
  const calledIds = new Set(allDocuments.values().flatMap(getCalledTreeIds));
  for (const file of files) diagnostics.addAll(file.diagnostics);
  const parameters: TreeParameter[][] = [];
  for (const group of groupDocuments(documents, options, reader, includes)) {
    const resolver = new TreeResolver(group[0] as TreeDocument, options, reader, diagnostics, diagnostics);
    const getTrees = (document: TreeDocument): TreeSource[] =>
      [document, ...getIncludedDocuments(document)].flatMap((source) => [...source.trees.values()]);
    const entryTrees = resolver.getEntryTrees();
    const allTrees = [...new Set(group.values().flatMap(getTrees)), ...entryTrees];
    const entryCalledIds = new Set(entryTrees.flatMap(findCalledTreeIds));
    const compiler = new TreeCompiler(runSteps(resolver.resolveTrees(allTrees)), diagnostics);
    const definitions = runSteps(compiler.compile(allTrees)).validDefinitions;
    const definitionsBySource = new Map(definitions.map((definition) => [definition.source, definition]));
    lintStructure(definitions, options.strict ?? false, diagnostics);
    runSteps(reportIgnoredMonitors(definitions, diagnostics));
    const keyUses: KeyUseCache = new Map();
    for (const document of group) {
      const { mainTreeId } = document;
      // With allowUnknown, the main tree may be in an included file that is missing.
      if (mainTreeId !== undefined && !(options.allowUnknown && document.includes.length > 0))
        findMainTree(document, runSteps(includes.getIncludeClosure(document)), undefined, diagnostics);
      const topLevelDefinitions = getTrees(document)
        .filter(({ id }) => id === mainTreeId || !(calledIds.has(id) || entryCalledIds.has(id)))
        .flatMap((source) => definitionsBySource.get(source) ?? []);
      lintKeys(topLevelDefinitions, keyUses, diagnostics);
    }
    parameters.push(findParameters(definitions));
  }
  return {
    diagnostics: diagnostics.getAll(),
    fileCount: files.length + allDocuments.size - documents.size,
    parameters: parameters.flat(),
  };
}
