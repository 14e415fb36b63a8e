import { escapeXml } from '../../src/util/text.ts';
import { createTestTree, getLoadErrors } from '../support/trees.ts';

function evaluateExpression(expression, values = {}) {
  const { tree, tick } = createTestTree(`<Script code="result := ${escapeXml(expression)}"/>`, {}, (bt) =>
    bt.constants({ FAST: 2, MODE: 'auto' }),
  );
  for (const [key, value] of Object.entries(values)) tree.board.set(key, value);
  tick();
  return tree.board.get('result');
}

const scan = {
  ranges: Float32Array.of(3, NaN, 1.5, Infinity),
  pose: { position: { x: 3, y: 4 } },
  names: ['a', 'bé'],
  none: [],
};

test.each([
  ['scan.pose.position.x + 1', 4],
  ['hypot(scan.pose.position.x, scan.pose.position.y)', 5],
  ['scan.ranges[0]', 3],
  ['scan.ranges[len(scan.ranges) - 2]', 1.5],
  ['scan.names[-1]', 'bé'],
  ["scan['pose'].position.y", 4],
  ['len(scan.names[1])', 2],
  ['min(scan.ranges)', 1.5],
  ['max(scan.ranges) == max(scan.ranges)', 1],
  ['min(scan.none)', NaN],
  ['max(1, 7, 3) - min(scan.ranges, 1)', 6],
  ['abs(-2.5)', 2.5],
  ['FAST * 2 .. MODE', '4auto'],
  ['True && !FALSE', 1],
  ['9007199254740993 == 9007199254740992', 0],
  ['9007199254740993 + 2', 9007199254740995n],
  ['9007199254740993 - 9007199254740992', 1],
  ["9007199254740993 * 2 .. ''", '18014398509481986'],
  ['-9007199254740993 < 0.5', 1],
  ['0xFFFFFFFFFFFFFFFF & 0xF', 15],
  ["'d: ' .. 0.5 + ''", 'd: 0.5'],
  ['{scan}.names[0]', 'a'],
])('%s is %p', (expression, expected) => {
  expect(evaluateExpression(expression, { scan })).toBe(expected);
});

test('identifiers may contain non-ASCII letters', () => {
  expect(evaluateExpression('größe + 速度', { größe: 1, 速度: 2 })).toBe(3);
});

test.each([
  ['scan.constructor', 'no field "constructor"'],
  ['scan.__proto__', 'no field "__proto__"'],
  ["scan['toString']", 'no field "toString"'],
  ['scan.names.length', 'expected a map'],
  ["scan.names['push']", 'expected a number'],
  ['constructor', 'the blackboard has no "constructor"'],
  ['scan.pos', 'Did you mean "pose"?'],
  ['scan.ranges[4]', 'no item 4 in a list of length 4'],
  ['scan.pose[0]', 'there is no field "0"'],
  ['len(3)', 'expected a list, a map or a string'],
  ["'a' + 1", 'write ".."'],
])('%s throws during the tick with %p', (expression, message) => {
  expect(() => evaluateExpression(expression, { scan })).toThrow(message);
});

test('__proto__ is an ordinary key', () => {
  const { tree, tick } = createTestTree('<Script code="__proto__ := 1; polluted := __proto__"/>');
  tick();
  expect(Object.entries(tree.board.getValues())).toEqual([
    ['__proto__', 1],
    ['polluted', 1],
  ]);
});

test.each([
  ['eval(1)', 'there is no function "eval". Available functions: abs, len, min, max, hypot, floor,'],
  ['hypt(1)', 'Did you mean "hypot"?'],
  ['abs(1, 2)', 'abs takes 1 argument, found 2'],
  ['a.b := 1', 'the left operand of ":=" must be a variable at character 1'],
  ['a and b', 'found "and" (write &&) at character 3'],
  ['a or b', '(write ||)'],
  ['a := “x”', 'strings require ASCII quotes at character 6'],
  ['a.[0]', 'expected a field name'],
  [`${'('.repeat(300)}1${')'.repeat(300)}`, 'nested deeper than the limit of 256'],
  [`${'!'.repeat(100_000)}1`, 'nested deeper than the limit of 256'],
  [`1${'+1'.repeat(500_000)}`, 'the script has 1000001 characters, which exceeds the limit of 1000000'],
])('invalid script %# is rejected at load time', (code, message) => {
  expect(getLoadErrors(`<Script code="${code}"/>`)).toEqual([expect.stringContaining(message)]);
});

test('a constant cannot be assigned to', () => {
  expect(() => createTestTree('<Script code="FAST := 1"/>', {}, (bt) => bt.constants({ FAST: 2 }))).toThrow(
    'FAST cannot be assigned to',
  );
});

test('a script on the blackboard is recompiled when it changes', () => {
  const { tree, tick } = createTestTree('<ScriptCondition code="{rule}"/>');
  const statuses = ['1 < 2', '1 < 2', '2 < 1'].map((rule) => (tree.board.set('rule', rule), tick()));
  expect(statuses).toEqual(['SUCCESS', 'SUCCESS', 'FAILURE']);
  tree.board.set('rule', '1 <');
  expect(tick).toThrow('the script in {rule}: expected a value, found the end');
});

test('a line break ends a statement unless the next token continues it', () => {
  const { tree, tick } = createTestTree('<Script code="a := 1\n + 2\n b := a\n (c := 4)"/>');
  tick();
  expect(tree.board.getValues()).toEqual({ a: 3, b: 3, c: 4 });
});

test('= initializes an entry only if a port declares it', () => {
  const runScript = (code) =>
    createTestTree(`<Sequence><Script code="${code}"/><Sleep msec="{wait}"/></Sequence>`).tick();
  expect(runScript('wait = 0')).toBe('SUCCESS');
  expect(() => runScript('other = 0')).toThrow('Create it with ":="');
  expect(() => runScript('wait += 1')).toThrow('Create it with ":="');
});
