import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { getErrorMessage } from '../util/errors.ts';
import { createFileStream } from './file-stream.ts';
import { SUPPORTED_FORMAT_VERSIONS } from './format.ts';
import { encodePreamble } from './preamble.ts';

/** Opens the output file for one run of the tree `treeId`. I/O errors are emitted by `stream`. */
export type Destination = (treeId: string) => { readonly path: string; readonly stream: Writable };

/** A full disk does not prevent a run: the recorder logs a warning instead. */
const DISK_FULL_CODES = ['ENOSPC', 'EDQUOT'];
const MAX_TREE_ID_LENGTH = 50;

/** Throws if `checkAccess` throws, so that an invalid `path` is reported before the run starts. */
async function validatePath(path: string, checkAccess: () => Promise<void> | void): Promise<void> {
  try {
    await checkAccess();
  } catch (error) {
    if (DISK_FULL_CODES.includes((error as NodeJS.ErrnoException).code ?? '')) return;
    throw new Error(`Cannot record to ${path}: ${getErrorMessage(error)}`, { cause: error });
  }
}

/** Also true for a file that ends within the preamble, which contains no data. Throws if the file is not writable. */
async function isRecording(path: string): Promise<boolean> {
  await using file = await open(path, 'r+');
  const { buffer, bytesRead } = await file.read();
  return SUPPORTED_FORMAT_VERSIONS.some((version) => {
    const { bytes } = encodePreamble(version);
    return bytes.subarray(0, bytesRead).equals(buffer.subarray(0, Math.min(bytesRead, bytes.length)));
  });
}

/** Records to `path`. An existing file is overwritten only if it is a recording of a supported format version. */
export async function createFileDestination(path: string): Promise<Destination> {
  await validatePath(path, async () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) accessSync(dirname(path), constants.W_OK);
    else if (stats.isDirectory()) throw new Error('expected a file path, found a directory.');
    else if (stats.isFile() && !(await isRecording(path)))
      throw new Error('it exists, and is not a recording of bt-executor. Delete it, or use another path.');
  });
  return () => ({ path, stream: createFileStream(path, { shouldOverwrite: true }) });
}

/** Records each run to a new file in `directory`, named after the UTC time and the tree's ID. */
export async function createDirectoryDestination(directory: string): Promise<Destination> {
  await validatePath(directory, () => {
    mkdirSync(directory, { recursive: true });
    accessSync(directory, constants.W_OK);
  });
  let timestampMs = 0;
  return (treeId) => {
    // Strictly increasing timestamps keep the file names unique.
    timestampMs = Math.max(Date.now(), timestampMs + 1);
    const sanitizedId = treeId.replace(/[^\p{L}\p{N}_-]+/gu, '_').slice(0, MAX_TREE_ID_LENGTH);
    const path = join(directory, `${new Date(timestampMs).toISOString().replaceAll(':', '-')}-${sanitizedId}.mcap`);
    return { path, stream: createFileStream(path, { shouldOverwrite: false }) };
  };
}
