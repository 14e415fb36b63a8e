import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { startObservers } from '../../src/app/observers.ts';
import { runCommand } from '../../src/cli/program.ts';
import { silentLogger } from '../../src/util/logger.ts';
import { RecordingTerminal } from '../reporting/support.ts';
import { TestNetwork } from '../support/test-network.ts';
import { types } from '../support/trees.ts';
import { waitForText } from './locators.ts';

const cleanups: (() => unknown)[] = [];
afterEach(() => Promise.all(cleanups.splice(0).map((cleanUp) => cleanUp())));

/** Starts an executor under virtual time, and opens its viewer in `page`. */
export async function openLiveViewer(page: Page, testNetwork = new TestNetwork()) {
  const info = jest.fn();
  const log = { ...silentLogger, info };
  const observer = await startObservers({ viewerPort: 0, clock: testNetwork.clock, types, log });
  cleanups.push(observer.close);
  await page.goto(/http:\S+/.exec(info.mock.calls[0][0])[0]);
  return { testNetwork, observer, ...testNetwork.startExecutor({ observers: [observer] }) };
}

export async function openReplay(page: Page, file: string): Promise<void> {
  const terminal = new RecordingTerminal();
  const status = runCommand(['replay', file], terminal);
  cleanups.push(() => (terminal.emitSignal('SIGINT'), status));
  await page.goto(await terminal.waitForUrl());
  await waitForText(page, '#current-event', 'Event');
}
