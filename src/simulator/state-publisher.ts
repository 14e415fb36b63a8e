import { yawToQuaternion } from '../ros/messages/geometry.ts';
import { toStamp } from '../ros/messages/time.ts';
import { LATCHED, RELIABLE } from '../ros/transport/qos.ts';
import type { Closable, Transport } from '../ros/transport/transport.ts';
import type { RobotState } from './robot-state.ts';

const EMPTY_BATTERY_VOLTS = 21;
const FULL_BATTERY_VOLTS = 25;
/** `battery_status` is the default topic of Nav2's battery conditions. */
const BATTERY_TOPICS = ['battery_state', 'battery_status'];

export interface StatePublisher extends Closable {
  /** Publishes the current state on each topic that has a subscriber. */
  publishState(): void;
}

function createBatteryState({ batteryLevel, isCharging }: RobotState): object {
  const status = !isCharging ? 'DISCHARGING' : batteryLevel < 1 ? 'CHARGING' : 'FULL';
  return {
    percentage: batteryLevel,
    voltage: EMPTY_BATTERY_VOLTS + (FULL_BATTERY_VOLTS - EMPTY_BATTERY_VOLTS) * batteryLevel,
    power_supply_status: `POWER_SUPPLY_STATUS_${status}`,
    present: true,
  };
}

/** Creates the publishers of the robot's transforms, odometry and battery state. */
export function createStatePublisher(transport: Transport, robot: RobotState): StatePublisher {
  const publishers: Closable[] = [];
  const createPublishFunction = (topic: string, typeName: string, qos = RELIABLE) => {
    const type = transport.types.getMessageType(typeName);
    const publisher = transport.createPublisher(topic, type, qos);
    publishers.push(publisher);
    return (message: object): void => {
      if (qos.isLatched || publisher.countSubscribers() > 0) publisher.publish(type.encode(message));
    };
  };
  const publishStaticTransforms = createPublishFunction('tf_static', 'tf2_msgs/msg/TFMessage', LATCHED);
  const publishTransforms = createPublishFunction('tf', 'tf2_msgs/msg/TFMessage');
  const publishOdometry = createPublishFunction('odom', 'nav_msgs/msg/Odometry');
  const batteryPublishFunctions = BATTERY_TOPICS.map((topic) =>
    createPublishFunction(topic, 'sensor_msgs/msg/BatteryState'),
  );
  publishStaticTransforms({ transforms: [{ header: { frame_id: 'map' }, child_frame_id: 'odom' }] });
  return {
    publishState() {
      const stamp = toStamp(transport.clock.now());
      const frameFields = { header: { stamp, frame_id: 'odom' }, child_frame_id: 'base_link' };
      const position = { x: robot.x, y: robot.y };
      const orientation = yawToQuaternion(robot.yaw);
      publishTransforms({
        transforms: [{ ...frameFields, transform: { translation: position, rotation: orientation } }],
      });
      publishOdometry({
        ...frameFields,
        pose: { pose: { position, orientation } },
        twist: { twist: { linear: { x: robot.velocity }, angular: { z: robot.angularVelocity } } },
      });
      if (robot.faults.has('silent_battery')) return;
      const batteryState = { header: { stamp }, ...createBatteryState(robot) };
      for (const publishBatteryState of batteryPublishFunctions) publishBatteryState(batteryState);
    },
    close() {
      for (const publisher of publishers) publisher.close();
    },
  };
}
