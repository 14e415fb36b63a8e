import type { ControlTraits, NodeTraits } from './traits.ts';

export type NodeKind = 'action' | 'condition' | 'control' | 'decorator' | 'subtree';

/** The static description of one node in a tree file. */
export interface NodeInfo {
  /** The ID of the node's type, or for a subtree the ID of the called tree. */
  readonly id: string;
  /** The `name` attribute. By default the ID. */
  readonly name: string;
  readonly kind: NodeKind;
  /** Undefined for a subtree call and for an unknown node. */
  readonly type: NodeTraits | undefined;
  /** The index of `type` in its registry, or 0. It affects only the speed of a steady tick. */
  readonly typeIndex: number;
  readonly attributes: ReadonlyMap<string, string>;
  readonly location: { readonly file: string; readonly line: number; readonly column: number };
}

export interface OutlineNode extends ControlTraits {
  readonly id: string;
  readonly name: string;
  readonly kind: NodeKind;
  /** The parent's index; -1 for the root. */
  readonly parent: number;
  readonly file: string;
  readonly line: number;
  /** The source text of each port and script. */
  readonly ports: Readonly<Record<string, string>>;
}

/** A tree's structure as plain data, with subtrees expanded. Nodes are in document order, so the root has index 0. */
export interface Outline {
  readonly id: string;
  readonly nodes: readonly OutlineNode[];
}

/** Returns the names from the root to the node at `index`, such as `Patrol/Recover/Spin`. */
export function getNodePath(outline: Outline, index: number): string {
  let node = outline.nodes[index];
  if (!node) return '';
  let path = node.name;
  while (node.parent >= 0) {
    node = outline.nodes[node.parent] as OutlineNode;
    path = `${node.name}/${path}`;
  }
  return path;
}
