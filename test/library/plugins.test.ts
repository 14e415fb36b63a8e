import { join } from 'node:path';
import { Status } from '../../src/core/status.ts';
import { registerPlugin, registerPluginModule } from '../../src/library/plugins.ts';
import { checkFiles, createTempDirectory, createTestTree, registry } from '../support/trees.ts';

const flushPromises = () => new Promise(setImmediate);

function createLiftTree() {
  const calls = [];
  const testTree = createTestTree('<Lift height="2" reached="{final_height}"/>', {}, (bt) =>
    bt.action({
      id: 'Lift',
      ports: {
        height: bt.input(bt.types.number, 'The target height in metres.'),
        reached: bt.output('The final height.'),
      },
      async run({ height, reached: reachedPort }, { signal }) {
        const result = await new Promise((resolve, reject) => calls.push({ resolve, reject, signal }));
        reachedPort.set(height.get());
        return result;
      },
    }),
  );
  return { ...testTree, calls };
}

test.each([
  [undefined, 'SUCCESS'],
  [false, 'FAILURE'],
  ['jammed', 'FAILURE'],
])('an async action that returns %p requests a tick through the tree clock and returns %s', async (result, status) => {
  const { tick, calls, wake, board, clock } = createLiftTree();
  expect([tick(), tick()]).toEqual(['RUNNING', 'RUNNING']);
  calls[0].resolve(result);
  await flushPromises();
  expect(wake).not.toHaveBeenCalled();
  clock.advance(0);
  expect([wake.mock.calls.length, tick(), board.get('final_height')]).toEqual([1, status, 2]);
});

test('a halt aborts the signal, and the later outputs and result of the aborted call are ignored', async () => {
  const { tick, halt, calls, board } = createLiftTree();
  tick();
  halt();
  tick();
  calls[0].resolve(true);
  await flushPromises();
  expect([calls.map(({ signal }) => signal.aborted), tick(), board.get('final_height')]).toEqual([
    [true, false],
    'RUNNING',
    undefined,
  ]);
});

test('a rejection is thrown by the next tick, with the source location', async () => {
  const { tick, calls } = createLiftTree();
  tick();
  calls[0].reject(new Error('motor overheated'));
  await flushPromises();
  expect(tick).toThrow('tree.xml:1:1 Lift: motor overheated');
});

test('a condition and a synchronous action complete in one tick, and a changed message is a new failure', () => {
  const results = ['closed', 'closed', 'locked', true, 5];
  const { runTicks, tick, tree } = createTestTree('<Sequence><Beep/><Open/></Sequence>', {}, (bt) => {
    bt.action({ id: 'Beep', run() {} });
    bt.condition({ id: 'Open', check: () => results.shift() });
  });
  const failures = [];
  tree.listen((event) => event.failure && failures.push(event.failure.message));
  expect([runTicks(4), failures]).toEqual([
    ['FAILURE', 'FAILURE', 'FAILURE', 'SUCCESS'],
    ['closed', 'locked'],
  ]);
  expect(tick).toThrow('expected true, false or a string from the plug-in, found 5');
});

test('RUNNING children are halted when a custom control node completes', () => {
  const callLog = [];
  const { tick, halt } = createTestTree(
    '<Logged><Race><A/><B/></Race></Logged>',
    { A: 'RUNNING', B: 'FAILURE RUNNING' },
    (bt) => {
      bt.control({
        id: 'Race',
        children: [2, 2],
        create: (node) => ({ tick: () => (node.child(0).tick(), node.child(1).tick()) }),
      });
      bt.decorator({
        id: 'Logged',
        create: (node) => ({
          tick: () => node.child().tick(),
          halt: () => callLog.push('halt'),
          reset: () => callLog.push('reset'),
        }),
      });
    },
  );
  expect([tick(), tick(), halt()]).toEqual([
    'FAILURE: tick A, tick B, halt A',
    'RUNNING: tick A, tick B',
    'halt A, halt B',
  ]);
  expect(callLog.slice(0, 2)).toEqual(['halt', 'reset']);
});

test('a custom decorator must return a status', () => {
  const { tick } = createTestTree('<Invalid><AlwaysSuccess/></Invalid>', {}, (bt) =>
    bt.decorator({ id: 'Invalid', create: () => ({ tick: () => 'DONE' }) }),
  );
  expect(tick).toThrow('expected tick() to return a Status');
});

test('a module may export its function as module.exports, register or default', () => {
  const functionSource = "(bt) => bt.condition({ id: 'Custom', check: () => true })";
  const files = {
    'a.js': `module.exports = ${functionSource}`,
    'b.js': `exports.register = ${functionSource}`,
    'c.js': `exports.default = ${functionSource}`,
  };
  const path = createTempDirectory(files);
  expect(
    Object.keys(files).map((name) => registerPluginModule(registry, join(path, name)).nodes.has('Custom')),
  ).toEqual([true, true, true]);
});

test('the error for an invalid plug-in contains its name and the cause', () => {
  const path = createTempDirectory({
    'empty.js': '',
    'nameless.js': 'module.exports = (bt) => bt.action({ run() {} })',
  });
  expect(() => registerPluginModule(registry, join(path, 'empty.js'))).toThrow(
    /empty.js did not load: expected it to export a function/,
  );
  expect(() => registerPluginModule(registry, join(path, 'nameless.js'))).toThrow(
    'a node needs an "id" and a function "run"',
  );
  expect(() => registerPluginModule(registry, 'missing.ts')).toThrow(/missing.ts did not load: Cannot find module/);
  expect(() => registerPlugin(registry, async () => {})).toThrow('cannot be async');
});

test('a leaf may hold its state in a class instance', () => {
  class Countdown {
    remainingTicks = 2;
    tick() {
      return this.remainingTicks-- > 0 ? Status.RUNNING : Status.FAILURE;
    }
    reset() {
      this.remainingTicks = 1;
    }
  }
  const { runTicks, halt } = createTestTree('<Countdown/>', {}, (bt) =>
    bt.action({ id: 'Countdown', create: () => new Countdown() }),
  );
  expect([runTicks(3), halt(), runTicks(2)]).toEqual([['RUNNING', 'RUNNING', 'FAILURE'], '', ['RUNNING', 'FAILURE']]);
});

test('a settled promise completes the action without a clock advance, and no tick request remains', async () => {
  const { tick, calls, wake, clock } = createLiftTree();
  tick();
  calls[0].resolve(true);
  await flushPromises();
  expect(tick()).toBe('SUCCESS');
  clock.advance(100);
  expect(wake).not.toHaveBeenCalled();
});

describe('check', () => {
  const checkReactiveAction = (run) =>
    checkFiles(
      { 'a.xml': '<ReactiveSequence><Custom/><Sleep msec="5"/></ReactiveSequence>' },
      { registry: registerPlugin(registry, (bt) => bt.action({ id: 'Custom', run })) },
    );
  const startWork = () => Promise.resolve(true);

  test.each([
    ['is async', async () => {}],
    ['returns a promise from an expression body', () => startWork()],
    [
      'returns a promise from a block',
      function () {
        return startWork();
      },
    ],
    ['returns a promise from an expression that starts with a literal', () => 'done'.length && startWork()],
    ['is bound', startWork.bind(null)],
  ])('reports restarts-forever for a run function that %s', (_, run) => {
    expect(checkReactiveAction(run)).toEqual([expect.stringContaining('[restarts-forever]')]);
  });

  test.each([
    [
      'has no return statement',
      ({ output }) => {
        output.set(1);
      },
    ],
    ['has a literal as its body', () => true],
    [
      'returns only literals',
      function ({ input }) {
        if (input.get()) return 'jammed';
        return true;
      },
    ],
  ])('reports nothing for a run function that %s', (_, run) => {
    expect(checkReactiveAction(run)).toEqual([]);
  });
});

describe('after a snapshot is restored', () => {
  class Counter {
    state = { tickCount: 0 };
    tick() {
      return ++this.state.tickCount < 3 ? Status.RUNNING : Status.SUCCESS;
    }
    save() {
      return this.state;
    }
    restore(state) {
      this.state = state;
    }
  }

  test('a node with save and restore resumes, and its later ticks do not change the snapshot', () => {
    const createCounterTree = () =>
      createTestTree('<Counter/>', {}, (bt) => bt.action({ id: 'Counter', create: () => new Counter() }));
    const [originalTree, restoredTree] = [createCounterTree(), createCounterTree()];
    originalTree.tick();
    const snapshot = originalTree.tree.getSnapshot();
    const traces = [originalTree.runTicks(2)];
    for (const { tree, runTicks } of [restoredTree, restoredTree, originalTree]) {
      tree.restoreSnapshot(snapshot);
      traces.push(runTicks(2));
    }
    expect(traces).toEqual(Array(4).fill(['RUNNING', 'SUCCESS']));
  });

  test('a node without save and restore is halted, and its next tick starts it again', () => {
    const callLog = [];
    const create = (node) => ({
      tick: () => (callLog.push(node.running ? 'resume' : 'start'), Status.RUNNING),
      halt: () => callLog.push('halt'),
    });
    const { tree, tick, runTicks } = createTestTree('<Custom/>', {}, (bt) => bt.action({ id: 'Custom', create }));
    tick();
    tree.restoreSnapshot(tree.getSnapshot());
    runTicks(2);
    expect(callLog).toEqual(['start', 'halt', 'start', 'resume']);
  });

  test('the pending call of a run function is aborted, and the next tick calls it again', () => {
    const { tree, tick, calls } = createLiftTree();
    tick();
    tree.restoreSnapshot(tree.getSnapshot());
    expect([tick(), calls.map(({ signal }) => signal.aborted)]).toEqual(['RUNNING', [true, false]]);
  });
});
