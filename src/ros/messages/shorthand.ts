import { createNumberType, numberType } from '../../core/value-types.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import { formatValue, isMap } from '../../util/values.ts';
import { yawToQuaternion } from './geometry.ts';
import { toStamp } from './time.ts';

export interface ShorthandContext {
  /** The frame of a shorthand pose that has no `frame` key. */
  readonly defaultFrame: string;
  /** The time in milliseconds, for `stamp: now` and `header: auto`. */
  now(): number;
}

/** Expands the shorthand of a message to its fields, and returns any other value unchanged. */
type ShorthandExpander = (value: unknown, context: ShorthandContext) => unknown;

const POSE_STAMPED = 'geometry_msgs/msg/PoseStamped';
const POSE_KEYS = ['x', 'y', 'z', 'yaw', 'frame'];
/** Nav2 formats a pose as `stamp;frame;x;y;z;qx;qy;qz;qw`, with the stamp in nanoseconds. */
const NAV2_POSE_TOKEN_COUNT = 9;
const NANOSECONDS_PER_SECOND = 1_000_000_000n;
const coordinateType = createNumberType('double', 'a finite number', Number.isFinite);

function splitTokens(text: string): string[] {
  return text
    .replace(/;\s*$/, '')
    .split(';')
    .map((token) => token.trim());
}

function createInvalidPoseError(value: unknown): Error {
  const text = typeof value === 'string' ? value : '';
  const isList = Array.isArray(value) || /\d[;,\s]/.test(text);
  const cause = isList ? ': a list of numbers without field names is ambiguous' : '';
  const isKey = /^[A-Za-z_]\w{0,79}$/.test(text);
  const instruction = isKey ? `To read a blackboard entry in a port, write {${text}}. Otherwise write` : 'Write';
  return new Error(
    `${formatValue(value)} is not a pose${cause}. ` +
      `${instruction} {x: 1, y: 2, yaw: 1.57, frame: map}, or Nav2's "stamp;frame;x;y;z;qx;qy;qz;qw"`,
  );
}

function isShorthandPose(value: unknown): value is Record<string, unknown> {
  return isMap(value) && ('x' in value || 'y' in value || 'yaw' in value);
}

function expandPlanarPose(value: Record<string, unknown>): unknown {
  const unknownKey = Object.keys(value).find((key) => !POSE_KEYS.includes(key));
  if (unknownKey)
    throw new Error(
      `a shorthand pose has the keys x, y, z, yaw and frame, not "${unknownKey}".${formatSuggestion(unknownKey, POSE_KEYS)}`,
    );
  if (!('x' in value && 'y' in value)) throw new Error('a shorthand pose requires both x and y');
  const [x, y, z, yaw = 0] = [value.x, value.y, value.z, value.yaw].map((coordinate) =>
    coordinate === undefined ? 0 : coordinateType.convert(coordinate),
  );
  return { position: { x, y, z }, orientation: yawToQuaternion(yaw) };
}

/** @param sourceText the text that contains the tokens, for the error message */
function parseNav2Header([stamp = '', frameId]: readonly string[], sourceText: string): unknown {
  if (!/^\d{1,19}$/.test(stamp)) throw createInvalidPoseError(sourceText);
  const stampNs = BigInt(stamp);
  return {
    stamp: { sec: stampNs / NANOSECONDS_PER_SECOND, nanosec: stampNs % NANOSECONDS_PER_SECOND },
    frame_id: frameId,
  };
}

function parseNav2Poses(sourceText: string, tokens: readonly string[] = splitTokens(sourceText)): unknown[] {
  if (tokens.length % NAV2_POSE_TOKEN_COUNT !== 0) throw createInvalidPoseError(sourceText);
  return Array.from({ length: tokens.length / NAV2_POSE_TOKEN_COUNT }, (_, index) => {
    const poseTokens = tokens.slice(index * NAV2_POSE_TOKEN_COUNT, (index + 1) * NAV2_POSE_TOKEN_COUNT);
    const [, frameId = '', x, y, z, qx, qy, qz, qw] = poseTokens;
    if (/^[-+.\d]+$/.test(frameId)) throw createInvalidPoseError(sourceText);
    return {
      header: parseNav2Header(poseTokens, sourceText),
      pose: { position: { x, y, z }, orientation: { x: qx, y: qy, z: qz, w: qw } },
    };
  });
}

const expandPoseStamped: ShorthandExpander = (value, context) => {
  if (isShorthandPose(value))
    return { header: { frame_id: value.frame ?? context.defaultFrame }, pose: expandPlanarPose(value) };
  if (isMap(value)) return value;
  const poses = typeof value === 'string' ? parseNav2Poses(value) : [];
  if (poses.length !== 1) throw createInvalidPoseError(value);
  return poses[0];
};

const expandPose: ShorthandExpander = (value) => {
  if (!isMap(value)) throw createInvalidPoseError(value);
  if (!isShorthandPose(value)) return value;
  if ('frame' in value) throw new Error('geometry_msgs/msg/Pose has no header, so the key "frame" is not allowed');
  return expandPlanarPose(value);
};

const expandPath: ShorthandExpander = (value) => {
  if (typeof value !== 'string') return value;
  const tokens = splitTokens(value);
  return { header: parseNav2Header(tokens, value), poses: parseNav2Poses(value, tokens.slice(2)) };
};

/** Nav2's text format for `nav_msgs/msg/Goals` is a header and then the poses. Without the header it is a list. */
function expandGoals(value: unknown): unknown {
  if (typeof value !== 'string') return isMap(value) ? value : { goals: value };
  const tokens = splitTokens(value);
  if (tokens.length % NAV2_POSE_TOKEN_COUNT === 0) return { goals: parseNav2Poses(value, tokens) };
  return { header: parseNav2Header(tokens, value), goals: parseNav2Poses(value, tokens.slice(2)) };
}

function createTupleExpander(...fieldNames: string[]): ShorthandExpander {
  return (value) => {
    const tokens = typeof value === 'string' ? splitTokens(value) : [];
    if (tokens.length !== fieldNames.length) return value;
    return Object.fromEntries(fieldNames.map((name, index) => [name, tokens[index]]));
  };
}

const EXPANDERS: ReadonlyMap<string, ShorthandExpander> = new Map<string, ShorthandExpander>([
  [POSE_STAMPED, expandPoseStamped],
  ['geometry_msgs/msg/Pose', expandPose],
  ['geometry_msgs/msg/Point', createTupleExpander('x', 'y', 'z')],
  ['geometry_msgs/msg/Quaternion', createTupleExpander('x', 'y', 'z', 'w')],
  ['nav_msgs/msg/Path', expandPath],
  ['nav_msgs/msg/Goals', expandGoals],
  ['std_msgs/msg/Header', (value) => (value === 'auto' ? { stamp: 'now' } : value)],
  ['builtin_interfaces/msg/Time', (value, context) => (value === 'now' ? toStamp(context.now()) : value)],
  [
    'builtin_interfaces/msg/Duration',
    (value) => (typeof value === 'object' ? value : toStamp(numberType.convert(value) * 1000)),
  ],
]);

export function findShorthandExpander(typeName: string): ShorthandExpander | undefined {
  return EXPANDERS.get(typeName);
}

/** Converts Nav2's text format or a `nav_msgs/msg/Goals` to a list of poses, and returns any other value unchanged. */
export function expandListShorthand(itemTypeName: string, value: unknown): unknown {
  if (itemTypeName !== POSE_STAMPED) return value;
  const expandedValue = expandGoals(value);
  return isMap(expandedValue) && 'goals' in expandedValue ? expandedValue.goals : value;
}
