import { Blackboard, EntryView, getWriteTarget, PathEntry, type BlackboardEntry } from '../../core/blackboard.ts';
import { formatConstantHint } from '../../core/constant-hint.ts';
import { formatSubstitution } from '../../core/key-syntax.ts';
import type { NodeDefinition, TreeDefinition } from '../../loader/definition.ts';
import { isWarningAllowed, type DiagnosticCollector } from '../../loader/diagnostics.ts';
import { formatSuggestion } from '../../util/suggestions.ts';
import { listKeyUses, UNWRITTEN_KEY_WARNING, type KeyUse } from './key-uses.ts';

export type KeyUseCache = Map<TreeDefinition, readonly KeyUse[]>;

/** The keys that a navigation goal provides to Nav2's trees. */
const NAVIGATION_GOAL_KEYS = ['goal', 'goals'];
/** Limits the analysis of many trees that all call a subtree with many keys, whose cost is the product of the two counts. */
const MAX_STEP_COUNT = 2_000_000;
const MAX_SUGGESTION_CANDIDATE_COUNT = 1000;

/** Returns the unwritten entries that keep `entry` unset. For a path or a substitution, those are among its sources. */
function findUnwrittenEntries(entry: BlackboardEntry, writtenEntries: ReadonlySet<BlackboardEntry>): BlackboardEntry[] {
  if (writtenEntries.has(getWriteTarget(entry)) || entry.initialValue !== undefined) return [];
  if (!(entry instanceof EntryView)) return [entry];
  return entry.sources.flatMap((source) => findUnwrittenEntries(source, writtenEntries));
}

/** Warns about each key that a tree reads and no node writes. Keys are remapped through subtrees as in a run. */
export function lintKeys(
  trees: readonly TreeDefinition[],
  usesByTree: KeyUseCache,
  diagnostics: DiagnosticCollector,
): void {
  let stepCount = 0;
  for (const tree of trees) if (stepCount < MAX_STEP_COUNT) stepCount += lintTreeKeys(tree, usesByTree, diagnostics);
}

/** Returns the number of analysis steps. */
function lintTreeKeys(tree: TreeDefinition, usesByTree: KeyUseCache, diagnostics: DiagnosticCollector): number {
  const rootBlackboard = new Blackboard();
  const initialKeys = [...NAVIGATION_GOAL_KEYS, ...tree.ports.keys()];
  const writtenEntries = new Set(initialKeys.map((key) => rootBlackboard.getEntry(key)));
  const firstReaders = new Map<BlackboardEntry, NodeDefinition>();
  /** Findings that are reported if `entry` is written somewhere in the tree. */
  const candidateWarnings: { node: NodeDefinition; entry: BlackboardEntry; name: string; message: string }[] = [];
  let hasUnknownWriter = false;
  let stepCount = 0;

  const applyUse = (use: KeyUse, blackboard: Blackboard, isCallSuppressed: boolean, caller?: NodeDefinition): void => {
    const { node, parent = caller, readKeys, writtenKeys, literalBraces } = use;
    stepCount += 1 + readKeys.length + writtenKeys.length + literalBraces.length;
    const isSuppressed = isCallSuppressed || use.isSuppressed;
    hasUnknownWriter ||= use.canWriteAnyKey;
    const addCandidateWarning = (entry: BlackboardEntry, name: string, message: string): void => {
      if (!isWarningAllowed(node.attributes, name) && !(parent && isWarningAllowed(parent.attributes, name)))
        candidateWarnings.push({ node, entry, name, message });
    };
    for (const key of writtenKeys) {
      const entry = blackboard.getEntry(key);
      writtenEntries.add(getWriteTarget(entry));
      if (!(entry instanceof PathEntry) || !node.writtenKeys.includes(key)) continue;
      const message = `${node.name} writes a separate entry named "${entry.key}", and does not modify "${entry.container.key}". That entry then takes precedence over the path. Use another key.`;
      addCandidateWarning(entry.container, 'path-output', message);
    }
    for (const { port, key } of literalBraces) {
      const message = `${node.name}, port "${port}": {${key}} inside text is literal. To insert the value, write ${formatSubstitution(key)}.`;
      addCandidateWarning(blackboard.getEntry(key), 'literal-braces', message);
    }
    for (const key of readKeys) {
      if (isSuppressed) writtenEntries.add(getWriteTarget(blackboard.getEntry(key)));
      else firstReaders.getOrInsert(blackboard.getEntry(key), node);
    }
    if (!node.call) return;
    const calleeBlackboard = node.call.scope ? new Blackboard(blackboard, node.call.scope) : blackboard;
    for (const calleeUse of usesByTree.getOrInsertComputed(node.call.tree, listKeyUses))
      applyUse(calleeUse, calleeBlackboard, isSuppressed, node);
  };
  for (const use of usesByTree.getOrInsertComputed(tree, listKeyUses)) applyUse(use, rootBlackboard, false);
  for (const { node, entry, name, message } of candidateWarnings) {
    if (findUnwrittenEntries(entry, writtenEntries).length === 0)
      diagnostics.reportWarning(node.location, name, message);
  }
  if (hasUnknownWriter) return stepCount;

  const unwrittenEntryReaders = new Map<BlackboardEntry, NodeDefinition>();
  for (const [entry, node] of firstReaders)
    for (const source of findUnwrittenEntries(entry, writtenEntries)) unwrittenEntryReaders.getOrInsert(source, node);

  const candidateKeys = [...writtenEntries].slice(0, MAX_SUGGESTION_CANDIDATE_COUNT).map(({ key }) => key);
  for (const [entry, node] of unwrittenEntryReaders) {
    const hint =
      entry.blackboard === rootBlackboard
        ? `If the payload provides it, declare it as an input_port of <SubTree ID="${tree.id}"> in <TreeNodesModel>.`
        : 'A subtree has its own blackboard: pass the key as a port, or use _autoremap.';
    const otherKeys = candidateKeys.values().filter((key) => key !== entry.key);
    const suggestion = diagnostics.isLimitReached ? '' : formatSuggestion(entry.key, otherKeys);
    const message = `${node.name} reads "${entry.key}", which nothing writes.${suggestion}${formatConstantHint(entry.key) || ` ${hint}`}`;
    diagnostics.reportWarning(node.location, UNWRITTEN_KEY_WARNING, message);
  }
  return stepCount;
}
