// A step of `npm run build`: bundles the command, because loading its hundreds of modules takes most of its start-up time.
import { build } from 'esbuild';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../src/util/package-paths.ts';

// It is at the depth of dist/util/, so the relative paths in package-paths.ts apply to it too.
const outputDirectory = join(PACKAGE_ROOT, 'dist', 'command');

rmSync(outputDirectory, { recursive: true, force: true });
await build({
  entryPoints: [join(PACKAGE_ROOT, 'src', 'cli', 'main.ts')],
  absWorkingDir: PACKAGE_ROOT,
  outdir: outputDirectory,
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
