import { runScenario } from '../analysis/scenarios/scenario-runner.ts';
import type { Scenario, Step } from '../analysis/scenarios/scenario.ts';
import type { Status } from '../core/status.ts';
import type { TreeNode } from '../core/tree-node.ts';
import type { LibraryOptions } from '../library/tree-resolver.ts';
import { isExternalLeaf } from './external-leaves.ts';
import type { Trace } from './trace.ts';
import { getDefinition } from './tree-queries.ts';

interface StepData {
  readonly advance?: number;
  readonly status?: Status;
  readonly error?: true;
  readonly nodes?: Record<string, Status>;
}

/** The keys of a scenario file that replay a trace. */
export interface ScenarioScript {
  readonly leaves: Record<string, Status[]>;
  readonly steps: readonly StepData[];
}

/** An unknown node loads only if its ID is scripted. A known one keeps its traits only if its path is. */
function getAddress(node: TreeNode): string {
  return node.info.type ? node.path : node.info.id;
}

/** Returns the leaf results and steps of `trace`. Its last step expects the statuses of `assertedNodes`. */
export function createScenarioScript(trace: Trace, assertedNodes: readonly TreeNode[] = []): ScenarioScript {
  const { ticks, timesMs, nodes } = trace;
  const results = Map.groupBy(
    ticks.flatMap(({ leafResults }) => leafResults),
    ({ node }) => getAddress(node),
  );
  const addresses = nodes.filter(isExternalLeaf).map(getAddress);
  // A ROS leaf must be scripted even if it is not ticked.
  const getStatuses = (address: string): Status[] => results.get(address)?.map(({ status }) => status) ?? ['SUCCESS'];
  const nodesByPath = Map.groupBy(nodes, ({ path }) => path);
  const uniqueNodes = assertedNodes.filter(({ path }) => nodesByPath.get(path)?.length === 1);
  const steps = ticks.map(({ result }, index): StepData => {
    const advance = (timesMs[index] ?? 0) - (timesMs[index - 1] ?? 0);
    const hasNodes = index === ticks.length - 1 && uniqueNodes.length > 0;
    return {
      ...(advance > 0 && { advance }),
      ...(typeof result === 'string' ? { status: result } : { error: true }),
      ...(hasNodes && { nodes: Object.fromEntries(uniqueNodes.map(({ path, status }) => [path, status])) }),
    };
  });
  return { leaves: Object.fromEntries(addresses.map((address) => [address, getStatuses(address)])), steps };
}

function createStep({ advance = 0, status, error, nodes }: StepData): Step {
  return {
    action: { kind: 'tick' },
    advanceMs: advance,
    expectsError: error ?? false,
    status,
    nodeStatuses: nodes,
    events: undefined,
    blackboard: undefined,
    partialBlackboard: undefined,
    inputs: undefined,
    sentMessages: undefined,
    cancelCounts: undefined,
  };
}

/** Runs `script` as `test` would, and returns the first difference. */
export function findReplayDifference(
  { leaves, steps }: ScenarioScript,
  trace: Trace,
  source: Pick<Scenario, 'tree' | 'treeId'>,
  options: LibraryOptions,
): string | undefined {
  const scenario: Scenario = {
    ...source,
    name: 'counterexample',
    location: getDefinition(trace.nodes[0] as TreeNode).location,
    payload: {},
    leaves: new Map(
      Object.entries(leaves).map(([address, statuses]) => [address, statuses.map((status) => ({ status }))]),
    ),
    simulation: undefined,
    expectsLoadError: false,
    assertions: [],
    steps: steps.map(createStep),
  };
  return runScenario(scenario, options);
}
