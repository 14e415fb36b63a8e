import { jest } from '@jest/globals';
import { McapIndexedReader, McapWriter, TempBuffer } from '@mcap/core';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, zstdCompressSync } from 'node:zlib';
import { readRecording } from '../../src/recording/mcap-reader.ts';
import { RecordReader } from '../../src/recording/record-reader.ts';
import { RecordingIndex } from '../../src/recording/recording-index.ts';
import { ReplayState } from '../../src/recording/replay-state.ts';
import { RunState } from '../../src/reporting/run-state.ts';
import {
  createEndEvent,
  createTestOutline,
  createWriteEvent,
  FIXTURES_DIRECTORY,
  waitForImmediate,
} from '../reporting/support.ts';
import { TestNetwork } from '../support/test-network.ts';
import { createTempFile, recordEvents, recordRun, startRecorder } from './support.ts';

const SAMPLE_FILE = join(FIXTURES_DIRECTORY, 'format-2-keyframes.mcap');
const LOOP_XML = `<Sequence><Script code="count := 0"/><Repeat num_cycles="400"><Sequence>
  <Script code="count += 1; label := text .. count"/>
  <Fallback><ScriptCondition code="count % 7 != 0"/><Sleep msec="10"/></Fallback>
  <ForceSuccess><Timeout msec="5"><Sleep msec="10"/></Timeout></ForceSuccess>
  </Sequence></Repeat><AlwaysFailure/></Sequence>`;

async function readAttachmentIndices(bytes: Buffer) {
  return (await McapIndexedReader.Initialize({ readable: new TempBuffer(bytes) })).attachmentIndexes;
}

/** Asserts that the index of `file` contains the events, the states and the report of a sequential read. */
async function expectIndexMatchesSequentialRead(file: string): Promise<string[]> {
  const events = [];
  const { consumer, warning } = await readRecording(file, (outline) => {
    const state = new ReplayState(outline);
    const applyEvent = (event) => void events.push(state.applyEvent(event));
    return { state, applyEvent, advanceTime: (timeMs) => state.advanceTime(timeMs) };
  });
  using index = await RecordingIndex.open(file);
  const state = new RunState(index.outline);
  let offset = 0;
  for (const [segmentIndex, summary] of index.summaries.entries()) {
    const segmentEvents = events.slice(offset, summary.endOffset);
    expect(summary).toMatchObject({ startOffset: offset, startTimeMs: segmentEvents[0].time });
    expect(gunzipSync(index.readSegment(segmentIndex)).toString()).toBe(
      JSON.stringify({ summary, snapshot: state.getSnapshot(), events: segmentEvents }),
    );
    for (const event of segmentEvents) state.applyEvent(event);
    offset = summary.endOffset;
  }
  expect([offset, index.endTimeMs]).toEqual([events.length, consumer.state.endTimeMs]);
  expect(index.reportText).toContain(consumer.state.report.formatOutcomeAndFailures());
  expect(index.warnings.filter((text) => text.startsWith('The recording'))).toEqual(warning ? [warning] : []);
  return index.warnings;
}

test('keyframes yield the same segments and report as a sequential read', async () => {
  const file = await recordRun(LOOP_XML, { text: 'x'.repeat(5000) });
  expect((await readAttachmentIndices(readFileSync(file))).length).toBeGreaterThan(3);
  expect(await expectIndexMatchesSequentialRead(file)).toEqual([expect.stringContaining('first 4000 characters')]);
});

test('the stored sample is opened without decoding the events between its keyframes', async () => {
  await expectIndexMatchesSequentialRead(SAMPLE_FILE);
  using applyEvent = jest.spyOn(ReplayState.prototype, 'applyEvent');
  using index = await RecordingIndex.open(SAMPLE_FILE);
  expect(applyEvent.mock.calls.length).toBeLessThan(index.summaries.at(-1).endOffset / 2);
});

test('backward jumps of the clock are removed across keyframes', async () => {
  const writes = Array.from({ length: 900 }, (_, tick) => ({
    ...createWriteEvent(1000.1234567 + (tick % 70) * 10, 'text', `${tick}`.padEnd(3000)),
    tick,
  }));
  await expectIndexMatchesSequentialRead(
    await recordEvents(createTestOutline('<AlwaysSuccess/>'), [...writes, createEndEvent(5)]),
  );
});

test('a run without events has keyframes between its heartbeats', async () => {
  const [testNetwork, recordFile] = [new TestNetwork(), createTempFile('')];
  const observer = await startRecorder(testNetwork, { recordFile });
  const goal = testNetwork.startExecutor({ observers: [observer] }).send('<Sleep msec="1800000"/>');
  for (; !goal.endStatus; await waitForImmediate()) testNetwork.advance(1000);
  await observer.close();
  expect(await readAttachmentIndices(readFileSync(recordFile))).toHaveLength(2);
  await expectIndexMatchesSequentialRead(recordFile);
});

test('truncation and corruption, also inside a keyframe, are reported as by a sequential read', async () => {
  const bytes = readFileSync(SAMPLE_FILE);
  const [first, , third] = await readAttachmentIndices(bytes);
  const positions = [first, third].flatMap(({ offset, length }) =>
    [offset - 300n, offset + 2n, offset + length / 2n].map(Number),
  );
  for (const position of positions) {
    const truncatedFile = createTempFile(bytes.subarray(0, position));
    expect((await expectIndexMatchesSequentialRead(truncatedFile)).at(-1)).toContain('truncated');
    const corruptFile = createTempFile(bytes.with(position, bytes[position] ^ 0x10));
    expect((await expectIndexMatchesSequentialRead(corruptFile)).at(-1)).toContain('corrupt');
  }
});

test('a segment is not read from a file that has been overwritten since it was opened', async () => {
  const file = createTempFile(readFileSync(SAMPLE_FILE));
  using index = await RecordingIndex.open(file);
  writeFileSync(file, readFileSync(SAMPLE_FILE).reverse());
  expect(index.readSegment(1)).toBeUndefined();
});

test.each(['format-1.mcap', 'format-2-keyframes.mcap'])(
  'a copy of %s in other zstd chunks has the same report',
  async (name) => {
    const file = join(FIXTURES_DIRECTORY, name);
    const writable = new TempBuffer();
    const writer = new McapWriter({
      writable,
      compressChunk: (bytes) => ({ compression: 'zstd', compressedData: zstdCompressSync(bytes) }),
    });
    const newIds = { Schema: new Map(), Channel: new Map() };
    const reader = new RecordReader();
    for (const record of reader.readRecords(readFileSync(file))) {
      if (record.type === 'DataEnd') break;
      if (record.type === 'Header') await writer.start(record);
      else if (record.type === 'Metadata') await writer.addMetadata(record);
      else if (record.type === 'Attachment') await writer.addAttachment(record);
      else if (record.type === 'Schema') newIds.Schema.set(record.id, await writer.registerSchema(record));
      else if (record.type === 'Channel')
        newIds.Channel.set(
          record.id,
          await writer.registerChannel({ ...record, schemaId: newIds.Schema.get(record.schemaId) }),
        );
      else if (record.type === 'Message')
        await writer.addMessage({ ...record, channelId: newIds.Channel.get(record.channelId) });
    }
    await writer.end();
    using original = await RecordingIndex.open(file);
    using copy = await RecordingIndex.open(createTempFile(writable.get()));
    expect([copy.reportText, copy.summaries.at(-1).endOffset]).toEqual([
      original.reportText,
      original.summaries.at(-1).endOffset,
    ]);
  },
);
