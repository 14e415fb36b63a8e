import { leaseTransformBuffer } from '../../nav2/nodes/robot-locator.ts';
import { subscribeToSpeed } from '../../nav2/odometry.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import type { RosSession } from '../../ros/client/session.ts';
import type { PoseLookup, TransformBuffer } from '../../ros/client/transform-buffer.ts';
import type { PoseStamped } from '../../ros/messages/geometry.ts';

/** The robot's pose and speed. It is subscribed between goals too, so a goal does not wait for discovery. */
export class RobotMonitor implements Disposable {
  /** In m/s, averaged over `speedWindowMs`. */
  readonly getSpeed: () => number;
  private readonly context: RosRunContext;
  private readonly transforms: TransformBuffer;

  constructor(session: RosSession, speedWindowMs: number) {
    using rollback = new DisposableStack();
    this.context = rollback.use(new RosRunContext(session));
    this.transforms = leaseTransformBuffer(this.context).item;
    this.getSpeed = subscribeToSpeed(this.context, speedWindowMs);
    rollback.move();
  }

  /** Looks up the robot's pose in `global_frame`. */
  lookupPose(): PoseLookup {
    const { robotBaseFrame, globalFrame } = this.context.session.settings;
    return this.transforms.lookupPose(robotBaseFrame, globalFrame);
  }

  /** Returns `poses` in `global_frame`, or an error message if one of them or the robot's pose cannot be transformed. */
  transformGoalPoses(poses: readonly PoseStamped[]): PoseStamped[] | string {
    const { globalFrame } = this.context.session.settings;
    const robotPose = this.lookupPose();
    if (typeof robotPose === 'string') return `The robot's pose is unknown: ${robotPose}.`;
    const globalPoses: PoseStamped[] = [];
    for (const [index, pose] of poses.entries()) {
      const lookup = pose.header.frame_id ? this.transforms.transformPose(pose, globalFrame) : 'its frame_id is empty';
      if (typeof lookup === 'string') {
        const subject = poses.length > 1 ? `The pose at index ${index}` : "The goal's pose";
        return `${subject} cannot be transformed to "${globalFrame}": ${lookup}.`;
      }
      globalPoses.push(lookup);
    }
    return globalPoses;
  }

  [Symbol.dispose](): void {
    this.context[Symbol.dispose]();
  }
}
