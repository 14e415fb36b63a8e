import { parseExactNumber, parseInteger, parseNonFiniteNumber, parseNumber } from '../../src/util/literals.ts';

test.each([
  // text, parseNumber, parseExactNumber, parseInteger
  [' +007 ', 7, 7, 7n],
  ['0x1F', 31, 31, 31n],
  ['-.5e1', -5, -5, undefined],
  ['-9007199254740993', -(2 ** 53), -9007199254740993n, -9007199254740993n],
  ['0xFFFFFFFFFFFFFFFF', 2 ** 64, 2n ** 64n - 1n, 2n ** 64n - 1n],
  [`1${'0'.repeat(29)}`, 1e29, 1e29, 10n ** 29n],
  [`1${'0'.repeat(30)}`, 1e30, 1e30, undefined],
])('%j is parsed as a double, an exact number and an integer', (text, ...expected) => {
  expect([parseNumber(text), parseExactNumber(text), parseInteger(text)]).toEqual(expected);
});

test.each(['', ' ', '3abc', '1,5', '1 2', '-0x1', '0b1', 'inf'])('%j is not a finite number', (text) => {
  expect([parseNumber(text), parseExactNumber(text), parseInteger(text)]).toEqual([undefined, undefined, undefined]);
});

test('infinities and NaN are parsed in the syntax of C, YAML and JavaScript', () => {
  const values = ['inf', ' -.inf', '+Infinity', '.NaN', 'infinite'].map(parseNonFiniteNumber);
  expect(values).toEqual([Infinity, -Infinity, Infinity, NaN, undefined]);
});
