import { isDeepStrictEqual } from 'node:util';
import type { FailureReason } from '../core/failure.ts';
import type { Header, PoseStamped } from '../ros/messages/geometry.ts';
import type { Message, MessageType } from '../ros/messages/message-type.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import { formatValue, isList } from '../util/values.ts';

/** Nav2's releases, oldest first. `rolling` is its main branch. */
export const NAV2_RELEASES = ['humble', 'jazzy', 'kilted', 'lyrical', 'rolling'] as const;
export type Nav2Release = (typeof NAV2_RELEASES)[number];

/** For each release, an action and a constant of its result that the previous release lacks. */
const RELEASE_MARKERS: readonly (readonly [Nav2Release, actionName: string, constantName: string])[] = [
  ['jazzy', 'FollowPath', 'NONE'],
  ['kilted', 'NavigateToPose', 'FAILED_TO_LOAD_BEHAVIOR_TREE'],
  ['lyrical', 'FollowPath', 'GOAL_REJECTED'],
  ['rolling', 'AssistedTeleop', 'TELEOP_INPUT_TIMEOUT'],
];

export const GOALS_TYPE_NAME = 'nav_msgs/msg/Goals';

/** A list of poses in a message: a plain list until Jazzy, and a `nav_msgs/msg/Goals` since Kilted. */
export type PoseListField =
  readonly PoseStamped[] | { readonly header?: Header; readonly goals: readonly PoseStamped[] };

/** Identifies the release of nav2_msgs from its definitions. The bundled definitions are identified as Jazzy. */
export function detectNav2Release(types: TypeCatalog): Nav2Release {
  let release: Nav2Release = 'humble';
  for (const [nextRelease, actionName, constantName] of RELEASE_MARKERS) {
    if (!types.getActionType(`nav2_msgs/action/${actionName}`).result.constants.has(constantName)) break;
    release = nextRelease;
  }
  return release;
}

/** Whether the release of nav2_msgs is `release` or a later one. */
export function isReleaseAtLeast(types: TypeCatalog, release: Nav2Release): boolean {
  return NAV2_RELEASES.indexOf(detectNav2Release(types)) >= NAV2_RELEASES.indexOf(release);
}

export function hasField(type: MessageType, fieldName: string): boolean {
  return type.fields.some(({ name }) => name === fieldName);
}

/** Returns the poses of a decoded field of any release. */
export function fromPoseListField(value: PoseListField): readonly PoseStamped[] {
  return 'goals' in value ? value.goals : value;
}

/** Returns `poses` in the form that the installed release uses in its messages and on its blackboard. */
export function toPoseListField(types: TypeCatalog, poses: readonly PoseStamped[]): PoseListField {
  const { goal } = types.getActionType('nav2_msgs/action/NavigateThroughPoses');
  return adaptMessage(goal, { poses }).poses as PoseListField;
}

/**
 * Adapts a message that has the fields of all releases to `type`. It omits the top-level fields that `type` lacks, and
 * wraps a list of poses whose field is a `nav_msgs/msg/Goals`.
 */
export function adaptMessage(type: MessageType, fields: Message): Message {
  const message: Message = {};
  for (const { name, type: typeName } of type.fields) {
    const value = fields[name];
    if (value === undefined) continue;
    const isGoalList = typeName === GOALS_TYPE_NAME && isList(value);
    message[name] = isGoalList ? { header: (value[0] as PoseStamped | undefined)?.header, goals: value } : value;
  }
  return message;
}

/** The request fields that older releases lack, each with the value that matches the behaviour of those releases. */
const NEUTRAL_FIELD_VALUES: Message = {
  disable_collision_checks: false,
  viapoints: [],
  plugins: [],
  max_cost: 254,
  consider_unknown_as_obstacle: false,
  layer_name: '',
  footprint: '',
  stop_at_first_collision: true,
  max_lookahead_distance: -1,
  footprint_fill: false,
};

/** Like `adaptMessage`, but throws instead of omitting a field whose value would have changed the server's behaviour. */
export function adaptRequest(type: MessageType, fields: Message): Message {
  for (const [name, value] of Object.entries(fields)) {
    const neutralValue = NEUTRAL_FIELD_VALUES[name];
    if (value === undefined || neutralValue === undefined || hasField(type, name)) continue;
    if (!isDeepStrictEqual(value, neutralValue))
      throw new Error(
        `the installed ${type.name} has no field "${name}", so it cannot be ${formatValue(value)}. ` +
          'Omit the port, or use a later release of Nav2',
      );
  }
  return adaptMessage(type, fields);
}

/**
 * Returns the error code that the installed release reports for a goal that has no result, or undefined if it
 * retains the previous code.
 */
export function findClientErrorCode(
  types: TypeCatalog,
  { constants }: MessageType,
  reason: FailureReason,
): number | undefined {
  const getCode = (name: string) => constants.get(name) as number | undefined;
  if (reason === 'rejected') return getCode('GOAL_REJECTED');
  if (reason === 'invalid message') return getCode('SEND_GOAL_FAILURE');
  if (!isReleaseAtLeast(types, 'kilted')) return undefined;
  return getCode('CONTROLLER_TIMED_OUT') ?? getCode('TIMEOUT') ?? getCode('UNKNOWN');
}

/** An item of FollowWaypoints' `missed_waypoints`: in Humble, in Jazzy, and since Kilted. */
export type MissedWaypoint = number | (({ index: number } | { waypoint_index: number }) & { error_code: number });

export function readMissedWaypoint(waypoint: MissedWaypoint): { index: number; errorCode: number } {
  if (typeof waypoint === 'number') return { index: waypoint, errorCode: 0 };
  return { index: 'index' in waypoint ? waypoint.index : waypoint.waypoint_index, errorCode: waypoint.error_code };
}

/** Creates an item of `missed_waypoints` for FollowWaypoints' `resultType`. */
export function createMissedWaypoint(resultType: MessageType, index: number, pose: PoseStamped): unknown {
  const itemType = resultType.fields.find(({ name }) => name === 'missed_waypoints')?.message;
  if (!itemType) return index;
  const statusFields = { waypoint_status: 'FAILED', waypoint_index: index, waypoint_pose: pose };
  return adaptMessage(itemType, {
    index,
    goal: pose,
    ...statusFields,
    error_code: resultType.constants.get('UNKNOWN'),
  });
}
