import {
  accessSync,
  constants,
  existsSync,
  mkdtempDisposableSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Outline } from '../core/outline.ts';
import { OutlineIndex } from '../reporting/outline-index.ts';
import { renderSvg } from '../reporting/render/svg.ts';
import { renderText } from '../reporting/render/text.ts';
import { getErrorMessage } from '../util/errors.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

/** If it throws, the file at `path` is unchanged. A symbolic link is followed. */
function writeFileAtomically(path: string, text: string): void {
  const targetPath = existsSync(path) ? realpathSync(path) : path;
  // A rename would replace a device or a FIFO, and would ignore the permissions of a read-only file.
  if (existsSync(targetPath)) {
    if (!statSync(targetPath).isFile()) return writeFileSync(targetPath, text);
    accessSync(targetPath, constants.W_OK);
  }
  using directory = mkdtempDisposableSync(join(dirname(targetPath), '.bt-executor-'));
  const temporaryPath = join(directory.path, 'output');
  writeFileSync(temporaryPath, text);
  renameSync(temporaryPath, targetPath);
}

export function runRenderCommand(
  outline: Outline,
  { output }: { readonly output?: string },
  terminal: Terminal,
): number {
  const outlineIndex = new OutlineIndex(outline);
  if (output === undefined) {
    terminal.printLine(renderText(outlineIndex));
    return EXIT_STATUS.success;
  }
  if (!/\.svg$/i.test(output)) throw new Error(`Expected a file name that ends in .svg, found "${output}".`);
  try {
    writeFileAtomically(output, renderSvg(outlineIndex));
  } catch (error) {
    throw new Error(`Cannot write the SVG file: ${getErrorMessage(error)}`, { cause: error });
  }
  return EXIT_STATUS.success;
}
