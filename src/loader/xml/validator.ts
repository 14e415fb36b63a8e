import { createRequire } from 'node:module';
import type * as FastXmlValidator from 'fast-xml-validator';
import type { SourceFile } from '../source-file.ts';
import { replaceWithSpaces, type NormalizedXml } from './normalizer.ts';
import { XmlSyntaxError } from './syntax-error.ts';

const NAME = String.raw`[A-Za-z_][\w.:-]*`;
const SPACE = String.raw`[ \t\n]`;
/** The limit bounds the quadratic search for a repeated attribute. */
const ATTRIBUTE_COUNT_RANGE = '{0,32}';
const UNIQUE_ATTRIBUTE = `${SPACE}+(${NAME})="[^"]*"(?!(?:${SPACE}+${NAME}="[^"]*")${ATTRIBUTE_COUNT_RANGE}?${SPACE}+\\2=)`;
const SIMPLE_START_TAG_PATTERN = new RegExp(`^<(${NAME})(?:${UNIQUE_ATTRIBUTE})${ATTRIBUTE_COUNT_RANGE}${SPACE}*/?>$`);

/** An XML name character that replaces `:` during validation, because `my::Node` is not a valid qualified name. */
const COLON_SUBSTITUTE = '\u02d0';

/**
 * Rewrites what the loader accepts in a tag, but a strict validator rejects: `&` and control characters in a value, no
 * space after a value, and any colon in a name.
 */
function toStrictXml(text: string): string {
  return text
    .replace(/("[^"]*"|'[^']*')([^\s/>"'])?/g, (_, value: string, nextCharacter?: string) => {
      const strictValue = value.replace(/&|[^\P{Cc}\n]/gu, ' ');
      return nextCharacter ? `${strictValue} ${nextCharacter}` : strictValue;
    })
    .replaceAll(':', COLON_SUBSTITUTE);
}

/**
 * Returns true if `tags` are balanced, and have only ASCII names and unique attributes of the form `name="value"`. Such
 * tags are well-formed. Most files pass this test, which is several times faster than the validator.
 */
export function areTagsSimple(tags: readonly string[]): boolean {
  const expectedEndTags: string[] = [];
  for (const tag of tags) {
    if (tag.startsWith('</')) {
      if (tag !== expectedEndTags.pop()) return false;
      continue;
    }
    const match = SIMPLE_START_TAG_PATTERN.exec(tag);
    if (!match) return false;
    if (!tag.endsWith('/>')) expectedEndTags.push(`</${match[1]}>`);
  }
  return expectedEndTags.length === 0;
}

/** Joins the tags with white space, so that each has the line and column that it has in `source`. */
function joinAtSourceOffsets({ tags, tagOffsets }: NormalizedXml, source: SourceFile): string {
  let text = '';
  tags.forEach((tag, index) => (text += replaceWithSpaces(source.text.slice(text.length, tagOffsets[index])) + tag));
  return text;
}

/**
 * Throws an XmlSyntaxError unless `xml`, the normalized form of `source`, is well-formed. fast-xml-parser does not check
 * that: it silently accepts mismatched tags, and drops malformed attributes.
 */
export function validateXml(xml: NormalizedXml, source: SourceFile): void {
  // The CommonJS build is one bundled file, and loads several times faster than the ES modules.
  const { SyntaxValidator } = createRequire(import.meta.url)('fast-xml-validator') as typeof FastXmlValidator;
  try {
    SyntaxValidator.validate(toStrictXml(joinAtSourceOffsets(xml, source)));
  } catch (error) {
    const { line, col: column, message: rawMessage } = error as FastXmlValidator.ValidationError;
    const message = rawMessage
      .replaceAll(COLON_SUBSTITUTE, ':')
      .replace(
        /^Attribute '(.+)' is without value\.$/,
        'the attribute "$1" has no value in straight quotes. Write $1="…".',
      );
    // For several unclosed elements, the validator reports a JSON list of their tags at line 1.
    const innermostTag = /^Invalid '\[.*"([^"]+)"\]' found/.exec(message)?.[1];
    if (innermostTag)
      throw new XmlSyntaxError(source.text.trimEnd().length, `Malformed XML: the file ends inside <${innermostTag}>.`);
    throw new XmlSyntaxError(source.getLocationByLine(line, column).offset, `Malformed XML: ${message}`);
  }
}
