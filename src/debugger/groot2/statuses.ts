import type { TransitionEvent } from '../../core/events.ts';
import { isComplete, STATUSES, type Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { getUid } from './tree-model.ts';

/** A node that has been reset to IDLE is reported as this offset plus the code of its previous status. */
const RESET_OFFSET = 10;
const STATUS_RECORD_BYTES = 3;
const TRANSITION_RECORD_BYTES = 9;
const MAX_TRANSITION_COUNT = 1000;

function getStatusCode(status: Status): number {
  return STATUSES.indexOf(status);
}

/** Returns the children whose result BehaviorTree.CPP would not have reset yet. A TreeNode retains its result. */
function findUnresetChildren({ running, info, children }: TreeNode): readonly TreeNode[] {
  if (!running || info.type?.isReactive) return [];
  if (info.type?.parallelPolicy) return children;
  return children.slice(0, children.findLastIndex((child) => child.running) + 1);
}

/** @param haltedIndices the indices of the nodes that have been halted in this run */
export function encodeStatuses(nodes: readonly TreeNode[], haltedIndices: ReadonlySet<number>): Buffer {
  const unresetNodes = new Set(nodes.flatMap(findUnresetChildren));
  const getReportedCode = (node: TreeNode): number => {
    if (node.running) return getStatusCode('RUNNING');
    if (isComplete(node.status)) return getStatusCode(node.status) + (unresetNodes.has(node) ? 0 : RESET_OFFSET);
    return haltedIndices.has(node.index) ? getStatusCode('RUNNING') + RESET_OFFSET : getStatusCode('IDLE');
  };
  const buffer = Buffer.alloc(nodes.length * STATUS_RECORD_BYTES);
  let offset = 0;
  for (const node of nodes) {
    offset = buffer.writeUInt16LE(getUid(node), offset);
    offset = buffer.writeUInt8(getReportedCode(node), offset);
  }
  return buffer;
}

/** Retains the latest transitions between two requests, while recording is on. */
export class TransitionBuffer {
  private startTimeMs = 0;
  private isRecording = false;
  private events: TransitionEvent[] = [];

  startRecording(timeMs: number): void {
    this.startTimeMs = timeMs;
    this.isRecording = true;
    this.events = [];
  }

  stopRecording(): void {
    this.isRecording = false;
  }

  appendTransition(event: TransitionEvent): void {
    if (this.isRecording && this.events.push(event) >= 2 * MAX_TRANSITION_COUNT)
      this.events = this.events.slice(-MAX_TRANSITION_COUNT);
  }

  drainTransitions(): Buffer {
    const events = this.events.splice(0).slice(-MAX_TRANSITION_COUNT);
    const buffer = Buffer.alloc(events.length * TRANSITION_RECORD_BYTES);
    let offset = 0;
    for (const { time, node, to } of events) {
      const elapsedMicroseconds = Math.max(0, Math.round((time - this.startTimeMs) * 1000));
      offset = buffer.writeUIntLE(elapsedMicroseconds % 2 ** 48, offset, 6);
      offset = buffer.writeUInt16LE(getUid({ index: node }), offset);
      offset = buffer.writeUInt8(getStatusCode(to), offset);
    }
    return buffer;
  }
}
