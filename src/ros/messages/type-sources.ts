import type { MessageDefinition } from '@foxglove/message-definition';
import { parse } from '@foxglove/rosmsg';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { getErrorMessage } from '../../util/errors.ts';
import { PACKAGE_ROOT } from '../../util/package-paths.ts';
import { parseIdl } from './idl-parser.ts';
import { MESSAGE_SUFFIXES, type InterfaceKind, type TypeSource } from './type-catalog.ts';

/** Interfaces of the base ROS packages, which the common message definitions lack. */
const BASE_INTERFACES = {
  'action_msgs/srv/CancelGoal': 'GoalInfo goal_info\n---\nint8 return_code\nGoalInfo[] goals_canceling',
  'bond/msg/Status':
    'std_msgs/Header header\nstring id\nstring instance_id\nbool active\nfloat32 heartbeat_timeout\nfloat32 heartbeat_period',
  'lifecycle_msgs/srv/ChangeState': 'Transition transition\n---\nbool success',
  'lifecycle_msgs/srv/GetAvailableStates': '---\nState[] available_states',
  'lifecycle_msgs/srv/GetAvailableTransitions': '---\nTransitionDescription[] available_transitions',
  'lifecycle_msgs/srv/GetState': '---\nState current_state',
  'rcl_interfaces/srv/DescribeParameters': 'string[] names\n---\nParameterDescriptor[] descriptors',
  'rcl_interfaces/srv/GetParameters': 'string[] names\n---\nParameterValue[] values',
  'rcl_interfaces/srv/GetParameterTypes': 'string[] names\n---\nuint8[] types',
  'rcl_interfaces/srv/ListParameters': 'string[] prefixes\nuint64 depth\n---\nListParametersResult result',
  'rcl_interfaces/srv/SetParameters': 'Parameter[] parameters\n---\nSetParametersResult[] results',
  'rcl_interfaces/srv/SetParametersAtomically': 'Parameter[] parameters\n---\nSetParametersResult result',
  'std_srvs/srv/Empty': '---',
  'std_srvs/srv/SetBool': 'bool data\n---\nbool success\nstring message',
  'std_srvs/srv/Trigger': '---\nbool success\nstring message',
  'example_interfaces/srv/AddTwoInts': 'int64 a\nint64 b\n---\nint64 sum',
  'example_interfaces/action/Fibonacci': 'int32 order\n---\nint32[] sequence\n---\nint32[] sequence',
};

/** Parses the text of a .msg, .srv or .action file. */
export function parseInterface(text: string): ReturnType<TypeSource> {
  return text
    .split(/^\s*---.*$/m)
    .map((section) => parse(section, { ros2: true, skipTypeFixup: true })[0]?.definitions ?? []);
}

/** @param texts the contents of .msg, .srv and .action files, by fully qualified type name */
export function createTextTypeSource(texts: Readonly<Record<string, string>>): TypeSource {
  return (name) => (Object.hasOwn(texts, name) ? parseInterface(texts[name] ?? '') : undefined);
}

/** Reads the interface `kind/typeName` from an .idl file. */
export function readIdlFile(file: string, kind: InterfaceKind, typeName: string): ReturnType<TypeSource> {
  try {
    const membersByStruct = parseIdl(readFileSync(file, 'utf8'));
    return MESSAGE_SUFFIXES[kind].map((suffix) => {
      const members = membersByStruct.get(typeName + suffix);
      if (!members) throw new Error(`the struct ${typeName}${suffix} is missing`);
      return members;
    });
  } catch (error) {
    throw new Error(`cannot read ${file}: ${getErrorMessage(error)}`, { cause: error });
  }
}

/**
 * rosidl installs an .idl file as `kind/Name.idl` for every interface. That is the fallback for one that was written in
 * IDL, and for one whose source file is in a subdirectory, which is installed under the subdirectory's name.
 */
function createFileTypeSource(findPackageDirectory: (packageName: string) => string | undefined): TypeSource {
  return (name) => {
    const [packageName, kind, typeName] = name.split('/') as [string, InterfaceKind, string];
    const directory = findPackageDirectory(packageName);
    if (!directory) return undefined;
    const stem = join(directory, kind, typeName);
    if (existsSync(`${stem}.${kind}`)) return parseInterface(readFileSync(`${stem}.${kind}`, 'utf8'));
    return existsSync(`${stem}.idl`) ? readIdlFile(`${stem}.idl`, kind, typeName) : undefined;
  };
}

/** The share directory of an installed ROS package. */
export function findPackageShare(name: string, prefixPath = process.env.AMENT_PREFIX_PATH ?? ''): string | undefined {
  const prefixes = prefixPath.split(delimiter).filter(Boolean);
  const prefix = prefixes.find((candidate) =>
    existsSync(join(candidate, 'share/ament_index/resource_index/packages', name)),
  );
  return prefix && join(prefix, 'share', name);
}

/** The interfaces of the sourced ROS installation and its overlays. */
export const findInstalledType: TypeSource = createFileTypeSource((packageName) => findPackageShare(packageName));

const require = createRequire(import.meta.url);

const findCommonMessage: TypeSource = (name) => {
  if (!name.includes('/msg/')) return undefined;
  // Loaded lazily: the module is 370 kB, and most commands do not use it.
  const { ros2jazzy } = require('@foxglove/rosmsg-msgs-common') as { ros2jazzy: Record<string, MessageDefinition> };
  const definition = ros2jazzy[name.replace('/msg/', '/')];
  return definition && [definition.definitions];
};

/** The types that are available without ROS: this package's interfaces, and those of Jazzy's base packages. */
export const bundledTypeSources: readonly TypeSource[] = [
  createFileTypeSource((packageName) => (packageName === 'bt_executor' ? PACKAGE_ROOT : undefined)),
  createTextTypeSource(BASE_INTERFACES),
  findCommonMessage,
];
