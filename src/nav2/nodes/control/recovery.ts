import { defineNode, type BoundPorts } from '../../../core/node-type.ts';
import { createInputPort, createOutputPort } from '../../../core/ports.ts';
import type { Status } from '../../../core/status.ts';
import type { TreeNode } from '../../../core/tree-node.ts';
import { numberType } from '../../../core/value-types.ts';
import { iterationLimitType, MAX_ITERATIONS_PER_TICK } from '../../../nodes/iteration-limit.ts';
import { getPlanarDistance, type Point } from '../../../ros/messages/geometry.ts';
import { framePorts, RobotLocator } from '../robot-locator.ts';

const ports = {
  number_of_retries: createInputPort(iterationLimitType, 'How many times to recover; -1 has no limit.', '1'),
  reset_distance: createInputPort(
    numberType,
    'If positive, the retry count returns to 0 when the first child has moved the robot this many metres.',
    '0.0',
  ),
  ...framePorts,
  retry_count: createOutputPort('The number of recoveries since the start or the last reset.', 'int'),
};

/** Measures how far the robot has moved in one attempt of the first child. A missing pose counts as no progress. */
function createProgressCheck(node: TreeNode, boundPorts: BoundPorts<typeof ports>) {
  const { reset_distance } = boundPorts;
  const hasDistance = reset_distance.entry !== undefined || reset_distance.get() > 0;
  const abstraction = node.blackboard.root.host?.abstraction;
  if (abstraction && hasDistance) {
    // The distance is 0 in the first tick of an attempt.
    const hasReachedDistance = (): boolean =>
      node.child().running && abstraction.decideTest(node.info.name, 'the robot has moved reset_distance');
    return { restart(): void {}, hasReachedDistance };
  }
  const state = node.addState({ startPosition: undefined as Point | undefined });
  // Without a distance, the node needs no ROS session.
  const locator = hasDistance ? new RobotLocator(node, boundPorts) : undefined;
  return {
    restart: (): void => void (state.startPosition = undefined),
    hasReachedDistance(): boolean {
      const position = reset_distance.get() > 0 && locator?.findRobotPose()?.pose.position;
      if (!position) return false;
      return getPlanarDistance((state.startPosition ??= position), position) >= reset_distance.get();
    },
  };
}

export const RecoveryNode = defineNode({
  id: 'RecoveryNode',
  kind: 'control',
  origin: 'nav2',
  children: [2, 2],
  recoveryLimitPort: 'number_of_retries',
  // Otherwise the tick can reach MAX_ITERATIONS_PER_TICK, and depends on its iteration count.
  isTickResumable({ info }) {
    const maxRetries = Number(info.attributes.get('number_of_retries') ?? 1);
    return maxRetries >= 0 && maxRetries < MAX_ITERATIONS_PER_TICK - 1;
  },
  description:
    'Runs its first child. If that fails, it runs the second, the recovery, and after its success retries the first.',
  ports,
  createState: () => ({ isRecovering: false, retryCount: 0 }),
  create(node, boundPorts, state) {
    const { number_of_retries, retry_count } = boundPorts;
    const [task, recovery] = [node.child(0), node.child(1)];
    const progress = createProgressCheck(node, boundPorts);
    const setRetryCount = (count: number): void => {
      if (count !== state.retryCount) retry_count.set((state.retryCount = count));
    };
    const reset = (): void => {
      state.isRecovering = false;
      progress.restart();
      setRetryCount(0);
    };
    const completeNode = (status: Status): Status => {
      node.haltChildren();
      reset();
      return status;
    };
    return {
      tick() {
        const maxRetries = number_of_retries.get();
        if (!node.running) retry_count.set(0);
        for (let iteration = 0; iteration < MAX_ITERATIONS_PER_TICK; iteration++) {
          if (!state.isRecovering) {
            if (progress.hasReachedDistance()) setRetryCount(0);
            const status = task.tick();
            if (status === 'RUNNING') return status;
            if (status !== 'FAILURE' || (maxRetries >= 0 && state.retryCount >= maxRetries))
              return completeNode(status);
            state.isRecovering = true;
            progress.restart();
          }
          const status = recovery.tick();
          if (status === 'RUNNING') return status;
          if (status !== 'SUCCESS') return completeNode('FAILURE');
          state.isRecovering = false;
          // A count that has no effect would make the number of states infinite.
          if (maxRetries >= 0 || number_of_retries.entry || retry_count.isConnected)
            setRetryCount(state.retryCount + 1);
        }
        node.tree.wake();
        return 'RUNNING';
      },
      reset,
    };
  },
});
