import { getNodePath } from '../../src/core/outline.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { createOutline } from '../../src/loader/outline.ts';
import { createFormat4Xml, createTestTree, createTreeXml, registry } from '../support/trees.ts';

function createObservedTree(xml, leaves = {}, plugin = undefined) {
  const testTree = createTestTree(xml, leaves, plugin);
  const [events, eventLog] = [[], []];
  const getName = (index) => testTree.tree.nodes[index].info.name;
  const formatOrigin = ({ failure, causes }) =>
    failure ? ` (${failure.message})` : causes ? ` (caused by ${causes.map(getName).join(', ')})` : '';
  const unsubscribe = testTree.tree.listen((event) => {
    events.push(event);
    if (event.type === 'transition') eventLog.push(`${getName(event.node)} ${event.to}${formatOrigin(event)}`);
    if (event.type === 'failure') eventLog.push(`${getName(event.node)} failed again${formatOrigin(event)}`);
    if (event.type === 'repeat') eventLog.push(`${getName(event.node)} ${event.status} x${event.count}`);
    if (event.type === 'write') eventLog.push(`${event.key} = ${event.value}`);
  });
  return { ...testTree, events, eventLog, unsubscribe };
}

test('a steady tree emits no events, and its repeats are counted when it changes', () => {
  const { runTicks, eventLog } = createObservedTree('<ReactiveFallback><C/><A/></ReactiveFallback>', {
    C: 'FAILURE FAILURE FAILURE SUCCESS',
    A: 'RUNNING',
  });
  runTicks(3);
  expect(eventLog.splice(0)).toEqual(['C FAILURE (returned FAILURE)', 'A RUNNING', 'ReactiveFallback RUNNING']);
  runTicks(1);
  expect(eventLog).toEqual(['C FAILURE x2', 'C SUCCESS', 'A IDLE', 'ReactiveFallback SUCCESS']);
});

test('a postcondition does not make one result count twice', () => {
  const { runTicks, tree, eventLog } = createObservedTree('<A _post="n := 1"/>', { A: 'SUCCESS' });
  runTicks(3);
  tree.flushRepeats();
  expect(eventLog.filter((line) => line.startsWith('A'))).toEqual(['A SUCCESS', 'A SUCCESS x2']);
});

test('a failure carries the values that its condition evaluated, before any postcondition changes them', () => {
  const { tick, board, eventLog } = createObservedTree(
    '<ScriptCondition code="level > 0.2 && ok" _onFailure="level = 1"/>',
  );
  board.set('level', Math.fround(0.15));
  board.set('ok', true);
  tick();
  expect(eventLog.find((line) => line.startsWith('ScriptCondition'))).toBe(
    'ScriptCondition FAILURE (level > 0.2 && ok (level = 0.15, ok = true))',
  );
});

test("consecutive writes of an entry are coalesced, and a subtree's keys are qualified by its name", () => {
  const { tick, eventLog, unsubscribe } = createObservedTree(
    createFormat4Xml(
      createTreeXml('Main', '<SubTree ID="Sub"/>'),
      createTreeXml('Sub', '<Script code="a := 1; a += 1; @b := 5"/>'),
    ),
  );
  tick();
  expect(eventLog.filter((line) => line.includes('='))).toEqual(['Sub#0/a = 2', 'b = 5']);
  unsubscribe();
  eventLog.length = 0;
  tick();
  expect(eventLog).toEqual([]);
});

test('the outline has the indices and paths of the built tree', () => {
  const xml = createFormat4Xml(
    createTreeXml('Main', '<Sequence name="top"><SubTree ID="Sub"/><Sleep msec="1"/></Sequence>'),
    createTreeXml('Sub', '<AlwaysSuccess/>'),
  );
  const outline = createOutline(new TreeLibrary({ registry }).loadText(xml).definition);
  expect(outline.nodes.map((_, index) => getNodePath(outline, index))).toEqual(
    createTestTree(xml).tree.nodes.map(({ path }) => path),
  );
  expect(outline.nodes[3]).toMatchObject({ id: 'Sleep', parent: 0, ports: { msec: '1' } });
});

test('events have consecutive sequence numbers and the number of their tick', () => {
  const { runTicks, halt, events } = createObservedTree('<Sequence><A _post="n := 1"/><B/></Sequence>', {
    A: 'RUNNING RUNNING SUCCESS',
    B: 'RUNNING',
  });
  runTicks(4);
  halt();
  expect(events.map(({ sequence }) => sequence)).toEqual([0, 1, 2, 3, 4, 5, 6]);
  expect(events.map(({ tick }) => tick)).toEqual([1, 1, 3, 3, 3, 4, 4]);
});

test('a failure whose reason changes emits a failure event and no halt', () => {
  const messages = ['first', 'first', 'second', undefined, undefined];
  const create = (node) => ({
    tick() {
      const message = messages.shift();
      return message ? node.fail({ reason: 'no data', message }) : 'FAILURE';
    },
  });
  const { runTicks, tree, eventLog } = createObservedTree('<Probe/>', {}, (bt) =>
    bt.condition({ id: 'Probe', create }),
  );
  runTicks(5);
  tree.flushRepeats();
  expect(eventLog).toEqual([
    'Probe FAILURE (first)',
    'Probe FAILURE x1',
    'Probe failed again (second)',
    'Probe FAILURE x1',
    'Probe failed again (returned FAILURE)',
    'Probe FAILURE x2',
  ]);
});

describe("a composite's FAILURE", () => {
  const SWITCH = '<Switch2 variable="{n}" case_1="1" case_2="2"><A/><B/><AlwaysSuccess/></Switch2>';

  test('is caused by every child that failed since it started', () => {
    const { runTicks, eventLog } = createObservedTree('<Fallback><A/><B/></Fallback>', {
      A: 'FAILURE',
      B: 'RUNNING FAILURE',
    });
    runTicks(2);
    expect(eventLog.at(-1)).toBe('Fallback FAILURE (caused by A, B)');
  });

  test('is not caused by a child that failed in an earlier iteration', () => {
    const { runTicks, eventLog } = createObservedTree('<Sequence><A/><B/></Sequence>', {
      A: 'SUCCESS RUNNING FAILURE',
      B: 'FAILURE',
    });
    runTicks(3);
    expect(eventLog.at(-1)).toBe('Sequence FAILURE (caused by A)');
  });

  test("has its causes updated before its parent fails, although no child's status changed", () => {
    const { tick, board, eventLog } = createObservedTree(`<Retry num_attempts="3">${SWITCH}</Retry>`, {
      A: 'FAILURE',
      B: 'FAILURE',
    });
    for (const value of [1, 2, 1, 2]) {
      board.set('n', value);
      if (tick().startsWith('FAILURE')) break;
    }
    expect(eventLog.filter((line) => line.includes('caused by'))).toEqual([
      'Switch2 FAILURE (caused by A)',
      'Retry FAILURE (caused by Switch2)',
    ]);
    eventLog.length = 0;
    for (const value of [1, 1, 2]) {
      board.set('n', value);
      tick();
    }
    expect(eventLog.filter((line) => line.includes('caused by'))).toEqual([
      'Switch2 failed again (caused by B)',
      'Retry FAILURE (caused by Switch2)',
    ]);
  });

  test('under RunOnce is caused by the child that it no longer ticks', () => {
    const { runTicks, tree, eventLog } = createObservedTree('<RunOnce then_skip="false"><A/></RunOnce>', {
      A: 'FAILURE',
    });
    runTicks(2);
    tree.flushRepeats();
    expect(eventLog.filter((line) => line.startsWith('RunOnce'))).toEqual([
      'RunOnce FAILURE (caused by A)',
      'RunOnce FAILURE x1',
    ]);
  });
});
