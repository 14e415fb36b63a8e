import type { NodeType } from '../core/node-type.ts';
import { parseReference } from '../core/port-context.ts';
import { booleanType } from '../core/value-types.ts';
import { format3Nodes } from '../nodes/built-in.ts';
import { isPortName } from './port-names.ts';

const FORMAT3_TYPES = new Map(format3Nodes.map((type) => [type.id, type]));
const LEGACY_REFERENCE_PREFIX = /^\$(?=\{.*\}$)/;
const RENAMED_NODES = new Map([['RetryUntilSuccesful', 'RetryUntilSuccessful']]);
const RENAMED_PARALLEL_PORTS = new Map([
  ['threshold', 'success_count'],
  ['success_threshold', 'success_count'],
  ['failure_threshold', 'failure_count'],
]);

/** Maps a node or port name of format 3 to its equivalent in format 4. */
export const FORMAT4_NAMES: ReadonlyMap<string, string> = new Map([
  ...RENAMED_NODES,
  ...RENAMED_PARALLEL_PORTS,
  ...['Int', 'Double', 'String', 'Bool'].map((suffix) => [`BlackboardCheck${suffix}`, 'Precondition'] as const),
  ['SequenceStar', 'SequenceWithMemory'],
  ['SubTreePlus', 'SubTree'],
]);

interface UpgradedNode {
  readonly id: string;
  readonly attributes: ReadonlyMap<string, string>;
  /** The type that implements version 3.8's behaviour, if that differs from format 4's. */
  readonly type: NodeType | undefined;
}

/** Replaces `${key}`, the oldest reference syntax, with `{key}`. */
function normalizeReferences(attributes: ReadonlyMap<string, string>): Map<string, string> {
  return new Map(attributes.entries().map(([name, value]) => [name, value.replace(LEGACY_REFERENCE_PREFIX, '')]));
}

function renameAttribute(attributes: Map<string, string>, oldName: string, newName: string): void {
  const value = attributes.get(oldName);
  if (value !== undefined) attributes.set(newName, value);
  attributes.delete(oldName);
}

/** Converts the ID and the attributes of a format 3 node to format 4. */
export function upgradeNode(sourceId: string, sourceAttributes: ReadonlyMap<string, string>): UpgradedNode {
  const id = RENAMED_NODES.get(sourceId) ?? sourceId;
  const attributes = normalizeReferences(sourceAttributes);
  if (id === 'Parallel') {
    for (const [oldName, newName] of RENAMED_PARALLEL_PORTS) renameAttribute(attributes, oldName, newName);
    // `failure_threshold` defaults to 1 only with `success_threshold`. With the older `threshold`, a Parallel fails
    // when success becomes impossible, which is also the default of `failure_count`.
    if (sourceAttributes.has('success_threshold') && !attributes.get('failure_count')?.trim())
      attributes.set('failure_count', '1');
  }
  return { id, attributes, type: FORMAT3_TYPES.get(id) };
}

/** Whether a `<SubTree>` attribute has a value without braces, which is a key in format 3 and a literal in format 4. */
export function isBarePortValue(name: string, value: string): boolean {
  return isPortName(name) && value.trim() !== '' && !parseReference(value.replace(LEGACY_REFERENCE_PREFIX, ''));
}

/**
 * Converts the attributes of a format 3 subtree call to format 4. Returns undefined if `__shared_blackboard` is true,
 * and throws if it is not a boolean.
 */
export function upgradeCall(
  tag: string,
  sourceAttributes: ReadonlyMap<string, string>,
): Map<string, string> | undefined {
  if (booleanType.convert(sourceAttributes.get('__shared_blackboard') || false)) return undefined;
  const attributes = normalizeReferences(sourceAttributes);
  for (const [name, value] of attributes) {
    if (tag !== 'SubTreePlus' && isBarePortValue(name, value)) attributes.set(name, `{${value}}`);
  }
  renameAttribute(attributes, '__autoremap', '_autoremap');
  attributes.delete('__shared_blackboard');
  return attributes;
}

/** Whether the numeric literals of a subtree call with this tag remain strings. */
export function hasStringLiterals(tag: string): boolean {
  return tag === 'SubTreePlus';
}
