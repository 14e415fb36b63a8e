import { isIPv4 } from 'node:net';
import { booleanType, createEnumType, createNumberType, stringType, type ValueType } from '../core/value-types.ts';
import { DEFAULT_SETTINGS, type RosSettings } from '../ros/client/settings.ts';
import type { ParameterDefinition, ParameterValue } from '../ros/transport/parameters.ts';
import { USE_SIM_TIME } from '../ros/transport/sim-time.ts';
import type { Transport } from '../ros/transport/transport.ts';
import { getErrorMessage } from '../util/errors.ts';
import { formatValue, isList } from '../util/values.ts';
import { DEFAULT_TICK_RATE_HZ } from './tick-scheduler.ts';

export interface ExecutorParameters extends RosSettings {
  readonly treePaths: readonly string[];
  readonly leaves: readonly string[];
  readonly plugins: readonly string[];
  /** The tree to run at start-up, or an empty string. */
  readonly autostart: string;
  readonly tickRateHz: number;
  readonly onNewGoal: 'preempt' | 'reject' | 'update';
  /** 0 disables the viewer. */
  readonly viewerPort: number;
  readonly recordDirectory: string;
  readonly checkpointDirectory: string;
  readonly isDebuggerEnabled: boolean;
  /** 0 disables Groot2's protocol. */
  readonly groot2Port: number;
  readonly groot2Address: string;
  readonly isLifecycleNode: boolean;
  readonly shouldAutostartNode: boolean;
  /** 0 disables the bond. */
  readonly bondHeartbeatPeriodSeconds: number;
}

const timeoutType = createNumberType(
  'double',
  'seconds greater than 0',
  (value) => value > 0 && Number.isFinite(value),
);
const toleranceType = createNumberType('double', 'seconds, 0 or more', (value) => value >= 0);
const rateType = createNumberType('double', 'a rate above 0 and up to 1000 Hz', (value) => value > 0 && value <= 1000);
export const portNumberType = createNumberType(
  'int',
  'a port from 0 to 65535',
  (value) => Number.isInteger(value) && value >= 0 && value < 65536,
);

/** Accepts a list, or a comma-separated string, because a launch argument is always a string. */
const pathListType: ValueType<string[]> = {
  name: 'list of string',
  convert: (value) =>
    (isList(value) ? Array.from(value, stringType.convert) : stringType.convert(value).split(','))
      .map((path) => path.trim())
      .filter(Boolean),
};

const treeNameType: ValueType<string> = {
  name: 'string',
  convert(value) {
    if (value === true) throw new Error("expected a tree's ID or file name, found true");
    return value === false ? '' : stringType.convert(value).trim();
  },
};

const addressType: ValueType<string> = {
  name: 'string',
  convert(value) {
    if (typeof value === 'string' && isIPv4(value)) return value;
    throw new Error(`expected an IPv4 address such as 127.0.0.1 or 0.0.0.0, found ${formatValue(value)}`);
  },
};

/** Declares the node's parameters and returns their current values. Throws one error that lists every invalid parameter. */
export function readParameters(transport: Transport): ExecutorParameters {
  const errorMessages: string[] = [];
  function readValue<Value extends ParameterValue>(definition: ParameterDefinition<Value>): Value {
    try {
      return transport.parameters.declareParameter(definition).value;
    } catch (error) {
      errorMessages.push(getErrorMessage(error));
      return definition.defaultValue;
    }
  }
  const parameters: ExecutorParameters = {
    treePaths: readValue({
      name: 'tree_paths',
      type: pathListType,
      defaultValue: [],
      description: 'The directories and files of the tree library.',
    }),
    leaves: readValue({
      name: 'leaves',
      type: pathListType,
      defaultValue: [],
      description: 'Leaves files for all trees.',
    }),
    plugins: readValue({
      name: 'plugins',
      type: pathListType,
      defaultValue: [],
      description: 'Modules that register nodes.',
    }),
    autostart: readValue({
      name: 'autostart',
      type: treeNameType,
      defaultValue: '',
      description: 'The tree to run at start-up.',
    }),
    tickRateHz: readValue({
      name: 'tick_rate',
      type: rateType,
      defaultValue: DEFAULT_TICK_RATE_HZ,
      description: 'The rate of the tick timer in Hz. Events cause additional ticks.',
      isDynamic: true,
    }),
    onNewGoal: readValue({
      name: 'on_new_goal',
      type: createEnumType('preempt', 'reject', 'update'),
      defaultValue: 'preempt',
      description: 'The policy for a goal that arrives during a run: preempt, reject or update.',
      isDynamic: true,
    }),
    serverTimeoutSeconds: readValue({
      name: 'server_timeout',
      type: timeoutType,
      defaultValue: DEFAULT_SETTINGS.serverTimeoutSeconds,
      description: 'The timeout in seconds for discovering a server, and for its response.',
      isDynamic: true,
    }),
    cancelTimeoutSeconds: readValue({
      name: 'cancel_timeout',
      type: timeoutType,
      defaultValue: DEFAULT_SETTINGS.cancelTimeoutSeconds,
      description: 'The timeout in seconds for a halted goal to stop.',
      isDynamic: true,
    }),
    globalFrame: readValue({
      name: 'global_frame',
      type: stringType,
      defaultValue: DEFAULT_SETTINGS.globalFrame,
      description: 'The default frame_id of poses.',
      isDynamic: true,
    }),
    robotBaseFrame: readValue({
      name: 'robot_base_frame',
      type: stringType,
      defaultValue: DEFAULT_SETTINGS.robotBaseFrame,
      description: "The robot's base frame.",
      isDynamic: true,
    }),
    odomTopic: readValue({
      name: 'odom_topic',
      type: stringType,
      defaultValue: DEFAULT_SETTINGS.odomTopic,
      description: "The topic of the robot's odometry. A change applies from the next run.",
      isDynamic: true,
    }),
    transformToleranceSeconds: readValue({
      name: 'transform_tolerance',
      type: toleranceType,
      defaultValue: DEFAULT_SETTINGS.transformToleranceSeconds,
      description: 'The timeout in seconds for a transform.',
      isDynamic: true,
    }),
    transformMaxAgeSeconds: readValue({
      name: 'transform_max_age',
      type: toleranceType,
      defaultValue: DEFAULT_SETTINGS.transformMaxAgeSeconds,
      description: 'The age in seconds at which a transform that is not static is stale.',
      isDynamic: true,
    }),
    viewerPort: readValue({
      name: 'viewer_port',
      type: portNumberType,
      defaultValue: 0,
      description: "The viewer's port on loopback; 0 disables the viewer.",
    }),
    recordDirectory: readValue({
      name: 'record_dir',
      type: stringType,
      defaultValue: '',
      description: 'The output directory for the recording of each run.',
    }),
    checkpointDirectory: readValue({
      name: 'checkpoint_dir',
      type: stringType,
      defaultValue: '',
      description: 'The directory in which serve saves the progress of each run, and from which it restores that run.',
    }),
    isDebuggerEnabled: readValue({
      name: 'enable_debugger',
      type: booleanType,
      defaultValue: false,
      description: 'Whether the viewer can control runs, with the token in its printed address.',
    }),
    groot2Port: readValue({
      name: 'groot2_port',
      type: portNumberType,
      defaultValue: 0,
      description: "The first of the two ports of Groot2's protocol; 0 disables it.",
    }),
    groot2Address: readValue({
      name: 'groot2_address',
      type: addressType,
      defaultValue: '127.0.0.1',
      description: "The address on which Groot2's protocol listens. The protocol has no authentication.",
    }),
    isLifecycleNode: readValue({
      name: 'lifecycle',
      type: booleanType,
      defaultValue: false,
      description: 'Whether the node is a lifecycle node, which accepts goals only while it is active.',
    }),
    shouldAutostartNode: readValue({
      name: 'autostart_node',
      type: booleanType,
      defaultValue: false,
      description: 'Whether a lifecycle node configures and activates itself.',
    }),
    bondHeartbeatPeriodSeconds: readValue({
      name: 'bond_heartbeat_period',
      type: toleranceType,
      defaultValue: 0.1,
      description: "The period in seconds of a lifecycle node's heartbeat to Nav2's lifecycle manager; 0 disables it.",
    }),
    useSimTime: readValue(USE_SIM_TIME),
  };
  if (errorMessages.length > 0) throw new Error(errorMessages.join('\n'));
  return parameters;
}
