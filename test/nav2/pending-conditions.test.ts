import { checkFiles, createFormat4Xml, createTreeXml, types } from '../support/trees.ts';
import { createNav2Fixture } from './fixture.ts';

const IS_PATH_VALID_XML = '<IsPathValid path="{path}"/>';
const WORK_XML = '<Sleep name="Work" msec="1000" _onHalted="halt_count += 1" _onSuccess="done_count += 1"/>';
const createPath = (x: number) => ({ poses: [{ x, y: 0 }] });

/** Runs `xml` against a validation service that responds after `delayMs`. A path is valid if its x is less than `maxX`. */
function startTree(xml: string, { delayMs = 30, maxX = 1 } = {}) {
  const { testNetwork, sendGoal, waitForResult } = createNav2Fixture(false);
  const type = types.getServiceType('nav2_msgs/srv/IsPathValid');
  const server = { maxX, requestCount: 0 };
  testNetwork.createNode().createService('is_path_valid', type, (request, sendResponse) => {
    server.requestCount++;
    const is_valid = type.request.decode(request).path.poses[0].pose.position.x < server.maxX;
    testNetwork.clock.schedule(delayMs, () => sendResponse(type.response.encode({ is_valid })));
  });
  const goal = sendGoal(xml, {
    path: createPath(0),
    other_path: createPath(5),
    halt_count: 0,
    done_count: 0,
    is_safe: true,
  });
  return { testNetwork, server, waitForResult: () => waitForResult(goal) };
}

const addDelayedScript = (delayMs: number, code: string, xml: string): string =>
  `<Parallel><Delay delay_msec="${delayMs}"><Script code="${code}"/></Delay>${xml}</Parallel>`;

describe.each([
  `<ReactiveSequence>${IS_PATH_VALID_XML}${WORK_XML}</ReactiveSequence>`,
  `<ReactiveSequence><ValidatePath path="{path}"/>${IS_PATH_VALID_XML}${WORK_XML}</ReactiveSequence>`,
  `<ReactiveSequence><Sequence><AlwaysSuccess/>${IS_PATH_VALID_XML}</Sequence>${WORK_XML}</ReactiveSequence>`,
  `<ReactiveFallback><Inverter>${IS_PATH_VALID_XML}</Inverter>${WORK_XML}</ReactiveFallback>`,
  `<WhileDoElse>${IS_PATH_VALID_XML}${WORK_XML}<AlwaysFailure/></WhileDoElse>`,
  `<NonblockingSequence>${IS_PATH_VALID_XML}${WORK_XML}</NonblockingSequence>`,
])('%s', (xml) => {
  test('does not halt the action while the path is valid', () => {
    const { waitForResult } = startTree(xml);
    const { status, blackboard, durationMs } = waitForResult();
    expect([status, blackboard.halt_count, blackboard.done_count]).toEqual(['SUCCESS', 0, 1]);
    expect(durationMs).toBeLessThan(1200);
  });

  test('halts the action when the path becomes invalid', () => {
    const { testNetwork, server, waitForResult } = startTree(xml);
    testNetwork.advance(500);
    server.maxX = 0;
    const { blackboard, durationMs } = waitForResult();
    expect([blackboard.halt_count, blackboard.done_count]).toEqual([1, 0]);
    expect(durationMs).toBeLessThan(120);
  });

  test('does not start the action for an invalid path', () => {
    expect(startTree(xml, { maxX: 0 }).waitForResult().blackboard).toMatchObject({ halt_count: 0, done_count: 0 });
  });

  test('has no restarts-forever warning', () => {
    expect(checkFiles({ 'tree.xml': createFormat4Xml(createTreeXml('Main', xml)) }).join()).not.toContain(
      'restarts-forever',
    );
  });
});

test.each([
  ['before', `<ScriptCondition code="is_safe"/>${IS_PATH_VALID_XML}`],
  ['after', `${IS_PATH_VALID_XML}<ScriptCondition code="is_safe"/>`],
])('a guard %s a pending condition halts the action without waiting for the response', (_title, guards) => {
  const xml = addDelayedScript(500, 'is_safe := false', `<ReactiveSequence>${guards}${WORK_XML}</ReactiveSequence>`);
  const { status, blackboard, durationMs } = startTree(xml, { delayMs: 400 }).waitForResult();
  expect([status, blackboard.halt_count]).toEqual(['FAILURE', 1]);
  expect(durationMs).toBeLessThan(600);
});

test('a guard that succeeds for one tick lets the condition after it complete', () => {
  const checkXml = `<ReactiveSequence><TimeExpired seconds="0.3"/><Inverter>${IS_PATH_VALID_XML}</Inverter></ReactiveSequence>`;
  const { testNetwork, server, waitForResult } = startTree(
    `<ReactiveFallback>${checkXml}${WORK_XML}</ReactiveFallback>`,
  );
  testNetwork.advance(500);
  server.maxX = 0;
  expect(waitForResult().blackboard).toMatchObject({ halt_count: 1, done_count: 0 });
  expect(server.requestCount).toBe(2);
});

test('a path that is replaced before the response is validated again', () => {
  const { server, waitForResult } = startTree(addDelayedScript(10, 'path := other_path', IS_PATH_VALID_XML));
  expect([waitForResult().status, server.requestCount]).toEqual(['FAILURE', 2]);
});

test('two conditions send at most one request each in a timer period', () => {
  const xml = `<ReactiveSequence>${IS_PATH_VALID_XML}${IS_PATH_VALID_XML}${WORK_XML}</ReactiveSequence>`;
  const { server, waitForResult } = startTree(xml, { delayMs: 0 });
  const { durationMs } = waitForResult();
  expect(server.requestCount).toBeLessThanOrEqual((2 * durationMs) / 10);
});
