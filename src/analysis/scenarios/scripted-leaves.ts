import type { BehaviourFactory, NodeType } from '../../core/node-type.ts';
import type { Outline } from '../../core/outline.ts';
import { createOptionalInputPort, createOutputPort, type Port } from '../../core/ports.ts';
import type { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { Tree } from '../../core/tree.ts';
import { anyType } from '../../core/value-types.ts';
import type { NodeDefinition } from '../../loader/definition.ts';
import { DiagnosticCollector } from '../../loader/diagnostics.ts';
import { isPortName } from '../../loader/port-names.ts';
import { XmlPortContext } from '../../loader/xml-port-context.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import type { NodeFinder } from '../node-address.ts';
import type { ScriptedResult } from './scenario.ts';

type PortValues = Record<string, unknown>;

/** Creates a behaviour that must not be ticked, so a tick hook must supply its node's status. */
export const createPlaceholderBehaviour: BehaviourFactory = ({ info }) => ({
  tick() {
    throw new Error(`the placeholder leaf ${info.id} was ticked without a beforeTick hook`);
  },
});

/** Returns an action type that accepts any port and has no behaviour. */
export function createPlaceholderLeaf(id: string): NodeType {
  const prepare = () => createPlaceholderBehaviour;
  return { id, kind: 'action', description: '', ports: {}, acceptsAnyPort: true, prepare };
}

/** Binds each port attribute of `node` as if its type declared it as `port`. */
function bindPorts<Bound>(node: TreeNode, port: Port<Bound>, isSelected: (name: string) => boolean): [string, Bound][] {
  const { id, attributes, location } = node.info as NodeDefinition;
  const element = { tag: id, attributes, children: [], location };
  const context = new XmlPortContext(id, element, attributes, 4, new Map(), new DiagnosticCollector());
  return [...attributes.keys()]
    .filter((name) => isPortName(name) && isSelected(name))
    .map((name) => [name, port.prepare(context, name)(node.blackboard)]);
}

/**
 * Nodes that return predefined results, of which the last repeats. All nodes with one address share a cursor into its
 * results, even across trees.
 */
export class ScriptedLeaves {
  /** The placeholder types, which must override the registry's types when the tree is loaded. */
  readonly types: readonly NodeType[];
  /** Each tick of a scripted leaf and each halt of a RUNNING one, in order: `tick ADDRESS` or `halt ADDRESS`. */
  readonly events: string[] = [];
  /** For each recorded address, the port values at each start of one of its nodes. */
  readonly inputs: ReadonlyMap<string, PortValues[]>;
  private readonly resultsByAddress: ReadonlyMap<string, readonly ScriptedResult[]>;
  private readonly addressesByIndex = new Map<number, string>();
  private readonly tickCounts = new Map<string, number>();

  constructor(resultsByAddress: ReadonlyMap<string, readonly ScriptedResult[]>, recordedAddresses: string[] = []) {
    this.resultsByAddress = resultsByAddress;
    this.types = [...resultsByAddress.keys()].map(createPlaceholderLeaf);
    this.inputs = new Map(
      recordedAddresses.filter((address) => resultsByAddress.has(address)).map((address) => [address, []]),
    );
  }

  /** Assigns the results to the nodes of `outline`. Returns an error message for each address or output with no effect. */
  assignNodes(outline: Outline, findNodes: NodeFinder): string[] {
    const errors: string[] = [];
    const matches: { address: string; indices: readonly number[] }[] = [];
    for (const address of this.resultsByAddress.keys()) {
      try {
        matches.push({ address, indices: findNodes(address) });
      } catch (error) {
        errors.push(`leaves: ${getErrorMessage(error)}`);
      }
    }
    // The address that selects fewer nodes takes precedence, and of two that select as many, the one that is not an ID.
    const getRank = ({ address, indices }: (typeof matches)[number]): number =>
      2 * indices.length + Number(outline.nodes[indices[0] ?? 0]?.id === address);
    for (const { address, indices } of matches.sort((left, right) => getRank(right) - getRank(left))) {
      for (const index of indices) this.addressesByIndex.set(index, address);
      const portNames = new Set(indices.flatMap((index) => Object.keys(outline.nodes[index]?.ports ?? {})));
      for (const name of this.getOutputNames(address).difference(portNames))
        errors.push(
          `leaves, ${address}: the tree does not set the port "${name}".${formatSuggestion(name, portNames)}`,
        );
    }
    return errors;
  }

  /** Whether the behaviour of `node` is never ticked, because it or an ancestor is scripted. */
  isReplaced(node: TreeNode): boolean {
    return this.addressesByIndex.has(node.index) || (node.parent !== undefined && this.isReplaced(node.parent));
  }

  /** Sets the tick hooks of every scripted node in `tree`, whose outline `assignNodes` has received. */
  attachHooks(tree: Tree): void {
    for (const [index, address] of this.addressesByIndex) this.attachNodeHooks(tree.nodes[index] as TreeNode, address);
  }

  clearRecords(): void {
    for (const records of [this.events, ...this.inputs.values()]) records.length = 0;
  }

  private getOutputNames(address: string): Set<string> {
    return new Set(this.resultsByAddress.get(address)?.flatMap(({ outputs = {} }) => Object.keys(outputs)));
  }

  private attachNodeHooks(node: TreeNode, address: string): void {
    const results = this.resultsByAddress.get(address) ?? [];
    const inputRecords = this.inputs.get(address);
    const outputNames = this.getOutputNames(address);
    const inputPorts = bindPorts(node, createOptionalInputPort(anyType, ''), () => inputRecords !== undefined);
    const outputPorts = bindPorts(node, createOutputPort(''), (name) => outputNames.has(name));
    const beforeTick = (): Status => {
      const tickCount = this.tickCounts.get(address) ?? 0;
      this.tickCounts.set(address, tickCount + 1);
      this.events.push(`tick ${address}`);
      if (!node.running) inputRecords?.push(Object.fromEntries(inputPorts.map(([name, port]) => [name, port.peek()])));
      const { status, outputs = {} } = results[Math.min(tickCount, results.length - 1)] as ScriptedResult;
      for (const [name, port] of outputPorts) if (Object.hasOwn(outputs, name)) port.set(outputs[name] ?? undefined);
      return status;
    };
    node.setHooks({ beforeTick, onHalt: () => void this.events.push(`halt ${address}`) });
  }
}
