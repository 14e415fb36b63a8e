import { createFormat4Xml, createTestTree, createTreeXml } from '../support/trees.ts';

test('a bare = on a subtree call is a literal', () => {
  const { tick, tree } = createTestTree(
    createFormat4Xml(
      createTreeXml('A', '<SubTree ID="B" sign="="/>'),
      createTreeXml('B', '<Script code="@result := sign"/>'),
    ),
  );
  tick();
  expect(tree.board.get('result')).toBe('=');
});

test('tree IDs and keys need not be identifiers', () => {
  const xml = createFormat4Xml(
    createTreeXml(
      'Open the door',
      '<Sequence><SetBlackboard output_key="door/id-1" value="7"/><SubTree ID="Pull it" which="{door/id-1}" out="{=}"/></Sequence>',
    ),
    createTreeXml('Pull it', '<SetBlackboard output_key="out" value="{which}"/>'),
  );
  const { tick, tree } = createTestTree(xml);
  tick();
  expect(tree.board.get('out')).toBe('7');
});

test("a model's defaults apply to a call that omits those ports, and to the main tree", () => {
  const createModelXml = (id, ports) =>
    `<SubTree ID="${id}">${Object.entries(ports)
      .map(([name, value]) => `<input_port name="${name}" default="${value}"/>`)
      .join('')}</SubTree>`;
  const xml = createFormat4Xml(
    createTreeXml('Main', '<SubTree ID="Sub" b="5"/>'),
    createTreeXml('Sub', '<Script code="@sum := a + b + c"/>'),
    `<TreeNodesModel>${createModelXml('Sub', { a: 1, b: 2, c: '{base}', stale: '' })}${createModelXml('Main', { base: 100, big: '9007199254740993' })}</TreeNodesModel>`,
  );
  const { tick, tree } = createTestTree(xml);
  tick();
  expect(tree.board.getValues()).toEqual({ base: 100, big: 9007199254740993n, sum: 106 });
});

test.each([
  ['7', 7],
  ['-1.5', -1.5],
  ['-1.5e+2', '-1.5e+2'],
  ['-9007199254740993', -9007199254740993n],
  ['+1', '+1'],
  ['0x10', '0x10'],
  [' 1', ' 1'],
  ['inf', 'inf'],
])('the subtree literal %j has the value %p', (literal, expected) => {
  const { tick, tree } = createTestTree(
    createFormat4Xml(
      createTreeXml('A', `<SubTree ID="B" input="${literal}"/>`),
      createTreeXml('B', '<Script code="@result := input"/>'),
    ),
  );
  tick();
  expect(tree.board.get('result')).toBe(expected);
});
