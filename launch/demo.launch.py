"""Starts the simulated robot, and an executor on the bundled trees. Accepts the arguments of executor.launch.py."""

import shutil
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node


def generate_launch_description():
    share_directory = Path(get_package_share_directory('bt_executor'))
    return LaunchDescription([GroupAction([
        DeclareLaunchArgument('namespace', default_value='', description="The nodes' namespace"),
        DeclareLaunchArgument(
            'tree_paths', default_value=str(share_directory / 'trees'), description='Tree files and directories'),
        IncludeLaunchDescription(str(share_directory / 'launch' / 'executor.launch.py')),
        Node(
            package='bt_executor',
            executable='bt-executor',
            exec_name='robot',
            arguments=['robot'],
            # As in executor.launch.py, so that the process receives SIGTERM when `ros2 launch` exits.
            prefix='setpriv --pdeathsig TERM' if shutil.which('setpriv') else None,
            namespace=LaunchConfiguration('namespace'),
            output='screen',
        ),
    ])])
