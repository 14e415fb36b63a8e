import type { BlackboardEntry } from '../core/blackboard.ts';
import { isPending } from '../core/pending.ts';
import type { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { formatKey } from './format-key.ts';
import { saveStateParts } from './node-states.ts';
import { getDefinition } from './tree-queries.ts';

/**
 * Mirrors the behaviours that are being ticked. A behaviour's local variables cannot be saved, but they are a function
 * of everything that it has read in its tick, which its frame records.
 */
export class CallStack {
  /** Outermost first. */
  readonly nodes: TreeNode[] = [];
  private readonly frames: unknown[][] = [];
  private readonly inputEntries: ReadonlyMap<TreeNode, readonly BlackboardEntry[]>;
  private readonly resumableNodes = new Set<TreeNode>();

  /** @param inputEntries for each node, the entries that its input ports read */
  constructor(inputEntries: ReadonlyMap<TreeNode, readonly BlackboardEntry[]>) {
    this.inputEntries = inputEntries;
  }

  get key(): string {
    let key = '';
    for (const frame of this.frames) key += frame.length === 0 ? ';' : formatKey(frame);
    return key;
  }

  /** Returns a function that calls `tick`, the behaviour of `node`, in a new frame. */
  wrapTick(node: TreeNode, tick: () => Status): () => Status {
    const { type, kind } = getDefinition(node);
    const isResumable =
      kind === 'subtree' || type?.createAbstractBehaviour || (type?.origin && type.isTickResumable?.(node));
    if (isResumable && !this.inputEntries.has(node)) this.resumableNodes.add(node);
    return () => {
      this.frames.push(this.createFrame(node));
      this.nodes.push(node);
      try {
        return tick();
      } finally {
        this.frames.pop();
        this.nodes.pop();
      }
    };
  }

  /** Records a choice that the innermost behaviour, or a condition of its child, has made. */
  recordChoice(index: number): void {
    if (!this.resumableNodes.has(this.nodes.at(-1) as TreeNode)) this.frames.at(-1)?.push(`?${index}`);
  }

  /** Records the `status` that `child` returns to the innermost behaviour. */
  recordResult(child: TreeNode, status: Status): void {
    const { index, parent } = child;
    const frame = this.frames.at(-1);
    if (!parent || !frame) return;
    if (!this.resumableNodes.has(parent)) frame.push(index, isPending(child) || status, this.saveInputs(parent));
    else if (status === 'SKIPPED') frame.push(status);
  }

  private createFrame(node: TreeNode): unknown[] {
    if (this.resumableNodes.has(node)) return [];
    const runningFlags = node.children.map(({ running }) => running);
    return [saveStateParts(node, true), this.saveInputs(node), runningFlags];
  }

  private saveInputs(node: TreeNode): unknown {
    return this.inputEntries.get(node)?.map(({ value }) => value);
  }
}
