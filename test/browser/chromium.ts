import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser, Page } from 'playwright-core';

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const directories = (process.env.PATH ?? '').split(delimiter);

/** `CHROMIUM` overrides the executable's path. If it is empty, the browser tests are skipped. */
export const CHROMIUM_PATH =
  process.env.CHROMIUM ??
  EXECUTABLE_NAMES.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);

if (!CHROMIUM_PATH) {
  process.stderr.write('The browser tests of the viewer are skipped: Chromium is not on PATH, or CHROMIUM is empty.\n');
}

let browser: Browser | undefined;
afterAll(() => browser?.close());

/** Defines a test with a new page. It also fails on a page error, a CSP violation, a dialog or an unexpected request. */
export function defineBrowserTest(title: string, runTest: (page: Page) => Promise<void>): void {
  (CHROMIUM_PATH ? test : test.skip)(
    title,
    async () => {
      const { chromium } = await import('playwright-core');
      browser ??= await chromium.launch({ executablePath: CHROMIUM_PATH, args: ['--disable-quic'] });
      const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, hasTouch: true });
      const errors: string[] = [];
      page.setDefaultTimeout(15_000);
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (message) => {
        if (message.text().includes('Content Security Policy')) errors.push(message.text());
      });
      page.on('dialog', (dialog) => errors.push(`a dialog: ${dialog.message()}`));
      page.on('request', (request) => {
        if (
          !/^(file:.*\.html|http:\/\/127\.0\.0\.1:\d+\/(|main\.js|style\.css|events|debug|segments\/\d+))$/.test(
            request.url(),
          )
        )
          errors.push(request.url());
      });
      try {
        await runTest(page);
      } finally {
        await page.close();
      }
      expect(errors).toEqual([]);
    },
    60_000,
  );
}
