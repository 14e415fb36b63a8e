import type { Blackboard } from '../../core/blackboard.ts';
import type { TreeListener } from '../../core/events.ts';
import { EMPTY_PATH } from '../../nav2/nodes/ports.ts';
import { hasField } from '../../nav2/release.ts';
import type { FailureEntry } from '../../reporting/failure-report.ts';
import type { Path, PoseStamped } from '../../ros/messages/geometry.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import type { TypeCatalog } from '../../ros/messages/type-catalog.ts';
import type { BlackboardValues } from '../../runtime/payload-writer.ts';
import { isList, isMap } from '../../util/values.ts';
import type { ActionSettings } from './parameters.ts';
import { PathProgress } from './path-progress.ts';

/** The constants of `nav2_msgs/msg/WaypointStatus`. */
const WAYPOINT_STATUS = { pending: 0, completed: 1, failed: 3 } as const;

/** Returns the entries that every goal writes, including one that takes over a running tree. */
export function createGoalEntries(
  settings: ActionSettings,
  poses: readonly PoseStamped[],
  types: TypeCatalog,
): BlackboardValues {
  const entries: Message = { [settings.targetKey]: settings.action.createTarget(poses, types), number_recoveries: 0 };
  for (const key of settings.errorCodeKeys) {
    entries[key] = 0;
    if (key.endsWith('_code')) entries[key.replace(/code$/, 'msg')] = '';
  }
  if (hasField(types.getActionType(settings.action.typeName).result, 'waypoint_statuses'))
    entries[settings.waypointStatusesKey] = poses.map((pose, index) => ({
      waypoint_status: WAYPOINT_STATUS.pending,
      waypoint_index: index,
      waypoint_pose: pose,
      error_code: 0,
      error_msg: '',
    }));
  return entries;
}

/** Returns the other entries of a new run. As in Nav2, it inherits those of the action's previous run. */
export function createInitialEntries(
  settings: ActionSettings,
  previousBlackboard: Blackboard | undefined,
): BlackboardValues {
  return {
    initial_pose_received: false,
    ...previousBlackboard?.getValues(),
    [settings.pathKey]: EMPTY_PATH,
    [settings.trackingFeedbackKey]: undefined,
  };
}

/**
 * Clears the controller's error code when the planner fails. The controller does not run without a path, so its code
 * would otherwise select recoveries for a planner error that none of them resolves.
 */
export function createStaleErrorListener(blackboard: Blackboard): TreeListener {
  return (event) => {
    const hasPlannerFailed = event.type === 'write' && event.key === 'compute_path_error_code' && Boolean(event.value);
    if (hasPlannerFailed && blackboard.get('follow_path_error_code')) blackboard.set('follow_path_error_code', 0);
  };
}

/** Reads the state of a navigation from the root blackboard of its tree. */
export class NavigationBlackboard {
  private cachedPath: { readonly value: unknown; readonly progress: PathProgress } | undefined;
  private readonly board: Blackboard;
  private readonly settings: ActionSettings;
  private readonly types: TypeCatalog;

  constructor(blackboard: Blackboard, settings: ActionSettings, types: TypeCatalog) {
    this.board = blackboard;
    this.settings = settings;
    this.types = types;
  }

  /** The result is reused until another path is written. A value that is not a path is treated as an empty one. */
  getPathProgress(): PathProgress {
    const value = this.board.get(this.settings.pathKey);
    if (!this.cachedPath || this.cachedPath.value !== value)
      this.cachedPath = { value, progress: new PathProgress(this.toPath(value), this.settings.searchWindowMetres) };
    return this.cachedPath.progress;
  }

  /** Returns the feedback fields that are copied from entries, for all releases and both actions. */
  getFeedbackFields(): Message {
    const { board: blackboard, settings } = this;
    const target = blackboard.get(settings.targetKey);
    const remainingPoses = isMap(target) ? target.goals : target;
    const trackingFeedback = blackboard.get(settings.trackingFeedbackKey) as Message | undefined;
    return {
      number_of_recoveries: toInt16(blackboard.get('number_recoveries')),
      number_of_poses_remaining: toInt16(isList(remainingPoses) && remainingPoses.length),
      position_tracking_error: trackingFeedback?.position_tracking_error,
      heading_tracking_error: trackingFeedback?.heading_tracking_error,
      waypoint_statuses: blackboard.get(settings.waypointStatusesKey),
    };
  }

  /** Returns the waypoint statuses of a result, in which none is pending. */
  getFinalWaypointStatuses(isSuccess: boolean): Message[] {
    const statuses = this.board.get(this.settings.waypointStatusesKey);
    const finalStatus = isSuccess ? WAYPOINT_STATUS.completed : WAYPOINT_STATUS.failed;
    return (Array.isArray(statuses) ? (statuses as Message[]) : []).map((status) =>
      status.waypoint_status === WAYPOINT_STATUS.pending ? { ...status, waypoint_status: finalStatus } : status,
    );
  }

  /** Returns the lowest code under the error code keys. The codes of the failures that ended the run have priority. */
  findErrorCode(failures: readonly FailureEntry[]): number | undefined {
    const codes = this.settings.errorCodeKeys
      .map((key) => Number(this.board.get(key)))
      .filter((code) => Number.isInteger(code) && code > 0 && code < 2 ** 16)
      .sort((left, right) => left - right);
    return (
      codes.find((code) => failures.some((failure) => failure.decisive && failure.error_code === code)) ?? codes[0]
    );
  }

  private toPath(value: unknown): Path {
    try {
      return this.types.getMessageType('nav_msgs/msg/Path').normalize<Path>(value);
    } catch {
      return EMPTY_PATH;
    }
  }
}

/** Saturates, since a tree that retries indefinitely exceeds the range of the field. */
function toInt16(count: unknown): number {
  return Math.min(Math.max(Math.trunc(Number(count)) || 0, 0), 2 ** 15 - 1);
}
