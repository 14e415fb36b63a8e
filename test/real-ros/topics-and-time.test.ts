import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BOOL, defineRosTest } from './support/ros-fixture.ts';

const QOS_NAMES = ['best_effort', 'reliable', 'latched'] as const;
const SIM_TIME_ARGUMENTS = ['--ros-args', '-p', 'use_sim_time:=true'];
const createTopicCondition = (topic: string, extraAttributes = ''): string =>
  `<TopicCondition topic_name="${topic}" type="${BOOL}" test="msg.data" ${extraAttributes}/>`;

/** Returns the user and system CPU time of process `pid`. /proc reports both in units of 10 ms. */
function getCpuSeconds(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

defineRosTest(
  'best-effort, reliable and latched publishers that start before the run are received with no QoS setting',
  async (fixture) => {
    const peer = await fixture.startPeer();
    for (const qos of QOS_NAMES) peer.publish(qos, BOOL, { data: true }, { qos, rateHz: qos === 'latched' ? 0 : 10 });
    const run = fixture.startRun(`<Sequence>${QOS_NAMES.map((qos) => createTopicCondition(qos)).join('')}</Sequence>`);
    expect(await run.expectExit(0)).toContain('Main succeeded');
  },
);

defineRosTest(
  'best-effort, reliable and latched publishers that start during the run are received with no QoS setting',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('step', [{ durationSeconds: 0 }]);
    const conditionsXml = QOS_NAMES.map((qos) => createTopicCondition(qos, 'if_no_data="FAILURE"')).join('');
    const retryXml = `<RetryUntilSuccessful num_attempts="-1"><Sequence>${conditionsXml}</Sequence></RetryUntilSuccessful>`;
    const run = fixture.startRun(`<Sequence><Step/>${retryXml}</Sequence>`);
    await peer.waitForEvent('ended', 'step');
    for (const qos of QOS_NAMES) peer.publish(qos, BOOL, { data: true }, { qos, rateHz: qos === 'latched' ? 0 : 10 });
    expect(await run.expectExit(0)).toContain('Main succeeded');
  },
);

defineRosTest('WaitForTopic ignores a message that was latched before its new subscription', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.publish('flag', BOOL, { data: true }, { qos: 'latched', rateHz: 0 });
  const waitXml = `<Timeout msec="1500"><WaitForTopic topic_name="flag" type="${BOOL}"/></Timeout>`;
  const run = fixture.startRun(`<Sequence><Inverter>${waitXml}</Inverter>${createTopicCondition('flag')}</Sequence>`);
  expect(await run.expectExit(0)).toContain('Main succeeded');
});

defineRosTest(
  'a message that was latched before the run is available in the first tick, and by later runs',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.publish('danger', BOOL, { data: true }, { qos: 'latched' });
    fixture.startExecutor({ Main: '<Danger/>' });
    expect((await fixture.sendTreeGoal(peer, 'Main').waitForResult()).goalStatus).toBe('succeeded');
    await sleep(6000);
    expect((await fixture.sendTreeGoal(peer, 'Main').waitForResult()).goalStatus).toBe('succeeded');
  },
);

defineRosTest('the age of a message that was latched before the run includes that time', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.publish('danger', BOOL, { data: true }, { qos: 'latched' });
  await sleep(3000);
  expect(await fixture.startRun('<Danger max_age="2" if_no_data="FAILURE"/>').expectExit(1)).toContain('stale');
  await fixture.startRun('<Danger max_age="600"/>').expectExit(0);
});

for (const guardXml of ['<Safe/>', '<Inverter><Danger/></Inverter>']) {
  defineRosTest(
    `${guardXml} succeeds at 100 Hz on a 1 Hz topic, and fails the run when the topic becomes stale`,
    async (fixture) => {
      const peer = await fixture.startPeer();
      peer.serveAction('work', [{}]);
      peer.publish('danger', BOOL, { data: false }, { rateHz: 1 });
      const run = fixture.startRun(
        `<ReactiveSequence>${guardXml}<Work/></ReactiveSequence>`,
        '--ros-args',
        '-p',
        'tick_rate:=100',
      );
      await peer.waitForEvent('started', 'work');
      await sleep(6000);
      expect(peer.getGoalLog()).toEqual(['work 0 goal']);
      peer.publish('danger', BOOL, { data: false });
      expect(await run.expectExit(1, 8)).toMatch(/stale[^]*\/danger/);
      expect(peer.getGoalLog()).toEqual(['work 0 goal', 'work 0 cancel', 'work 0 canceled']);
    },
  );
}

defineRosTest(
  'an unlimited retry of a false condition does not busy-wait, receives the next message and can be cancelled',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.publish('danger', BOOL, { data: false }, { qos: 'latched' });
    const executor = fixture.startExecutor({
      Main: '<RetryUntilSuccessful num_attempts="-1"><Danger/></RetryUntilSuccessful>',
    });
    const firstGoal = fixture.sendTreeGoal(peer, 'Main');
    await firstGoal.waitForAcceptance();
    await sleep(1000);
    const startCpuSeconds = getCpuSeconds(executor.pid);
    await sleep(3000);
    expect((getCpuSeconds(executor.pid) - startCpuSeconds) / 3).toBeLessThan(0.25);
    firstGoal.cancel();
    expect((await firstGoal.waitForResult(1)).goalStatus).toBe('canceled');

    const secondGoal = fixture.sendTreeGoal(peer, 'Main');
    await secondGoal.waitForAcceptance();
    peer.publish('danger', BOOL, { data: true });
    expect((await secondGoal.waitForResult(2)).goalStatus).toBe('succeeded');
  },
);

const TIMED_TREES = {
  Sleep: '<Sleep msec="20000"/>',
  Delay: '<Delay delay_msec="20000"><AlwaysSuccess/></Delay>',
  Timeout: '<Inverter><Timeout msec="20000"><Work/></Timeout></Inverter>',
};
for (const [nodeId, xml] of Object.entries(TIMED_TREES)) {
  defineRosTest(`a ${nodeId} of 20 s follows a /clock that pauses, jumps back and runs at 10x`, async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{}]);
    peer.serveAction('step', [{ durationSeconds: 0 }]);
    peer.sendCommand('publish_clock', { speed: 10 });
    fixture.startExecutor({ Main: `<Sequence><Step/>${xml}</Sequence>` }, ...SIM_TIME_ARGUMENTS);
    const goal = fixture.sendTreeGoal(peer, 'Main');
    await peer.waitForEvent('ended', 'step');
    await sleep(500);
    peer.sendCommand('publish_clock', { speed: 0 });
    await sleep(3000);
    expect(goal.isRunning()).toBe(true);
    peer.sendCommand('publish_clock', { speed: 10, jump_seconds: -90 });
    expect((await goal.waitForResult(5)).goalStatus).toBe('succeeded');
  });
}

defineRosTest('a run can be cancelled while /clock is paused', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{}]);
  peer.sendCommand('publish_clock', { speed: 1 });
  fixture.startExecutor({ Main: '<Timeout msec="60000"><Work/></Timeout>' }, ...SIM_TIME_ARGUMENTS);
  const goal = fixture.sendTreeGoal(peer, 'Main');
  await peer.waitForEvent('started', 'work');
  peer.sendCommand('publish_clock', { speed: 0 });
  await sleep(300);
  goal.cancel();
  expect((await goal.waitForResult(2)).goalStatus).toBe('canceled');
  expect(peer.getGoalLog()).toEqual(['work 0 goal', 'work 0 cancel', 'work 0 canceled']);
});
