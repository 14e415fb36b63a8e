import { formatNodeModel } from '../../analysis/palette.ts';
import type { Blackboard } from '../../core/blackboard.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { Tree } from '../../core/tree.ts';
import type { NodeDefinition } from '../../loader/definition.ts';
import { escapeXml } from '../../util/text.ts';

/** A UID is an unsigned 16-bit integer, from 1. */
const MAX_NODE_COUNT = 0xffff;

/** The main tree, or one call of a subtree. */
export interface TreeInstance {
  readonly id: string;
  /** Empty for the main tree. */
  readonly path: string;
  /** In document order, without the nodes of the subtrees that it calls. */
  readonly nodes: TreeNode[];
}

export function getUid({ index }: Pick<TreeNode, 'index'>): number {
  return index + 1;
}

/** A tree as Groot2's protocol addresses it: a list of instances with unique paths. */
export class TreeModel {
  /** By path, in document order. */
  readonly instances = new Map<string, TreeInstance>();
  private readonly pathsByCall = new Map<TreeNode, string>();
  private xml: string | undefined;
  private readonly tree: Tree;

  constructor(tree: Tree) {
    if (tree.nodes.length > MAX_NODE_COUNT)
      throw new Error(`${tree.id} has ${tree.nodes.length} nodes, but the protocol's limit is ${MAX_NODE_COUNT}`);
    this.tree = tree;
    this.addInstance(tree.id, '', tree.nodes[0] as TreeNode);
  }

  /** @param name the path of a subtree instance, or the ID of the main tree */
  findBlackboard(name: string): Blackboard | undefined {
    return name === this.tree.id ? this.tree.board : name ? this.instances.get(name)?.nodes[0]?.blackboard : undefined;
  }

  getXml(): string {
    return (this.xml ??= this.formatXml());
  }

  private formatXml(): string {
    const lines = ['<root BTCPP_format="4">'];
    for (const { id, path, nodes } of this.instances.values()) {
      lines.push(`<BehaviorTree ID="${escapeXml(id)}" _fullpath="${escapeXml(path)}">`);
      this.appendNodeXml(nodes[0] as TreeNode, lines);
      lines.push('</BehaviorTree>');
    }
    const types = this.tree.nodes.flatMap(({ info }) => (info as NodeDefinition).type ?? []);
    const models = [...new Map(types.map((type) => [type.id, type])).values()].flatMap(formatNodeModel);
    return [...lines, '<TreeNodesModel>', ...models, '</TreeNodesModel>', '</root>'].join('\n');
  }

  private addInstance(id: string, path: string, root: TreeNode): void {
    const nodes: TreeNode[] = [];
    this.instances.set(path, { id, path, nodes });
    const addNode = (node: TreeNode): void => {
      nodes.push(node);
      if (node.info.kind !== 'subtree') return node.children.forEach(addNode);
      const namedPath = `${path && `${path}/`}${node.info.name}`;
      const isNameUnique = node.info.name !== node.info.id && !this.instances.has(namedPath);
      const callPath = isNameUnique ? namedPath : `${namedPath}::${getUid(node)}`;
      this.pathsByCall.set(node, callPath);
      this.addInstance(node.info.id, callPath, node.child());
    };
    addNode(root);
  }

  private appendNodeXml(node: TreeNode, lines: string[]): void {
    const { id, name, attributes } = node.info;
    const callPath = this.pathsByCall.get(node);
    const isCall = callPath !== undefined;
    const values = {
      ...Object.fromEntries(attributes),
      ID: isCall ? id : undefined,
      name: isCall && name === id ? undefined : name,
      _fullpath: callPath,
      _uid: String(getUid(node)),
    };
    const tag = isCall ? 'SubTree' : id;
    const attributeTexts = Object.entries(values).map(([key, value]) =>
      value === undefined ? '' : ` ${key}="${escapeXml(value)}"`,
    );
    const hasChildren = !isCall && node.children.length > 0;
    lines.push(`<${tag}${attributeTexts.join('')}${hasChildren ? '' : '/'}>`);
    if (!hasChildren) return;
    for (const child of node.children) this.appendNodeXml(child, lines);
    lines.push(`</${tag}>`);
  }
}
