import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli, useFakeTime } from '../support/commands.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml } from '../support/trees.ts';

useFakeTime();

const GUARD = "!running('Drive') || succeeded('IsSafe')";
const GUARDED_DRIVE = '<Condition ID="IsSafe"/><Action ID="Drive"/>';

function createTreeFile(body) {
  return join(createTempDirectory({ 'tree.xml': createFormat4Xml(createTreeXml('Main', body)) }), 'tree.xml');
}

const verifyTree = (body, ...options) => runCli('verify', createTreeFile(body), '--allow-unknown', ...options);

test.each([
  ['a guard of a ReactiveSequence holds', `<ReactiveSequence>${GUARDED_DRIVE}</ReactiveSequence>`, GUARD, 0, 'holds'],
  ['a guard of a Sequence is violated', `<Sequence>${GUARDED_DRIVE}</Sequence>`, GUARD, 1, 'tick 2: Drive RUNNING'],
  [
    'scripts run on known values',
    '<Sequence><Script code="count := 0"/><Repeat num_cycles="3"><Action ID="Drive" _onSuccess="count += 1"/></Repeat></Sequence>',
    'count <= 3',
    0,
    'holds',
  ],
  [
    'a test of a payload key goes both ways',
    '<Sequence><ScriptCondition code="speed > 1"/><Action ID="Drive"/></Sequence>',
    "!running('Drive')",
    1,
    'assuming speed > 1 is true',
  ],
  [
    "a leaf's output replaces a known value",
    '<Sequence><Script code="level := 1"/><Action ID="Measure" level="{level}"/><Script code="copy := level + 1"/></Sequence>',
    'copy == 2',
    1,
    'depends on unknown values',
  ],
  [
    'a known operand decides a test that also has an unknown one',
    '<Sequence><ScriptCondition code="false &amp;&amp; speed > 1"/><Action ID="Drive"/></Sequence>',
    "!running('Drive')",
    0,
    'the payload sets only speed',
  ],
  [
    'now() is unknown',
    '<Sequence><ScriptCondition code="now() > 5"/><Action ID="Drive"/></Sequence>',
    "!running('Drive')",
    1,
    'assuming now() > 5 is true',
  ],
  [
    'a Switch on an unknown value selects every case',
    '<Switch2 variable="{mode}" case_1="a" case_2="b"><Action ID="Dock"/><Action ID="Drive"/><Action ID="Stop"/></Switch2>',
    "!running('Drive')",
    1,
    'the value of {mode}',
  ],
  [
    'a timer expires at its duration',
    '<Timeout msec="250"><Action ID="Drive"/></Timeout>',
    "!failed('Timeout') || failed('Drive')",
    1,
    'tick 2 at 250 ms',
  ],
  [
    'a long timer can expire before a short one that started later',
    '<Parallel><Sleep name="Long" msec="100"/><AsyncSequence><AlwaysSuccess/><Sleep name="Short" msec="50"/></AsyncSequence></Parallel>',
    "!succeeded('Long') || !running('Short')",
    1,
    'tick 2 at 100 ms',
  ],
  [
    'an impossible order of timers is no counterexample',
    '<Timeout msec="100"><Sleep msec="500"/></Timeout>',
    "!succeeded('Sleep')",
    0,
    'timers are not late',
  ],
  [
    'three timers exclude an order that no two of them exclude',
    '<Timeout msec="100"><Sequence><Sleep msec="60"/><Sleep name="Second" msec="60"/></Sequence></Timeout>',
    "!succeeded('Second')",
    0,
    'holds',
  ],
  [
    'an unknown duration may exceed any other',
    '<Timeout msec="{limit}"><Sleep msec="5000"/></Timeout>',
    "!succeeded('Sleep') || limit == 0",
    1,
    'tick 2 at 5000 ms',
  ],
  [
    'a key that must be set before the tree writes it is an input',
    '<Sequence><ScriptCondition code="armed"/><Drive/><Script code="armed := false"/></Sequence>',
    "!running('Drive')",
    1,
    'assuming armed is true',
  ],
  [
    "Nav2's recoveries write number_recoveries",
    '<Sequence><Script code="number_recoveries := 0"/><Spin/></Sequence>',
    'number_recoveries == 0',
    1,
    'violated',
  ],
  [
    'a missing subtree with _autoremap may write any key',
    '<Sequence><Script code="level := 0"/><SubTree ID="Missing" _autoremap="true"/></Sequence>',
    'level == 0',
    1,
    'violated',
  ],
  [
    'a script may convert the text that it assigns to an unknown entry',
    `<Sequence><Measure output="{level}"/><Script code="level := '5'; sum := level + level"/></Sequence>`,
    'sum != 10',
    1,
    '{level} held a number',
  ],
  [
    'SetBlackboard may convert the text that it writes to an unknown entry',
    '<Sequence><Measure output="{level}"/><SetBlackboard output_key="level" value="5"/><Script code="sum := level + level"/></Sequence>',
    "sum == '55'",
    1,
    'violated',
  ],
  [
    'a reset_distance allows more recoveries than number_of_retries',
    '<Sequence><Script code="count := 0"/><RecoveryNode reset_distance="1"><Drive/><Script code="count += 1"/></RecoveryNode></Sequence>',
    'count < 2',
    1,
    '"the robot has moved reset_distance" is true',
  ],
  [
    'an unlimited retry with a limited back-off has finitely many states',
    '<Retry num_attempts="-1" delay_msec="100" backoff_factor="2" max_delay_msec="1000"><Drive/></Retry>',
    "!failed('Retry')",
    0,
    'holds',
  ],
  [
    'an unlimited RecoveryNode has finitely many states',
    '<RecoveryNode number_of_retries="-1"><Drive/><AlwaysSuccess/></RecoveryNode>',
    "!failed('RecoveryNode')",
    0,
    'holds',
  ],
  ['a node name without quotes is an error', '<Drive/>', 'running(Drive)', 2, 'expected one quoted node name'],
  [
    'an error in an evaluation names the assertion',
    '<Script code="count := 0"/>',
    'count.x',
    2,
    'The assertion "count.x"',
  ],
  [
    'an unknown index of a PersistentSequence is undecided',
    '<Sequence><Script code="index := start"/><PersistentSequence current_child_idx="{index}"><Drive/></PersistentSequence></Sequence>',
    "!running('Drive')",
    3,
    'observes {index}, which is unknown',
  ],
  [
    'an unknown list has any length',
    '<Sequence><Script code="count := 0"/><Loop queue="{goals}" value="{goal}"><Script code="count += 1"/></Loop></Sequence>',
    'count < 5',
    1,
    'tick 5:',
  ],
  [
    'an unknown count is undecided',
    '<Repeat num_cycles="{laps}"><Action ID="Drive"/></Repeat>',
    'true',
    3,
    '{laps}, which is unknown',
  ],
  [
    'an unknown parent is undecided',
    '<Custom><Action ID="Drive"/></Custom>',
    'true',
    3,
    'its state cannot be explored',
  ],
  ['a name that matches no node is an error', '<Action ID="Drive"/>', "running('Driv')", 2, 'Did you mean "Drive"?'],
  [
    'a name that matches several nodes is an error',
    '<Sequence><Drive/><Drive/></Sequence>',
    "running('Drive')",
    2,
    'matches 2 nodes',
  ],
  [
    'a key that the tree does not use is an error',
    '<Script code="count := 0"/>',
    'cuont < 1',
    2,
    'does not use the key "cuont"',
  ],
  ['an assignment is an error', '<Script code="count := 0"/>', 'count = 1', 2, 'To compare, use =='],
])('%s', async (_, body, assertion, status, text) => {
  expect(await verifyTree(body, '--assert', assertion)).toMatchObject({
    status,
    output: expect.stringContaining(text),
  });
});

test('an input with a default is unknown, unless it is a count', async () => {
  const ports = '<input_port name="dry_run" default="true"/><input_port name="laps" default="2"/>';
  const xml = createFormat4Xml(
    createTreeXml('Main', '<Repeat num_cycles="{laps}"><Drive _skipIf="dry_run"/></Repeat>'),
    `<TreeNodesModel><SubTree ID="Main">${ports}</SubTree></TreeNodesModel>`,
  );
  const file = join(createTempDirectory({ 'tree.xml': xml }), 'tree.xml');
  const { output } = await runCli(
    'verify',
    file,
    '--allow-unknown',
    '--assert',
    "!running('Drive')",
    '--assert',
    'true',
  );
  expect(output).toMatch(
    /^violated: .*assuming dry_run is false.*holds: true.*sets only dry_run; laps has its default/s,
  );
  expect((await runCli('verify', file, '--allow-unknown')).output).toContain('The tree can fail:\n');
});

const PLUGIN_SOURCE = `exports.register = (bt) => {
  bt.action({ id: 'Measure', ports: { level: bt.output('') }, run: async () => {} });
  bt.condition({ id: 'IsClear', ports: { scan: bt.ros.topic('clear', 'std_msgs/msg/Bool') }, check: () => true });
};`;

function verifyPluginTree(body, ...options) {
  const pluginFile = join(createTempDirectory({ 'nodes.cjs': PLUGIN_SOURCE }), 'nodes.cjs');
  return verifyTree(body, '--plugin', pluginFile, ...options);
}

test("a RUNNING plug-in's output may change between two ticks", async () => {
  const body = `<Sequence>
    <Script code="level := 0"/>
    <NonblockingSequence>
      <ScriptCondition name="IsZero" code="level == 0"/><Measure level="{level}"/><Script code="level := 0"/>
    </NonblockingSequence>
  </Sequence>`;
  expect((await verifyPluginTree(body, '--assert', "!failed('IsZero')")).output).toMatch(/^violated.*tick 2/s);
});

test("a plug-in's ROS condition may wait for discovery, or have no data", async () => {
  expect((await verifyPluginTree('<IsClear/>', '--assert', "!running('IsClear')")).status).toBe(1);
  expect((await verifyPluginTree('<IsClear/>')).output).toContain('it may have no data');
});

test('a search that reaches its state limit is undecided', async () => {
  const body =
    '<Sequence><Script code="count := 0"/><KeepRunningUntilFailure><Script code="count += 1"/></KeepRunningUntilFailure></Sequence>';
  expect(await verifyTree(body, '--assert', 'count >= 0', '--max-states', '50')).toMatchObject({
    status: 3,
    output: 'undecided: count >= 0\n  Cause: the search exceeded the limit of 50 states.',
  });
  expect((await verifyTree(body, '--max-states', '50')).output).toContain('The tree can fail: undecided');
});

test.each([
  [
    'a tree that cannot fail',
    '<ForceSuccess><Drive/></ForceSuccess>',
    /The tree can fail: no\nFallbacks with no last resort: none/,
  ],
  [
    'only the Fallback that a RecoveryNode does not recover',
    '<RecoveryNode><Fallback name="Task"><Drive/></Fallback><Fallback name="Recovery"><Turn/></Fallback></RecoveryNode>',
    /last resort:\n.* RecoveryNode\/Recovery\nErrors/,
  ],
  [
    'no error at a WaitForTopic, which needs no data',
    '<WaitForTopic topic_name="ready" type="std_msgs/msg/Bool"/>',
    /stop the run: none/,
  ],
  [
    'a node that never runs',
    '<Fallback><ForceSuccess><Drive/></ForceSuccess><Stop/></Fallback>',
    /never run:\n.* Fallback\/Stop\nStates/,
  ],
  [
    'an error',
    '<Sequence><Script code="count += 1"/><Script code="count := 0"/></Sequence>',
    /stop the run:\n.*has no "count"/,
  ],
  ['a condition without data', '<IsBatteryLow min_battery="0.2"/>', /stop the run:\n.*may have no data/],
  [
    'a state from which the run cannot end',
    '<Fallback><Drive/><KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure></Fallback>',
    /cannot end:\n {2}tick 1: Drive FAILURE -> RUNNING/,
  ],
  [
    'a retry that its timeout always interrupts',
    '<Retry num_attempts="-1"><Timeout msec="100"><Sleep msec="500"/></Timeout></Retry>',
    /cannot end:\n {2}tick 1: -> RUNNING/,
  ],
  [
    'concurrent goals on one server',
    '<Parallel><Spin name="Left"/><Wait/><Spin name="Right"/></Parallel>',
    /one server:\n {2}spin: Parallel\/Left and Parallel\/Right/,
  ],
])('the report identifies %s', async (_, body, pattern) => {
  expect(await verifyTree(body)).toMatchObject({ status: 0, output: expect.stringMatching(pattern) });
});

test('test replays a counterexample with a timer and unknown leaves', async () => {
  const file = createTreeFile(`<Sequence>${GUARDED_DRIVE}<Delay delay_msec="40"><Spin/></Delay></Sequence>`);
  const path = join(createTempDirectory(), 'found', 'spin.test.yaml');
  await runCli('verify', file, '--allow-unknown', '--assert', "!running('Spin')", '--counterexample', path);
  expect(readFileSync(path, 'utf8')).toContain('advance: 40');
  expect(await runCli('test', path)).toMatchObject({ status: 0, output: '1 passed, 0 failed' });
});

test('a leaf that a leaves file derives from Script runs its script', async () => {
  const directory = createTempDirectory({
    'leaves.yaml': 'Increment:\n  node: Script\n  code: count += 1\n',
    'tree.xml': '<Sequence><Script code="count := 0"/><Increment/></Sequence>',
  });
  expect((await runCli('verify', join(directory, 'tree.xml'), '--assert', 'count == 0')).status).toBe(1);
});

test('--counterexample does not replace another file', async () => {
  const file = createTreeFile('<AlwaysFailure/>');
  expect((await runCli('verify', file, '--counterexample', file)).status).toBe(2);
  expect(readFileSync(file, 'utf8')).toContain('<AlwaysFailure/>');
});

test("test fails if a scenario's assertion is violated", async () => {
  const file = createTreeFile(`<Sequence>${GUARDED_DRIVE}</Sequence>`);
  writeFileSync(
    `${file}.test.yaml`,
    JSON.stringify({ tree: 'tree.xml', leaves: { Drive: 'SUCCESS' }, assert: [GUARD] }),
  );
  expect(await runCli('test', `${file}.test.yaml`)).toMatchObject({
    status: 1,
    output: expect.stringContaining(`violated: ${GUARD}`),
  });
});
