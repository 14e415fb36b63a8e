import { checkFiles, createFormat4Xml, createTreeXml } from '../support/trees.ts';

const LEAVES_YAML = `
Move: {node: RosAction, action_name: go, type: example_interfaces/action/Fibonacci}
IsOk: {node: TopicCondition, topic_name: ok, type: std_msgs/msg/Bool, test: msg.data}
Monitor: {node: TopicMonitor, topic_name: ok, type: std_msgs/msg/Bool, test: msg.data}
Stop: {node: RosPublish, topic_name: stop, type: std_msgs/msg/Empty}
`;
const checkXml = (xml, options = {}) => checkFiles({ 'a.xml': xml, 'leaves.yaml': LEAVES_YAML }, options);
const getWarningNames = (xml, options = {}) =>
  checkXml(xml, options).map((line) => /\[([\w-]+)\]$/.exec(line)?.[1] ?? line);

test.each([
  ['unwritten-key', '<Sleep msec="{wait}"/>'],
  [
    'unwritten-key',
    createFormat4Xml(
      createTreeXml('A', '<Sequence><Script code="n := 1"/><SubTree ID="B"/></Sequence>'),
      createTreeXml('B', '<Sleep msec="{n}"/>'),
    ),
  ],
  ['unreachable', '<Fallback><ForceSuccess><Move/></ForceSuccess><Move/></Fallback>'],
  ['unreachable', '<Sequence><Monitor/><Move/></Sequence>'],
  [
    'unreachable',
    '<Sequence><Fallback><AlwaysFailure/><KeepRunningUntilFailure><Move/></KeepRunningUntilFailure></Fallback><Move/></Sequence>',
  ],
  ['restarts-forever', '<ReactiveSequence><Move/><Move/></ReactiveSequence>'],
  ['restarts-forever', '<ReactiveSequence><Sequence><IsOk/><Sleep msec="5"/></Sequence><Move/></ReactiveSequence>'],
  [
    'restarts-forever',
    '<ReactiveFallback><Inverter><Move/></Inverter><Sequence><IsOk/><Move/></Sequence></ReactiveFallback>',
  ],
  ['parallel-default', createFormat4Xml(createTreeXml('A', '<Parallel success_count="1"><Move/><Move/></Parallel>'))],
  ['ignored-monitor', '<Parallel success_count="1"><Move/><Monitor/></Parallel>'],
  ['unsent-goal', '<TryCatch catch_on_halt="True"><Move/><Sequence><Stop/><Move/></Sequence></TryCatch>'],
  ['unsent-goal', '<Finally><Move/><Move/></Finally>'],
  ['unreachable', '<Sequence><Finally><Monitor/><Stop/></Finally><Move/></Sequence>'],
  ['ignored-attribute', '<Move _skipif="true"/>'],
  ['unknown-type', '<RosAction action_name="a" type="custom/action/Lift" goal="{height: 2}"/>'],
  ['unknown-type', '<TopicCondition topic_name="a" type="custom/msg/State" test="msg.state == READY"/>'],
])('%s is reported for %s', (name, xml) => {
  expect(getWarningNames(xml)).toEqual([name]);
});

test.each([
  '<Sequence><Script code="wait := 5"/><Sleep msec="{wait}"/></Sequence>',
  '<Sequence><Move result="{r}"/><ScriptCondition code="len(r.sequence) > 0"/></Sequence>',
  '<ScriptCondition code="goal.x > 0"/>',
  '<Sequence><AlwaysFailure _onlyIf="goal.x > 0"/><Move/></Sequence>',
  '<Sleep _onStart="wait := 5" msec="{wait}"/>',
  '<Sequence _allow="unwritten-key"><Sleep msec="{wait}"/></Sequence>',
  createFormat4Xml(
    createTreeXml('A', '<Sleep msec="{wait}"/>'),
    '<TreeNodesModel><SubTree ID="A"><input_port name="wait"/></SubTree></TreeNodesModel>',
  ),
  createFormat4Xml(createTreeXml('A', '<SubTree ID="B" n="5"/>'), createTreeXml('B', '<Sleep msec="{n}"/>')),
  '<Fallback><AlwaysSuccess _skipIf="1"/><Move/></Fallback>',
  '<Fallback><AlwaysSuccess/><Move _allow="unreachable, other"/></Fallback>',
  '<ReactiveSequence><IsOk/><Fallback><IsOk/><Move/></Fallback><Move/></ReactiveSequence>',
  '<ReactiveSequence><Move _skipIf="1"/><Move/><IsOk/></ReactiveSequence>',
  '<Parallel success_count="1" failure_count="1"><Move/><Monitor/></Parallel>',
  '<Parallel success_count="1" _allow="ignored-monitor"><Move/><Monitor/></Parallel>',
  '<TryCatch catch_on_halt="true"><Move/><Stop/></TryCatch>',
  '<TryCatch><Move/><Move/></TryCatch>',
  '<Fallback><Move/><Move/></Fallback>',
])('no warning is reported for %s', (xml) => {
  expect(checkXml(xml)).toEqual([]);
});

test('the warning for an unwritten key has its location and a spelling suggestion', () => {
  expect(checkXml('<Sequence><Script code="speed := 1"/>\n<Sleep msec="{sped}"/></Sequence>')).toEqual([
    expect.stringMatching(/^a.xml:2:1 warning: Sleep reads "sped", which nothing writes. Did you mean "speed"\?/),
  ]);
});

test('an unresolved subtree with _autoremap may write any key', () => {
  expect(
    checkXml('<Sequence><SubTree ID="X" _autoremap="true"/><Sleep msec="{wait}"/></Sequence>', { allowUnknown: true }),
  ).toEqual([]);
});

test('--strict warns only about the outermost Fallback that can fail', () => {
  expect(getWarningNames('<Fallback><Fallback><Move/><Move/></Fallback><Move/></Fallback>', { strict: true })).toEqual([
    'no-last-resort',
  ]);
  expect(
    getWarningNames('<Fallback><Fallback><Move/><Move/></Fallback><ForceSuccess><Stop/></ForceSuccess></Fallback>', {
      strict: true,
    }),
  ).toEqual([]);
});

test('an unknown node may write a key that it names without braces', () => {
  const xml = '<Sequence><Measure out="wait"/><Sleep msec="{wait}"/></Sequence>';
  expect(checkXml(xml, { allowUnknown: true })).toEqual([]);
});

test('a decorator that lacks its child is not treated as an asynchronous leaf', () => {
  expect(checkXml('<ReactiveSequence><Inverter/><Move/></ReactiveSequence>')).toEqual([
    expect.stringContaining('Inverter takes exactly 1 child'),
  ]);
});

test('only the first 200 errors get a suggestion', () => {
  const lines = checkXml(`<Sequence>${'<Slep/>'.repeat(250)}</Sequence>`);
  expect([lines.length, lines.filter((line) => line.includes('Did you mean')).length]).toEqual([250, 200]);
});
