import type { BoundPorts, NodeType } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { booleanType, numberType } from '../../core/value-types.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import { createNav2ActionLeaf, declareRecoveryCount, incrementRecoveryCount } from './requests.ts';

const timeAllowancePort = createInputPort(numberType, "The server's timeout in seconds.", '10.0');
const motionPorts = {
  time_allowance: timeAllowancePort,
  disable_collision_checks: createInputPort(
    booleanType,
    'Whether to move regardless of obstacles. Since Kilted.',
    'false',
  ),
};
const distancePort = createInputPort(numberType, 'The distance in metres.', '0.15');

function createRecoveryPort(defaultText: string) {
  return createInputPort(booleanType, 'Whether the node increments `number_recoveries`.', defaultText);
}

function getMotionFields(ports: BoundPorts<typeof motionPorts>): Message {
  return { time_allowance: ports.time_allowance.get(), disable_collision_checks: ports.disable_collision_checks.get() };
}

/** Returns the clients of Nav2's behaviour server. */
const createRecoveryLeaf: typeof createNav2ActionLeaf = (types, declaration) =>
  declareRecoveryCount(createNav2ActionLeaf(types, declaration));

export function createBehaviourNodes(types: TypeCatalog): NodeType[] {
  return [
    createRecoveryLeaf(types, {
      id: 'Spin',
      description: 'Rotates in place.',
      defaultServerName: 'spin',
      ports: {
        spin_dist: createInputPort(numberType, 'The angle in radians; positive is counterclockwise.', '1.57'),
        ...motionPorts,
        is_recovery: createRecoveryPort('true'),
      },
      createOptions: (ports, node) => ({
        getFields: () => ({ target_yaw: ports.spin_dist.get(), ...getMotionFields(ports) }),
        onStart: () => ports.is_recovery.get() && incrementRecoveryCount(node),
      }),
    }),
    createRecoveryLeaf(types, {
      id: 'BackUp',
      description: 'Reverses in a straight line.',
      defaultServerName: 'backup',
      ports: {
        backup_dist: distancePort,
        backup_speed: createInputPort(numberType, 'The speed in metres per second.', '0.025'),
        ...motionPorts,
      },
      createOptions: (ports, node) => ({
        getFields: () => ({
          target: { x: ports.backup_dist.get() },
          speed: ports.backup_speed.get(),
          ...getMotionFields(ports),
        }),
        onStart: () => incrementRecoveryCount(node),
      }),
    }),
    createNav2ActionLeaf(types, {
      id: 'DriveOnHeading',
      description: 'Drives in a straight line along the current heading.',
      defaultServerName: 'drive_on_heading',
      ports: {
        dist_to_travel: distancePort,
        speed: createInputPort(numberType, 'The speed in metres per second, with the sign of the distance.', '0.025'),
        ...motionPorts,
      },
      createOptions: (ports) => ({
        getFields: () => ({
          target: { x: ports.dist_to_travel.get() },
          speed: ports.speed.get(),
          ...getMotionFields(ports),
        }),
      }),
    }),
    createRecoveryLeaf(types, {
      id: 'Wait',
      description: "Sends a wait goal to Nav2's behaviour server. Sleep waits without a server.",
      defaultServerName: 'wait',
      ports: { wait_duration: createInputPort(numberType, 'The duration in seconds. The sign is ignored.', '1.0') },
      createOptions: ({ wait_duration }, node) => ({
        getFields: () => ({ time: Math.abs(wait_duration.get()) }),
        onStart: () => incrementRecoveryCount(node),
      }),
    }),
    createRecoveryLeaf(types, {
      id: 'AssistedTeleop',
      description: 'Lets an operator drive with collision avoidance. Unless it is a recovery, an abort is a SUCCESS.',
      defaultServerName: 'assisted_teleop',
      ports: { time_allowance: timeAllowancePort, is_recovery: createRecoveryPort('false') },
      createOptions: ({ time_allowance, is_recovery }, node) => ({
        getFields: () => ({ time_allowance: time_allowance.get() }),
        onStart: () => is_recovery.get() && incrementRecoveryCount(node),
        // The server aborts the goal when time_allowance has elapsed.
        onComplete: (failure) => (failure?.reason === 'aborted' && !is_recovery.get() ? undefined : failure),
      }),
    }),
  ];
}
