import type { NodeType } from '../core/node-type.ts';
import type { PortInfo } from '../core/ports.ts';
import { getChildCountRange, NODE_ATTRIBUTES } from '../loader/element-checks.ts';
import { EDITOR_ATTRIBUTES, isPortName } from '../loader/port-names.ts';
import { escapeXml } from '../util/text.ts';

type ChildCountRange = readonly [minCount: number, maxCount: number];

/** The tags whose `ID` attribute selects a node type or a tree. An XSD cannot select their ports by that value. */
const GENERIC_TAGS = new Map<string, ChildCountRange>([
  ['SubTree', [0, 0]],
  ['Action', [0, 0]],
  ['Condition', [0, 0]],
  ['Decorator', [1, 1]],
  ['Control', [1, Infinity]],
]);
const XML_NAME_PATTERN = /^[\p{L}_][\p{L}\d_.-]*$/u;
const REQUIRED_ID = '<xs:attribute name="ID" use="required"/>';
const ANY_ATTRIBUTE = '<xs:anyAttribute processContents="skip"/>';

function indentLines(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function formatDocumentation(text: string): string {
  return `<xs:annotation><xs:documentation>${escapeXml(text)}</xs:documentation></xs:annotation>`;
}

function formatChildren([minCount, maxCount]: ChildCountRange): string {
  if (maxCount === 0) return '<xs:sequence/>';
  return `<xs:group ref="node" minOccurs="${minCount}" maxOccurs="${maxCount === Infinity ? 'unbounded' : maxCount}"/>`;
}

/** The type is mixed, so that an element without children may contain white space. */
function formatElement(name: string, description: string, content: readonly string[]): string[] {
  const type = ['<xs:complexType mixed="true">', ...indentLines(content), '</xs:complexType>'];
  return [`<xs:element name="${name}">`, ...indentLines([formatDocumentation(description), ...type]), '</xs:element>'];
}

function formatPort([name, { direction, type, description, defaultText, isRequired }]: [string, PortInfo]): string {
  const documentation = `${direction}, ${type}. ${description}${defaultText ? ` Default: ${defaultText}` : ''}`;
  const use = isRequired ? ' use="required"' : '';
  return `<xs:attribute name="${name}"${use}>${formatDocumentation(documentation)}</xs:attribute>`;
}

function formatNodeElement(type: NodeType): string[] {
  const ports = Object.entries(type.ports).filter(([name]) => isPortName(name) && XML_NAME_PATTERN.test(name));
  return formatElement(type.id, type.description, [
    formatChildren(getChildCountRange(type)),
    ...ports.map(formatPort),
    '<xs:attribute name="ID"/>',
    '<xs:attributeGroup ref="common"/>',
  ]);
}

const ROOT_ELEMENT = formatElement('root', 'A file of behaviour trees.', [
  '<xs:choice minOccurs="0" maxOccurs="unbounded">',
  ...indentLines([
    ...formatElement('BehaviorTree', 'A tree, with one root node.', [formatChildren([1, 1]), ANY_ATTRIBUTE]),
    ...formatElement('include', 'Makes the trees of another file available.', [
      '<xs:attribute name="path" use="required"/>',
      '<xs:attribute name="ros_pkg"/>',
    ]),
    ...formatElement('TreeNodesModel', 'The ports of subtrees and of custom nodes.', [
      '<xs:sequence><xs:any processContents="skip" minOccurs="0" maxOccurs="unbounded"/></xs:sequence>',
    ]),
  ]),
  '</xs:choice>',
  '<xs:attribute name="BTCPP_format" fixed="4"/>',
  '<xs:attribute name="main_tree_to_execute"/>',
  '<xs:attribute name="project_name"/>',
]);

/** Returns an XML Schema of format 4 files, with the IDs, ports and child counts of `types`. */
export function formatXsd(types: readonly NodeType[]): string {
  const taggedTypes = types.filter(({ id }) => XML_NAME_PATTERN.test(id) && !GENERIC_TAGS.has(id) && id !== 'root');
  const tags = [...GENERIC_TAGS.keys(), ...taggedTypes.map(({ id }) => id)];
  const commonAttributes = ['name', ...NODE_ATTRIBUTES, ...EDITOR_ATTRIBUTES];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">',
    ...indentLines([
      ...ROOT_ELEMENT,
      '<xs:attributeGroup name="common">',
      ...indentLines(commonAttributes.map((name) => `<xs:attribute name="${name}"/>`)),
      '</xs:attributeGroup>',
      '<xs:group name="node"><xs:choice>',
      ...indentLines(tags.map((tag) => `<xs:element ref="${tag}"/>`)),
      '</xs:choice></xs:group>',
      ...[...GENERIC_TAGS].flatMap(([tag, range]) =>
        formatElement(tag, `The ${tag} with this ID.`, [
          formatChildren(range),
          REQUIRED_ID,
          '<xs:attributeGroup ref="common"/>',
          ANY_ATTRIBUTE,
        ]),
      ),
      ...taggedTypes.flatMap(formatNodeElement),
    ]),
    '</xs:schema>',
  ].join('\n');
}
