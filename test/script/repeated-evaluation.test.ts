import * as fc from 'fast-check';
import { Blackboard } from '../../src/core/blackboard.ts';
import { Script } from '../../src/script/script.ts';
import { escapeXml } from '../../src/util/text.ts';
import { createTestTree } from '../support/trees.ts';

const REPEAT_COUNT = 10;
const KEYS = ['first', 'second', 'third'];
const BINARY_OPERATORS = ['+', '-', '*', '/', '%', '..', '&', '&&', '||', '==', '!=', '<', '<=', '>', '>='];
const SYMBOLS = {
  constants: new Map(),
  resolveReference() {},
  recordRead() {},
  recordWrite() {},
  recordParameter() {},
};

const { expression } = fc.letrec((getArbitrary) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...KEYS, '0', '1', '2.5', "'7'"),
    fc
      .tuple(getArbitrary('expression'), fc.constantFrom(...BINARY_OPERATORS), getArbitrary('expression'))
      .map((parts) => `(${parts.join(' ')})`),
    fc
      .tuple(fc.constantFrom('-', '!', 'abs', 'first += '), getArbitrary('expression'))
      .map(([prefix, operand]) => `(${prefix}(${operand}))`),
    fc
      .tuple(getArbitrary('expression'), getArbitrary('expression'), getArbitrary('expression'))
      .map(([test, consequent, alternate]) => `(${test} ? ${consequent} : ${alternate})`),
  ),
}));
const write = fc.tuple(fc.constantFrom(...KEYS), fc.constantFrom(0, 1, -3, 0.5, NaN, 2n ** 60n, '7', true, undefined));

function getOutcome(boundScript) {
  try {
    return boundScript.run();
  } catch (error) {
    return error.message;
  }
}

test('a script that has run many times has the results of a newly bound one, whichever entries are written', async () => {
  await fc.assert(
    fc.property(expression, fc.array(write, { minLength: 10 }), (source, writes) => {
      const script = new Script(source, SYMBOLS);
      const [blackboard, referenceBlackboard] = [new Blackboard(), new Blackboard()];
      const boundScript = script.bind(blackboard);
      for (const [key, value] of [...KEYS.map((name) => [name, 1]), ...writes]) {
        for (const target of [blackboard, referenceBlackboard]) target.set(key, value);
        for (let runIndex = 0; runIndex < 3; runIndex++)
          expect(getOutcome(boundScript)).toBe(getOutcome(script.bind(referenceBlackboard)));
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['a list that is compared', 'items == other_items', (items) => items.push(3)],
  ['an item', 'items[0] == 1', (items) => items.fill(0)],
  ['a path', '{items[0]} == 1', (items) => items.fill(0)],
])('a condition reads %s again after a plug-in has mutated it', (_, code, mutateList) => {
  const { board: blackboard, runTicks, tick } = createTestTree(`<ScriptCondition code="${escapeXml(code)}"/>`);
  const items = [1, 2];
  blackboard.set('items', items);
  blackboard.set('other_items', [1, 2]);
  expect(runTicks(REPEAT_COUNT)).toEqual(new Array(REPEAT_COUNT).fill('SUCCESS'));
  mutateList(items);
  expect(tick()).toBe('FAILURE');
});
