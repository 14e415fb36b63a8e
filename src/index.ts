import { SystemClock, type Clock } from './util/clock.ts';
import type { Tree, TreeSnapshot } from './core/tree.ts';
import { createRecordBinder } from './core/tree-parameters.ts';
import { buildTree } from './loader/tree-builder.ts';
import { TreeLibrary, type LoadedTree } from './library/tree-library.ts';
import { registerPlugin, type Plugin } from './library/plugins.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from './library/default-registry.ts';

export { connect } from './app/connection.ts';
export { Status } from './core/status.ts';
export { VirtualClock } from './util/virtual-clock.ts';
export { LoadError } from './loader/diagnostics.ts';
export type { Connection } from './app/connection.ts';
export type { TreeEvent } from './core/events.ts';
export type { RunResult } from './runtime/run-result.ts';
export type { PoseStamped } from './ros/messages/geometry.ts';
export type { PluginApi } from './library/plugins.ts';
export type { Clock, LoadedTree, Plugin, Tree, TreeLibrary, TreeSnapshot };

interface LibraryOptions {
  /** Directories and files in which trees are found by name. */
  readonly paths?: readonly string[];
  /** Leaves files, in addition to the `leaves.yaml` in a tree's directory. */
  readonly leaves?: readonly string[];
  readonly plugins?: readonly Plugin[];
}

/** Creates a library, which loads and checks trees. */
export function createLibrary({ paths, leaves, plugins = [] }: LibraryOptions = {}): TreeLibrary {
  return new TreeLibrary({
    paths,
    leaves,
    registry: plugins.reduce(registerPlugin, createDefaultRegistry(createDefaultTypeCatalog())),
  });
}

/** Builds a tree without a ROS session. The caller ticks it. `param()` reads the current values of `parameters`. */
export function createTree(
  { definition }: LoadedTree,
  clock: Clock = new SystemClock(),
  parameters: Readonly<Record<string, unknown>> = {},
): Tree {
  return buildTree(definition, { clock, bindParameter: createRecordBinder(parameters) });
}
