import type { Outline, OutlineNode } from '../core/outline.ts';
import { getControlTraits } from '../core/traits.ts';
import { runSteps, type Steps } from '../util/steps.ts';
import { foldTreeInSteps } from '../util/tree-fold.ts';
import { getChildren, type NodeDefinition, type TreeDefinition } from './definition.ts';

const NO_PORTS: OutlineNode['ports'] = {};

/** Flattens `tree` in pre-order, so each node has the same index as in a Tree that is built from it. */
export function createOutline(tree: TreeDefinition): Outline {
  return runSteps(createOutlineInSteps(tree));
}

export function* createOutlineInSteps(tree: TreeDefinition): Steps<Outline> {
  if (tree.outline) return tree.outline;
  const nodes: OutlineNode[] = [];
  const enterNode = (node: NodeDefinition, parentIndex = -1): number =>
    nodes.push(toOutlineNode(node, parentIndex)) - 1;
  if (tree.root) yield* foldTreeInSteps(tree.root, { nodesPerStep: 20, enterNode, getChildren, leaveNode() {} });
  return (tree.outline = { id: tree.id, nodes });
}

function toOutlineNode({ id, name, kind, type, attributes, location }: NodeDefinition, parent: number): OutlineNode {
  const node = { id, name, kind, parent, file: location.file, line: location.line, ports: getPorts(attributes) };
  return kind === 'control' ? Object.assign(node, getControlTraits(type)) : node;
}

function getPorts(attributes: NodeDefinition['attributes']): OutlineNode['ports'] {
  if (attributes.size === 0) return NO_PORTS;
  const ports: [string, string][] = [];
  for (const attribute of attributes) if (attribute[0] !== 'ID' && attribute[0] !== 'name') ports.push(attribute);
  return ports.length > 0 ? Object.fromEntries(ports) : NO_PORTS;
}
