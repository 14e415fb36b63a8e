import type { NodeType } from '../core/node-type.ts';
import { CONDITION_ATTRIBUTES } from '../nodes/script-conditions.ts';
import { formatSuggestion } from '../util/suggestions.ts';
import { formatCount } from '../util/text.ts';
import { FORMAT4_NAMES } from './format3.ts';
import { MAX_ATTRIBUTE_ERROR_COUNT } from './limits.ts';
import { describeIgnoredAttribute, isPortName } from './port-names.ts';
import type { XmlPortContext } from './xml-port-context.ts';

export const NODE_ATTRIBUTES = [...CONDITION_ATTRIBUTES, '_allow'];
const CALL_ATTRIBUTES = [...NODE_ATTRIBUTES, '_autoremap'];
const FORMAT3_CALL_ATTRIBUTES = [...CALL_ATTRIBUTES, '__autoremap', '__shared_blackboard'];
const UNKNOWN_NODE_HINT =
  'Define it in a file named exactly leaves.yaml beside the tree, or in a plug-in (docs/leaves.md).';

/** Suggests the format 4 equivalent of `name` if it is one of `candidates`, and otherwise a spelling correction. */
function formatNameSuggestion(name: string, candidates: readonly string[]): string {
  const format4Name = FORMAT4_NAMES.get(name);
  return format4Name && candidates.includes(format4Name)
    ? ` That is format 3; write "${format4Name}".`
    : formatSuggestion(name, candidates);
}

/** A spelling suggestion may be wrong, so it precedes UNKNOWN_NODE_HINT instead of replacing it. */
export function formatUnknownNodeHint(id: string, candidates: readonly string[]): string {
  const suggestion = formatNameSuggestion(id, candidates);
  return suggestion && FORMAT4_NAMES.has(id) ? suggestion : `${suggestion} ${UNKNOWN_NODE_HINT}`;
}

export function getChildCountRange({ kind, children }: NodeType): readonly [number, number] {
  return children ?? (kind === 'control' ? [1, Infinity] : kind === 'decorator' ? [1, 1] : [0, 0]);
}

export function describeChildCountRange([minCount, maxCount]: readonly [number, number]): string {
  if (maxCount === 0) return 'no children';
  if (maxCount === Infinity) return `at least ${formatCount(minCount, 'child', 'children')}`;
  if (minCount === maxCount) return `exactly ${formatCount(minCount, 'child', 'children')}`;
  return `${minCount} to ${maxCount} children`;
}

function findUndeclaredPorts(type: NodeType, attributes: ReadonlyMap<string, string>): string[] {
  const names: string[] = [];
  if (type.acceptsAnyPort) return names;
  for (const name of attributes.keys()) if (isPortName(name) && !Object.hasOwn(type.ports, name)) names.push(name);
  return names;
}

/** Whether the element's ports or children do not match `type`, which indicates a custom node with the same ID. */
export function hasIncompatibleSignature(type: NodeType, context: XmlPortContext): boolean {
  const isPortMissing = Object.entries(type.ports).some(
    ([name, port]) => port.isRequired && !context.getText(name)?.trim(),
  );
  const isLeaf = getChildCountRange(type)[1] === 0;
  return (
    isPortMissing || isLeaf !== (context.childCount === 0) || findUndeclaredPorts(type, context.attributes).length > 0
  );
}

export function checkChildCount(type: NodeType, context: XmlPortContext): void {
  const { id, childCount } = context;
  const range = getChildCountRange(type);
  if (childCount >= range[0] && childCount <= range[1]) return;
  const hint = type.kind === 'decorator' && childCount > 1 ? ' Wrap them in a Sequence.' : '';
  context.reportError(`${id} takes ${describeChildCountRange(range)}, but has ${childCount}.${hint}`);
}

/** Reports undeclared ports. If `isOverridable`, the error adds that the element may be a custom node. */
export function checkPortNames(type: NodeType, context: XmlPortContext, isOverridable: boolean): void {
  for (const name of findUndeclaredPorts(type, context.attributes).slice(0, MAX_ATTRIBUTE_ERROR_COUNT)) {
    const portNames = Object.keys(type.ports);
    const portHint =
      formatNameSuggestion(name, [...portNames, 'name', ...CONDITION_ATTRIBUTES]) ||
      (portNames.length > 0 ? ` Its ports: ${portNames.join(', ')}.` : ' It has no ports.');
    const overrideHint = isOverridable ? ` Is it a custom node? ${UNKNOWN_NODE_HINT}` : '';
    context.reportError(`${context.id} has no port "${name}".${portHint}${overrideHint}`, name);
  }
}

/** Reports values that are not valid UTF-8, and attributes that start with an underscore and have no effect. */
export function checkAttributes(context: XmlPortContext, isCall: boolean): void {
  const callAttributes = context.format === 3 ? FORMAT3_CALL_ATTRIBUTES : CALL_ATTRIBUTES;
  let errorCount = 0;
  for (const [name, value] of context.attributes) {
    if (errorCount >= MAX_ATTRIBUTE_ERROR_COUNT) return;
    const hasInvalidEncoding = name !== '_description' && value.includes('\uFFFD');
    if (hasInvalidEncoding)
      context.reportError(`The value of "${name}" is not valid UTF-8. Save the file as UTF-8.`, name);
    const warning = describeIgnoredAttribute(name, isCall ? callAttributes : NODE_ATTRIBUTES);
    if (warning) context.reportWarning('ignored-attribute', warning, name);
    if (hasInvalidEncoding || warning) errorCount++;
  }
}
