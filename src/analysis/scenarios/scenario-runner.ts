import type { Outline } from '../../core/outline.ts';
import { Status } from '../../core/status.ts';
import { MissingServiceError } from '../../core/tree-context.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import type { Tree } from '../../core/tree.ts';
import { FileReader } from '../../library/file-reader.ts';
import { parseTreeInSteps } from '../../library/parsers.ts';
import { TreeLibrary } from '../../library/tree-library.ts';
import type { LibraryOptions } from '../../library/tree-resolver.ts';
import { getDistinctNodes, type NodeDefinition, type TreeDefinition } from '../../loader/definition.ts';
import { LoadError } from '../../loader/diagnostics.ts';
import { createOutline } from '../../loader/outline.ts';
import { buildTree } from '../../loader/tree-builder.ts';
import { FailureReport } from '../../reporting/failure-report.ts';
import { DEFAULT_TICK_RATE_HZ, TickScheduler } from '../../runtime/tick-scheduler.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { runSteps, type Steps } from '../../util/steps.ts';
import { VirtualClock } from '../../util/virtual-clock.ts';
import type { Coverage } from '../coverage/coverage.ts';
import type { TypesById } from '../coverage/reachable-statuses.ts';
import { createNodeFinder, type NodeFinder } from '../node-address.ts';
import type { Scenario, Step } from './scenario.ts';
import { createPlaceholderBehaviour, ScriptedLeaves } from './scripted-leaves.ts';
import type { SimulatedRos, SimulatedRosFactory } from './simulated-ros.ts';
import { checkStep } from './step-checks.ts';

/** A tree whose clock the scenario runner advances. */
export type ScenarioTree = Tree & { readonly clock: VirtualClock };

export interface ScenarioOptions extends LibraryOptions {
  /** Scenarios that share a reader read and parse each file once. */
  readonly reader?: FileReader;
}

export interface ScenarioHooks {
  /**
   * Called after each step that passes, and returns the tree for the next step. `createTree` builds another tree from
   * the same definition, which shares the scripted leaves' cursors and event log and has no payload. The runner halts
   * a replaced tree when the scenario ends.
   */
  readonly afterStep?: (tree: ScenarioTree, createTree: (clock: VirtualClock) => ScenarioTree) => ScenarioTree;
  /** Without it, every ROS leaf must be scripted. */
  readonly createSimulatedRos?: SimulatedRosFactory;
  readonly coverage?: Coverage | undefined;
}

/** The file name of a tree that a scenario contains as text. */
export const INLINE_TREE_NAME = 'xml';
const MAX_LISTED_DIFFERENCE_COUNT = 20;

export function loadDefinition({ tree, treeId }: Scenario, options: ScenarioOptions): TreeDefinition {
  const library = new TreeLibrary(options);
  const { reader = new FileReader(library.fileCache) } = options;
  const file = runSteps('xml' in tree ? parseTreeInSteps(tree.xml, INLINE_TREE_NAME) : reader.readTreeFile(tree.file));
  return runSteps(library.loadParsedInSteps(file, treeId, reader)).definition;
}

/** Returns the types that the tree has without scripted leaves, or none if it does not load without them. */
function findDeclaredTypes(scenario: Scenario, options: ScenarioOptions): TypesById {
  try {
    const nodes = getDistinctNodes([loadDefinition(scenario, { ...options, allowUnknown: true })]);
    return new Map(nodes.flatMap(({ id, type }) => (type ? [[id, type]] : [])));
  } catch (error) {
    if (error instanceof LoadError) return new Map();
    throw error;
  }
}

/** Names each ID once, at its first location. */
function describeUnscriptedLeaves(nodes: readonly TreeNode[]): string {
  const labels = Map.groupBy(nodes, ({ info }) => info.id)
    .entries()
    .map(([id, [node]]) => `${id} (${(node?.info as NodeDefinition).location})`);
  return `these nodes require ROS: ${[...labels].join(', ')}. Script them under "leaves", or add "mocks" or "sim: true".`;
}

/** Stops the work that plug-ins have started. This halt is not a step of the scenario, so its errors are ignored. */
function haltIgnoringErrors(tree: Tree): void {
  try {
    tree.halt();
  } catch {
    // Tree.halt throws only after every node has stopped.
  }
}

/** One execution of a scenario whose tree has loaded. */
class ScenarioRun implements Disposable {
  private readonly cleanup = new DisposableStack();
  private readonly scenario: Scenario;
  private readonly definition: TreeDefinition;
  private readonly outline: Outline;
  private readonly findNodes: NodeFinder;
  private readonly leaves: ScriptedLeaves;
  private ros: SimulatedRos | undefined;
  /** Defined during a `run` step. */
  private tickScheduler: TickScheduler | undefined;

  constructor(scenario: Scenario, definition: TreeDefinition, leaves: ScriptedLeaves) {
    this.scenario = scenario;
    this.definition = definition;
    this.outline = createOutline(definition);
    this.findNodes = createNodeFinder(this.outline);
    this.leaves = leaves;
  }

  /** Returns a description of the first step that differs. Throws if the tree cannot be built. */
  *runSteps(
    { afterStep, createSimulatedRos, coverage }: ScenarioHooks,
    options: ScenarioOptions,
  ): Steps<string | undefined> {
    const { simulation, payload, steps } = this.scenario;
    const errors = this.leaves.assignNodes(this.outline, this.findNodes);
    if (errors.length > 0) return errors.join(' ');
    const clock = new VirtualClock();
    const ros = (this.ros = this.cleanup.use(simulation && createSimulatedRos?.(simulation, this.definition, clock)));
    let tree = this.createTree(clock);
    this.cleanup.use(coverage?.observeTree(tree, findDeclaredTypes(this.scenario, options)));
    const report = steps.some(({ action }) => action.kind === 'run') ? new FailureReport(this.outline) : undefined;
    if (report) tree.listen((event) => report.applyEvent(event));
    for (const [key, value] of Object.entries(payload)) tree.board.set(key, value);
    if (ros) yield* waitForCallback(clock, (onReady) => ros.waitUntilReady(onReady));
    for (const [index, step] of steps.entries()) {
      const differences = yield* this.runStep(step, tree);
      if (differences.length > 0) {
        tree.flushRepeats();
        const failures = tree.nodes[0]?.status === Status.FAILURE && report?.formatFailures();
        const summary = differences.slice(0, MAX_LISTED_DIFFERENCE_COUNT).join('; ');
        return `step ${index + 1}: ${summary}${failures ? `\n${failures}` : ''}`;
      }
      tree = afterStep?.(tree, (newClock) => this.createTree(newClock)) ?? tree;
    }
    return undefined;
  }

  [Symbol.dispose](): void {
    this.cleanup.dispose();
  }

  private createTree(clock: VirtualClock): ScenarioTree {
    const unscriptedNodes: TreeNode[] = [];
    const createBehaviour = (node: TreeNode) => {
      try {
        if (!this.leaves.isReplaced(node)) return (node.info as NodeDefinition).createBehaviour(node);
      } catch (error) {
        if (!(error instanceof MissingServiceError)) throw error;
        unscriptedNodes.push(node);
      }
      return createPlaceholderBehaviour(node);
    };
    const environment = { ...this.ros?.environment, clock, wake: () => this.tickScheduler?.requestTick() };
    const tree = this.cleanup.adopt(buildTree(this.definition, environment, createBehaviour), haltIgnoringErrors);
    if (unscriptedNodes.length > 0) throw new Error(describeUnscriptedLeaves(unscriptedNodes));
    this.leaves.attachHooks(tree);
    return tree as ScenarioTree;
  }

  /** Returns the differences between the result of `step` and the expected one. */
  private *runStep(step: Step, tree: ScenarioTree): Steps<string[]> {
    const { action } = step;
    const { leaves, findNodes, ros } = this;
    const sentRecords = ros?.sentRecords ?? new Map<string, never>();
    let status: Status | undefined;
    leaves.clearRecords();
    for (const { messages, canceledGoalIds } of sentRecords.values()) {
      messages.length = 0;
      canceledGoalIds.clear();
    }
    if (ros) yield* advanceClock(tree.clock, step.advanceMs);
    else tree.clock.advance(step.advanceMs);
    try {
      if (action.kind === 'run') status = yield* this.runTree(tree, action.maxDurationMs);
      else if (action.kind === 'tick') status = this.tickTree(tree);
      else tree.halt();
    } catch (error) {
      return step.expectsError ? [] : [`expected no error, found: ${getErrorMessage(error)}`];
    }
    if (step.expectsError) return ['expected an error, found none'];
    if (action.kind === 'run' && action.mustComplete && status === Status.RUNNING) {
      const runningLeaves = tree.nodes.filter(
        ({ running, children }) => running && !children.some((child) => child.running),
      );
      const runningText = runningLeaves.map(({ path }) => path).join(', ');
      return [
        `expected the tree to complete within the timeout of ${action.maxDurationMs} ms, found RUNNING: ${runningText}`,
      ];
    }
    const mockNames = [...(this.scenario.simulation?.mocks.keys() ?? [])];
    return checkStep(step, { status, tree, findNodes, leaves, sentRecords, mockNames });
  }

  private tickTree(tree: Tree): Status {
    const status = tree.tick();
    this.ros?.dispatchGoals();
    return status;
  }

  /** Ticks as a run does, until the tree has completed and its halted goals have stopped, or for `maxDurationMs`. */
  private *runTree(tree: ScenarioTree, maxDurationMs: number): Steps<Status> {
    const { ros } = this;
    const result: { status: Status; error?: unknown } = { status: Status.RUNNING };
    const scheduler = new TickScheduler(tree.clock, 1000 / (ros?.tickRateHz ?? DEFAULT_TICK_RATE_HZ), () => {
      // The transport would log an exception from a tick that a message has requested.
      try {
        result.status = this.tickTree(tree);
      } catch (error) {
        Object.assign(result, { status: Status.FAILURE, error });
      }
      if (result.status !== Status.RUNNING) scheduler.stop();
    });
    this.tickScheduler = scheduler;
    scheduler.start();
    yield* advanceClock(tree.clock, maxDurationMs, () => result.status !== Status.RUNNING);
    scheduler.stop();
    if ('error' in result) throw result.error;
    if (ros && result.status !== Status.RUNNING)
      yield* waitForCallback(tree.clock, (onStopped) => ros.waitForStoppingGoals(onStopped));
    return result.status;
  }
}

/** Advances `clock` by `maxDurationMs`, or until `isDone` returns true. It yields between timers. */
function* advanceClock(clock: VirtualClock, maxDurationMs: number, isDone = () => false): Steps {
  const endMs = clock.getElapsedMs() + maxDurationMs;
  yield;
  while (!isDone() && clock.getElapsedMs() < endMs) {
    clock.advanceToNextTimer(endMs);
    yield;
  }
}

function* waitForCallback(clock: VirtualClock, subscribe: (callback: () => void) => void): Steps {
  let isCalled = false;
  subscribe(() => (isCalled = true));
  yield* advanceClock(clock, Infinity, () => isCalled);
}

/**
 * Runs `scenario` in virtual time. Returns a description of the first step that differs, or undefined if it passes. It
 * yields wherever a run would let a plug-in's promise callbacks execute.
 */
export function* runScenarioInSteps(
  scenario: Scenario,
  options: ScenarioOptions,
  hooks: ScenarioHooks = {},
): Steps<string | undefined> {
  const recordedAddresses = scenario.steps.flatMap(({ inputs = {} }) => Object.keys(inputs));
  const leaves = new ScriptedLeaves(scenario.leaves, recordedAddresses);
  try {
    const definition = loadDefinition(scenario, { ...options, overrides: { nodes: leaves.types } });
    if (scenario.expectsLoadError) return 'expected a load error, but the tree loaded';
    using run = new ScenarioRun(scenario, definition, leaves);
    return yield* run.runSteps(hooks, options);
  } catch (error) {
    if (!(error instanceof LoadError)) return getErrorMessage(error);
    return scenario.expectsLoadError ? undefined : `the tree did not load: ${error.message}`;
  }
}

/** Like `runScenarioInSteps`, but synchronous, so a plug-in's promise never settles. */
export function runScenario(scenario: Scenario, options: ScenarioOptions, hooks?: ScenarioHooks): string | undefined {
  return runSteps(runScenarioInSteps(scenario, options, hooks));
}
