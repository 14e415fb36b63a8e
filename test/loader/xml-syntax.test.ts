import { createTestTree, getLoadErrors } from '../support/trees.ts';

describe('a file with non-canonical syntax', () => {
  const canonicalXml = `<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="room := 'Küche 厨房'; ok := 1 &lt; 2 &amp;&amp; true"/>
      <RunOnce then_skip="true"><Action ID="A"/></RunOnce>
    </Sequence>
  </BehaviorTree>
</root>`;
  const runTree = (xml) => {
    const { runTicks, tree } = createTestTree(xml, { A: 'SUCCESS' });
    return [runTicks(2), tree.board.getValues()];
  };

  test.each([
    ['CRLF', (xml) => xml.replaceAll('\n', '\r\n')],
    ['a BOM, and blank lines before the declaration', (xml) => `\uFEFF\n\n<?xml version="1.0"?>\n${xml}`],
    ['a comment before the declaration, with dashes', (xml) => `<!-- a -- b <c> -->\n<?xml version="1.0"?>${xml}`],
    ['a plain DOCTYPE', (xml) => `<!DOCTYPE root>\n${xml}`],
    ['spaces around =', (xml) => xml.replace(/(\w)="/g, '$1 =\n\t"')],
    ['single quotes', (xml) => xml.replaceAll("'", '&apos;').replaceAll('"', "'")],
    ['bare < and &&', (xml) => xml.replace('&lt;', '<').replaceAll('&amp;', '&')],
    ['numeric entities', (xml) => xml.replace('ü', '&#xFC;').replace('; ok', ';&#10;ok')],
    ['True', (xml) => xml.replaceAll('true', 'True')],
    ['spaces around IDs', (xml) => xml.replace('execute="Main"', 'execute=" Main "').replace('ID="A"', 'ID="A "')],
    [
      'explicit kind tags',
      (xml) =>
        xml
          .replace('<Sequence>', '<Control ID="Sequence">')
          .replace('</Sequence>', '</Control>')
          .replace('<RunOnce', '<Decorator ID="RunOnce"')
          .replace('</RunOnce', '</Decorator'),
    ],
    ['empty ports and scripts', (xml) => xml.replace('then_skip="true"', 'then_skip="" _skipIf=""')],
    [
      "an editor's attributes and repeated names",
      (xml) => xml.replace(/<(Sequence|Script)/g, '<$1 name="x" _description="a &amp; b" _collapsed="true"'),
    ],
    [
      'an outdated model and unknown elements',
      (xml) =>
        xml.replace(
          '</root>',
          '<Meta/><TreeNodesModel><Action ID="Gone"><input_port name="p" type="std::vector&lt;int&gt;">R & D</input_port></Action></TreeNodesModel></root>',
        ),
    ],
    ['no space between attributes', (xml) => xml.replace('" main', '"main')],
    ['a space before a name', (xml) => xml.replace('<Action', '< Action')],
    ['attributes on a closing tag', (xml) => xml.replace('</BehaviorTree>', '</BehaviorTree ID="Main">')],
    ['comments with too few dashes', (xml) => xml.replace('<RunOnce', '<! one > <!- two -> <RunOnce')],
    ['text content that contains quotes', (xml) => `title ${xml.replace('<RunOnce', `it's a="b <RunOnce`)}`],
    ['markup in a description', (xml) => xml.replace('<RunOnce', '<RunOnce _description="<!-- <? <!ENTITY />"')],
    ['a control character in a value', (xml) => xml.replace('<RunOnce', '<RunOnce _description="\x1b"')],
    ['an empty namespace declaration', (xml) => xml.replace('<root', '<root xmlns:editor=""')],
    ['a second closing root', (xml) => `${xml}\n</root>`],
    ['statements separated by a line break', (xml) => xml.replace('; ok', '\n ok')],
    ['a tree with no ID', (xml) => xml.replace(' main_tree_to_execute="Main"', '').replace(' ID="Main"', '')],
    ['no root', (xml) => xml.replace(/<\/?root[^>]*>/g, '')],
  ])('runs like the canonical file with %s', (_, transformXml) => {
    expect(runTree(transformXml(canonicalXml))).toEqual([
      ['SUCCESS: tick A', 'SUCCESS'],
      { room: 'Küche 厨房', ok: 1 },
    ]);
  });

  test('has the same error locations with CRLF and a BOM', () => {
    const invalidXml = canonicalXml.replace('<Action ID="A"/>', '<Sleep msec="x"/>');
    expect(getLoadErrors(`\uFEFF${invalidXml.replaceAll('\n', '\r\n')}`)).toEqual([
      expect.stringMatching(/^tree.xml:5:40 /),
    ]);
  });
});

test('comment delimiters inside an attribute are part of its value', () => {
  const { tick, tree } = createTestTree('<SetBlackboard output_key="page" value="a <!-- b --> c"/>');
  tick();
  expect(tree.board.get('page')).toBe('a <!-- b --> c');
});
