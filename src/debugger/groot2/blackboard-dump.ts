import { encode } from '@msgpack/msgpack';
import type { Blackboard } from '../../core/blackboard.ts';
import { formatValue, isList, isMap } from '../../util/values.ts';
import type { TreeModel } from './tree-model.ts';

const ROOT_NAME = 'ROOT';
/** These limits bound the time for which a request delays the next tick. Larger values are abbreviated as text. */
const MAX_ITEM_COUNT = 20_000;
const MAX_DEPTH = 32;
const MAX_TEXT_LENGTH = 4000;

/** Returns the MessagePack map of the blackboards in `names`. As in BehaviorTree.CPP, an empty map is nil. */
export function encodeBlackboards(model: TreeModel, names: readonly string[]): Uint8Array {
  let remainingItemCount = MAX_ITEM_COUNT;

  function convertValue(value: unknown, depth: number): unknown {
    if (typeof value === 'string') return value.length > MAX_TEXT_LENGTH ? formatValue(value, MAX_TEXT_LENGTH) : value;
    if (typeof value === 'bigint') return value >= -(2n ** 63n) && value < 2n ** 64n ? value : String(value);
    if (!isList(value) && !isMap(value)) return typeof value === 'number' || typeof value === 'boolean' ? value : null;
    const itemCount = isList(value) ? value.length : Object.keys(value).length;
    if (itemCount > remainingItemCount || depth > MAX_DEPTH) return formatValue(value);
    remainingItemCount -= itemCount;
    return isList(value) ? Array.from(value, (item) => convertValue(item, depth + 1)) : convertMap(value, depth + 1);
  }

  function convertMap(map: Record<string, unknown>, depth: number): Record<string, unknown> {
    return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, convertValue(value, depth)]));
  }

  const blackboards = new Map<string, Blackboard>();
  for (const name of names) {
    const blackboard = model.findBlackboard(name);
    if (!blackboard) continue;
    blackboards.set(name, blackboard);
    if (blackboard !== blackboard.root && !blackboards.has(ROOT_NAME)) blackboards.set(ROOT_NAME, blackboard.root);
  }
  const dumps = [...blackboards].map(([name, blackboard]) => {
    const values = blackboard.getValues();
    return [name, Object.keys(values).length > 0 ? convertMap(values, 0) : null];
  });
  return encode(dumps.length > 0 ? Object.fromEntries(dumps) : null, { useBigInt64: true });
}
