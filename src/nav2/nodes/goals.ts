import { defineNode, type BoundPorts, type NodeType } from '../../core/node-type.ts';
import { Status } from '../../core/status.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { ChangeDetector } from './change-detector.ts';
import { ConsecutiveTickDetector } from './consecutive-ticks.ts';
import { latchEvent } from './event-latch.ts';
import { createGeometryPorts } from './ports.ts';
import { createAbstractThrottle, createThrottle } from './throttle.ts';

export function createGoalPorts(types: TypeCatalog) {
  const { createPosePort, createPoseListPort } = createGeometryPorts(types);
  return {
    goal: createPosePort('The goal to observe. By default the key `goal`.', 'inherited'),
    goals: createPoseListPort('The goals to observe. By default the key `goals`.', 'inherited'),
  };
}

type GoalPorts = BoundPorts<ReturnType<typeof createGoalPorts>>;

/** Returns a function that reports whether `goal` or `goals` has changed since its previous call; true at the first. */
export function createGoalChangeCheck(node: TreeNode, ports: GoalPorts): () => boolean {
  const { session } = node.tree.getService(RosRunContext);
  const detector = node.addStatePart(new ChangeDetector());
  return () => detector.update([ports.goal.get(session), ports.goals.get(session)]);
}

/** Returns the node types that react to a change of the goal. */
export function createGoalNodes(types: TypeCatalog): NodeType[] {
  const ports = createGoalPorts(types);
  const explainFailure = () => ({ reason: 'false', message: 'the goal is unchanged' }) as const;
  return [
    defineNode({
      id: 'GoalUpdated',
      kind: 'condition',
      origin: 'nav2',
      description: 'Succeeds once when the goal changes between two consecutive ticks.',
      ports,
      create(node, boundPorts) {
        const consecutiveTicks = node.addStatePart(new ConsecutiveTickDetector(node.tree));
        const hasGoalChanged = createGoalChangeCheck(node, boundPorts);
        return {
          tick: latchEvent(node, () => {
            const isConsecutive = consecutiveTicks.recordTick();
            return hasGoalChanged() && isConsecutive ? Status.SUCCESS : Status.FAILURE;
          }),
          explainFailure,
        };
      },
    }),
    defineNode({
      id: 'GlobalUpdatedGoal',
      kind: 'condition',
      origin: 'nav2',
      description: 'Succeeds at its first tick, and whenever the goal differs from that of its last tick.',
      ports,
      create(node, boundPorts) {
        const hasGoalChanged = createGoalChangeCheck(node, boundPorts);
        return { tick: latchEvent(node, () => (hasGoalChanged() ? Status.SUCCESS : Status.FAILURE)), explainFailure };
      },
    }),
    defineNode({
      id: 'GoalUpdatedController',
      kind: 'decorator',
      origin: 'nav2',
      isThrottle: true,
      createAbstractBehaviour: createAbstractThrottle,
      description: 'Runs its child again each time that the goal changes, and is RUNNING in between.',
      ports,
      // If the goal changes while the child is running for the previous goal, the child must run once more.
      createState: () => ({ isUpdatePending: false }),
      create(node, boundPorts, state) {
        const hasGoalChanged = createGoalChangeCheck(node, boundPorts);
        return createThrottle(node, {
          onStart() {
            hasGoalChanged();
            state.isUpdatePending = false;
          },
          isDue() {
            const isDue = hasGoalChanged() || state.isUpdatePending;
            state.isUpdatePending = isDue && node.child().running;
            return isDue;
          },
        });
      },
    }),
  ];
}
