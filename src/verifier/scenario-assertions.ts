import { loadDefinition, type ScenarioOptions } from '../analysis/scenarios/scenario-runner.ts';
import type { Scenario } from '../analysis/scenarios/scenario.ts';
import { getErrorMessage } from '../util/errors.ts';
import { formatVerdict, verifyAssertion } from './verifier.ts';

/** Describes each assertion of `scenario` that is violated, undecided or invalid. Returns undefined if all hold. */
export function findAssertionFailures(scenario: Scenario, options: ScenarioOptions): string | undefined {
  if (scenario.assertions.length === 0) return undefined;
  try {
    // A scripted leaf needs no declaration.
    const definition = loadDefinition(scenario, { ...options, allowUnknown: scenario.leaves.size > 0 });
    const lines = scenario.assertions.flatMap((source) => {
      const verdict = verifyAssertion(definition, source, { constants: options.registry.constants });
      return verdict.kind === 'holds' ? [] : formatVerdict(source, verdict);
    });
    return lines.join('\n') || undefined;
  } catch (error) {
    return getErrorMessage(error);
  }
}
