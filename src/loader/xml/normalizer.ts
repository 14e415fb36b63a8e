import { MAX_DEPTH, MAX_ELEMENT_COUNT } from '../limits.ts';
import { XmlSyntaxError } from './syntax-error.ts';

export interface NormalizedXml {
  /** The start, end and empty-element tags. Each has the length and the line breaks of its source text. */
  readonly tags: readonly string[];
  /** The offset of each of `tags` in the source. */
  readonly tagOffsets: readonly number[];
  /** Warnings about ignored text that was probably intended as markup, by offset. */
  readonly warnings: ReadonlyMap<number, string>;
}

/** The delimiters of comments, CDATA sections and declarations, which are accepted at any position. */
const NON_ELEMENT_DELIMITERS = [
  ['<!--', '-->'],
  ['<![CDATA[', ']]>'],
  ['<?', '?>'],
  ['<!', '>'],
] as const;
/** `<root>` and `<BehaviorTree>` enclose the nodes. */
const MAX_ELEMENT_DEPTH = MAX_DEPTH + 2;

export function replaceWithSpaces(text: string): string {
  return text.replace(/[^\n]/g, ' ');
}

/** Returns the end of the comment, CDATA section or declaration at `startOffset`, or undefined if there is none. */
function findNonElementEnd(text: string, startOffset: number): number | undefined {
  if (text[startOffset + 1] !== '!' && text[startOffset + 1] !== '?') return undefined;
  const delimiters = NON_ELEMENT_DELIMITERS.find(([opening]) => text.startsWith(opening, startOffset));
  if (!delimiters) return undefined;
  const [opening, closing] = delimiters;
  const closingOffset = text.indexOf(closing, startOffset + opening.length);
  if (closingOffset < 0)
    throw new XmlSyntaxError(startOffset, `Malformed XML: "${opening}" has no closing "${closing}".`);
  const entityIndex = opening === '<!' ? text.slice(startOffset, closingOffset).indexOf('<!ENTITY') : -1;
  if (entityIndex >= 0) {
    const message = 'DOCTYPE entities are not supported. Inline the text, or use a SubTree.';
    throw new XmlSyntaxError(startOffset + entityIndex, message);
  }
  return closingOffset + closing.length;
}

/** Returns the end of the tag at `startOffset`. A quoted value may contain `<` and `>`. */
function findTagEnd(text: string, startOffset: number): number {
  let offset = startOffset + 1;
  for (; offset < text.length && text[offset] !== '<'; offset++) {
    const character = text[offset];
    if (character === '>') return offset + 1;
    if (character !== '"' && character !== "'") continue;
    offset = text.indexOf(character, offset + 1);
    if (offset < 0) break;
  }
  const tagStart = /^<\/?[^\s<>"'/]{0,80}/.exec(text.slice(startOffset, startOffset + 100))?.[0];
  const hasUnclosedQuote = offset < 0 || text.slice(startOffset, offset).includes('>');
  const hint = hasUnclosedQuote ? ' Is a closing quote missing?' : '';
  throw new XmlSyntaxError(startOffset, `Malformed XML: the tag ${tagStart} has no closing ">".${hint}`);
}

/** Rewrites `< A>` as `<A >`, and `</A b="c">` as `</A      >`. */
function normalizeTag(tag: string): string {
  if (!/^<(\s|\/\S+\s)/.test(tag)) return tag;
  return tag
    .replace(/^<(\s+)(\/?[^\s/>]+)/, '<$2$1')
    .replace(/^(<\/[^\s>]+)(\s[^]*)>$/, (_, name: string, content: string) => `${name}${replaceWithSpaces(content)}>`);
}

/**
 * Extracts the tags of `text` without the non-standard syntax that BehaviorTree.CPP's XML parser accepts, and enforces
 * the limits on depth and element count before any recursive code runs. Throws an XmlSyntaxError.
 */
export function normalizeXml(text: string): NormalizedXml {
  const warnings = new Map<number, string>();
  const tags: string[] = [];
  const tagOffsets: number[] = [];
  let [offset, depth, elementCount, hasRootElement] = [0, 0, 0, false];

  for (let startOffset = text.indexOf('<'); startOffset >= 0; startOffset = text.indexOf('<', offset)) {
    const tagEndIndex = text.slice(offset, startOffset).indexOf('/>');
    if (tagEndIndex >= 0)
      warnings.set(offset + tagEndIndex, 'The text before "/>" is ignored. If it is a node, its "<" is missing.');
    const nonElementEnd = findNonElementEnd(text, startOffset);
    if (nonElementEnd !== undefined) {
      offset = nonElementEnd;
      continue;
    }
    if (hasRootElement && depth === 0) {
      warnings.set(startOffset, 'The rest of the file is ignored, because it is after </root>.');
      return { tags, tagOffsets, warnings };
    }
    offset = findTagEnd(text, startOffset);
    const tag = normalizeTag(text.slice(startOffset, offset));
    tags.push(tag);
    tagOffsets.push(startOffset);
    if (tag.startsWith('</')) {
      depth--;
      continue;
    }
    if (elementCount === 0) hasRootElement = /^<root[\s/>]/.test(tag);
    if (depth >= MAX_ELEMENT_DEPTH)
      throw new XmlSyntaxError(startOffset, `The tree is nested deeper than the limit of ${MAX_DEPTH}.`);
    if (++elementCount > MAX_ELEMENT_COUNT)
      throw new XmlSyntaxError(startOffset, `The file exceeds the limit of ${MAX_ELEMENT_COUNT} elements.`);
    if (!tag.endsWith('/>')) depth++;
  }

  if (elementCount === 0)
    throw new XmlSyntaxError(0, 'The file contains no XML element. Expected a <root> with a <BehaviorTree>.');
  const trailingIndex = depth === 0 ? text.slice(offset).search(/\S/) : -1;
  if (trailingIndex >= 0)
    throw new XmlSyntaxError(offset + trailingIndex, 'Malformed XML: unexpected text after the last tag.');
  return { tags, tagOffsets, warnings };
}
