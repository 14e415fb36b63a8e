import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { runScenario } from '../../src/analysis/scenarios/scenario-runner.ts';
import { readScenarios } from '../../src/analysis/scenarios/scenario-file.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { registry } from '../support/trees.ts';

const CONFORMANCE_DIRECTORY = join(import.meta.dirname, '../conformance');
const fileNames = readdirSync(CONFORMANCE_DIRECTORY).filter((name) => name.endsWith('.jsonl'));

/** Returns a clock whose `now()` and `getElapsedMs()` both differ from those of `previousClock`. */
function createOffsetClock(previousClock) {
  const clock = new VirtualClock(previousClock.now() + 86_400_000);
  clock.advance(previousClock.getElapsedMs() + 12_345);
  return clock;
}

test.each(fileNames)('restoring into a new tree after every step preserves each trace in %s', (fileName) => {
  const scenarios = readScenarios(join(CONFORMANCE_DIRECTORY, fileName));
  let restoreCount = 0;
  const differences = scenarios.flatMap((scenario) => {
    const afterStep = (tree, createTree) => {
      const snapshot = tree.getSnapshot();
      const restoredTree = createTree(createOffsetClock(tree.clock));
      restoredTree.restoreSnapshot(deserialize(serialize(snapshot)));
      const { name } = scenario;
      expect({ name, snapshot: restoredTree.getSnapshot() }).toEqual({ name, snapshot });
      restoreCount++;
      return restoredTree;
    };
    const difference = runScenario(scenario, { registry }, { afterStep });
    return difference ? `${scenario.name}: ${difference}` : [];
  });
  expect(differences).toEqual([]);
  expect(restoreCount).toBe(scenarios.flatMap(({ steps }) => steps).length);
});
