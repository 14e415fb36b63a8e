import { checkLibrary } from '../analysis/check.ts';
import { createLibraryOptions, type NodeOptions } from '../app/library-options.ts';
import { ParsedFileCache } from '../library/file-cache.ts';
import { DiagnosticCollector, formatDiagnostic } from '../loader/diagnostics.ts';
import { formatCount } from '../util/text.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

interface CheckCommandOptions extends NodeOptions {
  readonly allowUnknown?: boolean;
  readonly strict?: boolean;
}

export function runCheckCommand(paths: readonly string[], options: CheckCommandOptions, terminal: Terminal): number {
  const { allowUnknown, strict } = options;
  const leavesPaths = paths.filter((path) => /\.ya?ml$/i.test(path));
  const treePaths = paths.filter((path) => !leavesPaths.includes(path));
  const libraryOptions = createLibraryOptions(options);
  const result = checkLibrary({ ...libraryOptions, paths: treePaths, allowUnknown, strict });
  const diagnostics = new DiagnosticCollector();
  diagnostics.addAll(result.diagnostics);
  for (const path of leavesPaths) {
    const leavesFile = new ParsedFileCache().getLeavesFile(path, libraryOptions.registry);
    diagnostics.addAll([...leavesFile.diagnostics, ...leavesFile.entryDiagnostics]);
  }
  const fileCount = result.fileCount + leavesPaths.length;
  if (fileCount === 0) throw new Error(`There are no trees in ${paths.join(', ')}.`);
  const [errorCount, warningCount] = [diagnostics.getErrors().length, diagnostics.getWarnings().length];
  const summary = `${formatCount(fileCount, 'file')} checked: ${formatCount(errorCount, 'error')}, ${formatCount(warningCount, 'warning')}.`;
  terminal.printLine([...diagnostics.getAll().map(formatDiagnostic), summary].join('\n'));
  return errorCount > 0 ? EXIT_STATUS.failure : EXIT_STATUS.success;
}
