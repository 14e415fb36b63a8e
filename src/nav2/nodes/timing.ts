import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort, type Input } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { Stopwatch } from '../../core/timer.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { subscribeToSpeed } from '../odometry.ts';
import { ChangeDetector } from './change-detector.ts';
import { ConsecutiveTickDetector } from './consecutive-ticks.ts';
import { latchEvent } from './event-latch.ts';
import { createGoalChangeCheck, createGoalPorts } from './goals.ts';
import { createGeometryPorts, nonNegativeNumberType, positiveNumberType } from './ports.ts';
import { createAbstractThrottle, createThrottle } from './throttle.ts';

const periodPort = createInputPort(nonNegativeNumberType, 'The period in seconds.', '1.0');
const explainPeriodFailure = () => ({ reason: 'false', message: 'the period has not elapsed' }) as const;

function addStopwatch(node: TreeNode): Stopwatch {
  return node.addStatePart(new Stopwatch(node.tree.clock));
}

function hasElapsed(stopwatch: Stopwatch, periodSeconds: number): boolean {
  return stopwatch.getElapsedMs() >= periodSeconds * 1000;
}

/** The tick of a timer condition. It restarts `stopwatch` if `shouldRestart`, and after each SUCCESS. */
function tickTimerCondition(stopwatch: Stopwatch, shouldRestart: boolean, periodSeconds: Input<number>): Status {
  const isExpired = !shouldRestart && hasElapsed(stopwatch, periodSeconds.get());
  if (shouldRestart || isExpired) stopwatch.restart();
  return isExpired ? Status.SUCCESS : Status.FAILURE;
}

const RateController = defineNode({
  id: 'RateController',
  kind: 'decorator',
  origin: 'nav2',
  isThrottle: true,
  createAbstractBehaviour: createAbstractThrottle,
  description: 'Runs its child again one period after each of its successes, and is RUNNING in between.',
  ports: { hz: createInputPort(positiveNumberType, 'The reciprocal of the period in seconds.', '10.0') },
  create(node, { hz }) {
    const stopwatch = addStopwatch(node);
    return createThrottle(node, {
      onStart: () => stopwatch.restart(),
      isDue: () => hasElapsed(stopwatch, 1 / hz.get()),
      onChildSuccess: () => stopwatch.restart(),
    });
  },
});

const TimeExpired = defineNode({
  id: 'TimeExpired',
  kind: 'condition',
  origin: 'nav2',
  description: 'Succeeds once each time that a period has elapsed while it is being ticked.',
  ports: { seconds: periodPort },
  create(node, { seconds }) {
    const stopwatch = addStopwatch(node);
    const consecutiveTicks = node.addStatePart(new ConsecutiveTickDetector(node.tree));
    return {
      tick: latchEvent(node, () => tickTimerCondition(stopwatch, !consecutiveTicks.recordTick(), seconds)),
      explainFailure: explainPeriodFailure,
    };
  },
});

function definePathExpiringTimer(types: TypeCatalog): NodeType {
  return defineNode({
    id: 'PathExpiringTimer',
    kind: 'condition',
    origin: 'nav2',
    description: 'Succeeds once each time that a path has been unchanged for a period.',
    ports: { seconds: periodPort, path: createGeometryPorts(types).createPathPort('The path.', 'empty') },
    create(node, { seconds, path }) {
      const { session } = node.tree.getService(RosRunContext);
      const stopwatch = addStopwatch(node);
      const pathChanges = node.addStatePart(new ChangeDetector());
      return {
        tick: latchEvent(node, () => tickTimerCondition(stopwatch, pathChanges.update(path.get(session)), seconds)),
        explainFailure: explainPeriodFailure,
      };
    },
  });
}

function defineSpeedController(types: TypeCatalog): NodeType {
  return defineNode({
    id: 'SpeedController',
    kind: 'decorator',
    origin: 'nav2',
    isThrottle: true,
    createAbstractBehaviour: createAbstractThrottle,
    description:
      "Runs its child again at a rate that increases with the robot's speed, and immediately for a new goal.",
    ports: {
      min_rate: createInputPort(positiveNumberType, 'Hertz, at `min_speed` and below.', '0.1'),
      max_rate: createInputPort(positiveNumberType, 'Hertz, at `max_speed` and above.', '1.0'),
      min_speed: createInputPort(nonNegativeNumberType, 'Metres per second.', '0.0'),
      max_speed: createInputPort(nonNegativeNumberType, 'Metres per second.', '0.5'),
      ...createGoalPorts(types),
    },
    createState: () => ({ rateHz: 0 }),
    create(node, ports, state) {
      const { min_rate, max_rate, min_speed, max_speed } = ports;
      const stopwatch = addStopwatch(node);
      const hasGoalChanged = createGoalChangeCheck(node, ports);
      const getSpeed = subscribeToSpeed(node.tree.getService(RosRunContext));
      /** @param speedRatio 0 at `min_speed` and 1 at `max_speed` */
      const startPeriod = (speedRatio: number): void => {
        state.rateHz = min_rate.get() + Math.min(Math.max(speedRatio || 0, 0), 1) * (max_rate.get() - min_rate.get());
        stopwatch.restart();
      };
      return createThrottle(node, {
        onStart() {
          hasGoalChanged();
          startPeriod(1);
        },
        isDue() {
          const isNewGoal = hasGoalChanged();
          if (!isNewGoal && !hasElapsed(stopwatch, 1 / state.rateHz)) return false;
          startPeriod(isNewGoal ? 1 : (getSpeed() - min_speed.get()) / (max_speed.get() - min_speed.get()));
          return true;
        },
      });
    },
  });
}

/** Returns the node types that depend on elapsed time. */
export function createTimingNodes(types: TypeCatalog): NodeType[] {
  return [RateController, TimeExpired, definePathExpiringTimer(types), defineSpeedController(types)];
}
