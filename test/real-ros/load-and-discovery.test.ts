import { BOOL, defineRosTest } from './support/ros-fixture.ts';

const INT32 = 'std_msgs/msg/Int32';
const IMAGE_TYPE = 'sensor_msgs/msg/Image';
const CANCELLED_GOAL_LOG = ['work 0 goal', 'work 0 cancel', 'work 0 canceled'];
const CONSECUTIVE_RUN_COUNT = 10;

defineRosTest('WaitForTopic and a guard test every message of a burst', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{}]);
  peer.sendCommand('publish', { name: 'count', type: INT32, values: { data: -1 }, qos: 'deep', rate_hz: 10 });
  const topicPorts = `topic_name="count" type="${INT32}"`;
  const guardXml = `<TopicCondition ${topicPorts} test="msg.data != 9" max_age="inf"/>`;
  const run = fixture.startRun(
    `<Parallel>
      <WaitForTopic ${topicPorts} test="msg.data == 5"/>
      <Inverter><ReactiveSequence>${guardXml}<Work/></ReactiveSequence></Inverter>
    </Parallel>`,
  );
  await peer.waitForEvent('started', 'work');
  // The whole burst is queued before the executor can take its first message.
  run.sendSignal('SIGSTOP');
  peer.sendCommand('publish_burst', { name: 'count', message_count: 100 });
  await peer.waitForEvent('published', 'count');
  run.sendSignal('SIGCONT');
  await run.expectExit(0);
  expect(peer.getGoalLog()).toEqual(CANCELLED_GOAL_LOG);
});

defineRosTest(
  'a guard on a live topic stays valid and detects a pulse while large goals are refused',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{}]);
    const publisher = await fixture.startPeer();
    publisher.publish('danger', BOOL, { data: false }, { rateHz: 100 });
    fixture.startExecutor({ Main: '<ReactiveSequence><Safe/><Work/></ReactiveSequence>' });
    const guardedGoal = fixture.sendTreeGoal(peer, 'Main');
    await peer.waitForEvent('started', 'work');

    const payload = Array.from({ length: 7000 }, (_, index) => `k${index}: 1`).join('\n');
    const tree_xml = `<Sequence>${'<AlwaysSuccess/>'.repeat(50_000)}<Unknown/></Sequence>`;
    const invalidGoals = [{ target_tree: 'Unknown', payload }, { tree_xml }];
    for (const goal of invalidGoals) {
      const { goalStatus, message } = await fixture.sendTreeGoal(peer, goal).waitForResult(60);
      expect([goalStatus, message.return_message]).toEqual(['aborted', expect.stringContaining('"Unknown"')]);
    }
    expect([guardedGoal.isRunning(), peer.getGoalLog()]).toEqual([true, ['work 0 goal']]);

    await fixture.sendTreeGoal(peer, { tree_xml }).waitForAcceptance();
    for (const data of [true, false]) publisher.publish('danger', BOOL, { data }, { rateHz: 100 });
    const { message } = await guardedGoal.waitForResult();
    expect(message.failures).toMatchObject([{ reason: 'false' }]);
    expect(peer.getGoalLog()).toEqual(CANCELLED_GOAL_LOG);
  },
);

defineRosTest(
  'after SIGTERM with an image on the blackboard, the client receives a bounded result',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{}]);
    peer.sendCommand('publish_image', { name: 'image', width: 1920, height: 1080 });
    const executor = fixture.startExecutor({
      Main: `<Sequence>
      <Script code="label := 'kept'"/>
      <WaitForTopic topic_name="image" type="${IMAGE_TYPE}" qos="latched" message="{image}"/><Work/>
    </Sequence>`,
    });
    const goal = fixture.sendTreeGoal(peer, 'Main');
    await peer.waitForEvent('started', 'work');
    executor.sendSignal('SIGTERM');
    const { blackboard } = (await goal.waitForResult()).message;
    expect(blackboard.length).toBeLessThan(1000);
    expect(blackboard).toContain('kept');
    await executor.expectExit(0);
    expect(peer.getGoalLog()).toEqual(CANCELLED_GOAL_LOG);
  },
);

defineRosTest(
  `each of ${CONSECUTIVE_RUN_COUNT} consecutive runs delivers the message that it publishes`,
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.subscribe('count', INT32);
    for (let index = 0; index < CONSECUTIVE_RUN_COUNT; index++) {
      await fixture
        .startRun(`<RosPublish topic_name="count" type="${INT32}" message="{data: ${index}}"/>`)
        .expectExit(0);
      expect((await peer.waitForEvent('message', 'count', index)).message).toEqual({ data: index });
    }
  },
);

defineRosTest(
  `none of ${CONSECUTIVE_RUN_COUNT} consecutive runs applies if_no_data to a live topic`,
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.publish('danger', BOOL, { data: true }, { rateHz: 20 });
    for (let index = 0; index < CONSECUTIVE_RUN_COUNT; index++)
      expect(await fixture.startRun('<Safe if_no_data="SUCCESS"/>').expectExit(1)).toMatch(/false: .*msg\.data/);
  },
);

for (const cancelSource of ['the watchdog', 'the next executor']) {
  defineRosTest(
    `under chained remap rules, a goal and its cancellation by ${cancelSource} use one rule`,
    async (fixture) => {
      const peer = await fixture.startPeer();
      for (const name of ['work', 'second', 'third']) peer.serveAction(name, [{}]);
      const rosArgs = ['--ros-args', '-r', 'work:=second', '-r', 'second:=third'];
      const executor = fixture.startExecutor({ Main: '<Work/>' }, ...rosArgs);
      fixture.sendTreeGoal(peer, 'Main');
      await peer.waitForEvent('started', 'second');
      if (cancelSource === 'the next executor') fixture.killWatchdogs();
      executor.sendSignal('SIGKILL');
      if (cancelSource === 'the next executor') fixture.startExecutor({}, ...rosArgs);
      await peer.waitForEvent('ended', 'second', 0, 60);
      expect(peer.getGoalLog()).toEqual(['second 0 goal', 'second 0 cancel', 'second 0 canceled']);
    },
  );
}
