import type { NodeType } from '../../core/node-type.ts';
import type { TypeCatalog } from '../messages/type-catalog.ts';
import { createRosPublishNode } from './publish.ts';
import { createRosActionNode, createRosServiceNode } from './request-nodes.ts';
import { createTopicNodes } from './topic-conditions.ts';

/** @param isUnknownTypeError whether a type that is not in `types` is a load error; otherwise it is a warning */
export function createRosNodes(types: TypeCatalog, isUnknownTypeError: boolean): NodeType[] {
  const factories = [createRosActionNode, createRosServiceNode, createRosPublishNode, createTopicNodes];
  return factories.flatMap((createNodes) => createNodes(types, isUnknownTypeError));
}
