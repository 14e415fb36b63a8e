import { join } from 'node:path';
import { INSTALLED_PACKAGE } from './support/colcon.ts';
import { MIDDLEWARE } from './support/middleware.ts';
import { FIBONACCI, type GoalBehaviour, type Peer } from './support/peer.ts';
import { defineRosTest, type RosFixture } from './support/ros-fixture.ts';
import { waitUntil } from './support/test-process.ts';

const BURST_GOAL_COUNT = 200;
/** Halts `Work` after its server has been discovered and has received the goal. */
const HALTED_WORK_XML = `<Timeout msec="${MIDDLEWARE.discoverySeconds * 1000}"><Work/></Timeout>`;

async function startServer(fixture: RosFixture, behaviour: GoalBehaviour = {}, name = 'work'): Promise<Peer> {
  const peer = await fixture.startPeer();
  peer.serveAction(name, [behaviour]);
  return peer;
}

async function waitForWatchdogExit(fixture: RosFixture): Promise<void> {
  await waitUntil(
    () => fixture.findWatchdogPids().length === 0,
    () => 'the watchdog to exit',
  );
}

async function expectGoalCanceled(fixture: RosFixture, peer: Peer, name = 'work'): Promise<void> {
  expect((await peer.waitForEvent('ended', name)).goalStatus).toBe('canceled');
  await waitForWatchdogExit(fixture);
}

for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
  defineRosTest(`${BURST_GOAL_COUNT} goals on one server all arrive, and ${signal} cancels all`, async (fixture) => {
    const peer = await startServer(fixture);
    const run = fixture.startRun(`<Parallel>${'<Work/>'.repeat(BURST_GOAL_COUNT)}</Parallel>`);
    await peer.waitForEvent('started', 'work', BURST_GOAL_COUNT - 1, 60);
    expect(peer.getEvents('cancel', 'work')).toEqual([]);
    run.sendSignal(signal);
    await peer.waitForEvent('ended', 'work', BURST_GOAL_COUNT - 1, 60);
    expect(new Set(peer.getEvents('ended', 'work').map(({ goalStatus }) => goalStatus))).toEqual(new Set(['canceled']));
    await waitForWatchdogExit(fixture);
  });
}

defineRosTest('100 goals that finish immediately, and 100 service requests, all succeed', async (fixture) => {
  const peer = await startServer(fixture, { durationSeconds: 0 });
  peer.sendCommand('serve_echo', { name: 'echo', type: 'std_srvs/srv/Empty' });
  const leavesXml = '<Work/><RosService service_name="echo" type="std_srvs/srv/Empty"/>';
  await fixture.startRun(`<Parallel>${leavesXml.repeat(100)}</Parallel>`).expectExit(0);
  await peer.waitForEvent('request', 'echo', 99);
  await peer.waitForEvent('ended', 'work', 99);
});

for (const signal of ['SIGKILL', 'SIGQUIT'] as const) {
  defineRosTest(`after ${signal} to the process group of run, its remapped goal is cancelled`, async (fixture) => {
    const peer = await startServer(fixture, {}, '/robot/job');
    const run = fixture.startRun('<Work/>', '--ros-args', '-r', '__ns:=/robot', '-r', 'work:=job');
    await peer.waitForEvent('started', '/robot/job');
    run.sendGroupSignal(signal);
    await expectGoalCanceled(fixture, peer, '/robot/job');
  });
}

defineRosTest('the watchdog cancels no goal of another executor with the same name', async (fixture) => {
  const peer = await startServer(fixture);
  const killedRun = fixture.startRun('<Work/>');
  await peer.waitForEvent('started', 'work', 0);
  fixture.startRun('<Work/>');
  await peer.waitForEvent('started', 'work', 1);
  killedRun.sendSignal('SIGKILL');
  await waitUntil(
    () => fixture.findWatchdogPids().length === 1 && peer.getEvents('ended', 'work').length > 0,
    () => 'one watchdog to exit',
  );
  expect(peer.getGoalLog().filter((entry) => entry.startsWith('work 1'))).toEqual(['work 1 goal']);
});

defineRosTest('a goal that is accepted 6 s after SIGKILL is cancelled', async (fixture) => {
  const peer = await startServer(fixture, { acceptDelaySeconds: 6 });
  const run = fixture.startRun('<Work/>');
  await peer.waitForEvent('goal', 'work');
  run.sendSignal('SIGKILL');
  await expectGoalCanceled(fixture, peer);
});

defineRosTest('if a server rejects cancel requests for 6 s, run exits 1 and the goal is cancelled', async (fixture) => {
  const peer = await startServer(fixture, { cancelRejectionSeconds: 6 });
  const run = fixture.startRun(`<ForceSuccess>${HALTED_WORK_XML}</ForceSuccess>`);
  expect(await run.expectExit(1)).toMatch(/not confirmed stopped: its server has rejected the cancel request/);
  await expectGoalCanceled(fixture, peer);
});

defineRosTest('a goal whose server is unreachable until after run has exited is cancelled', async (fixture) => {
  const peer = await startServer(fixture);
  const run = fixture.startRun('<Work/>');
  await peer.waitForEvent('started', 'work');
  peer.sendSignal('SIGSTOP');
  expect(await run.expectExit(1, 60)).toMatch(/not confirmed stopped: its server is no longer in the ROS graph/);
  peer.sendSignal('SIGCONT');
  await expectGoalCanceled(fixture, peer);
});

defineRosTest('a server that takes 4 s to stop delays the next goal, and is not reported', async (fixture) => {
  const peer = await startServer(fixture, { cancelDelaySeconds: 4 });
  peer.serveAction('step', [{ durationSeconds: 0 }]);
  const run = fixture.startRun(`<Fallback>${HALTED_WORK_XML}<Step/></Fallback>`);
  expect(await run.expectExit(0)).not.toContain('not confirmed');
  expect(peer.getGoalLog().slice(0, 4)).toEqual(['work 0 goal', 'work 0 cancel', 'work 0 canceled', 'step 0 goal']);
});

defineRosTest("an uncaught exception in a library user's program cancels its goal", async (fixture) => {
  const peer = await startServer(fixture);
  const treeFile = fixture.writeTree('Main', `<RosAction action_name="work" type="${FIBONACCI}"/>`);
  const source = `import { connect, createLibrary } from ${JSON.stringify(join(INSTALLED_PACKAGE, 'dist/index.js'))};
process.on('SIGUSR2', () => { throw new Error('program error'); });
await (await connect()).run(createLibrary().loadFile(${JSON.stringify(treeFile)}));`;
  const program = fixture.startProcess('node', fixture.writeFile('program.mjs', source));
  await peer.waitForEvent('started', 'work');
  program.sendSignal('SIGUSR2');
  expect(await program.expectExit(1)).toContain('program error');
  await expectGoalCanceled(fixture, peer);
});

defineRosTest('after SIGTSTP, run continues to tick, and its watchdog exits with it', async (fixture) => {
  const peer = await startServer(fixture, { durationSeconds: 1 });
  const run = fixture.startRun('<Work/>');
  await peer.waitForEvent('started', 'work');
  expect(fixture.findWatchdogPids()).toHaveLength(1);
  run.sendSignal('SIGTSTP');
  expect(await run.expectExit(0)).toContain('SIGTSTP (Ctrl-Z) is ignored');
  await waitForWatchdogExit(fixture);
});
