import type { Restorable } from '../../core/node-state.ts';
import { defineNode, type NodeType } from '../../core/node-type.ts';
import { createOutputPort } from '../../core/ports.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { RosRunContext } from '../../ros/client/run-context.ts';
import type { TopicCache } from '../../ros/client/topic-cache.ts';
import type { Header, PoseStamped } from '../../ros/messages/geometry.ts';
import type { MessageType } from '../../ros/messages/message-type.ts';
import { fromStamp } from '../../ros/messages/time.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import type { ParameterDefinition } from '../../ros/transport/parameters.ts';
import { GOAL_UPDATER_TOPIC, GOALS_UPDATER_TOPIC } from '../parameters.ts';
import { GOALS_TYPE_NAME } from '../release.ts';
import { ChangeDetector } from './change-detector.ts';
import { createGeometryPorts, createPortFactory } from './ports.ts';

/** A `geometry_msgs/msg/PoseStamped` or a `nav_msgs/msg/Goals`. */
interface StampedGoal {
  readonly header: Header;
  readonly goals?: readonly PoseStamped[];
}

/** Selects between a goal and the latest message on a topic. It is saved as a flag for an applicable message. */
class GoalUpdateReader implements Restorable<boolean> {
  private discardedCount: number;
  private readonly cache: TopicCache;
  private readonly goalChanges: ChangeDetector;

  constructor(node: TreeNode, topicParameter: ParameterDefinition<string>, type: MessageType) {
    const runContext = node.tree.getService(RosRunContext);
    const { session } = runContext;
    const lease = session.leaseTopicCache(session.transport.parameters.declareParameter(topicParameter).value, type);
    runContext.addCleanup(lease.release);
    this.cache = lease.item;
    this.discardedCount = this.cache.messageCount;
    this.goalChanges = node.addStatePart(new ChangeDetector());
    node.addStatePart(this);
  }

  /** Returns the latest message if it has a stamp that is not earlier than that of `goal`. */
  findUpdate(goal: StampedGoal): StampedGoal | undefined {
    const goalStampMs = fromStamp(goal.header.stamp);
    const isFirstTick = this.goalChanges.save() === undefined;
    // Every message is later than a goal with no stamp, so those received before that goal are discarded.
    if (this.goalChanges.update(goal) && !isFirstTick && goalStampMs === 0) this.restore(false);
    const update = this.save() ? (this.cache.getLatestMessage() as StampedGoal | undefined) : undefined;
    const updateStampMs = update ? fromStamp(update.header.stamp) : 0;
    return updateStampMs > 0 && updateStampMs >= goalStampMs ? update : undefined;
  }

  save(): boolean {
    return this.cache.messageCount > this.discardedCount;
  }

  restore(hasUpdate: boolean): void {
    this.discardedCount = hasUpdate ? 0 : this.cache.messageCount;
  }
}

export function defineGoalUpdater(types: TypeCatalog): NodeType {
  return defineNode({
    id: 'GoalUpdater',
    kind: 'decorator',
    origin: 'nav2',
    createAbstractBehaviour: (node) => ({ tick: () => node.child().tick() }),
    description:
      'Outputs its goals, or later ones from the topics `goal_update` and `goals_update`, and ticks its child.',
    ports: {
      input_goal: createGeometryPorts(types).createPosePort('The goal.', 'optional'),
      input_goals: createPortFactory<StampedGoal>(types, GOALS_TYPE_NAME, false)('The list of goals.', 'optional'),
      output_goal: createOutputPort('The pose with the later stamp.', 'PoseStamped'),
      output_goals: createOutputPort('The goals with the later stamp.', 'Goals'),
    },
    create(node, { input_goal, input_goals, output_goal, output_goals }) {
      const { session } = node.tree.getService(RosRunContext);
      const poseUpdates = new GoalUpdateReader(
        node,
        GOAL_UPDATER_TOPIC,
        types.getMessageType('geometry_msgs/msg/PoseStamped'),
      );
      // An installation that is older than Kilted may lack the type.
      const listUpdates =
        output_goals.isConnected &&
        new GoalUpdateReader(node, GOALS_UPDATER_TOPIC, types.getMessageType(GOALS_TYPE_NAME));
      return {
        tick() {
          const goal = input_goal.get(session);
          output_goal.set(poseUpdates.findUpdate(goal) ?? goal);
          if (listUpdates) {
            const goals = input_goals.get(session);
            const update = listUpdates.findUpdate(goals);
            output_goals.set(update?.goals?.length ? update : goals);
          }
          return node.child().tick();
        },
      };
    },
  });
}
