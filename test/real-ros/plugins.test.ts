import { FIBONACCI } from './support/peer.ts';
import { BOOL, defineRosTest } from './support/ros-fixture.ts';

const PLUGIN_SOURCE = `module.exports = (bt) => bt.action({
  id: 'Custom',
  ports: {
    step: bt.ros.action('step', '${FIBONACCI}'),
    work: bt.ros.action('work', '${FIBONACCI}'),
    flag: bt.ros.topic('flag', '${BOOL}'),
    echo: bt.ros.publisher('echo', '${BOOL}'),
  },
  async run({ step, work, flag, echo }, { sleep }) {
    echo.publish(flag.get());
    await step.send({ order: 3 });
    await Promise.race([work.send(), sleep(2000)]);
  },
});`;

defineRosTest('a plug-in reads, publishes and sends goals, and its open goal is cancelled', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('step', [{ durationSeconds: 0.2 }]);
  peer.serveAction('work', [{}]);
  peer.publish('flag', BOOL, { data: true }, { qos: 'latched' });
  peer.subscribe('echo', BOOL);
  const run = fixture.startRun('<Custom/>', '--plugin', fixture.writeFile('plugin.js', PLUGIN_SOURCE));
  expect(await run.expectExit(0)).toContain('Main succeeded');
  await peer.waitForMessage('echo', /true/);
  await peer.waitForEvent('ended', 'work');
  expect(peer.getGoalLog()).toEqual([
    'step 0 goal',
    'step 0 succeeded',
    'work 0 goal',
    'work 0 cancel',
    'work 0 canceled',
  ]);
});
