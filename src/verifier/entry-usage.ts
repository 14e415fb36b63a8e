import { getWriteTarget, type BlackboardEntry } from '../core/blackboard.ts';
import { parseReference } from '../core/port-context.ts';
import type { TreeNode } from '../core/tree-node.ts';
import { DiagnosticCollector } from '../loader/diagnostics.ts';
import { XmlPortContext } from '../loader/xml-port-context.ts';
import { prepareScriptConditions } from '../nodes/script-conditions.ts';
import { parseBoolean } from '../util/literals.ts';
import { getDefinition } from './tree-queries.ts';

function getStoredTarget({ blackboard }: TreeNode, key: string): BlackboardEntry {
  return getWriteTarget(blackboard.getEntry(key));
}

/** Returns the keys that the ports of `node` read and may also write. Any port of an unknown leaf may be an output. */
function getInoutKeys(node: TreeNode): readonly string[] {
  const { type, attributes, readKeys } = getDefinition(node);
  // The ports of a type that a leaves file derives from a plug-in do not show the directions of the plug-in's.
  if (type?.definitionText !== undefined && !type.baseOrigin) return readKeys;
  const inoutPorts = Object.entries(type?.ports ?? {}).filter(([, { direction }]) => direction === 'inout');
  const portTexts = type
    ? inoutPorts.map(([name, { defaultText = '' }]) => [name, attributes.get(name) ?? defaultText] as const)
    : [...attributes].filter(() => node.children.length === 0);
  return portTexts.flatMap(([name, text]) => {
    const key = parseReference(text);
    return key === '=' ? name : (key ?? []);
  });
}

/** Returns the entries that `node` may initialize. */
export function getWrittenEntries(node: TreeNode): BlackboardEntry[] {
  const { type, writtenKeys } = getDefinition(node);
  return [...writtenKeys, ...(type ? [] : getInoutKeys(node))].map((key) => getStoredTarget(node, key));
}

/** Returns the entries that the behaviour of `node` may write, unlike its pre- and postconditions. */
export function getOutputEntries(node: TreeNode): BlackboardEntry[] {
  const { id, type, attributes, location, writtenKeys, bindConditions } = getDefinition(node);
  const keys = [...writtenKeys, ...getInoutKeys(node), ...(type?.implicitOutputKeys ?? [])];
  const entries = keys.map((key) => getStoredTarget(node, key));
  if (!bindConditions) return entries;
  const element = { tag: id, attributes, children: [], location };
  const context = new XmlPortContext(id, element, attributes, 4, new Map(), new DiagnosticCollector());
  prepareScriptConditions(context);
  // An entry is listed once for each write, so one that a port also writes remains.
  for (const key of context.writtenKeys) {
    const index = entries.indexOf(getStoredTarget(node, key));
    if (index >= 0) entries.splice(index, 1);
  }
  return entries;
}

/** Whether `node` calls a missing subtree that can write any entry of its caller. */
export function writesCallerBlackboard({ info: { kind, attributes }, children }: TreeNode): boolean {
  const isShared = ['_autoremap', '__shared_blackboard'].some((name) => parseBoolean(attributes.get(name) ?? ''));
  return kind === 'subtree' && children.length === 0 && isShared;
}

/** Returns the entries that `node` accesses through ports of the type `key`, such as that of WasEntryUpdated. */
export function getKeyPortEntries(node: TreeNode): BlackboardEntry[] {
  const { type, readKeys } = getDefinition(node);
  const hasKeyPort = Object.values(type?.ports ?? {}).some((port) => port.type === 'key');
  return hasKeyPort ? readKeys.map((key) => node.blackboard.getEntry(key)) : [];
}
