import type { NodeSnapshot, TreeNode } from '../core/tree-node.ts';
import { formatKey } from './format-key.ts';
import { getAncestors, getDefinition } from './tree-queries.ts';

/** The part of a node's snapshot that affects its behaviour. Equal states of a node share one object. */
export interface NodeState {
  /** Unique among the states of all nodes. */
  readonly id: number;
  readonly node: TreeNode;
  readonly snapshot: NodeSnapshot;
}

export function saveStateParts({ stateParts }: TreeNode, isInTick: boolean): unknown[] {
  return stateParts.map((part) => (isInTick && part.saveInTick ? part.saveInTick() : part.save()));
}

function canRestartChild(node: TreeNode): boolean {
  const { kind, type } = getDefinition(node);
  return kind !== 'subtree' && !type?.startsChildrenOnce;
}

/**
 * Returns a node such that the state of `node` has an effect only while that node runs, or undefined if there is none.
 * The outermost ancestor that can restart a child starts at most once, so no descendant is ticked after it completes.
 */
function findStateScope(node: TreeNode): TreeNode | undefined {
  if (getDefinition(node).type?.isStateTransient) return node;
  if (node.stateParts.some(({ isPassive }) => !isPassive)) return undefined;
  return getAncestors(node).findLast(canRestartChild) ?? node;
}

/** A trie whose paths are sequences of primitive values. It finds a known state without formatting a key. */
class StateTrie {
  state: NodeState | undefined;
  private children: Map<unknown, StateTrie> | undefined;

  /** Descends by the fields of `value`, whose names must be the same in every call. */
  findChild(value: unknown): StateTrie {
    if (typeof value !== 'object' || value === null) return this.findDirectChild(value);
    let trie = this.findDirectChild(StateTrie);
    for (const name in value) {
      const field = (value as Record<string, unknown>)[name];
      trie = trie.findDirectChild(typeof field === 'object' || typeof field === 'string' ? formatKey(field) : field);
    }
    return trie.findDirectChild(StateTrie);
  }

  private findDirectChild(key: unknown): StateTrie {
    return (this.children ??= new Map()).getOrInsertComputed(key, createStateTrie);
  }
}

const createStateTrie = (): StateTrie => new StateTrie();

/** Saves and restores nodes, in a time that depends only on the number of those that are not in their initial state. */
export class NodeStateStore {
  /** A superset of the nodes that are not in their initial state, apart from `polledNodes`. */
  private readonly activeNodes = new Set<TreeNode>();
  /** The nodes whose state can change while they are not ticked. */
  private readonly polledNodes: readonly TreeNode[];
  private readonly tries = new Map<TreeNode, StateTrie>();
  private readonly stateScopes = new Map<TreeNode, TreeNode | undefined>();
  private readonly initialStates: NodeState[] = [];
  private stateCount = 0;

  /** The `nodes` must be in their initial state. No other node is saved. */
  constructor(nodes: readonly TreeNode[]) {
    this.polledNodes = nodes.filter(({ stateParts }) => stateParts.some(({ isPassive }) => !isPassive));
    for (const node of nodes) {
      node.trackActivity(this.activeNodes);
      this.initialStates[node.index] = this.saveNode(node, undefined);
    }
    this.restoreNodes([]);
  }

  /**
   * Returns the states that differ from the initial ones, in a canonical order.
   *
   * @param tickingNodes the nodes on the call stack, or undefined between ticks
   */
  saveNodes(tickingNodes?: readonly TreeNode[]): NodeState[] {
    const states: NodeState[] = [];
    for (const node of this.activeNodes) {
      const state = this.saveNode(node, tickingNodes);
      if (state !== this.initialStates[node.index]) states.push(state);
    }
    return states.sort((left, right) => left.id - right.id);
  }

  restoreNodes(states: readonly NodeState[]): void {
    const { activeNodes } = this;
    for (const { node } of states) activeNodes.delete(node);
    for (const node of activeNodes) {
      if (isActive(node) || node.stateParts.length > 0)
        node.restoreSnapshot((this.initialStates[node.index] as NodeState).snapshot);
    }
    activeNodes.clear();
    for (const node of this.polledNodes) activeNodes.add(node);
    for (const { node, snapshot } of states) {
      node.restoreSnapshot(snapshot);
      activeNodes.add(node);
    }
  }

  private isOutsideStateScope(node: TreeNode, tickingNodes: readonly TreeNode[] | undefined): boolean {
    const scope = this.stateScopes.getOrInsertComputed(node, findStateScope);
    return scope !== undefined && !scope.running && !tickingNodes?.includes(scope);
  }

  /** Omits what only reports read: a previous SUCCESS or FAILURE, and its causes. */
  private saveNode(node: TreeNode, tickingNodes: readonly TreeNode[] | undefined): NodeState {
    const initialState = this.initialStates[node.index];
    const isStateUnused = node.stateParts.length === 0 || this.isOutsideStateScope(node, tickingNodes);
    if (initialState && isStateUnused && !isActive(node)) return initialState;
    const status = isActive(node) ? node.status : 'IDLE';
    const statusSource = status === 'SKIPPED' ? node.getSnapshot().statusSource : undefined;
    const state = (isStateUnused && initialState?.snapshot.state) || saveStateParts(node, tickingNodes !== undefined);
    let trie = this.tries.getOrInsertComputed(node, createStateTrie).findChild(statusSource ?? status);
    for (const data of state) trie = trie.findChild(data);
    return (trie.state ??= {
      id: this.stateCount++,
      node,
      snapshot: { status, state, ...(statusSource && { statusSource }) },
    });
  }
}

function isActive({ running, status }: TreeNode): boolean {
  return running || status === 'SKIPPED';
}
