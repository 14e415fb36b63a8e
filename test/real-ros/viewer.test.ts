import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { chromium } from 'playwright-core';
import { CHROMIUM_PATH } from '../browser/chromium.ts';
import { getRenderedTexts, locateNode, selectTab, waitForText } from '../browser/locators.ts';
import { defineRosTest, type RosFixture } from './support/ros-fixture.ts';

async function findFreePort(): Promise<number> {
  await using server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

const TREES = {
  First: '<Work/>',
  Second:
    '<Sequence><Sleep msec="20000"/><Script code="distance := 2.5"/><ScriptCondition name="IsNear" code="distance &lt; 1"/></Sequence>',
};

/** Starts `serve` on a clock that is 20 times as fast as real time, and opens the address that matches `urlPattern`. */
async function openViewer(fixture: RosFixture, urlPattern: RegExp, parameter: string) {
  const peer = await fixture.startPeer();
  peer.serveAction('work', [{}, {}, {}]);
  peer.sendCommand('publish_clock', { speed: 20 });
  const parameters = ['use_sim_time:=true', `viewer_port:=${await findFreePort()}`, parameter];
  const executor = fixture.startExecutor(TREES, '--ros-args', ...parameters.flatMap((item) => ['-p', item]));
  const [url] = await executor.waitForOutput(urlPattern);
  const browser = await chromium.launch({ executablePath: CHROMIUM_PATH });
  const page = await browser.newPage();
  await page.goto(url);
  return { peer, executor, page, [Symbol.asyncDispose]: () => browser.close() };
}

(CHROMIUM_PATH ? describe : describe.skip)('in Chromium', () => {
  defineRosTest(
    'the viewer of serve follows successive runs on simulated time, and replay shows the same',
    async (fixture) => {
      await using viewer = await openViewer(fixture, /http:\S+/, 'record_dir:=recordings');
      const { peer, executor, page } = viewer;
      const goal = fixture.sendTreeGoal(peer, 'First');
      await waitForText(page, '#node-messages', 'goal');
      await waitForText(page, '#time', /of \d+:\d\d:/);
      await page.click('#play');
      await waitForText(page, '#connection', 'view paused');
      goal.cancel();
      await goal.waitForResult();

      await fixture.sendTreeGoal(peer, 'Second').waitForResult();
      await waitForText(page, '#notice', 'A newer run has started');
      await waitForText(page, '#running-leaves', 'Work');
      await page.click('#latest');
      const readFailureMoment = async (): Promise<string[]> => {
        await waitForText(page, '#status', 'FAILURE');
        await page.click('#previous-failure');
        await waitForText(page, '#current-event', 'IsNear: false');
        return getRenderedTexts(page, '#tree-id, #time, #current-event, #blackboard span');
      };
      const liveTexts = await readFailureMoment();
      expect(liveTexts).toEqual([
        'Second',
        'distance',
        '2.5',
        expect.any(String),
        expect.stringMatching(/^2\d\.\d+ s of 2\d\.\d+ s$/),
      ]);

      for (const treeId of ['First', 'Second']) {
        const [, file] = await executor.waitForOutput(new RegExp(`Recording to (\\S+${treeId}.mcap)`));
        await page.goto((await fixture.startProcess('bt-executor', 'replay', file).waitForOutput(/http:\S+/))[0]);
        if (treeId === 'First') await waitForText(page, '#status', 'STOPPED');
      }
      expect(await readFailureMoment()).toEqual(liveTexts);
    },
  );

  defineRosTest(
    'the debugger of serve cancels the goal at a pause, and retains a breakpoint for the next run',
    async (fixture) => {
      await using viewer = await openViewer(fixture, /http:\S+token=\w+/, 'enable_debugger:=true');
      const { peer, page } = viewer;
      const goal = fixture.sendTreeGoal(peer, 'First');
      await peer.waitForEvent('started', 'work');
      await page.click('#debug-pause');
      await peer.waitForEvent('ended', 'work');
      await waitForText(page, '#status', 'PAUSED');
      await selectTab(page, 'Debug');
      await locateNode(page, 'Work').click();
      await page.click('#break-on-node');
      await page.click('#force-success');
      await waitForText(page, '#debug-items', 'to return SUCCESS once');
      await page.click('#debug-resume');
      await goal.waitForResult();
      await waitForText(page, '#status', 'SUCCESS');

      fixture.sendTreeGoal(peer, 'First');
      await waitForText(page, '#debug-status', 'Paused after tick 1: breakpoint on Work');
      expect(peer.getEvents('started', 'work')).toHaveLength(1);
    },
  );
});
