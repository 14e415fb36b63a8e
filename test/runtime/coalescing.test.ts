import { ExecutorNode } from '../../src/app/executor-node.ts';
import { startSimulation } from '../../src/app/simulation.ts';
import { createLibrary, VirtualClock } from '../../src/index.ts';
import { createDefaultTypeCatalog } from '../../src/library/default-registry.ts';
import { MAX_IN_FLIGHT_COUNT } from '../../src/ros/client/request-window.ts';
import { silentLogger } from '../../src/util/logger.ts';

/** Runs a Parallel of `leafCount` leaves to its success, and returns the number of ticks. */
async function countTicks(leafCount, createLeaf) {
  const clock = new VirtualClock();
  const { transport } = startSimulation({ clock, types: createDefaultTypeCatalog(), log: silentLogger });
  const leaves = Array.from({ length: leafCount }, (_, index) => createLeaf(index));
  const loadedTree = createLibrary().loadText(`<Parallel>${leaves.join('')}</Parallel>`);
  let endEvent;
  const observer = { createListener: () => (event) => event.type === 'end' && (endEvent = event) };
  const completion = new ExecutorNode(transport).runTree(loadedTree, { observer });
  clock.advance(5000);
  expect((await completion).status).toBe('SUCCESS');
  return endEvent.tick;
}

test('timers with the same deadline cause one tick', async () => {
  expect(await countTicks(1000, (index) => `<Sleep msec="${1 + (index % 5)}"/>`)).toBe(1 + 5);
});

test('of the responses that arrive together, the first ticks immediately and the others share one tick', async () => {
  const createLeaf = () => '<ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>';
  expect(await countTicks(MAX_IN_FLIGHT_COUNT, createLeaf)).toBe(1 + 2);
});
