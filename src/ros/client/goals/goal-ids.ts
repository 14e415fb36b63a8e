import { hash, randomBytes } from 'node:crypto';
import type { GoalId } from '../../transport/transport.ts';
import type { ProcessInfo } from './process-info.ts';

/** The end offsets of the fields of a goal ID, in hexadecimal digits. Random digits follow the PID, then a counter. */
const NODE_HASH_END = 8;
const NAMESPACE_HASH_END = 12;
const PID_END = 18;
const SESSION_ID_END = 24;
const GOAL_ID_LENGTH = 32;

/**
 * - `unrelated`: this session, or a node with another name or host name.
 * - `alive`, `dead`: a node with the same names, in another process of this PID namespace.
 * - `unknown`: a node with the same names and either this PID or another PID namespace, so its PID proves nothing.
 */
export type SenderStatus = 'unrelated' | 'alive' | 'dead' | 'unknown';

function formatHex(value: number, digitCount: number): string {
  return value.toString(16).padStart(digitCount, '0').slice(-digitCount);
}

/** The prefix that all goal IDs of one session share. */
export function getSessionId(id: GoalId): string {
  return id.slice(0, SESSION_ID_END);
}

/** Generates goal UUIDs that identify their sender, so that orphaned goals can be found without state on disk. */
export class GoalIdGenerator {
  private readonly sessionId: string;
  private goalCount = 0;
  private readonly processInfo: ProcessInfo;

  constructor(nodeName: string, processInfo: ProcessInfo) {
    this.processInfo = processInfo;
    this.sessionId =
      hash('sha256', `${processInfo.hostName} ${nodeName}`).slice(0, NODE_HASH_END) +
      hash('sha256', processInfo.pidNamespace).slice(0, NAMESPACE_HASH_END - NODE_HASH_END) +
      formatHex(processInfo.pid, PID_END - NAMESPACE_HASH_END) +
      randomBytes((SESSION_ID_END - PID_END) / 2).toHex();
  }

  generateId(): GoalId {
    return this.sessionId + formatHex(this.goalCount++, GOAL_ID_LENGTH - SESSION_ID_END);
  }

  getSenderStatus(id: GoalId): SenderStatus {
    const hasSamePrefix = (length: number): boolean => id.startsWith(this.sessionId.slice(0, length));
    if (!hasSamePrefix(NODE_HASH_END) || hasSamePrefix(SESSION_ID_END)) return 'unrelated';
    if (!hasSamePrefix(NAMESPACE_HASH_END) || hasSamePrefix(PID_END)) return 'unknown';
    return this.processInfo.isProcessAlive(parseInt(id.slice(NAMESPACE_HASH_END, PID_END), 16)) ? 'alive' : 'dead';
  }
}
