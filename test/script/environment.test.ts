import { join } from 'node:path';
import { createLibrary, createTree, VirtualClock } from '../../src/index.ts';
import { runCli, useFakeTime } from '../support/commands.ts';
import { createTempDirectory, createTestTree, getLoadErrors } from '../support/trees.ts';

useFakeTime();

test('now() counts from the build, and continues after a restore on another clock', () => {
  const xml = '<Script code="time := now()"/>';
  const original = createTestTree(xml);
  original.clock.advance(1500);
  const { tree, board, clock, tick } = createTestTree(xml);
  clock.advance(60_000);
  tree.restoreSnapshot(original.tree.getSnapshot());
  clock.advance(500);
  tick();
  expect(board.get('time')).toBe(2);
});

test('the snapshot of a tree that does not call now() is independent of the time', () => {
  const { tree, clock } = createTestTree('<Script code="value := 1"/>');
  const snapshot = tree.getSnapshot();
  clock.advance(1000);
  expect(tree.getSnapshot()).toEqual(snapshot);
});

test('param() reads the current parameters of createTree, with the type of its default', () => {
  const parameters = { dock: 7 };
  const code = "result := [param('dock', 'home'), param('limit', -1), param('on', true), param('rooms', ['a'])]";
  const tree = createTree(createLibrary().loadText(`<Script code="${code}"/>`), new VirtualClock(), parameters);
  tree.tick();
  expect(tree.board.get('result')).toEqual(['7', -1, true, ['a']]);
  Object.assign(parameters, { limit: '2', on: false });
  tree.tick();
  expect(tree.board.get('result')).toEqual(['7', 2, false, ['a']]);
  Object.assign(parameters, { limit: 'high' });
  expect(() => tree.tick()).toThrow('the parameter limit: expected a number, found "high"');
});

test('a scenario sets parameters', async () => {
  const text = `{xml: '<ScriptCondition code="param(''limit'', 1) == 2"/>', parameters: {limit: 2}, steps: [{status: SUCCESS}]}`;
  const file = join(createTempDirectory({ 'a.test.yaml': text }), 'a.test.yaml');
  expect(await runCli('test', file)).toMatchObject({ status: 0, output: expect.stringContaining('1 passed') });
});

test.each([
  ['param(name, 1)', 'the arguments of param must be constants, found name'],
  ["param('a b', 1)", "expected a parameter's name"],
  ["param('a', {x: 1})", 'as the default of param, found {x: 1}'],
  ["param('a')", 'param takes 2 arguments, found 1'],
])('%s is a load error', (code, message) => {
  expect(getLoadErrors(`<Script code="${code}"/>`)).toEqual([expect.stringContaining(message)]);
});
