import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parseCheckpoint } from '../../src/runtime/checkpoint/format.ts';
import { applyPatch, createPatch } from '../../src/runtime/checkpoint/patch.ts';
import { decodeValue, encodeValue } from '../../src/runtime/checkpoint/value-codec.ts';
import { CheckpointedExecutor } from '../support/checkpoints.ts';
import { TestNetwork } from '../support/test-network.ts';

const FIXTURE_DIRECTORY = join(import.meta.dirname, 'fixtures');
/** A run of format-1.xml, killed during the second attempt of its second item. Never regenerate it. */
const SAMPLE_CHECKPOINT = readFileSync(join(FIXTURE_DIRECTORY, 'format-1.checkpoint'));
const SAMPLE_VALUES = {
  integer: 2n ** 63n - 1n,
  numbers: [NaN, -Infinity, -0, 0.1],
  ranges: Float32Array.of(1.5, NaN),
  stamps: BigInt64Array.of(-1n),
  text: '007 é\n',
  nested: { flag: false, none: null, list: ['list'] },
};

const roundTrip = (value) => decodeValue(JSON.parse([...encodeValue(value)].join('')));

test('the sample of format 1 is resumed with its progress and the types of its values', async () => {
  const network = new TestNetwork();
  const { goals } = network.startActionServer('work', { durationMs: 10 });
  const executor = new CheckpointedExecutor(network, SAMPLE_CHECKPOINT, { paths: [FIXTURE_DIRECTORY] });
  const { board: blackboard } = executor.node.scheduler.activeRun.tree;
  expect(blackboard.get('values')).toStrictEqual(SAMPLE_VALUES);
  await executor.callService('resume');
  await executor.advanceUntil(() => !executor.node.scheduler.hasRuns);
  expect([goals.map(({ request }) => request.order), blackboard.get('done')]).toEqual([
    [2, 3],
    [10, 20, 30],
  ]);
  await executor.kill();
});

test('a truncation at any offset gives the state of the last complete record, or an error if there is none', () => {
  const firstRecordEnd = SAMPLE_CHECKPOINT.indexOf('\n', SAMPLE_CHECKPOINT.indexOf('\n') + 1) + 1;
  for (let length = 0; length < SAMPLE_CHECKPOINT.length; length++) {
    const parsePrefix = (byteCount) => parseCheckpoint(SAMPLE_CHECKPOINT.subarray(0, byteCount));
    if (length < firstRecordEnd) {
      expect(() => parsePrefix(length)).toThrow('is truncated before the end of its first state');
    } else {
      const recordEnd = SAMPLE_CHECKPOINT.lastIndexOf('\n', length - 1) + 1;
      expect(parsePrefix(length)).toEqual({ state: parsePrefix(recordEnd).state, isTruncated: recordEnd < length });
    }
  }
});

test('a flipped bit at any offset, and a missing record, are refused', () => {
  for (let offset = 0; offset < SAMPLE_CHECKPOINT.length; offset++) {
    const bytes = Buffer.from(SAMPLE_CHECKPOINT);
    bytes[offset] ^= 1 << (offset % 8);
    expect(() => parseCheckpoint(bytes)).toThrow(/is corrupt|does not start with|has format version/);
  }
  const lines = SAMPLE_CHECKPOINT.toString().split('\n');
  expect(() => parseCheckpoint(Buffer.from(lines.toSpliced(2, 1).join('\n')))).toThrow('is corrupt: line 3');
});

test('a newer format is refused with its version', () => {
  expect(() => parseCheckpoint(Buffer.from('bt_executor checkpoint 2\n'))).toThrow('has format version 2');
});

test('every plain value keeps its type', () => {
  const options = { withBigInt: true, withTypedArray: true, withDate: true, withMap: true, withSet: true };
  return fc.assert(
    fc.property(fc.anything(options), (value) => void expect(roundTrip(value)).toEqual(value)),
    { seed: 1, numRuns: 500 },
  );
});

test('a typed array keeps its contents across chunks, also as a view of a larger buffer', () => {
  const view = Float64Array.from({ length: 20_000 }, (_, index) => index).subarray(1);
  expect(Array.from(roundTrip(view))).toEqual(Array.from(view));
});

test('a circular value is an error that has its path', () => {
  const parent = {};
  parent.child = { parent };
  expect(() => roundTrip({ parent })).toThrow('found a circular value at parent.child.parent');
});

test('a patch converts the previous value to the current one', () => {
  const value = fc.anything({
    key: fc.constantFrom('left', 'right', 'toString'),
    values: [fc.constantFrom(0, 1, undefined)],
  });
  return fc.assert(
    fc.property(value, value, (previousValue, currentValue) => {
      const patch = createPatch(previousValue, currentValue, 3);
      expect(patch ? applyPatch(previousValue, roundTrip(patch)) : previousValue).toStrictEqual(currentValue);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
