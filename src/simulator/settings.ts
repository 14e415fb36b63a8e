import { createEnumType, createListType, createNumberType } from '../core/value-types.ts';
import type { ParameterDefinition, ParameterValue } from '../ros/transport/parameters.ts';
import { USE_SIM_TIME } from '../ros/transport/sim-time.ts';
import type { Transport } from '../ros/transport/transport.ts';

/** The faults that can be injected into the simulated robot. */
export const FAULTS = ['blocked', 'detour', 'no_path', 'stuck', 'no_dock', 'rejecting', 'silent_battery'] as const;

export type Fault = (typeof FAULTS)[number];

export interface RobotSettings {
  /** In m/s. */
  readonly speed: number;
  readonly initialBatteryLevel: number;
  readonly drainPerMetre: number;
  readonly chargePerSecond: number;
  readonly initialFaults: readonly Fault[];
  /** Whether goals are stamped with the time on `/clock`. */
  readonly useSimTime: boolean;
}

const positiveType = createNumberType('double', 'a number greater than 0', (value) => value > 0 && value < Infinity);
const fractionType = createNumberType('double', 'a number from 0 to 1', (value) => value >= 0 && value <= 1);
const faultListType = createListType(createEnumType(...FAULTS));

/** Declares the robot's parameters and returns their current values. */
export function readSettings(transport: Transport): RobotSettings {
  const readValue = <Value extends ParameterValue>(definition: ParameterDefinition<Value>): Value =>
    transport.parameters.declareParameter(definition).value;
  return {
    speed: readValue({
      name: 'speed',
      type: positiveType,
      defaultValue: 2,
      description: 'The speed in m/s when navigating or following a path.',
      isDynamic: true,
    }),
    initialBatteryLevel: readValue({
      name: 'battery',
      type: fractionType,
      defaultValue: 0.6,
      description: 'The initial battery level, from 0 to 1.',
    }),
    drainPerMetre: readValue({
      name: 'drain',
      type: fractionType,
      defaultValue: 0.05,
      description: 'The decrease of the battery level per metre.',
      isDynamic: true,
    }),
    chargePerSecond: readValue({
      name: 'charge_rate',
      type: fractionType,
      defaultValue: 0.4,
      description: 'The increase of the battery level per second at the charger.',
      isDynamic: true,
    }),
    initialFaults: readValue({
      name: 'faults',
      type: faultListType,
      defaultValue: [],
      description: 'The faults that are enabled at start-up.',
    }),
    useSimTime: readValue(USE_SIM_TIME),
  };
}
