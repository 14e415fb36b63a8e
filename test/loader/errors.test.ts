import { createFormat4Xml, createTestTree, createTreeXml, getLoadErrors } from '../support/trees.ts';

describe('load errors', () => {
  test('are all reported at once, each with its location, cause and a suggestion', () => {
    const xml = `<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Parallel sucess_count="1"><Slep msec="1"/></Parallel>
      <Inverter><AlwaysSuccess/><AlwaysSuccess/></Inverter>
      <Parallel success_count="3"><Sleep/><Sleep
          msec="soon"/></Parallel>
      <Retry num_attempts=""><Action/></Retry>
      <Dock/>
      <SubTree ID="Dok"/>
      <Frobnicate/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Dock"><AlwaysSuccess/></BehaviorTree>
</root>`;
    expect(getLoadErrors(xml.replace('<root', '<root main_tree_to_execute="Main"'))).toEqual([
      'tree.xml:4:17 Parallel has no port "sucess_count". Did you mean "success_count"?',
      'tree.xml:4:34 Unknown node "Slep". Did you mean "Sleep"? Define it in a file named exactly leaves.yaml beside the tree, or in a plug-in (docs/leaves.md).',
      'tree.xml:5:7 Inverter takes exactly 1 child, but has 2. Wrap them in a Sequence.',
      'tree.xml:6:17 Parallel: success_count="3" is impossible with 2 children. Use 1 to 2, or -1 for all.',
      'tree.xml:6:35 Sleep needs the port "msec". The duration in milliseconds.',
      'tree.xml:7:11 Sleep, port "msec": expected milliseconds, 0 or more, found "soon"',
      'tree.xml:8:14 Retry needs a value for the port "num_attempts". The total number of attempts; -1 has no limit.',
      'tree.xml:8:30 <Action> needs an ID, such as <Action ID="MyNode"/>.',
      'tree.xml:9:7 Unknown node "Dock". To call that tree, write <SubTree ID="Dock"/>.',
      'tree.xml:10:16 There is no tree "Dok". Did you mean "Dock"?',
      'tree.xml:11:7 Unknown node "Frobnicate". Define it in a file named exactly leaves.yaml beside the tree, or in a plug-in (docs/leaves.md).',
    ]);
  });

  test.each([
    ['', '1:1 The file contains no XML'],
    ['<Sequence>\n<Inverter>\n</Sequence>', '3:1 Malformed XML: Expected closing tag'],
    ['<Sequence>\n<Fallback>\n<AlwaysSuccess/>', '3:17 Malformed XML: the file ends inside <Fallback>.'],
    ['<Sequence>\n<AlwaysSuccess/>', "1:1 Malformed XML: Unclosed tag 'Sequence'."],
    ['<Sleep\n  msec=5/>', '2:3 Malformed XML: the attribute "msec" has no value in straight quotes. Write msec="…".'],
    ['<Sleep msec=“5”/>', '1:8 Malformed XML: the attribute "msec" has no value in straight quotes.'],
    ['<Sleep msec="1" msec="2"/>', "1:17 Malformed XML: Attribute 'msec' is repeated."],
    ['<Sleep &msec="1"/>', "1:8 Malformed XML: Attribute '&msec' is an invalid name."],
    ['<my::Node/>', '1:1 Unknown node "my::Node".'],
    ['<my::Node></my:Node>', "1:11 Malformed XML: Expected closing tag 'my::Node'"],
    ['<AlwaysSuccess/>\n<AlwaysSuccess/>', '2:1 A file needs exactly one top-level element'],
    ['<Sequence>\n<!-- note <AlwaysSuccess/></Sequence>', '2:1 Malformed XML: "<!--" has no closing "-->".'],
    ['<!DOCTYPE a [<!ENTITY b "c">]><AlwaysSuccess/>', '1:14 DOCTYPE entities are not supported'],
    ['<\0A\0/\0>\0', 'Save it as UTF-8'],
    ['<AlwaysSuccess name="K\uFFFDche"/>', '1:16 The value of "name" is not valid UTF-8'],
    ['<constructor/>', 'Malformed XML'],
    ['<Sleep msec="1" constructor="x"/>', 'Sleep has no port "constructor". Its ports: msec.'],
    [
      '<root BTCPP_format="5"><BehaviorTree><AlwaysSuccess/></BehaviorTree></root>',
      '1:7 Expected BTCPP_format="3" or "4"',
    ],
    ['<root><BehaviourTree><AlwaysSuccess/></BehaviourTree></root>', 'Did you mean "BehaviorTree"?'],
    [createFormat4Xml('<BehaviorTree><AlwaysSuccess/></BehaviorTree>'.repeat(2)), 'several trees needs an ID on each'],
    [
      '<Sequence>\n<Sleep msec="1"\n<AlwaysSuccess/></Sequence>',
      '2:1 Malformed XML: the tag <Sleep has no closing ">".',
    ],
    [
      '<Sequence>\n<Sleep msec="1/>\n<Sleep msec="2"/></Sequence>',
      '2:1 Malformed XML: the tag <Sleep has no closing ">". Is a closing quote',
    ],
    ['<AlwaysSuccess/>\n-', '2:1 Malformed XML: unexpected text after the last tag.'],
    ['<Sleep name="a"msec="x"/>', '1:16 Sleep, port "msec"'],
    [
      createFormat4Xml(createTreeXml('A', '<AlwaysSuccess/>'), createTreeXml('B', '<AlwaysFailure/>')),
      'no main tree: A, B. Select one by its ID (--tree)',
    ],
    [
      `<root main_tree_to_execute="Mian">${createTreeXml('Main', '<AlwaysSuccess/>')}</root>`,
      '1:7 There is no tree "Mian" here. Did you mean "Main"?',
    ],
    [
      createFormat4Xml('<include path="other.xml"/>', createTreeXml('A', '<AlwaysSuccess/>')),
      'given as text cannot include files',
    ],
    [
      createFormat4Xml(
        createTreeXml('A', '<SubTree ID="B" _autoremap="maybe"/>'),
        createTreeXml('B', '<AlwaysSuccess/>'),
      ),
      '_autoremap: expected true or false',
    ],
    ['<Parallel success_count="0"><AlwaysSuccess/></Parallel>', 'success_count="0" is impossible'],
    ['<WasEntryUpdated entry=""/>', 'needs a value for the port "entry"'],
    ['<Wait seconds="3"/>', 'Is it a custom node? Define it in a file named exactly leaves.yaml'],
  ])('for %j include %j', (xml, message) => {
    expect(getLoadErrors(xml)).toContainEqual(expect.stringContaining(message));
  });

  test('name the trees of a subtree cycle', () => {
    const xml = createFormat4Xml(
      createTreeXml('A', '<SubTree ID="B"/>'),
      createTreeXml('B', '<SubTree ID="C"/>'),
      createTreeXml('C', '<SubTree ID="B"/>'),
    );
    expect(getLoadErrors(xml)).toEqual([expect.stringContaining('in a cycle: B -> C -> B.')]);
  });

  test('are truncated to the first 200 in the message', () => {
    expect(() => createTestTree(`<Sequence>${'<Nope/>'.repeat(250)}</Sequence>`)).toThrow(/\nand 50 more errors$/);
  });
});
