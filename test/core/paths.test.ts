import { checkFiles, createFormat4Xml, createTestTree, createTreeXml, getLoadErrors } from '../support/trees.ts';

const VALUES = { order: { id: 7, pick: { x: 1 } }, orders: [{ id: 'A' }, { id: 'B' }], name: 'pick', index: 1 };

function runTree(xml, values = {}) {
  const { board, tick } = createTestTree(xml);
  for (const [key, value] of Object.entries({ ...VALUES, ...values })) board.set(key, value);
  tick();
  return board;
}

const readPort = (text, values = {}) =>
  runTree(`<SetBlackboard value="${text}" output_key="result"/>`, values).get('result');

test.each([
  ['{order.pick}', { x: 1 }],
  ['{@order.pick.x}', 1],
  ['{orders[0].id}', 'A'],
  ['{orders[-1].id}', 'B'],
  ['{orders[index].id}', 'B'],
  ['{order[name].x}', 1],
  ['{orders[order.pick.x].id}', 'B'],
  ['order $(var order.id) at $(var order.pick)', 'order 7 at {x: 1}'],
  ['@$(var index)', '@1'],
  ['order {index} ${index} $(date)', 'order {index} ${index} $(date)'],
])('value="%s" reads the expected value', (text, expected) => {
  expect(readPort(text)).toEqual(expected);
});

test('the longest key that is set takes precedence', () => {
  expect(readPort('{order.id}', { 'order.id': 8 })).toBe(8);
  expect(readPort('{order.pick.x}', { 'order.pick': { x: 2 } })).toBe(2);
});

test('a substituted value is not substituted again, and a script has no substitutions', () => {
  expect(readPort('a $(var name)', { name: '$(var index)' })).toBe('a $(var index)');
  expect(runTree(`<Script code="result := '$(var index)'"/>`).get('result')).toBe('$(var index)');
});

test.each([
  ['{order.pik.x}', 'cannot read {order.pik}: order has no field "pik". Did you mean "pick"? Its fields are: id, pick'],
  ['{order.constructor}', 'order has no field "constructor"'],
  ['{orders[2]}', 'orders is a list of length 2, with no item 2'],
  ['{orders.length}', 'with no item "length"'],
  ['{index.x}', 'expected a map or a list in index, found 1'],
  ['{orders[unset]}', 'the blackboard has no "unset"'],
  ['1$(var unset)', 'the blackboard has no "unset"'],
  ['x$(var index)', 'msec="x$(var index)": expected milliseconds, 0 or more, found "x1"'],
])('msec="%s" is an error that names the cause', (text, message) => {
  expect(() => runTree(`<Sleep msec="${text}"/>`)).toThrow(message);
});

test('a path follows changes to its container and its index', () => {
  const { board, tick } = createTestTree('<SetBlackboard value="{items[index]}" output_key="result"/>');
  const results = [{ items: ['a', 'b'], index: 0 }, { index: 1 }, { items: ['c', 'd'] }].map((values) => {
    for (const [key, value] of Object.entries(values)) board.set(key, value);
    tick();
    return board.get('result');
  });
  expect(results).toEqual(['a', 'b', 'd']);
});

test('a subtree port takes a path or a substitution, and a path starts at the remapped key', () => {
  const xml = createFormat4Xml(
    createTreeXml('Main', '<SubTree ID="Sub" order="{orders[1]}" label="#$(var index)" _autoremap="true"/>'),
    createTreeXml('Sub', '<SetBlackboard value="$(var label) $(var order.id)" output_key="result"/>'),
  );
  expect(runTree(xml).get('result')).toBe('#1 B');
});

test('an output writes a separate entry, and leaves the map unchanged', () => {
  const values = runTree('<LoopInt queue="3" value="{order.id}"><AlwaysSuccess/></LoopInt>').getValues();
  expect([values['order.id'], values.order]).toEqual([3, VALUES.order]);
});

test('a substitution in an output is a load error', () => {
  expect(getLoadErrors('<Loop queue="1" value="a$(var b)"><AlwaysSuccess/></Loop>')).toEqual([
    expect.stringContaining('an output has no substitutions'),
  ]);
});

describe('check', () => {
  const checkNode = (xml) => checkFiles({ 'tree.xml': `<Sequence><Script code="order := {id: 1}"/>${xml}</Sequence>` });
  const createPublishXml = (message) => `<RosPublish topic_name="t" type="std_msgs/msg/String" message="${message}"/>`;

  test('warns about braces in the text of a leaves entry', () => {
    const diagnostics = checkFiles({
      'tree.xml': '<Report _onStart="id := 1"/>',
      'leaves.yaml':
        "Report: {node: RosPublish, topic_name: t, type: std_msgs/msg/String, message: {data: 'a {id} b'}}",
    });
    expect(diagnostics).toEqual([expect.stringContaining('To insert the value, write $(var id)')]);
  });

  test.each([
    '<Sleep msec="{order.id}"/>',
    '<Inverter _allow="path-output"><SetBlackboard value="1" output_key="order.id"/></Inverter>',
    '<SetBlackboard value="1" output_key="a.b"/><Sleep msec="{a.b}"/>',
    createPublishXml("{data: '{order.id}'}"),
    createPublishXml('{data: {order[0]}}'),
    createPublishXml("{data: 'a {unknown} b'}"),
  ])('accepts %s', (xml) => {
    expect(checkNode(xml)).toEqual([]);
  });

  test.each([
    ['<RosPublish topic_name="a/{door}" type="std_msgs/msg/Empty"/>', 'write $(var key)'],
    ['<Sleep msec="{ordr.id}"/>', 'reads "ordr", which nothing writes. Did you mean "order"?'],
    ['<Sleep msec="{order[name]}"/>', 'reads "name", which nothing writes'],
    [createPublishXml('{data: a $(var name)}'), 'reads "name", which nothing writes'],
    [createPublishXml("{data: 'order {order.id} done'}"), 'To insert the value, write $(var order.id)'],
    ['<SetBlackboard value="1" output_key="order.id"/>', 'does not modify "order"'],
  ])('reports %s', (xml, message) => {
    expect(checkNode(xml)).toEqual([expect.stringContaining(message)]);
  });
});
