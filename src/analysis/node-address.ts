import { getNodePath, type Outline, type OutlineNode } from '../core/outline.ts';
import { formatSuggestion } from '../util/suggestions.ts';

/** Returns the indices of the nodes that `address` selects. Throws if there is none. */
export type NodeFinder = (address: string) => readonly number[];

/** Whether `names` are those of some of the ancestors of `node`, in order. */
function hasAncestorNames({ nodes }: Outline, node: OutlineNode, names: readonly string[]): boolean {
  let nameIndex = names.length - 1;
  for (let ancestor = nodes[node.parent]; ancestor && nameIndex >= 0; ancestor = nodes[ancestor.parent]) {
    if (ancestor.name === names[nameIndex]) nameIndex--;
  }
  return nameIndex < 0;
}

/**
 * Indexes the nodes of `outline`. An address selects by the first of these that matches any node: a node type's ID, a
 * name, a subtree's ID, a full path, or a path that omits ancestors.
 */
export function createNodeFinder(outline: Outline): NodeFinder {
  const getNode = (index: number): OutlineNode => outline.nodes[index] as OutlineNode;
  const indicesById = Map.groupBy(outline.nodes.keys(), (index) => getNode(index).id);
  const indicesByName = Map.groupBy(outline.nodes.keys(), (index) => getNode(index).name);
  return (address) => {
    const ancestorNames = address.split('/');
    const name = ancestorNames.pop() ?? '';
    const searches: (() => readonly number[] | undefined)[] = [
      () => indicesById.get(address)?.filter((index) => getNode(index).kind !== 'subtree'),
      () => indicesByName.get(address),
      () => indicesById.get(address),
      () =>
        [...outline.nodes.keys()].filter(
          (index) => address.endsWith(getNode(index).name) && getNodePath(outline, index) === address,
        ),
      () => indicesByName.get(name)?.filter((index) => hasAncestorNames(outline, getNode(index), ancestorNames)),
    ];
    for (const findIndices of searches) {
      const indices = findIndices();
      if (indices?.length) return indices;
    }
    const suggestion = formatSuggestion(address, new Set(outline.nodes.flatMap((node) => [node.id, node.name])));
    throw new Error(`no node has the ID, name or path "${address}".${suggestion}`);
  };
}
