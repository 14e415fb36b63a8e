import { escapeXml } from '../../src/util/text.ts';
import { createTestTree, getLoadErrors } from '../support/trees.ts';

const createScriptXml = (code) => `<Script code="${escapeXml(code)}"/>`;

function runScript(code) {
  const { board, tick } = createTestTree(createScriptXml(code));
  board.set('order', Object.freeze({ id: 'A', door: null, items: Object.freeze([1, 2, 1]) }));
  board.set('ranges', Float32Array.of(1, 2));
  tick();
  return board.get('result');
}

test.each([
  ['[]', []],
  ['{}', {}],
  ['{ }', {}],
  ["[1, 'a', [order.id],]", [1, 'a', ['A']]],
  ["{x: -1, 'a b': {y: 2}, 3: 4}", { x: -1, 'a b': { y: 2 }, 3: 4 }],
  ['{order}.id', 'A'],
  ["{3: 'c'}[3]", 'c'],
  ['append(order.items, [3])', [1, 2, 1, [3]]],
  ['append(ranges, 3)', [1, 2, 3]],
  ['remove(order.items, 1)', [2, 1]],
  ['remove(order.items, 9)', [1, 2, 1]],
  ['remove([{a: 1}, {a: 2}], {a: 1})', [{ a: 2 }]],
  ["remove({a: 1, b: 2}, 'a')", { b: 2 }],
  ['remove_at(order.items, -1)', [1, 2]],
  ['set(order.items, 0, 7)', [7, 2, 1]],
  ["set({a: 1}, 'b', 2)", { a: 1, b: 2 }],
  ['keys(order)', ['id', 'door', 'items']],
  ['len(order)', 3],
  ["contains(['a', [2], 2], 2)", 1],
  ["contains(['a'], 2)", 0],
  ['contains([9007199254740993], 9007199254740992)', 0],
  ["contains(order, 'id') + contains('abc', 'bc')", 2],
  ["contains(order, 'constructor') + has(order.__proto__) + has(order.items.length)", 0],
  ['{a: [1], b: 2} == {b: 2, a: [1]}', 1],
  ['order.items == []', 0],
  ['has(order.id) + has(order.items[2])', 2],
  ['has(order.door) + has(order.lift.floor) + has(unset) + has(order.items[3])', 0],
  ['default(order.door, 5)', 5],
  ['default(order.id, unset)', 'A'],
  ['has(order.lift) ? order.lift == 1 : 0', 0],
  ['1 + 7 % 4 * 2', 7],
  ['-7 % 2', -1],
  ['-4 % 2', 0],
  ['7 % 0', NaN],
  ['9007199254740993 % 10', 3],
  ['pow(3, 39)', 4052555153018976267n],
  ['pow(2, -1)', 0.5],
  ['floor(9007199254740993)', 9007199254740993n],
  ['[floor(-1.5), ceil(-0.5), round(-2.5), round(2.5), trunc(-1.5)]', [-2, 0, -3, 3, -1]],
  ['sqrt(9) + cos(0) + log10(100)', 6],
  ['atan2(1, 0) == pi() / 2', 1],
])('%s evaluates correctly', (expression, expected) => {
  expect(runScript(`result := ${expression}`)).toEqual(expected);
});

test('a field named __proto__ is an own field', () => {
  for (const expression of ['{__proto__: {a: 1}}', "set({}, '__proto__', {a: 1})"]) {
    const result = runScript(`result := ${expression}`);
    expect([Object.keys(result), result.a]).toEqual([['__proto__'], undefined]);
  }
});

test.each([
  ['append([1])', 'append takes 2 arguments, found 1'],
  ['pi(1)', 'pi takes 0 arguments, found 1'],
  ['min()', 'min takes 1 or more arguments, found 0'],
  ['has(1)', 'has takes a key, a field or an item'],
  ['{a: 1, a: 2}', 'the field "a" is repeated at character 8'],
  ['[1, 2', 'expected "]", found the end of the script'],
])('%s is a load error', (code, message) => {
  const errors = getLoadErrors(createScriptXml(code));
  expect(errors).toEqual([expect.stringContaining(message)]);
  expect(errors[0]).toMatch(/^tree\.xml:1:9/);
});

test.each([
  ['value := [value, value]', 'the limit of 1000000 items and fields'],
  ['value := [value]', 'nested deeper than the limit of 100'],
  ['text := text .. text', 'the limit of 10000000 characters'],
])('repeating %s stops at a limit', (code, message) => {
  const { board, runTicks } = createTestTree(createScriptXml(code));
  board.set('value', []);
  board.set('text', 'a');
  expect(() => runTicks(200)).toThrow(message);
});
