import { readFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { jest } from '@jest/globals';
import { startObservers } from '../../src/app/observers.ts';
import { runCommand } from '../../src/cli/program.ts';
import { Status } from '../../src/core/status.ts';
import { silentLogger } from '../../src/util/logger.ts';
import { truncateText } from '../../src/util/text.ts';
import { EventHistory } from '../../src/viewer/history.ts';
import { BrowserConnection } from '../../src/viewer/server/browser-connection.ts';
import { loadPage } from '../../src/viewer/server/page.ts';
import { RunUpdateStream } from '../../src/viewer/server/run-update-stream.ts';
import { ViewerServer } from '../../src/viewer/server/server.ts';
import {
  createEndEvent,
  createFiveFailuresNetwork,
  createObservedRun,
  createTestOutline,
  createTransitionEvent,
  createWriteEvent,
  FIVE_FAILURES_GOAL,
  FIXTURES_DIRECTORY,
  RecordingTerminal,
  waitForImmediate,
} from '../reporting/support.ts';
import { createTempDirectory, types } from '../support/trees.ts';

const LEAF_OUTLINE = createTestOutline('<AlwaysSuccess/>');

function sendRequest(url: string, options = {}): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => request(url, options, resolve).on('error', reject).end());
}

/** Reads the updates up to and including the report. */
async function readUpdates(response: IncomingMessage) {
  const updates = [];
  for await (const line of createInterface(response)) {
    if (line.startsWith('data: ') && !line.includes('"heartbeat"')) updates.push(JSON.parse(line.slice(6)));
    if (updates.at(-1)?.type === 'report') break;
  }
  return updates;
}

describe('the server', () => {
  let server: ViewerServer;
  beforeAll(async () => (server = await ViewerServer.start(0)));
  afterAll(() => server.close());
  const getStatusCode = async (path: string, options = {}) =>
    (await sendRequest(server.url + path, options)).resume().statusCode;

  test('listens on loopback, and serves only the files of the page', async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    const paths = ['', '?a=b', 'main.js', 'style.css', 'package.json', '%2e%2e/package.json', 'constructor'];
    expect(await Promise.all(paths.map((path) => getStatusCode(path)))).toEqual([200, 200, 200, 200, 404, 404, 404]);
    expect((await sendRequest(server.url)).resume().headers['content-security-policy']).toContain("default-src 'none'");
  });

  test.each([
    [{ Host: 'localhost:9000', Origin: 'http://localhost:9000' }, 200],
    [{ Host: 'robot.example' }, 403],
    [{ Host: 'localhost.example' }, 403],
    [{ Origin: 'http://robot.example' }, 403],
    [{ Origin: 'http://127.0.0.1:1' }, 403],
    [{ Origin: 'null' }, 403],
  ])('responds to the headers %j with status %d', async (headers, status) => {
    expect([await getStatusCode('', { headers }), await getStatusCode('events', { headers })]).toEqual([
      status,
      status,
    ]);
  });

  test('is read-only', async () => {
    expect(await getStatusCode('events', { method: 'POST' })).toBe(405);
  });

  test('reports that its port is in use', async () => {
    const { port } = new URL(server.url);
    await expect(ViewerServer.start(Number(port))).rejects.toThrow(
      `The viewer cannot listen on 127.0.0.1:${port} (EADDRINUSE)`,
    );
  });
});

test('the built package serves the page from its files', async () => {
  const page = await loadPage(false, createTempDirectory({ 'index.html': 'a', 'main.js': 'b', 'style.css': 'c' }));
  expect([...page].join(' ')).toBe('index.html,a main.js,b style.css,c');
});

test('a connected browser receives all events and the report before the viewer closes', async () => {
  const testNetwork = createFiveFailuresNetwork();
  const info = jest.fn();
  const observer = await startObservers({
    viewerPort: 0,
    clock: testNetwork.clock,
    types,
    log: { ...silentLogger, info },
  });
  const updatesPromise = readUpdates(await sendRequest(`${/http:\S+/.exec(info.mock.calls[0][0])}events`));
  const { result } = testNetwork.startExecutor({ observers: [observer] }).run(FIVE_FAILURES_GOAL);
  await observer.close();
  const updates = await updatesPromise;
  expect(updates.map(({ type }) => type)).toEqual(['nodes', 'start', 'events', 'report']);
  expect(updates[2].events).toContainEqual(expect.objectContaining({ key: 'distance', value: '2.5' }));
  expect(updates[3].text).toBe(result.return_message);
});

test('replay serves a recording until it receives a signal, and warns if the recording is truncated', async () => {
  const truncatedBytes = readFileSync(join(FIXTURES_DIRECTORY, 'format-1.mcap')).subarray(0, 4000);
  const terminal = new RecordingTerminal();
  const status = runCommand(
    ['replay', join(createTempDirectory({ 'truncated.mcap': truncatedBytes }), 'truncated.mcap'), '--port', '0'],
    terminal,
  );
  const updates = await readUpdates(await sendRequest(`${await terminal.waitForUrl()}events`));
  terminal.emitSignal('SIGINT');
  expect(await status).toBe(0);
  expect(updates[1]).toMatchObject({ treeId: 'FiveWays', type: 'recording', fileName: 'truncated.mcap' });
  expect([updates.at(-1).text.split('\n')[0], ...terminal.errors]).toEqual(
    Array(2).fill('The recording is truncated: it has no end event.'),
  );
  expect(await runCommand(['replay', 'a.mcap', '--port', '65536'], terminal)).toBe(2);
});

test('no update is generated for a blocked connection, which restarts from a snapshot when it unblocks', async () => {
  const updateStream = new RunUpdateStream(createObservedRun(LEAF_OUTLINE).report);
  const chunks: string[] = [];
  let completeBlockedWrite: (() => void) | undefined;
  const stream = new Writable({
    write(bytes, _, onWritten) {
      chunks.push(String(bytes));
      if (chunks.length === 3) completeBlockedWrite = onWritten;
      else onWritten();
    },
  });
  const connection = new BrowserConnection(stream);
  connection.setUpdateStream(updateStream);
  for (let minute = 0; minute < 30; minute++) {
    updateStream.appendEvent(createWriteEvent(minute * 60_000, 'minute', `${minute}`));
    connection.sendPendingUpdates();
    await waitForImmediate();
    await waitForImmediate();
  }
  expect([chunks.length, stream.writableLength]).toEqual([3, chunks[2].length]);
  completeBlockedWrite();
  connection.end();
  await new Promise((resolve) => stream.on('finish', resolve));
  const [, start, { events }] = chunks.slice(3).map((line) => JSON.parse(line.slice(6)));
  expect(start.snapshot.blackboard).toEqual([['minute', `${Number(events[0].value) - 1}`]]);
  expect(events.at(-1).value).toBe('29');
});

test('a live history retains about ten minutes or 4 MB of events, and reduces older ones into its base state', () => {
  const [longHistory, largeHistory] = [new EventHistory(LEAF_OUTLINE), new EventHistory(LEAF_OUTLINE)];
  for (let second = 0; second < 3600; second++) {
    longHistory.appendEvent(createTransitionEvent(second * 1000, 0, Status.IDLE, Status.SUCCESS));
    largeHistory.appendEvent(createWriteEvent(0, 'path', 'x'.repeat(3900)));
  }
  expect(longHistory.events.length).toBeGreaterThanOrEqual(600);
  expect(longHistory.events.length).toBeLessThanOrEqual(661);
  expect(largeHistory.events.length).toBeLessThanOrEqual(1100);
  expect(longHistory.baseState.getNodeState(0).successCount + longHistory.events.length).toBe(3600);
});

test('a truncated name does not end in half of a surrogate pair', () => {
  expect([truncateText('ab🤖cd', 4), truncateText('ab🤖cd', 5)]).toEqual(['ab…', 'ab🤖…']);
});

test('event times remain monotonic when the clock jumps backward', () => {
  const updateStream = new RunUpdateStream(createObservedRun(LEAF_OUTLINE).report);
  for (const event of [createWriteEvent(900, 'a', '1'), createWriteEvent(100, 'a', '2'), createEndEvent(150)])
    updateStream.appendEvent(event);
  const events = [...updateStream.generateUpdates()].flatMap((update) =>
    update.type === 'events' ? update.events : [],
  );
  expect(events.map(({ time }) => time)).toEqual([900, 900, 950]);
});
