import * as fc from 'fast-check';
import { DeadlineQueue } from '../../src/util/deadline-queue.ts';

test('entries that were not removed are returned by deadline, and then in insertion order', async () => {
  const entryArbitrary = fc.record({ deadlineMs: fc.nat(20), isRemoved: fc.boolean() });
  const property = fc.property(fc.array(entryArbitrary, { maxLength: 200, size: 'max' }), (entries) => {
    const queue = new DeadlineQueue();
    const removeFunctions = entries.map(({ deadlineMs }, index) => queue.insert(deadlineMs, index));
    // The second removal of an entry must have no effect.
    const selectedFunctions = removeFunctions.filter((_, index) => entries[index].isRemoved);
    for (const removeEntry of [...selectedFunctions, ...selectedFunctions]) removeEntry();
    const indices = [];
    for (let entry; (entry = queue.removeDue(15));) indices.push(entry.value);
    const expectedIndices = [...entries.keys()]
      .filter((index) => !entries[index].isRemoved && entries[index].deadlineMs <= 15)
      .sort((left, right) => entries[left].deadlineMs - entries[right].deadlineMs);
    expect(indices).toEqual(expectedIndices);
  });
  await fc.assert(property, { seed: 1 });
});
