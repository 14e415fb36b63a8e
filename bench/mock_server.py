"""The rclpy node of the benchmarks: mock_server.py RATE_HZ.

Serves `step`, whose goals succeed as soon as their result is requested, and publishes `joints`, with strings and
arrays, at RATE_HZ.
"""
import logging
import sys

import numpy
import rclpy
from action_msgs.msg import GoalStatus
from example_interfaces.action import Fibonacci
from rclpy.action import ActionServer
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import JointState

JOINT_COUNT = 12
RESULT = Fibonacci.Result(sequence=list(range(20)))


class StepServer(ActionServer):
    """Retains no terminated goal, since each status message lists all retained goals.

    A goal is executed only after its result request, so no result expires before it is requested.
    """

    def __init__(self, node):
        super().__init__(node, Fibonacci, "step", execute_goal, handle_accepted_callback=lambda _: None, result_timeout=0)
        # Otherwise the disabled debug lines, which format each goal ID, take much of the server's CPU time.
        self._logger = logging.getLogger("step")
        numpy.set_printoptions(threshold=0, edgeitems=0, formatter={"all": str})

    async def _execute_get_result_request(self, request):
        await super()._execute_get_result_request(request)
        goal = self._goal_handles.get(bytes(request[1].goal_id.uuid))
        if goal is not None and goal.status == GoalStatus.STATUS_ACCEPTED:
            goal.execute()


def execute_goal(goal):
    goal.succeed()
    return RESULT


def main():
    rclpy.init(args=[])
    node = rclpy.create_node("mock_server", start_parameter_services=False)
    StepServer(node)
    publisher = node.create_publisher(JointState, "joints", 10)
    message = JointState(name=[f"Gelenk_{index}_ü" for index in range(JOINT_COUNT)], position=[0.5] * JOINT_COUNT)

    def publish_joint_state():
        message.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(message)

    node.create_timer(1 / float(sys.argv[1]), publish_joint_state)
    try:
        rclpy.spin(node)
    except (KeyboardInterrupt, ExternalShutdownException):
        pass


if __name__ == "__main__":
    main()
