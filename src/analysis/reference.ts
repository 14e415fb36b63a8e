import type { NodeType } from '../core/node-type.ts';
import type { PortInfo } from '../core/ports.ts';
import { describeChildCountRange, getChildCountRange } from '../loader/element-checks.ts';
import type { Registry } from '../loader/registry.ts';
import { builtInNodes, format3Nodes } from '../nodes/built-in.ts';
import { KIND_NAMES } from './palette.ts';

const PORT_TABLE_HEADER = ['| Port | Type | Default | Meaning |', '|---|---|---|---|'];

function formatPortRow([name, { direction, type, isRequired, defaultText, description }]: [string, PortInfo]): string {
  const defaultCell = isRequired ? 'required' : defaultText ? `\`${defaultText}\`` : '';
  const cells = [`\`${name}\``, direction === 'output' ? `out: ${type}` : type, defaultCell, description];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

/** Returns the Markdown blocks that describe `type`. */
function formatNodeType(type: NodeType): string[] {
  const rows = Object.entries(type.ports).map(formatPortRow);
  const childCountText = type.kind === 'control' ? `, with ${describeChildCountRange(getChildCountRange(type))}` : '';
  const blocks = [`### ${type.id}`, `${KIND_NAMES[type.kind]}${childCountText}. ${type.description}`];
  return rows.length > 0 ? [...blocks, [...PORT_TABLE_HEADER, ...rows].join('\n')] : blocks;
}

function groupBySection(registry: Registry, defaultRegistry: Registry): Record<string, readonly NodeType[]> {
  const types = [...registry.nodes.values()];
  const isDefault = (type: NodeType): boolean => defaultRegistry.nodes.get(type.id) === type;
  const rosTypes = types.filter((type) => isDefault(type) && !builtInNodes.includes(type));
  return {
    'Control nodes': builtInNodes.filter(({ kind }) => kind === 'control'),
    Decorators: builtInNodes.filter(({ kind }) => kind === 'decorator'),
    Leaves: builtInNodes.filter(({ kind }) => kind === 'action' || kind === 'condition'),
    'ROS leaves': rosTypes.filter(({ origin }) => origin !== 'nav2'),
    "Nav2's nodes": rosTypes.filter(({ origin }) => origin === 'nav2'),
    'Format 3 only': format3Nodes.filter(({ id }) => !defaultRegistry.nodes.has(id)),
    'Your nodes': types.filter((type) => !isDefault(type)),
  };
}

/** Returns the node reference as Markdown. The types that `registry` adds to `defaultRegistry` get their own section. */
export function formatNodeReference(registry: Registry, defaultRegistry: Registry): string {
  const sections = Object.entries(groupBySection(registry, defaultRegistry))
    .filter(([, types]) => types.length > 0)
    .flatMap(([title, types]) => [`## ${title}`, ...types.flatMap(formatNodeType)]);
  const introduction = "`bt-executor models --markdown` generates this page from the nodes' declarations.";
  return ['# Node reference', introduction, ...sections].join('\n\n').trimEnd();
}
