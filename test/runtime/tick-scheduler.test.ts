import { TickScheduler } from '../../src/runtime/tick-scheduler.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';

test('ticks that are requested during a tick are limited per period, and slow ticks count as overruns', () => {
  const virtualClock = new VirtualClock();
  let tickCount = 0;
  let tickTimeMs = 0;
  const clock = {
    now: () => virtualClock.now(),
    schedule: (delayMs, callback) => virtualClock.schedule(delayMs, callback),
    getElapsedMs: () => virtualClock.getElapsedMs() + tickTimeMs,
  };
  const scheduler = new TickScheduler(clock, 50, () => {
    if (++tickCount > 201) tickTimeMs += 60;
    scheduler.requestTick();
  });
  scheduler.start();
  expect([tickCount, scheduler.overrunCount]).toEqual([201, 0]);
  virtualClock.advance(50);
  expect([tickCount, scheduler.overrunCount]).toEqual([203, 2]);
});

test('a single coalesced request ticks synchronously, and the rest of a burst shares one tick', () => {
  const clock = new VirtualClock();
  let tickCount = 0;
  const scheduler = new TickScheduler(clock, 50, () => tickCount++);
  scheduler.start();
  for (let index = 0; index < 1000; index++) scheduler.requestCoalescedTick();
  expect(tickCount).toBe(2);
  clock.advance(0);
  expect(tickCount).toBe(3);
  clock.advance(1);
  scheduler.requestCoalescedTick();
  expect(tickCount).toBe(4);
});

test.each([
  ['another tick', (scheduler) => scheduler.requestTick(), 3],
  ['a stop', (scheduler) => scheduler.stop(), 2],
])('%s cancels the deferred tick of a burst', (_, interruptBurst, expectedTickCount) => {
  const clock = new VirtualClock();
  let tickCount = 0;
  const scheduler = new TickScheduler(clock, 50, () => tickCount++);
  scheduler.start();
  scheduler.requestCoalescedTick();
  scheduler.requestCoalescedTick();
  interruptBurst(scheduler);
  clock.advance(1);
  expect(tickCount).toBe(expectedTickCount);
});

test('a continuous stream of coalesced requests spends at most half of the time in ticks', () => {
  const virtualClock = new VirtualClock();
  let tickCount = 0;
  const clock = {
    now: () => virtualClock.now(),
    schedule: (delayMs, callback) => virtualClock.schedule(delayMs, callback),
    getElapsedMs: () => virtualClock.getElapsedMs() + tickCount * 10,
  };
  const scheduler = new TickScheduler(clock, 1000, () => tickCount++);
  scheduler.start();
  for (let index = 0; index < 100; index++) {
    scheduler.requestCoalescedTick();
    virtualClock.advance(1);
  }
  expect(tickCount).toBe(2 + 100 / 10);
});
