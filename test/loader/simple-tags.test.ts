import * as fc from 'fast-check';
import { SourceFile } from '../../src/loader/source-file.ts';
import { normalizeXml } from '../../src/loader/xml/normalizer.ts';
import { areTagsSimple, validateXml } from '../../src/loader/xml/validator.ts';

const nameArbitrary = fc.constantFrom('a', 'ab', 'b', 'my::Node', 'xmlns:a', '_a.b-1', '1a', '-', 'ü');
const valueArbitrary = fc.oneof(
  fc.constantFrom('', ' a=', '<b/>', "'", '&&', '&#0;', '\x01', '\t\n', '\uffff', '\ud800'),
  fc.string({ unit: 'binary', maxLength: 3 }).map((text) => text.replaceAll('"', '')),
);
const attributeArbitrary = fc
  .tuple(fc.constantFrom(' ', ' ', ' ', '\n\t', ''), nameArbitrary, valueArbitrary)
  .map(([space, name, value]) => `${space}${name}="${value}"`);
const { element: elementArbitrary } = fc.letrec((getArbitrary) => ({
  element: fc
    .tuple(
      nameArbitrary,
      fc.array(attributeArbitrary, { maxLength: 3 }),
      fc.option(fc.array(getArbitrary('element'), { maxLength: 2 }), { freq: 2, maxDepth: 2 }),
      fc.constantFrom('>', '>', '>', '>', 'b>', '/>'),
    )
    .map(([name, attributes, children, endTagSuffix]) => {
      const content = children ? `>${children.join('')}</${name}${endTagSuffix}` : '/>';
      return `<${name}${attributes.join('')}${content}`;
    }),
}));

test('the validator accepts every file whose tags are simple', async () => {
  let simpleCount = 0;
  const property = fc.property(elementArbitrary, (text) => {
    const source = new SourceFile('tree.xml', text);
    const xml = normalizeXml(source.text);
    if (!areTagsSimple(xml.tags)) return;
    simpleCount++;
    validateXml(xml, source);
  });
  await fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(simpleCount).toBeGreaterThan(300);
});

test.each([
  ['a repeated attribute', '<A a="1" b="2" a="3"/>'],
  [
    'a repeated attribute after 40 others',
    `<A a="1"${[...Array(40).keys()].map((index) => ` b${index}=""`).join('')} a="3"/>`,
  ],
  ['an attribute without a value', '<A a/>'],
  ['a mismatched end tag', '<A></B>'],
  ['an unclosed element', '<A><B/>'],
])('tags with %s are not simple', (_, text) => {
  expect(areTagsSimple(normalizeXml(text).tags)).toBe(false);
});
