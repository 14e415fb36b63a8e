// Opens and seeks a day's recording, and plays a tree of 10,000 nodes, in Chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import type { Page } from 'playwright-core';
import {
  CLI_PATH,
  collectSamples,
  getMedian,
  NODE_EXECUTABLE,
  printRow,
  runCommand,
  writeTemporaryFile,
} from './support.ts';

const SEEK_COUNT = 20;
const PLAYBACK_DURATION_MS = 3000;

interface OpenReplay {
  readonly page: Page;
  /** The time from the start of `replay` until the page has painted the last event. */
  readonly openMs: number;
  readonly pid: number | undefined;
}

async function recordTree(name: string, xml: string): Promise<string> {
  const document = `<root BTCPP_format="4"><BehaviorTree ID="Main">${xml}</BehaviorTree></root>`;
  const [treeFile, recordFile] = [writeTemporaryFile(`${name}.xml`, document), writeTemporaryFile(`${name}.mcap`)];
  const options = ['--sim', '--virtual-time', '--time-limit', '1000000', '--record', recordFile];
  await runCommand(NODE_EXECUTABLE, CLI_PATH, 'run', treeFile, ...options);
  return recordFile;
}

async function runWithReplay(file: string, measurePage: (replay: OpenReplay) => Promise<void>): Promise<void> {
  const { chromium } = await import('playwright-core');
  await using browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
  const page = await browser.newPage();
  const startMs = performance.now();
  using child = spawn(NODE_EXECUTABLE, [CLI_PATH, 'replay', file]);
  await page.goto(/http:\S+/.exec(String(await once(child.stdout, 'data')))?.[0] ?? '');
  await page.waitForSelector('#current-event:not(:empty)');
  await page.screenshot();
  await measurePage({ page, openMs: performance.now() - startMs, pid: child.pid });
}

function measureSeekMs(page: Page, fraction: number): Promise<number> {
  return page.evaluate(`(async () => {
    const [slider, label] = ['slider', 'current-event'].map((id) => document.getElementById(id));
    const [startMs, previousText] = [performance.now(), label.textContent];
    slider.value = slider.max * ${fraction};
    slider.dispatchEvent(new Event('input'));
    while (label.textContent === previousText) await new Promise(requestAnimationFrame);
    return performance.now() - startMs;
  })()`);
}

function measureFrameRate(page: Page): Promise<number> {
  return page.evaluate(`(async () => {
    const startMs = performance.now();
    let frameCount = 0;
    for (; performance.now() - startMs < ${PLAYBACK_DURATION_MS}; frameCount++) await new Promise(requestAnimationFrame);
    return (1000 * frameCount) / (performance.now() - startMs);
  })()`);
}

function readPeakRssMb(pid: number | undefined): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

async function measureLongRecording(hourCount: number): Promise<void> {
  const steps = '<Sleep msec="3000"/><Script code="count += 1"/>'.repeat(10);
  const loop = `<Repeat num_cycles="${hourCount * 120}"><Sequence>${steps}</Sequence></Repeat>`;
  const file = await recordTree(`${hourCount}-hours`, `<Sequence><Script code="count := 0"/>${loop}</Sequence>`);
  await runWithReplay(file, async ({ page, openMs, pid }) => {
    const megabytes = (statSync(file).size / 1e6).toFixed(1);
    printRow(`Open a recording of ${hourCount} h (${megabytes} MB)`, `${openMs.toFixed(0)} ms`, 'target: 2000 ms');
    let seekIndex = 0;
    const samples = await collectSamples(SEEK_COUNT, () => measureSeekMs(page, (++seekIndex * 0.618) % 1));
    const durationsMs = [getMedian(samples), Math.max(...samples)].map((durationMs) => `${durationMs.toFixed(0)} ms`);
    printRow('Seek, median and maximum', durationsMs.join(', '), 'target: 100 ms');
    printRow('Peak RSS of replay', `${readPeakRssMb(pid).toFixed(0)} MB`);
  });
}

async function measureLargeTree(): Promise<void> {
  const branch = `<Sequence>${'<Sleep msec="10"/>'.repeat(99)}</Sequence>`;
  await runWithReplay(await recordTree('wide', `<Sequence>${branch.repeat(100)}</Sequence>`), async ({ page }) => {
    for (const [label, selector] of [
      ['following', '#play'],
      ['all expanded', '#expand-all'],
      ['at the minimum zoom', '#fit'],
    ] as const) {
      await page.click(selector);
      const frameRate = await measureFrameRate(page);
      printRow(`Playback of 10,000 nodes, ${label}`, `${frameRate.toFixed(0)} frames/s`, 'target: 30');
    }
  });
}

export async function measureViewer(): Promise<void> {
  for (const hourCount of [1, 24]) await measureLongRecording(hourCount);
  await measureLargeTree();
}
