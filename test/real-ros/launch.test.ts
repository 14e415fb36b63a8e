import { join } from 'node:path';
import { REPOSITORY_ROOT } from './support/colcon.ts';
import { defineRosTest } from './support/ros-fixture.ts';
import type { Peer } from './support/peer.ts';
import { waitUntil } from './support/test-process.ts';

const GOAL_STATUS_NAMES = ['unknown', 'accepted', 'executing', 'canceling', 'succeeded', 'canceled', 'aborted'];

/** Returns a function that waits until the latest goal of the navigation server has `expectedStatus`. */
function subscribeToNavigationStatus(peer: Peer, namespace = ''): (expectedStatus: string) => Promise<unknown> {
  const topic = `${namespace}/navigate_to_pose/_action/status`;
  peer.subscribe(topic, 'action_msgs/msg/GoalStatusArray', 'latched');
  const getLatestStatus = (): string | undefined => {
    const statusList = peer.getEvents<{ status_list: { status: number }[] }>('message', topic).at(-1)
      ?.message.status_list;
    return GOAL_STATUS_NAMES[statusList?.at(-1)?.status ?? 0];
  };
  return (expectedStatus) =>
    waitUntil(
      () => getLatestStatus() === expectedStatus,
      () => `a goal on ${topic} to be ${expectedStatus} (it is ${getLatestStatus()})`,
    );
}

defineRosTest(
  'ros2 action send_goal runs the demo patrol within 30 s, and ros2 topic echo shows its running leaves',
  async (fixture) => {
    const launch = fixture.startLaunch('demo.launch.py');
    await launch.waitForOutput(/Ready for goals/);
    const topicEcho = fixture.startProcess(
      'ros2',
      'topic',
      'echo',
      '--no-daemon',
      '/bt_executor/status',
      'bt_executor/msg/TreeStatus',
    );
    await topicEcho.waitForOutput(/status: IDLE/);
    const goalArguments = ['/bt_executor/execute_tree', 'bt_executor/action/ExecuteTree', '{target_tree: Patrol}'];
    const output = await fixture
      .startProcess('ros2', 'action', 'send_goal', '--feedback', ...goalArguments)
      .expectExit(0, 30);
    expect(output).toMatch(/Feedback:\s+message: .*NavigateToPose[^]*Goal finished with status: SUCCEEDED/);
    expect(topicEcho.output).toMatch(
      /status: RUNNING\nis_paused: false\npause_reason: ''\nrunning_leaves:\n- .*NavigateToPose/,
    );
    await topicEcho.waitForOutput(/tree: Patrol\nstatus: SUCCESS/);
    expect(launch.output).not.toContain('undefined symbol');
  },
);

defineRosTest(
  "cancelling the demo's patrol cancels its navigation goal, and Ctrl-C shuts down both nodes cleanly",
  async (fixture) => {
    const launch = fixture.startLaunch('demo.launch.py');
    const peer = await fixture.startPeer();
    const waitForStatus = subscribeToNavigationStatus(peer);
    const goal = fixture.sendTreeGoal(peer, { target_tree: 'Patrol', payload: '{waypoints: [{x: 9, y: 0}]}' });
    await waitForStatus('executing');
    goal.cancel();
    expect((await goal.waitForResult()).goalStatus).toBe('canceled');
    await waitForStatus('canceled');
    launch.sendGroupSignal('SIGINT');
    expect((await launch.expectExit(0)).match(/finished cleanly/g)).toHaveLength(2);
  },
);

defineRosTest('the patrol runs against an rclpy navigation server and battery publisher', async (fixture) => {
  const peer = await fixture.startPeer();
  const publishBattery = (percentage: number): void =>
    peer.publish('battery_state', 'sensor_msgs/msg/BatteryState', { percentage }, { rateHz: 10, qos: 'best_effort' });
  const successBehaviour = { durationSeconds: 0.1 };
  peer.serveAction('navigate_to_pose', [successBehaviour, {}, successBehaviour], 'nav2_msgs/action/NavigateToPose');
  publishBattery(0.9);
  fixture.startLaunch('executor.launch.py', `tree_paths:=${join(REPOSITORY_ROOT, 'trees')}`);
  const goal = fixture.sendTreeGoal(peer, 'Patrol');
  await peer.waitForEvent('started', 'navigate_to_pose', 1);
  publishBattery(0.1);
  await peer.waitForEvent('ended', 'navigate_to_pose', 2);
  await waitUntil(
    () => peer.getEvents('feedback', 'goal 0').some(({ message }) => /WaitUntilCharged/.test(String(message.message))),
    () => 'feedback that names WaitUntilCharged',
  );
  publishBattery(1);
  expect((await goal.waitForResult()).goalStatus).toBe('succeeded');
  type Goal = { pose: { header: { frame_id: string }; pose: { position: { x: number; y: number } } } };
  const goalPositions = peer
    .getEvents<Goal>('goal', 'navigate_to_pose')
    .map(({ message: { pose } }) => `${pose.header.frame_id} ${pose.pose.position.x},${pose.pose.position.y}`);
  expect(goalPositions).toEqual(['map 3,0', 'map 3,3', 'map 0,1', 'map 3,3', 'map -2,3', 'map 0,0']);
  expect(peer.getGoalLog()).toContain('navigate_to_pose 1 canceled');
});

defineRosTest("cancelling the fleet's goal stops both robots, and the next goal succeeds", async (fixture) => {
  const launch = fixture.startLaunch('fleet.launch.py');
  const peer = await fixture.startPeer();
  const statusWaiters = ['/robot1', '/robot2'].map((namespace) => subscribeToNavigationStatus(peer, namespace));
  await launch.waitForOutput(/(Ready for goals[^]*){3}/);
  const goal = fixture.sendTreeGoal(peer, 'Fleet');
  await Promise.all(statusWaiters.map((waitForStatus) => waitForStatus('executing')));
  goal.cancel();
  expect((await goal.waitForResult()).goalStatus).toBe('canceled');
  await Promise.all(statusWaiters.map((waitForStatus) => waitForStatus('canceled')));
  expect((await fixture.sendTreeGoal(peer, 'Fleet').waitForResult(60)).message.return_message).toBe('Fleet succeeded.');
});
