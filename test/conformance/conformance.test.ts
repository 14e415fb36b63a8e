import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runScenario } from '../../src/analysis/scenarios/scenario-runner.ts';
import { readScenarios } from '../../src/analysis/scenarios/scenario-file.ts';
import { registry } from '../support/trees.ts';

const fileNames = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.jsonl'));

test('the suite has 793 scenarios', () => {
  expect(fileNames.flatMap((name) => readScenarios(join(import.meta.dirname, name)))).toHaveLength(793);
});

test.each(fileNames)('every scenario in %s produces its recorded trace', (name) => {
  const differences = readScenarios(join(import.meta.dirname, name)).flatMap((scenario) => {
    const difference = runScenario(scenario, { registry });
    return difference ? `${scenario.name}: ${difference}` : [];
  });
  expect(differences).toEqual([]);
});
