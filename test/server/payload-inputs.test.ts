import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml } from '../support/trees.ts';

let testNetwork;
beforeEach(() => (testNetwork = new TestNetwork()));

const createMainXml = (bodyXml, portsXml = '', subtreesXml = '') =>
  createFormat4Xml(
    `${createTreeXml('Main', bodyXml)}${subtreesXml}<TreeNodesModel><SubTree ID="Main">${portsXml}</SubTree></TreeNodesModel>`,
  );
const LAPS_PORT = '<input_port name="laps"/>';
const runMain = (bodyXml, portsXml, payload = '', subtreesXml = '') =>
  testNetwork.startExecutor().run({ tree_xml: createMainXml(bodyXml, portsXml, subtreesXml), payload });

describe('a declared input with no default', () => {
  test.each(['', 'laps: null'])(
    'aborts a goal with the payload %j, and does not affect the running tree',
    (payload) => {
      testNetwork.startActionServer('work');
      const { send, run } = testNetwork.startExecutor();
      const runningGoal = send(createActionXml('work'));
      testNetwork.advance(100);
      const { endStatus, result } = run({ tree_xml: createMainXml(createActionXml('work'), LAPS_PORT), payload });
      expect([endStatus, runningGoal.endStatus, testNetwork.trace]).toEqual(['aborted', undefined, ['work goal']]);
      expect(result.return_message).toContain('Main requires the input "laps".');
    },
  );

  test('is reported together with its misspelling', () => {
    expect(runMain('<AlwaysSuccess/>', LAPS_PORT, 'lpas: 1').result.return_message).toMatch(
      /requires the input "laps".*\n.*"lpas". Did you mean "laps"\?/,
    );
  });

  test.each(['laps -= 1', 'laps := laps - 1', 'copy := laps; laps := 0'])('is required by the script %s', (code) => {
    expect(runMain(`<Script code="${code}"/>`, LAPS_PORT).result.return_message).toContain('requires the input');
  });

  test.each([
    '<Script code="laps := 2; copy := laps"/>',
    '<Sequence><SetBlackboard output_key="laps" value="2"/><Script code="copy := laps"/></Sequence>',
    '<Sequence _post="copy := laps"><Script code="laps := 2"/></Sequence>',
  ])('is optional if the tree writes it first: %s', (bodyXml) => {
    expect(runMain(bodyXml, LAPS_PORT).endStatus).toBe('succeeded');
  });

  test('differs from an output and from an input with an empty default, which are optional', () => {
    const portsXml = '<input_port name="laps" default=""/><output_port name="total"/><input_port name="_autoremap"/>';
    expect(runMain('<AlwaysSuccess/>', portsXml).endStatus).toBe('succeeded');
  });
});

describe('a payload key', () => {
  test('that nothing reads is reported in the log and the result, with a suggestion', () => {
    const portsXml = '<input_port name="laps" default="1"/>';
    const warning = 'Nothing in Main reads the payload key "lpas". Did you mean "laps"?';
    expect(runMain('<Script code="laps"/>', portsXml, 'lpas: 3').result.return_message).toBe(
      `Main succeeded.\n${warning}`,
    );
    expect(testNetwork.logs).toContain(`warn: ${warning}`);
  });

  test.each([
    ['<SubTree ID="Inner" inner="{goal}"/>', '<Script code="inner"/>', false],
    ['<SubTree ID="Inner" _autoremap="true"/>', '<Script code="goal"/>', false],
    ['<SubTree ID="Inner"/>', '<Script code="@goal"/>', false],
    ['<SubTree ID="Inner" _autoremap="true"/>', '<GoalUpdated/>', false],
    ['<SubTree ID="Inner" source="@goal"/>', '<Script code="{source}"/>', false],
    ['<SubTree ID="Inner" goal="2"/>', '<Script code="goal"/>', true],
  ])('is followed through %s to %s', (callXml, bodyXml, isReported) => {
    const { result } = runMain(callXml, '', 'goal: 1', createTreeXml('Inner', bodyXml));
    expect(result.return_message.includes('reads the payload key')).toBe(isReported);
  });
});

test('an update is logged, need not repeat required inputs, and reports its unread keys', () => {
  const { send, run } = testNetwork.startExecutor({ on_new_goal: 'update' });
  const tree_xml = createMainXml('<Sleep msec="300"/>', LAPS_PORT);
  send({ tree_xml, payload: 'laps: 1' });
  testNetwork.advance(100);
  expect(run({ tree_xml, payload: 'lap: 2' }).result.return_message).toMatch(/^Main succeeded.\n.*key "lap"/);
  expect(testNetwork.logs).toContain('info: A new goal took over the running Main, and updated its blackboard.');
});

test('the errors of a malformed file are logged at start-up, and are first in the result of a goal for its tree', () => {
  const paths = [createTempDirectory({ 'a.xml': createMainXml('<Timeout msec="1"><AlwaysSuccess/>') })];
  const { run } = testNetwork.startExecutor({ paths });
  expect(testNetwork.logs[0]).toMatch(/^warn: The library has 1 error.*\n.*a\.xml:\d+:\d+ Malformed XML/);
  expect(run({ target_tree: 'Main' }).result.return_message).toMatch(/^\S*a\.xml:\d+:\d+ Malformed XML/);
});

test('a goal logs the warning ignored-monitor', () => {
  const monitorXml = '<KeepRunningUntilFailure><ScriptCondition code="true"/></KeepRunningUntilFailure>';
  testNetwork.startExecutor().run(`<Parallel success_count="1">${monitorXml}<AlwaysSuccess/></Parallel>`);
  expect(testNetwork.logs).toContainEqual(expect.stringMatching(/^warn: .*\[ignored-monitor\]$/));
});

test('a payload key that is read through a path or a substitution is not reported as unread', () => {
  const { result } = new TestNetwork().startExecutor().run({
    tree_xml: '<SetBlackboard value="$(var poses[name].x)" output_key="text"/>',
    payload: '{poses: {a: {x: 1}}, name: a, extra: 1}',
  });
  expect(result.return_message.match(/payload key "\w+"/g)).toEqual(['payload key "extra"']);
});
