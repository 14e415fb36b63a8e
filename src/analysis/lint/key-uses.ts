import { parsePathStep } from '../../core/key-syntax.ts';
import { parseReference } from '../../core/port-context.ts';
import type { NodeDefinition, TreeDefinition } from '../../loader/definition.ts';
import { isWarningAllowed } from '../../loader/diagnostics.ts';
import { isPortName } from '../../loader/port-names.ts';

export const UNWRITTEN_KEY_WARNING = 'unwritten-key';
const BRACED_KEY_PATTERN = /\{(@?[\p{L}_][\p{L}\p{N}_.[\]]*)\}/gu;
/** The number of characters around `{name}` that determine whether it is a whole YAML value. */
const CONTEXT_LENGTH = 40;

/** How one node uses the blackboard of its tree. The key lists omit the keys that earlier nodes use in the same way. */
export interface KeyUse {
  readonly node: NodeDefinition;
  /** Undefined for the root of the tree. */
  readonly parent: NodeDefinition | undefined;
  /** Whether the node, or one of its ancestors in its tree, allows unwritten keys. */
  readonly isSuppressed: boolean;
  readonly readKeys: readonly string[];
  readonly writtenKeys: readonly string[];
  readonly literalBraces: readonly { readonly port: string; readonly key: string }[];
  /** The node is an unresolved subtree that shares its caller's keys, so it can write any of them. */
  readonly canWriteAnyKey: boolean;
}

/** Returns every key that an unknown node could write. An output port may name its key without braces. */
function getPossibleOutputKeys({ attributes }: NodeDefinition): string[] {
  return [...attributes].flatMap(([name, text]) => {
    const key = parseReference(text) ?? text.trim();
    return !isPortName(name) ? [] : key === '=' ? name : key;
  });
}

/** Returns each `{name}` that is a part of a literal, or of a string in a message, and so is not a reference. */
function findLiteralBraces({ attributes, type }: NodeDefinition): { port: string; key: string }[] {
  const literals = [...attributes].map(([port, text]) => ({ port, text })).concat(type?.presetLiterals ?? []);
  return literals.flatMap(({ port, text }) => {
    if (!isPortName(port) || type?.ports[port]?.type === 'script' || parseReference(text)) return [];
    return [...text.matchAll(BRACED_KEY_PATTERN)].flatMap(({ 0: match, 1: key = '', index }) => {
      const isWholeValue =
        /[:,[-]\s*['"]?$/.test(text.slice(Math.max(0, index - CONTEXT_LENGTH), index)) &&
        /^['"]?\s*([,\]}]|$)/.test(text.slice(index + match.length, index + match.length + CONTEXT_LENGTH));
      return isWholeValue && /^\s*([[{]|- |\w+:\s)/.test(text) ? [] : { port, key };
    });
  });
}

/**
 * Returns the subtree calls of `tree`, and the nodes that add a use of a key, in document order. A call of `tree` can
 * thus be analysed in a time that depends on the number of its distinct keys, and not on that of its nodes.
 */
export function listKeyUses({ root }: TreeDefinition): KeyUse[] {
  const uses: KeyUse[] = [];
  const [knownReads, knownSuppressedReads, knownWrites] = [new Set<string>(), new Set<string>(), new Set<string>()];
  // A path is always listed, because each of its writers has its own warning.
  const addNewKeys = (keys: readonly string[], knownKeys: Set<string>): string[] =>
    keys.filter((key) => parsePathStep(key) || (!knownKeys.has(key) && knownKeys.add(key)));
  const visitNode = (node: NodeDefinition, parent: NodeDefinition | undefined, isParentSuppressed: boolean): void => {
    const { attributes, call } = node;
    const isSuppressed = isParentSuppressed || isWarningAllowed(attributes, UNWRITTEN_KEY_WARNING);
    const isUnknown = !node.type && !call;
    const readKeys = addNewKeys(node.readKeys, isSuppressed ? knownSuppressedReads : knownReads);
    const writtenKeys = addNewKeys(
      isUnknown ? [...node.writtenKeys, ...getPossibleOutputKeys(node)] : node.writtenKeys,
      knownWrites,
    );
    const literalBraces = isUnknown ? [] : findLiteralBraces(node);
    const canWriteAnyKey = isUnknown && (attributes.has('_autoremap') || attributes.has('__shared_blackboard'));
    if (call || canWriteAnyKey || readKeys.length + writtenKeys.length + literalBraces.length > 0)
      uses.push({ node, parent, isSuppressed, readKeys, writtenKeys, literalBraces, canWriteAnyKey });
    for (const child of node.children) visitNode(child, node, isSuppressed);
  };
  if (root) visitNode(root, undefined, false);
  return uses;
}
