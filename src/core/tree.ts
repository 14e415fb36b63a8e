import { createHash } from 'node:crypto';
import type { CancelFunction, Clock } from '../util/clock.ts';
import { silentLogger, type Logger } from '../util/logger.ts';
import { mapInSteps, runSteps, type Steps } from '../util/steps.ts';
import type { ValueAbstraction } from './abstraction.ts';
import { Blackboard, type BlackboardEntry, type BlackboardSnapshot } from './blackboard.ts';
import { EventStream } from './event-stream.ts';
import type { TreeListener } from './events.ts';
import type { Status } from './status.ts';
import { SteadyTick } from './steady-tick.ts';
import { TimerGroup } from './timer-group.ts';
import { Stopwatch } from './timer.ts';
import { MissingServiceError, type TreeContext } from './tree-context.ts';
import type { NodeSnapshot, TreeNode } from './tree-node.ts';
import { createRecordBinder, type ParameterBinder } from './tree-parameters.ts';

/** The dependencies that are injected into a tree. */
export interface TreeEnvironment {
  readonly clock: Clock;
  readonly log?: Logger;
  /** Requests a tick before the next timer period. Nodes also call it inside ticks. */
  readonly wake?: () => void;
  /** The default is `wake`. */
  readonly wakeCoalesced?: () => void;
  /** Objects that nodes look up by class, such as the run's ROS context. */
  readonly services?: readonly object[];
  /** By default, every `param()` returns its default value. */
  readonly bindParameter?: ParameterBinder;
  readonly abstraction?: ValueAbstraction<BlackboardEntry>;
}

/**
 * The state of a tree between two ticks, as plain data. It holds durations instead of timestamps and flags instead of
 * counters, so equal states give deeply equal snapshots. Blackboard values are shared with the tree, not copied.
 */
export interface TreeSnapshot {
  /** Identifies the tree's nodes, attributes and leaves entries. File names, comments and formatting do not affect it. */
  readonly definitionHash: string;
  readonly blackboard: BlackboardSnapshot;
  /** In document order. */
  readonly nodes: readonly NodeSnapshot[];
  /** The time of `now()`. Omitted unless a script of the tree calls it. */
  readonly elapsedMs?: number;
}

/** Creating and leaving a SteadyTick costs several ticks, so a tree that changes more often than this has none. */
const MIN_STEADY_TICK_COUNT = 32;

/** A tree that can be ticked. `buildTree` adds its nodes. */
export class Tree implements TreeContext {
  readonly id: string;
  /** In document order: `nodes[node.index]` is `node`. */
  readonly nodes: TreeNode[] = [];
  /** The root blackboard. */
  readonly board = new Blackboard();
  readonly clock: Clock;
  readonly log: Logger;
  readonly wake: () => void;
  readonly wakeCoalesced: () => void;
  readonly timers: TimerGroup;
  readonly events: EventStream;
  visitCount = 0;
  private readonly services: readonly object[];
  private readonly stopwatch: Stopwatch;
  private steadyTick: SteadyTick | undefined = undefined;
  /** The number of ticks of the root that have ended since the latest change. */
  private unchangedTickCount = 0;
  private deferredError: Error | undefined = undefined;
  private definitionHash: string | undefined = undefined;

  constructor(id: string, environment: TreeEnvironment) {
    this.id = id;
    this.clock = environment.clock;
    this.log = environment.log ?? silentLogger;
    this.wake = environment.wake ?? (() => {});
    this.wakeCoalesced = environment.wakeCoalesced ?? this.wake;
    this.timers = new TimerGroup(this.clock, this.wake);
    this.services = environment.services ?? [];
    this.events = new EventStream(environment.clock, this.board.writeLog);
    this.stopwatch = new Stopwatch(environment.clock);
    this.board.host = {
      abstraction: environment.abstraction,
      bindParameter: environment.bindParameter ?? createRecordBinder({}),
      startStopwatch: () => {
        if (!this.stopwatch.isRunning) this.stopwatch.restart();
        return this.stopwatch;
      },
    };
  }

  get tickCount(): number {
    return this.events.tickCount;
  }

  get hasDeferredError(): boolean {
    return this.deferredError !== undefined;
  }

  /** The time of `now()`, or undefined unless a script of the tree calls it. */
  getElapsedMs(): number | undefined {
    return this.stopwatch.save() ?? undefined;
  }

  /** Ticks the root once. If it throws, the caller must halt the tree. */
  tick(): Status {
    this.events.startTick();
    try {
      const status = this.steadyTick ? this.steadyTick.run() : this.tickRoot();
      this.flushTickEffects();
      return status;
    } finally {
      this.events.endTick();
    }
  }

  /** Halts every RUNNING node, including one whose parent threw before it became RUNNING. */
  halt(): void {
    this.reportChange();
    for (const node of this.nodes) if (node.running) node.halt();
    for (const node of this.nodes) node.reset();
    this.flushTickEffects();
  }

  /** Interrupts the RUNNING leaves for a pause. No status changes, and no `_onHalted` script runs. */
  interruptLeaves(): void {
    for (const node of this.nodes) if (node.running && node.children.length === 0) node.interrupt();
    this.flushTickEffects();
  }

  /** Subscribes `listener` to the tree's events, and returns the function that unsubscribes it. */
  listen(listener: TreeListener): CancelFunction {
    return this.events.subscribe(listener);
  }

  /** Emits the pending `repeat` and `failure` events of all nodes. */
  flushRepeats(): void {
    this.steadyTick?.countRepeats();
    for (const node of this.nodes) node.flushRepeats();
  }

  /** Call it between ticks. */
  getSnapshot(): TreeSnapshot {
    return {
      definitionHash: this.getDefinitionHash(),
      blackboard: this.board.getSnapshot(),
      nodes: this.nodes.map((node) => node.getSnapshot()),
      ...(this.stopwatch.isRunning && { elapsedMs: this.stopwatch.getElapsedMs() }),
    };
  }

  /**
   * Replaces the tree's state between ticks, and emits an event for each difference. Work in progress that a snapshot
   * cannot hold is stopped, and no `_onHalted` script runs. Throws if `snapshot` is of a different tree definition.
   */
  restoreSnapshot({ definitionHash, blackboard, nodes, elapsedMs }: TreeSnapshot): void {
    if (definitionHash !== this.getDefinitionHash()) {
      throw new Error(
        `Cannot restore the snapshot into the tree "${this.id}": expected definitionHash ` +
          `${this.getDefinitionHash()}, found ${definitionHash}. The nodes or their attributes differ.`,
      );
    }
    this.reportChange();
    for (const node of this.nodes) node.discardUnsavedWork();
    this.board.restoreSnapshot(blackboard);
    if (elapsedMs !== undefined) this.stopwatch.restore(elapsedMs);
    for (const node of this.nodes.toReversed()) node.restoreSnapshot(nodes[node.index] as NodeSnapshot);
    this.flushTickEffects();
  }

  reportChange(): void {
    this.unchangedTickCount = 0;
    if (!this.steadyTick) return;
    this.steadyTick.invalidate();
    this.steadyTick = undefined;
  }

  deferError(error: Error): void {
    this.deferredError ??= error;
  }

  getService<Service>(type: abstract new (...parameters: never[]) => Service): Service {
    const service = this.services.find((candidate) => candidate instanceof type);
    if (!service) throw new MissingServiceError();
    return service as Service;
  }

  /** Checkpoints store the result, so it must be the same in every release. */
  *computeDefinitionHash(): Steps<string> {
    const hash = createHash('sha256');
    yield* mapInSteps(this.nodes, ({ info: { id, attributes, type }, children }) =>
      hash.update(JSON.stringify([id, children.length, [...attributes].sort(), type?.definitionText])),
    );
    return (this.definitionHash = hash.digest('hex'));
  }

  private tickRoot(): Status {
    const root = this.nodes[0] as TreeNode;
    const status = root.tick();
    if (++this.unchangedTickCount > MIN_STEADY_TICK_COUNT) this.steadyTick = new SteadyTick(root);
    return status;
  }

  private getDefinitionHash(): string {
    return this.definitionHash ?? runSteps(this.computeDefinitionHash());
  }

  /** Emits the pending `write` events, then throws the deferred error if there is one. */
  flushTickEffects(): void {
    this.events.flushWrites();
    const error = this.deferredError;
    if (!error) return;
    this.deferredError = undefined;
    throw error;
  }
}
