"""A simulated differential-drive base in an 8 m square room. The message on `wall` sets the gap of a wall at x = 4."""

import math

import rclpy
from geometry_msgs.msg import TransformStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

PERIOD_SECONDS = 0.02
COMMAND_TIMEOUT_SECONDS = 0.5
RESOLUTION_METRES = 0.1
CELL_COUNT = 80
WALL_COLUMN = 40
GAP_ROWS = {'absent': range(CELL_COUNT), 'closed': range(0), 'north_gap': range(40, 60)}


class Base:
    def __init__(self):
        self.node = rclpy.create_node('base')
        self.x, self.y, self.yaw = 1.0, 1.0, 0.0
        self.set_command(Twist())
        latched_qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.map_publisher = self.node.create_publisher(OccupancyGrid, 'map', latched_qos)
        self.transform_publisher = self.node.create_publisher(TFMessage, 'tf', 10)
        self.odometry_publisher = self.node.create_publisher(Odometry, 'odom', 10)
        self.node.create_subscription(Twist, 'cmd_vel', self.set_command, 10)
        self.node.create_subscription(String, 'wall', lambda message: self.publish_map(message.data), latched_qos)
        self.node.create_timer(PERIOD_SECONDS, self.simulate_step)
        self.publish_map('absent')

    def set_command(self, command):
        self.command, self.command_age_seconds = command, 0

    def publish_map(self, wall):
        grid = OccupancyGrid()
        grid.header.frame_id = 'map'
        grid.info.resolution, grid.info.width, grid.info.height = RESOLUTION_METRES, CELL_COUNT, CELL_COUNT
        grid.data = [
            100 if column == WALL_COLUMN and row not in GAP_ROWS[wall] else 0
            for row in range(CELL_COUNT) for column in range(CELL_COUNT)
        ]
        self.map_publisher.publish(grid)

    def simulate_step(self):
        self.command_age_seconds += PERIOD_SECONDS
        command = self.command if self.command_age_seconds < COMMAND_TIMEOUT_SECONDS else Twist()
        self.x += command.linear.x * math.cos(self.yaw) * PERIOD_SECONDS
        self.y += command.linear.x * math.sin(self.yaw) * PERIOD_SECONDS
        self.yaw += command.angular.z * PERIOD_SECONDS
        odom_transform = TransformStamped(child_frame_id='odom')
        base_transform = TransformStamped(child_frame_id='base_link')
        odom_transform.header.frame_id, base_transform.header.frame_id = 'map', 'odom'
        odom_transform.header.stamp = base_transform.header.stamp = self.node.get_clock().now().to_msg()
        base_transform.transform.translation.x, base_transform.transform.translation.y = self.x, self.y
        base_transform.transform.rotation.z = math.sin(self.yaw / 2)
        base_transform.transform.rotation.w = math.cos(self.yaw / 2)
        self.transform_publisher.publish(TFMessage(transforms=[odom_transform, base_transform]))
        odometry = Odometry(header=base_transform.header, child_frame_id='base_link')
        odometry.pose.pose.position.x, odometry.pose.pose.position.y = self.x, self.y
        odometry.twist.twist = command
        self.odometry_publisher.publish(odometry)


rclpy.init()
rclpy.spin(Base().node)
