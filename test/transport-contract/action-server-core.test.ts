import { ActionServerCore } from '../../src/ros/transport/action-server-core.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { createGoalId, encodeSequence, fibonacciType } from './action-pair.ts';

/** Creates a server with one goal that has succeeded. */
function createServerWithResult() {
  const clock = new VirtualClock();
  const core = new ActionServerCore(
    fibonacciType,
    { execute: (goal) => goal.finish('succeeded', encodeSequence()) },
    { clock, getStampTimeMs: () => 0, publishStatus() {}, publishFeedback() {}, runGuarded: (callback) => callback() },
  );
  core.handleGoalRequest(createGoalId(1), fibonacciType.goal.encode({}), () => {});
  const statuses: string[] = [];
  const requestResultAfter = (delayMs: number): void => {
    clock.advance(delayMs);
    core.handleResultRequest(createGoalId(1), (status) => statuses.push(status));
  };
  return { statuses, requestResultAfter };
}

test.each([
  [899_999, 'succeeded'],
  [900_000, 'unknown'],
])('a result that is first requested after %d ms has the status %s', (delayMs, expectedStatus) => {
  const { statuses, requestResultAfter } = createServerWithResult();
  requestResultAfter(delayMs);
  expect(statuses).toEqual([expectedStatus]);
});

test('a result expires 5 s after it was last sent', () => {
  const { statuses, requestResultAfter } = createServerWithResult();
  for (const delayMs of [0, 4999, 4999, 5000]) requestResultAfter(delayMs);
  expect(statuses).toEqual(['succeeded', 'succeeded', 'succeeded', 'unknown']);
});
