"""The rclpy node of the ROS tests: mock servers, publishers and clients that are controlled through stdin.

Each line of stdin is a JSON object whose `method` names a method of Peer, and whose other keys are its arguments. Each
line of stdout is a JSON object with the fields of PeerEvent in peer.ts.
"""

import json
import os
import queue
import re
import sys
import threading
import time
from array import array
from functools import partial

import rclpy
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from rosgraph_msgs.msg import Clock
from rosidl_runtime_py import message_to_ordereddict, set_message_fields
from rosidl_runtime_py.utilities import get_action, get_message, get_service

QOS_PROFILES = {
    'reliable': QoSProfile(depth=10),
    'deep': QoSProfile(depth=1000),
    'best_effort': QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT),
    'latched': QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}
TERMINAL_STATUS_NAMES = {
    GoalStatus.STATUS_SUCCEEDED: 'succeeded',
    GoalStatus.STATUS_CANCELED: 'canceled',
    GoalStatus.STATUS_ABORTED: 'aborted',
}


def encode_numbers(value):
    """Converts numbers that JSON cannot represent exactly to strings."""
    if isinstance(value, dict):
        return {key: encode_numbers(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode_numbers(item) for item in value]
    if isinstance(value, (int, float)) and not abs(value) < 2**53:
        return str(value)
    return value


def decode_numbers(value):
    """The inverse of `encode_numbers`."""
    if isinstance(value, dict):
        return {key: decode_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [decode_numbers(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r'-?(\d{16,}|inf|nan)', value):
        return int(value) if value[-1].isdigit() else float(value)
    return value


def emit_event(kind, name, message=None, **details):
    if message is not None:
        details['message'] = encode_numbers(message_to_ordereddict(message))
    print(json.dumps({'kind': kind, 'name': name, **details}), flush=True)


def create_message(message_type, values):
    message = message_type()
    set_message_fields(message, decode_numbers(values or {}))
    return message


def copy_shared_fields(source, target):
    for field in source.get_fields_and_field_types().keys() & target.get_fields_and_field_types().keys():
        setattr(target, field, getattr(source, field))
    return target


class MockActionServer:
    """Handles goal N with behaviours[N], and later goals with the last element. See GoalBehaviour in peer.ts."""

    def __init__(self, peer, name, action, behaviours, result_timeout_seconds):
        self.peer, self.name, self.action, self.behaviours = peer, name, action, behaviours
        self.goal_count = 0
        self.accepted_goals = {}
        self.first_cancel_seconds = {}
        self.server = ActionServer(
            peer.node, action, name, self.execute_goal, goal_callback=self.on_goal, cancel_callback=self.on_cancel,
            callback_group=peer.callback_group, result_timeout=result_timeout_seconds)

    async def on_goal(self, request):
        goal_index = self.goal_count
        behaviour = self.behaviours[min(goal_index, len(self.behaviours) - 1)]
        self.goal_count += 1
        emit_event('goal', self.name, request, goalIndex=goal_index)
        if behaviour.get('acceptDelaySeconds'):
            await self.peer.resolve_after(behaviour['acceptDelaySeconds'])
        if behaviour.get('shouldReject'):
            return GoalResponse.REJECT
        self.accepted_goals[id(request)] = goal_index, behaviour, Future(executor=self.peer.executor)
        return GoalResponse.ACCEPT

    async def on_cancel(self, goal):
        if id(goal.request) not in self.accepted_goals:
            return CancelResponse.REJECT
        goal_index, behaviour, completion = self.accepted_goals[id(goal.request)]
        emit_event('cancel', self.name, goalIndex=goal_index)
        if behaviour.get('cancelPolicy') == 'ignore':
            await Future()
        first_cancel_seconds = self.first_cancel_seconds.setdefault(goal_index, time.monotonic())
        if time.monotonic() - first_cancel_seconds < behaviour.get('cancelRejectionSeconds', 0):
            return CancelResponse.REJECT
        if behaviour.get('cancelPolicy') == 'reject':
            return CancelResponse.REJECT
        self.peer.resolve_after(behaviour.get('cancelDelaySeconds', 0.001), completion)
        return CancelResponse.ACCEPT

    async def execute_goal(self, goal):
        goal_index, behaviour, completion = self.accepted_goals[id(goal.request)]
        emit_event('started', self.name, goalIndex=goal_index)
        if 'durationSeconds' in behaviour:
            self.peer.resolve_after(behaviour['durationSeconds'], completion)
        if behaviour.get('durationSeconds') != 0:
            await self.publish_feedback_until(goal, behaviour.get('feedback'), completion)
        del self.accepted_goals[id(goal.request)]
        if goal.is_cancel_requested:
            goal.canceled()
        elif behaviour.get('shouldAbort'):
            goal.abort()
        else:
            goal.succeed()
        emit_event('ended', self.name, goalIndex=goal_index, goalStatus=TERMINAL_STATUS_NAMES[goal.status])
        result = create_message(self.action.Result, behaviour.get('result'))
        if behaviour.get('shouldEchoOrder'):
            result.sequence = [goal.request.order]
        return result

    async def publish_feedback_until(self, goal, values, completion):
        if values is None:
            return await completion
        while not completion.done():
            goal.publish_feedback(create_message(self.action.Feedback, values))
            await self.peer.resolve_after(0.02)


class Peer:
    def __init__(self):
        self.node = rclpy.create_node(f'peer_{os.getpid()}')
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.callback_group = ReentrantCallbackGroup()
        self.servers, self.clients, self.goals, self.publishers, self.timers = [], {}, {}, {}, {}
        self.sim_seconds = 100.0

    def resolve_after(self, delay_seconds, future=None):
        future = future or Future(executor=self.executor)

        def on_timer():
            timer.cancel()
            self.node.destroy_timer(timer)
            if not future.done():
                future.set_result(None)

        timer = self.node.create_timer(delay_seconds, on_timer, self.callback_group)
        return future

    def set_periodic_callback(self, name, rate_hz, callback):
        if name in self.timers:
            self.node.destroy_timer(self.timers.pop(name))
        if rate_hz:
            self.timers[name] = self.node.create_timer(1 / rate_hz, callback)

    async def serve_action(self, name, type, behaviours, result_timeout_seconds=5):
        self.servers.append(MockActionServer(self, name, get_action(type), behaviours, result_timeout_seconds))

    async def serve_echo(self, name, type):
        def handle_request(request, response):
            emit_event('request', name, request)
            return copy_shared_fields(request, response)

        self.node.create_service(get_service(type), name, handle_request)

    async def publish(self, name, type, values, qos='reliable', rate_hz=0):
        """Publishes once, and then at `rate_hz` until the next call for the same topic."""
        if name not in self.publishers:
            self.publishers[name] = self.node.create_publisher(get_message(type), name, QOS_PROFILES[qos])
        publish_message = partial(self.publishers[name].publish, create_message(get_message(type), values))
        publish_message()
        self.set_periodic_callback(name, rate_hz, publish_message)

    async def publish_burst(self, name, message_count):
        """Publishes `data` from 0 to `message_count` - 1, without a pause, on a topic that `publish` has created."""
        for index in range(message_count):
            self.publishers[name].publish(self.publishers[name].msg_type(data=index))
        emit_event('published', name)

    async def publish_image(self, name, width, height):
        """Publishes one latched RGB image."""
        image_type = get_message('sensor_msgs/msg/Image')
        self.publishers[name] = self.node.create_publisher(image_type, name, QOS_PROFILES['latched'])
        self.publishers[name].publish(image_type(width=width, height=height, data=array('B', bytes(3 * width * height))))

    async def subscribe(self, name, type, qos='reliable'):
        self.node.create_subscription(get_message(type), name, partial(emit_event, 'message', name), QOS_PROFILES[qos])

    async def publish_clock(self, speed, jump_seconds=0):
        """Publishes /clock at `speed` times real time, after adding `jump_seconds` to it."""
        if '/clock' not in self.publishers:
            self.publishers['/clock'] = self.node.create_publisher(Clock, '/clock', QOS_PROFILES['best_effort'])
        start_seconds, base_seconds = time.monotonic(), self.sim_seconds + jump_seconds

        def publish_message():
            self.sim_seconds = base_seconds + speed * (time.monotonic() - start_seconds)
            stamp = {'sec': int(self.sim_seconds), 'nanosec': int(self.sim_seconds % 1 * 1e9)}
            self.publishers['/clock'].publish(create_message(Clock, {'clock': stamp}))

        self.set_periodic_callback('/clock', 100 if speed else 0, publish_message)
        publish_message()

    async def send_goal(self, name, type, goal, tag):
        if name not in self.clients:
            self.clients[name] = ActionClient(self.node, get_action(type), name, callback_group=self.callback_group)
        while not self.clients[name].server_is_ready():
            await self.resolve_after(0.02)
        self.goals[tag] = await self.clients[name].send_goal_async(
            create_message(get_action(type).Goal, goal), lambda update: emit_event('feedback', tag, update.feedback))
        if not self.goals[tag].accepted:
            return emit_event('result', tag, goalStatus='rejected')
        emit_event('accepted', tag)
        response = await self.goals[tag].get_result_async()
        emit_event('result', tag, response.result, goalStatus=TERMINAL_STATUS_NAMES.get(response.status, 'unknown'))

    async def cancel_goal(self, tag):
        emit_event('cancelling', tag)
        await self.goals[tag].cancel_goal_async()

    async def cancel_all_goals(self, name):
        await self.send_request(f'{name}/_action/cancel_goal', CancelGoal, CancelGoal.Request())

    async def call_service(self, name, type, request):
        service = get_service(type)
        emit_event('response', name, await self.send_request(name, service, create_message(service.Request, request)))

    async def send_request(self, name, service, request):
        client = self.node.create_client(service, name, callback_group=self.callback_group)
        while not client.service_is_ready():
            await self.resolve_after(0.02)
        return await client.call_async(request)


def main():
    rclpy.init(args=[])
    peer, commands = Peer(), queue.SimpleQueue()

    def run_commands():
        while not commands.empty():
            command = commands.get()
            peer.executor.create_task(partial(getattr(peer, command.pop('method')), **command))

    def read_commands():
        for line in sys.stdin:
            commands.put(json.loads(line))
            command_guard.trigger()
        os._exit(0)

    command_guard = peer.node.create_guard_condition(run_commands)
    threading.Thread(target=read_commands, daemon=True).start()
    emit_event('ready', 'peer')
    peer.executor.spin()


main()
