import type { NodeType } from '../../core/node-type.ts';
import type { PortInfo } from '../../core/ports.ts';
import { deriveNodeType } from '../../ros/nodes/derived-node.ts';

/** A TopicCondition on a `sensor_msgs/msg/BatteryState` topic. */
interface BatteryCondition {
  readonly id: string;
  readonly description: string;
  readonly test: string;
  readonly inputs: Readonly<Record<string, [type: string, description: string, defaultText: string]>>;
}

const TOPIC_INPUT: BatteryCondition['inputs'] = { battery_topic: ['string', "The topic's name.", '/battery_status'] };

const BATTERY_CONDITIONS: readonly BatteryCondition[] = [
  {
    id: 'IsBatteryLow',
    description: 'Succeeds if the battery level is at or below a threshold.',
    test: '({is_voltage} ? msg.voltage : msg.percentage) <= {min_battery}',
    inputs: {
      min_battery: ['double', 'The threshold: from 0 to 1, or in volts.', '0.0'],
      is_voltage: ['bool', 'Whether the threshold is a voltage.', 'false'],
      ...TOPIC_INPUT,
    },
  },
  {
    id: 'IsBatteryCharging',
    description: 'Succeeds if the battery reports that it is charging.',
    test: 'msg.power_supply_status == POWER_SUPPLY_STATUS_CHARGING',
    inputs: TOPIC_INPUT,
  },
];

export function createBatteryNodes(topicCondition: NodeType): NodeType[] {
  return BATTERY_CONDITIONS.map(({ id, description, test, inputs }) => {
    const ports = { topic_name: '{battery_topic}', type: 'sensor_msgs/msg/BatteryState', test };
    const defaults = Object.fromEntries(Object.entries(inputs).map(([name, [, , defaultText]]) => [name, defaultText]));
    const nodeType = deriveNodeType(
      { id, description, ports, defaults, optionalPorts: [], outputs: {} },
      topicCondition,
    );
    const documentedPorts = Object.entries(inputs).map(
      ([name, [type, description]]) => [name, { ...(nodeType.ports[name] as PortInfo), type, description }] as const,
    );
    return { ...nodeType, origin: 'nav2', ports: { ...nodeType.ports, ...Object.fromEntries(documentedPorts) } };
  });
}
