import { createNumberType } from '../core/value-types.ts';

export const iterationLimitType = createNumberType(
  'int',
  'an integer, or -1 for no limit',
  (value) => Number.isInteger(value) && value >= -1,
);

/** After this many iterations in one tick, a loop over children that complete immediately returns RUNNING. */
export const MAX_ITERATIONS_PER_TICK = 100;
