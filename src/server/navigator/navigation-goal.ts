import { Status } from '../../core/status.ts';
import { adaptMessage } from '../../nav2/release.ts';
import type { RosSession } from '../../ros/client/session.ts';
import { getPlanarDistance, type Point2D, type PoseStamped } from '../../ros/messages/geometry.ts';
import type { Message } from '../../ros/messages/message-type.ts';
import { toStamp } from '../../ros/messages/time.ts';
import type { ActionType } from '../../ros/messages/type-catalog.ts';
import type { ServerGoal, TerminalGoalStatus } from '../../ros/transport/transport.ts';
import type { RunResult } from '../../runtime/run-result.ts';
import type { TreeRun } from '../../runtime/tree-run.ts';
import { getErrorMessage } from '../../util/errors.ts';
import { escapeControlCharacters } from '../../util/text.ts';
import { NavigationBlackboard } from './navigation-blackboard.ts';
import type { ActionSettings } from './parameters.ts';
import type { RobotMonitor } from './robot-monitor.ts';

/** At or below these, `estimated_time_remaining` is 0. */
const MIN_SPEED_METRES_PER_SECOND = 0.01;
const MIN_DISTANCE_METRES = 0.1;
const MAX_REPLACED_DESTINATION_COUNT = 100;

/** A constant of the action's result. The code is 0 in a release that lacks it. */
export type ErrorName = 'NONE' | 'UNKNOWN' | 'FAILED_TO_LOAD_BEHAVIOR_TREE' | 'TF_ERROR';

/** An accepted goal of either action: its request, its feedback and its result. */
export class NavigationGoal {
  readonly settings: ActionSettings;
  /** A file or a tree ID. */
  readonly treeName: string;
  /** Aborted by a cancel request. */
  readonly signal: AbortSignal;
  /** In `global_frame` by the time that the goal is submitted. */
  poses: readonly PoseStamped[];
  /** The final positions of the earlier goals of this goal's run. */
  private replacedDestinations: readonly Point2D[] = [];
  private blackboard: NavigationBlackboard | undefined;
  private readonly startTimeMs: number;
  private readonly handle: ServerGoal;
  private readonly type: ActionType;
  private readonly session: RosSession;
  private readonly robot: RobotMonitor;

  constructor(handle: ServerGoal, settings: ActionSettings, session: RosSession, robot: RobotMonitor) {
    this.handle = handle;
    this.settings = settings;
    this.session = session;
    this.robot = robot;
    this.type = session.transport.types.getActionType(settings.action.typeName);
    const request = this.type.goal.decode(handle.goal);
    this.treeName = (request.behavior_tree as string).trim() || settings.defaultTree;
    this.poses = settings.action.getPoses(request);
    this.startTimeMs = session.clock.getElapsedMs();
    const cancellation = new AbortController();
    handle.onCancel(() => cancellation.abort());
    this.signal = cancellation.signal;
  }

  /** The position of the last pose. `poses` must not be empty. */
  get destination(): Point2D {
    return (this.poses.at(-1) as PoseStamped).pose.position;
  }

  /** Publishes feedback at the tick rate of `run`, in place of `replacedGoal`, whose run this goal takes over. */
  attachToRun({ tree, tickScheduler }: TreeRun, replacedGoal?: NavigationGoal): void {
    const { types, log } = this.session.transport;
    const blackboard = new NavigationBlackboard(tree.board, this.settings, types);
    this.blackboard = blackboard;
    this.replacedDestinations = replacedGoal
      ? [...replacedGoal.replacedDestinations, replacedGoal.destination].slice(-MAX_REPLACED_DESTINATION_COUNT)
      : [];
    tickScheduler.onPeriod = () => {
      try {
        this.publishFeedback(blackboard);
      } catch (error) {
        tickScheduler.onPeriod = undefined;
        log.error(`The goal has no more feedback, since a blackboard entry is invalid: ${getErrorMessage(error)}`);
      }
    };
  }

  /** Whether the path ends closer to the destination of a goal that this goal has replaced than to its own. */
  isPathOutdated(): boolean {
    const endPoint = this.replacedDestinations.length > 0 && this.blackboard?.getPathProgress().endPoint;
    if (!endPoint) return false;
    const distance = getPlanarDistance(endPoint, this.destination);
    return this.replacedDestinations.some((destination) => getPlanarDistance(endPoint, destination) < distance);
  }

  /** Ends a goal that has no run. It is canceled if that was requested, and otherwise aborted. */
  finishWithoutRun(errorName: ErrorName, message: string): void {
    if (this.signal.aborted) return this.finish('canceled', 'info', 'The goal was cancelled before its tree started.');
    this.finish('aborted', errorName === 'NONE' ? 'info' : 'error', message, { error_code: this.getCode(errorName) });
  }

  finishWithResult({ status, message, failures }: RunResult, isCancelled: boolean): void {
    const isSuccess = status === Status.SUCCESS || status === Status.SKIPPED;
    const isFailure = status === Status.FAILURE;
    this.finish(isCancelled ? 'canceled' : isSuccess ? 'succeeded' : 'aborted', isFailure ? 'error' : 'info', message, {
      error_code: isFailure ? (this.blackboard?.findErrorCode(failures) ?? this.getCode('UNKNOWN')) : 0,
      waypoint_statuses: this.blackboard?.getFinalWaypointStatuses(isSuccess),
    });
  }

  private finish(status: TerminalGoalStatus, logLevel: 'info' | 'error', message: string, fields: Message = {}): void {
    const { result } = this.type;
    this.session.transport.log[logLevel](message);
    const allFields = { ...fields, error_msg: status === 'succeeded' ? '' : escapeControlCharacters(message) };
    let encodedResult: Uint8Array;
    try {
      encodedResult = result.encode(adaptMessage(result, allFields));
    } catch {
      // The tree has overwritten the statuses with another type, which `publishFeedback` reports.
      encodedResult = result.encode(adaptMessage(result, { ...allFields, waypoint_statuses: undefined }));
    }
    this.handle.finish(status, encodedResult);
  }

  private getCode(errorName: ErrorName): unknown {
    return this.type.result.constants.get(errorName) ?? 0;
  }

  private publishFeedback(blackboard: NavigationBlackboard): void {
    const robotPose = this.robot.lookupPose();
    if (typeof robotPose === 'string') return;
    const distance = blackboard.getPathProgress().getRemainingDistance(robotPose.pose.position);
    const speed = this.robot.getSpeed();
    const hasEstimate = speed > MIN_SPEED_METRES_PER_SECOND && distance > MIN_DISTANCE_METRES;
    const fields = adaptMessage(this.type.feedback, {
      ...blackboard.getFeedbackFields(),
      current_pose: robotPose,
      navigation_time: toStamp(this.session.clock.getElapsedMs() - this.startTimeMs),
      estimated_time_remaining: toStamp(hasEstimate ? (1000 * distance) / speed : 0),
      distance_remaining: distance,
    });
    this.handle.publishFeedback(this.type.feedback.encode(fields));
  }
}
