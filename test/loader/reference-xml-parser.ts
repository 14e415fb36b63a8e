const NAME = String.raw`[A-Za-z_][\w.-]*`;
const VALUE = String.raw`"[^"\0]*"|'[^'\0]*'`;
const TOKEN_PATTERN = new RegExp(
  String.raw`[ \t\n]+|<!--[^\0]*?-->|<\?[^\0]*?\?>|</(?<closingTag>${NAME})\s*>|` +
    String.raw`<(?<tag>${NAME})(?<attributeText>(?:\s+${NAME}\s*=\s*(?:${VALUE}))*)\s*(?<slash>/?)>`,
  'gy',
);
const ATTRIBUTE_PATTERN = new RegExp(String.raw`(${NAME})\s*=\s*(${VALUE})`, 'g');
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&quot;': '"', '&apos;': "'" };

function decodeValue(quotedValue) {
  return quotedValue.slice(1, -1).replace(/&(lt|gt|amp|quot|apos);/g, (entity) => ENTITIES[entity]);
}

/**
 * A test oracle that shares no code with the loader. Returns the top-level element as `{tag, attributes, children}`, or
 * undefined unless `xml` is in a subset of XML with no text content, DOCTYPE, CDATA or character references.
 */
export function parseReferenceXml(xml) {
  const matches = [...xml.matchAll(TOKEN_PATTERN)];
  if (matches.map(([text]) => text).join('') !== xml || /&#\w+;/.test(xml)) return undefined;
  const document = { tag: '', children: [] };
  const openElements = [document];
  for (const { groups } of matches) {
    if (groups.closingTag && openElements.pop().tag !== groups.closingTag) return undefined;
    if (!groups.tag) continue;
    const entries = [...groups.attributeText.matchAll(ATTRIBUTE_PATTERN)];
    const attributes = new Map(entries.map(([, name, value]) => [name, decodeValue(value)]));
    if (attributes.size < entries.length) return undefined;
    const element = { tag: groups.tag, attributes, children: [] };
    openElements.at(-1).children.push(element);
    if (!groups.slash) openElements.push(element);
  }
  return openElements.length === 1 && document.children.length === 1 ? document.children[0] : undefined;
}
