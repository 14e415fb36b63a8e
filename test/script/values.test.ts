import * as fc from 'fast-check';
import { escapeXml } from '../../src/util/text.ts';
import { createFormat4Xml, createTestTree, createTreeXml } from '../support/trees.ts';

const LARGE_INTEGER = 9007199254740993n;
const narrowInteger = (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

/** Ticks `xml` once with `values` on the blackboard, and returns the entry `result`. */
function getResult(xml, values = {}, plugin = undefined) {
  const { board, tick } = createTestTree(xml, {}, plugin);
  for (const [key, value] of Object.entries(values)) board.set(key, value);
  tick();
  return board.get('result');
}

const createScriptXml = (expression) => `<Script code="@result := ${escapeXml(expression)}"/>`;
const evaluateExpression = (expression, values = {}) => getResult(createScriptXml(expression), values);

describe('a string', () => {
  test.each([
    [`"it's" .. '"'`, `it's"`],
    ["'2.5' - 1", 1.5],
    ["4 + '6'", 10],
    ["'4' + '6'", '46'],
    ["!'false'", 1],
    ["!'1'", 0],
    ["1 / 0 .. ' ' .. 0 / 0", 'inf nan'],
  ])('%s is %p', (expression, expected) => {
    expect(evaluateExpression(expression)).toBe(expected);
  });
});

describe('a 64-bit integer', () => {
  const integers = fc
    .tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 63n))
    .map(([value, shift]) => value >> shift);

  test.each([
    ['left + right', (left, right) => left + right],
    ['left - right', (left, right) => left - right],
    ['left * right', (left, right) => left * right],
    ['left & right', (left, right) => left & right],
    ['left | right', (left, right) => left | right],
    ['left ^ right', (left, right) => left ^ right],
    ['-left', (left) => -left],
    ['~left', (left) => ~left],
    ['abs(left)', (left) => (left < 0n ? -left : left)],
    ['min(left, right)', (left, right) => (left < right ? left : right)],
    ['max(left, right)', (left, right) => (left > right ? left : right)],
    ['(left + 1) * 2 / 2', (left) => left + 1n],
    ['left < right', (left, right) => BigInt(left < right)],
    ['left >= left + 1', () => 0n],
    ["left == left .. ''", () => 1n],
    ["left + 1 == left .. ''", () => 0n],
    ["(left .. '') - right", (left, right) => left - right],
  ])('%s equals the result of BigInt arithmetic', async (expression, compute) => {
    const { board, tick } = createTestTree(createScriptXml(expression));
    const property = fc.property(integers, integers, (left, right) => {
      const expected = compute(left, right);
      fc.pre(expected < 2n ** 64n - 1n && expected > -(2n ** 64n) && left !== 2n ** 63n - 1n);
      board.set('left', narrowInteger(left));
      board.set('right', narrowInteger(right));
      tick();
      // `===` treats -0 as 0.
      return board.get('result') === narrowInteger(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('can result from operands in the safe range', () => {
    expect(evaluateExpression('1700000000 * 1e9 + 123456789')).toBe(1700000000123456789n);
  });

  test('overflows to a double', () => {
    expect(evaluateExpression('0x100000000 * 0x100000000')).toBe(2 ** 64);
  });

  test.each([
    `<SetBlackboard output_key="result" value="${LARGE_INTEGER}"/>`,
    `<LoopInt queue="${LARGE_INTEGER}" value="{result}"><AlwaysSuccess/></LoopInt>`,
    `<Script code="result = '${LARGE_INTEGER}'"/>`,
  ])('is exact in %s', (xml) => {
    expect(getResult(xml, { result: 0 })).toBe(LARGE_INTEGER);
  });

  test.each([
    ['7', 7],
    [7n, 7],
    [String(LARGE_INTEGER), LARGE_INTEGER],
    [LARGE_INTEGER, LARGE_INTEGER],
  ])("a plug-in's integer port converts %p to %p", (value, expected) => {
    const registerCopy = (bt) =>
      bt.action({
        id: 'Copy',
        ports: { source: bt.input(bt.types.integer, ''), target: bt.output('') },
        run: ({ source, target }) => target.set(source.get()),
      });
    expect(getResult('<Copy source="{value}" target="{result}"/>', { value }, registerCopy)).toBe(expected);
  });
});

describe('NaN', () => {
  test.each(['value', '!value', 'value && 1', 'value || 0', '!(value && 1)', 'value ? 1 : 0', 'value >= 0'])(
    'does not satisfy the condition %s',
    (conditionScript) => {
      const { board, tick } = createTestTree(`<ScriptCondition code="${escapeXml(conditionScript)}"/>`);
      board.set('value', NaN);
      expect(tick()).toBe('FAILURE');
    },
  );

  test('does not affect a logical operator whose other operand determines the result', () => {
    expect(evaluateExpression('(value || 1) .. (value && 0)', { value: NaN })).toBe('10');
  });

  test.each([
    [[2, NaN, 3, NaN], 2],
    [[Infinity, Infinity, NaN], Infinity],
    [[2, NaN, NaN], NaN],
  ])('the minimum of the ranges %p is %p', (ranges, expected) => {
    expect(evaluateExpression('min(ranges)', { ranges: Float32Array.from(ranges) })).toBe(expected);
  });
});

test.each([
  ['1.10', '1.1', '1.10', 2],
  [1.1, '1.10', '1.1', 2],
  ['007', '7', '007', 2],
  [7, '8', '007', 2],
  [LARGE_INTEGER, '9007199254740992', '9007199254740993', 2],
  [LARGE_INTEGER, '9007199254740992', '9007199254740994', 3],
  [NaN, '0', '1', 3],
])('Switch on %p with the cases %p and %p selects child %p', (value, firstCase, secondCase, expected) => {
  const childrenXml = ['1', '2', '3'].map(createScriptXml).join('');
  const xml = `<Switch2 variable="{value}" case_1="${firstCase}" case_2="${secondCase}">${childrenXml}</Switch2>`;
  expect(getResult(xml, { value })).toBe(expected);
});

test.each([
  ['shelf', '007'],
  ["'shelf_' .. shelf .. version .. dock", 'shelf_0071.1012E4'],
  ["'shelf_' + shelf + '_' + count", 'shelf_007_5'],
  ["shelf == '007'", 1],
  ["shelf == '7'", 0],
  ['shelf == 7', 1],
  ["count == 'home'", 0],
  ['shelf + version', 8.1],
  ['dock > shelf > count', 1],
  ['-version', -1.1],
  ['shelf += 1', 8],
  ["count = 'home'", 'home'],
])('with the literals of a subtree call, %s is %p', (expression, expected) => {
  const xml = createFormat4Xml(
    createTreeXml('Main', '<SubTree ID="Visit" shelf="007" version="1.10" dock="12E4" count="5"/>'),
    createTreeXml('Visit', createScriptXml(expression)),
  );
  expect(getResult(xml)).toBe(expected);
});

test('a chain of 100,000 operators is evaluated from left to right', () => {
  expect(evaluateExpression(`0${'-2+1'.repeat(50_000)}`)).toBe(-50_000);
});
