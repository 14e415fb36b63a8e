import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { PACKAGE_ROOT } from '../../util/package-paths.ts';

/** The media type of each file of the page. */
export const PAGE_MEDIA_TYPES = { 'index.html': 'text/html', 'main.js': 'text/javascript', 'style.css': 'text/css' };

export const BUILT_PAGE_DIRECTORY = join(PACKAGE_ROOT, 'dist', 'viewer', 'browser');

/** File contents by file name. */
export type PageFiles = ReadonlyMap<string, Uint8Array>;

/** Requires the sources and the development dependencies. */
export async function bundlePage(): Promise<PageFiles> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    absWorkingDir: join(PACKAGE_ROOT, 'src', 'viewer', 'browser'),
    entryPoints: ['index.html', 'main.ts', 'style.css'],
    loader: { '.html': 'copy' },
    bundle: true,
    target: 'es2024',
    outdir: BUILT_PAGE_DIRECTORY,
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}

/** Bundles the page if `isSourceCheckout` is true, and otherwise reads the built files from `directory`. */
export async function loadPage(
  isSourceCheckout = import.meta.filename.endsWith('.ts'),
  directory = BUILT_PAGE_DIRECTORY,
): Promise<PageFiles> {
  if (isSourceCheckout) return bundlePage();
  const entries = Object.keys(PAGE_MEDIA_TYPES).map(
    async (name) => [name, await readFile(join(directory, name))] as const,
  );
  return new Map(await Promise.all(entries));
}
