import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { Stopwatch } from '../../core/timer.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { millisecondsType } from '../../core/value-types.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import { OdometryReader, type Velocity } from '../odometry.ts';
import { createNoDataPort, resolveNoData, type NoDataInput } from './no-data.ts';
import { nonNegativeNumberType } from './ports.ts';

/** A deceleration that exceeds this, in m/s², indicates a collision. */
const MAX_BRAKING_DECELERATION = 10;

const noDataPort = createNoDataPort('the odometry');

/** Returns a tick that calls `evaluate` while there is odometry. The run waits for it before its first tick. */
function requireOdometry(
  node: TreeNode,
  { cache }: OdometryReader,
  noDataInput: NoDataInput,
  evaluate: () => Status,
): () => Status {
  const { dependencies, session } = node.tree.getService(RosRunContext);
  dependencies.push({
    kind: 'data',
    describeMissing: () =>
      cache.hasData(undefined) ? undefined : `data on ${session.transport.resolveName(session.settings.odomTopic)}`,
  });
  return () => (cache.hasData(undefined) ? evaluate() : resolveNoData(node, noDataInput, cache.getNoDataFailure()));
}

const IsStuck = defineNode({
  id: 'IsStuck',
  kind: 'condition',
  origin: 'nav2',
  description: `Succeeds if the last two odometry messages show a deceleration of more than ${MAX_BRAKING_DECELERATION} m/s².`,
  ports: { if_no_data: noDataPort },
  create(node, { if_no_data }) {
    const odometry = new OdometryReader(node.tree.getService(RosRunContext));
    return {
      tick: requireOdometry(node, odometry, if_no_data, () =>
        odometry.acceleration < -MAX_BRAKING_DECELERATION ? Status.SUCCESS : Status.FAILURE,
      ),
      explainFailure: () => ({
        reason: 'false',
        message: `the acceleration is ${odometry.acceleration.toFixed(2)} m/s²`,
      }),
    };
  },
});

function defineStopCheck(
  metadata: Pick<NodeType, 'id' | 'kind' | 'description'>,
  getVelocity: (odometry: OdometryReader) => Velocity,
): NodeType {
  return defineNode({
    ...metadata,
    origin: 'nav2',
    possibleStatuses: [Status.RUNNING, Status.SUCCESS, Status.FAILURE],
    ports: {
      velocity_threshold: createInputPort(nonNegativeNumberType, 'The limit in m/s, and in rad/s.', '0.01'),
      duration_stopped: createInputPort(millisecondsType, 'Milliseconds.', '1000'),
      if_no_data: noDataPort,
    },
    create(node, { velocity_threshold, duration_stopped, if_no_data }) {
      const odometry = new OdometryReader(node.tree.getService(RosRunContext));
      const stopwatch = node.addStatePart(new Stopwatch(node.tree.clock));
      return {
        tick: requireOdometry(node, odometry, if_no_data, () => {
          const { x, y, yaw } = getVelocity(odometry);
          if (!(Math.max(Math.abs(x), Math.abs(y), Math.abs(yaw)) < velocity_threshold.get())) return Status.FAILURE;
          if (!node.running) stopwatch.restart();
          return stopwatch.getElapsedMs() >= duration_stopped.get() ? Status.SUCCESS : Status.RUNNING;
        }),
        reset: () => stopwatch.stop(),
        explainFailure: () => ({ reason: 'false', message: 'the robot is moving' }),
      };
    },
  });
}

/** Returns the nodes that test the odometry. */
export function createOdometryNodes(): NodeType[] {
  return [
    IsStuck,
    defineStopCheck(
      {
        id: 'IsStopped',
        kind: 'condition',
        description: 'Fails if the robot moves. It is RUNNING until the robot has been stationary for a duration.',
      },
      (odometry) => odometry.getLatestVelocity(),
    ),
    defineStopCheck(
      {
        id: 'CheckStopStatus',
        kind: 'action',
        description: 'The successor of IsStopped, which averages the velocity over 0.3 s.',
      },
      (odometry) => odometry.getMeanVelocity(),
    ),
  ];
}
