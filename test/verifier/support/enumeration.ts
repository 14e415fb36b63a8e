import { Timer } from '../../../src/core/timer.ts';
import { buildTree } from '../../../src/loader/tree-builder.ts';
import { VirtualClock } from '../../../src/util/virtual-clock.ts';
import { LEAF_OUTPUTS, LEAF_STATUSES } from './random-trees.ts';

/** `enumeratePaths` calls `runPath` once for every combination of the choices that it makes with `chooseOption`. */
function createChooser() {
  let choices = [];
  let depth = 0;
  return {
    chooseOption: (options) => options[(choices[depth++] ??= { index: 0, optionCount: options.length }).index],
    enumeratePaths(runPath) {
      choices = [];
      do {
        depth = 0;
        runPath();
        while (choices.length > 0 && ++choices.at(-1).index === choices.at(-1).optionCount) choices.pop();
      } while (choices.length > 0);
    },
  };
}

/** Omits the previous results of the nodes, and the causes of their failures. */
function formatSnapshotKey({ blackboard, nodes }) {
  const isActive = (status) => status === 'RUNNING' || status === 'SKIPPED';
  return JSON.stringify([
    blackboard,
    nodes.map(({ status, statusSource, state }) => [isActive(status) && [status, statusSource], state]),
  ]);
}

/** Returns undefined if the tick throws, which ends the run. */
function tickTree(tree) {
  try {
    return tree.tick();
  } catch {
    return undefined;
  }
}

/**
 * From every snapshot of a tree, tries every combination of leaf statuses after every whole number of milliseconds, on
 * the real timers and with no reduction. Returns the fewest ticks after which every one of `terms` is false, those
 * after which the root fails, and by node index the statuses that the node has returned.
 */
export function enumerateRuns(definition, terms) {
  const { chooseOption, enumeratePaths } = createChooser();
  const decideTest = () => chooseOption([true, false]);
  const clock = new VirtualClock();
  const abstraction = { decideTest, wrapExpression: (evaluate) => evaluate, wrapInput: (input) => input };
  const createBehaviour = (node) =>
    node.info.type.createAbstractBehaviour?.(node, decideTest) ?? node.info.createBehaviour(node);
  const tree = buildTree(definition, { clock, abstraction }, createBehaviour);
  const statusesByIndex = tree.nodes.map(() => new Set());
  const tickResults = new Set();
  for (const { index, info } of tree.nodes) {
    const statuses = LEAF_STATUSES[info.id];
    tree.nodes[index].setHooks({
      beforeTick() {
        const outputKey = info.attributes.get('output')?.slice(1, -1);
        if (outputKey) tree.board.set(outputKey, chooseOption(LEAF_OUTPUTS[info.id]));
        return statuses && chooseOption(statuses);
      },
      afterTick(status) {
        tickResults.add(`${info.name} ${status}`);
        statusesByIndex[index].add(status);
      },
    });
  }
  const isTermTrue = ({ functionName, nodeName, isNegated }) =>
    isNegated !==
    (functionName === 'running'
      ? tree.nodes.find(({ info }) => info.name === nodeName).running
      : tickResults.has(`${nodeName} ${functionName === 'failed' ? 'FAILURE' : 'SUCCESS'}`));
  const timers = tree.nodes.flatMap((node) => node.stateParts.filter((part) => part instanceof Timer));
  const queue = new Map([['', { snapshot: tree.getSnapshot(), tickCount: 1 }]]);
  let violationTickCount;
  let failureTickCount;
  for (const { snapshot, tickCount } of queue.values()) {
    enumeratePaths(() => {
      tickResults.clear();
      tree.restoreSnapshot(snapshot);
      const maxDelayMs = Math.max(0, ...timers.filter(({ isPending }) => isPending).map((timer) => timer.save()));
      clock.advance(chooseOption(Array.from({ length: maxDelayMs + 1 }, (_, delayMs) => delayMs)));
      const status = tickTree(tree);
      if (!status) return;
      if (!terms.some(isTermTrue)) violationTickCount ??= tickCount;
      if (status === 'FAILURE') failureTickCount ??= tickCount;
      if (status !== 'RUNNING') return;
      const nextSnapshot = tree.getSnapshot();
      queue.getOrInsert(formatSnapshotKey(nextSnapshot), { snapshot: nextSnapshot, tickCount: tickCount + 1 });
    });
  }
  return { violationTickCount, failureTickCount, statusesByIndex, nodes: tree.nodes };
}
