import { jest } from '@jest/globals';
import { scheduleRepeating, SystemClock } from '../../src/util/clock.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';

afterEach(() => jest.useRealTimers());

test('a virtual clock fires timers in order, each at its own time, and retains them when the time jumps', () => {
  const clock = new VirtualClock(5000);
  const firedTimers = [];
  for (const [name, delayMs] of [
    ['c', 30],
    ['a', 10],
    ['b', 10],
  ])
    clock.schedule(delayMs, () => firedTimers.push(`${name}@${clock.now()}`));
  clock.schedule(20, () => firedTimers.push('cancelled'))();
  clock.advance(15);
  clock.setTime(0);
  clock.advance(15);
  expect(firedTimers).toEqual(['a@5010', 'b@5010', 'c@15']);
});

test('the system clock supports delays above the limit of setTimeout, and does not drift', () => {
  jest.useFakeTimers();
  const [lateCallback, periodicCallback] = [jest.fn(), jest.fn()];
  new SystemClock().schedule(2 ** 31 + 10, lateCallback);
  const cancel = scheduleRepeating(new SystemClock(), 2.5, periodicCallback);
  jest.advanceTimersByTime(100);
  cancel();
  expect([lateCallback.mock.calls.length, periodicCallback.mock.calls.length]).toEqual([0, 40]);
  jest.advanceTimersByTime(2 ** 31);
  expect(lateCallback).toHaveBeenCalledTimes(1);
});
