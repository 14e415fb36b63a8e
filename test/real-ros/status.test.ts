import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineErrorCodeTest, defineRosTest, type RosFixture } from './support/ros-fixture.ts';
import type { Peer } from './support/peer.ts';

const FIVE_FAILURES_TREE = join(import.meta.dirname, '..', 'recording', 'fixtures', 'five-failures.xml');
const PAYLOAD = '{distance: 2.5}';
const CAUSES_PATTERN =
  /1\. \S+IsNear.*\n +false: .*distance = 2\.5.*\n.*Dock.*\n +unavailable: .*\n +request: \{order: \d+\}\n.*Spin.*3 times.*\n +rejected: .*\n +request: .*\n.*Plan.*\n +aborted \(error code 208\): .*Küche\n +request: .*\n.*BackUpTimeout.*\n +timed out: /;
const [STATUS_TOPIC, TRANSITIONS_TOPIC] = ['/bt_executor/status', '/bt_executor/transitions'];

async function startFailingServers(fixture: RosFixture): Promise<Peer> {
  const peer = await fixture.startPeer();
  const result = { error_code: 208, error_msg: 'no path through the Küche' };
  peer.serveAction('spin', [{ shouldReject: true }]);
  peer.serveAction('plan', [{ durationSeconds: 0.2, shouldAbort: true, result }], 'nav2_msgs/action/ComputePathToPose');
  peer.serveAction('back_up', [{}]);
  return peer;
}

defineErrorCodeTest('run and the replay of its recording both report five failure causes', async (fixture) => {
  await startFailingServers(fixture);
  expect(
    await fixture
      .startProcess('bt-executor', 'run', FIVE_FAILURES_TREE, '--payload', PAYLOAD, '--record', 'a.mcap')
      .expectExit(1),
  ).toMatch(CAUSES_PATTERN);
  expect(await fixture.startProcess('bt-executor', 'replay', '--summary', 'a.mcap').expectExit(0)).toMatch(
    CAUSES_PATTERN,
  );
});

defineErrorCodeTest(
  "the action's result reports five failure causes, and rclpy receives the status and the transitions",
  async (fixture) => {
    const peer = await startFailingServers(fixture);
    fixture.startExecutor({});
    peer.subscribe(TRANSITIONS_TOPIC, 'bt_executor/msg/Transitions');
    peer.subscribe(STATUS_TOPIC, 'bt_executor/msg/TreeStatus');
    await peer.waitForMessage(STATUS_TOPIC, /"status":"IDLE"/);
    const { message } = await fixture
      .sendTreeGoal(peer, { tree_xml: readFileSync(FIVE_FAILURES_TREE, 'utf8'), payload: PAYLOAD })
      .waitForResult();
    expect(message.return_message).toMatch(CAUSES_PATTERN);
    expect(message.failures.map(({ count }) => count)).toEqual([1, 1, 3, 1, 1]);
    await peer.waitForMessage(
      TRANSITIONS_TOPIC,
      /"name":"Plan","from_status":"RUNNING","to_status":"FAILURE".*"error_code":208/,
    );

    const lateSubscriber = await fixture.startPeer();
    lateSubscriber.subscribe(STATUS_TOPIC, 'bt_executor/msg/TreeStatus', 'latched');
    const status = (await lateSubscriber.waitForEvent<{ nodes: object[] }>('message', STATUS_TOPIC)).message;
    expect(status).toMatchObject({
      tree: 'FiveFailures',
      status: 'FAILURE',
      outcome: 'FiveFailures failed.',
      node_count: 8,
    });
    expect(status.nodes.slice(5, 7)).toMatchObject([
      {
        path: 'Recover/Plan',
        type: 'RosAction',
        status: 'FAILURE',
        failure: expect.stringMatching(/Küche$/),
        parent: 0,
      },
      { path: 'Recover/BackUpTimeout' },
    ]);
  },
);

defineRosTest(
  'the recording of an executor that was killed can be replayed, and the installed package serves the viewer',
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{}]);
    const run = fixture.startRun('<Sequence><Sleep msec="100"/><Work/></Sequence>', '--record', 'a.mcap', '--view');
    const [url] = await run.waitForOutput(/http:\S+/);
    expect(await (await fetch(`${url}main.js`)).text()).toContain('EventSource');
    await peer.waitForEvent('started', 'work');
    await sleep(1000);
    run.sendGroupSignal('SIGKILL');
    await run.waitForExit();
    expect(await fixture.startProcess('bt-executor', 'replay', '--summary', 'a.mcap').expectExit(0)).toContain(
      'Running leaves at its last event: Work.',
    );
  },
);
