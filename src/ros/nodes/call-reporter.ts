import { formatCallMessageKey, type CallMessageKind } from '../../core/call-messages.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { ActionType } from '../messages/type-catalog.ts';

/** Limits the size of a recording, because a server can publish feedback more often than the tree is ticked. */
const MIN_FEEDBACK_PERIOD_MS = 500;

/** Reports an action leaf's goal, feedback and result to the viewer and the recorder. Without them, it decodes nothing. */
export class CallReporter {
  private pendingFeedback: Uint8Array | undefined;
  private feedbackTimeMs = -Infinity;
  private readonly node: TreeNode;
  private readonly type: ActionType;

  constructor(node: TreeNode, type: ActionType) {
    this.node = node;
    this.type = type;
  }

  get isEnabled(): boolean {
    return this.node.tree.events.hasValueListener;
  }

  /** Also removes the feedback and the result of the previous goal. */
  reportGoal(bytes: Uint8Array): void {
    this.pendingFeedback = undefined;
    this.feedbackTimeMs = -Infinity;
    this.reportMessage('feedback', undefined);
    this.reportMessage('result', undefined);
    this.reportMessage('goal', bytes);
  }

  setFeedback(bytes: Uint8Array): void {
    this.pendingFeedback = bytes;
  }

  /** Call it in each tick of the leaf. */
  flushFeedback(isFinal: boolean): void {
    if (!this.pendingFeedback) return;
    const timeMs = this.node.tree.clock.getElapsedMs();
    if (!isFinal && timeMs - this.feedbackTimeMs < MIN_FEEDBACK_PERIOD_MS) return;
    this.reportMessage('feedback', this.pendingFeedback);
    this.pendingFeedback = undefined;
    this.feedbackTimeMs = timeMs;
  }

  /** @param bytes undefined removes the message */
  reportMessage(kind: CallMessageKind, bytes: Uint8Array | undefined): void {
    if (!this.isEnabled) return;
    const { tree, index } = this.node;
    tree.events.logValue(formatCallMessageKey(index, kind), bytes && this.type[kind].decode(bytes));
  }
}
