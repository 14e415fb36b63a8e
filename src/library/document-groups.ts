import { dirname } from 'node:path';
import { DiagnosticCollector } from '../loader/diagnostics.ts';
import { findCalledTreeIds, type TreeDocument, type TreeSource } from '../loader/document.ts';
import { runSteps } from '../util/steps.ts';
import type { FileReader } from './file-reader.ts';
import { IncludeResolver } from './include-resolver.ts';
import { TreeResolver, type LibraryOptions } from './tree-resolver.ts';

function getPath(document: TreeDocument, reader: FileReader): string {
  return reader.getDocumentFile(document)?.path ?? '';
}

/**
 * Returns the trees of the library's documents, and transitively those of their sibling files, of the files that they
 * include and of their leaves files.
 */
function findVisibleTrees(options: LibraryOptions, reader: FileReader): TreeSource[] {
  // The errors of these files are reported only if a checked tree uses them.
  const ignoredDiagnostics = new DiagnosticCollector();
  const includes = new IncludeResolver(reader, ignoredDiagnostics, true);
  const documents = new Set(runSteps(reader.readPaths(options.paths ?? [])).flatMap(({ document }) => document ?? []));
  const directories = new Set<string>();
  const entryTrees = new Set<TreeSource>();
  // The iteration also visits the documents that it adds.
  for (const document of documents) {
    for (const included of runSteps(includes.readIncludes(document))) documents.add(included.document);
    const directory = dirname(getPath(document, reader));
    if (directories.has(directory)) continue;
    directories.add(directory);
    for (const tree of new TreeResolver(document, options, reader, ignoredDiagnostics).getEntryTrees())
      entryTrees.add(tree);
    for (const sibling of runSteps(reader.readDirectory(directory, false)))
      if (sibling.document) documents.add(sibling.document);
  }
  return [...documents.values().flatMap(({ trees }) => trees.values()), ...entryTrees];
}

/** Returns the IDs that several of `trees` have, and that one of `trees` calls outside its own document. */
function findAmbiguousIds(trees: readonly TreeSource[]): Set<string> {
  const treesById = Map.groupBy(trees, ({ id }) => id);
  const externalIds = trees.flatMap((tree) => findCalledTreeIds(tree).filter((id) => !tree.document.trees.has(id)));
  return new Set(externalIds.filter((id) => (treesById.get(id)?.length ?? 0) > 1));
}

/**
 * Partitions `documents`, which are those of `options.paths`, so that every name resolves identically whichever document
 * of a group is the main one. A subtree that many files call is then compiled once for each group.
 *
 * The main document determines the leaves files, by its directory. The trees of its include closure take precedence over
 * others, which affects a lookup only if the ID is ambiguous or the included file is outside the library.
 */
export function groupDocuments(
  documents: ReadonlySet<TreeDocument>,
  options: LibraryOptions,
  reader: FileReader,
  includes: IncludeResolver,
): Iterable<TreeDocument[]> {
  if (documents.size === 1) return [[...documents]];
  const ambiguousIds = findAmbiguousIds(findVisibleTrees(options, reader));
  const unambiguousDocuments = new Set(documents.values().filter(({ trees }) => ambiguousIds.isDisjointFrom(trees)));
  const getGroupKey = (document: TreeDocument): string => {
    const overridingPaths = runSteps(includes.getIncludeClosure(document))
      .filter((member) => !unambiguousDocuments.has(member))
      .map((member) => getPath(member, reader));
    return JSON.stringify([dirname(getPath(document, reader)), overridingPaths]);
  };
  return Map.groupBy(documents, getGroupKey).values();
}
