import { readFileSync } from 'node:fs';
import { XMLParser } from 'fast-xml-parser';
import { createProject, PASSED_RESULT, runScenarios } from '../mocks/fixture.ts';
import { createFormat4Xml, createTreeXml } from '../support/trees.ts';

const LIFT_MOCK = 'mocks: {lift: {type: warehouse/action/Lift}}';
const DELIVERY_XML = `<Sequence><Lift order="007"/><NavigateToPose goal="{x: 1, y: 2}"/><Report order="A"/></Sequence>`;

async function getDifference(xml, scenarioYaml, files) {
  const { output } = await runScenarios(xml, scenarioYaml, files);
  return output.replace('tree.test.yaml:1:3 line 1: ', '').replace('\n0 passed, 1 failed', '');
}

describe('expectations', () => {
  test('sent matches fields partially, with constants, shorthand, float32 values and text', async () => {
    const sentYaml = `{lift: {operation: PLACE, order: 007, height: 0.3}, /navigate_to_pose: {pose: {x: 1, y: 2}}, done: {data: A}}`;
    const stepsYaml = `[{run: end, status: SUCCESS, sent: ${sentYaml}}, {halt: true, sent: {lift: [], done: []}}]`;
    expect(await runScenarios(DELIVERY_XML, `${LIFT_MOCK}, steps: ${stepsYaml}`)).toEqual(PASSED_RESULT);
  });

  test.each([
    ['sent: {lift: {order: 7}}', 'sent.lift[0].order: expected "7", found "007"'],
    ['sent: {done: []}', 'sent.done: expected 0 items, found 1: [{data: "A"}]'],
    [
      'sent: {navigate_to_pose: {pose: {x: 1, y: 3}}}',
      'sent.navigate_to_pose[0].pose.pose.position.y: expected 3, found 2',
    ],
    ['sent: {lfit: []}', 'sent.lfit: no leaf sends to /lfit. Did you mean "/lift"?'],
    ['sent: {done: {dta: A}}', 'sent.done: std_msgs/msg/String has no field "dta". Did you mean "data"?'],
    ['canceled: {lift: 1}', 'canceled.lift: expected 1, found 0'],
    ['nodes: {Lift: FAILURE}', 'expected Sequence/Lift to be FAILURE, found SUCCESS'],
    ['blackboard_contains: {a: {b: [2]}}', 'blackboard.a.b[0]: expected 2, found 1'],
    ['blackboard_contains: {a: {c: null}}', 'blackboard.a.c: expected nothing, found 2'],
    ['inputs: {Lift: []}', 'inputs.Lift: expected a key of "leaves". For a ROS leaf that is not scripted, use "sent"'],
  ])('%s fails with the path of the difference', async (expectation, expected) => {
    const scenarioYaml = `${LIFT_MOCK}, payload: {a: {b: [1], c: 2}}, steps: [{run: end, ${expectation}}]`;
    expect(await getDifference(DELIVERY_XML, scenarioYaml)).toBe(`step 1: ${expected}`);
  });

  test('an unexpected failure includes the failure report', async () => {
    const scenarioYaml = 'sim: true, parameters: {faults: [stuck]}, steps: [{run: end, status: SUCCESS}]';
    expect(await getDifference('<Spin/>', scenarioYaml)).toMatch(/found FAILURE\nWhat ended the run:[^]*fault: stuck/);
  });

  test('a run that exceeds its timeout names the running leaves', async () => {
    const scenarioYaml = 'leaves: {A: RUNNING}, steps: [{run: end, timeout: 500}]';
    expect(await getDifference('<Inverter><A/></Inverter>', scenarioYaml)).toBe(
      'step 1: expected the tree to complete within the timeout of 500 ms, found RUNNING: Inverter/A',
    );
  });

  test('an exception in a tick that a result requests fails the step', async () => {
    const xml = '<Sequence><Lift/><Script code="a := b"/></Sequence>';
    expect(await getDifference(xml, `${LIFT_MOCK}, steps: [{run: end}]`)).toMatch(/^step 1: expected no error.*"b"/);
  });

  test.each([
    ['steps: [{sent: {a: []}}]', 'step 1, sent: this needs "mocks" or "sim: true"'],
    ['steps: [{run: soon}]', 'step 1, run: expected "end", or milliseconds'],
    ['steps: [{timeout: 1}]', 'only a step with "run: end" has a timeout'],
    ['sim: true, steps: [{advance: .inf}]', 'step 1, advance: the limit with mocks is 86400000 ms'],
    ['mocks: none.yaml, steps: [{}]', ':1:27 Invalid scenario: mocks: there is no file "none.yaml"'],
    ['mocks: [{a: {type: x}}], steps: [{}]', ':1:39 Invalid scenario: mocks, a, type: expected package/action/Name'],
    ['parameters: {batery: 1}, steps: [{}]', 'The parameter batery is unknown.'],
  ])('%s is rejected', async (scenarioYaml, expected) => {
    expect(await getDifference('<AlwaysSuccess/>', scenarioYaml)).toContain(expected);
  });
});

test("a scenario's mocks override those of --mocks, and inherit their type", async () => {
  const files = { 'a.yaml': 'lift: {type: warehouse/action/Lift}', 'b.yaml': 'lift: {steps: {outcome: abort}}' };
  const scenarios = [
    'steps: [{run: end, status: SUCCESS}]',
    'mocks: b.yaml, steps: [{run: end, status: FAILURE}]',
    'mocks: [b.yaml, {lift: {}}], steps: [{run: end, status: SUCCESS}]',
  ];
  expect((await runScenarios('<Lift/>', scenarios, files, '--mocks', './a.yaml')).output).toBe('3 passed, 0 failed');
});

test('a tree reads the parameters of its scenario', async () => {
  const scenarioYaml = 'parameters: {dock: north}, steps: [{blackboard: {dock: north}}]';
  expect(await runScenarios(`<Script code="dock := param('dock', 'south')"/>`, scenarioYaml)).toEqual(PASSED_RESULT);
});

describe('scripted leaves', () => {
  test('outputs are written, and inputs are recorded at each start', async () => {
    const xml = '<Sequence><Detect pose="{found}"/><Grasp x="{found.x}" force="1.5" offset="{z: 2}"/></Sequence>';
    const scenarioYaml = `leaves: {Detect: {outputs: {pose: {x: 3}}}, Grasp: [RUNNING, SUCCESS]},
      steps: [{run: end, status: SUCCESS, inputs: {Grasp: [{x: 3, force: 1.5, offset: {z: 2}}]}}]`;
    expect(await runScenarios(xml, scenarioYaml)).toEqual(PASSED_RESULT);
  });

  test('a name or a path takes precedence over an ID, and keeps the postconditions of a ROS leaf', async () => {
    const xml = `<Sequence><Lift/><Sequence name="Inner"><Inverter><Lift/></Inverter></Sequence>
      <Spin name="Turn" _onSuccess="turned := 1"/></Sequence>`;
    const scenarioYaml = `leaves: {Inner/Lift: FAILURE, Lift: SUCCESS, Turn: SUCCESS},
      steps: [{status: SUCCESS, events: [tick Lift, tick Inner/Lift, tick Turn], blackboard: {turned: 1}}]`;
    expect(await runScenarios(xml, scenarioYaml)).toEqual(PASSED_RESULT);
  });

  test('the ROS leaves of a scripted subtree need no script', async () => {
    const xml = createFormat4Xml(createTreeXml('Main', '<SubTree ID="Dock"/>'), createTreeXml('Dock', '<Spin/>'));
    const scenarioYaml = 'tree_id: Main, leaves: {Dock: FAILURE}, steps: [{status: FAILURE}]';
    expect(await runScenarios(xml, scenarioYaml)).toEqual(PASSED_RESULT);
  });

  test('an address or an output that matches nothing fails the scenario', async () => {
    const scenarioYaml = 'leaves: {Lfit: SUCCESS, Lift: {outputs: {reslt: 1}}}, steps: [{}]';
    expect(await getDifference('<Lift result="{a}"/>', scenarioYaml)).toBe(
      'leaves: no node has the ID, name or path "Lfit". Did you mean "Lift"? ' +
        'leaves, Lift: the tree does not set the port "reslt". Did you mean "result"?',
    );
  });
});

describe('coverage', () => {
  test.each([
    ['<Repeat num_cycles="-1"><Sleep msec="1"/></Repeat>', '{}', []],
    ['<RetryUntilSuccessful num_attempts="2"><Report order="A"/></RetryUntilSuccessful>', '{Report: SUCCESS}', []],
    [
      '<Timeout msec="500"><IsReleased _allow="uncovered"/></Timeout>',
      '{IsReleased: [SUCCESS]}',
      ['Timeout never failed'],
    ],
    ['<Timeout msec="500"><Sleep msec="1"/></Timeout>', '{}', ['Timeout never failed']],
    ['<ForceSuccess><A/></ForceSuccess>', '{A: FAILURE}', ['A never succeeded']],
    [
      '<Fallback><A/><B/></Fallback>',
      '{A: SUCCESS, B: SUCCESS}',
      ['Fallback never failed', 'A never failed', 'B never ran'],
    ],
    ['<Parallel><AlwaysSuccess/><AlwaysSuccess/></Parallel>', '{}', []],
    ['<AlwaysSuccess _failureIf="false"/>', '{}', ['AlwaysSuccess never failed']],
  ])('%s with the leaves %s lacks %j', async (xml, leavesYaml, expected) => {
    const { status, output } = await runScenarios(
      xml,
      `leaves: ${leavesYaml}, steps: [{run: 100}]`,
      {},
      '--require-coverage',
    );
    expect(output.match(/(?<=^tree\.xml:\S+ ).*/gm) ?? []).toEqual(expected);
    expect(status).toBe(expected.length > 0 ? 1 : 0);
  });

  test('outcomes accumulate over scenarios', async () => {
    const scenarios = ['SUCCESS', 'FAILURE'].map((status) => `leaves: {A: ${status}}, steps: [{}]`);
    expect(await runScenarios('<Inverter><A/></Inverter>', scenarios, {}, '--require-coverage')).toEqual({
      status: 0,
      output: '2 passed, 0 failed\nCoverage: 6 of 6 outcomes (100%).',
    });
  });
});

describe('the command', () => {
  const files = {
    'a.test.yaml': '{name: "a <b> & c", xml: <AlwaysSuccess/>, steps: [{status: FAILURE}]}',
    'nested/b.test.jsonl': '{"name": "b", "xml": "<AlwaysSuccess/>", "steps": [{}]}',
    'node_modules/c.test.yaml': 'invalid',
  };

  test('a directory is searched recursively, and --junit writes one suite for each file', async () => {
    const { runCli, getPath } = createProject(files);
    expect((await runCli('test', './', '--junit', './results/a.xml')).status).toBe(1);
    const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', htmlEntities: true });
    expect(parser.parse(readFileSync(getPath('results/a.xml'))).testsuites).toMatchObject({
      tests: '2',
      failures: '1',
      testsuite: [
        { testcase: { name: 'a <b> & c', failure: { message: expect.stringContaining('expected FAILURE') } } },
        { failures: '0', testcase: { name: 'b' } },
      ],
    });
  });

  test.each([
    [['./src'], 'There are no scenarios in src'],
    [['./nested', '--junit', './a.test.yaml'], 'is not a JUnit report'],
  ])('%j is rejected', async (args, expected) => {
    const result = await createProject(files).runCli('test', ...args);
    expect(result).toEqual({ status: 2, output: expect.stringContaining(expected) });
  });
});

test("a plug-in's promise settles during a run step", async () => {
  const files = {
    'plugin.cjs': "module.exports = (bt) => bt.action({id: 'Fetch', run: async () => { await null; }});",
  };
  const scenarioYaml = 'steps: [{run: end, status: SUCCESS}]';
  expect(await runScenarios('<Fetch/>', scenarioYaml, files, '--plugin', './plugin.cjs')).toEqual(PASSED_RESULT);
});
