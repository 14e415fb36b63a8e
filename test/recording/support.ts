import { join } from 'node:path';
import { startObservers } from '../../src/app/observers.ts';
import type { TreeEvent } from '../../src/core/events.ts';
import { readRecording } from '../../src/recording/mcap-reader.ts';
import { silentLogger } from '../../src/util/logger.ts';
import { createObservedRun } from '../reporting/support.ts';
import { TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml, types } from '../support/trees.ts';

export const createTempFile = (bytes: Uint8Array | string): string =>
  join(createTempDirectory({ 'a.mcap': bytes }), 'a.mcap');

export const startRecorder = (testNetwork: TestNetwork, options: object) =>
  startObservers({ clock: testNetwork.clock, types, log: silentLogger, ...options });

export async function readEvents(file: string) {
  const events: TreeEvent[] = [];
  const { consumer, warning } = await readRecording(file, (outline) => ({
    outline,
    applyEvent: (event) => void events.push(event),
  }));
  return { outline: consumer.outline, events, warning };
}

export async function recordEvents(outline, events: TreeEvent[]): Promise<string> {
  const recordFile = join(createTempDirectory(), 'run.mcap');
  const observer = await startRecorder(new TestNetwork(), { recordFile });
  events.forEach(observer.createListener(createObservedRun(outline)));
  await observer.close();
  return recordFile;
}

/** Runs `xml`, a node or a document, under virtual time, and returns the path of its recording. */
export async function recordRun(xml: string, payload = {}, testNetwork = new TestNetwork()): Promise<string> {
  const recordFile = join(createTempDirectory(), 'run.mcap');
  const observer = await startRecorder(testNetwork, { recordFile });
  const { run } = testNetwork.startExecutor({ observers: [observer] });
  run({
    tree_xml: xml.includes('<root') ? xml : createFormat4Xml(createTreeXml('Job', xml)),
    payload: JSON.stringify(payload),
  });
  await observer.close();
  return recordFile;
}
