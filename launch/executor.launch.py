"""Starts one executor. Each of its parameters is a launch argument, and overrides params_file if it is given."""

import shutil
from typing import List

import yaml
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

PARAMETERS = {
    'tree_paths': (List[str], 'Tree files and directories, separated by commas'),
    'leaves': (List[str], 'Leaves files, separated by commas'),
    'plugins': (List[str], 'Plug-in modules, separated by commas'),
    'autostart': (str, 'A tree to run when the node starts'),
    'tick_rate': (float, 'Periodic tick rate in Hz; events cause additional ticks'),
    'on_new_goal': (str, 'The policy for a goal that arrives while a tree is running: preempt, reject or update'),
    'server_timeout': (float, 'Timeout in seconds for server discovery and for a response'),
    'cancel_timeout': (float, 'Timeout in seconds for a cancelled goal to stop'),
    'global_frame': (str, 'The default frame_id of a pose'),
    'robot_base_frame': (str, "The robot's frame"),
    'odom_topic': (str, 'The odometry topic'),
    'transform_tolerance': (float, 'Timeout in seconds for a transform'),
    'transform_max_age': (float, 'Age in seconds at which a transform is stale'),
    'transform_staleness_threshold': (float, "If above 0, it replaces transform_max_age for the robot's pose"),
    'goal_reached_tol': (float, 'Distance in metres within which GoalReached succeeds'),
    'goal_updater_topic': (str, "GoalUpdater's topic"),
    'goals_updater_topic': (str, "GoalUpdater's topic for a list of goals"),
    'viewer_port': (int, 'The port of the live viewer; 0 disables it'),
    'checkpoint_dir': (str, 'The directory in which the progress of each run is saved'),
    'enable_debugger': (bool, 'Let the viewer control runs, with the token in its printed address'),
    'groot2_port': (int, "The first of the two ports of Groot2's protocol; 0 disables it"),
    'groot2_address': (str, "The IPv4 address on which Groot2's protocol listens"),
    'record_dir': (str, 'The directory to which each run is recorded'),
    'lifecycle': (bool, 'Run as a lifecycle node, which accepts goals only while it is active'),
    'autostart_node': (bool, 'Configure and activate the lifecycle node at start-up'),
    'bond_heartbeat_period': (float, "Period in seconds of the heartbeat to Nav2's lifecycle manager; 0 disables it"),
    'use_sim_time': (bool, 'Read tree time from /clock'),
}

# `ros2 launch` does not forward SIGTERM. With this prefix, the kernel sends SIGTERM to the child when its parent exits.
PARENT_DEATH_SIGNAL_PREFIX = 'setpriv --pdeathsig TERM ' if shutil.which('setpriv') else ''


def parse_argument(name, value_type, text):
    if value_type is str:
        return text
    if value_type == List[str]:
        items = yaml.load(text, yaml.BaseLoader) if text.startswith('[') else text.split(',')
        return [item.strip() for item in items if item.strip()]
    try:
        return {'true': True, 'false': False}[text.lower()] if value_type is bool else value_type(text)
    except (KeyError, ValueError):
        expected = {bool: 'true or false', int: 'an integer', float: 'a number'}[value_type]
        raise ValueError(f'{name}: expected {expected}, found "{text}"') from None


def create_executor_actions(context):
    arguments = dict(context.launch_configurations)
    # An included file inherits its parent's arguments, and Nav2's launch files declare a boolean `autostart`.
    if arguments['autostart'].strip().lower() in ('true', 'false', '1', '0'):
        arguments['autostart'] = ''
    overrides = {
        name: ParameterValue(parse_argument(name, value_type, arguments[name]), value_type=value_type)
        for name, (value_type, _) in PARAMETERS.items()
        if arguments[name]
    }
    return [
        Node(
            package='bt_executor',
            executable='bt-executor',
            exec_name='bt_executor',
            arguments=['serve'],
            prefix=PARENT_DEATH_SIGNAL_PREFIX + arguments.get('launch-prefix', ''),
            name='bt_executor',
            namespace=arguments['namespace'],
            parameters=[source for source in (arguments['params_file'], overrides) if source],
            respawn=parse_argument('respawn', bool, arguments['respawn']),
            respawn_delay=1.0,
            output='screen',
        )
    ]


def generate_launch_description():
    # Without the group's scope, these defaults would replace those that a parent declares later under the same names.
    return LaunchDescription([GroupAction([
        DeclareLaunchArgument('namespace', default_value='', description="The node's namespace"),
        DeclareLaunchArgument('params_file', default_value='', description='A ROS parameters file'),
        DeclareLaunchArgument('respawn', default_value='false', description='Restart the executor if it exits'),
        *(DeclareLaunchArgument(name, default_value='', description=text) for name, (_, text) in PARAMETERS.items()),
        OpaqueFunction(function=create_executor_actions),
    ])])
