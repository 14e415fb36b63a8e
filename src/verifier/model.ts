import type { Behaviour } from '../core/behaviour.ts';
import type { BlackboardEntry } from '../core/blackboard.ts';
import { FatalFailure } from '../core/failure.ts';
import type { Status } from '../core/status.ts';
import { MissingServiceError } from '../core/tree-context.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { Tree } from '../core/tree.ts';
import type { TreeDefinition } from '../loader/definition.ts';
import { buildTree } from '../loader/tree-builder.ts';
import { AbstractClock, type TimerDecision } from './abstract-clock.ts';
import { CallStack } from './call-stack.ts';
import type { DeadlineZone } from './deadline-zone.ts';
import { EntryStore } from './entry-store.ts';
import { getKeyPortEntries, getOutputEntries, getWrittenEntries, writesCallerBlackboard } from './entry-usage.ts';
import { getLeafStatuses, isErrorObservable, isExternalLeaf } from './external-leaves.ts';
import { NodeStateStore, type NodeState } from './node-states.ts';
import { AbstractPayload } from './payload.ts';
import { reduceTree } from './reduction.ts';
import { getAncestors, getDefinition } from './tree-queries.ts';
import { isUnknown, UNKNOWN, UnknownValues, type ChoiceSource } from './unknown-values.ts';

/** The search cannot continue along a path, or cannot start. */
export class UndecidedError extends Error {}

/** Returns an index below `optionCount`. Two choices for which `getMergeKey` is equal have the same continuations. */
export type Chooser = (optionCount: number, getMergeKey?: () => string | undefined) => number;

/** The part of a tree's state between two ticks that affects its behaviour. */
export interface ModelState {
  /** Equal for states that differ at most in `zone`. */
  readonly key: string;
  readonly nodes: readonly NodeState[];
  readonly values: readonly unknown[];
  readonly zone: DeadlineZone;
}

/** The choices of the environment in one tick. */
export interface TickRecord {
  readonly timerDecisions: TimerDecision[];
  readonly leafResults: { readonly node: TreeNode; readonly status: Status }[];
  /** The choices that depend on unknown values. */
  readonly assumptions: string[];
}

export interface ModelOptions {
  /** The root keys that are unknown in addition to the required inputs. */
  readonly inputKeys: readonly string[];
  /** The nodes whose `tickResults` the caller reads after a tick. */
  readonly resultNodes?: readonly TreeNode[];
  /** The nodes of which the caller reads only `running`. */
  readonly runningNodes?: readonly TreeNode[];
}

export const STATUS_BITS = { IDLE: 0, RUNNING: 1, SUCCESS: 2, FAILURE: 4, SKIPPED: 8 } as const;

/** The real nodes of a tree, in which a Chooser makes every choice of the environment. */
export class TreeModel implements ChoiceSource {
  readonly tree: Tree;
  readonly clock = new AbstractClock(() => this.callStack.nodes.at(-1));
  /** By node index, the STATUS_BITS of the statuses returned in the latest tick, and in any tick. */
  readonly tickResults: Uint8Array;
  readonly allResults: Uint8Array;
  readonly payload: AbstractPayload;
  reduction = reduceTree([], () => false);
  nodeUnderConstruction: TreeNode | undefined;
  /** Why the latest tick was abandoned. */
  undecidedCause: string | undefined;
  /** If defined, the next tick is recorded in it. */
  record: TickRecord | undefined;
  private chooseIndex: Chooser = () => 0;
  private readonly definition: TreeDefinition;
  private readonly values = new UnknownValues(this);
  private readonly callStack = new CallStack(this.values.inputEntries);
  /** For the nodes whose real behaviours are replaced, the entries that they may write and that something reads. */
  private readonly outputs = new Map<TreeNode, BlackboardEntry[]>();
  private readonly keyPortNodes = new Map<BlackboardEntry, TreeNode>();
  private nodeStore = new NodeStateStore([]);
  private entryStore = new EntryStore([]);
  /** The zone of a state that has been restored and not yet ticked. */
  private restoredZone: DeadlineZone | undefined;
  private resultNodes: readonly TreeNode[] = [];

  /** Throws an UndecidedError if the tree has a node that cannot be explored. */
  constructor(definition: TreeDefinition) {
    const environment = { clock: this.clock, abstraction: this.values };
    this.definition = definition;
    this.payload = new AbstractPayload(this.values);
    try {
      this.tree = buildTree(definition, environment, (node) => this.createBehaviour(node));
    } catch (error) {
      const { cause, message } = error as Error;
      if (cause instanceof MissingServiceError)
        throw new UndecidedError(`${this.nodeUnderConstruction?.path} depends on ROS`);
      throw cause instanceof UndecidedError ? new UndecidedError(message) : error;
    }
    // An external leaf binds no ports, so the entries of its keys do not exist yet.
    for (const node of this.tree.nodes) {
      getWrittenEntries(node);
      for (const key of getDefinition(node).readKeys) node.blackboard.getEntry(key);
    }
    this.clock.attachTimers(this.tree.nodes);
    this.tickResults = new Uint8Array(this.tree.nodes.length);
    this.allResults = new Uint8Array(this.tree.nodes.length);
  }

  /** Call it once before the first tick, after the assertion has been bound. */
  initialize({ inputKeys, resultNodes = [], runningNodes = [] }: ModelOptions): void {
    const { nodes } = this.tree;
    this.initializeBlackboard(inputKeys);
    this.resultNodes = resultNodes;
    const observedNodes = new Set([...resultNodes, ...runningNodes]);
    this.reduction = reduceTree(
      nodes,
      (node) => observedNodes.has(node) || this.outputs.has(node) || isErrorObservable(node),
    );
    for (const node of nodes) node.setHooks({ afterTick: (status) => this.recordResult(node, status) });
    this.nodeStore = new NodeStateStore(nodes.filter((node) => !this.reduction.pinnedRoots.has(node)));
  }

  saveState(): ModelState {
    const nodes = this.nodeStore.saveNodes();
    const zone = this.clock.getZone().elapseTime();
    return { key: this.formatStateKey(nodes), nodes, values: this.entryStore.saveValues(), zone };
  }

  restoreState({ nodes, values, zone }: ModelState): void {
    this.entryStore.restoreValues(values);
    this.nodeStore.restoreNodes(nodes);
    this.restoredZone = zone;
  }

  /** Lets any of the pending timers expire, and ticks the tree. Returns the exception of a tick that throws. */
  tick(chooseIndex: Chooser): Status | Error {
    this.chooseIndex = chooseIndex;
    this.undecidedCause = undefined;
    this.tickResults.fill(0);
    const decisions = this.clock.startTick(this.restoredZone ?? this.clock.getZone(), () => chooseIndex(2) === 0);
    this.restoredZone = undefined;
    this.record?.timerDecisions.push(...decisions);
    // A plug-in's promise can write its outputs between two ticks.
    for (const node of this.outputs.keys()) if (node.running) this.writeOutputs(node);
    try {
      return this.tree.tick();
    } catch (error) {
      this.discardDeferredError();
      return error as Error;
    } finally {
      this.undecidedCause ??= this.describeUnknownKeyPort(isUnknown);
    }
  }

  chooseValue<Option>(options: readonly Option[], describeOption: (option: Option) => string | undefined): Option {
    const index = this.chooseIndex(options.length);
    this.callStack.recordChoice(index);
    const assumption = this.record && describeOption(options[index] as Option);
    if (assumption) this.record?.assumptions.push(assumption);
    return options[index] as Option;
  }

  markDurationUnknown(node: TreeNode): void {
    this.clock.unknownDurationNodes.add(node);
  }

  abandonPath(cause: string): never {
    this.undecidedCause ??= cause;
    throw new UndecidedError(cause);
  }

  private initializeBlackboard(inputKeys: readonly string[]): void {
    const { nodes, board } = this.tree;
    const { readEntries, assignedEntries } = this.values;
    if (board.hasDynamicReader) throw new UndecidedError('the source of a script is a blackboard entry');
    for (const node of nodes.filter((node) => !this.outputs.has(node)))
      for (const entry of this.values.recordReads(getKeyPortEntries(node))) this.keyPortNodes.set(entry, node);
    this.payload.writeUnknownInputs(
      [...this.definition.requiredInputs, ...inputKeys],
      new Set(nodes.flatMap(getWrittenEntries)),
    );
    for (const [node, entries] of this.outputs) {
      const outputEntries = writesCallerBlackboard(node) ? [...readEntries] : getOutputEntries(node);
      entries.push(...outputEntries.filter((entry) => readEntries.has(entry)));
      if (entries.length === 0) this.outputs.delete(node);
    }
    const externalEntries = new Set(this.outputs.values().flatMap((entries) => entries));
    const cause = this.describeUnknownKeyPort((entry) => isUnknown(entry) || externalEntries.has(entry));
    if (cause) throw new UndecidedError(cause);
    this.entryStore = new EntryStore(readEntries.union(assignedEntries));
  }

  /** A port of the type `key` bypasses UnknownValues, and detects writes that the model does not make. */
  private describeUnknownKeyPort(isUnknownEntry: (entry: BlackboardEntry) => boolean): string | undefined {
    for (const [entry, node] of this.keyPortNodes)
      if (isUnknownEntry(entry)) return `${node.path} observes {${entry.key}}, which is unknown`;
    return undefined;
  }

  /** A halt may have deferred an error before the tick threw. The tree would throw it after the next tick. */
  private discardDeferredError(): void {
    try {
      this.tree.flushTickEffects();
    } catch {
      // The tick's own error has ended the path.
    }
  }

  private createBehaviour(node: TreeNode): Behaviour {
    const { type, kind, id, name, createBehaviour } = getDefinition(node);
    this.nodeUnderConstruction = node;
    if (isExternalLeaf(node)) return this.createExternalLeaf(node);
    if (kind !== 'subtree' && !(type?.origin ?? type?.baseOrigin))
      throw new UndecidedError(`${id} is an unknown node or a plug-in with children, so its state cannot be explored`);
    const decideTest = (proposition: string): boolean =>
      this.values.decideTest(name, proposition, this.reduction.transparentNodes.has(node) ? [true] : [true, false]);
    const abstractBehaviour = type?.createAbstractBehaviour?.(node, decideTest);
    // `explainFailure` is omitted, because it evaluates scripts and would make choices.
    const { tick, halt, reset } = abstractBehaviour ?? createBehaviour(node);
    const tickWithOutputs = (): Status => {
      this.writeOutputs(node);
      return tick();
    };
    if (abstractBehaviour) this.outputs.set(node, []);
    return {
      ...(halt && { halt }),
      ...(reset && { reset }),
      tick: this.callStack.wrapTick(node, abstractBehaviour ? tickWithOutputs : tick),
    };
  }

  private recordResult(node: TreeNode, status: Status): undefined {
    const { index } = node;
    this.tickResults[index] = (this.tickResults[index] ?? 0) | STATUS_BITS[status];
    this.allResults[index] = (this.allResults[index] ?? 0) | STATUS_BITS[status];
    if (!this.reduction.pinnedRoots.has(node)) this.callStack.recordResult(node, status);
  }

  private writeOutputs(node: TreeNode): void {
    for (const entry of this.outputs.get(node) ?? []) entry.write(UNKNOWN);
  }

  private createExternalLeaf(node: TreeNode): Behaviour {
    const options = [...getLeafStatuses(node), ...(isErrorObservable(node) ? [undefined] : [])];
    const depth = getAncestors(node).length;
    // The local variables of a halt that ticks a cleanup, and an error that a halt defers, are not part of a key.
    const getMergeKey = (): string | undefined =>
      this.callStack.nodes.length === depth && !this.tree.hasDeferredError ? this.formatMergeKey(node) : undefined;
    this.outputs.set(node, []);
    node.restartsOnRestore = false;
    return {
      tick: () => {
        const status =
          this.reduction.pinnedStatuses.get(node) ?? options[this.chooseIndex(options.length, getMergeKey)];
        this.writeOutputs(node);
        if (!status) {
          this.record?.assumptions.push(`${node.info.name} has no data`);
          throw new FatalFailure({ reason: 'no data', message: 'it has no data, and no if_no_data' });
        }
        this.record?.leafResults.push({ node, status });
        return status;
      },
      halt: () => this.writeOutputs(node),
    };
  }

  private formatStateKey(nodes: readonly NodeState[]): string {
    return `${nodes.map(({ id }) => id).join()}|${this.entryStore.key}`;
  }

  /** Identifies the rest of the current tick, from the tick of `leaf`. */
  private formatMergeKey(leaf: TreeNode): string {
    const { callStack, tickResults } = this;
    const results = this.resultNodes.map(({ index }) => tickResults[index]);
    const stateKey = this.formatStateKey(this.nodeStore.saveNodes(callStack.nodes));
    return [leaf.index, results.join(), callStack.key, this.clock.getZone().key, stateKey].join('|');
  }
}
