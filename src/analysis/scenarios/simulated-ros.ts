import type { TreeEnvironment } from '../../core/tree.ts';
import type { TreeDefinition } from '../../loader/definition.ts';
import type { MessageType } from '../../ros/messages/message-type.ts';
import type { GoalId } from '../../ros/transport/transport.ts';
import type { VirtualClock } from '../../util/virtual-clock.ts';
import type { SimulationSettings } from './scenario.ts';

/** What the tree has sent to one action, service or topic. */
export interface SentRecord {
  /** The type of a goal, a request or a message. */
  readonly type: MessageType;
  readonly messages: Uint8Array[];
  readonly canceledGoalIds: Set<GoalId>;
}

/** The ROS session of one scenario, on an in-process network. Its callbacks may be synchronous. */
export interface SimulatedRos extends Disposable {
  readonly environment: Pick<TreeEnvironment, 'services' | 'bindParameter'>;
  readonly tickRateHz: number;
  /** By fully qualified name, for each client and publisher that the tree has opened. */
  readonly sentRecords: ReadonlyMap<string, SentRecord>;
  /** Calls `onReady` when a run would start ticking, which also starts the delays of the mock topics. */
  waitUntilReady(onReady: () => void): void;
  /** Sends the goals that the latest tick has requested. */
  dispatchGoals(): void;
  waitForStoppingGoals(onStopped: () => void): void;
}

export type SimulatedRosFactory = (
  settings: SimulationSettings,
  definition: TreeDefinition,
  clock: VirtualClock,
) => SimulatedRos;
