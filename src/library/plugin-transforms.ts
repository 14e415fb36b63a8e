import { createOptionalInputPort, type Port } from '../core/ports.ts';
import { frameNameType, leaseTransformBuffer } from '../nav2/nodes/robot-locator.ts';
import { RosRunContext } from '../ros/client/run-context.ts';
import { isDiscoveryPending } from '../ros/client/server-discovery.ts';
import type { PoseLookup } from '../ros/client/transform-buffer.ts';
import type { PoseStamped } from '../ros/messages/geometry.ts';
import { createInvalidMessageFailure } from '../ros/nodes/server-call.ts';
import { RosError, type Execution } from './plugin-execution.ts';
import { createRosPort, requireExecution } from './plugin-ports.ts';

/** `targetFrame` is by default the port's value. A missing or stale transform rejects with a RosError. */
export interface TransformsHandle {
  getRobotPose(targetFrame?: string): Promise<PoseStamped>;
  /** Resolves to the pose of `sourceFrame` in `targetFrame`. */
  lookupPose(sourceFrame: string, targetFrame?: string): Promise<PoseStamped>;
  /** @param pose in any form that a port accepts */
  transformPose(pose: unknown, targetFrame?: string): Promise<PoseStamped>;
}

/** Declares the use of TF. The port's value is the default target frame. */
export function createTransformsPort(): Port<TransformsHandle> {
  const port = createOptionalInputPort(frameNameType, 'The target frame. By default the `global_frame` parameter.');
  return createRosPort(port, (node, frameInput) => {
    const runContext = node.tree.getService(RosRunContext);
    const { session } = runContext;
    const { settings, transport } = session;
    const { item: transforms, openedAtMs } = leaseTransformBuffer(runContext);
    const poseType = transport.types.getMessageType('geometry_msgs/msg/PoseStamped');
    const getDefaultFrame = (): string => frameInput.get() ?? settings.globalFrame;

    function parsePose(pose: unknown): PoseStamped {
      try {
        return poseType.decode<PoseStamped>(poseType.encode(pose, session));
      } catch (error) {
        throw new RosError(createInvalidMessageFailure(error));
      }
    }

    /** Repeats `lookupPose` for `transform_tolerance`, and while a new subscription discovers its publishers. */
    const waitForPose = (execution: Execution, lookupPose: () => PoseLookup): Promise<PoseStamped> =>
      execution.startOperation(() => {
        const timer = execution.startTimer('transform_tolerance', settings.transformToleranceSeconds, 1000);
        return {
          poll() {
            const lookup = lookupPose();
            if (typeof lookup !== 'string') return { value: lookup };
            if (!timer.isExpired || isDiscoveryPending(transport, openedAtMs)) return undefined;
            throw new RosError({ reason: 'no data', message: lookup });
          },
          close: () => timer.stop(),
        };
      });

    return {
      createHandle: (execution) => ({
        getRobotPose: (targetFrame = getDefaultFrame()) =>
          waitForPose(requireExecution(execution, 'getRobotPose'), () =>
            transforms.lookupPose(settings.robotBaseFrame, targetFrame),
          ),
        lookupPose: (sourceFrame, targetFrame = getDefaultFrame()) =>
          waitForPose(requireExecution(execution, 'lookupPose'), () => transforms.lookupPose(sourceFrame, targetFrame)),
        transformPose: (pose, targetFrame = getDefaultFrame()) =>
          waitForPose(requireExecution(execution, 'transformPose'), () =>
            transforms.transformPose(parsePose(pose), targetFrame),
          ),
      }),
    };
  });
}
