import * as fc from 'fast-check';
import { defineNode } from '../../src/core/node-type.ts';
import { Status } from '../../src/core/status.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { buildTree } from '../../src/loader/tree-builder.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { registry } from '../support/trees.ts';
import { createTreeArbitrary } from './random-trees.ts';

const statusesArbitrary = fc.array(fc.constantFrom(Status.RUNNING, Status.RUNNING, Status.SUCCESS, Status.FAILURE), {
  minLength: 5,
  maxLength: 23,
});
const stepsArbitrary = fc.array(
  fc.record({ shouldHalt: fc.nat(7).map((value) => value === 0), entryValue: fc.nat(2), delayMs: fc.nat(100) }),
  {
    minLength: 5,
    maxLength: 30,
  },
);

test('every started leaf completes or is halted exactly once, and none runs after a halt or a final status', async () => {
  let haltCount = 0;
  const property = fc.property(
    createTreeArbitrary(fc.constant('<Leaf/>')),
    statusesArbitrary,
    stepsArbitrary,
    (xml, statuses, steps) => {
      const runningLeaves = new Set();
      const violations = [];
      let tickCount = 0;
      const create = (node) => ({
        tick() {
          if (node.running !== runningLeaves.has(node)) violations.push(`${node.path} has an incorrect running flag`);
          const status = statuses[tickCount++ % statuses.length];
          runningLeaves[status === Status.RUNNING ? 'add' : 'delete'](node);
          return status;
        },
        halt() {
          haltCount++;
          if (!runningLeaves.delete(node)) violations.push(`${node.path} was halted while idle`);
        },
      });
      const overrides = { nodes: [defineNode({ id: 'Leaf', kind: 'action', description: '', create })] };
      const clock = new VirtualClock();
      const tree = buildTree(new TreeLibrary({ registry, overrides }).loadText(xml).definition, { clock });
      for (const { shouldHalt, entryValue, delayMs } of steps) {
        tree.board.set('n', entryValue);
        clock.advance(delayMs);
        if (shouldHalt) tree.halt();
        if ((shouldHalt || tree.tick() !== Status.RUNNING) && runningLeaves.size > 0)
          violations.push('a leaf is still running');
      }
      expect(violations).toEqual([]);
    },
  );
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) });
  expect(haltCount).toBeGreaterThan(500);
}, 600_000);
