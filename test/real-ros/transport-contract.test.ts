import { setTimeout as sleep } from 'node:timers/promises';
import { createRosTransport } from '../../src/transports/rclnodejs/connect.ts';
import { describeTransport } from '../transport-contract/contract.ts';
import { types } from '../transport-contract/fixture.ts';

describeTransport(() => ({
  createNode({ name, namespace, parameters, remappings, log }) {
    const rosArgs = [
      '--ros-args',
      ...Object.entries({ __ns: namespace, ...remappings }).flatMap(([from, to]) => ['-r', `${from}:=${to}`]),
      ...Object.entries(parameters).flatMap(([key, value]) => ['-p', `${key}:=${JSON.stringify(value)}`]),
    ];
    return createRosTransport({ name, rosArgs, types, log });
  },
  advanceTime: (durationMs) => sleep(durationMs),
}));
