import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runCommand } from '../../src/cli/program.ts';
import { escapeXml } from '../../src/util/text.ts';
import { createTempFile, recordEvents, recordRun } from '../recording/support.ts';
import {
  createFiveFailuresNetwork,
  createTestOutline,
  createTransitionEvent,
  createWriteEvent,
  FIVE_FAILURES_GOAL,
  FIXTURES_DIRECTORY,
  HTML_INJECTION,
  RecordingTerminal,
} from '../reporting/support.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { createTempDirectory } from '../support/trees.ts';
import { defineBrowserTest } from './chromium.ts';
import { getRenderedTexts, locateNode, selectTab, waitForText } from './locators.ts';
import { openReplay } from './support.ts';

const recordFiveFailures = () => recordRun(FIVE_FAILURES_GOAL.tree_xml, { distance: 2.5 }, createFiveFailuresNetwork());
const DISTANCE_XML = `<Sequence><Script code="distance := 0.1"/><Sleep msec="1000"/><Script code="distance := 2.5"/>
  <Fallback><ScriptCondition name="IsNear" code="distance &lt; 0.5"/><Script code="distance := 9"/></Fallback></Sequence>`;

defineBrowserTest('a step applies and describes one event, and its URL restores that moment', async (page) => {
  await openReplay(page, await recordRun(DISTANCE_XML));
  await page.click('#marker-track');
  await waitForText(page, '#current-event', /during tick \d+: ✗ IsNear: false/);
  await page.waitForURL(/#event=\d+$/);
  await page.reload();
  await waitForText(page, '#current-event', 'IsNear: false');
  expect(await getRenderedTexts(page, '#blackboard span')).toEqual(['distance', '2.5']);
  await page.keyboard.press('.');
  await waitForText(page, '#current-event', 'distance := 9');
  await page.click('#blackboard button');
  await page.locator('#key-history button', { hasText: '0.1' }).click();
  await waitForText(page, '#entry-value', '0.1');
  expect(await getRenderedTexts(page, '#key-history span:last-child')).toEqual(['0.1', '2.5', '9']);
  await page.click('#close-entry');
  await page.locator('#entry').waitFor({ state: 'hidden' });
  await page.evaluate("location.hash = 'event=999'");
  await waitForText(page, '#notice', 'event 999 is not in the available history');
});

defineBrowserTest('the report, the event list, the chart and the statistics link to their nodes', async (page) => {
  await openReplay(page, await recordFiveFailures());
  await waitForText(page, '#origin', 'run.mcap');
  await selectTab(page, 'Events');
  await page.locator('#report button', { hasText: 'Recover/Dock' }).click();
  await waitForText(page, '#current-event', 'Dock: unavailable');
  await page.locator('#events button', { hasText: 'Plan: aborted' }).click();
  await waitForText(page, '#current-event', 'Plan: aborted');
  await selectTab(page, 'Chart');
  await page.locator('#chart rect', { hasText: 'BackUp: halted' }).click();
  await waitForText(page, '#current-event', 'BackUp: halted');
  await selectTab(page, 'Statistics');
  const getColumn = (column: number) => getRenderedTexts(page, `#statistics td:nth-child(${column})`);
  expect((await getColumn(1)).slice(0, 3)).toEqual(['Plan', 'Dock', 'BackUp']);
  expect((await getColumn(6))[2]).toBe('400 ms');
  await page.locator('th button', { hasText: 'Failed' }).click();
  expect([(await getColumn(1))[0], (await getColumn(3))[0]]).toEqual(['Spin', '3']);
  await page.locator('#statistics tr').first().click();
  await selectTab(page, 'State');
  await waitForText(page, '#node-xml .current', /^8<RosAction name="Spin" /);
});

defineBrowserTest('a failed run opens on its root cause, and a collapsed branch marks its failure', async (page) => {
  const xml = `<ReactiveSequence><ParallelAll>
    <Sequence><AlwaysFailure name="Cause"/></Sequence><ForceSuccess><AlwaysFailure name="Harmless"/></ForceSuccess>
    </ParallelAll></ReactiveSequence>`;
  await openReplay(page, await recordRun(xml));
  expect((await getRenderedTexts(page, '#node-details dd'))[0]).toBe('Cause');
  await page.click('#collapse-all');
  await waitForText(page, '.hidden-failure', 'Contains a failure');
});

defineBrowserTest('every entry of a large blackboard is reachable, in a recording that has no end', async (page) => {
  const writes = Array.from({ length: 9000 }, (_, index) =>
    createWriteEvent(index, `key${index % 900}`, { text: `a  ${index}`, list: [1, 2] }),
  );
  await openReplay(page, await recordEvents(createTestOutline('<AlwaysSuccess/>'), writes));
  await waitForText(page, '#status', 'UNKNOWN');
  await waitForText(page, '#notice', 'The recording ends here');
  await page.click('#more-entries');
  expect(await getRenderedTexts(page, '#blackboard button')).toHaveLength(400);
  await page.fill('#blackboard-search', 'key899');
  await page.locator('#blackboard button', { hasText: 'key899' }).click();
  await waitForText(page, '#key-history', '"a 899"');
  expect(await page.innerText('#entry-value')).toBe('{\n  text: "a  8999",\n  list: [1, 2]\n}');
  expect(await page.locator('#key-history button').count()).toBe(10);
  await page.locator('#slider').fill('5');
  await waitForText(page, '#blackboard', 'key899unset');
});

defineBrowserTest('an exported page works without a server, and renders recorded markup as text', async (page) => {
  const text = `</script><!--${HTML_INJECTION}$&`;
  const file = await recordRun(`<ScriptCondition name="${escapeXml(text)}" code="input == ''"/>`, { input: text });
  const htmlFile = join(createTempDirectory(), 'run.html');
  expect(await runCommand(['replay', file, '--html', file], new RecordingTerminal())).toBe(2);
  expect(await runCommand(['replay', file, '--html', htmlFile], new RecordingTerminal())).toBe(0);
  await page.goto(pathToFileURL(htmlFile).href);
  for (const selector of ['#node-details', '#blackboard', '#report']) await waitForText(page, selector, text);
  for (const [tab, selector] of [
    ['Events', '#events'],
    ['Chart', '#chart'],
    ['Statistics', '#statistics'],
  ]) {
    await selectTab(page, tab);
    await waitForText(page, selector, '</script><!--');
  }
  expect(await page.locator('img').count()).toBe(0);
});

defineBrowserTest('the keyboard selects, collapses and pans the tree', async (page) => {
  await openReplay(page, await recordFiveFailures());
  for (const key of ['ArrowDown', 'ArrowRight', 'ArrowDown', 'ArrowDown']) await page.press('#canvas', key);
  await waitForText(page, '#node-details', 'Recover / Retry');
  await page.press('#canvas', 'Enter');
  await waitForText(page, '[data-toggle]', '+1');
  const transform = await page.getAttribute('#content', 'transform');
  await page.press('#canvas', 'Shift+ArrowDown');
  expect(await page.getAttribute('#content', 'transform')).not.toBe(transform);
});

defineBrowserTest('a failure shows its error output and exact counts, and a step skips the repeats', async (page) => {
  const testNetwork = new TestNetwork();
  testNetwork.startActionServer('work', { durationMs: 250, endStatus: 'aborted' });
  const retryXml = (xml: string) => `<RetryUntilSuccessful name="Retry" num_attempts="3">${xml}</RetryUntilSuccessful>`;
  const xml = `<ReactiveSequence><Script name="Guard" code="ticks += 1"/>
    <Fallback>${retryXml(createActionXml('work', 'error="{error}"'))}<Sleep msec="500"/></Fallback></ReactiveSequence>`;
  await openReplay(page, await recordRun(xml, { ticks: 0 }, testNetwork));
  for (const failureCount of [3, 2, 1]) {
    await page.keyboard.press('p');
    await waitForText(page, '#node-details', `Runs${failureCount}, 0% succeeded`);
  }
  await waitForText(page, '#blackboard', 'error{reason: "aborted"');
  const tickCount = /ticks(\d+)/.exec(await page.textContent('#blackboard'))[1];
  await locateNode(page, 'Guard').click();
  await waitForText(page, '#node-details', `Runs${tickCount}, 100% succeeded`);
  await selectTab(page, 'Events');
  await page.uncheck('#failures-only');
  expect(await waitForText(page, '#events', 'ticks := 1')).not.toContain('more time');
});

defineBrowserTest('a count that the events have not reached is marked as a lower bound', async (page) => {
  const events = [createTransitionEvent(0, 0, 'IDLE', 'SUCCESS'), createWriteEvent(1, 'key', 1)];
  await openReplay(page, await recordEvents(createTestOutline('<AlwaysSuccess/>'), events));
  await selectTab(page, 'Statistics');
  expect(await getRenderedTexts(page, '#statistics td:nth-child(2)')).toEqual(['≥1']);
});

defineBrowserTest(
  'a recording with keyframes is reachable from its end to its start, and plays at a selected speed',
  async (page) => {
    await openReplay(page, join(FIXTURES_DIRECTORY, 'format-2-keyframes.mcap'));
    await waitForText(page, '#blackboard', 'count400');
    await page.locator('#slider').fill('1300');
    await waitForText(page, '#blackboard', /count2\d\d/);
    await page.press('#slider', 'Home');
    await waitForText(page, '#blackboard', 'count1l');
    await page.selectOption('#speed', '0.1');
    const startMs = performance.now();
    await page.click('#play');
    await waitForText(page, '#time', /^0\.(0[5-9]|[1-9])/);
    expect(performance.now() - startMs).toBeGreaterThan(400);
    await page.selectOption('#speed', '100');
    await waitForText(page, '#status', 'FAILURE');
  },
);

defineBrowserTest(
  'a corrupt recording is reported as corrupt, and a truncated name keeps its emoji whole',
  async (page) => {
    const bytes = readFileSync(await recordRun(`<Sleep name="a${'🤖'.repeat(120)}" msec="100"/>`));
    await openReplay(page, createTempFile(bytes.with(-40, bytes.at(-40) ^ 1)));
    await selectTab(page, 'Events');
    await waitForText(page, '#report', 'The recording is corrupt');
    expect(await waitForText(page, '[data-node] text', '🤖')).toMatch(/^a(🤖)+…$/u);
    await selectTab(page, 'Chart');
    const pageText = await waitForText(page, 'body:has(#chart rect)', '🤖');
    expect([pageText.isWellFormed(), pageText.includes('\uFFFD')]).toEqual([true, false]);
  },
);

for (const [width, height] of [
  [390, 780],
  [768, 1024],
  [1280, 800],
]) {
  defineBrowserTest(
    `at ${width} px, the controls, the tree and an opened entry are visible, and do not overlap`,
    async (page) => {
      await page.setViewportSize({ width, height });
      await openReplay(page, await recordFiveFailures());
      const getBox = async (selector: string) =>
        page.locator(selector).evaluate((element) => element.getBoundingClientRect().toJSON());
      const isUncovered = (selector: string) =>
        page.locator(selector).evaluate((element) => {
          const { left, right, top, bottom } = element.getBoundingClientRect();
          return [left + 4, right - 4].every((x) => element.contains(document.elementFromPoint(x, (top + bottom) / 2)));
        });
      for (const selector of ['#search', '#fit', '#tabs', '#slider', '#previous-failure', '#latest'])
        expect([selector, await isUncovered(selector)]).toEqual([selector, true]);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
      expect((await getBox('#slider')).width).toBeGreaterThan(200);
      expect((await getBox('#canvas')).width).toBeGreaterThan(width * 0.6);
      const [legend, panel] = [await getBox('#legend'), await getBox('aside')];
      expect(legend.right <= panel.left || legend.bottom <= panel.top).toBe(true);
      if (width === 1280) expect(await isUncovered('#blackboard button')).toBe(true);
      expect((await getBox('#blackboard span:last-child')).width).toBeGreaterThan(180);
      await page.tap('#blackboard button');
      await waitForText(page, '#entry-value', '2.5');
      expect(await isUncovered('#entry-value')).toBe(true);
    },
  );
}

defineBrowserTest('a drag of the slider loads only the segment at which it ends', async (page) => {
  await openReplay(page, join(FIXTURES_DIRECTORY, 'format-2-keyframes.mcap'));
  const requestedUrls: string[] = [];
  page.on('request', (request) => requestedUrls.push(request.url()));
  await page.locator('#slider').evaluate((slider: HTMLInputElement) => {
    for (let timeMs = 2000; timeMs >= 0; timeMs -= 100) {
      slider.valueAsNumber = timeMs;
      slider.dispatchEvent(new Event('input'));
    }
  });
  await waitForText(page, '#time', /^0\.000 s of/);
  expect(requestedUrls).toEqual([expect.stringMatching(/segments\/0$/)]);
});
