import type { TypeSource } from '../ros/messages/type-catalog.ts';
import { createTextTypeSource } from '../ros/messages/type-sources.ts';

const POSE_TYPE = 'geometry_msgs/PoseStamped';
const PATH_TYPE = 'nav_msgs/Path';
const DURATION_TYPE = 'builtin_interfaces/Duration';

/** Declares one constant for each of the space-separated `names`, with consecutive values from `firstValue`. */
function declareConstants(firstValue: number, names: string, type = 'uint16'): string[] {
  return names.split(' ').map((name, index) => `${type} ${name}=${firstValue + index}`);
}

/** Joins the sections of an interface definition, such as an action's goal, result and feedback. */
function joinSections(...sections: string[][]): string {
  return sections.map((lines) => lines.join('\n')).join('\n---\n');
}

const NONE_CONSTANT = declareConstants(0, 'NONE');
const COLLISION_CHECK_FIELD = 'bool disable_collision_checks';
const ROUTE_ERROR_NAMES = 'UNKNOWN TF_ERROR NO_VALID_GRAPH INDETERMINANT_NODES_ON_GRAPH TIMEOUT NO_VALID_ROUTE';
const ERROR_FIELDS = ['uint16 error_code', 'string error_msg'];
const PLANNER_ERROR_NAMES =
  'UNKNOWN INVALID_PLANNER TF_ERROR START_OUTSIDE_MAP GOAL_OUTSIDE_MAP START_OCCUPIED GOAL_OCCUPIED TIMEOUT NO_VALID_PATH';
const CONTROLLER_ERROR_NAMES =
  'UNKNOWN INVALID_CONTROLLER TF_ERROR INVALID_PATH PATIENCE_EXCEEDED FAILED_TO_MAKE_PROGRESS NO_VALID_CONTROL CONTROLLER_TIMED_OUT';
const SMOOTHER_ERROR_NAMES =
  'UNKNOWN INVALID_SMOOTHER TIMEOUT SMOOTHED_PATH_IN_COLLISION FAILED_TO_SMOOTH_PATH INVALID_PATH';
const DOCK_ERROR_NAMES =
  'DOCK_NOT_IN_DB DOCK_NOT_VALID FAILED_TO_STAGE FAILED_TO_DETECT_DOCK FAILED_TO_CONTROL FAILED_TO_CHARGE';

function defineNavigationAction(targetField: string, ...extraFeedbackFields: string[]): string {
  return joinSections(
    [targetField, 'string behavior_tree'],
    [...NONE_CONSTANT, ...ERROR_FIELDS],
    [
      `${POSE_TYPE} current_pose`,
      `${DURATION_TYPE} navigation_time`,
      `${DURATION_TYPE} estimated_time_remaining`,
      'int16 number_of_recoveries',
      'float32 distance_remaining',
      ...extraFeedbackFields,
    ],
  );
}

function definePlanningAction(targetFields: string[], resultMembers: string[]): string {
  return joinSections(
    [...targetFields, `${POSE_TYPE} start`, 'string planner_id', 'bool use_start'],
    [...NONE_CONSTANT, ...resultMembers, `${PATH_TYPE} path`, `${DURATION_TYPE} planning_time`, ...ERROR_FIELDS],
    [],
  );
}

function defineDriveAction(errorConstants: string[]): string {
  return joinSections(
    ['geometry_msgs/Point target', 'float32 speed', `${DURATION_TYPE} time_allowance`, COLLISION_CHECK_FIELD],
    [...NONE_CONSTANT, ...errorConstants, `${DURATION_TYPE} total_elapsed_time`, ...ERROR_FIELDS],
    ['float32 distance_traveled'],
  );
}

function defineRouteAction(resultMembers: string[], feedbackFields: string[]): string {
  return joinSections(
    [
      'uint16 start_id',
      `${POSE_TYPE} start`,
      'uint16 goal_id',
      `${POSE_TYPE} goal`,
      'bool use_start',
      'bool use_poses',
    ],
    [
      ...NONE_CONSTANT,
      ...declareConstants(400, ROUTE_ERROR_NAMES),
      ...declareConstants(407, 'INVALID_EDGE_SCORER_USE'),
      ...resultMembers,
      ...ERROR_FIELDS,
    ],
    feedbackFields,
  );
}

function defineClearingService(...requestFields: string[]): string {
  return joinSections([...requestFields, 'string[] plugins'], ['std_msgs/Empty response', 'bool success true']);
}

/**
 * The interfaces that Nav2's nodes and the simulated robot use: those of Jazzy, with the types and fields that later
 * releases have added, so that a tree for any release runs without ROS.
 */
export const NAV2_INTERFACES: Readonly<Record<string, string>> = {
  'nav_msgs/msg/Goals': joinSections(['std_msgs/Header header', `${POSE_TYPE}[] goals`]),
  'nav2_msgs/msg/BehaviorTreeLog': joinSections([
    'builtin_interfaces/Time timestamp',
    'BehaviorTreeStatusChange[] event_log',
  ]),
  'nav2_msgs/msg/BehaviorTreeStatusChange': joinSections([
    'builtin_interfaces/Time timestamp',
    'string node_name',
    'uint16 uid',
    'string previous_status',
    'string current_status',
  ]),
  'nav2_msgs/action/NavigateToPose': defineNavigationAction(`${POSE_TYPE} pose`),
  'nav2_msgs/action/NavigateThroughPoses': defineNavigationAction(
    `${POSE_TYPE}[] poses`,
    'int16 number_of_poses_remaining',
  ),
  'nav2_msgs/action/FollowWaypoints': joinSections(
    ['uint32 number_of_loops', 'uint32 goal_index 0', `${POSE_TYPE}[] poses`],
    [
      ...NONE_CONSTANT,
      ...declareConstants(600, 'UNKNOWN TASK_EXECUTOR_FAILED'),
      'MissedWaypoint[] missed_waypoints',
      ...ERROR_FIELDS,
    ],
    ['uint32 current_waypoint'],
  ),
  'nav2_msgs/msg/MissedWaypoint': joinSections(['uint32 index', `${POSE_TYPE} goal`, 'uint16 error_code']),
  'nav2_msgs/action/ComputePathToPose': definePlanningAction(
    [`${POSE_TYPE} goal`, `${POSE_TYPE}[] viapoints`],
    declareConstants(200, PLANNER_ERROR_NAMES),
  ),
  'nav2_msgs/action/ComputePathThroughPoses': definePlanningAction(
    [`${POSE_TYPE}[] goals`],
    [...declareConstants(300, `${PLANNER_ERROR_NAMES} NO_VIAPOINTS_GIVEN`), 'int16 last_reached_index -1'],
  ),
  'nav2_msgs/action/SmoothPath': joinSections(
    [`${PATH_TYPE} path`, 'string smoother_id', `${DURATION_TYPE} max_smoothing_duration`, 'bool check_for_collisions'],
    [
      ...NONE_CONSTANT,
      ...declareConstants(500, SMOOTHER_ERROR_NAMES),
      `${PATH_TYPE} path`,
      `${DURATION_TYPE} smoothing_duration`,
      'bool was_completed',
      ...ERROR_FIELDS,
    ],
    [],
  ),
  'nav2_msgs/action/FollowPath': joinSections(
    [
      `${PATH_TYPE} path`,
      'string controller_id',
      'string goal_checker_id',
      'string progress_checker_id',
      'string path_handler_id',
    ],
    [...NONE_CONSTANT, ...declareConstants(100, CONTROLLER_ERROR_NAMES), 'std_msgs/Empty result', ...ERROR_FIELDS],
    ['float32 distance_to_goal', 'float32 speed', 'TrackingFeedback tracking_feedback'],
  ),
  'nav2_msgs/action/Spin': joinSections(
    ['float32 target_yaw', `${DURATION_TYPE} time_allowance`, COLLISION_CHECK_FIELD],
    [
      ...NONE_CONSTANT,
      ...declareConstants(700, 'UNKNOWN TIMEOUT TF_ERROR COLLISION_AHEAD'),
      `${DURATION_TYPE} total_elapsed_time`,
      ...ERROR_FIELDS,
    ],
    ['float32 angular_distance_traveled'],
  ),
  'nav2_msgs/action/Wait': joinSections(
    [`${DURATION_TYPE} time`],
    [`${DURATION_TYPE} total_elapsed_time`, ...ERROR_FIELDS],
    [`${DURATION_TYPE} time_left`],
  ),
  'nav2_msgs/action/BackUp': defineDriveAction(
    declareConstants(710, 'UNKNOWN TIMEOUT TF_ERROR INVALID_INPUT COLLISION_AHEAD'),
  ),
  'nav2_msgs/action/DriveOnHeading': defineDriveAction(
    declareConstants(720, 'UNKNOWN TIMEOUT TF_ERROR COLLISION_AHEAD INVALID_INPUT'),
  ),
  'nav2_msgs/action/DockRobot': joinSections(
    [
      'bool use_dock_id True',
      'string dock_id',
      `${POSE_TYPE} dock_pose`,
      'string dock_type',
      'float32 max_staging_time 1000.0',
      'bool navigate_to_staging_pose True',
    ],
    [
      ...NONE_CONSTANT,
      ...declareConstants(901, DOCK_ERROR_NAMES),
      ...declareConstants(999, 'UNKNOWN'),
      'bool success True',
      'uint16 error_code 0',
      'uint16 num_retries 0',
      'string error_msg',
    ],
    [
      ...declareConstants(0, 'NONE NAV_TO_STAGING_POSE INITIAL_PERCEPTION CONTROLLING WAIT_FOR_CHARGE RETRY'),
      'uint16 state',
      `${DURATION_TYPE} docking_time`,
      'uint16 num_retries 0',
    ],
  ),
  'nav2_msgs/action/UndockRobot': joinSections(
    ['string dock_type', 'float32 max_undocking_time 30.0'],
    [
      ...NONE_CONSTANT,
      ...declareConstants(902, 'DOCK_NOT_VALID'),
      ...declareConstants(905, 'FAILED_TO_CONTROL'),
      ...declareConstants(999, 'UNKNOWN'),
      'bool success True',
      'uint16 error_code 0',
      'string error_msg',
    ],
    [],
  ),
  'nav2_msgs/action/AssistedTeleop': joinSections(
    [`${DURATION_TYPE} time_allowance`],
    [
      ...NONE_CONSTANT,
      ...declareConstants(730, 'UNKNOWN TIMEOUT TF_ERROR'),
      `${DURATION_TYPE} total_elapsed_time`,
      ...ERROR_FIELDS,
    ],
    [`${DURATION_TYPE} current_teleop_duration`],
  ),
  'nav2_msgs/action/FollowObject': joinSections(
    ['string pose_topic', 'string tracked_frame', `${DURATION_TYPE} max_duration`],
    [
      ...NONE_CONSTANT,
      ...declareConstants(901, 'TF_ERROR FAILED_TO_DETECT_OBJECT FAILED_TO_CONTROL TIMEOUT'),
      ...declareConstants(999, 'UNKNOWN'),
      `${DURATION_TYPE} total_elapsed_time`,
      'uint16 num_retries',
      ...ERROR_FIELDS,
    ],
    [
      ...declareConstants(0, 'NONE INITIAL_PERCEPTION CONTROLLING STOPPING RETRY'),
      'uint16 state',
      `${DURATION_TYPE} following_time`,
      'uint16 num_retries',
    ],
  ),
  'nav2_msgs/action/ComputeRoute': defineRouteAction(
    [`${DURATION_TYPE} planning_time`, `${PATH_TYPE} path`, 'Route route'],
    [],
  ),
  'nav2_msgs/action/ComputeAndTrackRoute': defineRouteAction(
    [...declareConstants(406, 'OPERATION_FAILED'), `${DURATION_TYPE} execution_duration`],
    [
      'uint16 last_node_id',
      'uint16 next_node_id',
      'uint16 current_edge_id',
      'Route route',
      `${PATH_TYPE} path`,
      'string[] operations_triggered',
      'bool rerouted',
    ],
  ),
  'nav2_msgs/msg/Route': joinSections([
    'std_msgs/Header header',
    'float32 route_cost',
    'RouteNode[] nodes',
    'RouteEdge[] edges',
  ]),
  'nav2_msgs/msg/RouteNode': joinSections(['uint16 nodeid', 'geometry_msgs/Point position']),
  'nav2_msgs/msg/RouteEdge': joinSections(['uint16 edgeid', 'geometry_msgs/Point start', 'geometry_msgs/Point end']),
  'nav2_msgs/msg/TrackingFeedback': joinSections([
    'std_msgs/Header header',
    'float32 position_tracking_error',
    'float32 heading_tracking_error',
    'uint32 current_path_index',
    `${POSE_TYPE} robot_pose`,
    'float32 distance_to_goal',
    'float32 speed',
    'float32 remaining_path_length',
  ]),
  'nav2_msgs/msg/WaypointStatus': joinSections([
    ...declareConstants(0, 'PENDING COMPLETED SKIPPED FAILED', 'uint8'),
    'uint8 waypoint_status',
    'uint32 waypoint_index',
    `${POSE_TYPE} waypoint_pose`,
    ...ERROR_FIELDS,
  ]),
  'nav2_msgs/srv/ClearEntireCostmap': defineClearingService('std_msgs/Empty request'),
  'nav2_msgs/srv/ClearCostmapAroundRobot': defineClearingService('float32 reset_distance'),
  'nav2_msgs/srv/ClearCostmapExceptRegion': defineClearingService('float32 reset_distance'),
  'nav2_msgs/srv/ClearCostmapAroundPose': defineClearingService(`${POSE_TYPE} pose`, 'float64 reset_distance'),
  'nav2_msgs/srv/GetCosts': joinSections(
    ['bool use_footprint', 'bool footprint_fill', `${POSE_TYPE}[] poses`],
    ['float32[] costs', 'bool success'],
  ),
  'nav2_msgs/srv/IsPathValid': joinSections(
    [
      `${PATH_TYPE} path`,
      'uint8 max_cost 254',
      'bool consider_unknown_as_obstacle',
      'string layer_name',
      'string footprint',
      'bool stop_at_first_collision true',
      'float64 max_lookahead_distance -1.0',
    ],
    ['bool success true', 'bool is_valid', 'int32[] invalid_pose_indices'],
  ),
  'nav2_msgs/srv/Toggle': joinSections(['bool enable'], ['bool success', 'string message']),
};

/** The fallback type source for systems on which nav2_msgs is not installed. */
export const nav2TypeSource: TypeSource = createTextTypeSource(NAV2_INTERFACES);
