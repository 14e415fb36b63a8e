import type { TreeNode } from '../core/tree-node.ts';
import type { NodeDefinition } from '../loader/definition.ts';

export function getDefinition(node: TreeNode): NodeDefinition {
  return node.info as NodeDefinition;
}

export function getAncestors({ parent }: TreeNode): TreeNode[] {
  return parent ? [parent, ...getAncestors(parent)] : [];
}
