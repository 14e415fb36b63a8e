import type { Status } from '../../core/status.ts';
import type { NodeSnapshot } from '../../core/tree-node.ts';
import type { TreeSnapshot } from '../../core/tree.ts';
import type { UnsentMessage } from '../../ros/client/outbox.ts';
import { applyPatch, type Patch, type Patches } from './patch.ts';

/** The fields of an ExecuteTree goal that select its tree. */
export interface GoalSource {
  readonly targetTree: string;
  readonly treeXml: string;
}

/** What a checkpoint's run was started with. */
export interface RunHeader {
  readonly treeId: string;
  readonly definitionHash: string;
  readonly payload: Readonly<Record<string, unknown>>;
  /** Undefined for the `run` command. */
  readonly source: GoalSource | undefined;
}

export interface RunOutcome {
  readonly status: Status;
  readonly message: string;
}

/** One line of a checkpoint file. The first has `header`, and patches that replace whole values. */
export interface CheckpointRecord {
  readonly header?: RunHeader;
  /** Patches of NodeSnapshots, by node index. */
  readonly nodes: Patches;
  /** Patches of blackboard values, by `formatEntryId`. */
  readonly entries: Patches;
  readonly elapsedMs: number | undefined;
  /** The messages of finished leaves that are published after this record is durable. */
  readonly unsentMessages: readonly UnsentMessage[];
  /** Defined once the run has ended. */
  readonly outcome: RunOutcome | undefined;
}

export function formatEntryId(blackboardIndex: number, key: string): string {
  return `${blackboardIndex}/${key}`;
}

function applyPatches(values: Map<string, unknown>, patches: Patches): void {
  for (const key in patches) values.set(key, applyPatch(values.get(key), patches[key] as Patch));
}

function toPatches(values: ReadonlyMap<string, unknown>): Patches {
  const patches: Record<string, Patch> = {};
  values.forEach((value, key) => (patches[key] = { value }));
  return patches;
}

/** The result of a sequence of records. It omits the nodes and entries that have never changed. */
export class CheckpointState {
  readonly header: RunHeader;
  readonly nodes = new Map<string, NodeSnapshot>();
  readonly entries = new Map<string, unknown>();
  elapsedMs: number | undefined;
  unsentMessages: readonly UnsentMessage[] = [];
  outcome: RunOutcome | undefined;

  constructor(header: RunHeader) {
    this.header = header;
  }

  /** Whether a resume would have no effect. */
  get isFinished(): boolean {
    return this.outcome !== undefined && this.unsentMessages.length === 0;
  }

  /** Returns undefined unless the run has ended, or was paused in the tick in which its root completed. */
  getFinalStatus(): Status | undefined {
    const rootStatus = this.nodes.get('0')?.status;
    return this.outcome?.status ?? (rootStatus === 'IDLE' || rootStatus === 'RUNNING' ? undefined : rootStatus);
  }

  applyRecord(record: CheckpointRecord): void {
    applyPatches(this.nodes, record.nodes);
    applyPatches(this.entries, record.entries);
    this.elapsedMs = record.elapsedMs;
    this.unsentMessages = record.unsentMessages;
    this.outcome = record.outcome;
  }

  /** Returns the first record of a file that has this state. */
  toRecord(): CheckpointRecord {
    const { header, elapsedMs, unsentMessages, outcome } = this;
    return {
      header,
      nodes: toPatches(this.nodes),
      entries: toPatches(this.entries),
      elapsedMs,
      unsentMessages,
      outcome,
    };
  }

  /** @param initialSnapshot of a new tree. It supplies the omitted nodes, and state parts that a node type has gained. */
  toSnapshot(initialSnapshot: TreeSnapshot): TreeSnapshot {
    const blackboard = initialSnapshot.blackboard.map((): [string, unknown][] => []);
    for (const [id, value] of this.entries) blackboard[parseInt(id)]?.push([id.slice(id.indexOf('/') + 1), value]);
    const nodes = initialSnapshot.nodes.map((initialNode, index) => {
      const node = this.outcome ? undefined : this.nodes.get(`${index}`);
      return node ? { ...node, state: Object.assign([], initialNode.state, node.state) } : initialNode;
    });
    return { definitionHash: initialSnapshot.definitionHash, blackboard, nodes, elapsedMs: this.elapsedMs };
  }
}
