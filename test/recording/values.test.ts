import { join } from 'node:path';
import { generateSnapshotText, ValueSnapshotter } from '../../src/util/value-snapshot.ts';
import { createTempDirectory } from '../support/trees.ts';
import { runMain } from './process.ts';
import { readEvents } from './support.ts';

/** Runs `xml` with a leaf `Write` whose body is `code`, and returns the recorded writes as `key = value`. */
async function recordWrites(xml: string, code = ''): Promise<string[]> {
  const directory = createTempDirectory({
    'tree.xml': xml,
    'plugin.mjs': `export default (bt) => bt.action({ id: 'Write', ports: { out: bt.output('The value.') },
      run({ out }) { ${code}; } });`,
  });
  const { status, output } = await runMain(directory, 'run tree.xml --sim --plugin plugin.mjs --record run.mcap');
  expect({ status, output }).toMatchObject({ status: 0 });
  const { events } = await readEvents(join(directory, 'run.mcap'));
  return events.filter((event) => event.type === 'write').map(({ key, value }) => `${key} = ${value}`);
}

function formatSnapshot(value: unknown, snapshotter = new ValueSnapshotter()): string {
  return [...generateSnapshotText(snapshotter.createSnapshot(value))].join('');
}

test('all writes of one tick are recorded in order', async () => {
  expect(await recordWrites('<Script code="a := 1; b := 1; a := 2; a := 3"/>')).toEqual([
    'a = 1',
    'b = 1',
    'a = 2',
    'a = 3',
  ]);
}, 30_000);

test('a value that a plug-in mutates is recorded as it was at each write', async () => {
  const code = 'const list = []; for (const item of [0, 1, 2]) { list.push(item); out.set(list); } list.push(3)';
  expect(await recordWrites('<Write out="{a}"/>', code)).toEqual(['a = [0]', 'a = [0, 1]', 'a = [0, 1, 2]']);
}, 30_000);

test('a getter that throws is recorded, and the run succeeds', async () => {
  const xml = '<Sequence><Write out="{a}"/><Sleep msec="300"/><UnsetBlackboard key="a"/></Sequence>';
  expect(await recordWrites(xml, 'out.set({ get x() { throw new Error("no pose"); }, y: 1 })')).toEqual([
    'a = {x: <threw "no pose">, y: 1}',
    'a = undefined',
  ]);
}, 30_000);

test('long values that differ only at the end are both recorded completely', async () => {
  const code = 'for (const length of [16_000, 16_001]) out.set(Array(length).fill(7))';
  expect(await recordWrites('<Write out="{a}"/>', code)).toEqual(
    [16_000, 16_001].map((length) => `a = [${Array(length).fill(7).join(', ')}]`),
  );
}, 30_000);

test('each write of a value above the limit is recorded with a marker', async () => {
  const code = 'for (const _ of [0, 1]) out.set({ width: 3840, data: new Uint8Array(3840 * 2160 * 3) }); out.set(0)';
  const truncatedWrite = 'a = {width: 3840, data: <truncated: more than 100000 elements>';
  expect(await recordWrites('<Write out="{a}"/>', code)).toEqual([truncatedWrite, truncatedWrite, 'a = 0']);
}, 30_000);

describe('the text of a snapshot', () => {
  const cycle = { self: undefined };
  cycle.self = cycle;
  const { proxy: revokedProxy, revoke } = Proxy.revocable({}, {});
  revoke();

  test.each([
    ['Map [["a", {x: 1}]]', new Map([['a', { x: 1 }]])],
    ['Set [1, "1"]', new Set([1, '1'])],
    ['[Date "1970-01-01T00:00:00.000Z", Date "invalid"]', [new Date(0), new Date(NaN)]],
    [
      'TypeError {message: "no pose", cause: 1, code: 7}',
      Object.assign(new TypeError('no pose', { cause: 1 }), { code: 7 }),
    ],
    [
      '[9007199254740993, NaN, -Infinity, -0, null, undefined]',
      [9007199254740993n, NaN, -Infinity, -0, null, undefined],
    ],
    ['[[0.5, NaN], [-1], [0, 0]]', [Float32Array.of(0.5, NaN), BigInt64Array.of(-1n), new ArrayBuffer(2)]],
    ['{"a: 1, b": <function>}', { 'a: 1, b': () => {} }],
    ['[{self: <circular>}, {self: <circular>}]', [cycle, cycle]],
  ])('is %s', (expectedText, value) => expect(formatSnapshot(value)).toBe(expectedText));

  test('contains the exception of a revoked proxy', () => {
    expect(formatSnapshot([revokedProxy, 1])).toMatch(/^\[<threw ".*revoked">, 1\]$/);
  });

  test('names the limit that a value exceeds', () => {
    expect(formatSnapshot(Array(99_999).fill(0))).toMatch(/0\]$/);
    expect(formatSnapshot(Array(100_000).fill(0))).toBe('<truncated: more than 100000 elements>');
    expect(formatSnapshot(['x'.repeat(1_000_001)])).toBe('[<truncated: more than 1000000 characters>');
    expect(
      formatSnapshot(
        Array(101)
          .fill(0)
          .reduce((inner) => [inner], 0),
      ),
    ).toMatch(/<truncated: more than 100 levels>$/);
  });

  test('is complete once an oversized map has been reduced', () => {
    const snapshotter = new ValueSnapshotter();
    const map = Object.fromEntries(Array.from({ length: 10_001 }, (_, index) => [`key${index}`, index]));
    expect(formatSnapshot(map, snapshotter)).toBe('<truncated: more than 10000 keys>');
    delete map.key5;
    expect(formatSnapshot(map, snapshotter)).toMatch(/key10000: 10000\}$/);
  });
});
