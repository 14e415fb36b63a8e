"""Usage: cases.py TREE_DIRECTORY [CASE...]. Runs the cases on bt_navigator, and prints a line of JSON for each."""

import json
import sys
from functools import partial

import rclpy
from driver import HOLD, REJECT, SUCCEED, Driver, create_pose

TREE_DIRECTORY = sys.argv[1]
# The default trees never replan, so that the requests do not depend on timing. These two replan as Nav2's do.
REPLANNING_TREE = f'{TREE_DIRECTORY}/replanning_to_pose.xml'
REPLANNING_POSES_TREE = f'{TREE_DIRECTORY}/replanning_through_poses.xml'
POSE, OTHER_POSE, UNKNOWN_FRAME_POSE = create_pose(4), create_pose(2, 1), create_pose(2, 1, 'unknown')
POSES = [create_pose(2), create_pose(4)]
CASES = {}


def define_case(function):
    CASES[function.__name__.removeprefix('test_')] = function


def run_script(driver, target=POSE, tree='', **outcomes_by_server):
    for server_name, outcomes in outcomes_by_server.items():
        getattr(driver, server_name).outcomes = list(outcomes)
    driver.run_goal(target, tree)


CASES.update((name, partial(run_script, **options)) for name, options in {
    'success': {},
    'success_through_poses': dict(target=POSES),
    'success_with_explicit_tree': dict(tree=f'{TREE_DIRECTORY}/to_pose.xml'),
    'goal_in_another_frame': dict(target=create_pose(2, 1, 'dock')),
    'poses_in_several_frames': dict(target=[create_pose(2), create_pose(2, 1, 'dock')]),
    'planner_fails_once': dict(planner=[208, SUCCEED]),
    'controller_fails_once': dict(controller=[105, SUCCEED]),
    'recovery_by_clearing': dict(controller=[105] * 2 + [SUCCEED]),
    'recovery_by_spin': dict(controller=[105] * 4 + [SUCCEED]),
    'recovery_by_wait': dict(controller=[106] * 6 + [SUCCEED]),
    'recovery_by_backup': dict(planner=[207] * 8 + [SUCCEED]),
    'spin_fails': dict(planner=[208] * 4 + [SUCCEED], spin=[703]),
    'planner_always_fails': dict(planner=[208]),
    'controller_always_fails': dict(controller=[105]),
    'poses_planner_always_fails': dict(target=POSES, poses_planner=[308]),
    'unrecoverable_planner_error': dict(planner=[204]),
    'unrecoverable_controller_error': dict(controller=[103]),
    'planner_error_after_controller_error': dict(controller=[105], planner=[SUCCEED, 204]),
    'planner_rejects_goal': dict(planner=[REJECT]),
    'controller_rejects_goal': dict(controller=[REJECT]),
    'missing_tree_file': dict(tree=f'{TREE_DIRECTORY}/missing.xml'),
    'malformed_tree': dict(tree=f'{TREE_DIRECTORY}/malformed.xml'),
    'tree_with_unknown_node': dict(tree=f'{TREE_DIRECTORY}/unknown_node.xml'),
    'unknown_frame': dict(target=UNKNOWN_FRAME_POSE),
    'empty_frame': dict(target=create_pose(2, 1, '')),
    'unknown_frame_through_poses': dict(target=[POSE, UNKNOWN_FRAME_POSE]),
    'empty_pose_list': dict(target=[]),
}.items())


def start_following(driver, target=POSE, tree=''):
    driver.controller.outcomes = [HOLD]
    goal = driver.send_goal(target, tree)
    driver.wait_for_requests('follow_path')
    return goal


def start_spinning(driver):
    driver.planner.outcomes, driver.spin.outcomes = [208] * 4 + [SUCCEED], [HOLD]
    goal = driver.send_goal(POSE)
    driver.wait_for_requests('spin')
    return goal


def finish_following(driver, goal):
    driver.controller.outcomes = [SUCCEED]
    driver.controller.finish_goal()
    goal.wait_for_result()


def remove_repeated_requests(driver):
    """For trees that replan, in which the number of identical planner requests depends on timing."""
    driver.observations['requests'] = list(dict.fromkeys(driver.observations['requests']))


def run_preemption(driver, first_target=POSE, target=OTHER_POSE, tree=''):
    start_following(driver, first_target)
    driver.send_goal(target, tree)
    driver.wait_until_idle()
    driver.wait_until(lambda: any(goal.result.done() for goal in driver.goals))
    driver.wait_until_idle()
    for goal in driver.goals:
        finish_following(driver, goal)


CASES.update((name, partial(run_preemption, **options)) for name, options in {
    'preemption_with_same_pose': dict(target=POSE),
    'preemption_with_arrival_before_replanning': {},
    'preemption_with_another_tree': dict(tree=REPLANNING_TREE),
    'preemption_by_other_action': dict(target=POSES),
    'preemption_of_poses_by_other_action': dict(first_target=POSES),
    'preemption_with_unknown_frame': dict(target=UNKNOWN_FRAME_POSE),
    'preemption_of_poses_with_unknown_frame': dict(first_target=POSES, target=[UNKNOWN_FRAME_POSE]),
}.items())


def run_replanned_preemption(driver, first_target, target, tree):
    start_following(driver, first_target, tree)
    goal = driver.send_goal(target, tree)
    driver.wait_for_requests('follow_path', 2)
    driver.record_feedback(goal)
    finish_following(driver, goal)
    remove_repeated_requests(driver)


CASES['preemption'] = partial(run_replanned_preemption, first_target=POSE, target=OTHER_POSE, tree=REPLANNING_TREE)
CASES['preemption_of_poses'] = partial(
    run_replanned_preemption, first_target=POSES, target=[OTHER_POSE], tree=REPLANNING_POSES_TREE)


@define_case
def test_preemption_during_recovery(driver):
    start_spinning(driver)
    goal = driver.send_goal(OTHER_POSE)
    driver.wait_until_idle()
    driver.wait_until_idle()
    driver.spin.finish_goal()
    goal.wait_for_result()


@define_case
def test_identical_path_is_not_sent_again(driver):
    goal = start_following(driver, POSE, REPLANNING_TREE)
    driver.wait_for_requests('compute_path_to_pose', 2)
    finish_following(driver, goal)
    driver.observations['requests'] = [request for request in driver.observations['requests'] if 'follow' in request]


@define_case
def test_cancel_while_following(driver):
    goal = start_following(driver)
    goal.cancel()
    goal.wait_for_result()


@define_case
def test_cancel_while_planning(driver):
    driver.planner.outcomes = [HOLD]
    goal = driver.send_goal(POSE)
    driver.wait_for_requests('compute_path_to_pose')
    goal.cancel()
    goal.wait_for_result()


@define_case
def test_cancel_during_recovery(driver):
    goal = start_spinning(driver)
    driver.record_feedback(goal)
    goal.cancel()
    goal.wait_for_result()


@define_case
def test_goal_after_failure(driver):
    run_script(driver, planner=[204, SUCCEED])
    driver.run_goal(OTHER_POSE)


@define_case
def test_feedback_along_path(driver):
    goal = start_following(driver)
    for driver.robot_x in (0.0, 1.5, 4.0):
        driver.record_feedback(goal)
    finish_following(driver, goal)


@define_case
def test_feedback_through_poses(driver):
    goal = start_following(driver, POSES, REPLANNING_POSES_TREE)
    driver.record_feedback(goal)
    driver.robot_x = 2.0
    driver.wait_for_requests('compute_path_through_poses map:4,0')
    driver.record_feedback(goal)
    finish_following(driver, goal)
    remove_repeated_requests(driver)


@define_case
def test_goal_pose_topic(driver):
    driver.wait_until(lambda: driver.goal_pose_publisher.get_subscription_count() > 0)
    driver.goal_pose_publisher.publish(POSE)
    driver.wait_for_requests('follow_path')


@define_case
def test_behavior_tree_log(driver):
    finish_following(driver, start_following(driver))
    driver.wait_until_idle()
    driver.observations['log'] = sorted({
        f'{event.uid} {event.node_name} {event.previous_status}'
        for event in driver.log_events if event.current_status == 'RUNNING'
    })


@define_case
def test_missing_robot_transform(driver):
    driver.change_state('deactivate', 'cleanup')
    driver.set_parameter('robot_base_frame', 'unknown')
    driver.change_state('configure', 'activate')
    driver.wait_until_idle()
    driver.run_goal(POSE)
    driver.set_parameter('robot_base_frame', 'base_link')


@define_case
def test_deactivate_while_following(driver):
    goal = start_following(driver)
    driver.change_state('deactivate')
    goal.wait_for_result()


@define_case
def test_goal_while_inactive(driver):
    driver.change_state('deactivate')
    driver.run_goal(POSE)
    driver.change_state('activate')
    driver.run_goal(POSE)


@define_case
def test_invalid_transition(driver):
    driver.change_state('configure', 'cleanup')


@define_case
def test_missing_default_tree(driver):
    driver.change_state('deactivate', 'cleanup')
    driver.set_parameter('default_nav_to_pose_bt_xml', f'{TREE_DIRECTORY}/missing.xml')
    driver.change_state('configure', 'activate')
    driver.set_parameter('default_nav_to_pose_bt_xml', f'{TREE_DIRECTORY}/to_pose.xml')


# The navigators retain a selection, so this case is the last.
@define_case
def test_plugin_selectors(driver):
    driver.select_plugin('planner_selector', 'OtherPlanner')
    driver.select_plugin('controller_selector', 'OtherController')
    driver.run_goal(POSE)


def reset_navigator(driver):
    """Nav2 retains the state of its tree's nodes until the cleanup transition."""
    driver.clear_state()
    transitions_by_state = {'active': ['deactivate', 'cleanup'], 'inactive': ['cleanup'], 'unconfigured': []}
    driver.change_state(*transitions_by_state[driver.get_state()], 'configure', 'activate')
    assert driver.get_state() == 'active', driver.observations['transitions']
    driver.clear_state()
    driver.wait_until_idle()


def main():
    rclpy.init()
    driver = Driver()
    for name in sys.argv[2:] or CASES:
        reset_navigator(driver)
        try:
            CASES[name](driver)
        except TimeoutError as error:
            driver.observations['error'] = str(error)
        driver.wait_until_idle()
        results = [goal.format_result() for goal in driver.goals]
        print(json.dumps({'name': name, **driver.observations, 'results': results}), flush=True)


main()
