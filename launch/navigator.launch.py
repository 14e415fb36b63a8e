"""Starts a Nav2 launch file with `bt-executor navigator` in place of Nav2's bt_navigator. It passes on all arguments."""

import os
import shlex

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import LaunchDescription, LaunchDescriptionEntity
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import LoadComposableNodes, Node

PARENT_ENTITY_TYPES = (LaunchDescription, GroupAction, IncludeLaunchDescription, OpaqueFunction)


def is_navigator_package(context, package):
    return perform_substitutions(context, normalize_to_list_of_substitutions(package)) == 'nav2_bt_navigator'


def replace_executable(node):
    """Keeps the arguments, parameters, remappings and respawn policy of `node`. `shift` removes Nav2's executable."""
    executable = os.path.join(get_package_prefix('bt_executor'), 'lib', 'bt_executor', 'bt-executor')
    prefix = shlex.join(['sh', '-c', 'shift; exec "$0" navigator "$@"', executable])
    return GroupAction([node], launch_configurations={'launch-prefix': prefix, 'launch-prefix-filter': ''})


def extract_components(context, loader):
    """Removes the navigator from the components of `loader`, and returns a process for it."""
    # launch_ros has no public accessor for this list.
    components = loader._LoadComposableNodes__composable_node_descriptions
    navigators = [component for component in components if is_navigator_package(context, component.package)]
    components[:] = [component for component in components if component not in navigators]
    return [
        Node(
            package='bt_executor',
            executable='bt-executor',
            exec_name='bt_navigator',
            arguments=['navigator'],
            name=navigator.node_name,
            namespace=navigator.node_namespace,
            parameters=list(navigator.parameters or []),
            remappings=list(navigator.remappings or []),
            condition=navigator.condition(),
            output='screen',
        )
        for navigator in navigators
    ]


class NavigatorReplacement(LaunchDescriptionEntity):
    """Executes `entity`, with the navigator replaced in it and in its descendants."""

    def __init__(self, entity):
        self.entity = entity

    def visit(self, context):
        entity = self.entity
        if isinstance(entity, PARENT_ENTITY_TYPES):
            return [NavigatorReplacement(child) for child in entity.visit(context) or []]
        if isinstance(entity, Node) and entity.node_package and is_navigator_package(context, entity.node_package):
            return [replace_executable(entity)]
        if isinstance(entity, LoadComposableNodes) and (entity.condition is None or entity.condition.evaluate(context)):
            return [*extract_components(context, entity), entity]
        return [entity]


def include_launch_file(context):
    path = context.launch_configurations['launch_file']
    if not os.path.isfile(path):
        path = os.path.join(get_package_share_directory('nav2_bringup'), 'launch', path)
    # An included file inherits its parent's arguments, but its required ones must be passed explicitly.
    arguments = [(name, value) for name, value in context.launch_configurations.items() if isinstance(value, str)]
    source = AnyLaunchDescriptionSource(path)
    return [NavigatorReplacement(IncludeLaunchDescription(source, launch_arguments=arguments))]


def generate_launch_description():
    return LaunchDescription([
        DeclareLaunchArgument(
            'launch_file',
            default_value='bringup_launch.py',
            description='The name of a launch file of nav2_bringup, or the path of any launch file',
        ),
        OpaqueFunction(function=include_launch_file),
    ])
