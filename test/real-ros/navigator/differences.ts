/** What cases.py has received from a navigator in one case. */
export interface Observations {
  /** The goals, cancel requests and service requests that reached the scripted servers, in order. */
  readonly requests: readonly string[];
  /** The status and the error code of each goal. */
  readonly results: readonly string[];
  readonly feedback: readonly string[];
  readonly transitions: readonly string[];
  /** The distinct transitions to RUNNING on `behavior_tree_log`. */
  readonly log: readonly string[];
  readonly error?: string;
}

const PLAN_REQUEST = 'compute_path_to_pose map:4,0 GridBased False';
const PLAN_POSES_REQUEST = 'compute_path_through_poses map:2,0 map:4,0 GridBased False';
const FOLLOW_REQUEST = 'follow_path map:4,0 9 FollowPath';
const NEW_GOAL_REQUESTS = ['compute_path_to_pose map:2,1 GridBased False', 'follow_path map:2,1 5 FollowPath'];
const [SPIN_REQUEST, WAIT_REQUEST, BACK_UP_REQUEST] = ['spin 1.57 10', 'wait 5', 'backup 0.30 0.15 10'];
const CLEAR_REQUESTS = ['clear local', 'clear global'];
const PLAN_RETRY_REQUESTS = [PLAN_REQUEST, 'clear global', PLAN_REQUEST];
const REQUESTS_UNTIL_SPIN = [...PLAN_RETRY_REQUESTS, ...CLEAR_REQUESTS, ...PLAN_RETRY_REQUESTS, SPIN_REQUEST];
const REQUESTS_UNTIL_PLANNER_ERROR = [
  PLAN_REQUEST,
  FOLLOW_REQUEST,
  'clear local',
  FOLLOW_REQUEST,
  ...CLEAR_REQUESTS,
  PLAN_REQUEST,
];
const COMMON_LOG = [
  '1 NavigateRecovery IDLE',
  '11 FollowPath IDLE',
  '12 FollowPath IDLE',
  '2 NavigateWithReplanning IDLE',
  '5 RateController IDLE',
  '6 ComputePathToPose IDLE',
  '7 ComputePathToPose IDLE',
];

/** The fields in which this navigator differs from that of Nav2 Jazzy, by case. docs/navigator.md explains them. */
export const DIFFERENCES: Record<string, { nav2: Partial<Observations>; btExecutor: Partial<Observations> }> = {
  planner_error_after_controller_error: {
    nav2: {
      requests: [
        ...REQUESTS_UNTIL_PLANNER_ERROR,
        SPIN_REQUEST,
        PLAN_REQUEST,
        WAIT_REQUEST,
        PLAN_REQUEST,
        BACK_UP_REQUEST,
        PLAN_REQUEST,
        ...CLEAR_REQUESTS,
        PLAN_REQUEST,
        SPIN_REQUEST,
        PLAN_REQUEST,
      ],
      results: ['aborted 105'],
    },
    btExecutor: { requests: REQUESTS_UNTIL_PLANNER_ERROR, results: ['aborted 204'] },
  },
  empty_pose_list: {
    nav2: {
      requests: ['compute_path_through_poses none GridBased False', 'follow_path none 0 FollowPath'],
      results: ['succeeded 0'],
    },
    btExecutor: { requests: [], results: ['aborted 0'] },
  },
  preemption_with_arrival_before_replanning: {
    nav2: { requests: [PLAN_REQUEST, FOLLOW_REQUEST] },
    btExecutor: { requests: [PLAN_REQUEST, FOLLOW_REQUEST, ...NEW_GOAL_REQUESTS] },
  },
  preemption_with_unknown_frame: {
    nav2: { results: ['aborted 0', 'succeeded 0'] },
    btExecutor: { results: ['succeeded 0', 'aborted 0'] },
  },
  preemption_of_poses_with_unknown_frame: {
    nav2: { requests: [PLAN_POSES_REQUEST, FOLLOW_REQUEST, 'follow_path cancel'], results: ['aborted 0', 'aborted 0'] },
    btExecutor: { requests: [PLAN_POSES_REQUEST, FOLLOW_REQUEST], results: ['succeeded 0', 'aborted 0'] },
  },
  preemption_during_recovery: {
    nav2: { requests: [...REQUESTS_UNTIL_SPIN, ...NEW_GOAL_REQUESTS] },
    btExecutor: { requests: [...REQUESTS_UNTIL_SPIN, 'spin cancel', ...NEW_GOAL_REQUESTS] },
  },
  cancel_during_recovery: {
    nav2: { results: ['canceled 208'] },
    btExecutor: { results: ['canceled 0'] },
  },
  behavior_tree_log: {
    nav2: { log: [...COMMON_LOG, '5 RateController SUCCESS'].sort() },
    btExecutor: { log: COMMON_LOG },
  },
};
