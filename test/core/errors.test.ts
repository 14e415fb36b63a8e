import { createTestTree } from '../support/trees.ts';

describe('an exception in a tick', () => {
  test('includes the source location and path of its node', () => {
    expect(createTestTree('<Sequence name="top">\n  <Script code="a = 1"/></Sequence>').tick).toThrow(
      'tree.xml:2:3 top/Script: the blackboard has no "a". Create it with ":="',
    );
  });

  test('is followed by a halt that stops every leaf, even under a parent that never returned', () => {
    const { tick, halt } = createTestTree('<Parallel><A/><Script code="a = 1"/></Parallel>', { A: 'RUNNING' });
    expect(tick).toThrow();
    expect(halt()).toBe('tick A, halt A');
  });

  test('in one halt does not prevent the other leaves from being halted', () => {
    const { tick, halt, tree } = createTestTree('<Parallel><A _onHalted="x = 1"/><B/></Parallel>', {
      A: 'RUNNING',
      B: 'RUNNING',
    });
    tick();
    expect(halt).toThrow('no "x"');
    expect(tree.nodes.some(({ running }) => running)).toBe(false);
  });

  test('names the port whose entry has the wrong type', () => {
    const { tick, board } = createTestTree('<Sleep msec="{wait}"/>');
    board.set('wait', 'soon');
    expect(tick).toThrow(/msec="{wait}": expected .*milliseconds.*, found "soon"/);
  });
});
