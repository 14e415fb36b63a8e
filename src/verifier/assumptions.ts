import { formatCount } from '../util/text.ts';
import type { TreeModel } from './model.ts';

/** States the size of a search of `model`, and everything on which its result depends. */
export function formatSearchSummary({ payload, clock }: TreeModel, stateCount: number): string {
  const { unknownKeys, defaultKeys } = payload;
  const assumptions = [
    unknownKeys.length > 0 ? `the payload sets only ${unknownKeys.join(', ')}` : 'the payload is empty',
    ...defaultKeys.map((key) => `${key} has its default`),
    ...(clock.hasExcludedOrder ? ['ticks take no time, and timers are not late'] : []),
    'inputs are valid',
    'leaves write only their outputs, and neither throw nor skip',
  ];
  return `Explored ${formatCount(stateCount, 'state')}. Assumed: ${assumptions.join('; ')}.`;
}
