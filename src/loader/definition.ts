import type { BlackboardScope } from '../core/blackboard.ts';
import type { BehaviourFactory, NodeType } from '../core/node-type.ts';
import type { NodeInfo, Outline } from '../core/outline.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { TreeParameter } from '../core/tree-parameters.ts';
import type { TreeSource } from './document.ts';
import type { SourceLocation } from './source-file.ts';

/** A compiled node. Its ports and scripts are validated, but not yet bound to a blackboard. */
export interface NodeDefinition extends NodeInfo {
  readonly location: SourceLocation;
  /** Undefined for a subtree call and for an unknown node. */
  readonly type: NodeType | undefined;
  readonly createBehaviour: BehaviourFactory;
  /** Attaches the pre- and postconditions. Undefined if the element has none. */
  readonly bindConditions: ((node: TreeNode) => void) | undefined;
  readonly children: readonly NodeDefinition[];
  readonly call: SubtreeCall | undefined;
  /** The blackboard keys that must have been written before the node is ticked. */
  readonly readKeys: readonly string[];
  readonly writtenKeys: readonly string[];
  /** The parameters that the node's scripts read. */
  readonly parameters: readonly TreeParameter[];
}

export interface SubtreeCall {
  readonly tree: TreeDefinition;
  /** Undefined if the subtree uses its caller's blackboard. */
  readonly scope: BlackboardScope | undefined;
}

/** A compiled tree, from which any number of Tree instances can be built. */
export interface TreeDefinition {
  readonly id: string;
  readonly source: TreeSource;
  /** The ports that the tree's model declares, with their default values. */
  readonly ports: ReadonlyMap<string, string | undefined>;
  /** The `input_port`s of the tree's model that have no default. */
  readonly requiredInputs: readonly string[];
  /** Undefined only if loading failed. */
  root: NodeDefinition | undefined;
  /** Set by the first `createOutline`, and shared by every run of the tree. */
  outline?: Outline;
}

/** Returns the children of a node. The only child of a subtree call is the root of the called tree. */
export function getChildren({ call, children }: NodeDefinition): readonly NodeDefinition[] {
  return call?.tree.root ? [call.tree.root] : children;
}

/** Returns the nodes of `trees` and of their subtrees, each once however often its tree is called. */
export function getDistinctNodes(trees: readonly TreeDefinition[]): NodeDefinition[] {
  const nodes = new Set(trees.flatMap(({ root }) => root ?? []));
  // The iteration also visits the nodes that it adds.
  for (const node of nodes) for (const child of getChildren(node)) nodes.add(child);
  return [...nodes];
}

/** Returns the parameters that `trees` and their subtrees read. */
export function findParameters(trees: readonly TreeDefinition[]): TreeParameter[] {
  return getDistinctNodes(trees).flatMap(({ parameters }) => parameters);
}
