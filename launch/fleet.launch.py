"""Starts two simulated robots with an executor each, and /bt_executor, whose tree Fleet sends goals to both."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription


def generate_launch_description():
    share_directory = Path(get_package_share_directory('bt_executor'))

    def include_launch_file(file_name, **arguments):
        # GroupAction scopes `arguments` to this include.
        launch_file = str(share_directory / 'launch' / file_name)
        return GroupAction([IncludeLaunchDescription(launch_file, launch_arguments=arguments.items())])

    return LaunchDescription([
        include_launch_file('demo.launch.py', namespace='robot1'),
        include_launch_file('demo.launch.py', namespace='robot2'),
        include_launch_file('executor.launch.py', tree_paths=str(share_directory / 'trees' / 'fleet.xml')),
    ])
