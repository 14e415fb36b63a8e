import { extname, join } from 'node:path';

/** The root directory of this package, which contains msg/, srv/, action/ and trees/. */
export const PACKAGE_ROOT = join(import.meta.dirname, '..', '..');

/**
 * Returns the file of a module that is the entry point of a thread or a process, in `src/` or in `dist/`.
 *
 * @param modulePath relative to `src/`, without an extension
 */
export function getEntryPointFile(modulePath: string): string {
  return join(import.meta.dirname, '..', modulePath + extname(import.meta.filename));
}
