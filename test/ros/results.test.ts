import { createServerFailure } from '../../src/ros/client/server-error.ts';
import { TestNetwork } from '../support/test-network.ts';
import { checkFiles, getLoadErrors, types } from '../support/trees.ts';

const DOCK_ROBOT = 'nav2_msgs/action/DockRobot';
const createDockXml = (ports = '') =>
  `<RosAction action_name="dock_robot" type="${DOCK_ROBOT}" error="{error}" ${ports}/>`;

function runAction(xml, result, endStatus = 'succeeded') {
  const testNetwork = new TestNetwork();
  testNetwork.startActionServer('dock_robot', { type: DOCK_ROBOT, durationMs: 10, result, endStatus });
  return testNetwork.startExecutor().run(xml);
}

describe('the test of RosAction', () => {
  const xml = createDockXml('test="result.error_code == NONE" result="{result}"');

  test("reads the constants of the result's type", () => {
    expect(runAction(xml, {}).endStatus).toBe('succeeded');
    expect(runAction(xml, { error_code: 'FAILED_TO_CHARGE' }).blackboard).toMatchObject({
      result: { error_code: 906 },
      error: { reason: 'false', code: 906, message: expect.stringMatching(/error_code = 906.* from \/dock_robot/) },
    });
  });

  test('does not turn an abort into a success', () => {
    expect(runAction(xml, {}, 'aborted').blackboard.error.reason).toBe('aborted');
  });

  test('replaces the check of `success`', () => {
    expect(runAction(createDockXml('test="true"'), { success: false }).endStatus).toBe('succeeded');
  });

  test('is checked against the type at load', () => {
    expect(getLoadErrors(createDockXml('test="result.sucess"'))).toEqual([expect.stringContaining('"success"?')]);
  });
});

describe('with no test, `success: false`', () => {
  test.each([
    [createDockXml(), {}],
    ['<DockRobot error="{error}" error_code_id="{code}" success="{success}"/>', { code: 906, success: false }],
  ])('fails %s', (xml, expectedOutputs) => {
    expect(runAction(xml, { success: true }).endStatus).toBe('succeeded');
    expect(runAction(xml, { success: false, error_code: 906 }).blackboard).toEqual({
      error: { reason: 'false', message: 'success = false from /dock_robot', code: 906 },
      ...expectedOutputs,
    });
  });

  test("fails RosService with the server's message", () => {
    const testNetwork = new TestNetwork();
    const type = types.getServiceType('std_srvs/srv/Trigger');
    const response = type.response.encode({ success: false, message: 'brake jammed' });
    testNetwork.createNode().createService('release', type, (_, sendResponse) => sendResponse(response));
    const { result } = testNetwork.startExecutor().run(`<RosService service_name="release" type="${type.name}"/>`);
    expect(result.failures).toMatchObject([
      { reason: 'false', message: 'success = false from /release: brake jammed' },
    ]);
  });
});

test("the error for a misspelt constant lists the type's constants", () => {
  expect(() => types.getMessageType('diagnostic_msgs/msg/DiagnosticStatus').encode({ level: 'WRAN' })).toThrow(
    'level: expected a number or a constant (OK, WARN, ERROR, STALE), found "WRAN". Did you mean "WARN"?',
  );
});

test("check and a run both explain how to use a result's constant in a script", () => {
  const conditionXml = '<ScriptCondition code="result.error_code == FAILED_TO_CHARGE"/>';
  const xml = `<Sequence>${createDockXml('result="{result}"')}${conditionXml}</Sequence>`;
  const hint = expect.stringContaining('If FAILED_TO_CHARGE is a constant of a ROS type, use it in the "test" port');
  expect(checkFiles({ 'a.xml': xml })).toEqual([hint]);
  expect(runAction(xml, {}).result.return_message).toEqual(hint);
});

test('a leading U+FEFF in a string is decoded unchanged', () => {
  const type = types.getMessageType('sensor_msgs/msg/JointState');
  const message = { header: { frame_id: '\uFEFFmap' }, name: ['\uFEFF', '', 'a'] };
  expect(type.decode(type.encode(message))).toMatchObject(message);
});

test('an invalid base entry causes no error in its derived entries, and its error is reported where they are used', () => {
  const leavesYaml = `
Task: {node: RosAction, action_name: dock_robot, type: ${DOCK_ROBOT}, goal: {dock_id: '{verb}'}, tset: x}
Pick: {node: Task, verb: pick}
PickAgain: {node: Pick, server_timeout: 1}
`;
  expect(checkFiles({ 'leaves.yaml': leavesYaml, 'a.xml': '<PickAgain/>' }).sort()).toEqual([
    expect.stringMatching(/^a.xml:1:1 .*Task has an invalid definition: .*no port "tset"/),
    expect.stringMatching(/^leaves.yaml:2:.*no port "tset"/),
  ]);
});

test.each([
  [{ error: 'jammed' }, 'failed: jammed'],
  [{ message: '', status: { code: 3, message: 'slipped' } }, 'failed: slipped'],
  [{ status: { message: 'nested' }, message: 'top-level' }, 'failed: top-level'],
  [{ error: 0.5, steps: [{ message: 'in a list' }] }, 'failed'],
])('the failure for the result %j has the message "%s"', (result, expected) => {
  expect(createServerFailure('false', 'failed', result).message).toBe(expected);
});
