import { checkFiles, createFormat4Xml, createTestTree, createTreeXml, getLoadErrors } from '../support/trees.ts';

const createFormat3Xml = (mainBody, ...otherTrees) =>
  `<root main_tree_to_execute="Main">${createTreeXml('Main', mainBody)}${otherTrees.join('')}</root>`;

test('SequenceStar does not yield, keeps its child index after a failure, and resets it on halt', () => {
  const { runTicks, tick, halt } = createTestTree(createFormat3Xml('<SequenceStar><A/><B/></SequenceStar>'), {
    A: 'SUCCESS',
    B: 'FAILURE RUNNING',
  });
  expect([...runTicks(2), halt(), tick()]).toEqual([
    'FAILURE: tick A, tick B',
    'RUNNING: tick B',
    'halt B',
    'RUNNING: tick A, tick B',
  ]);
});

test('RetryUntilSuccesful and Repeat iterate within one tick', () => {
  expect(
    createTestTree(createFormat3Xml('<RetryUntilSuccesful num_attempts="2"><A/></RetryUntilSuccesful>'), {
      A: 'FAILURE',
    }).tick(),
  ).toBe('FAILURE: tick A, tick A');
  expect(createTestTree(createFormat3Xml('<Repeat num_cycles="2"><A/></Repeat>'), { A: 'SUCCESS' }).tick()).toBe(
    'SUCCESS: tick A, tick A',
  );
});

test('an infinite Repeat of a synchronous child returns RUNNING', () => {
  expect(createTestTree(createFormat3Xml('<Repeat num_cycles="-1"><AlwaysSuccess/></Repeat>')).tick()).toBe('RUNNING');
});

test.each([
  ['success_threshold="1"', 'FAILURE: tick A'],
  ['success_threshold="1" failure_threshold="2"', 'RUNNING: tick A, tick B'],
  ['threshold="1"', 'RUNNING: tick A, tick B'],
])('Parallel with %s uses the default failure threshold of format 3', (ports, trace) => {
  expect(
    createTestTree(createFormat3Xml(`<Parallel ${ports}><A/><B/></Parallel>`), { A: 'FAILURE', B: 'RUNNING' }).tick(),
  ).toBe(trace);
});

test.each([
  ['Int', '3', 3, 4],
  ['Double', '0.3', 0.1 + 0.2, 0.31],
  ['String', 'go', 'go', 'stop'],
  ['Bool', 'true', 'True', false],
])('BlackboardCheck%s runs its child while the values are equal', (type, literal, equalValue, differentValue) => {
  const id = `BlackboardCheck${type}`;
  const { tick, tree } = createTestTree(createFormat3Xml(`<${id} value_A="\${v}" value_B="${literal}"><A/></${id}>`), {
    A: 'RUNNING',
  });
  expect([undefined, equalValue, differentValue].map((value) => (tree.board.set('v', value), tick()))).toEqual([
    'FAILURE',
    'RUNNING: tick A',
    'FAILURE: halt A',
  ]);
});

describe('subtrees', () => {
  const subtreeXml = createTreeXml('Sub', '<SetBlackboard output_key="@received" value="{input}"/>');
  const getSubtreeInput = (xml) => {
    const { tick, tree } = createTestTree(xml);
    tree.board.set('room', 'kitchen');
    tree.board.set('input', 'shared');
    tick();
    return tree.board.get('received');
  };

  test.each([
    ['<SubTree ID="Sub" input="room"/>', 'kitchen'],
    ['<SubTree ID="Sub" input="{room}"/>', 'kitchen'],
    ['<Sub input="room"/>', 'kitchen'],
    ['<SubTree ID="Sub" input="room" __shared_blackboard="true"/>', 'shared'],
    ['<SubTree ID="Sub" __shared_blackboard="false"/>', undefined],
    ['<SubTreePlus ID="Sub" input="room"/>', 'room'],
    ['<SubTreePlus ID="Sub" input="{room}"/>', 'kitchen'],
    ['<SubTreePlus ID="Sub" __autoremap="1"/>', 'shared'],
  ])('%s passes %p', (call, expected) => {
    expect(getSubtreeInput(createFormat3Xml(call, subtreeXml))).toBe(expected);
  });

  test('in format 4 a bare value is a literal', () => {
    expect(
      getSubtreeInput(createFormat4Xml(createTreeXml('Main', '<SubTree ID="Sub" input="room"/>'), subtreeXml)),
    ).toBe('room');
  });

  test('a __shared_blackboard that is not a boolean is rejected', () => {
    expect(getLoadErrors(createFormat3Xml('<SubTree ID="Sub" __shared_blackboard="yes"/>', subtreeXml))).toEqual([
      expect.stringContaining('expected true or false'),
    ]);
  });
});

test('the error for a format 3 name in a format 4 file suggests its replacement', () => {
  expect(getLoadErrors('<SequenceStar><Parallel threshold="1"><AlwaysSuccess/></Parallel></SequenceStar>')).toEqual([
    'tree.xml:1:1 Unknown node "SequenceStar". That is format 3; write "SequenceWithMemory".',
    'tree.xml:1:25 Parallel has no port "threshold". That is format 3; write "success_count".',
  ]);
});

test('SubTreePlus passes a numeric literal as a string', () => {
  const { tick, tree } = createTestTree(
    createFormat3Xml(
      '<SubTreePlus ID="Sub" room="007" out="{result}"/>',
      createTreeXml('Sub', '<SetBlackboard output_key="out" value="{room}"/>'),
    ),
  );
  tick();
  expect(tree.board.get('result')).toBe('007');
});

test('with unknown nodes allowed, a format 3 file may use a format 4 ID for a custom node', () => {
  const sleepXml = '<Action ID="Sleep" time="5"/>';
  expect(checkFiles({ 'a.xml': createFormat3Xml(sleepXml) }, { allowUnknown: true })).toEqual([]);
  expect(
    checkFiles({ 'a.xml': createFormat4Xml(createTreeXml('Main', sleepXml)) }, { allowUnknown: true }),
  ).toContainEqual(expect.stringContaining('Sleep has no port "time"'));
});
