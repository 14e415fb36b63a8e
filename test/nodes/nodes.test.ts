import { builtInNodes } from '../../src/nodes/built-in.ts';
import { createFormat4Xml, createTestTree, createTreeXml } from '../support/trees.ts';

test('all 43 nodes of BehaviorTree.CPP 4.11 are built in', () => {
  const ids = `Fallback AsyncFallback Sequence AsyncSequence SequenceWithMemory Parallel ParallelAll ReactiveSequence
    ReactiveFallback IfThenElse WhileDoElse TryCatch Inverter RetryUntilSuccessful KeepRunningUntilFailure Repeat Timeout
    Delay RunOnce ForceSuccess ForceFailure AlwaysSuccess AlwaysFailure Script ScriptCondition SetBlackboard Sleep
    UnsetBlackboard SubTree Precondition Switch2 Switch3 Switch4 Switch5 Switch6 LoopInt LoopBool LoopDouble LoopString
    WasEntryUpdated SkipUnlessUpdated WaitValueUpdate Finally`.split(/\s+/);
  expect(ids).toHaveLength(43);
  expect(['SubTree', ...builtInNodes.map(({ id }) => id)]).toEqual(expect.arrayContaining(ids));
});

describe('time', () => {
  test('Sleep requests a tick when its timer expires, and restarts after a halt', () => {
    const { tick, halt, clock, wake } = createTestTree('<Sleep msec="100"/>');
    tick();
    clock.advance(99);
    halt();
    tick();
    clock.advance(99);
    expect([tick(), wake.mock.calls.length]).toEqual(['RUNNING', 0]);
    clock.advance(1);
    expect([wake.mock.calls.length, tick(), tick()]).toEqual([1, 'SUCCESS', 'RUNNING']);
  });

  test('a Sleep of 0 succeeds in its first tick', () => {
    expect(createTestTree('<Sleep msec="0"/>').tick()).toBe('SUCCESS');
  });

  test('Timeout halts its child on expiry without ticking it again, and restarts its timer for the next attempt', () => {
    const { tick, runTicks, clock } = createTestTree('<Timeout msec="100"><A/></Timeout>', { A: 'RUNNING' });
    tick();
    clock.advance(100);
    expect(runTicks(3)).toEqual(['FAILURE: halt A', 'RUNNING: tick A', 'RUNNING: tick A']);
  });

  test('Timeout cancels its timer when the child completes, and 0 has no limit', () => {
    const { runTicks, clock, wake } = createTestTree(
      '<Sequence><Timeout msec="100"><A/></Timeout><Timeout msec="0"><B/></Timeout></Sequence>',
      { A: 'SUCCESS', B: 'RUNNING' },
    );
    runTicks(1);
    clock.advance(1e9);
    expect([runTicks(1), wake.mock.calls]).toEqual([['RUNNING: tick B'], []]);
  });

  test('Delay waits before each run of its child', () => {
    const { runTicks, clock } = createTestTree('<Delay delay_msec="50"><A/></Delay>', { A: 'RUNNING SUCCESS' });
    expect(runTicks(2)).toEqual(['RUNNING', 'RUNNING']);
    clock.advance(50);
    expect(runTicks(3)).toEqual(['RUNNING: tick A', 'SUCCESS: tick A', 'RUNNING']);
  });
});

describe('the bugs of BehaviorTree.CPP are not reproduced', () => {
  test('_onHalted runs once, and only for a running node', () => {
    const { tick, halt, board } = createTestTree(
      '<Sequence><A _onHalted="a += 1"/><B _onHalted="b += 1"/></Sequence>',
      {
        A: 'RUNNING',
        B: 'SUCCESS',
      },
    );
    board.set('a', 0);
    board.set('b', 0);
    tick();
    halt();
    expect(board.getValues()).toEqual({ a: 1, b: 0 });
  });

  test('Precondition checks again after a halt', () => {
    const { tick, halt, board } = createTestTree('<Precondition if="go"><A/></Precondition>', { A: 'RUNNING' });
    board.set('go', true);
    tick();
    halt();
    board.set('go', false);
    expect(tick()).toBe('FAILURE');
  });

  test('Parallel fails when only skipped children could still reach success_count', () => {
    expect(
      createTestTree('<Parallel success_count="2"><A/><B _skipIf="true"/></Parallel>', {
        A: 'SUCCESS',
        B: 'SUCCESS',
      }).tick(),
    ).toBe('FAILURE: tick A');
  });

  test.each(['IfThenElse', 'WhileDoElse'])('%s is skipped when its condition is', (id) => {
    expect(createTestTree(`<${id}><A _skipIf="true"/><A/></${id}>`, { A: 'SUCCESS' }).tick()).toBe('SKIPPED');
  });

  test('an entry that was assigned an integer accepts a fraction', () => {
    const { tick, board } = createTestTree('<Script code="x := 7; x /= 2"/>');
    tick();
    expect(board.get('x')).toBe(3.5);
  });

  test('UnsetBlackboard follows remapped and global keys', () => {
    const xml = createFormat4Xml(
      createTreeXml(
        'Main',
        '<Sequence><Script code="a := 1; b := 2; c := 3"/><SubTree ID="Sub" local="{a}"/></Sequence>',
      ),
      createTreeXml('Sub', '<Sequence><UnsetBlackboard key="local"/><UnsetBlackboard key="@b"/></Sequence>'),
    );
    const { tick, board } = createTestTree(xml);
    tick();
    expect(board.getValues()).toEqual({ c: 3 });
  });
});

test('a threshold from the blackboard that is impossible stops the tick', () => {
  const { tick, board } = createTestTree('<Parallel success_count="{n}"><A/></Parallel>', { A: 'RUNNING' });
  board.set('n', 2);
  expect(tick).toThrow('success_count="2" is impossible with 1 child');
});

test('an endless RecoveryNode over children that complete immediately returns RUNNING', () => {
  expect(
    createTestTree('<RecoveryNode number_of_retries="-1"><AlwaysFailure/><AlwaysSuccess/></RecoveryNode>').tick(),
  ).toBe('RUNNING');
});

test('Loop iterates over a list of maps, and does not modify the list', () => {
  const { runTicks, board } = createTestTree(
    '<Loop queue="{stops}" value="{stop}"><Script code="sum += stop.x"/></Loop>',
  );
  board.set('stops', [{ x: 1 }, { x: 2 }]);
  board.set('sum', 0);
  expect(runTicks(3)).toEqual(['RUNNING', 'RUNNING', 'SUCCESS']);
  expect([board.get('sum'), board.get('stops')]).toEqual([3, [{ x: 1 }, { x: 2 }]]);
});

test("SetBlackboard preserves an entry's numeric type, and reads a key in braces from the blackboard", () => {
  const { tick, board } = createTestTree('<SetBlackboard output_key="{key_name}" value="5"/>');
  expect(tick).toThrow('omit the braces');
  board.set('key_name', 'count');
  board.set('count', 1);
  tick();
  expect(board.get('count')).toBe(5);
});

test('Switch accepts constants and booleans as cases', () => {
  const xml = '<Switch2 variable="{v}" case_1="DOCKED" case_2="true"><A/><B/><C/></Switch2>';
  const { tick, board } = createTestTree(xml, { A: 'SUCCESS', B: 'SUCCESS', C: 'SUCCESS' }, (bt) =>
    bt.constants({ DOCKED: 4 }),
  );
  expect([4n, true, 'other'].map((value) => (board.set('v', value), tick()))).toEqual([
    'SUCCESS: tick A',
    'SUCCESS: tick B',
    'SUCCESS: tick C',
  ]);
});

test("a subtree's literal true can be a condition", () => {
  const xml = createFormat4Xml(
    createTreeXml('Main', '<SubTree ID="Sub" quiet="True"/>'),
    createTreeXml('Sub', '<AlwaysSuccess _skipIf="quiet"/>'),
  );
  expect(createTestTree(xml).tick()).toBe('SKIPPED');
});

test.each([
  ['true', '1', 'B'],
  ['1', 'true', 'B'],
  ['True', 'true', 'A'],
  ['1', '1.0', 'A'],
])('Switch on %p with the case %p ticks %s', (variable, caseValue, expectedLeafId) => {
  const xml = `<Switch2 variable="${variable}" case_1="${caseValue}" case_2="x"><A/><AlwaysFailure/><B/></Switch2>`;
  expect(createTestTree(xml, { A: 'SUCCESS', B: 'SUCCESS' }).tick()).toBe(`SUCCESS: tick ${expectedLeafId}`);
});

test('RoundRobin that does not wrap around returns the status of its last child, and starts again', () => {
  const { runTicks } = createTestTree('<RoundRobin wrap_around="false"><A/><B/></RoundRobin>', {
    A: 'SUCCESS',
    B: 'FAILURE SUCCESS',
  });
  expect(runTicks(4)).toEqual(['SUCCESS: tick A', 'FAILURE: tick B', 'SUCCESS: tick A', 'SUCCESS: tick B']);
});

test('an empty Script succeeds, and an empty ScriptCondition fails', () => {
  expect([createTestTree('<Script code=""/>').tick(), createTestTree('<ScriptCondition code=""/>').tick()]).toEqual([
    'SUCCESS',
    'FAILURE',
  ]);
});

test('_onlyIf and _onStart are evaluated in that order, and only when the node starts', () => {
  const { runTicks, board } = createTestTree('<A _onlyIf="count == 0" _onStart="count += 1"/>', {
    A: 'RUNNING SUCCESS',
  });
  board.set('count', 0);
  expect([...runTicks(3), board.get('count')]).toEqual(['RUNNING: tick A', 'SUCCESS: tick A', 'SKIPPED', 1]);
});
