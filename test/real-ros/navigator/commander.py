"""Drives base.py through Nav2's Simple Commander, and prints a line of JSON for each task."""

import json
import time

import rclpy
from driver import LATCHED, create_pose
from nav2_msgs.srv import ManageLifecycleNodes
from nav2_simple_commander.robot_navigator import BasicNavigator
from nav_msgs.msg import Odometry
from std_msgs.msg import String

# Longer than the lifecycle manager's bond_timeout.
BOND_CHECK_SECONDS = 5
# The default tree has started Spin by the time that it has counted this many recoveries.
SPIN_RECOVERY_COUNT = 5

rclpy.init()
navigator = BasicNavigator()
positions = []
navigator.create_subscription(Odometry, 'odom', lambda message: positions.append(message.pose.pose.position), 1)
wall_publisher = navigator.create_publisher(String, 'wall', LATCHED)
manager = navigator.create_client(ManageLifecycleNodes, 'lifecycle_manager_navigation/manage_nodes')


def finish_task(name, on_feedback=lambda feedback: None):
    while not navigator.isTaskComplete():
        if navigator.getFeedback():
            on_feedback(navigator.getFeedback())
    print(json.dumps({
        'name': name,
        'result': navigator.getResult().name,
        'position': [round(positions[-1].x), round(positions[-1].y)],
        'recoveryCount': getattr(navigator.getFeedback(), 'number_of_recoveries', 0),
    }), flush=True)
    navigator.feedback = None


def manage_nodes(command):
    manager.wait_for_service()
    response = manager.call_async(ManageLifecycleNodes.Request(command=command))
    rclpy.spin_until_future_complete(navigator, response)
    assert response.result().success, f'The lifecycle manager failed to run the command {command}.'


def block_path(feedback):
    """Closes the wall once the robot moves, and opens another route during the recoveries.

    The wall is still distant then. If the controller failed while the planner retries, Nav2's tree would restart it with
    an empty path, which no recovery resolves.
    """
    global wall
    if wall == 'absent' and feedback.current_pose.pose.position.x > 1.3:
        wall = 'closed'
    elif wall == 'closed' and feedback.number_of_recoveries >= SPIN_RECOVERY_COUNT:
        wall = 'north_gap'
    else:
        return
    wall_publisher.publish(String(data=wall))


navigator.waitUntilNav2Active(localizer='robot_localization')
manage_nodes(ManageLifecycleNodes.Request.PAUSE)
manage_nodes(ManageLifecycleNodes.Request.RESUME)
time.sleep(BOND_CHECK_SECONDS)

navigator.goToPose(create_pose(3, 1))
finish_task('to pose')
navigator.goThroughPoses([create_pose(3, 3), create_pose(1, 3)])
finish_task('through poses')
navigator.followWaypoints([create_pose(2, 2), create_pose(1, 1)])
finish_task('waypoints')
wall = 'absent'
navigator.goToPose(create_pose(6, 3))
finish_task('blocked path', block_path)
navigator.goToPose(create_pose(7, 7))
navigator.cancelTask()
finish_task('cancel')
manage_nodes(ManageLifecycleNodes.Request.SHUTDOWN)
