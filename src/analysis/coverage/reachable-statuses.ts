import type { BehaviourFactory, NodeType } from '../../core/node-type.ts';
import { Status } from '../../core/status.ts';
import { getDeclaredStatuses } from '../../core/traits.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { Tree } from '../../core/tree.ts';
import type { NodeDefinition } from '../../loader/definition.ts';
import { getPreconditionStatuses } from '../../loader/possible-statuses.ts';
import { buildNodeTree } from '../../loader/tree-builder.ts';
import { VirtualClock } from '../../util/virtual-clock.ts';

export type TypesById = ReadonlyMap<string, NodeType>;
type Statuses = ReadonlySet<Status>;

const PROBED_STATUSES = [Status.SUCCESS, Status.FAILURE, Status.RUNNING];
const MAX_PROBE_TICK_COUNT = 20;
/** Long enough for any timer to expire between two ticks. */
const PROBE_TICK_PERIOD_MS = 86_400_000;

function getLeafStatuses({ id, type: scriptedType }: NodeDefinition, declaredTypes: TypesById): Status[] {
  const type = declaredTypes.get(id) ?? scriptedType;
  return getDeclaredStatuses(type, type?.kind ?? 'action').filter(
    (status) => status !== Status.FAILURE || !type?.failsOnlyOnInvalidInput,
  );
}

/** Returns the statuses of a copy of `node`, whose children always return `childStatuses`. */
function probeNode(node: TreeNode, childStatuses: readonly Status[]): Status[] {
  const definition = node.info as NodeDefinition;
  const clock = new VirtualClock();
  const tree = new Tree('probe', { clock });
  const children = node.children.map((child, index): NodeDefinition => {
    const createBehaviour: BehaviourFactory = () => ({ tick: () => childStatuses[index] as Status });
    return {
      ...(child.info as NodeDefinition),
      children: [],
      call: undefined,
      bindConditions: undefined,
      createBehaviour,
    };
  });
  const statuses: Status[] = [];
  try {
    buildNodeTree(tree, { ...definition, children, call: undefined, bindConditions: undefined });
    for (const key of [...tree.board.getKeys()]) tree.board.set(key, node.blackboard.get(key));
    do {
      statuses.push(tree.tick());
      clock.advance(PROBE_TICK_PERIOD_MS);
    } while (statuses.at(-1) === Status.RUNNING && statuses.length < MAX_PROBE_TICK_COUNT);
  } catch {
    // The node requires ROS, or an entry that is unset. No status is then required of it.
  }
  return statuses;
}

/** Probes `node` with each status for its first child, combined with each status for all its other children. */
function getParentStatuses(node: TreeNode, childStatuses: readonly Statuses[]): Status[] {
  const { type, kind } = node.info;
  // A plug-in's code may have side effects, so it is not probed.
  if (kind !== 'subtree' && !type?.origin) return [];
  return PROBED_STATUSES.flatMap((firstStatus) =>
    (childStatuses.length > 1 ? PROBED_STATUSES : [firstStatus]).flatMap((otherStatus) => {
      const statuses = childStatuses.map((candidateStatuses, index) => {
        const preferredStatus = index === 0 ? firstStatus : otherStatus;
        return [preferredStatus, ...PROBED_STATUSES].find((status) => candidateStatuses.has(status)) ?? Status.RUNNING;
      });
      return probeNode(node, statuses);
    }),
  );
}

/**
 * Returns the statuses that each node of `tree` can return, by index. A leaf's are declared by its type. A parent's are
 * found by ticking its real behaviour, so they include none that its ports and children rule out: a Repeat without a
 * limit never succeeds, and a Retry of a child that cannot fail never fails.
 */
export function findReachableStatuses(tree: Tree, declaredTypes: TypesById): Statuses[] {
  const statusesByIndex = new Array<Statuses>(tree.nodes.length);
  for (const node of tree.nodes.toReversed()) {
    const definition = node.info as NodeDefinition;
    const childStatuses = node.children.map(({ index }) => statusesByIndex[index] as Statuses);
    const statuses =
      childStatuses.length > 0 ? getParentStatuses(node, childStatuses) : getLeafStatuses(definition, declaredTypes);
    statusesByIndex[node.index] = new Set([...statuses, ...getPreconditionStatuses(definition)]);
  }
  return statusesByIndex;
}
