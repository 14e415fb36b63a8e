import type { NodeKind, Outline, OutlineNode } from '../core/outline.ts';
import { getControlTraits, type ControlTraits } from '../core/traits.ts';
import { escapeControlCharacters } from '../util/text.ts';

/** Bounds the time that the encoding of one message blocks the event loop. */
const MAX_NODES_PER_MESSAGE = 100;

/** A `bt_executor/msg/NodeOutline`. Recordings of version 0.1.0 lack the optional fields. */
interface NodeOutlineMessage {
  readonly name: string;
  readonly type: string;
  readonly kind: NodeKind;
  readonly parent: number;
  readonly file: string;
  readonly line: number;
  readonly port_names: readonly string[];
  readonly port_values: readonly string[];
  readonly continue_on?: ControlTraits['continueOn'] | '';
  readonly is_reactive?: boolean;
  readonly parallel_policy?: ControlTraits['parallelPolicy'] | '';
  readonly is_pipelined?: boolean;
}

/** A `bt_executor/msg/TreeOutline`. */
export interface OutlineMessage {
  readonly tree: string;
  readonly nodes: readonly NodeOutlineMessage[];
  /** Absent in format 1, which has one message. */
  readonly node_count?: number;
}

export function* generateOutlineMessages({ id, nodes }: Outline): Generator<OutlineMessage, void> {
  for (let startIndex = 0; startIndex < nodes.length; startIndex += MAX_NODES_PER_MESSAGE) {
    const batch = nodes.slice(startIndex, startIndex + MAX_NODES_PER_MESSAGE);
    yield { tree: escapeControlCharacters(id), nodes: batch.map(toNodeMessage), node_count: nodes.length };
  }
}

/** Throws if the nodes are not a tree in which each parent precedes its children. */
export function fromOutlineMessage({ tree, nodes }: OutlineMessage): Outline {
  return { id: tree, nodes: nodes.map(fromNodeMessage) };
}

function toNodeMessage(node: OutlineNode): NodeOutlineMessage {
  return {
    name: escapeControlCharacters(node.name),
    type: escapeControlCharacters(node.id),
    kind: node.kind,
    parent: node.parent,
    file: escapeControlCharacters(node.file),
    line: node.line,
    port_names: Object.keys(node.ports).map(escapeControlCharacters),
    port_values: Object.values(node.ports).map(escapeControlCharacters),
    continue_on: node.continueOn ?? '',
    is_reactive: node.isReactive ?? false,
    parallel_policy: node.parallelPolicy ?? '',
    is_pipelined: node.isPipelined ?? false,
  };
}

function fromNodeMessage(message: NodeOutlineMessage, index: number): OutlineNode {
  const { type: id, name, kind, parent, file, line, port_names, port_values } = message;
  const isParentValid = index === 0 ? parent < 0 : parent >= 0 && parent < index;
  if (!isParentValid) throw new Error(`node ${index} has the invalid parent index ${parent}`);
  const ports = Object.fromEntries(port_names.map((port, portIndex) => [port, port_values[portIndex] ?? '']));
  const traits = getControlTraits({
    continueOn: message.continue_on || undefined,
    isReactive: message.is_reactive,
    parallelPolicy: message.parallel_policy || undefined,
    isPipelined: message.is_pipelined,
  });
  return { id, name, kind, parent, file, line, ports, ...traits };
}
