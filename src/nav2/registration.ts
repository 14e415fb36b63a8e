import type { NodeType } from '../core/node-type.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import { createBatteryNodes } from './nodes/battery.ts';
import { createBehaviourNodes } from './nodes/behaviours.ts';
import { definePauseResumeController } from './nodes/control/pause-resume.ts';
import { RecoveryNode } from './nodes/control/recovery.ts';
import { defineRoundRobin } from './nodes/control/round-robin.ts';
import { NonblockingSequence, PersistentSequence } from './nodes/control/sequences.ts';
import { SingleTrigger } from './nodes/control/single-trigger.ts';
import { createClearingNodes } from './nodes/costmap-clearing.ts';
import { createCostmapQueryNodes } from './nodes/costmap-queries.ts';
import { createErrorCodeNodes } from './nodes/error-codes.ts';
import { createGoalListNodes } from './nodes/goal-lists.ts';
import { defineGoalUpdater } from './nodes/goal-updater.ts';
import { createGoalNodes } from './nodes/goals.ts';
import { Log } from './nodes/log.ts';
import { createMissionNodes } from './nodes/missions.ts';
import { createOdometryNodes } from './nodes/odometry.ts';
import { createPathProgressNodes } from './nodes/path-progress.ts';
import { createPathNodes } from './nodes/paths.ts';
import { createPlanningNodes } from './nodes/planning.ts';
import { createPoseNodes } from './nodes/poses.ts';
import { createRouteNodes } from './nodes/routes.ts';
import { createSelectorNodes } from './nodes/selectors.ts';
import { createServiceNodes } from './nodes/services.ts';
import { createTimingNodes } from './nodes/timing.ts';

/** The part of the loader's Registry that this module uses. This directory may not import the loader. */
interface ExtensibleRegistry<Registry> {
  readonly nodes: ReadonlyMap<string, NodeType>;
  extend(layer: { readonly nodes: readonly NodeType[]; readonly isOverridable: boolean }): Registry;
}

/** Adds Nav2's nodes to a registry that has the ROS leaves. A ROS type is resolved only when a tree uses its node. */
export function registerNav2Nodes<Registry>(registry: ExtensibleRegistry<Registry>, types: TypeCatalog): Registry {
  const topicCondition = registry.nodes.get('TopicCondition');
  if (!topicCondition) throw new Error("Nav2's nodes require a registry that has the ROS leaves");
  const nodes = [
    RecoveryNode,
    NonblockingSequence,
    PersistentSequence,
    SingleTrigger,
    Log,
    ...createBatteryNodes(topicCondition),
    ...[
      defineRoundRobin,
      definePauseResumeController,
      defineGoalUpdater,
      createMissionNodes,
      createPlanningNodes,
      createRouteNodes,
      createBehaviourNodes,
      createClearingNodes,
      createCostmapQueryNodes,
      createServiceNodes,
      createErrorCodeNodes,
      createSelectorNodes,
      createPathNodes,
      createPathProgressNodes,
      createPoseNodes,
      createGoalNodes,
      createGoalListNodes,
      createOdometryNodes,
      createTimingNodes,
    ].flatMap((createNodes) => createNodes(types)),
  ];
  return registry.extend({ nodes, isOverridable: true });
}
