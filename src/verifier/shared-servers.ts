import type { TreeNode } from '../core/tree-node.ts';
import { getAncestors, getDefinition } from './tree-queries.ts';

/** Identifies the action server of a leaf that sends goals. Leaves of one ID share a server unless a port names it. */
function getServerName(node: TreeNode): string | undefined {
  const { id, type, attributes } = getDefinition(node);
  if (!type?.sendsGoal) return undefined;
  const [name = id] = ['action_name', 'server_name'].flatMap(
    (port) =>
      attributes.get(port) ??
      type.presetLiterals?.find((literal) => literal.port === port)?.text ??
      type.ports[port]?.defaultText ??
      [],
  );
  return name.replace(/^\//, '');
}

/** Whether `node` may have several RUNNING children that have sent goals. */
function isConcurrent(node: TreeNode): boolean {
  const { type } = getDefinition(node);
  return !type?.continueOn && !type?.recoveryLimitPort;
}

/** Returns those of `senders` that are in different branches of one concurrent ancestor. */
function selectConcurrentSenders(senders: readonly TreeNode[]): TreeNode[] {
  const branches = new Set(senders.flatMap((node) => [node, ...getAncestors(node)]));
  const branchesByParent = Map.groupBy(branches, ({ parent }) => parent);
  const isFork = (node: TreeNode): boolean => isConcurrent(node) && (branchesByParent.get(node)?.length ?? 0) > 1;
  return senders.filter((node) => getAncestors(node).some(isFork));
}

/** Returns, by action server, the leaves that share it and that the tree's structure allows to run concurrently. */
export function findSharedServers(nodes: readonly TreeNode[]): Map<string, TreeNode[]> {
  const sharedServers = new Map<string, TreeNode[]>();
  for (const [server, senders] of Map.groupBy(nodes, getServerName)) {
    const concurrentSenders = server === undefined ? [] : selectConcurrentSenders(senders);
    if (server !== undefined && concurrentSenders.length > 0) sharedServers.set(server, concurrentSenders);
  }
  return sharedServers;
}
