import type { EndEvent, FailureEvent, PauseEvent, TransitionEvent } from '../core/events.ts';
import type { Outline } from '../core/outline.ts';
import { describeEnd, describeFailure, formatNodePath, formatSingleLine } from '../reporting/format.ts';
import type { RunState } from '../reporting/run-state.ts';
import type { MessageType } from '../ros/messages/message-type.ts';
import { toStamp } from '../ros/messages/time.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import { truncateText } from '../util/text.ts';

const MAX_NODE_COUNT = 10_000;
const MAX_SLICE_NODE_COUNT = 100;
const MAX_RUNNING_LEAF_COUNT = 100;
const MAX_NAME_LENGTH = 200;
/** Publishing is one step, and a message of several megabytes would delay a guard. */
const MAX_TOTAL_NAME_LENGTH = 400_000;
const CDR_HEADER_BYTES = 4;
const SEQUENCE_LENGTH_BYTES = 4;

function countListedNodes({ nodes }: Outline): number {
  let totalNameLength = 0;
  const endIndex = nodes.findIndex(({ name }, index) => {
    totalNameLength += Math.min(name.length, MAX_NAME_LENGTH);
    return index === MAX_NODE_COUNT || totalNameLength > MAX_TOTAL_NAME_LENGTH;
  });
  return endIndex < 0 ? nodes.length : endIndex;
}

/**
 * Encodes a RunState as a `bt_executor/msg/TreeStatus`, and caches the bytes of each node. This requires that `nodes`
 * is the last field, and that NodeStatus has no 8-byte field and ends in a 4-byte field: the CDR padding of a node is
 * then independent of its offset.
 */
export class StatusMessage {
  private readonly state: RunState;
  private readonly treeStatusType: MessageType;
  private readonly nodeStatusType: MessageType;
  private readonly encodedNodes: (Uint8Array | undefined)[];
  private changeTimeMs = 0;

  constructor(state: RunState, types: TypeCatalog) {
    this.state = state;
    this.treeStatusType = types.getMessageType('bt_executor/msg/TreeStatus');
    this.nodeStatusType = types.getMessageType('bt_executor/msg/NodeStatus');
    this.encodedNodes = new Array<undefined>(countListedNodes(state.outline));
  }

  /** The length of the `nodes` field. */
  get listedNodeCount(): number {
    return this.encodedNodes.length;
  }

  /** Discards the cached bytes that `event` makes stale. */
  invalidate(event: TransitionEvent | FailureEvent | PauseEvent | EndEvent): void {
    this.changeTimeMs = event.time;
    if ('node' in event && event.node < this.listedNodeCount) this.encodedNodes[event.node] = undefined;
  }

  /** Fills the cache from `startIndex`, for a bounded time. Returns the index to resume at, or undefined at the end. */
  encodeSlice(startIndex: number): number | undefined {
    const { encodedNodes } = this;
    for (let index = startIndex, encodedCount = 0; index < encodedNodes.length; index++) {
      if (encodedNodes[index]) continue;
      if (encodedCount++ === MAX_SLICE_NODE_COUNT) return index;
      encodedNodes[index] = this.encodeNode(index);
    }
    return undefined;
  }

  encode(): Uint8Array {
    const { encodedNodes } = this;
    const summary = this.encodeSummary();
    const chunks = [summary];
    for (let index = 0; index < encodedNodes.length; index++)
      chunks.push((encodedNodes[index] ??= this.encodeNode(index)));
    const bytes = Buffer.concat(chunks);
    bytes.writeUInt32LE(encodedNodes.length, summary.length - SEQUENCE_LENGTH_BYTES);
    return bytes;
  }

  /** Encodes the message with an empty `nodes` field. */
  private encodeSummary(): Uint8Array {
    const { outline, outlineIndex, status, lastFailure, pauseReason, endEvent } = this.state;
    const leafIndices = this.state.getRunningLeafIndices().slice(0, MAX_RUNNING_LEAF_COUNT);
    const ancestorIndices = leafIndices[0] === undefined ? [] : outlineIndex.getAncestors(leafIndices[0]);
    const formatName = (index: number): string => formatSingleLine(outlineIndex.getNode(index).name, MAX_NAME_LENGTH);
    return this.treeStatusType.encode({
      tree: formatSingleLine(outline.id, MAX_NAME_LENGTH),
      status,
      is_paused: pauseReason !== undefined,
      pause_reason: formatSingleLine(pauseReason ?? '', 1000),
      running_leaves: leafIndices.map(formatName),
      running_in: truncateText(ancestorIndices.map(formatName).join(' < '), 500),
      last_failure: lastFailure ? `${formatName(lastFailure.nodeIndex)}: ${describeFailure(lastFailure)}` : '',
      outcome: endEvent ? formatSingleLine(describeEnd(outline.id, endEvent), 1000) : '',
      stamp: toStamp(this.changeTimeMs),
      node_count: outline.nodes.length,
    });
  }

  private encodeNode(index: number): Uint8Array {
    const { id, name, parent: parentIndex } = this.state.outlineIndex.getNode(index);
    const { status, failure } = this.state.getNodeState(index);
    const bytes = this.nodeStatusType.encode({
      name: formatSingleLine(name, MAX_NAME_LENGTH),
      path: formatNodePath(this.state.outline, index),
      type: formatSingleLine(id, MAX_NAME_LENGTH),
      status,
      failure: failure ? describeFailure(failure, 300) : '',
      parent: parentIndex,
    });
    return bytes.subarray(CDR_HEADER_BYTES);
  }
}
