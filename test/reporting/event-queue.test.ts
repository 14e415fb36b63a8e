import { EventQueue } from '../../src/reporting/event-queue.ts';
import { Debouncer } from '../../src/util/debounce.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { createEndEvent, createWriteEvent } from './support.ts';

test('an EventQueue defers delivery, splits a burst into batches, and flushes at the end event', () => {
  const clock = new VirtualClock();
  const batchSizes: number[] = [];
  const queue = new EventQueue(clock, 100, (events) => batchSizes.push(events.length));
  for (let index = 0; index < 300; index++) queue.enqueue(createWriteEvent(0, 'key', index));
  expect(batchSizes).toEqual([]);
  clock.advance(100);
  queue.enqueue(createWriteEvent(100, 'key', 0));
  queue.enqueue(createEndEvent(100));
  clock.advance(1000);
  expect(batchSizes).toEqual([128, 128, 44, 2]);
});

test('a Debouncer calls back once per delay under continuous load, and flush has no effect after cancel', () => {
  const clock = new VirtualClock();
  const callTimesMs: number[] = [];
  const debouncer = new Debouncer(clock, 100, () => callTimesMs.push(clock.getElapsedMs()));
  for (let step = 0; step < 25; step++) {
    debouncer.schedule();
    clock.advance(10);
  }
  debouncer.flush();
  debouncer.schedule();
  debouncer.cancel();
  debouncer.flush();
  clock.advance(1000);
  expect(callTimesMs).toEqual([100, 200, 250]);
});
