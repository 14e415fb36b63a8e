import type { PoseStamped } from '../ros/messages/geometry.ts';
import { isInsideMap } from './driving.ts';
import { isAtStaleObstacle, type RobotState } from './robot-state.ts';
import type { ServerGroup } from './server-group.ts';

const LETHAL_COST = 254;
const UNKNOWN_COST = 255;

const CLEARING_TYPES_BY_PREFIX = {
  clear_entirely: 'ClearEntireCostmap',
  clear_around: 'ClearCostmapAroundRobot',
  clear_except: 'ClearCostmapExceptRegion',
  clear_around_pose: 'ClearCostmapAroundPose',
};

/** Adds the services of Nav2's costmaps. */
export function addCostmapServices(servers: ServerGroup, robot: RobotState): void {
  function clearCostmap(): object {
    robot.hasStaleObstacle = false;
    return { success: true };
  }

  function getCost({ pose: { position } }: PoseStamped): number {
    if (!isInsideMap(position)) return UNKNOWN_COST;
    return robot.hasStaleObstacle && isAtStaleObstacle(position) ? LETHAL_COST : 0;
  }

  for (const costmap of ['local_costmap', 'global_costmap']) {
    for (const [prefix, typeName] of Object.entries(CLEARING_TYPES_BY_PREFIX))
      servers.addService(`${costmap}/${prefix}_${costmap}`, `nav2_msgs/srv/${typeName}`, clearCostmap);
    servers.addService(
      `${costmap}/get_cost_${costmap}`,
      'nav2_msgs/srv/GetCosts',
      ({ poses }: { poses: PoseStamped[] }) => ({ success: true, costs: poses.map(getCost) }),
    );
  }
}
