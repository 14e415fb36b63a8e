"""Scripted Nav2 servers and a client of one navigator, which is either Nav2's or this project's."""

import time

import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, TransformStamped
from lifecycle_msgs.srv import ChangeState, GetState
from nav2_msgs import action as actions
from nav2_msgs.msg import BehaviorTreeLog
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

# The outcomes of a scripted goal. Any other integer aborts it with that error code.
SUCCEED, HOLD, REJECT = 0, 'hold', 'reject'
STATUS_NAMES = {
    GoalStatus.STATUS_SUCCEEDED: 'succeeded',
    GoalStatus.STATUS_ABORTED: 'aborted',
    GoalStatus.STATUS_CANCELED: 'canceled',
}
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TIMEOUT_SECONDS = 20
# The time without a new request after which a navigator is considered idle.
IDLE_SECONDS = 0.3


def create_pose(x, y=0, frame='map'):
    pose = PoseStamped()
    pose.header.frame_id = frame
    pose.pose.position.x, pose.pose.position.y = float(x), float(y)
    return pose


def format_pose(pose):
    return f'{pose.header.frame_id}:{round(pose.pose.position.x, 2) + 0:g},{round(pose.pose.position.y, 2) + 0:g}'


def format_poses(poses):
    return ' '.join(map(format_pose, poses)) or 'none'


class ScriptedServer:
    """Each goal takes the next of `outcomes`, and the last repeats. As in Nav2, a new goal aborts the active one."""

    def __init__(self, driver, name, action_type, format_goal, fill_result=lambda goal, result: None):
        self.driver, self.name, self.action_type = driver, name, action_type
        self.format_goal, self.fill_result = format_goal, fill_result
        self.outcomes = [SUCCEED]
        self.completion = None
        self.server = ActionServer(
            driver.node, action_type, name, self.execute_goal,
            goal_callback=self.accept_goal, cancel_callback=self.accept_cancel, result_timeout=2,
        )

    def finish_goal(self, outcome=SUCCEED):
        if self.completion and not self.completion.done():
            self.completion.set_result(outcome)

    def accept_goal(self, goal):
        self.driver.record_request(f'{self.name} {self.format_goal(goal)}')
        outcome = self.outcomes.pop(0) if len(self.outcomes) > 1 else self.outcomes[0]
        if outcome == REJECT:
            return GoalResponse.REJECT
        self.finish_goal('preempted')
        self.completion = Future(executor=self.driver.executor)
        if outcome != HOLD:
            self.finish_goal(outcome)
        return GoalResponse.ACCEPT

    def accept_cancel(self, _):
        self.driver.record_request(f'{self.name} cancel')
        self.finish_goal('canceled')
        return CancelResponse.ACCEPT

    async def execute_goal(self, handle):
        outcome = await self.completion
        result = self.action_type.Result()
        if outcome == SUCCEED:
            self.fill_result(handle.request, result)
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            if isinstance(outcome, int) and hasattr(result, 'error_code'):
                result.error_code = outcome
            handle.abort()
        return result


class NavigationGoal:
    def __init__(self, driver, client, request):
        self.driver = driver
        self.feedback = None
        self.handle = driver.wait_for_future(client.send_goal_async(request, feedback_callback=self.store_feedback))
        self.result = self.handle.get_result_async() if self.handle.accepted else None

    def store_feedback(self, message):
        self.feedback = message.feedback

    def cancel(self):
        self.handle.cancel_goal_async()

    def wait_for_result(self):
        if self.result:
            self.driver.wait_for_future(self.result)

    def format_result(self):
        if not self.result or not self.result.done():
            return 'running' if self.result else 'rejected'
        return f'{STATUS_NAMES[self.result.result().status]} {self.result.result().result.error_code}'


class Driver:
    """`observations` has what the current case has received from the navigator."""

    def __init__(self):
        self.node = rclpy.create_node('driver')
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.create_servers()
        self.to_pose_client = ActionClient(self.node, actions.NavigateToPose, 'navigate_to_pose')
        self.through_poses_client = ActionClient(self.node, actions.NavigateThroughPoses, 'navigate_through_poses')
        self.service_clients = {
            service_type: self.node.create_client(service_type, f'bt_navigator/{name}')
            for service_type, name in
            [(ChangeState, 'change_state'), (GetState, 'get_state'), (SetParameters, 'set_parameters')]
        }
        self.goal_pose_publisher = self.node.create_publisher(PoseStamped, 'goal_pose', 10)
        self.transform_publisher = self.node.create_publisher(TFMessage, 'tf', 10)
        self.odometry_publisher = self.node.create_publisher(Odometry, 'odom', 10)
        self.selector_publishers = []
        self.node.create_subscription(BehaviorTreeLog, 'behavior_tree_log', self.store_log, 100)
        self.node.create_timer(0.05, self.publish_robot_state)
        self.clear_state()

    def create_servers(self):
        def fill_path(poses, result):
            """A pose every 0.5 m along the x axis, up to the last of `poses`."""
            result.path.header.frame_id = 'map'
            if poses:
                result.path.poses = [create_pose(index / 2) for index in range(int(2 * poses[-1].pose.position.x))]
                result.path.poses.append(poses[-1])

        self.planner = ScriptedServer(
            self, 'compute_path_to_pose', actions.ComputePathToPose,
            lambda goal: f'{format_pose(goal.goal)} {goal.planner_id} {goal.use_start}',
            lambda goal, result: fill_path([goal.goal], result))
        self.poses_planner = ScriptedServer(
            self, 'compute_path_through_poses', actions.ComputePathThroughPoses,
            lambda goal: f'{format_poses(goal.goals)} {goal.planner_id} {goal.use_start}',
            lambda goal, result: fill_path(goal.goals, result))
        self.controller = ScriptedServer(
            self, 'follow_path', actions.FollowPath,
            lambda goal: f'{format_poses(goal.path.poses[-1:])} {len(goal.path.poses)} {goal.controller_id}')
        self.spin = ScriptedServer(
            self, 'spin', actions.Spin, lambda goal: f'{goal.target_yaw:.2f} {goal.time_allowance.sec}')
        self.wait = ScriptedServer(self, 'wait', actions.Wait, lambda goal: goal.time.sec)
        self.backup = ScriptedServer(
            self, 'backup', actions.BackUp, lambda goal: f'{goal.target.x:.2f} {goal.speed:.2f} {goal.time_allowance.sec}')
        self.servers = [self.planner, self.poses_planner, self.controller, self.spin, self.wait, self.backup]
        for scope in ('local', 'global'):
            def clear_costmap(_, response, scope=scope):
                self.record_request(f'clear {scope}')
                return response
            self.node.create_service(ClearEntireCostmap, f'{scope}_costmap/clear_entirely_{scope}_costmap', clear_costmap)

    def clear_state(self):
        self.observations = {'requests': [], 'feedback': [], 'transitions': [], 'log': []}
        self.goals = []
        self.log_events = []
        self.robot_x = 0.0
        self.last_request_seconds = time.monotonic()
        for server in self.servers:
            server.outcomes = [SUCCEED]
        while self.selector_publishers:
            self.node.destroy_publisher(self.selector_publishers.pop())

    def record_request(self, description):
        self.observations['requests'].append(description)
        self.last_request_seconds = time.monotonic()

    def store_log(self, message):
        self.log_events += message.event_log

    def publish_robot_state(self):
        """The robot's speed is 0.5 m/s, and the frame `dock` is at (1, 2)."""
        transforms = []
        for frame, x, y in [('base_link', self.robot_x, 0.0), ('dock', 1.0, 2.0)]:
            transform = TransformStamped(child_frame_id=frame)
            transform.header.frame_id, transform.header.stamp = 'map', self.node.get_clock().now().to_msg()
            transform.transform.translation.x, transform.transform.translation.y = x, y
            transforms.append(transform)
        self.transform_publisher.publish(TFMessage(transforms=transforms))
        odometry = Odometry(header=transforms[0].header)
        odometry.twist.twist.linear.x = 0.5
        self.odometry_publisher.publish(odometry)

    def wait_until(self, is_done):
        deadline_seconds = time.monotonic() + TIMEOUT_SECONDS
        while not is_done():
            if time.monotonic() > deadline_seconds:
                raise TimeoutError(f'The condition is still false after {TIMEOUT_SECONDS} s.')
            self.executor.spin_once(0.01)

    def wait_for_future(self, future):
        self.wait_until(future.done)
        return future.result()

    def wait_until_idle(self):
        start_seconds = time.monotonic()
        self.wait_until(lambda: time.monotonic() - max(start_seconds, self.last_request_seconds) > IDLE_SECONDS)

    def wait_for_requests(self, prefix, request_count=1):
        self.wait_until(
            lambda: sum(request.startswith(prefix) for request in self.observations['requests']) >= request_count)
        self.wait_until_idle()

    def call_service(self, service_type, request):
        client = self.service_clients[service_type]
        self.wait_until(client.service_is_ready)
        return self.wait_for_future(client.call_async(request))

    def get_state(self):
        return self.call_service(GetState, GetState.Request()).current_state.label

    def change_state(self, *labels):
        for label in labels:
            request = ChangeState.Request()
            request.transition.label = label
            is_success = self.call_service(ChangeState, request).success
            self.observations['transitions'].append(f'{label} {is_success} {self.get_state()}')

    def set_parameter(self, name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        result = self.call_service(SetParameters, request).results[0]
        assert result.successful, result.reason

    def select_plugin(self, topic, name):
        self.selector_publishers.append(self.node.create_publisher(String, topic, LATCHED))
        self.selector_publishers[-1].publish(String(data=name))
        self.wait_until_idle()

    def send_goal(self, target, tree=''):
        """Sends a pose to navigate_to_pose, or a list to navigate_through_poses."""
        if isinstance(target, list):
            client, request = self.through_poses_client, actions.NavigateThroughPoses.Goal(poses=target)
        else:
            client, request = self.to_pose_client, actions.NavigateToPose.Goal(pose=target)
        request.behavior_tree = tree
        self.wait_until(client.server_is_ready)
        self.goals.append(NavigationGoal(self, client, request))
        return self.goals[-1]

    def run_goal(self, target, tree=''):
        self.send_goal(target, tree).wait_for_result()

    def record_feedback(self, goal):
        self.wait_until_idle()
        goal.feedback = None
        self.wait_until(lambda: goal.feedback)
        feedback = goal.feedback
        remaining_duration = feedback.estimated_time_remaining
        self.observations['feedback'].append(
            f'pose {format_pose(feedback.current_pose)}, {feedback.distance_remaining:.2f} m, '
            f'{remaining_duration.sec + remaining_duration.nanosec / 1e9:.1f} s, {feedback.number_of_recoveries} recoveries, '
            f'{getattr(feedback, "number_of_poses_remaining", 0)} poses')
