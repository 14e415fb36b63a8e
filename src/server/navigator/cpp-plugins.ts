import type { ActionSettings, NavigatorSettings } from './parameters.ts';

/** The node libraries of Nav2's releases, without the prefix `nav2_` or `opennav_` and the suffix `_bt_node`. */
const NAV2_LIBRARY_STEMS = new Set(
  `append_goal_pose_to_goals_action are_error_codes_active_condition are_poses_near_condition assisted_teleop_action
  assisted_teleop_cancel back_up_action back_up_cancel check_pose_occupancy_action check_stop_status_action
  clear_costmap_service compute_and_track_route compute_and_track_route_cancel compute_path_through_poses_action
  compute_path_to_pose_action compute_route concatenate_paths_action controller_cancel controller_selector
  distance_controller distance_traveled_condition dock_action drive_on_heading drive_on_heading_cancel
  extract_route_nodes_as_goals_action follow_action follow_cancel follow_path_action get_current_pose_action
  get_next_few_goals_action get_pose_from_path_action globally_updated_goal_condition goal_checker_selector
  goal_reached_condition goal_updated_condition goal_updated_controller goal_updater_node
  initial_pose_received_condition is_battery_charging_condition is_battery_low_condition is_goal_nearby_condition
  is_path_valid_condition is_stopped_condition is_stuck_condition is_within_path_tracking_bounds_condition log_action
  navigate_through_poses_action navigate_to_pose_action nonblocking_sequence path_expiring_timer_condition
  path_handler_selector path_longer_on_approach pause_resume_controller persistent_sequence pipeline_sequence
  planner_selector progress_checker_selector rate_controller recovery_node reinitialize_global_localization_service
  remove_in_collision_goals_action remove_passed_goals_action round_robin_node single_trigger smooth_path_action
  smoother_selector speed_controller spin_action spin_cancel time_expired_condition toggle_collision_monitor_service
  transform_available_condition truncate_path_action truncate_path_local_action undock_action validate_path_action
  wait_action wait_cancel would_a_controller_recovery_help_condition would_a_planner_recovery_help_condition
  would_a_route_recovery_help_condition would_a_smoother_recovery_help_condition`.split(/\s+/),
);

/** Returns instructions for replacing the `libraryNames` that are not Nav2's own, or undefined if there are none. */
export function describeForeignLibraries(libraryNames: readonly string[]): string | undefined {
  const foreignNames = libraryNames.filter(
    (name) => name !== '' && !NAV2_LIBRARY_STEMS.has(name.replace(/^(nav2|opennav)_|_bt_node$/g, '')),
  );
  if (foreignNames.length === 0) return undefined;
  return (
    `This navigator cannot load the C++ libraries in plugin_lib_names: ${foreignNames.join(', ')}. ` +
    'If a tree uses their nodes, declare those that call an action, a service or a topic in a leaves file ' +
    '(the parameter leaves, docs/leaves.md), and write the others as a JavaScript plug-in (the parameter plugins, ' +
    'docs/plugins.md). Then remove the libraries from plugin_lib_names.'
  );
}

/** Returns the actions that the parameter `navigators` selects. Throws if it has a navigator of another class. */
export function selectActions({ navigatorClasses, actions }: NavigatorSettings): ActionSettings[] {
  const selectedActions = Array.from(navigatorClasses, ([id, className]) => {
    // Older parameters files separate the package and the class with a slash.
    const settings = actions.find(({ action }) => action.className === className.replace('/', '::'));
    if (settings) return settings;
    const expected = actions.map(({ action }) => action.className).join(' or ');
    throw new Error(
      `The parameter ${id}.plugin: expected ${expected}, found "${className}". A C++ navigator cannot be loaded. ` +
        `Remove ${id} from the parameter navigators, and run its tree with "bt-executor serve".`,
    );
  });
  return [...new Set(selectedActions)];
}
