import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineRosTest } from './support/ros-fixture.ts';
import { FIBONACCI } from './support/peer.ts';
import { waitUntil } from './support/test-process.ts';

const CANCELLED_GOAL_LOG = ['work 0 goal', 'work 0 cancel', 'work 0 canceled'];

function isProcessRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

for (const [signal, exitCode] of [
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const) {
  defineRosTest(`on ${signal}, run cancels its goal and exits with code ${exitCode} within 3 s`, async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{ cancelDelaySeconds: 0.3 }]);
    const run = fixture.startRun('<Work/>');
    await peer.waitForEvent('started', 'work');
    run.sendSignal(signal);
    await run.expectExit(exitCode, 3);
    expect(peer.getGoalLog()).toEqual(CANCELLED_GOAL_LOG);
  });

  defineRosTest(`on ${signal}, serve cancels its goal, sends its result and exits within 3 s`, async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{ cancelDelaySeconds: 0.3 }]);
    const executor = fixture.startExecutor({ Main: '<Work/>' });
    const goal = fixture.sendTreeGoal(peer, 'Main');
    await peer.waitForEvent('started', 'work');
    executor.sendSignal(signal);
    await executor.expectExit(0, 3);
    expect((await goal.waitForResult()).message.return_message).toContain('shutting down');
    expect(peer.getGoalLog()).toEqual(CANCELLED_GOAL_LOG);
  });
}

for (const [signal, method] of [
  ['SIGINT', 'sendGroupSignal'],
  ['SIGINT', 'sendSignal'],
  ['SIGTERM', 'sendSignal'],
  ['SIGTERM', 'sendGroupSignal'],
] as const) {
  const target = method === 'sendSignal' ? 'the ros2 launch process' : 'the process group of ros2 launch';
  defineRosTest(
    `on ${signal} to ${target}, the executor cancels its goal, sends its result and exits`,
    async (fixture) => {
      const peer = await fixture.startPeer();
      peer.serveAction('work', [{ cancelDelaySeconds: 0.3 }]);
      const launch = fixture.startLaunch('executor.launch.py', `tree_paths:=${fixture.writeTree('Main', '<Work/>')}`);
      const goal = fixture.sendTreeGoal(peer, 'Main');
      await peer.waitForEvent('started', 'work');
      const [, pid] = await launch.waitForOutput(/started with pid \[(\d+)\]/);
      launch[method](signal);
      await waitUntil(
        () => !isProcessRunning(Number(pid)),
        () => 'the executor to exit',
        3,
      );
      expect((await goal.waitForResult()).message.return_message).toContain('shutting down');
      expect(peer.getGoalLog()).toEqual(CANCELLED_GOAL_LOG);
    },
  );
}

defineRosTest(
  'serve exits within 3 s although one server ignores its cancel request and another has been killed',
  async (fixture) => {
    const [unresponsivePeer, killedPeer] = await Promise.all([fixture.startPeer(), fixture.startPeer()]);
    unresponsivePeer.serveAction('work', [{ cancelPolicy: 'ignore' }]);
    killedPeer.serveAction('step', [{}]);
    killedPeer.subscribe('/bt_executor/status', 'bt_executor/msg/TreeStatus');
    const executor = fixture.startExecutor({ Main: '<Parallel><Work/><Step/></Parallel>' });
    const goal = fixture.sendTreeGoal(unresponsivePeer, 'Main');
    await Promise.all([unresponsivePeer.waitForEvent('started', 'work'), killedPeer.waitForEvent('started', 'step')]);
    killedPeer.sendSignal('SIGKILL');
    await killedPeer.waitForExit();
    executor.sendSignal('SIGTERM');
    await executor.expectExit(0, 3);
    expect((await goal.waitForResult()).message.return_message).toContain('/work is not confirmed stopped');
  },
);

const PLUGIN_SOURCE = `module.exports = (bt) => {
  bt.condition({ id: 'Throws', check() { throw new Error('failed sensor'); } });
  bt.action({ id: 'ThrowsLater', run: () => new Promise(() => setTimeout(() => { throw new Error('failed timer'); })) });
};`;
const ERROR_SOURCES = [
  ['a script', '<Script code="x := never_written + 1"/>', 'never_written'],
  ['a plug-in', '<Throws/>', 'failed sensor'],
  ["a plug-in's timer", '<ThrowsLater/>', 'failed timer'],
] as const;
for (const [errorSource, xml, expectedError] of ERROR_SOURCES) {
  defineRosTest(
    `when ${errorSource} throws, goals are cancelled, the client receives a result and the next goal succeeds`,
    async (fixture) => {
      const peer = await fixture.startPeer();
      peer.serveAction('work', [{}]);
      peer.serveAction('step', [{ durationSeconds: 0.5 }]);
      const trees = { Main: `<Parallel><Work/><Sequence><Step/>${xml}</Sequence></Parallel>`, Next: '<Step/>' };
      fixture.startExecutor(trees, '--plugin', fixture.writeFile('plugin.js', PLUGIN_SOURCE));
      const { goalStatus, message } = await fixture.sendTreeGoal(peer, 'Main').waitForResult();
      expect([goalStatus, message.return_message]).toEqual(['aborted', expect.stringContaining(expectedError)]);
      expect(peer.getGoalLog().filter((entry) => entry.startsWith('work'))).toEqual(CANCELLED_GOAL_LOG);
      expect((await fixture.sendTreeGoal(peer, 'Next').waitForResult()).goalStatus).toBe('succeeded');
    },
  );
}

defineRosTest(
  "a respawned executor cancels the goal of its previous process, and no other client's goal",
  async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('work', [{}]);
    const launch = fixture.startLaunch(
      'executor.launch.py',
      `tree_paths:=${fixture.writeTree('Main', '<Work/>')}`,
      'respawn:=true',
    );
    fixture.sendTreeGoal(peer, 'Main');
    await peer.waitForEvent('started', 'work', 0);
    peer.sendCommand('send_goal', { name: 'work', type: FIBONACCI, goal: {}, tag: 'other client' });
    await peer.waitForEvent('started', 'work', 1);
    fixture.startExecutor({}, '--ros-args', '-r', '__node:=other_executor');
    fixture.sendTreeGoal(peer, 'Main', '/other_executor');
    await peer.waitForEvent('started', 'work', 2);

    const [, pid] = await launch.waitForOutput(/started with pid \[(\d+)\]/);
    // Without the watchdog, only the respawned executor can cancel the goal.
    fixture.killWatchdogs();
    process.kill(Number(pid), 'SIGKILL');
    await peer.waitForEvent('ended', 'work');
    await sleep(1000);
    expect(peer.getGoalLog().slice(3)).toEqual(['work 0 cancel', 'work 0 canceled']);
  },
);

/** Python statements that open `write_fd`, a file descriptor on which every write blocks. */
const BLOCKED_OUTPUTS = {
  'a paused terminal': 'read_fd, write_fd = pty.openpty(); termios.tcflow(write_fd, termios.TCOOFF)',
  'a full pipe': 'read_fd, write_fd = os.pipe(); os.write(write_fd, bytes(fcntl.fcntl(write_fd, fcntl.F_GETPIPE_SZ)))',
};
for (const [outputKind, openStatement] of Object.entries(BLOCKED_OUTPUTS)) {
  defineRosTest(`with its output on ${outputKind}, run continues to tick, and exits on SIGTERM`, async (fixture) => {
    const peer = await fixture.startPeer();
    peer.serveAction('step', [{ durationSeconds: 0.5 }]);
    peer.serveAction('work', [{}]);
    const script = `import fcntl, os, pty, sys, termios; ${openStatement}
os.set_inheritable(read_fd, True); os.dup2(write_fd, 1); os.dup2(write_fd, 2); os.execvp(sys.argv[1], sys.argv[1:])`;
    const treeFile = fixture.writeTree('Main', '<Sequence><Step/><Work/></Sequence>');
    const run = fixture.startProcess('python3', '-c', script, 'bt-executor', 'run', treeFile);
    await peer.waitForEvent('started', 'work');
    run.sendSignal('SIGTERM');
    await run.expectExit(143, 3);
    expect(peer.getGoalLog().slice(2)).toEqual(CANCELLED_GOAL_LOG);
  });
}
