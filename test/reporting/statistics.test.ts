import { Status } from '../../src/core/status.ts';
import { formatDuration } from '../../src/reporting/format.ts';
import { RunState } from '../../src/reporting/run-state.ts';
import { formatStatistics, getOrderSuggestion } from '../../src/reporting/statistics.ts';
import { createTestOutline, createTransitionEvent, createWriteEvent, observeRun } from './support.ts';

function getFinalState(xml: string): RunState {
  const { outline, events } = observeRun(xml);
  const state = new RunState(outline);
  for (const event of events) state.applyEvent(event);
  return state;
}

/** Returns a branch that runs for `durationMs`, and then succeeds if `conditionScript` is true. */
const createAlternativeXml = (name: string, durationMs: number, conditionScript: string): string =>
  `<Sequence name="${name}"><Sleep msec="${durationMs}"/><ScriptCondition code="${conditionScript}"/></Sequence>`;
const FALLBACK_INDEX = 5;
const runFourCycles = (childrenXml: string, id = 'Fallback'): RunState =>
  getFinalState(`<Sequence><Script code="cycle := 0"/><Repeat num_cycles="4">
    <Sequence><Script code="cycle += 1"/><${id}>${childrenXml}</${id}></Sequence></Repeat></Sequence>`);

test('the table has the runs, success rate, mean time and halts of each node that was ticked', () => {
  const state = getFinalState(`<Fallback><Timeout msec="200"><Sleep name="Slow" msec="900"/></Timeout>
    <Repeat num_cycles="3"><Sleep name="Quick" msec="100"/></Repeat><AlwaysSuccess/></Fallback>`);
  expect(formatStatistics(state).split('\n').slice(0, 6)).toEqual([
    '     runs   success mean time     halts  node',
    '        1      100%    500 ms         0  Fallback',
    '        1        0%    200 ms         0  ├─ Timeout',
    '        0         -         -         1  │  └─ Slow (Sleep)',
    '        1      100%    300 ms         0  ├─ Repeat',
    '        3      100%    100 ms         0  │  └─ Quick (Sleep)',
  ]);
  expect(formatStatistics(state)).not.toContain('─ AlwaysSuccess');
});

test('the advice sorts children by mean time over success rate, and keeps instantaneous and unticked ones at their indices', () => {
  const state = runFourCycles(`<ScriptCondition name="Guard" code="cycle == 9"/>
    ${createAlternativeXml('Slow', 2000, 'cycle == 1')}${createAlternativeXml('Quick', 300, 'cycle != 4')}<AlwaysSuccess name="Default"/><AlwaysFailure name="Never"/>`);
  // 2000 + 3/4 * 300 in the current order, and 300 + 1/3 * 2000 in the advised order.
  const advice =
    'Based on 4 runs, the order Guard, Quick, Slow, Default, Never would take 967 ms on average instead of 2.2 s.';
  expect(getOrderSuggestion(state, FALLBACK_INDEX)).toBe(advice);
  expect(formatStatistics(state)).toContain(advice);
});

test('there is no advice for an optimal order, or for a ReactiveFallback', () => {
  const [quickXml, slowXml] = [
    createAlternativeXml('Quick', 300, 'cycle != 4'),
    createAlternativeXml('Slow', 2000, 'true'),
  ];
  expect(getOrderSuggestion(runFourCycles(quickXml + slowXml), FALLBACK_INDEX)).toBeUndefined();
  const guardXml = '<ScriptCondition code="false"/>';
  expect(getOrderSuggestion(runFourCycles(guardXml + slowXml, 'ReactiveFallback'), FALLBACK_INDEX)).toBeUndefined();
});

test('a state restored from a JSON snapshot continues independently of the original', () => {
  const outline = createTestOutline('<Parallel><Sleep name="A" msec="1"/><Sleep name="B" msec="1"/></Parallel>');
  const originalState = new RunState(outline);
  for (const nodeIndex of [2, 1, 0])
    originalState.applyEvent(createTransitionEvent(10, nodeIndex, Status.IDLE, Status.RUNNING));
  for (const key of ['retained', 'removed']) originalState.applyEvent(createWriteEvent(10, key, '1'));
  const restoredState = new RunState(outline, JSON.parse(JSON.stringify(originalState.getSnapshot())));
  expect(restoredState.getRunningLeafNames()).toEqual(['A', 'B']);
  restoredState.applyEvent(createTransitionEvent(40, 1, Status.RUNNING, Status.SUCCESS));
  restoredState.applyEvent(createWriteEvent(40, 'removed', undefined));
  expect([
    restoredState.getRunningLeafNames(),
    restoredState.getNodeState(1).runningDurationMs,
    [...restoredState.blackboard],
    restoredState.getElapsedMs(),
  ]).toEqual([['B'], 30, [['retained', '1']], 30]);
  expect(originalState.getRunningLeafNames()).toEqual(['A', 'B']);
});

test('durations are formatted in ms, s or min', () => {
  expect([0.4, 999.7, 61_000, 179_900].map(formatDuration)).toEqual(['0 ms', '1.0 s', '61.0 s', '3 min 0 s']);
});
