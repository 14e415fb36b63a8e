import { Network } from '../../src/transports/in-process/network.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { describeTransport } from './contract.ts';
import { types } from './fixture.ts';

describeTransport(() => {
  const clock = new VirtualClock();
  const network = new Network(clock, types);
  return {
    createNode: async (options) => network.createNode(options),
    advanceTime: async (durationMs) => clock.advance(durationMs),
  };
});
