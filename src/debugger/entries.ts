import type { BlackboardEntry } from '../core/blackboard.ts';
import type { Tree } from '../core/tree.ts';
import { formatSuggestion } from '../util/suggestions.ts';

export function assertKnownKey(key: string, knownKeys: readonly string[]): void {
  if (!knownKeys.includes(key))
    throw new Error(`The blackboard has no key "${key}".${formatSuggestion(key, knownKeys)}`);
}

/** Returns the entry, set or unset, whose key in `write` events is `qualifiedKey`. Throws if `tree` has none. */
export function getQualifiedEntry(tree: Tree, qualifiedKey: string): BlackboardEntry {
  const entries = new Map<string, BlackboardEntry>();
  for (const blackboard of new Set(tree.nodes.map((node) => node.blackboard))) {
    for (const key of [...blackboard.getKeys()]) {
      const entry = blackboard.getEntry(key);
      entries.set(entry.qualifiedKey, entry);
    }
  }
  assertKnownKey(qualifiedKey, [...entries.keys()]);
  return entries.get(qualifiedKey) as BlackboardEntry;
}
