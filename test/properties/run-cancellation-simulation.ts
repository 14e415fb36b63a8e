// Usage: node test/properties/run-cancellation-simulation.ts [RUN_COUNT] [FIRST_SEED]
import { CancellationSimulation } from './cancellation-simulation.ts';

const RUNS_PER_REPORT = 50_000;
const [runCount = 1_000_000, firstSeed = 1] = process.argv.slice(2).map(Number);

let failureCount = 0;
let watchdogCount = 0;
for (let runIndex = 0; runIndex < runCount; runIndex++) {
  const simulation = new CancellationSimulation(firstSeed + runIndex);
  const violations = simulation.findViolations();
  if (simulation.hasWatchdogStarted) watchdogCount++;
  if (violations.length > 0) {
    failureCount++;
    process.exitCode = 1;
    console.log(`seed ${firstSeed + runIndex}: ${violations.join('; ')}`);
  }
  if ((runIndex + 1) % RUNS_PER_REPORT === 0 || runIndex + 1 === runCount)
    console.log(`${runIndex + 1} runs, ${watchdogCount} with a watchdog, ${failureCount} failures`);
}
