import { booleanType } from '../../core/value-types.ts';
import { VirtualClock } from '../../util/virtual-clock.ts';
import type { Stamp } from '../messages/geometry.ts';
import { fromStamp } from '../messages/time.ts';
import type { ParameterDefinition } from './parameters.ts';
import { BEST_EFFORT } from './qos.ts';
import type { Closable, Transport } from './transport.ts';

export const USE_SIM_TIME: ParameterDefinition<boolean> = {
  name: 'use_sim_time',
  type: booleanType,
  defaultValue: false,
  description: 'Whether ROS time follows /clock.',
};

/** The time on `/clock`, or 0 before the first message. On a backward jump, timers keep their remaining duration. */
export class SimTimeClock extends VirtualClock implements Closable {
  hasStarted = false;
  private readonly subscription: Closable;

  constructor(transport: Transport) {
    super();
    const type = transport.types.getMessageType('rosgraph_msgs/msg/Clock');
    this.subscription = transport.subscribe('/clock', type, { ...BEST_EFFORT, depth: 1 }, (bytes) => {
      const timeMs = fromStamp(type.decode<{ clock: Stamp }>(bytes).clock);
      if (this.hasStarted && timeMs >= this.now()) this.advance(timeMs - this.now());
      else this.setTime(timeMs);
      this.hasStarted = true;
    });
  }

  close(): void {
    this.subscription.close();
  }
}
