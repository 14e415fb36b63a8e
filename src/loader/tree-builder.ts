import { Blackboard } from '../core/blackboard.ts';
import type { BehaviourFactory } from '../core/node-type.ts';
import { parseReference } from '../core/port-context.ts';
import { TickError, TreeNode } from '../core/tree-node.ts';
import { Tree, type TreeEnvironment } from '../core/tree.ts';
import { runSteps, type Steps } from '../util/steps.ts';
import { foldTreeInSteps, type TreeFold } from '../util/tree-fold.ts';
import { getChildren, type NodeDefinition, type TreeDefinition } from './definition.ts';
import { isPortName } from './port-names.ts';
import { parseSubtreeLiteral } from './subtree-call.ts';

/**
 * Builds a Tree with a new blackboard, which is initialized with the default values of the tree's model.
 *
 * @param createBehaviour replaces the factory of every node's definition
 */
export function buildTree(
  definition: TreeDefinition,
  environment: TreeEnvironment,
  createBehaviour?: BehaviourFactory,
): Tree {
  return runSteps(buildTreeInSteps(definition, environment, createBehaviour));
}

/** Adds `root` and its descendants to the empty `tree`. */
export function buildNodeTree(tree: Tree, root: NodeDefinition): void {
  runSteps(foldTreeInSteps(root, new NodeBuilder(tree, undefined)));
}

export function* buildTreeInSteps(
  definition: TreeDefinition,
  environment: TreeEnvironment,
  createBehaviour?: BehaviourFactory,
): Steps<Tree> {
  if (!definition.root) throw new Error(`the tree "${definition.id}" cannot be built, because it failed to load`);
  const tree = new Tree(definition.id, environment);
  for (const [name, text] of definition.ports) {
    if (text !== undefined && isPortName(name) && !parseReference(text))
      tree.board.initializeEntry(name, parseSubtreeLiteral(text));
    yield;
  }
  yield* foldTreeInSteps(definition.root, new NodeBuilder(tree, createBehaviour));
  return tree;
}

/** Adds nodes to `tree` in document order, and creates the behaviour of each after those of its children. */
class NodeBuilder implements TreeFold<NodeDefinition, TreeNode, TreeNode> {
  /** It is low because a ROS leaf may create an endpoint. */
  readonly nodesPerStep = 3;
  readonly getChildren = getChildren;
  private readonly tree: Tree;
  private readonly createBehaviour: BehaviourFactory | undefined;

  constructor(tree: Tree, createBehaviour: BehaviourFactory | undefined) {
    this.tree = tree;
    this.createBehaviour = createBehaviour;
  }

  enterNode(definition: NodeDefinition, parent: TreeNode | undefined): TreeNode {
    const { tree } = this;
    const node = new TreeNode(
      tree,
      tree.nodes.length,
      definition,
      parent,
      parent ? getChildBlackboard(parent) : tree.board,
    );
    tree.nodes.push(node);
    return node;
  }

  leaveNode(node: TreeNode, children: readonly TreeNode[]): TreeNode {
    const definition = node.info as NodeDefinition;
    if (children.length > 0) node.setChildren(children);
    try {
      definition.bindConditions?.(node);
      node.setBehaviour((this.createBehaviour ?? definition.createBehaviour)(node));
    } catch (error) {
      throw new TickError(node, error);
    }
    return node;
  }
}

/** For a subtree call that has a scope, creates the blackboard of its only child. */
function getChildBlackboard({ info, index, blackboard }: TreeNode): Blackboard {
  const scope = (info as NodeDefinition).call?.scope;
  return scope ? new Blackboard(blackboard, scope, `${info.name}#${index}`) : blackboard;
}
