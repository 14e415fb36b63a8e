import { Status } from '../../src/core/status.ts';
import { FailureReport } from '../../src/reporting/failure-report.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import {
  CHANGING_FAILURE_XML,
  createDelayedTopicNetwork,
  createFiveFailuresNetwork,
  createTestOutline,
  createTransitionEvent,
  createWideTreeXml,
  FIVE_FAILURES_GOAL,
  normalizeDurations,
  observeRun,
  SWITCH_CASES_XML,
} from './support.ts';

const createFailureXml = (name: string): string => `<AlwaysFailure name="${name}"/>`;
const summarizeFailures = ({ result }): string[] =>
  result.failures.map(
    ({ path, count, decisive }) => `${path.split('/').at(-1)} ${count}${decisive ? ' decisive' : ''}`,
  );
const getFallbackWarnings = (logs: string[]): string[] => logs.filter((line) => line.includes('All alternatives of'));

test("five failed alternatives are listed as root causes in the action's result and in the log", () => {
  const { result, logs } = observeRun(FIVE_FAILURES_GOAL, createFiveFailuresNetwork());
  const defaultPose =
    '{header: {stamp: {sec: 0, nanosec: 0}, frame_id: ""}, ' +
    'pose: {position: {x: 0, y: 0, z: 0}, orientation: {x: 0, y: 0, z: 0, w: 1}}}';
  expect(normalizeDurations(result.return_message).replaceAll(/\(\S+:(\d+)\)/g, '($1)')).toBe(
    [
      'FiveFailures failed.',
      'What ended the run:',
      '  1. Recover/IsNear (5), 0 ms',
      '     false: distance < 0.5 (distance = 2.5)',
      '  2. Recover/Dock (6), 500 ms',
      '     unavailable: no example_interfaces/action/Fibonacci server appeared at /dock within 0.5 s',
      '     request: {order: 0}',
      '  3. Recover/Retry/Spin (8), 3 times, 0 ms in all',
      '     rejected: /spin rejected the goal',
      '     request: {order: 0}',
      '  4. Recover/Plan (10), 1.2 s',
      '     aborted (error code 208): /plan aborted the goal: no path to the Küche',
      `     request: {goal: ${defaultPose}, viapoints: [], start: ${defaultPose}, planner_id: "", use_start: false}`,
      '  5. Recover/BackUpTimeout (11), 400 ms',
      '     timed out: BackUp had not ended after 400 ms',
    ].join('\n'),
  );
  expect(result.failures.map(({ reason }) => reason)).toEqual([
    'false',
    'unavailable',
    'rejected',
    'aborted',
    'timed out',
  ]);
  expect(result.failures[3]).toMatchObject({
    error_code: 208,
    count: 1,
    duration: expect.closeTo(1.2, 1),
    decisive: true,
  });
  expect(logs).toContain(`error: ${result.return_message}`);
});

test('a successful run lists its recovered failures, grouped', () => {
  const testNetwork = new TestNetwork();
  testNetwork.startActionServer('work', { rejectionCount: 2, durationMs: 10 });
  const { result } = observeRun(`<Retry num_attempts="5">${createActionXml('work')}</Retry>`, testNetwork);
  expect(result.node_status).toBe('SUCCESS');
  expect(result.failures).toMatchObject([{ reason: 'rejected', count: 2, decisive: false }]);
});

test.each([
  [
    'a failed alternative of a Fallback that succeeded',
    `<Sequence><Fallback>${createFailureXml('A')}<AlwaysSuccess/></Fallback>${createFailureXml('B')}</Sequence>`,
    ['A 1', 'B 1 decisive'],
  ],
  [
    'a failure in a branch that was halted',
    `<Timeout msec="100"><Fallback>${createFailureXml('A')}<Sleep msec="900"/></Fallback></Timeout>`,
    ['A 1', 'Timeout 1 decisive'],
  ],
  [
    'a failure of a later child in an earlier attempt',
    `<Sequence><Script code="count := 0"/><Retry num_attempts="2"><Sequence>
       <ScriptCondition name="A" code="count == 0"/><Script code="count += 1"/>${createFailureXml('B')}</Sequence></Retry></Sequence>`,
    ['B 1', 'A 1 decisive'],
  ],
  [
    'a failure that an Inverter converted to SUCCESS',
    `<Sequence><Inverter>${createFailureXml('A')}</Inverter><Inverter name="Not"><AlwaysSuccess/></Inverter></Sequence>`,
    ['A 1', 'Not 1 decisive'],
  ],
])('%s is not a root cause', (_, xml, expected) => {
  const run = observeRun(xml);
  expect(summarizeFailures(run)).toEqual(expected);
  expect(run.result.return_message).toMatch(/What ended the run:\n.*\n.*\nFailures that did not end the run:\n/);
});

test('a Switch case that failed in an earlier cycle is not a root cause', () => {
  expect(summarizeFailures(observeRun(SWITCH_CASES_XML))).toEqual([
    'First 1',
    'Second 1 decisive',
    'IsFirstCycle 1 decisive',
  ]);
});

test('each result of a node whose failure reason changes is counted under its own reason', () => {
  const { events, result } = observeRun(CHANGING_FAILURE_XML, createDelayedTopicNetwork());
  expect(result.failures).toMatchObject([{ reason: 'no data' }, { reason: 'false' }]);
  const changeTick = events.find(({ type }) => type === 'failure').tick;
  const firstFailureTick = events.find((event) => event.type === 'transition' && event.failure).tick;
  const lastTick = events.at(-1).tick;
  expect(result.failures.map(({ count }) => count)).toEqual([changeTick - firstFailureTick, lastTick - changeTick + 1]);
});

test('repeated failures within one tick are counted', () => {
  expect(summarizeFailures(observeRun(`<Retry num_attempts="40">${createFailureXml('A')}</Retry>`))).toEqual([
    'A 40 decisive',
  ]);
});

test('a "no data" error is the root cause of the run that it stops, and an exception has no root cause', () => {
  const getFailuresWithLastChild = (lastChildXml: string) =>
    summarizeFailures(observeRun(`<Fallback>${createFailureXml('A')}${lastChildXml}</Fallback>`));
  const conditionXml = '<TopicCondition name="B" topic_name="flag" type="std_msgs/msg/Bool" test="msg.data"/>';
  expect(getFailuresWithLastChild(conditionXml)).toEqual(['A 1', 'B 1 decisive']);
  expect(getFailuresWithLastChild('<Script code="a := unwritten"/>')).toEqual(['A 1']);
});

test('a failure that preceded a SUCCESS of the same node is not a root cause', () => {
  const report = new FailureReport(createTestOutline(createFailureXml('A')));
  report.applyEvent(createTransitionEvent(0, 0, Status.IDLE, Status.FAILURE, { reason: 'rejected', message: '' }));
  report.applyEvent(createTransitionEvent(1, 0, Status.FAILURE, Status.SUCCESS));
  report.applyEvent(
    createTransitionEvent(2, 0, Status.SUCCESS, Status.FAILURE, { reason: 'aborted', message: 'nul \0' }),
  );
  expect(report.getEntries()).toMatchObject([{ decisive: false }, { decisive: true, message: 'nul \\u0000' }]);
});

test('distinct messages of one node are merged into four entries that preserve the total count', () => {
  const report = new FailureReport(createTestOutline(createFailureXml('A')));
  for (let attempt = 0; attempt < 1000; attempt++) {
    report.applyEvent(createTransitionEvent(attempt * 10, 0, Status.FAILURE, Status.RUNNING));
    report.applyEvent(
      createTransitionEvent(attempt * 10 + 5, 0, Status.RUNNING, Status.FAILURE, {
        reason: 'aborted',
        message: `${attempt}`,
      }),
    );
  }
  expect(report.getEntries().map(({ message, count }) => [message, count])).toEqual([
    ['0', 1],
    ['1', 1],
    ['2', 1],
    ['999', 997],
  ]);
  expect(report.formatFailures()).toContain('997 times, 5.0 s in all');
});

test('a report of many failures is truncated to the root cause and the latest failures', () => {
  const recoveredFailuresXml = createWideTreeXml(
    500,
    1,
    (index) => `<ForceSuccess>${createFailureXml(`N${index}`)}</ForceSuccess>`,
  );
  const run = observeRun(`<Sequence>${recoveredFailuresXml}${createFailureXml('Last')}</Sequence>`);
  expect(summarizeFailures(run)).toHaveLength(200);
  expect(summarizeFailures(run).slice(-2)).toEqual(['N499 1', 'Last 1 decisive']);
  expect(run.result.return_message.split('\n')).toHaveLength(26);
  expect(run.result.return_message).toMatch(/and 490 others$/);
});

describe('a Fallback whose alternatives all fail', () => {
  const chainXml = `<Fallback name="Chain">${createFailureXml('A')}<Sequence><Sleep msec="1000"/>${createFailureXml('B')}</Sequence></Fallback>`;

  test('logs their causes at most once in 10 s, even if the run succeeds', () => {
    const { result, logs } = observeRun(`<Repeat num_cycles="15"><ForceSuccess>${chainXml}</ForceSuccess></Repeat>`);
    expect(result.node_status).toBe('SUCCESS');
    expect(getFallbackWarnings(logs).map((line) => line.replace(/ of \S+Chain \(.*?\)/, ''))).toEqual([
      'warn: All alternatives failed:\n  A: false: returned FAILURE\n  B: false: returned FAILURE',
      'warn: All alternatives failed (9 earlier warnings suppressed):\n  A: false: returned FAILURE\n  B: false: returned FAILURE',
    ]);
  });

  test('is limited to five warnings in 10 s, each with at most twelve causes', () => {
    const wideFallbackXml = `<ForceSuccess><Fallback>${createFailureXml('A').repeat(30)}</Fallback></ForceSuccess>`;
    const warnings = getFallbackWarnings(observeRun(createWideTreeXml(20, 1, () => wideFallbackXml)).logs);
    expect(warnings.map((text) => text.split('\n').length)).toEqual([14, 14, 14, 14, 14]);
    expect(warnings[0]).toMatch(/and more$/);
  });
});
