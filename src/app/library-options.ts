import type { Outline } from '../core/outline.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from '../library/default-registry.ts';
import { registerPluginModule } from '../library/plugins.ts';
import { TreeLibrary } from '../library/tree-library.ts';
import type { LibraryOptions } from '../library/tree-resolver.ts';
import { createOutline } from '../loader/outline.ts';
import type { Registry } from '../loader/registry.ts';

/** The paths of the leaves files and plug-in modules that define additional node types. */
export interface NodeOptions {
  readonly leaves?: readonly string[];
  readonly plugin?: readonly string[];
  /** Directories of `PACKAGE/KIND/` interface files. */
  readonly interfaces?: readonly string[];
}

/**
 * Loads the plug-in modules into `registry`. With the default `registry`, which is for commands that do not run trees,
 * an unknown ROS type is a warning instead of an error.
 */
export function createLibraryOptions(
  { leaves = [], plugin = [], interfaces }: NodeOptions,
  registry: Registry = createDefaultRegistry(createDefaultTypeCatalog(interfaces), false),
): LibraryOptions {
  return { leaves, registry: plugin.reduce(registerPluginModule, registry) };
}

/** Loads the outline of a tree in `file`. Unknown node types are accepted, because rendering does not need them. */
export function loadOutline(file: string, options: NodeOptions & { readonly tree?: string }): Outline {
  const library = new TreeLibrary({ ...createLibraryOptions(options), allowUnknown: true });
  return createOutline(library.loadFile(file, options.tree).definition);
}
