import type { Stamp } from '../messages/geometry.ts';
import type { CancelStatus, GoalId } from './transport.ts';

export const GOAL_ID_BYTE_COUNT = 16;

/** The constants of `action_msgs/msg/GoalStatus`. */
export const GOAL_STATUS_CODES = {
  unknown: 0,
  accepted: 1,
  executing: 2,
  canceling: 3,
  succeeded: 4,
  canceled: 5,
  aborted: 6,
} as const;

/** The return codes of `action_msgs/srv/CancelGoal`. */
export const CANCEL_RETURN_CODES = { none: 0, rejected: 1, unknownGoalId: 2, goalTerminated: 3 } as const;

/** `action_msgs/msg/GoalInfo`. */
export interface GoalInfo {
  readonly goal_id: { readonly uuid: Uint8Array };
  readonly stamp: Stamp;
}

/** `action_msgs/msg/GoalStatus`. */
export interface GoalStatusMessage {
  readonly goal_info: GoalInfo;
  readonly status: number;
}

/** The request of `action_msgs/srv/CancelGoal`. */
export interface CancelGoalRequest {
  readonly goal_info: GoalInfo;
}

/** The response of `action_msgs/srv/CancelGoal`. */
export interface CancelGoalResponse {
  readonly return_code: number;
  readonly goals_canceling: readonly GoalInfo[];
}

/** Interprets the response to a cancel request for one goal. rclpy reports a rejection as an empty list with no error. */
export function getCancelStatus({ return_code, goals_canceling }: CancelGoalResponse): CancelStatus {
  if (goals_canceling.length > 0 || return_code === CANCEL_RETURN_CODES.goalTerminated) return 'accepted';
  return return_code === CANCEL_RETURN_CODES.unknownGoalId ? 'unknown' : 'rejected';
}

export function createGoalInfo(id: GoalId, stamp: Stamp = { sec: 0, nanosec: 0 }): GoalInfo {
  return { goal_id: { uuid: Uint8Array.fromHex(id) }, stamp };
}
