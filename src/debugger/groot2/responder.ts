import { randomBytes } from 'node:crypto';
import type { Tree } from '../../core/tree.ts';
import type { CancelFunction, Clock } from '../../util/clock.ts';
import { getErrorMessage } from '../../util/errors.ts';
import type { DebugSession } from '../debug-session.ts';
import { haveSameNodes } from '../debugger.ts';
import { encodeBlackboards } from './blackboard-dump.ts';
import { HookTable } from './hooks.ts';
import { encodeStatuses, TransitionBuffer } from './statuses.ts';
import { TreeModel } from './tree-model.ts';

export type Frame = Uint8Array | string;

const PROTOCOL_VERSION = 2;
const REQUEST_HEADER_BYTES = 6;
const TREE_UUID_BYTES = 16;
const HEARTBEAT_TIMEOUT_MS = 5000;

/** Groot2's protocol for the latest run, independent of sockets. */
export class Groot2Responder {
  private tree: Tree | undefined;
  /** Created by the first request for a run, so it is not built for a run with no client. */
  private model: TreeModel | undefined;
  /** A client requests the XML again when this changes. */
  private treeUuid = randomBytes(TREE_UUID_BYTES);
  private haltedIndices = new Set<number>();
  private transitions = new TransitionBuffer();
  private hookTable: HookTable | undefined;
  private cancelHeartbeatTimeout: CancelFunction | undefined;
  private readonly clock: Clock;
  private readonly publishFrames: (frames: Frame[]) => void;

  /** @param clock measures the heartbeat timeout */
  constructor(clock: Clock, publishFrames: (frames: Frame[]) => void) {
    this.clock = clock;
    this.publishFrames = publishFrames;
  }

  /**
   * Call it before the first tick.
   *
   * @param session enables hooks
   */
  attachTree(tree: Tree, session: DebugSession | undefined): void {
    if (!this.tree || !haveSameNodes(this.tree, tree)) {
      this.treeUuid = randomBytes(TREE_UUID_BYTES);
      this.transitions = new TransitionBuffer();
      this.hookTable = undefined;
    }
    this.tree = tree;
    this.model = undefined;
    if (session) (this.hookTable ??= new HookTable((uid) => this.publishHookNotice(uid))).attachSession(session);
    const haltedIndices = (this.haltedIndices = new Set());
    const { transitions } = this;
    tree.listen((event) => {
      if (event.type !== 'transition') return;
      if (event.to === 'IDLE') haltedIndices.add(event.node);
      transitions.appendTransition(event);
    });
  }

  /** Returns the frames of the reply, which is the protocol's error if the request is invalid or does not apply. */
  handleRequest([header, ...bodyFrames]: readonly Buffer[]): Frame[] {
    this.restartHeartbeatTimeout();
    const getBody = (): string => {
      if (bodyFrames.length !== 1) throw new Error('must be 2 parts message');
      return String(bodyFrames[0]);
    };
    try {
      if (header?.length !== REQUEST_HEADER_BYTES) throw new Error('wrong request header');
      const replyHeader = Buffer.concat([Buffer.of(PROTOCOL_VERSION), header.subarray(1), this.treeUuid]);
      const body = this.executeRequest(header.toString('latin1', 1, 2), getBody);
      return body === undefined ? [replyHeader] : [replyHeader, body];
    } catch (error) {
      return ['error', getErrorMessage(error)];
    }
  }

  close(): void {
    this.cancelHeartbeatTimeout?.();
    this.hookTable?.setSuspended(true);
  }

  private executeRequest(type: string, getBody: () => string): Frame | void {
    const { tree } = this;
    if (!tree) throw new Error('no tree has started');
    const model = (this.model ??= new TreeModel(tree));
    switch (type) {
      case 'T':
        return model.getXml();
      case 'S':
        return encodeStatuses(
          [...model.instances.values()].flatMap(({ nodes }) => nodes),
          this.haltedIndices,
        );
      case 'B':
        return encodeBlackboards(model, getBody().split(';'));
      case 'r':
        return this.toggleRecording(getBody(), tree.clock.now());
      case 't':
        return this.transitions.drainTransitions();
      case 'I':
        return this.getHookTable().insertHooks(JSON.parse(getBody()));
      case 'R':
        return this.getHookTable().removeHook(JSON.parse(getBody()));
      case 'U':
        return this.getHookTable().unlockBreakpoint(JSON.parse(getBody()));
      case 'D':
        return JSON.stringify(this.hookTable?.getHooks() ?? []);
      case 'A':
        return this.hookTable?.removeAllHooks();
      case 'X':
        return this.hookTable?.disableAllHooks();
      default:
        throw new Error('Request not recognized');
    }
  }

  private toggleRecording(command: string, timeMs: number): string | void {
    if (command === 'stop') return this.transitions.stopRecording();
    if (command !== 'start') throw new Error('expected "start" or "stop"');
    this.transitions.startRecording(timeMs);
    return String(Math.round(timeMs * 1000));
  }

  private getHookTable(): HookTable {
    if (!this.hookTable) throw new Error('hooks require enable_debugger, and a groot2_address on loopback');
    return this.hookTable;
  }

  private restartHeartbeatTimeout(): void {
    this.cancelHeartbeatTimeout?.();
    this.hookTable?.setSuspended(false);
    this.cancelHeartbeatTimeout = this.clock.schedule(HEARTBEAT_TIMEOUT_MS, () => this.hookTable?.setSuspended(true));
  }

  private publishHookNotice(uid: number): void {
    const header = randomBytes(REQUEST_HEADER_BYTES);
    header.writeUInt8(PROTOCOL_VERSION);
    header.write('N', 1);
    this.publishFrames([header, String(uid)]);
  }
}
