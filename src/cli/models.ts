import { formatPalette } from '../analysis/palette.ts';
import { formatNodeReference } from '../analysis/reference.ts';
import { formatXsd } from '../analysis/xsd.ts';
import type { NodeOptions } from '../app/library-options.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from '../library/default-registry.ts';
import { ParsedFileCache } from '../library/file-cache.ts';
import { registerPluginModule } from '../library/plugins.ts';
import { LoadError } from '../loader/diagnostics.ts';
import type { Terminal } from './terminal.ts';

interface ModelsCommandOptions extends NodeOptions {
  readonly markdown?: boolean;
  readonly xsd?: boolean;
}

export function runModelsCommand(options: ModelsCommandOptions, terminal: Terminal): void {
  const defaultRegistry = createDefaultRegistry(createDefaultTypeCatalog(options.interfaces), false);
  let registry = (options.plugin ?? []).reduce(registerPluginModule, defaultRegistry);
  for (const path of options.leaves ?? []) {
    const leavesFile = new ParsedFileCache().getLeavesFile(path, registry);
    const errors = [...leavesFile.diagnostics, ...leavesFile.entryDiagnostics];
    if (errors.length > 0) throw new LoadError(errors);
    registry = leavesFile.registry;
  }
  if (options.markdown) terminal.printLine(formatNodeReference(registry, defaultRegistry));
  else terminal.printLine((options.xsd ? formatXsd : formatPalette)([...registry.nodes.values()]));
}
