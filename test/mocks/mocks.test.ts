import { statSync } from 'node:fs';
import { createProject, LIFT_ACTION, PASSED_RESULT, runScenarios } from './fixture.ts';

const LIFT_TYPE_YAML = 'type: warehouse/action/Lift';
const BOOL = 'type: std_msgs/msg/Bool';
const TRIGGER = 'type: std_srvs/srv/Trigger';
const RUN_ARGUMENTS = ['run', './tree.xml', '--sim', '--virtual-time', '--interfaces', './src'];
const GUARDED_SLEEP = '<ReactiveSequence><IsReleased/><Sleep msec="60000"/></ReactiveSequence>';

const runWithMocks = (xml, mocksYaml, ...options) =>
  createProject({ 'tree.xml': xml, 'mocks.yaml': mocksYaml }).runCli(
    ...RUN_ARGUMENTS,
    '--mocks',
    './mocks.yaml',
    ...options,
  );

describe('mock servers', () => {
  test('each goal takes the next step, and the last step repeats', async () => {
    const stepsYaml = '[{delay: 1, result: {success: false, message: 1.10}}, {outcome: abort}, {}]';
    const xml = '<Repeat num_cycles="4"><ForceSuccess><Lift/></ForceSuccess></Repeat>';
    const { output } = await runWithMocks(xml, `lift: {${LIFT_TYPE_YAML}, steps: ${stepsYaml}}`);
    expect(output.match(/(SUCCESS|FAILURE) .*/g).map((line) => line.replace(/ +\S+Lift/, ''))).toEqual([
      'FAILURE: false: success = false from /lift: 1.10',
      'FAILURE: aborted: /lift aborted the goal',
      'SUCCESS',
      'SUCCESS',
    ]);
  });

  test.each([
    ['<Lift/>', `lift: {${LIFT_TYPE_YAML}, steps: {outcome: reject}}`, /rejected/],
    ['<Open/>', `doors/open: {${TRIGGER}, steps: {outcome: hang}}`, /5\.\d\d s {2}FAILURE {2}Open: timed out/],
    ['<Open/>', `/doors/open: {${TRIGGER}, steps: {delay: 2}}`, /2\.00 s {2}SUCCESS {2}Open/],
    ['<Spin/>', 'spin: {type: nav2_msgs/action/Spin, steps: {delay: 30, outcome: abort}}', /30\.00 s {2}FAILURE/],
  ])('%s with the mock %s prints %s', async (xml, mocksYaml, expected) => {
    expect((await runWithMocks(xml, mocksYaml)).output).toMatch(expected);
  });

  test('feedback is evenly spaced over the delay, and a cancel request ends the goal', async () => {
    const scenarioYaml = `mocks: {lift: {${LIFT_TYPE_YAML}, steps: {delay: 3, feedback: [{height: 0.1}, {height: 0.2}]}}}, steps: [
      {run: 900, blackboard_contains: {state: null}}, {run: 200, blackboard_contains: {state: {height: 0.1}}},
      {run: 1000, blackboard_contains: {state: {height: 0.2}}, canceled: {lift: 0}},
      {run: end, status: FAILURE, canceled: {lift: 1}}]`;
    expect(await runScenarios('<Timeout msec="2500"><Lift feedback="{state}"/></Timeout>', scenarioYaml)).toEqual(
      PASSED_RESULT,
    );
  });

  test('a hanging goal is confirmed stopped after a halt', async () => {
    const xml = '<ForceSuccess><Timeout msec="500"><Lift/></Timeout></ForceSuccess>';
    expect((await runWithMocks(xml, `lift: {${LIFT_TYPE_YAML}, steps: {outcome: hang}}`)).status).toBe(0);
  });
});

describe('mock topics', () => {
  test('delays start at the first tick, although a publisher postpones that tick', async () => {
    const mocksYaml = `estop: {${BOOL}, steps: [{message: {data: false}}, {delay: 5, message: {data: true}}]}`;
    const { output } = await runWithMocks(`<Sequence><Report order="A"/>${GUARDED_SLEEP}</Sequence>`, mocksYaml);
    expect(output).toMatch(/5\.00 s {2}FAILURE .*IsReleased: false/);
  });

  test('a topic that hangs becomes stale', async () => {
    const mocksYaml = `estop: {${BOOL}, steps: [{message: {data: false}}, {delay: 20, outcome: hang}]}`;
    expect((await runWithMocks(GUARDED_SLEEP, mocksYaml)).output).toMatch(/25\.00 s {2}FAILURE .*IsReleased: stale/);
  });

  test('a message at rate 0 is latched', async () => {
    const mocksYaml = `estop: {${BOOL}, rate: 0, steps: {message: {data: false}}}`;
    expect((await runWithMocks(GUARDED_SLEEP, mocksYaml)).status).toBe(0);
  });

  test("a mock replaces the robot's topic", async () => {
    const conditionXml = `<TopicCondition topic_name="battery_state" type="sensor_msgs/msg/BatteryState" test="msg.percentage == 0.25"/>`;
    const mocksYaml = 'battery_state: {type: sensor_msgs/msg/BatteryState, steps: {message: {percentage: 0.25}}}';
    expect((await runWithMocks(GUARDED_SLEEP.replace('<IsReleased/>', conditionXml), mocksYaml)).status).toBe(0);
  });
});

test.each([
  [
    `lift:\n  ${LIFT_TYPE_YAML}\n  steps:\n    - result: {sucess: true}`,
    /^4:24 lift, step 1, result: .* Did you mean "success"/,
  ],
  [
    `a: {${LIFT_TYPE_YAML}, steps: {feedback: [{}, {height: x}]}}`,
    /^1:66 a, step 1, feedback: height: expected a number/,
  ],
  [
    `a: {${LIFT_TYPE_YAML}, steps: {response: {}}}`,
    /^1:52 a, step 1: a step of an action with the outcome succeed has no "resp/,
  ],
  [`a: {${TRIGGER}, steps: {outcome: abort}}`, /^1:50 a, step 1, outcome: expected succeed or hang for a service/],
  [`a: {${TRIGGER}, rate: 1}`, /^1:39 a: "rate" is for a topic/],
  [`a: {${BOOL}}`, /^1:4 a, step 1: a step of a topic needs "message"/],
  [`a: {${BOOL}, rate: 1001}`, /^1:36 a, rate: expected a rate from 0 to 1000 Hz/],
  [`a: {${LIFT_TYPE_YAML}, steps: {delay: -1}}`, /^1:49 a, step 1, delay: expected seconds/],
  [`a: {${LIFT_TYPE_YAML}, steps: [${'{},'.repeat(10_001)}]}`, /^1:41 a, steps: .* limit of 10000$/],
  ['a: {type: warehouse/Lift}', /^1:11 a, type: expected package\/action\/Name/],
  ['a: {type: warehouse/action/Lfit}', /^1:11 a, type: the type warehouse\/action\/Lfit was not found/],
  ['a: {}', /^1:4 a: a mock needs "type"/],
  [`a b: {${LIFT_TYPE_YAML}}`, /^1:6 a b: "a b" is not a valid ROS name/],
  [`a: {${LIFT_TYPE_YAML}}\n/a: {${LIFT_TYPE_YAML}}`, /^2:5 \/a: "a" and "\/a" are both the name \/a$/],
  ['', /^1:1 expected a map from ROS names to mocks, found nothing$/],
  ['[a]', /^1:1 expected a map from ROS names to mocks/],
  [`# ${'x'.repeat(2 ** 20)}`, /^1:1 .* limit of 1 MiB\.$/],
])('invalid mocks file %# is rejected with its location', async (mocksYaml, expected) => {
  const { status, output } = await runWithMocks('<Lift/>', mocksYaml);
  expect(output.replace('mocks.yaml:', '').replace('Invalid mock: ', '')).toMatch(expected);
  expect(status).toBe(2);
});

describe('--interfaces', () => {
  const checkTree = (files, directory = './src') =>
    createProject({ 'tree.xml': '<Lift/>', ...files }).runCli('check', './tree.xml', '--interfaces', directory);
  const INTERFACE_PATH = 'src/warehouse/action/Lift.action';

  test.each(['./src', './src/warehouse'])('%s provides a type, with a BOM and CRLF line endings', async (directory) => {
    const { output } = await checkTree(
      { [INTERFACE_PATH]: `\uFEFF${LIFT_ACTION.replaceAll('\n', '\r\n')}` },
      directory,
    );
    expect(output).toBe('1 file checked: 0 errors, 0 warnings.');
  });

  test.each([
    [{ [INTERFACE_PATH]: 'bool a\nbool\n---\n---' }, `${INTERFACE_PATH}:2:1`],
    [{ [INTERFACE_PATH]: 'bool a\n---' }, 'expected 2 "---" separators, found 1'],
    [
      { [INTERFACE_PATH]: 'Tray a\n---\n---', 'src/warehouse/msg/Tray.msg': 'Tray b' },
      'warehouse/msg/Tray contains itself',
    ],
  ])('an invalid interface is an error: %j', async (files, expected) => {
    expect(await checkTree(files)).toEqual({ status: 1, output: expect.stringContaining(expected) });
  });

  test.each([
    ['./missing', 'there is no directory'],
    ['./src/warehouse/action', 'expected files such as'],
  ])('%s is rejected', async (directory, expected) => {
    expect(await checkTree({}, directory)).toEqual({ status: 2, output: expect.stringContaining(expected) });
  });
});

describe('run --sim', () => {
  const ENDLESS_FILES = { 'tree.xml': '<Repeat num_cycles="-1"><AlwaysSuccess/></Repeat>' };

  test("-p sets the robot's parameters, and warns only of an unknown name", async () => {
    const { runCli } = createProject({ 'tree.xml': '<NavigateToPose goal="{x: 2, y: 0}"/>' });
    const { output } = await runCli(...RUN_ARGUMENTS, '--ros-args', '-p', 'speed:=0.1', '-p', 'colour:=red');
    expect(output).toMatch(/(19|20)\.\d\d s {2}SUCCESS/);
    expect(output.match(/warning.*/g)).toEqual(['warning: The parameter colour is unknown, and is ignored.']);
  });

  test('an endless tree fails at the limit of virtual time', async () => {
    expect(await createProject(ENDLESS_FILES).runCli(...RUN_ARGUMENTS, '--time-limit', '2')).toEqual({
      status: 1,
      output: expect.stringContaining('still RUNNING after 2 s of virtual time'),
    });
  });

  test('a recording of virtual time is complete, and smaller than one chunk for each virtual second', async () => {
    const { runCli, getPath } = createProject({ 'tree.xml': '<Sleep msec="1000000"/>' });
    const { status, output } = await runCli(...RUN_ARGUMENTS, '--record', './run.mcap');
    expect({ status, output }).toEqual({ status: 0, output: expect.not.stringContaining('truncated') });
    expect(statSync(getPath('run.mcap')).size).toBeLessThan(50_000);
    expect((await runCli('replay', './run.mcap', '--summary')).output).not.toContain('truncated');
  });

  test('SIGINT stops a run in virtual time', async () => {
    const { runCli, terminal } = createProject(ENDLESS_FILES);
    const result = runCli(...RUN_ARGUMENTS, '--time-limit', 'Infinity');
    while (!terminal.getOutput().includes('SUCCESS')) await new Promise(setImmediate);
    terminal.emitSignal('SIGINT');
    expect((await result).status).toBe(130);
  });

  test.each([['--mocks', 'a.yaml'], ['--virtual-time']])('%s is rejected without --sim', async (...options) => {
    expect((await createProject({}).runCli('run', 'a.xml', ...options)).output).toContain('needs --sim');
  });
});
