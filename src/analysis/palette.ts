import type { NodeType } from '../core/node-type.ts';
import type { PortInfo } from '../core/ports.ts';
import { builtInNodes } from '../nodes/built-in.ts';
import { escapeXml } from '../util/text.ts';

/** The name of each node kind in Groot2 and in the node reference. */
export const KIND_NAMES = { action: 'Action', condition: 'Condition', control: 'Control', decorator: 'Decorator' };

function formatPortModel([name, { direction, type, defaultText, description }]: [string, PortInfo]): string {
  const attributes = Object.entries({ name, type, default: defaultText }).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escapeXml(value)}"`,
  );
  return `      <${direction}_port${attributes.join('')}>${escapeXml(description)}</${direction}_port>`;
}

/** A leaves file entry inherits the origin of its base type, but has an ID that Groot2 does not define. */
function isBuiltIntoGroot2(type: NodeType): boolean {
  return type.origin === 'btcpp' && builtInNodes.includes(type);
}

/** Returns the lines of the element that describes a node type in a `TreeNodesModel`. */
export function formatNodeModel({ id, kind, ports }: NodeType): string[] {
  return [
    `    <${KIND_NAMES[kind]} ID="${escapeXml(id)}">`,
    ...Object.entries(ports).map(formatPortModel),
    `    </${KIND_NAMES[kind]}>`,
  ];
}

/** Returns the `TreeNodesModel` that Groot2 imports, without the nodes that Groot2 has built in. */
export function formatPalette(types: readonly NodeType[]): string {
  const models = types.filter((type) => !isBuiltIntoGroot2(type)).flatMap(formatNodeModel);
  return ['<root BTCPP_format="4">', '  <TreeNodesModel>', ...models, '  </TreeNodesModel>', '</root>'].join('\n');
}
