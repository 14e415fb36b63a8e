import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createWideTreeXml } from '../reporting/support.ts';
import { FIBONACCI } from '../support/test-network.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml } from '../support/trees.ts';
import { defineBrowserTest } from './chromium.ts';
import { getRenderedNodes, locateNode, waitForText } from './locators.ts';
import { openLiveViewer, openReplay } from './support.ts';

const MAIN_FILE = join(import.meta.dirname, '../../src/cli/main.ts');

function startViewedRun(xml: string, ...options: string[]) {
  const file = join(createTempDirectory({ 'job.xml': createFormat4Xml(createTreeXml('Job', xml)) }), 'job.xml');
  const child = spawn(process.execPath, [MAIN_FILE, 'run', file, '--sim', '--view', ...options], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const lines = createInterface(child.stderr)[Symbol.asyncIterator]();
  const waitForOutput = async (pattern: RegExp): Promise<string> =>
    pattern.exec((await lines.next()).value.trim())?.[0] ?? waitForOutput(pattern);
  return { child, waitForOutput, [Symbol.dispose]: () => void child.kill('SIGKILL') };
}

defineBrowserTest("run --view serves the page until Ctrl-C, and exits with the run's status", async (page) => {
  using run = startViewedRun('<AlwaysFailure/>');
  const url = await run.waitForOutput(/http:\S+/);
  await run.waitForOutput(/until you press Ctrl-C/);
  await page.goto(url);
  await waitForText(page, '#status', 'FAILURE');
  run.child.kill('SIGINT');
  expect(await once(run.child, 'exit')).toEqual([1, null]);
});

defineBrowserTest(
  'the clock advances while a leaf emits no events, and neither a frozen or killed executor nor its recording is RUNNING',
  async (page) => {
    const recordFile = join(createTempDirectory(), 'run.mcap');
    using run = startViewedRun('<Sleep msec="600000"/>', '--record', recordFile);
    await page.goto(await run.waitForOutput(/http:\S+/));
    await waitForText(page, '#time', /^[1-9]\d*\.\d+ s of/);
    run.child.kill('SIGSTOP');
    await waitForText(page, '#notice', 'Stale');
    await waitForText(page, '#status', 'UNKNOWN');
    run.child.kill('SIGCONT');
    await waitForText(page, '#status', 'RUNNING');
    run.child.kill('SIGKILL');
    await waitForText(page, '#notice', 'Disconnected');
    await waitForText(page, '#status', 'UNKNOWN');
    await openReplay(page, recordFile);
    await waitForText(page, '#status', 'UNKNOWN');
    await waitForText(page, '#time', /of [1-9]\d*\.\d{3} s$/);
    await waitForText(page, '#origin', new RegExp(`^run.mcap · .*job.xml · .*${new Date().getFullYear()}`));
  },
);

defineBrowserTest(
  'a paused view is retained when the history is trimmed, and the end of the slider is live',
  async (page) => {
    const { testNetwork, send } = await openLiveViewer(page);
    send(createWideTreeXml(9, 1, (index) => `<Sleep name="Step${index}" msec="300000"/>`));
    testNetwork.advance(500);
    await waitForText(page, '#running-leaves', 'Step0');
    await page.click('#play');
    await waitForText(page, '#connection', 'view paused');
    testNetwork.advance(1_600_000);
    await waitForText(page, '#time', 'of 0:26:40');
    expect(await getRenderedNodes(page)).toContain('Step0 (Sleep): RUNNING');
    await page.press('#slider', 'End');
    await waitForText(page, '#connection', 'live');
    testNetwork.advance(300_000);
    await waitForText(page, '#running-leaves', 'Step6');
  },
);

defineBrowserTest('Follow shows all running leaves, and a search result is legible after Fit', async (page) => {
  const { testNetwork, send } = await openLiveViewer(page);
  const steps = '<AlwaysSuccess/>'.repeat(40);
  send(
    `<Parallel><Sleep name="Monitor" msec="9000"/><Sequence>${steps}<Sleep name="Mission" msec="9000"/></Sequence></Parallel>`,
  );
  testNetwork.advance(500);
  await waitForText(page, '#running-leaves', 'Mission');
  expect(await getRenderedNodes(page)).toEqual(
    expect.arrayContaining(['Monitor (Sleep): RUNNING', 'Mission (Sleep): RUNNING']),
  );
  await page.click('#fit');
  await page.fill('#search', 'Mission');
  await getRenderedNodes(page);
  expect((await locateNode(page, 'Mission').boundingBox()).height).toBeGreaterThan(28);
});

defineBrowserTest('a run that waits for a topic is WAITING, and a cancelled run is STOPPED', async (page) => {
  const { testNetwork, send } = await openLiveViewer(page);
  const goal = send('<TopicCondition topic_name="silent" type="std_msgs/msg/Bool" test="msg.data"/>');
  testNetwork.advance(200);
  await waitForText(page, '#status', 'WAITING');
  goal.cancel();
  testNetwork.advance(200);
  await waitForText(page, '#status', 'STOPPED');
  await waitForText(page, '#notice', 'was cancelled');
});

defineBrowserTest("an action's goal, feedback and result are displayed with its node, not as entries", async (page) => {
  const { testNetwork, send } = await openLiveViewer(page);
  const server = testNetwork.startActionServer('work', { durationMs: 2000, result: { sequence: [0, 1, 1] } });
  send(`<RosAction name="Work" action_name="work" type="${FIBONACCI}" goal="{order: 3}"/>`);
  testNetwork.advance(500);
  server.goals[0].publishFeedback({ sequence: [0] });
  testNetwork.advance(500);
  await waitForText(page, '#node-messages', 'goal{order: 3}feedback{sequence: [0]}');
  await locateNode(page, 'Work').click();
  testNetwork.advance(2000);
  await page.locator('#node-messages button', { hasText: 'result{sequence: [0, 1, 1]}' }).click();
  await waitForText(page, '#key-history', '{sequence: [0, 1, 1]}');
  await waitForText(page, '#entry-key', 'result of Work');
  expect(await page.locator('#blackboard button').count()).toBe(0);
});

defineBrowserTest(
  'a paused view does not move when the connection drops, and a running leaf links to its node',
  async (page) => {
    const { testNetwork, send, observer } = await openLiveViewer(page);
    send(createWideTreeXml(9, 1, (index) => `<Sleep name="Step${index}" msec="1000"/>`));
    testNetwork.advance(1500);
    await waitForText(page, '#running-leaves', 'Step1');
    await page.keyboard.press('k');
    await locateNode(page, 'Step5').click();
    await waitForText(page, '#node-details', 'Step5');
    await page.click('#running-leaves button');
    await page.waitForURL(/#run=\w+&event=\d+&node=2$/);
    testNetwork.advance(3000);
    await observer.close();
    await waitForText(page, '#connection', 'disconnected');
    expect(await getRenderedNodes(page)).toContain('Step1 (Sleep): RUNNING');
    await page.keyboard.press('l');
    await waitForText(page, '#running-leaves', 'Step4');
  },
);
