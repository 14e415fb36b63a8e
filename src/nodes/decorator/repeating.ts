import type { Behaviour } from '../../core/behaviour.ts';
import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, type Input } from '../../core/ports.ts';
import type { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { iterationLimitType, MAX_ITERATIONS_PER_TICK } from '../iteration-limit.ts';
import { Backoff, backoffPorts, checkBackoffPorts } from './backoff.ts';

const createState = () => ({ iterationCount: 0 });

/**
 * Runs the child again while it returns `repeatOn`, and returns that status after `limit` iterations.
 *
 * @param maxStartsPerTick how many times the child may start within one tick before the node returns RUNNING
 */
function createRepeatBehaviour(
  node: TreeNode,
  state: ReturnType<typeof createState>,
  repeatOn: Status,
  limit: Input<number>,
  maxStartsPerTick: number,
  backoff?: Backoff,
): Behaviour {
  const child = node.child();
  const canHaveLimit = limit.entry !== undefined || limit.get() !== -1;
  const reset = (): void => {
    state.iterationCount = 0;
    backoff?.stop();
  };
  return {
    tick() {
      let startCount = 0;
      let maxIterations = limit.get();
      while (state.iterationCount < maxIterations || maxIterations === -1) {
        if (backoff?.isWaiting) return 'RUNNING';
        backoff?.stop();
        if (startCount === maxStartsPerTick) {
          node.tree.wake();
          return 'RUNNING';
        }
        if (!child.running) startCount++;
        const status = child.tick();
        if (status === 'RUNNING') return status;
        if (status === 'SKIPPED') {
          child.halt();
          return status;
        }
        if (status !== repeatOn) {
          state.iterationCount = 0;
          return status;
        }
        // A count that has no effect would make the number of states infinite.
        if (canHaveLimit || backoff?.canGrow(state.iterationCount)) state.iterationCount++;
        // If the child has changed the limit, a retry applies it immediately, and a repeat from the next tick.
        if (repeatOn === 'FAILURE') maxIterations = limit.get();
        if (state.iterationCount < maxIterations || maxIterations === -1) backoff?.start(state.iterationCount);
      }
      // The child is RUNNING if the limit has been lowered.
      if (child.running) child.halt();
      reset();
      return repeatOn;
    },
    reset,
  };
}

function defineRetry(maxStartsPerTick: number): NodeType {
  return defineNode({
    id: 'RetryUntilSuccessful',
    kind: 'decorator',
    origin: 'btcpp',
    description: 'Runs its child again each time that it fails, with an optional back-off delay.',
    ports: {
      num_attempts: createInputPort(iterationLimitType, 'The total number of attempts; -1 has no limit.'),
      ...backoffPorts,
    },
    check: checkBackoffPorts,
    createState,
    create: (node, ports, state) =>
      createRepeatBehaviour(node, state, 'FAILURE', ports.num_attempts, maxStartsPerTick, Backoff.create(node, ports)),
  });
}

function defineRepeat(maxStartsPerTick: number): NodeType {
  return defineNode({
    id: 'Repeat',
    kind: 'decorator',
    origin: 'btcpp',
    description: 'Runs its child again each time that it succeeds, and fails if it fails.',
    ports: { num_cycles: createInputPort(iterationLimitType, 'The required number of successes; -1 has no limit.') },
    createState,
    create: (node, { num_cycles }, state) =>
      createRepeatBehaviour(node, state, 'SUCCESS', num_cycles, maxStartsPerTick),
  });
}

const KeepRunningUntilFailure = defineNode({
  id: 'KeepRunningUntilFailure',
  kind: 'decorator',
  origin: 'btcpp',
  statusMap: { SUCCESS: 'RUNNING', FAILURE: 'FAILURE' },
  description: 'Runs its child again on the tick after each success, until it fails.',
  create(node) {
    const child = node.child();
    return {
      tick() {
        const wasRunning = child.running;
        const status = child.tick();
        if (wasRunning && status === 'SUCCESS') node.tree.wake();
        return status === 'FAILURE' ? status : 'RUNNING';
      },
    };
  },
});

export const repeatingNodes: readonly NodeType[] = [
  defineRetry(1),
  { ...defineRetry(1), id: 'Retry', origin: 'extension', description: 'An alias of RetryUntilSuccessful.' },
  defineRepeat(1),
  KeepRunningUntilFailure,
];

/** In format 3, these nodes do not return RUNNING between iterations that complete within one tick. */
export const format3RepeatingNodes = [defineRetry(MAX_ITERATIONS_PER_TICK), defineRepeat(MAX_ITERATIONS_PER_TICK)];
