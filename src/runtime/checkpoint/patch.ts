import { isPlainObject } from './value-codec.ts';

/** Replaces a value, or some members of a list or a map. A list can grow. */
export type Patch = { readonly value: unknown } | { readonly members: Patches };

export type Patches = Readonly<Record<string, Patch>>;

type Members = Record<string | number, unknown>;

/** If more members differ, the whole value is replaced, which bounds the time of a comparison. */
const MAX_MEMBER_PATCH_COUNT = 64;

/** Returns the keys to compare, or undefined if member patches cannot convert `previousValue` to `currentValue`. */
function getComparableKeys(previousValue: unknown, currentValue: unknown): Iterable<string | number> | undefined {
  if (Array.isArray(previousValue) && Array.isArray(currentValue))
    return previousValue.length <= currentValue.length ? currentValue.keys() : undefined;
  if (!isPlainObject(previousValue) || !isPlainObject(currentValue)) return undefined;
  const [previousKeys, keys] = [Object.keys(previousValue), Object.keys(currentValue)];
  return previousKeys.every((key, index) => key === keys[index]) ? keys : undefined;
}

/** Returns undefined if the values are equal. Members below `depth` levels are compared by identity. */
export function createPatch(previousValue: unknown, currentValue: unknown, depth: number): Patch | undefined {
  if (Object.is(previousValue, currentValue)) return undefined;
  const keys = depth > 0 ? getComparableKeys(previousValue, currentValue) : undefined;
  if (!keys) return { value: currentValue };
  const [previousMembers, members] = [previousValue, currentValue] as [Members, Members];
  const patches: [string | number, Patch][] = [];
  for (const key of keys) {
    const value = members[key];
    const patch = key in previousMembers ? createPatch(previousMembers[key], value, depth - 1) : { value };
    if (patch && patches.push([key, patch]) > MAX_MEMBER_PATCH_COUNT) return { value: currentValue };
  }
  return patches.length > 0 ? { members: Object.fromEntries(patches) } : undefined;
}

/** Does not mutate `previousValue`. */
export function applyPatch(previousValue: unknown, patch: Patch): unknown {
  if ('value' in patch) return patch.value;
  const previousMembers = previousValue as Members;
  const changes = Object.fromEntries(
    Object.entries(patch.members).map(([key, member]) => [key, applyPatch(previousMembers[key], member)]),
  );
  return Array.isArray(previousValue)
    ? Object.assign(previousValue.slice(), changes)
    : { ...previousMembers, ...changes };
}
