import type { BoundPorts, NodeType, Ports } from '../../core/node-type.ts';
import { createInputPort, createOptionalInputPort, type Input } from '../../core/ports.ts';
import { createListType, numberType, stringType } from '../../core/value-types.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { rosNameType } from '../../ros/nodes/ports.ts';
import { createGeometryPorts } from './ports.ts';
import { createNav2ServiceLeaf, declareRecoveryCount, incrementRecoveryCount } from './requests.ts';

const clearingPorts = {
  service_name: createInputPort(
    rosNameType,
    "The costmap's service, such as `local_costmap/clear_entirely_local_costmap`.",
  ),
  plugins: createOptionalInputPort(createListType(stringType), 'The layers to clear; by default all. Since Lyrical.'),
};

function createClearingNode<Declared extends Ports>(
  types: TypeCatalog,
  id: string,
  description: string,
  regionPorts: Declared,
  getRegionFields: (ports: BoundPorts<Declared>) => Message,
): NodeType {
  return createNav2ServiceLeaf(types, {
    id,
    kind: 'action',
    description,
    typeName: `nav2_msgs/srv/${id}`,
    ports: { ...regionPorts, ...clearingPorts },
    createOptions(ports, node) {
      const { service_name, plugins } = ports as BoundPorts<typeof clearingPorts>;
      return {
        serverName: service_name,
        getFields: () => ({ ...getRegionFields(ports as BoundPorts<Declared>), plugins: plugins.get() }),
        onStart: () => incrementRecoveryCount(node),
      };
    },
  });
}

export function createClearingNodes(types: TypeCatalog): NodeType[] {
  const createRegionPorts = (regionKind: string) => ({
    reset_distance: createInputPort(numberType, `The size of the ${regionKind} region, in metres.`, '1.0'),
  });
  const getRegionFields = ({ reset_distance }: { reset_distance: Input<number> }): Message => ({
    reset_distance: reset_distance.get(),
  });
  return [
    createClearingNode(types, 'ClearEntireCostmap', 'Clears a costmap.', {}, () => ({})),
    createClearingNode(
      types,
      'ClearCostmapAroundRobot',
      'Clears the region of a costmap around the robot.',
      createRegionPorts('cleared'),
      getRegionFields,
    ),
    createClearingNode(
      types,
      'ClearCostmapExceptRegion',
      'Clears a costmap except for the region around the robot.',
      createRegionPorts('retained'),
      getRegionFields,
    ),
    createClearingNode(
      types,
      'ClearCostmapAroundPose',
      'Clears the region of a costmap around a pose.',
      {
        pose: createGeometryPorts(types).createPosePort('The centre of the region.', 'required'),
        ...createRegionPorts('cleared'),
      },
      (ports) => ({ pose: ports.pose.getRawValue(), ...getRegionFields(ports) }),
    ),
  ].map(declareRecoveryCount);
}
