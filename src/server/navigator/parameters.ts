import { booleanType, createListType, createNumberType, stringType, type ValueType } from '../../core/value-types.ts';
import { join } from 'node:path';
import { nonNegativeNumberType, positiveNumberType } from '../../nav2/nodes/ports.ts';
import { isReleaseAtLeast } from '../../nav2/release.ts';
import { DEFAULT_SETTINGS } from '../../ros/client/settings.ts';
import { findPackageShare } from '../../ros/messages/type-sources.ts';
import type { ParameterValue } from '../../ros/transport/parameters.ts';
import type { Transport } from '../../ros/transport/transport.ts';
import { portNumberType } from '../../runtime/parameters.ts';
import { NAVIGATE_TO_POSE, NAVIGATION_ACTIONS, type NavigationAction } from './actions.ts';

/** The settings of one action. The names that end in `Key` are keys of the root blackboard. */
export interface ActionSettings {
  readonly action: NavigationAction;
  /** A file or a tree ID. It is empty if the parameter is unset and nav2_bt_navigator is not installed. */
  readonly defaultTree: string;
  readonly targetKey: string;
  readonly pathKey: string;
  readonly trackingFeedbackKey: string;
  readonly waypointStatusesKey: string;
  readonly errorCodeKeys: readonly string[];
  readonly searchWindowMetres: number;
  readonly maxTransformAgeSeconds: number;
  readonly isGrootEnabled: boolean;
  readonly grootPort: number;
}

export interface NavigatorSettings {
  /** The C++ class of each entry of `navigators`, by entry. */
  readonly navigatorClasses: ReadonlyMap<string, string>;
  readonly actions: readonly ActionSettings[];
  readonly pluginLibraryNames: readonly string[];
  readonly searchDirectories: readonly string[];
  readonly allowsNavigatorPreemption: boolean;
  readonly logsIdleTransitions: boolean;
  readonly speedWindowMs: number;
  readonly serverDiscoveryTimeoutMs: number;
}

const ERROR_CODE_PREFIXES = (
  'assisted_teleop backup compute_path dock_robot drive_on_heading follow_object follow_path nav_thru_poses ' +
  'nav_to_pose spin undock_robot wait'
).split(' ');

const textListType = createListType(stringType);
const durationMsType = createNumberType('int', 'milliseconds, 0 or more', (value) => value >= 0);
const periodMsType = createNumberType('int', 'milliseconds, 1 or more', (value) => value >= 1 && value < Infinity);

/** Nav2's parameters that have no equivalent here. They are declared so that they are not reported as unknown. */
const IGNORED_PARAMETERS: readonly (readonly [string, ValueType<ParameterValue>, ParameterValue])[] = [
  ['action_server_result_timeout', nonNegativeNumberType, 900],
  ['always_reload_bt_xml', booleanType, false],
  ['navigator_preemption_timeout', durationMsType, 500],
  ['introspection_mode', stringType, 'disabled'],
  ['service_introspection_mode', stringType, 'disabled'],
];

function createParameterReader({ parameters }: Transport, isDynamic: boolean) {
  const suffix = isDynamic ? ' A change applies at the next configure transition.' : '';
  return <Value extends ParameterValue>(
    name: string,
    type: ValueType<Value>,
    defaultValue: NoInfer<Value>,
    description: string,
  ): Value =>
    parameters.declareParameter({ name, type, defaultValue, description: description + suffix, isDynamic }).value;
}

function readErrorCodeKeys(transport: Transport): string[] {
  const readValue = createParameterReader(transport, true);
  const hasPrefixes = isReleaseAtLeast(transport.types, 'kilted');
  const defaultKeys = hasPrefixes ? [] : ['follow_path_error_code', 'compute_path_error_code'];
  const keys = readValue('error_code_names', textListType, defaultKeys, 'The blackboard keys of error codes.');
  const prefixes = readValue(
    'error_code_name_prefixes',
    textListType,
    hasPrefixes ? ERROR_CODE_PREFIXES : [],
    'The blackboard keys of error codes, without "_error_code".',
  );
  return [...keys, ...prefixes.map((prefix) => `${prefix}_error_code`)];
}

function readActionSettings(transport: Transport, action: NavigationAction, treeDirectory?: string): ActionSettings {
  const readValue = createParameterReader(transport, true);
  const { name } = action;
  const readKey = (parameterName: string, defaultKey: string): string =>
    readValue(parameterName, stringType, defaultKey, 'A blackboard key.');
  const readActionKey = (key: string): string => readKey(`${name}.${key}_blackboard_id`, key);
  /** Until Kilted, the parameter has no prefix. */
  const readSharedKey = (key: string): string => {
    const [actionKey, sharedKey] = [readActionKey(key), readKey(`${key}_blackboard_id`, key)];
    return actionKey === key ? sharedKey : actionKey;
  };
  const defaultFile = treeDirectory ? join(treeDirectory, `${name}_w_replanning_and_recovery.xml`) : '';
  return {
    action,
    defaultTree:
      readValue(action.treeParameterName, stringType, defaultFile, `The default tree of ${name}.`) || defaultFile,
    targetKey: readSharedKey(action.defaultTargetKey),
    pathKey: readSharedKey('path'),
    trackingFeedbackKey: readActionKey('tracking_feedback'),
    waypointStatusesKey: readActionKey('waypoint_statuses'),
    errorCodeKeys: readErrorCodeKeys(transport),
    searchWindowMetres: readValue(
      `${name}.search_window`,
      positiveNumberType,
      2,
      'The length in metres of the path section that is searched for the pose closest to the robot.',
    ),
    maxTransformAgeSeconds: createParameterReader(transport, false)(
      `${name}.transform_staleness_threshold`,
      nonNegativeNumberType,
      0,
      'If it is not 0, the default of transform_max_age.',
    ),
    isGrootEnabled: readValue(
      `${name}.enable_groot_monitoring`,
      booleanType,
      false,
      "Whether to serve Groot2's protocol.",
    ),
    grootPort: readValue(
      `${name}.groot_server_port`,
      portNumberType,
      action === NAVIGATE_TO_POSE ? 1667 : 1669,
      "The first of the two ports of Groot2's protocol.",
    ),
  };
}

/** Declares the parameters of Nav2's bt_navigator, and returns their current values. Throws if one is invalid. */
export function readNavigatorSettings(transport: Transport): NavigatorSettings {
  const readValue = createParameterReader(transport, true);
  const shareDirectory = findPackageShare('nav2_bt_navigator');
  const treeDirectory = shareDirectory && join(shareDirectory, 'behavior_trees');
  const readClassName = (id: string): string => {
    const defaultClassName = NAVIGATION_ACTIONS.find(({ name }) => name === id)?.className ?? '';
    return readValue(`${id}.plugin`, stringType, defaultClassName, 'The class of a navigator.');
  };
  const actionNames = NAVIGATION_ACTIONS.map(({ name }) => name);
  // A parameters file may have the section of an action that `navigators` omits.
  actionNames.forEach(readClassName);
  const navigatorIds = readValue('navigators', textListType, actionNames, 'The navigators to start.');
  return {
    navigatorClasses: new Map(navigatorIds.map((id) => [id, readClassName(id)])),
    actions: NAVIGATION_ACTIONS.map((action) => readActionSettings(transport, action, treeDirectory)),
    pluginLibraryNames: readValue('plugin_lib_names', textListType, [], 'C++ libraries of nodes. None is loaded.'),
    searchDirectories: readValue(
      'bt_search_directories',
      textListType,
      treeDirectory ? [treeDirectory] : [],
      'The directories that are searched for tree IDs.',
    ),
    allowsNavigatorPreemption: readValue(
      'allow_navigator_preemption',
      booleanType,
      false,
      'Whether a goal preempts a goal of the other action.',
    ),
    logsIdleTransitions: readValue(
      'bt_log_idle_transitions',
      booleanType,
      true,
      'Whether behavior_tree_log has the transitions to IDLE.',
    ),
    speedWindowMs:
      1000 * readValue('filter_duration', nonNegativeNumberType, 0.3, 'The averaging window of the speed in seconds.'),
    serverDiscoveryTimeoutMs: readValue(
      'wait_for_service_timeout',
      durationMsType,
      1000,
      "The time in milliseconds for which activation waits for the default trees' servers.",
    ),
  };
}

/** Declares Nav2's parameters, and derives defaults of the executor's. Call it before those are declared. */
export function declareNavigatorParameters(transport: Transport): void {
  const { parameters } = transport;
  const readValue = createParameterReader(transport, false);
  for (const [name, type, defaultValue] of IGNORED_PARAMETERS) readValue(name, type, defaultValue, 'Has no effect.');
  parameters.setDefaultValue('lifecycle', true);
  const loopDurationMs = readValue(
    'bt_loop_duration',
    periodMsType,
    10,
    'The period of ticks and feedback in milliseconds.',
  );
  parameters.setDefaultValue('tick_rate', 1000 / loopDurationMs);
  // Nav2's timeouts are short because they block its tick. A busy server exceeds them, so they only extend the executor's.
  for (const [name, defaultMs, minSeconds] of [
    ['server_timeout', 20, DEFAULT_SETTINGS.serverTimeoutSeconds],
    ['cancel_timeout', 50, DEFAULT_SETTINGS.cancelTimeoutSeconds],
  ] as const) {
    const description = `In milliseconds. If it exceeds ${minSeconds} s, it is the default of ${name}.`;
    const timeoutMs = readValue(`default_${name}`, durationMsType, defaultMs, description);
    parameters.setDefaultValue(name, Math.max(timeoutMs / 1000, minSeconds));
  }
  const { actions } = readNavigatorSettings(transport);
  const maxAgesSeconds = actions.map(({ maxTransformAgeSeconds }) => maxTransformAgeSeconds).filter(Boolean);
  if (maxAgesSeconds.length > 0) parameters.setDefaultValue('transform_max_age', Math.min(...maxAgesSeconds));
}
