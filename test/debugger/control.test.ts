import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { runCommand } from '../../src/cli/program.ts';
import { readRecording } from '../../src/recording/mcap-reader.ts';
import { ViewerServer } from '../../src/viewer/server/server.ts';
import { createTempDirectory } from '../support/trees.ts';
import { createFakeTerminal } from '../support/commands.ts';
import { waitForDebuggerUrl } from './support.ts';

async function postCommand(url, body, headers = {}) {
  const token = new URL(url).hash.replace('#token=', '');
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}`, ...headers } };
  const [response] = await once(request(new URL('debug', url), options).end(body), 'response');
  return response.resume().statusCode;
}

test('a viewer accepts no command until control is enabled, and each has its own token', async () => {
  await using servers = new AsyncDisposableStack();
  const startServer = async () => servers.adopt(await ViewerServer.start(0), (server) => server.close());
  const [first, second] = [await startServer(), await startServer()];
  expect(await postCommand(first.url, '{}')).toBe(405);
  const [firstUrl, secondUrl] = [first, second].map((server) => server.enableControl(() => 'done'));
  expect(await postCommand(firstUrl, '{}')).toBe(200);
  expect(await postCommand(first.url + new URL(secondUrl).hash, '{}')).toBe(401);
});

test.each([
  ['an empty token', '{}', { authorization: 'Bearer ' }, 401],
  ['another Origin', '{}', { origin: 'http://example.com' }, 403],
  ['another Host', '{}', { host: 'example.com' }, 403],
  ['a body above the limit', `"${'a'.repeat(16_384)}"`, {}, 413],
  ['a body of unknown length', '{}', { 'transfer-encoding': 'chunked' }, 411],
  ['invalid JSON', '{', {}, 400],
])('a command with %s is not executed', async (_, body, headers, expectedStatusCode) => {
  const server = await ViewerServer.start(0);
  const handleCommand = jest.fn();
  const statusCode = await postCommand(server.enableControl(handleCommand), body, headers);
  await server.close();
  expect([statusCode, handleCommand.mock.calls]).toEqual([expectedStatusCode, []]);
});

test('run --debug prints its token once, waits for a resume, and records the interventions', async () => {
  const directory = createTempDirectory({ 'tree.xml': '<AlwaysFailure/>' });
  const recordFile = join(directory, 'run.mcap');
  const terminal = createFakeTerminal();
  const status = runCommand(['run', join(directory, 'tree.xml'), '--sim', '--debug', '--record', recordFile], terminal);
  const url = await waitForDebuggerUrl(terminal);
  for (const command of [{ type: 'forceResult', node: 0, status: 'SUCCESS', isRepeated: false }, { type: 'resume' }])
    expect(await postCommand(url, JSON.stringify({ runNumber: 1, ...command }))).toBe(200);
  while (!terminal.getOutput().includes('Ctrl-C')) await new Promise((resolve) => setTimeout(resolve, 20));
  terminal.emitSignal('SIGINT');
  expect(await status).toBe(0);
  expect(terminal.getOutput().split(new URL(url).hash)).toHaveLength(2);
  const events = [];
  await readRecording(recordFile, () => ({ applyEvent: (event) => events.push(event) }));
  expect(events.map(({ sequence }) => sequence)).toEqual([...events.keys()]);
  expect(events.filter(({ type }) => type === 'intervention').map(({ message }) => message)).toEqual([
    'forced AlwaysFailure to return SUCCESS once',
    'requested a resume',
  ]);
}, 30_000);
