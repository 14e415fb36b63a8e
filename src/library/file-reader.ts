import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TreeDocument, TreeSource } from '../loader/document.ts';
import type { Registry } from '../loader/registry.ts';
import { findPackageShare } from '../ros/messages/type-sources.ts';
import { getOrComputeInSteps, runSteps, toSteps, type Steps } from '../util/steps.ts';
import type { ParsedFileCache, ParsedLeavesFile } from './file-cache.ts';
import { getPathKind, listXmlFiles, type PathKind } from './files.ts';
import type { ParsedFile } from './parsers.ts';

/** The trees of a set of files, by ID. */
export type TreeIndex = ReadonlyMap<string, readonly TreeSource[]>;

/**
 * The file system access of one load or command. It reads each tree file and directory once, and records every result,
 * including the absence of a file, so that `isUpToDate` can determine whether a load would produce the same tree again.
 */
export class FileReader {
  /** Shared by the resolvers that use this reader, so that a directory is indexed once for all its files. */
  readonly treeIndexes = new Map<unknown, TreeIndex>();
  /** The files read so far that are not well-formed XML. */
  readonly malformedFiles = new Set<ParsedFile>();
  private readonly cache: ParsedFileCache;
  private readonly validators: (() => Steps<boolean>)[] = [];
  private readonly treeFiles = new Map<string, ParsedFile>();
  private readonly filesByDocument = new Map<TreeDocument, ParsedFile>();
  private readonly listings = new Map<string, readonly string[]>();
  private readonly rootIndices = new Map<readonly string[], ReadonlyMap<string, number>>();

  constructor(cache: ParsedFileCache) {
    this.cache = cache;
    // Relative paths depend on the working directory.
    this.recordRead(() => process.cwd());
  }

  /** Repeats the recorded reads, and returns true if all results are the same. */
  *isUpToDate(): Steps<boolean> {
    for (const isValid of this.validators) {
      if (!(yield* isValid())) return false;
      yield;
    }
    return true;
  }

  getPathKind(path: string): PathKind | undefined {
    return this.recordRead(() => getPathKind(path));
  }

  /** Maps each directory in `paths`, and the directory of each file in it, to the index of its first occurrence. */
  getRootIndices(paths: readonly string[]): ReadonlyMap<string, number> {
    return this.rootIndices.getOrInsertComputed(paths, () => {
      const indices = new Map<string, number>();
      for (const [index, path] of paths.entries())
        indices.getOrInsert(resolve(this.getPathKind(path) === 'directory' ? path : dirname(path)), index);
      return indices;
    });
  }

  findPackageShare(packageName: string): string | undefined {
    return this.recordRead(() => findPackageShare(packageName));
  }

  readLeavesFile(path: string, baseRegistry: Registry): ParsedLeavesFile {
    return this.recordRead(() => this.cache.getLeavesFile(path, baseRegistry));
  }

  *readTreeFile(path: string): Steps<ParsedFile> {
    const readFile = () => this.recordSteps(() => this.cache.getTreeFile(path), Object.is);
    const file = yield* getOrComputeInSteps(this.treeFiles, resolve(path), readFile);
    if (file.document) this.filesByDocument.set(file.document, file);
    else this.malformedFiles.add(file);
    yield;
    return file;
  }

  /** Reads the XML files in `directory`. */
  *readDirectory(directory: string, isRecursive: boolean): Steps<ParsedFile[]> {
    const paths = yield* getOrComputeInSteps(this.listings, `${isRecursive} ${directory}`, () =>
      this.recordSteps(() => listXmlFiles(directory, isRecursive), isDeepStrictEqual),
    );
    const files: ParsedFile[] = [];
    for (const path of paths) files.push(yield* this.readTreeFile(path));
    return files;
  }

  /** Reads each file in `paths` and the XML files below each directory in it, without duplicates. */
  *readPaths(paths: readonly string[]): Steps<ParsedFile[]> {
    const files = new Set<ParsedFile>();
    for (const path of paths) {
      if (this.getPathKind(path) !== 'directory') files.add(yield* this.readTreeFile(path));
      else for (const file of yield* this.readDirectory(path, true)) files.add(file);
    }
    return [...files];
  }

  /** Returns the file that contains `document`, or undefined if the document was passed as text. */
  getDocumentFile(document: TreeDocument): ParsedFile | undefined {
    return this.filesByDocument.get(document);
  }

  private recordRead<Result>(read: () => Result): Result {
    return runSteps(this.recordSteps(() => toSteps(read), Object.is));
  }

  private *recordSteps<Result>(
    read: () => Steps<Result>,
    isEqual: (left: Result, right: Result) => boolean,
  ): Steps<Result> {
    const result = yield* read();
    this.validators.push(function* () {
      return isEqual(yield* read(), result);
    });
    return result;
  }
}
