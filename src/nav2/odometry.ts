import type { RosRunContext } from '../ros/client/run-context.ts';
import type { TopicCache } from '../ros/client/topic-cache.ts';
import type { Header, Point, Point2D } from '../ros/messages/geometry.ts';
import { fromStamp } from '../ros/messages/time.ts';
import type { Clock } from '../util/clock.ts';

/** Nav2 averages the velocity over this window. */
const DEFAULT_WINDOW_MS = 300;

/** The linear velocity in m/s, and the angular velocity in rad/s. */
export interface Velocity extends Point2D {
  readonly yaw: number;
}

interface Odometry {
  readonly header: Header;
  readonly twist: { readonly twist: { readonly linear: Point; readonly angular: Point } };
}

/** The recent messages on `odom_topic`. They are derived from the topic, so a snapshot omits them. */
export class OdometryReader {
  readonly cache: TopicCache;
  /** The forward acceleration between the last two messages, in m/s². */
  acceleration = 0;
  private samples: (Velocity & { readonly timeMs: number; readonly stampMs: number })[] = [];
  private readonly clock: Clock;
  private readonly windowMs: number;

  /** Subscribes until `runContext` is disposed. */
  constructor(runContext: RosRunContext, windowMs = DEFAULT_WINDOW_MS) {
    const { session } = runContext;
    const lease = session.leaseTopicCache(
      session.settings.odomTopic,
      session.transport.types.getMessageType('nav_msgs/msg/Odometry'),
    );
    this.clock = session.clock;
    this.windowMs = windowMs;
    this.cache = lease.item;
    runContext.addCleanup(lease.release);
    runContext.addCleanup(this.cache.addListener(() => this.addLatestSample()));
    if (this.cache.hasData(undefined)) this.addLatestSample();
  }

  /** It is 0 until a message is received. */
  getMeanVelocity(): Velocity {
    const { samples } = this;
    const getMean = (axis: keyof Velocity): number =>
      samples.reduce((sum, sample) => sum + sample[axis], 0) / samples.length || 0;
    return { x: getMean('x'), y: getMean('y'), yaw: getMean('yaw') };
  }

  getLatestVelocity(): Velocity {
    return this.samples.at(-1) ?? this.getMeanVelocity();
  }

  private addLatestSample(): void {
    const message = this.cache.getLatestMessage() as Odometry | undefined;
    if (!message) return;
    const { linear, angular } = message.twist.twist;
    const [timeMs, stampMs] = [this.clock.getElapsedMs(), fromStamp(message.header.stamp)];
    const previousSample = this.samples.at(-1);
    if (previousSample && stampMs > previousSample.stampMs)
      this.acceleration = ((linear.x - previousSample.x) * 1000) / (stampMs - previousSample.stampMs);
    this.samples = this.samples.filter((sample) => timeMs - sample.timeMs <= this.windowMs);
    this.samples.push({ x: linear.x, y: linear.y, yaw: angular.z, timeMs, stampMs });
  }
}

/** Returns a function that gives the mean speed over `windowMs`, which is 0 until a message is received. */
export function subscribeToSpeed(runContext: RosRunContext, windowMs?: number): () => number {
  const odometry = new OdometryReader(runContext, windowMs);
  return () => {
    const { x, y } = odometry.getMeanVelocity();
    return Math.hypot(x, y);
  };
}
