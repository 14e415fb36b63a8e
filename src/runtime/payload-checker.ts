import { getSourceEntries, getWriteTarget, type BlackboardEntry } from '../core/blackboard.ts';
import type { Tree } from '../core/tree.ts';
import type { NodeDefinition, TreeDefinition } from '../loader/definition.ts';
import type { Steps } from '../util/steps.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { formatCount, truncateText } from '../util/text.ts';

const POSTCONDITION_ATTRIBUTES = ['_onSuccess', '_onFailure', '_onHalted', '_post'];
const MAX_LISTED_KEY_COUNT = 10;
const MAX_KEY_LENGTH = 200;
const MAX_SUGGESTION_CANDIDATE_COUNT = 1000;

/** Compares payloads with the keys that a tree uses. */
export class PayloadChecker {
  private readonly tree: Tree;
  private readonly definition: TreeDefinition;
  /** The root keys to which the nodes are bound, after subtree remapping, and the declared ports. */
  private readonly usedKeys = new Set<string>();

  private constructor(tree: Tree, definition: TreeDefinition) {
    this.tree = tree;
    this.definition = definition;
  }

  /** @param tree built from `definition`, with no payload written yet */
  static *create(tree: Tree, definition: TreeDefinition): Steps<PayloadChecker> {
    const checker = new PayloadChecker(tree, definition);
    for (const keys of [definition.ports.keys(), tree.board.getKeys()]) {
      for (const key of keys) {
        checker.usedKeys.add(key);
        yield;
      }
    }
    return checker;
  }

  /** Returns a warning for each of `payloadKeys` that no node reads. */
  describeUnreadKeys(payloadKeys: readonly string[]): string[] {
    const { tree, usedKeys } = this;
    if (tree.board.hasDynamicReader) return [];
    const unreadKeys = payloadKeys.filter((key) => !usedKeys.has(key.replace(/^@/, '')));
    const warnings = unreadKeys.slice(0, MAX_LISTED_KEY_COUNT).map((key) => {
      const suggestion = formatSuggestion(key, usedKeys.values().take(MAX_SUGGESTION_CANDIDATE_COUNT));
      return `Nothing in ${tree.id} reads the payload key "${truncateText(key, MAX_KEY_LENGTH)}".${suggestion}`;
    });
    const omittedCount = unreadKeys.length - warnings.length;
    if (omittedCount > 0) warnings.push(`Nothing reads ${formatCount(omittedCount, 'more payload key')}.`);
    return warnings;
  }

  /** Throws if a required input is unset after the payload with `payloadKeys` has been written. */
  *checkRequiredInputs(payloadKeys: readonly string[]): Steps {
    const { id, board: blackboard } = this.tree;
    const unsetInputs = this.definition.requiredInputs.filter((key) => blackboard.get(key) === undefined);
    if (unsetInputs.length === 0) return;
    const initializedEntries = yield* this.findInitializedEntries();
    const errors = unsetInputs
      .filter((key) => !initializedEntries.has(blackboard.getEntry(key)))
      .slice(0, MAX_LISTED_KEY_COUNT)
      .map((key) => `${id} requires the input "${key}". Set it in the payload, or give its input_port a default.`);
    if (errors.length > 0) throw new Error([...errors, ...this.describeUnreadKeys(payloadKeys)].join('\n'));
  }

  /** Returns the entries that a node writes before any node reads them, in document order. */
  private *findInitializedEntries(): Steps<Set<BlackboardEntry>> {
    const [readEntries, initializedEntries] = [new Set<BlackboardEntry>(), new Set<BlackboardEntry>()];
    for (const { info, blackboard } of this.tree.nodes) {
      const { attributes, readKeys, writtenKeys } = info as NodeDefinition;
      // A postcondition may read what its node or a descendant has written.
      if (!POSTCONDITION_ATTRIBUTES.some((name) => attributes.has(name)))
        for (const key of readKeys)
          for (const entry of getSourceEntries(blackboard.getEntry(key))) readEntries.add(entry);
      for (const key of writtenKeys) {
        const entry = getWriteTarget(blackboard.getEntry(key));
        if (!readEntries.has(entry)) initializedEntries.add(entry);
      }
      yield;
    }
    return initializedEntries;
  }
}
