import { join } from 'node:path';
import { runCommand } from '../../src/cli/program.ts';
import { waitForDebuggerUrl } from '../debugger/support.ts';
import { createFakeTerminal } from '../support/commands.ts';
import { createTempDirectory } from '../support/trees.ts';
import { defineBrowserTest } from './chromium.ts';
import { locateNode, selectTab, waitForText } from './locators.ts';

const TREE_XML = `<Sequence>
  <Script code="label := 'start'"/>
  <Sleep name="&lt;b&gt;Wait" msec="600000"/>
  <ScriptCondition code="label == 'link'"/>
</Sequence>`;

let terminal, status, url;
async function startDebugRun(xml = TREE_XML) {
  terminal = createFakeTerminal();
  const file = join(createTempDirectory({ 'tree.xml': xml }), 'tree.xml');
  status = runCommand(['run', file, '--sim', '--debug'], terminal);
  url = await waitForDebuggerUrl(terminal);
}
afterEach(() => (terminal.emitSignal('SIGINT'), status));

defineBrowserTest('the controls stop at a breakpoint, step, edit an entry and force a result', async (page) => {
  await startDebugRun();
  await page.goto(url);
  await waitForText(page, '#debug-status', 'before the first tick');
  expect(page.url()).not.toContain('token');
  await selectTab(page, 'Debug');
  await locateNode(page, 'Wait').click();
  await page.click('#break-on-node');
  await waitForText(page, '#debug-items', 'breakpoint on Sequence/<b>Wait');
  await page.click('#debug-resume');
  await waitForText(page, '#debug-status', 'Paused after tick 1: breakpoint on Sequence/<b>Wait.');
  await page.click('#debug-step');
  await waitForText(page, '#debug-status', 'stepped to tick 2');
  await page.fill('#break-script', 'lable == 1');
  await page.press('#break-script', 'Enter');
  await waitForText(page, '#debug-error', 'Did you mean "label"?');
  await page.fill('#edited-key', 'label');
  await page.locator('#edited-value').pressSequentially('link');
  await page.press('#edited-value', 'Enter');
  await page.click('#force-success');
  await waitForText(page, '#debug-items', 'to return SUCCESS once');
  await page.click('[aria-label^="Remove: breakpoint"]');
  await page.reload();
  await page.click('#debug-resume');
  await waitForText(page, '#status', 'SUCCESS');
  await selectTab(page, 'Events');
  await page.uncheck('#failures-only');
  await waitForText(page, '#events', 'Debugger: set label to "link"');
});

defineBrowserTest('the page has no controls without a token, and reports an incorrect one', async (page) => {
  await startDebugRun();
  await page.goto(url.replace(/#.*/, ''));
  await waitForText(page, '#status', 'PAUSED');
  expect(await page.isVisible('#debug-bar')).toBe(false);
  await page.goto(`${url}0`);
  await waitForText(page, '#debug-status', 'The token is missing or incorrect');
  expect(await page.isEnabled('#debug-resume')).toBe(false);
});

defineBrowserTest(
  'a pause, a script breakpoint and a forced failure each stop the run with exact counts',
  async (page) => {
    await startDebugRun(`<Sequence><Script code="ticks := 0"/><ReactiveSequence>
    <Script name="Guard" code="ticks += 1"/><Sleep name="Wait" msec="600000"/></ReactiveSequence></Sequence>`);
    await page.goto(url);
    const expectExactCountAtPause = async (reason: string): Promise<void> => {
      const tickCount = /tick (\d+)/.exec(await waitForText(page, '#debug-status', reason))[1];
      await selectTab(page, 'Statistics');
      await waitForText(page, '#statistics tr', new RegExp(`^Guard${tickCount}00`));
      await selectTab(page, 'Debug');
    };
    await selectTab(page, 'Debug');
    await page.fill('#break-script', 'ticks == 5');
    await page.press('#break-script', 'Enter');
    await waitForText(page, '#debug-items', 'ticks == 5');
    await page.click('#debug-resume');
    await expectExactCountAtPause('tick 5: breakpoint on ticks == 5');
    await page.click('#debug-resume');
    await page.click('#debug-pause');
    await expectExactCountAtPause('requested by the debugger');
    await page.click('#break-on-failure');
    await locateNode(page, 'Wait').click();
    await page.check('#force-repeated');
    await page.click('#force-failure');
    await waitForText(page, '#debug-items', 'to return FAILURE on every tick');
    await page.click('#debug-resume');
    await expectExactCountAtPause('breakpoint on the failure of');
    await page.click('#debug-resume');
    await waitForText(page, '#report', 'the debugger forced this result');
  },
);
