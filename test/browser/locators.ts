import type { Page } from 'playwright-core';

/** Waits until an element matches `selector` and contains `hasText`, and returns its text content. */
export async function waitForText(page: Page, selector: string, hasText: string | RegExp): Promise<string> {
  return (await page.locator(selector, { hasText }).first().textContent()) ?? '';
}

export const locateNode = (page: Page, hasText: string | RegExp) => page.locator('[data-node]', { hasText });

export const selectTab = (page: Page, hasText: string) => page.locator('#tabs label', { hasText }).click();

/** Waits for the pending animation frames, and returns the text of each element that matches `selector`. */
export async function getRenderedTexts(page: Page, selector: string): Promise<string[]> {
  await page.evaluate('new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))');
  return page.locator(selector).allTextContents();
}

/** Returns the title and the status of each rendered node. */
export const getRenderedNodes = (page: Page) => getRenderedTexts(page, '[data-node] > title');
