import { opendirSync, readFileSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { LoadError } from '../loader/diagnostics.ts';
import { MAX_FILE_BYTES } from '../loader/limits.ts';
import { SourceFile } from '../loader/source-file.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Steps } from '../util/steps.ts';

export type PathKind = 'file' | 'directory';

/** The coarsest timestamp resolution among common file systems. */
const TIMESTAMP_RESOLUTION_MS = 2000;
const MAX_XML_DECLARATION_BYTES = 256;

/** Returns `path` for use in messages: relative if it is inside the working directory, otherwise absolute. */
export function getDisplayPath(path: string): string {
  const relativePath = relative('', path);
  return relativePath.startsWith('..') || isAbsolute(relativePath) ? resolve(path) : relativePath || '.';
}

function createFileError(path: string, message: string): LoadError {
  return new LoadError([{ file: getDisplayPath(path), line: 1, column: 1, message }]);
}

export function getPathKind(path: string): PathKind | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() ? 'directory' : stats?.isFile() ? 'file' : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Returns a string that changes whenever the file does. Returns undefined if the file is missing, or changed within
 * TIMESTAMP_RESOLUTION_MS, since a second change could then produce the same timestamps.
 */
export function getFileFingerprint(path: string): string | undefined {
  try {
    const { ino, size, ctimeMs, mtimeMs } = statSync(path);
    return Date.now() - ctimeMs > TIMESTAMP_RESOLUTION_MS ? `${ino} ${size} ${ctimeMs} ${mtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the encoding in the XML declaration, or UTF-8. A declaration that is readable as ASCII is not UTF-16. */
function getDeclaredEncoding(bytes: Buffer): string {
  const header = bytes.toString('latin1', 0, MAX_XML_DECLARATION_BYTES);
  return /^\s*<\?xml\s[^>]*?encoding\s*=\s*["'](?!utf-?16)([\w.:-]+)/i.exec(header)?.[1] ?? 'utf-8';
}

/** Reads a text file in its declared encoding, or throws a LoadError. */
export function readSource(path: string): SourceFile {
  const kind = getPathKind(path);
  if (kind !== 'file')
    throw createFileError(path, kind ? 'Expected a file, found a directory.' : 'There is no such file.');
  if (statSync(path).size > MAX_FILE_BYTES)
    throw createFileError(path, `The file is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  let text: string;
  try {
    const bytes = readFileSync(path);
    text = new TextDecoder(getDeclaredEncoding(bytes)).decode(bytes);
  } catch (error) {
    throw createFileError(path, `The file cannot be read: ${getErrorMessage(error)}`);
  }
  if (text.includes('\0'))
    throw createFileError(path, 'The file is not UTF-8 text; it may be UTF-16. Save it as UTF-8.');
  return new SourceFile(getDisplayPath(path), text);
}

/** Returns the XML files in `directory`, sorted. Hidden entries, node_modules and unreadable directories are skipped. */
export function* listXmlFiles(
  directory: string,
  isRecursive: boolean,
  visitedPaths = new Set<string>(),
): Steps<string[]> {
  const entries = (yield* readDirectoryOnce(directory, visitedPaths))
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((left, right) => (left.name < right.name ? -1 : 1));
  const paths: string[][] = [];
  for (const entry of entries) {
    yield;
    const path = join(directory, entry.name);
    const kind = entry.isFile() ? 'file' : getPathKind(path);
    if (kind === 'file' && /\.xml$/i.test(path)) paths.push([path]);
    if (kind === 'directory' && isRecursive) paths.push(yield* listXmlFiles(path, isRecursive, visitedPaths));
  }
  return paths.flat();
}

/** Returns no entries if `directory` is unreadable, or if its real path is in `visitedPaths`. */
function* readDirectoryOnce(directory: string, visitedPaths: Set<string>): Steps<Dirent[]> {
  const entries: Dirent[] = [];
  try {
    const realPath = realpathSync(directory);
    if (visitedPaths.has(realPath)) return [];
    visitedPaths.add(realPath);
    using handle = opendirSync(directory);
    for (let entry = handle.readSync(); entry; entry = handle.readSync()) {
      entries.push(entry);
      yield;
    }
  } catch (error) {
    // Any other error was thrown into the generator, to abort it.
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
  }
  return entries;
}
