import { jest } from '@jest/globals';
import * as fc from 'fast-check';
import { defineNode } from '../../src/core/node-type.ts';
import { SteadyTick } from '../../src/core/steady-tick.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { buildTree } from '../../src/loader/tree-builder.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { registry } from '../support/trees.ts';
import { createTreeArbitrary } from './random-trees.ts';

const PURE_CONTROLS = ['Sequence', 'Fallback', 'ReactiveSequence', 'ReactiveFallback', 'Parallel', 'ParallelAll'];
const PURE_DECORATORS = ['Inverter', 'ForceSuccess', 'ForceFailure'];
const LEAF_RESULTS = ['RUNNING', 'SUCCESS', 'SUCCESS', 'FAILURE', 'FAILURE', 'RUNNING', 'SKIPPED', 'explicit failure'];
const INITIAL_RESULT_COUNT = 7;
const STEP_ACTIONS = [
  ...Array(6).fill('none'),
  'flush',
  'flush',
  'write',
  'write',
  'halt',
  'save',
  'restore',
  'hook',
  'wait',
];

const leafArbitrary = fc.constantFrom('<Leaf/>', '<Leaf/>', '<PendingLeaf/>');

/** Generates pure nodes, with leaves and arbitrary trees below them. */
function createPureTreeArbitrary(depth) {
  if (depth === 0)
    return fc.oneof(
      { weight: 8, arbitrary: leafArbitrary },
      { weight: 1, arbitrary: createTreeArbitrary(leafArbitrary) },
    );
  const child = fc.oneof(createPureTreeArbitrary(depth - 1), createPureTreeArbitrary(0));
  const createParent = (ids, maxLength) =>
    fc
      .tuple(fc.constantFrom(...ids), fc.array(child, { minLength: 1, maxLength }))
      .map(([id, children]) => `<${id}>${children.join('')}</${id}>`);
  return fc.oneof({ weight: 4, arbitrary: createParent(PURE_CONTROLS, 4) }, createParent(PURE_DECORATORS, 1));
}

const stepArbitrary = fc.record({
  selector: fc.nat(59),
  result: fc.constantFrom(...LEAF_RESULTS, ...LEAF_RESULTS, 'exception'),
  action: fc.constantFrom(...STEP_ACTIONS),
  tickCount: fc.constantFrom(36, 36, 36, 1),
});

/** Returns the calls of the leaves, the results of the ticks, the events and the snapshots, in order. */
function recordTrace(xml, initialResults, steps, { ticksRoot }) {
  const trace = [];
  const results = new Map();
  /** The indices of the leaves of the latest tick. A step changes the result of one of them. */
  let tickedIndices = [];
  let throwingIndex;
  const create = (node) => ({
    tick() {
      const result = results.get(node.index) ?? initialResults[node.index % INITIAL_RESULT_COUNT];
      tickedIndices.push(node.index);
      trace.push(`tick ${node.index} ${node.running}`);
      if (node.index === throwingIndex) {
        throwingIndex = undefined;
        throw new Error('scripted');
      }
      return result === 'explicit failure' ? node.fail({ reason: 'aborted', message: 'scripted' }) : result;
    },
    halt: () => void trace.push(`halt ${node.index}`),
    reset: () => void trace.push(`reset ${node.index}`),
  });
  const nodes = [
    defineNode({ id: 'Leaf', kind: 'action', description: '', create }),
    defineNode({ id: 'PendingLeaf', kind: 'action', description: '', canBePending: true, create }),
  ];
  const clock = new VirtualClock();
  const tree = buildTree(new TreeLibrary({ registry, overrides: { nodes } }).loadText(xml).definition, { clock });
  tree.listen((event) => trace.push(JSON.stringify(event)));
  tree.board.set('n', 0);
  let snapshot = tree.getSnapshot();
  const actions = {
    none() {},
    flush: () => tree.flushRepeats(),
    halt: () => tree.halt(),
    save: () => trace.push(JSON.stringify((snapshot = tree.getSnapshot()))),
    restore: () => tree.restoreSnapshot(snapshot),
    hook: (index) => tree.nodes[index]?.setHooks({ afterTick: () => void trace.push(`hook ${index}`) }),
    write: (index) => tree.board.set('n', index % 3),
    wait: () => clock.advance(100),
  };
  const runOrHalt = (operation) => {
    try {
      operation();
    } catch (error) {
      trace.push(error.message);
      runOrHalt(actions.halt);
    }
  };
  for (const { selector, result, action, tickCount } of steps) {
    const leafIndex = tickedIndices[selector % tickedIndices.length];
    runOrHalt(() => actions[action](selector));
    throwingIndex = result === 'exception' ? leafIndex : undefined;
    if (result !== 'exception') results.set(leafIndex, result);
    runOrHalt(() => {
      for (let index = 0; index < tickCount; index++) {
        tickedIndices = [];
        if (ticksRoot) tree.reportChange();
        trace.push(tree.tick());
      }
    });
  }
  actions.flush();
  actions.save();
  return trace.join('\n');
}

test('a tree that omits its pure nodes in steady ticks has the trace of one that ticks its root', async () => {
  const finishTick = jest.spyOn(SteadyTick.prototype, 'finishTick');
  const property = fc.property(
    createPureTreeArbitrary(3),
    fc.array(fc.constantFrom(...LEAF_RESULTS), { minLength: INITIAL_RESULT_COUNT, maxLength: INITIAL_RESULT_COUNT }),
    fc.array(stepArbitrary, { minLength: 20, maxLength: 30 }),
    (xml, initialResults, steps) => {
      expect(recordTrace(xml, initialResults, steps, { ticksRoot: false })).toBe(
        recordTrace(xml, initialResults, steps, { ticksRoot: true }),
      );
    },
  );
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 250) });
  expect(finishTick.mock.calls.length).toBeGreaterThan(1000);
}, 600_000);
