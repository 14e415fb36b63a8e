import { McapIndexedReader, McapStreamReader, McapWriter, TempBuffer } from '@mcap/core';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { createEndEvent, createTestOutline, createWriteEvent, FIXTURES_DIRECTORY } from '../reporting/support.ts';
import { TestNetwork } from '../support/test-network.ts';
import { createTempFile, readEvents, recordEvents, startRecorder } from './support.ts';

const FORMAT_2_FILE = join(FIXTURES_DIRECTORY, 'format-2.mcap');
const LEAF_OUTLINE = createTestOutline('<AlwaysSuccess/>');
const decompressHandlers = { zstd: (bytes) => zstdDecompressSync(bytes) };

async function readWarningOrError(file: string): Promise<string | undefined> {
  return readEvents(file).then(
    ({ warning }) => warning,
    (error) => error.message,
  );
}

test('an indexed reader gets the metadata, and every message in time order across backward jumps of the clock', async () => {
  const timesMs = Array.from({ length: 300 }, (_, index) => 1000 + (index % 70) * 10);
  const writes = timesMs.map((timeMs, index) => createWriteEvent(timeMs, 'a', `${index}`.repeat(2000)));
  const bytes = readFileSync(await recordEvents(LEAF_OUTLINE, [...writes, createEndEvent(5)]));
  const reader = await McapIndexedReader.Initialize({ readable: new TempBuffer(bytes), decompressHandlers });
  const messages = await Array.fromAsync(reader.readMessages({ validateCrcs: true }));
  expect(messages.map(({ logTime }) => Number(logTime) / 1e6)).toEqual(
    [1000, ...timesMs, 5].sort((left, right) => left - right),
  );
  expect(reader.header.profile).toBe('ros2');
  expect(reader.chunkIndexes.length).toBeGreaterThan(3);
  expect(reader.statistics).toMatchObject({ messageCount: 302n, chunkCount: reader.chunkIndexes.length });
  expect(await Array.fromAsync(reader.readMetadata())).toMatchObject([
    { name: 'bt_executor', metadata: new Map([['format_version', '2']]) },
  ]);
});

test('the sample of format 2 yields all of its events', async () => {
  const expected = JSON.parse(readFileSync(join(FIXTURES_DIRECTORY, 'format-2.json'), 'utf8'));
  const recording = await readEvents(FORMAT_2_FILE);
  expect(recording).toMatchObject(expected);
  expect(recording.warning).toBeUndefined();
});

test('an outline that spans several messages is read completely', async () => {
  const outline = createTestOutline(`<Sequence>${'<AlwaysSuccess/>'.repeat(250)}</Sequence>`);
  expect((await readEvents(await recordEvents(outline, [createEndEvent(0)]))).outline).toEqual(outline);
});

test('a changed byte at any offset is reported', async () => {
  const [bytes, file] = [readFileSync(FORMAT_2_FILE), createTempFile('')];
  const preambleLength = bytes.indexOf('format_version') + 'format_version'.length + 5;
  for (let offset = 0; offset < bytes.length; offset += offset < bytes.length - 40 ? 13 : 1) {
    writeFileSync(file, bytes.with(offset, bytes[offset] ^ 0x10));
    const expectedMessage = offset < preambleLength ? /corrupt|Cannot open/ : /corrupt/;
    expect([offset, await readWarningOrError(file)]).toEqual([offset, expect.stringMatching(expectedMessage)]);
  }
}, 60_000);

test('a 4 KB range of zeros is reported as corruption, even in a file without a summary', async () => {
  const writes = Array.from({ length: 9000 }, (_, index) => createWriteEvent(index, 'a', Math.sin(index)));
  const bytes = readFileSync(await recordEvents(LEAF_OUTLINE, writes));
  for (const fraction of [0.1, 0.3, 0.5, 0.7]) {
    const offset = Math.floor(bytes.length * fraction);
    const corruptBytes = Buffer.from(bytes).fill(0, offset, offset + 4096);
    expect(await readWarningOrError(createTempFile(corruptBytes))).toContain('corrupt');
    expect(await readWarningOrError(createTempFile(corruptBytes.subarray(0, -4000)))).toContain('corrupt');
  }
});

test('a file truncated at any offset yields a prefix of its events, and is not reported as corrupt', async () => {
  const [bytes, complete, file] = [readFileSync(FORMAT_2_FILE), await readEvents(FORMAT_2_FILE), createTempFile('')];
  const eventCounts = new Set<number>();
  for (let size = 0; size < bytes.length; size += 53) {
    writeFileSync(file, bytes.subarray(0, size));
    const { events = [], warning = '' } = await readEvents(file).catch((error) => ({ warning: error.message }));
    expect(warning).toMatch(/^$|is truncated|contains no run/);
    expect(events).toEqual(complete.events.slice(0, events.length));
    eventCounts.add(events.length);
  }
  expect(eventCounts.size).toBeGreaterThan(3);
}, 60_000);

test('a sequential reader gets the messages of a file without a summary, and an indexed reader rejects it', async () => {
  const bytes = readFileSync(FORMAT_2_FILE);
  const { statistics, dataEndOffset } = await McapIndexedReader.Initialize({ readable: new TempBuffer(bytes) });
  const dataBytes = bytes.subarray(0, Number(dataEndOffset));
  const reader = new McapStreamReader({ decompressHandlers });
  reader.append(dataBytes);
  let messageCount = 0n;
  for (let record = reader.nextRecord(); record; record = reader.nextRecord())
    if (record.type === 'Message') messageCount++;
  expect(messageCount).toBe(statistics.messageCount);
  await expect(McapIndexedReader.Initialize({ readable: new TempBuffer(dataBytes) })).rejects.toThrow('magic');
});

describe('--record', () => {
  test('does not replace a rosbag', async () => {
    const writable = new TempBuffer();
    const writer = new McapWriter({ writable });
    await writer.start({ profile: 'ros2', library: 'libmcap 1.4.0' });
    await writer.end();
    const recordFile = createTempFile(writable.get());
    await expect(startRecorder(new TestNetwork(), { recordFile })).rejects.toThrow('is not a recording of bt-executor');
    expect(readFileSync(recordFile).equals(writable.get())).toBe(true);
  });

  test.each(['format-1.mcap', 'format-2.mcap'])('accepts %s, complete or truncated', async (name) => {
    for (const size of [0, 5, 30, 500, Infinity]) {
      const recordFile = createTempFile(readFileSync(join(FIXTURES_DIRECTORY, name)).subarray(0, size));
      await expect(startRecorder(new TestNetwork(), { recordFile })).resolves.toBeDefined();
    }
  });
});
