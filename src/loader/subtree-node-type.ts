import type { NodeType } from '../core/node-type.ts';
import type { TreeSource } from './document.ts';

/** A node type that a leaves file defines by a tree. Each of its elements is compiled as a call of `tree`. */
export interface SubtreeNodeType extends NodeType {
  readonly tree: TreeSource;
  /** Converts a port's literal to the initial value of its key. */
  readonly parseLiteral: (text: string) => unknown;
}

export function isSubtreeNodeType(type: NodeType | undefined): type is SubtreeNodeType {
  return type !== undefined && 'tree' in type;
}

/** The braces around an output's key are optional on a leaf, but a subtree call requires them. */
export function toCallAttributes(type: NodeType, attributes: ReadonlyMap<string, string>): Map<string, string> {
  return new Map(
    attributes.entries().map(([name, text]) => {
      const isBareKey = text === '=' || (type.ports[name]?.direction === 'output' && /^[^{]+$/.test(text.trim()));
      return [name, isBareKey ? `{${text.trim()}}` : text];
    }),
  );
}
