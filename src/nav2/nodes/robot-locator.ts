import type { BoundPorts } from '../../core/node-type.ts';
import { createOptionalInputPort, type Input } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { Stopwatch } from '../../core/timer.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { stringType, type ValueType } from '../../core/value-types.ts';
import type { Lease } from '../../ros/client/endpoint-pool.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import { isDiscoveryPending } from '../../ros/client/server-discovery.ts';
import type { RosSession } from '../../ros/client/session.ts';
import { TransformBuffer, type PoseLookup } from '../../ros/client/transform-buffer.ts';
import type { PoseStamped } from '../../ros/messages/geometry.ts';
import { TRANSFORM_STALENESS_THRESHOLD } from '../parameters.ts';
import { resolveNoData, type NoDataInput } from './no-data.ts';

export const frameNameType: ValueType<string> = { ...stringType, acceptsEmptyText: false };

export const framePorts = {
  global_frame: createOptionalInputPort(frameNameType, 'By default the `global_frame` parameter.'),
  robot_base_frame: createOptionalInputPort(frameNameType, 'By default the `robot_base_frame` parameter.'),
};

export const ignoredFramePort = createOptionalInputPort(
  frameNameType,
  "Ignored, as in Nav2: the goal's own frame is used.",
);

/** The ports that a node may have to configure its lookups. */
interface TransformPorts extends Partial<BoundPorts<typeof framePorts>> {
  readonly if_no_data?: NoDataInput;
  readonly transform_tolerance?: Input<number | undefined>;
}

/** Leases the session's transform buffer until the run ends. */
export function leaseTransformBuffer(runContext: RosRunContext): Lease<TransformBuffer> {
  const { session } = runContext;
  const lease = session.leaseShared(
    'transforms',
    () => new TransformBuffer(session.transport, session.clock, session.settings),
  );
  runContext.addCleanup(lease.release);
  return lease;
}

/** Looks up transforms for one node, which has the trait `canBePending` if it is a leaf. */
export class TransformReader {
  protected readonly ports: TransformPorts;
  protected readonly session: RosSession;
  protected readonly transforms: Lease<TransformBuffer>;
  private readonly node: TreeNode;
  /** Runs while the transform is unavailable. */
  private readonly unavailableStopwatch: Stopwatch;

  constructor(node: TreeNode, ports: TransformPorts = {}) {
    const runContext = node.tree.getService(RosRunContext);
    this.node = node;
    this.ports = ports;
    this.session = runContext.session;
    this.transforms = leaseTransformBuffer(runContext);
    this.unavailableStopwatch = node.addStatePart(new Stopwatch(node.tree.clock));
  }

  getGlobalFrame(): string {
    return this.ports.global_frame?.peek() ?? this.session.settings.globalFrame;
  }

  /** Expresses `poses` in `targetFrame`, or else returns the node's status: see `resolveLookup`. */
  transformPoses(poses: readonly PoseStamped[], targetFrame: string): readonly PoseStamped[] | Status {
    const lookups = poses.map((pose) => this.transforms.item.transformPose(pose, targetFrame));
    const error = lookups.find((lookup) => typeof lookup === 'string');
    return this.resolveLookup(
      error ?? (lookups as PoseStamped[]),
      poses.every(({ header }) => header.frame_id !== ''),
    );
  }

  /** Restarts the tolerance for a missing transform. The node calls it when it is reset. */
  reset(): void {
    this.unavailableStopwatch.stop();
  }

  /**
   * If a transform is missing or stale, halts the node's children and returns the node's status. That is RUNNING for
   * `transform_tolerance`, during which Nav2 blocks. After that it is `if_no_data`, or FAILURE if there is no such port.
   *
   * @param hasFrames false if a frame name is empty, in which case no transform can appear
   */
  protected resolveLookup<Value extends object>(lookup: Value | string, hasFrames: boolean): Value | Status {
    const { node, ports, session, unavailableStopwatch } = this;
    if (typeof lookup !== 'string') {
      unavailableStopwatch.stop();
      return lookup;
    }
    if (!unavailableStopwatch.isRunning) unavailableStopwatch.restart();
    node.haltChildren();
    const toleranceSeconds = ports.transform_tolerance?.get() ?? session.settings.transformToleranceSeconds;
    const isWithinTolerance =
      unavailableStopwatch.getElapsedMs() < toleranceSeconds * 1000 ||
      isDiscoveryPending(session.transport, this.transforms.openedAtMs);
    if (hasFrames && isWithinTolerance) return Status.RUNNING;
    const failure = { reason: 'no data', message: lookup } as const;
    return ports.if_no_data ? resolveNoData(node, ports.if_no_data, failure) : node.fail(failure);
  }
}

/** Looks up the robot's pose for one node. The run waits for the transform before its first tick. */
export class RobotLocator extends TransformReader {
  private readonly stalenessThreshold: { readonly value: number };

  /** @param isPoseRequired false if the node may not need the pose, so the run does not wait for it */
  constructor(node: TreeNode, ports: TransformPorts, isPoseRequired = true) {
    super(node, ports);
    this.stalenessThreshold = this.session.transport.parameters.declareParameter(TRANSFORM_STALENESS_THRESHOLD);
    if (!isPoseRequired) return;
    node.tree.getService(RosRunContext).dependencies.push({
      kind: 'data',
      describeMissing: () =>
        this.findRobotPose() ? undefined : `the transform from ${this.getGlobalFrame()} to ${this.getBaseFrame()}`,
    });
  }

  /** Returns the robot's pose in `frame`, or else the node's status: see `resolveLookup`. */
  locateRobot(frame = this.getGlobalFrame()): PoseStamped | Status {
    return this.resolveLookup(this.lookupRobotPose(frame), frame !== '');
  }

  /** Returns the robot's pose in the global frame, or undefined if a transform is missing or stale. */
  findRobotPose(): PoseStamped | undefined {
    const lookup = this.lookupRobotPose(this.getGlobalFrame());
    return typeof lookup === 'string' ? undefined : lookup;
  }

  private lookupRobotPose(frame: string): PoseLookup {
    const thresholdSeconds = this.stalenessThreshold.value;
    const maxAge =
      thresholdSeconds > 0 ? { name: TRANSFORM_STALENESS_THRESHOLD.name, seconds: thresholdSeconds } : undefined;
    return this.transforms.item.lookupPose(this.getBaseFrame(), frame, maxAge);
  }

  private getBaseFrame(): string {
    return this.ports.robot_base_frame?.peek() ?? this.session.settings.robotBaseFrame;
  }
}
