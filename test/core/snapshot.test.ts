import * as fc from 'fast-check';
import { deserialize, serialize } from 'node:v8';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { buildTree } from '../../src/loader/tree-builder.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { createTreeArbitrary } from '../properties/random-trees.ts';
import { createFormat4Xml, createTestTree, createTreeXml, registry } from '../support/trees.ts';

test('a timer is restored with its remaining duration', () => {
  const xml = '<Timeout msec="100"><Sleep msec="inf"/></Timeout>';
  const original = createTestTree(xml);
  original.tick();
  original.clock.advance(70);
  const { tree, tick, clock, wake } = createTestTree(xml);
  clock.advance(5000);
  tree.restoreSnapshot(original.tree.getSnapshot());
  clock.advance(29);
  expect(tick()).toBe('RUNNING');
  clock.advance(1);
  expect([wake.mock.calls.length, tick()]).toEqual([1, 'FAILURE']);
});

test('equal states give equal snapshots, however many ticks and writes preceded them', () => {
  const { tree, runTicks } = createTestTree(
    '<ReactiveSequence><Script code="a := 1"/><WasEntryUpdated entry="a"/><Inverter><AlwaysFailure/></Inverter><A/></ReactiveSequence>',
    { A: 'RUNNING' },
  );
  runTicks(1);
  const snapshot = tree.getSnapshot();
  runTicks(10);
  expect(tree.getSnapshot()).toEqual(snapshot);
});

test('a restore into the same tree reverts its progress, and emits the differences', () => {
  const xml = '<Sequence><Sleep msec="10"/><Script code="a := 1"/><Sleep msec="10" _onHalted="b := 1"/></Sequence>';
  const { tree, tick, clock, board } = createTestTree(xml);
  tick();
  const snapshot = tree.getSnapshot();
  clock.advance(10);
  tick();
  const events = [];
  tree.listen((event) => events.push(event));
  tree.restoreSnapshot(snapshot);
  expect([tree.getSnapshot(), board.getValues()]).toEqual([snapshot, {}]);
  expect(events).toMatchObject([
    { key: 'a', value: undefined },
    { node: 3, to: 'IDLE' },
    { node: 2, to: 'IDLE' },
    { node: 1, to: 'RUNNING' },
  ]);
});

test("a subtree's literal that was unset stays unset, and one that is first read later keeps its value", () => {
  const xml = createFormat4Xml(
    createTreeXml('Main', '<SubTree ID="Sub" key_name="a" a="1" b="2"/>'),
    createTreeXml('Sub', '<UnsetBlackboard key="{key_name}"/>'),
  );
  const [original, restored] = [createTestTree(xml), createTestTree(xml)];
  original.tick();
  restored.tree.restoreSnapshot(original.tree.getSnapshot());
  const { blackboard } = restored.tree.nodes[1];
  expect([blackboard.get('a'), blackboard.get('b')]).toEqual([undefined, 2]);
});

test('a snapshot is rejected by a tree with other attributes, and accepted by one that is only formatted differently', () => {
  const snapshot = createTestTree('<Sleep name="a" msec="1"/>').tree.getSnapshot();
  expect(() => createTestTree('<Sleep name="a" msec="2"/>').tree.restoreSnapshot(snapshot)).toThrow('definitionHash');
  expect(createTestTree('<!-- comment -->\n<Sleep msec="1"\n name="a"/>').tree.getSnapshot()).toEqual(snapshot);
});

test('random trees that are restored into a new tree before every step reach the same states', async () => {
  const leaf = fc.constantFrom(
    '<Sleep msec="70"/>',
    '<Sleep msec="200"/>',
    '<ScriptCondition code="n == 1"/>',
    '<WasEntryUpdated entry="n"/>',
    '<AlwaysFailure/>',
  );
  const step = fc.record({
    shouldHalt: fc.nat(9).map((value) => value === 0),
    n: fc.option(fc.nat(2)),
    delayMs: fc.nat(100),
  });
  const library = new TreeLibrary({ registry });
  const property = fc.property(
    createTreeArbitrary(leaf),
    fc.array(step, { minLength: 5, maxLength: 20 }),
    (xml, steps) => {
      const { definition } = library.loadText(xml);
      const clock = new VirtualClock();
      const original = buildTree(definition, { clock });
      original.board.set('n', 0);
      for (const { shouldHalt, n, delayMs } of steps) {
        const restored = buildTree(definition, { clock });
        restored.restoreSnapshot(deserialize(serialize(original.getSnapshot())));
        clock.advance(delayMs);
        for (const tree of [original, restored]) {
          if (n !== null) tree.board.set('n', n);
          if (shouldHalt) tree.halt();
          else tree.tick();
        }
        expect(restored.getSnapshot()).toEqual(original.getSnapshot());
      }
    },
  );
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) });
}, 600_000);
