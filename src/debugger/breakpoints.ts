import type { TreeNode } from '../core/tree-node.ts';
import type { Tree } from '../core/tree.ts';
import type { BreakpointDefinition } from './commands.ts';
import { ScriptWatch } from './script-watch.ts';

const MAX_BREAKPOINT_COUNT = 100;

interface Breakpoint {
  readonly id: number;
  readonly definition: BreakpointDefinition;
  readonly description: string;
  readonly watch: ScriptWatch | undefined;
}

export function getNode(tree: Tree, index: number): TreeNode {
  const node = tree.nodes[index];
  if (!node) throw new Error(`Expected a node index below ${tree.nodes.length} in ${tree.id}, found ${index}.`);
  return node;
}

/** The breakpoints of one run. Each `find` method returns a breakpoint that has been reached. */
export class BreakpointList {
  items: readonly Breakpoint[] = [];
  private lastId = 0;
  private readonly tree: Tree;

  constructor(tree: Tree) {
    this.tree = tree;
  }

  addBreakpoint(definition: BreakpointDefinition): Breakpoint {
    if (this.items.length >= MAX_BREAKPOINT_COUNT)
      throw new Error(`The limit is ${MAX_BREAKPOINT_COUNT} breakpoints. Remove one first.`);
    const watch = definition.kind === 'script' ? new ScriptWatch(definition.source, this.tree.board) : undefined;
    const breakpoint = { id: ++this.lastId, definition, description: this.describeBreakpoint(definition), watch };
    this.items = [...this.items, breakpoint];
    return breakpoint;
  }

  removeBreakpoint(id: number): Breakpoint {
    const breakpoint = this.items.find((item) => item.id === id);
    if (!breakpoint) throw new Error(`There is no breakpoint with the id ${id}.`);
    this.items = this.items.filter((item) => item !== breakpoint);
    return breakpoint;
  }

  findOnNode({ index }: TreeNode): Breakpoint | undefined {
    return this.items.find(({ definition }) => definition.kind === 'node' && definition.node === index);
  }

  findOnFailure(): Breakpoint | undefined {
    return this.items.find(({ definition }) => definition.kind === 'failure');
  }

  /** Updates every script, even after the first that has become true. */
  findOnScript(isEndOfTick: boolean): Breakpoint | undefined {
    let reached: Breakpoint | undefined;
    for (const breakpoint of this.items) if (breakpoint.watch?.detectRisingEdge(isEndOfTick)) reached ??= breakpoint;
    return reached;
  }

  private describeBreakpoint(definition: BreakpointDefinition): string {
    if (definition.kind === 'node') return `breakpoint on ${getNode(this.tree, definition.node).path}`;
    return definition.kind === 'script' ? `breakpoint on ${definition.source.trim()}` : 'breakpoint on failure';
  }
}
