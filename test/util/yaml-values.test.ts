import * as fc from 'fast-check';
import { parsePayload } from '../../src/library/payload.ts';
import { formatBlackboard } from '../../src/server/blackboard-yaml.ts';
import { runSteps } from '../../src/util/steps.ts';

describe('a payload', () => {
  test.each([
    ['{"laps": 2}\r', { laps: 2 }],
    ['{laps: 2}\r', { laps: 2 }],
    ['room: lab\r', { room: 'lab' }],
    ['room: lab\rlaps: 2\r\nnote: |\r\n  a\r\n  b\r', { room: 'lab', laps: 2, note: 'a\nb\n' }],
    ['{id: 007, 1.10: 0.50, zero: 0}', { id: '007', '1.10': 0.5, zero: 0 }],
    [
      '{"stamp": 1700000000123456789, "text": "1700000000123456789", "large": 1e20}',
      { stamp: 1700000000123456789n, text: '1700000000123456789', large: 1e20 },
    ],
    ['{"a": {"a": "\\"a\\": ["}, "b": [{"a": 1}, {"a": 2}]}', { a: { a: '"a": [' }, b: [{ a: 1 }, { a: 2 }] }],
  ])('%j has the value %p', (text, expected) => {
    expect(parsePayload(text)).toEqual(expected);
  });

  describe.each([1, 70_000])('with %i characters of padding', (length) => {
    test.each([
      '{"padding": "PADDING", "a": 1, "b": {}, "\\u0061": 2}',
      '{"padding": "PADDING", "b": [{"a": 1, "a": 2}]}',
      'padding: PADDING\na: 1\n"a": 2',
    ])('rejects the repeated key in %j', (text) => {
      expect(() => parsePayload(text.replace('PADDING', 'x'.repeat(length)))).toThrow('"a" is repeated');
    });
  });

  test('may use one anchor 1,000 times', () => {
    expect(parsePayload(`{a: &a {x: 1}, b: [${'*a, '.repeat(1000)}]}`).b).toEqual(Array(1000).fill({ x: 1 }));
  });

  test.each([
    [(alias) => `[${alias}, ${alias}]`, 'The aliases expand to more than the limit of 1 MiB'],
    [(alias) => `[[[${alias}]]]`, 'nested deeper than the limit of 100'],
  ])('has limits on what its aliases expand to %#', (createValue, message) => {
    const lines = Array.from(
      { length: 50 },
      (_, index) => `a${index + 1}: &a${index + 1} ${createValue(`*a${index}`)}`,
    );
    expect(() => parsePayload(['a0: &a0 1', ...lines].join('\n'))).toThrow(message);
  });
});

describe("the result's blackboard", () => {
  test('uses the syntax that YAML 1.1 and 1.2 have in common', () => {
    expect(runSteps(formatBlackboard({ on: 1e-7, no: '\x7f\u2028', large: 2 ** 63 })).split('\n')).toEqual([
      '"on": 1.0e-7',
      '"no": "\\u007f\\u2028"',
      'large: 9.223372036854776e+18',
    ]);
  });

  test('is parsed back to the same values', async () => {
    const strings = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('007', '<<', 'null', 'k'.repeat(1100)));
    const scalars = fc.oneof(strings, fc.double(), fc.boolean(), fc.bigInt(2n ** 53n, 2n ** 64n));
    const values = fc.oneof(scalars, fc.array(scalars), fc.dictionary(strings, scalars));
    const property = fc.property(fc.dictionary(strings, values), (blackboard) => {
      expect(parsePayload(runSteps(formatBlackboard(blackboard)))).toEqual(blackboard);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
