import { CancellationSimulation, DROPPED_REQUEST, LEAKED_GOAL } from './cancellation-simulation.ts';

const SEEDS = Array.from({ length: 2000 }, (_, index) => index + 1);

test('with bounded queues, rejections, outages and process death, no goal is left running', () => {
  const simulations = SEEDS.map((seed) => new CancellationSimulation(seed));
  const failures = simulations.flatMap((simulation, index) =>
    simulation.findViolations().map((violation) => `seed ${SEEDS[index]}: ${violation}`),
  );
  expect(failures).toEqual([]);
  expect(simulations.filter(({ hasWatchdogStarted }) => hasWatchdogStarted).length).toBeGreaterThan(SEEDS.length / 4);
}, 120_000);

function createRetryFilter() {
  const cancelledIds = new Set();
  return (id) => cancelledIds.has(id) || !cancelledIds.add(id);
}

test.each([
  ['a goal is recorded only on acceptance', LEAKED_GOAL, () => ({ shouldDropRecord: ({ isAccepted }) => !isAccepted })],
  ['a cancel request is not retried', LEAKED_GOAL, () => ({ shouldDropCancel: createRetryFilter() })],
  ["more requests are in flight than a server's queue holds", DROPPED_REQUEST, () => ({ queueDepth: 3 })],
])('the simulation detects an injected bug: %s', (_, expectedViolation, createOptions) => {
  expect(
    SEEDS.some((seed) =>
      new CancellationSimulation(seed, createOptions()).findViolations().includes(expectedViolation),
    ),
  ).toBe(true);
});
