import { Registry } from '../loader/registry.ts';
import { nav2TypeSource } from '../nav2/interfaces.ts';
import { registerNav2Nodes } from '../nav2/registration.ts';
import { builtInNodes } from '../nodes/built-in.ts';
import { TypeCatalog } from '../ros/messages/type-catalog.ts';
import { bundledTypeSources, findInstalledType } from '../ros/messages/type-sources.ts';
import { createRosNodes } from '../ros/nodes/ros-nodes.ts';
import { createDirectoryTypeSource } from './interface-directories.ts';

/** Returns a catalog that searches `interfaceDirectories`, then the sourced ROS installation, then the bundled types. */
export function createDefaultTypeCatalog(interfaceDirectories: readonly string[] = []): TypeCatalog {
  const findDirectoryType = createDirectoryTypeSource(interfaceDirectories);
  return new TypeCatalog([findDirectoryType, findInstalledType, ...bundledTypeSources, nav2TypeSource]);
}

/**
 * Returns a registry of the built-in nodes, the ROS leaves and Nav2's nodes.
 *
 * @param isMissingTypeError false if trees are only checked, possibly on a machine without their message types
 */
export function createDefaultRegistry(types: TypeCatalog, isMissingTypeError = true): Registry {
  // BehaviorTree.CPP does not reserve these IDs, so a third-party tree may use them for nodes with other ports.
  const overridableNodes = builtInNodes.filter(({ origin }) => origin !== 'btcpp');
  const registry = new Registry()
    .extend({ nodes: [...builtInNodes, ...createRosNodes(types, isMissingTypeError)] })
    .extend({ nodes: overridableNodes, isOverridable: true });
  return registerNav2Nodes(registry, types);
}
