import { createRequire } from 'node:module';
import type * as FastXmlParser from 'fast-xml-parser';
import { getErrorMessage } from '../../util/errors.ts';
import { appendItem, NO_ITEMS } from '../../util/lists.ts';
import type { DiagnosticCollector } from '../diagnostics.ts';
import { MAX_DEPTH, MAX_FILE_BYTES } from '../limits.ts';
import type { SourceFile, SourceLocation } from '../source-file.ts';
import { normalizeXml, type NormalizedXml } from './normalizer.ts';
import { XmlSyntaxError } from './syntax-error.ts';
import { areTagsSimple, validateXml } from './validator.ts';

// The CommonJS build is one bundled file, and loads several times faster than the ES modules.
const { XMLParser } = createRequire(import.meta.url)('fast-xml-parser') as typeof FastXmlParser;

export interface XmlElement {
  readonly tag: string;
  readonly attributes: ReadonlyMap<string, string>;
  readonly children: readonly XmlElement[];
  readonly location: SourceLocation;
}

interface MutableElement extends XmlElement {
  children: readonly XmlElement[];
}

/** Prevents an attribute such as `constructor` from colliding with a property of Object.prototype. */
const ATTRIBUTE_PREFIX = '@';
const NO_ATTRIBUTES: ReadonlyMap<string, string> = new Map();
const ENTITIES = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" }));

/** An `&` that does not start a known entity is preserved, because scripts contain unescaped `&&`. */
function decodeEntities(value: string): string {
  if (!value.includes('&')) return value;
  return value.replace(
    /&(?:#x([\da-f]{1,6})|#(\d{1,7})|([a-z]{2,4}));/gi,
    (match, hexadecimal?: string, decimal?: string, name?: string) => {
      if (name) return ENTITIES.get(name) ?? match;
      const codePoint = hexadecimal ? parseInt(hexadecimal, 16) : Number(decimal);
      return codePoint > 0 && codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : match;
    },
  );
}

function toAttributes(rawAttributes: Readonly<Record<string, string>> | undefined): ReadonlyMap<string, string> {
  const names = Object.keys(rawAttributes ?? {});
  if (names.length === 0) return NO_ATTRIBUTES;
  const attributes = new Map<string, string>();
  for (const name of names)
    attributes.set(name.slice(ATTRIBUTE_PREFIX.length), decodeEntities(rawAttributes?.[name] as string));
  return attributes;
}

/** Returns the top-level elements of `xml`, which must be well-formed. */
function parseElements({ tags, tagOffsets }: NormalizedXml, source: SourceFile): XmlElement[] {
  const elementOffsets = tagOffsets.filter((_, index) => !/^<[/!]/.test(tags[index] as string)).values();
  const topLevelElements: XmlElement[] = [];
  /** The latest element at each depth. */
  const openElements: MutableElement[] = [];
  // The parser calls this for each element in document order. It returns false, so the parser builds no second tree.
  const addElement = (
    tag: string,
    path: FastXmlParser.MatcherView | string,
    rawAttributes: Record<string, string>,
  ): false => {
    const location = source.getLocation(elementOffsets.next().value ?? 0);
    const element = { tag, attributes: toAttributes(rawAttributes), children: NO_ITEMS, location };
    // The path ends with the element itself, except for the malformed `< ?name?>`.
    const depth = (path as FastXmlParser.MatcherView).getDepth() + (tag.startsWith('?') ? 1 : 0);
    const parent = depth > 1 ? openElements[depth - 2] : undefined;
    openElements[depth - 1] = element;
    if (parent) parent.children = appendItem(parent.children, element);
    else topLevelElements.push(element);
    return false;
  };
  new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: ATTRIBUTE_PREFIX,
    processEntities: false,
    trimValues: false,
    jPath: false,
    maxNestedTags: MAX_DEPTH + 3,
    updateTag: addElement,
  }).parse(tags.join(''));
  return topLevelElements;
}

function parseDocumentElement(source: SourceFile, diagnostics: DiagnosticCollector): XmlElement {
  if (Buffer.byteLength(source.text) > MAX_FILE_BYTES)
    throw new XmlSyntaxError(0, `The file is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  if (source.text.includes('\0'))
    throw new XmlSyntaxError(0, 'The file contains NUL characters, so it may be UTF-16. Save it as UTF-8.');
  const xml = normalizeXml(source.text);
  if (!areTagsSimple(xml.tags)) validateXml(xml, source);
  const [element, secondElement] = parseElements(xml, source);
  if (!element || secondElement) {
    const message = 'A file needs exactly one top-level element, such as <root>.';
    throw new XmlSyntaxError(secondElement?.location.offset ?? 0, message);
  }
  for (const [offset, message] of xml.warnings)
    diagnostics.reportWarning(source.getLocation(offset), 'ignored-text', message);
  return element;
}

/** Returns the top-level element of `source`, or reports an error and returns undefined. */
export function parseXml(source: SourceFile, diagnostics: DiagnosticCollector): XmlElement | undefined {
  try {
    return parseDocumentElement(source, diagnostics);
  } catch (error) {
    if (error instanceof XmlSyntaxError) diagnostics.reportError(source.getLocation(error.offset), error.message);
    else diagnostics.reportError(source.getLocation(0), `Malformed XML: ${getErrorMessage(error)}`);
    return undefined;
  }
}

/** Returns the location of `attribute`, or that of the element if it has no such attribute. */
export function getAttributeLocation({ location }: XmlElement, attribute: string | undefined): SourceLocation {
  if (attribute === undefined) return location;
  const { source } = location;
  const attributePattern = /(<\s*[^\s/>]+\s+|\s*)([^\s=<>/]+)\s*=\s*(?:"[^"]*"|'[^']*')/y;
  attributePattern.lastIndex = location.offset;
  for (let match = attributePattern.exec(source.text); match; match = attributePattern.exec(source.text)) {
    if (match[2] === attribute) return source.getLocation(match.index + (match[1]?.length ?? 0));
  }
  return location;
}
