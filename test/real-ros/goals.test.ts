import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { BOOL, defineErrorCodeTest, defineRosTest } from './support/ros-fixture.ts';
import { MIDDLEWARE } from './support/middleware.ts';
import { FIBONACCI } from './support/peer.ts';

const GUARDED_TREE = '<ReactiveFallback><ReactiveSequence><Safe/><Work/></ReactiveSequence><Step/></ReactiveFallback>';
const createEchoLeaf = (order: number, resultKey: string): string =>
  `<RosAction action_name="work" type="${FIBONACCI}" goal="{order: ${order}}" result="{${resultKey}}"/>`;

defineRosTest(
  'a halt within 20 ms of the end of a goal, repeated 1,000 times, cancels or completes every goal',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('step', [{ durationSeconds: 0 }]);
    const branches = [0, 1, 2, 3].map((serverIndex) => {
      peer.serveAction(
        `server${serverIndex}`,
        Array.from({ length: 250 }, (_, index) => ({ durationSeconds: (index % 41) / 1000 })),
      );
      const leafXml = `<RosAction action_name="server${serverIndex}" type="${FIBONACCI}"/>`;
      return `<Repeat num_cycles="250"><ForceSuccess><Timeout msec="20">${leafXml}</Timeout></ForceSuccess></Repeat>`;
    });
    const warmUpLeaves = [0, 1, 2, 3].map(
      (serverIndex) => `<RosAction action_name="server${serverIndex}" type="${FIBONACCI}"/>`,
    );
    const executor = fixture.startExecutor({
      Stress: `<Sequence>${warmUpLeaves.join('')}<Parallel>${branches.join('')}</Parallel></Sequence>`,
      Next: '<Step/>',
    });
    expect((await fixture.sendTreeGoal(peer, 'Stress').waitForResult(100)).message.return_message).toBe(
      'Stress succeeded.',
    );
    expect((await fixture.sendTreeGoal(peer, 'Next').waitForResult()).goalStatus).toBe('succeeded');
    const goalStatuses = peer.events.filter(({ kind }) => kind === 'ended').map(({ goalStatus }) => goalStatus);
    expect(goalStatuses).toHaveLength(peer.events.filter(({ kind }) => kind === 'started').length);
    expect(new Set(goalStatuses)).toEqual(new Set(['succeeded', 'canceled']));
    expect(executor.output).not.toContain('[ERROR]');
  },
);

defineRosTest('a goal that is halted before it is accepted is cancelled on acceptance', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{ acceptDelaySeconds: 1.5 }]);
  fixture.startExecutor({ Main: '<Work/>' });
  const goal = fixture.sendTreeGoal(peer, 'Main');
  await peer.waitForEvent('goal', 'work');
  goal.cancel();
  expect((await goal.waitForResult()).goalStatus).toBe('canceled');
  expect(peer.getGoalLog()).toEqual(['work 0 goal', 'work 0 cancel', 'work 0 canceled']);
});

defineRosTest(
  'a goal that is accepted after server_timeout, and after the run has failed, is cancelled',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{ acceptDelaySeconds: 9 }]);
    expect(await fixture.startRun('<Work/>').expectExit(1)).toContain('timed out');
    expect((await peer.waitForEvent('ended', 'work')).goalStatus).toBe('canceled');
  },
);

defineRosTest("a cancelled goal's late feedback and result change nothing in the next run", async (fixture) => {
  const peer = await fixture.startPeer();
  const staleMessage = { sequence: [666] };
  peer.serveAction('work', [
    { cancelDelaySeconds: 3, feedback: staleMessage, result: staleMessage },
    { durationSeconds: 2.5, result: { sequence: [1] } },
  ]);
  const xml = `<RosAction action_name="work" type="${FIBONACCI}" result="{result}" feedback="{feedback}"/>`;
  // The second goal is sent 5 times `cancel_timeout` after the cancel response, before the first has stopped.
  fixture.startExecutor({ Main: xml }, '--ros-args', '-p', 'cancel_timeout:=0.4');
  const firstGoal = fixture.sendTreeGoal(peer, 'Main');
  await peer.waitForEvent('started', 'work');
  firstGoal.cancel();
  await firstGoal.waitForResult();
  const { goalStatus, message } = await fixture.sendTreeGoal(peer, 'Main').waitForResult();
  expect([goalStatus, parse(message.blackboard)]).toEqual(['succeeded', { result: { sequence: [1] } }]);
  expect(peer.getGoalLog().slice(-3)).toEqual(['work 1 goal', 'work 0 canceled', 'work 1 succeeded']);
});

defineRosTest(
  'three leaves on one server whose goals end immediately each send one goal and receive its result',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{ durationSeconds: 0, shouldEchoOrder: true }]);
    fixture.startExecutor({
      Main: `<Parallel>${createEchoLeaf(1, 'a')}${createEchoLeaf(2, 'b')}${createEchoLeaf(3, 'c')}</Parallel>`,
    });
    const { message } = await fixture.sendTreeGoal(peer, 'Main').waitForResult();
    expect(parse(message.blackboard)).toEqual({ a: { sequence: [1] }, b: { sequence: [2] }, c: { sequence: [3] } });
    expect(peer.getEvents('goal', 'work')).toHaveLength(3);
  },
);

defineRosTest('two rejections under a Retry of 3 end in SUCCESS, and are listed in failures', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{ shouldReject: true }, { shouldReject: true }, { durationSeconds: 0 }]);
  fixture.startExecutor({ Main: '<RetryUntilSuccessful num_attempts="3"><Work/></RetryUntilSuccessful>' });
  const { message } = await fixture.sendTreeGoal(peer, 'Main').waitForResult();
  expect(message).toMatchObject({ node_status: 'SUCCESS', failures: [{ reason: 'rejected', count: 2 }] });
});

defineErrorCodeTest("an abort's error code and message reach the blackboard and the result", async (fixture) => {
  const peer = await fixture.startPeer();
  const type = 'nav2_msgs/action/FollowPath';
  peer.serveAction(
    'follow_path',
    [{ durationSeconds: 0, shouldAbort: true, result: { error_code: 105, error_msg: 'stuck' } }],
    type,
  );
  fixture.startExecutor({
    Main: `<RosAction action_name="follow_path" type="${type}" result="{result}" error="{error}"/>`,
  });
  const { goalStatus, message } = await fixture.sendTreeGoal(peer, 'Main').waitForResult();
  expect([goalStatus, message.node_status]).toEqual(['aborted', 'FAILURE']);
  expect(message.failures).toMatchObject([
    { reason: 'aborted', error_code: 105, message: expect.stringContaining('stuck') },
  ]);
  expect(message.return_message).toMatch(/105[^]*stuck|stuck[^]*105/);
  expect(parse(message.blackboard).result).toMatchObject({ error_code: 105, error_msg: 'stuck' });
});

defineRosTest('a goal that another client cancels is a FAILURE', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{}]);
  const run = fixture.startRun('<Work/>');
  await peer.waitForEvent('started', 'work');
  peer.sendCommand('cancel_all_goals', { name: 'work' });
  expect(await run.expectExit(1)).toContain('cancelled by another');
});

for (const cancelPolicy of ['reject', 'ignore'] as const) {
  defineRosTest(
    `the result and the diagnostics name a goal whose server ${cancelPolicy}s its cancel request`,
    async (fixture) => {
      const peer = await fixture.startPeer();
      peer.serveAction('work', [{ cancelPolicy }]);
      peer.subscribe('/diagnostics', 'diagnostic_msgs/msg/DiagnosticArray');
      fixture.startExecutor({ Main: '<Work/>' });
      const goal = fixture.sendTreeGoal(peer, 'Main');
      await peer.waitForEvent('started', 'work');
      goal.cancel();
      const { goalStatus, message } = await goal.waitForResult(5);
      expect([goalStatus, message.return_message]).toEqual([
        'canceled',
        expect.stringMatching(/\/work is not confirmed stopped/),
      ]);
      await peer.waitForMessage('/diagnostics', /\/work is not confirmed stopped/);
    },
  );
}

defineRosTest(
  'when a reactive node switches actions, the first has stopped before the second is sent',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{ cancelDelaySeconds: 0.5 }]);
    peer.serveAction('step', [{ durationSeconds: 0 }]);
    peer.publish('danger', BOOL, { data: false }, { rateHz: 20 });
    const run = fixture.startRun(GUARDED_TREE);
    await peer.waitForEvent('started', 'work');
    peer.publish('danger', BOOL, { data: true }, { rateHz: 20 });
    await run.expectExit(0);
    expect(peer.getGoalLog()).toEqual([
      'work 0 goal',
      'work 0 cancel',
      'work 0 canceled',
      'step 0 goal',
      'step 0 succeeded',
    ]);
  },
);

defineRosTest(
  'a killed server is reported lost within 2 s of the end of its lease, while a goal without feedback on a live server continues',
  async (fixture) => {
    const [killedPeer, livePeer] = await Promise.all([fixture.startPeer(), fixture.startPeer()]);
    killedPeer.serveAction('work', [{}]);
    livePeer.serveAction('step', [{}]);
    fixture.startExecutor({ Main: '<Parallel success_count="1"><Work/><Step/></Parallel>' });
    const goal = fixture.sendTreeGoal(livePeer, 'Main');
    await Promise.all([killedPeer.waitForEvent('started', 'work'), livePeer.waitForEvent('started', 'step')]);
    killedPeer.sendSignal('SIGKILL');
    await sleep((MIDDLEWARE.leaseSeconds + 2) * 1000);
    expect([goal.isRunning(), livePeer.getGoalLog()]).toEqual([true, ['step 0 goal']]);
    goal.cancel();
    expect((await goal.waitForResult()).message.failures).toMatchObject([{ reason: 'server lost' }]);
  },
);

defineRosTest(
  'a server that restarts under the same name is reported lost within 2 s, and receives the next goal',
  async (fixture) => {
    const [firstPeer, secondPeer] = await Promise.all([fixture.startPeer(), fixture.startPeer()]);
    firstPeer.serveAction('work', [{}]);
    fixture.startExecutor({ Main: '<Fallback><Work/><Work/></Fallback>' });
    const goal = fixture.sendTreeGoal(secondPeer, 'Main');
    await firstPeer.waitForEvent('started', 'work');
    await sleep(200);
    firstPeer.sendSignal('SIGKILL');
    await firstPeer.waitForExit();
    secondPeer.serveAction('work', [{ durationSeconds: 0 }]);
    expect((await goal.waitForResult(2)).message).toMatchObject({
      node_status: 'SUCCESS',
      failures: [{ reason: 'server lost' }],
    });
  },
);

defineRosTest(
  'a missing server in an unticked branch causes no failure, and a server that starts 2 s late is used',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('step', [{ durationSeconds: 0 }]);
    const missingServerLeaf = `<RosAction action_name="absent" type="${FIBONACCI}"/>`;
    const run = fixture.startRun(`<Sequence><Fallback><Step/>${missingServerLeaf}</Fallback><Work/></Sequence>`);
    await peer.waitForEvent('ended', 'step');
    await sleep(2000);
    peer.serveAction('work', [{ durationSeconds: 0 }]);
    expect(await run.expectExit(0)).not.toContain('unavailable');
    expect(peer.getGoalLog()).toContain('work 0 succeeded');
  },
);

defineRosTest('an autostarted tree waits for a server that starts 30 s late, and logs its name', async (fixture) => {
  const peer = await fixture.startPeer();
  const executor = fixture.startExecutor({ Main: '<Work/>' }, '--ros-args', '-p', 'autostart:=Main');
  await executor.waitForOutput(/Waiting .* \/work/);
  await sleep(30_000);
  peer.serveAction('work', [{ durationSeconds: 0 }]);
  await executor.waitForOutput(/Main succeeded/);
  expect(peer.getGoalLog()).toEqual(['work 0 goal', 'work 0 succeeded']);
});

defineRosTest(
  'an unknown tree, malformed XML and an invalid payload are aborted with an error, and do not preempt the running tree',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{}]);
    peer.serveAction('step', [{ durationSeconds: 0 }]);
    fixture.startExecutor({ Main: '<Work/>', Valid: '<Step/>' });
    const runningGoal = fixture.sendTreeGoal(peer, 'Main');
    await peer.waitForEvent('started', 'work');
    const invalidGoals: [object, RegExp][] = [
      [{ target_tree: 'Mian' }, /"Mian".*Did you mean "Main"/s],
      [{ tree_xml: '<Sequence>\n<Step></Sequence>' }, /:2:\d+/],
      [{ target_tree: 'Valid', payload: '{unclosed: [' }, /payload/i],
    ];
    for (const [goal, expectedError] of invalidGoals) {
      const { goalStatus, message } = await fixture.sendTreeGoal(peer, goal).waitForResult();
      expect([goalStatus, message.return_message]).toEqual(['aborted', expect.stringMatching(expectedError)]);
    }
    expect([runningGoal.isRunning(), peer.getGoalLog()]).toEqual([true, ['work 0 goal']]);
    expect((await fixture.sendTreeGoal(peer, 'Valid').waitForResult()).goalStatus).toBe('succeeded');
    expect((await runningGoal.waitForResult()).message.return_message).toContain('preempted');
    expect(peer.getGoalLog().slice(1)).toEqual(['work 0 cancel', 'work 0 canceled', 'step 0 goal', 'step 0 succeeded']);
  },
);

defineRosTest(
  'an executor that is suspended for longer than the DDS lease receives the result after it resumes',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.sendCommand('serve_action', {
      name: 'work',
      type: FIBONACCI,
      behaviours: [{ durationSeconds: 12 }],
      result_timeout_seconds: 60,
    });
    const run = fixture.startRun('<Work/>');
    await peer.waitForEvent('started', 'work');
    await sleep(300);
    run.sendSignal('SIGSTOP');
    await peer.waitForEvent('ended', 'work');
    run.sendSignal('SIGCONT');
    expect(await run.expectExit(0)).toContain('Main succeeded');
  },
);

defineRosTest('a goal is cancelled when a second server starts under the same name', async (fixture) => {
  const [firstPeer, secondPeer] = await Promise.all([fixture.startPeer(), fixture.startPeer()]);
  firstPeer.serveAction('work', [{}]);
  const run = fixture.startRun('<Work/>');
  await firstPeer.waitForEvent('started', 'work');
  secondPeer.serveAction('work', [{}]);
  expect(await run.expectExit(1)).toContain('two servers');
  expect((await firstPeer.waitForEvent('ended', 'work')).goalStatus).toBe('canceled');
});
