import { jest } from '@jest/globals';
import { runCommand } from '../../src/cli/program.ts';

/** Creates a terminal that records its output, and on which a test emits signals and uncaught exceptions. */
export function createFakeTerminal() {
  const [lines, signalListeners, errorListeners] = [[], [], []];
  return {
    printLine: (line) => lines.push(line),
    printError: (line) => lines.push(line),
    onSignal: (listener) => signalListeners.push(listener),
    onUncaught: (listener) => errorListeners.push(listener),
    getOutput: () => lines.join('\n'),
    emitSignal: (name) => signalListeners.forEach((listener) => listener(name)),
    emitUncaught: (error) => errorListeners.forEach((listener) => listener(error)),
  };
}

/** Calls `advanceTime` until `promise` settles. */
export async function advanceUntilSettled(
  promise,
  advanceTime = (durationMs) => jest.advanceTimersByTimeAsync(durationMs),
) {
  let isSettled = false;
  promise.finally(() => (isSettled = true)).catch(() => {});
  while (!isSettled) {
    await advanceTime(50);
    await new Promise(setImmediate);
  }
  return promise;
}

export const useFakeTime = () => {
  beforeEach(() => jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick', 'queueMicrotask'] }));
  afterEach(() => jest.useRealTimers());
};

/** Runs a command line in this process, under fake time. */
export async function runCli(...commandLine) {
  const terminal = createFakeTerminal();
  const status = await advanceUntilSettled(runCommand(commandLine, terminal));
  return { status, output: terminal.getOutput() };
}
