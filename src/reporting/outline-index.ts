import type { Outline, OutlineNode } from '../core/outline.ts';

/** Looks up the children, descendants and ancestors of an outline's nodes. */
export class OutlineIndex {
  readonly outline: Outline;
  /** For each node, the index after its last descendant. */
  private readonly endIndices: Int32Array;

  constructor(outline: Outline) {
    this.outline = outline;
    const { nodes } = outline;
    this.endIndices = new Int32Array(nodes.length);
    for (let index = nodes.length - 1; index >= 0; index--) {
      const { parent: parentIndex } = this.getNode(index);
      this.endIndices[index] ||= index + 1;
      if (parentIndex >= 0) this.endIndices[parentIndex] ||= this.getEndIndex(index);
    }
  }

  getNode(index: number): OutlineNode {
    return this.outline.nodes[index] as OutlineNode;
  }

  countDescendants(index: number): number {
    return this.getEndIndex(index) - index - 1;
  }

  isLeaf(index: number): boolean {
    return this.countDescendants(index) === 0;
  }

  getChildren(index: number): number[] {
    const children: number[] = [];
    for (let childIndex = index + 1; childIndex < this.getEndIndex(index); childIndex = this.getEndIndex(childIndex))
      children.push(childIndex);
    return children;
  }

  /** Ordered from the parent to the root. */
  getAncestors(index: number): number[] {
    const ancestors: number[] = [];
    for (let parentIndex = this.getNode(index).parent; parentIndex >= 0; parentIndex = this.getNode(parentIndex).parent)
      ancestors.push(parentIndex);
    return ancestors;
  }

  private getEndIndex(index: number): number {
    return this.endIndices[index] as number;
  }
}
