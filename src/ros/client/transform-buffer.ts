import type { Clock } from '../../util/clock.ts';
import type { Header, Point, Pose, PoseStamped, Quaternion, Stamp } from '../messages/geometry.ts';
import { packStamp } from '../messages/header-stamp.ts';
import { composePoses, IDENTITY_POSE, invertPose } from '../messages/pose-algebra.ts';
import { fromStamp } from '../messages/time.ts';
import { BEST_EFFORT, LATCHED } from '../transport/qos.ts';
import type { Closable, Subscription, Transport } from '../transport/transport.ts';
import { MessageAge } from './message-age.ts';
import type { RosSettings } from './settings.ts';

/** The pose of a child frame in its parent frame. */
interface TransformStamped {
  readonly header: Header;
  readonly child_frame_id: string;
  readonly transform: { readonly translation: Point; readonly rotation: Quaternion };
}

/** A pose, or a description of the missing or stale transform. */
export type PoseLookup = PoseStamped | string;

/** The age at which a transform is stale, and the parameter that specifies it. */
export interface MaxTransformAge {
  readonly name: string;
  readonly seconds: number;
}

/** Many nodes publish on the same two topics, so a burst from one must not overflow the queue. */
const QUEUE_DEPTH = 100;
const ZERO_STAMP: Stamp = { sec: 0, nanosec: 0 };

/** tf2 ignores a leading slash. */
function normalizeFrameId(frameId: string): string {
  return frameId.replace(/^\//, '');
}

function toPose({ transform: { translation, rotation } }: TransformStamped): Pose {
  return { position: translation, orientation: rotation };
}

function isFiniteTransform({ transform: { translation, rotation } }: TransformStamped): boolean {
  return [translation, rotation].every((vector) => Object.values(vector).every(Number.isFinite));
}

/** The latest transform of each frame on one pair of `tf` and `tf_static` topics. */
class FrameTree implements Closable {
  /** Keyed by child frame. */
  readonly transforms = new Map<string, TransformStamped>();
  /** Keyed by child frame. A static transform has no age. */
  private readonly ages = new Map<string, MessageAge>();
  private readonly subscriptions: Subscription[];

  constructor(transport: Transport, clock: Clock, topic: string) {
    const type = transport.types.getMessageType('tf2_msgs/msg/TFMessage');
    const receiveMessage = (bytes: Uint8Array, isStatic: boolean): void => {
      for (const transform of type.decode<{ transforms: TransformStamped[] }>(bytes).transforms) {
        if (!isFiniteTransform(transform)) continue;
        const frame = normalizeFrameId(transform.child_frame_id);
        this.transforms.set(frame, transform);
        if (isStatic) this.ages.delete(frame);
        else
          this.ages
            .getOrInsertComputed(frame, () => new MessageAge(clock))
            .recordMessage(packStamp(transform.header.stamp));
      }
    };
    this.subscriptions = [
      transport.subscribe(topic, type, { ...BEST_EFFORT, depth: QUEUE_DEPTH }, (bytes) => receiveMessage(bytes, false)),
      transport.subscribe(`${topic}_static`, type, { ...LATCHED, depth: QUEUE_DEPTH }, (bytes) =>
        receiveMessage(bytes, true),
      ),
    ];
  }

  lookupPose(sourceFrame: string, targetFrame: string, maxAge: MaxTransformAge): PoseLookup {
    const sourcePath = this.getPathToRoot(normalizeFrameId(sourceFrame));
    const targetPath = this.getPathToRoot(normalizeFrameId(targetFrame));
    const commonAncestor = sourcePath.find((frame) => targetPath.includes(frame));
    if (commonAncestor === undefined) return `there is no transform from "${targetFrame}" to "${sourceFrame}"`;
    const sourceFrames = sourcePath.slice(0, sourcePath.indexOf(commonAncestor));
    const targetFrames = targetPath.slice(0, targetPath.indexOf(commonAncestor));
    const getTransform = (frame: string): TransformStamped => this.transforms.get(frame) as TransformStamped;
    const staleFrame = [...sourceFrames, ...targetFrames].find(
      (frame) => this.ages.get(frame)?.isWithinMaxAge(maxAge.seconds) === false,
    );
    if (staleFrame !== undefined) {
      const parentFrame = getTransform(staleFrame).header.frame_id;
      return `the transform from "${parentFrame}" to "${staleFrame}" is older than ${maxAge.name} (${maxAge.seconds} s)`;
    }
    const getPoseInAncestor = (frames: string[]): Pose =>
      frames.reduce((pose, frame) => composePoses(toPose(getTransform(frame)), pose), IDENTITY_POSE);
    const [stamp = ZERO_STAMP] = [...sourceFrames, ...targetFrames]
      .filter((frame) => this.ages.has(frame))
      .map((frame) => getTransform(frame).header.stamp)
      .sort((left, right) => fromStamp(left) - fromStamp(right));
    return {
      header: { stamp, frame_id: targetFrame },
      pose: composePoses(invertPose(getPoseInAncestor(targetFrames)), getPoseInAncestor(sourceFrames)),
    };
  }

  takeMessages(): void {
    for (const subscription of this.subscriptions) subscription.takeMessages();
  }

  close(): void {
    for (const subscription of this.subscriptions) subscription.close();
  }

  /** `frame` and its ancestors. In a cycle, the path ends before the first repeated frame. */
  private getPathToRoot(frame: string): string[] {
    const path = [frame];
    for (let transform = this.transforms.get(frame); transform;) {
      const parentFrame = normalizeFrameId(transform.header.frame_id);
      if (path.includes(parentFrame)) break;
      path.push(parentFrame);
      transform = this.transforms.get(parentFrame);
    }
    return path;
  }
}

/** The transforms on `/tf`, or on `tf` in the node's namespace if that has any, as with Nav2's launch files. */
export class TransformBuffer implements Closable {
  private readonly globalTree: FrameTree;
  private readonly namespacedTree: FrameTree | undefined;
  private readonly settings: RosSettings;

  /** @param clock the tree's clock, which measures the age of a transform */
  constructor(transport: Transport, clock: Clock, settings: RosSettings) {
    this.settings = settings;
    this.globalTree = new FrameTree(transport, clock, '/tf');
    if (transport.resolveName('tf') !== transport.resolveName('/tf'))
      this.namespacedTree = new FrameTree(transport, clock, 'tf');
  }

  /**
   * Looks up the pose of `sourceFrame` in `targetFrame`, from the latest transforms. Its stamp is that of the oldest
   * of them, or 0 if all are static.
   */
  lookupPose(
    sourceFrame: string,
    targetFrame: string,
    maxAge: MaxTransformAge = { name: 'transform_max_age', seconds: this.settings.transformMaxAgeSeconds },
  ): PoseLookup {
    const tree = this.namespacedTree?.transforms.size ? this.namespacedTree : this.globalTree;
    const lookup = tree.lookupPose(sourceFrame, targetFrame, maxAge);
    if (typeof lookup !== 'string') return lookup;
    // After a stall of the event loop, newer transforms may be queued.
    tree.takeMessages();
    return tree.lookupPose(sourceFrame, targetFrame, maxAge);
  }

  /** Expresses `pose` in `targetFrame`, by the latest transforms. A pose in that frame is returned unchanged. */
  transformPose(pose: PoseStamped, targetFrame: string): PoseLookup {
    if (pose.header.frame_id === targetFrame) return pose;
    const framePose = this.lookupPose(pose.header.frame_id, targetFrame);
    if (typeof framePose === 'string') return framePose;
    return { header: framePose.header, pose: composePoses(framePose.pose, pose.pose) };
  }

  /** Whether the two frames are connected by transforms that are not stale. */
  canTransform(sourceFrame: string, targetFrame: string): boolean {
    return typeof this.lookupPose(sourceFrame, targetFrame) !== 'string';
  }

  close(): void {
    this.globalTree.close();
    this.namespacedTree?.close();
  }
}
