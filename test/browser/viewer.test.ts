import { join } from 'node:path';
import { escapeXml } from '../../src/util/text.ts';
import {
  createFiveFailuresNetwork,
  createWideTreeXml,
  FIVE_FAILURES_GOAL,
  FIXTURES_DIRECTORY,
  HTML_INJECTION,
} from '../reporting/support.ts';
import { createFormat4Xml, createTreeXml } from '../support/trees.ts';
import { defineBrowserTest } from './chromium.ts';
import { getRenderedNodes, locateNode, waitForText } from './locators.ts';
import { openLiveViewer, openReplay } from './support.ts';

defineBrowserTest('the live view displays a run with its blackboard, ports, failures and report', async (page) => {
  const { testNetwork, send, observer } = await openLiveViewer(page, createFiveFailuresNetwork());
  await waitForText(page, '#tree-id', 'Waiting for a run');
  const goal = send(FIVE_FAILURES_GOAL);
  testNetwork.advance(1000);
  await waitForText(page, '#running-leaves', 'Plan');
  expect(await getRenderedNodes(page)).toEqual([
    'Recover (Fallback): RUNNING',
    'IsNear (ScriptCondition): FAILURE',
    'Dock (RosAction): FAILURE',
    'Retry: FAILURE',
    'Spin (RosAction): FAILURE',
    'Plan (RosAction): RUNNING',
    'BackUpTimeout (Timeout): IDLE',
    'BackUp (RosAction): IDLE',
  ]);
  expect(await page.locator('#blackboard span').allTextContents()).toEqual(['distance', '2.5']);
  await locateNode(page, 'Dock').click();
  expect(await waitForText(page, '#node-details', 'Recover / Dock')).toMatch(
    /unavailable: no .* at \/dock.*Its request\{order: 0\}.*server_timeout="0.5"/,
  );

  testNetwork.advanceUntil(() => goal.endStatus);
  await observer.close();
  await waitForText(page, '#connection', 'disconnected');
  expect((await page.locator('#report p').allTextContents()).join('\n')).toBe(goal.result.return_message);
  await waitForText(page, '#status', '✗ FAILURE');
});

defineBrowserTest('a paused view does not change while the run continues, or when a new run starts', async (page) => {
  const { testNetwork, send, run } = await openLiveViewer(page);
  send(createWideTreeXml(9, 1, (index) => `<Sleep name="Step${index}" msec="1000"/>`));
  testNetwork.advance(1500);
  await waitForText(page, '#running-leaves', 'Step1');
  await page.click('#play');
  await waitForText(page, '#notice', 'This view is in the past');
  testNetwork.advance(3000);
  await waitForText(page, '#time', /^1\.\d+ s of 4\.\d+ s/);
  expect(await getRenderedNodes(page)).toContain('Step1 (Sleep): RUNNING');
  await page.click('#latest');
  await waitForText(page, '#running-leaves', 'Step4');
  await page.click('#play');
  await waitForText(page, '#connection', 'view paused');
  run(createFormat4Xml(createTreeXml('Next', '<AlwaysSuccess/>')));
  await waitForText(page, '#notice', 'A newer run has started');
  expect(await getRenderedNodes(page)).toContain('Step4 (Sleep): RUNNING');
  await page.click('#latest');
  await waitForText(page, '#report', 'Next succeeded.');
  expect(await getRenderedNodes(page)).toEqual(['AlwaysSuccess: SUCCESS']);
});

defineBrowserTest('a replay supports seeking, stepping and playback', async (page) => {
  await openReplay(page, join(FIXTURES_DIRECTORY, 'format-1.mcap'));
  await waitForText(page, '#report', 'error code 208');
  await waitForText(page, '#status', 'FAILURE');
  await page.locator('#slider').fill('1000');
  await waitForText(page, '#running-leaves', 'Plan');
  expect(await getRenderedNodes(page)).toEqual(
    expect.arrayContaining(['Recover (Fallback): RUNNING', 'Patience (Timeout): IDLE']),
  );
  await page.click('#next-failure');
  await waitForText(page, '#current-event', 'Plan: aborted');
  await page.click('#previous-change');
  await waitForText(page, '#running-leaves', 'Plan');
  await page.locator('#slider').fill('1900');
  await waitForText(page, '#status', 'RUNNING');
  await page.click('#play');
  await waitForText(page, '#status', 'FAILURE');
});

defineBrowserTest(`${HTML_INJECTION} is rendered as text in a tree ID, a node name and a value`, async (page) => {
  const { run } = await openLiveViewer(page);
  const text = escapeXml(HTML_INJECTION);
  const xml = createFormat4Xml(createTreeXml(text, `<ScriptCondition name="${text}" code="input != '${text}'"/>`));
  run({
    tree_xml: xml,
    payload: JSON.stringify({ input: HTML_INJECTION, [HTML_INJECTION]: '</dd><script>alert(2)</script>' }),
  });
  for (const selector of ['#report', '#tree-id', '#node-details', '#blackboard', '[data-node] text'])
    await waitForText(page, selector, HTML_INJECTION);
  await page.fill('#search', HTML_INJECTION);
  await waitForText(page, '#match-count', '1 of 1');
  expect(await page.locator('body img, body script').count()).toBe(0);
});

defineBrowserTest(
  'a tree of 1,111 nodes opens legibly at its running leaf, and supports search, collapse, pan and zoom',
  async (page) => {
    const { testNetwork, send } = await openLiveViewer(page);
    send(
      createWideTreeXml(10, 3, (index) =>
        index === 555 ? '<Sleep name="Slow" msec="9000"/>' : `<AlwaysSuccess name="Leaf${index}"/>`,
      ),
    );
    testNetwork.advance(500);
    const getBoundingBox = async (name: string) => (await getRenderedNodes(page), locateNode(page, name).boundingBox());
    await waitForText(page, '#running-leaves', 'Slow');
    const runningBox = await getBoundingBox('Slow');
    expect([runningBox.y > 50, runningBox.y < 640, runningBox.height >= 28]).toEqual([true, true, true]);
    expect((await getRenderedNodes(page)).length).toBeLessThan(32);

    await page.fill('#search', 'leaf99');
    await waitForText(page, '#match-count', '1 of 11');
    await page.press('#search', 'Enter');
    await waitForText(page, '#node-details', 'Leaf990');
    const matchBox = await getBoundingBox('Leaf990');

    await page.mouse.move(20, 300);
    await page.mouse.down();
    await page.mouse.move(60, 250, { steps: 3 });
    await page.mouse.up();
    expect(await getBoundingBox('Leaf990')).toMatchObject({
      x: expect.closeTo(matchBox.x + 40, 0),
      y: expect.closeTo(matchBox.y - 50, 0),
    });
    await page.click('#zoom-in');
    expect((await getBoundingBox('Leaf990')).height).toBeCloseTo(matchBox.height * 1.25, 0);

    await page.click('#collapse-all');
    expect(await getRenderedNodes(page)).toHaveLength(11);
    await page.locator('[data-toggle]', { hasText: '+110' }).nth(4).click();
    await waitForText(page, '[data-toggle]', /^\+10$/);
    await page.click('#expand-all');
    await waitForText(page, '[data-node]', 'Leaf500');
    expect((await getRenderedNodes(page)).length).toBeLessThan(40);
  },
);

defineBrowserTest('the wheel and a pinch zoom the tree, and a tap selects a node', async (page) => {
  const { testNetwork, send } = await openLiveViewer(page);
  send(createWideTreeXml(3, 1, (index) => `<Sleep name="Step${index}" msec="1000"/>`));
  testNetwork.advance(500);
  await waitForText(page, '#running-leaves', 'Step0');
  await locateNode(page, 'Step2').tap();
  await waitForText(page, '#node-details', 'Step2');
  expect(await page.isChecked('#follow')).toBe(true);

  const getScale = async () => Number(/scale\((.*)\)/.exec(await page.getAttribute('#content', 'transform'))[1]);
  const initialScale = await getScale();
  const { x, y } = await locateNode(page, 'Step1').boundingBox();
  const session = await page.context().newCDPSession(page);
  const sendTouches = (type, offsets: number[]) =>
    session.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: offsets.map((offset, id) => ({ id, x: x + offset, y: y + 20 })),
    });
  await sendTouches('touchStart', [30, 70]);
  // This redraws the tree, which replaces the element on which both touches started.
  testNetwork.advance(1000);
  await waitForText(page, '#running-leaves', 'Step1');
  await sendTouches('touchMove', [10, 90]);
  await sendTouches('touchEnd', []);
  await getRenderedNodes(page);
  expect(await getScale()).toBeCloseTo(2 * initialScale, 2);
  expect(await page.isChecked('#follow')).toBe(true);

  await page.mouse.move(400, 300);
  await page.mouse.wheel(0, 500);
  await getRenderedNodes(page);
  expect(await getScale()).toBeCloseTo(initialScale, 2);
});
