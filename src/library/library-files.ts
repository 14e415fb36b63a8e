import { dirname, join, resolve } from 'node:path';
import { NO_ITEMS } from '../util/lists.ts';
import type { Steps } from '../util/steps.ts';
import type { FileReader } from './file-reader.ts';
import type { ParsedFile } from './parsers.ts';

const LEAVES_FILE_NAME = 'leaves.yaml';

/** Matches the root elements of other XML files in ROS packages, such as `package`, `launch` and `robot`. */
const NON_TREE_ROOT_TAG = /^((?!root$)[a-z]|CycloneDDS$)/;

/** Examines the text, so that a malformed tree file is still recognized and its errors are reported. */
function isTreeFile({ source, document }: ParsedFile): boolean {
  if (document?.format) return true;
  const rootTag = source && /<([\w:]+)/.exec(source.text.replace(/<!--[^]*?(-->|$)/g, ''))?.[1];
  return !rootTag || !NON_TREE_ROOT_TAG.test(rootTag);
}

/** Returns the files in `libraryPaths`, and the tree files below the directories in it. */
export function* readLibraryFiles(reader: FileReader, libraryPaths: readonly string[] = []): Steps<ParsedFile[]> {
  const explicitPaths = new Set<string | undefined>(libraryPaths.map((path) => resolve(path)));
  const files: ParsedFile[] = [];
  for (const file of yield* reader.readPaths(libraryPaths)) {
    if (explicitPaths.has(file.path) || isTreeFile(file)) files.push(file);
    yield;
  }
  return files;
}

/**
 * Returns the leaves files that apply to the tree file at `treePath`, from the library's root directory down to the
 * file's own. If `treePath` is undefined, returns those in the library's root directories.
 */
export function findLeavesFiles(
  reader: FileReader,
  treePath: string | undefined,
  libraryPaths: readonly string[] = NO_ITEMS,
): string[] {
  const rootIndices = reader.getRootIndices(libraryPaths);
  return (treePath ? listDirectoriesFromRoot(dirname(treePath), rootIndices) : [...rootIndices.keys()])
    .map((directory) => join(directory, LEAVES_FILE_NAME))
    .filter((path) => reader.getPathKind(path) === 'file');
}

/** Returns `directory`, preceded by its ancestors from the first root that contains it. */
function listDirectoriesFromRoot(directory: string, rootIndices: ReadonlyMap<string, number>): string[] {
  const directories = [directory];
  let [rootIndex, directoryCount] = [Infinity, 1];
  for (let ancestor = dirname(directory); ancestor !== dirname(ancestor); ancestor = dirname(ancestor)) {
    directories.push(ancestor);
    const index = rootIndices.get(ancestor) ?? Infinity;
    if (index < rootIndex) [rootIndex, directoryCount] = [index, directories.length];
  }
  return directories.slice(0, directoryCount).reverse();
}
