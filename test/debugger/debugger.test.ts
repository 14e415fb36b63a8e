import { startServiceServer } from '../support/services.ts';
import { createActionXml } from '../support/test-network.ts';
import { createFormat4Xml, createTreeXml } from '../support/trees.ts';
import { startDebuggedExecutor } from './support.ts';

const STRING = 'std_msgs/msg/String';
const TRIGGER = 'std_srvs/srv/Trigger';
const WORK = createActionXml('work');
const createPublishXml = (text) => `<RosPublish topic_name="out" type="${STRING}" message="{data: ${text}}"/>`;

let network, events, getState, executeCommand, addBreakpoint, startTree, debugServices;
beforeEach(async () => {
  ({ network, events, getState, executeCommand, addBreakpoint, startTree, debugServices } =
    await startDebuggedExecutor());
});

const getInterventions = () => events.filter(({ type }) => type === 'intervention').map(({ message }) => message);

test('a goal that is requested in the tick of a breakpoint is sent only after the resume, once', () => {
  network.startActionServer('work', { durationMs: 50 });
  const goal = startTree(`<Parallel>${WORK}<AlwaysSuccess name="Marker"/></Parallel>`);
  expect(getState()).toMatchObject({ phase: 'paused', tickCount: 0 });
  addBreakpoint('node', { node: 2 });
  expect(executeCommand('resume')).toMatchObject({ pauseReason: 'breakpoint on Parallel/Marker', tickCount: 1 });
  network.advance(60_000);
  expect(network.trace).toEqual([]);
  executeCommand('resume');
  expect([goal.endStatus, network.trace]).toEqual(['succeeded', ['work goal', 'work succeeded']]);
});

test('a breakpoint holds the messages from its node on, and the end of the run', () => {
  const messages = network.recordMessages('/out', STRING);
  const goal = startTree(`<Sequence><Sleep msec="10"/>${['a', 'b', 'c'].map(createPublishXml).join('')}</Sequence>`);
  addBreakpoint('node', { node: 3 });
  executeCommand('resume');
  network.advance(5000);
  expect([goal.endStatus, messages.map(({ data }) => data)]).toEqual([undefined, ['a']]);
  executeCommand('resume');
  expect([goal.endStatus, messages.map(({ data }) => data)]).toEqual(['succeeded', ['a', 'b', 'c']]);
});

test.each([
  ['a service leaf', `<RosService service_name="is_path_valid" type="${TRIGGER}"/>`, TRIGGER],
  ['a service condition', '<IsPathValid path="{path}"/>', 'nav2_msgs/srv/IsPathValid'],
])('the request of %s is sent once, after the breakpoint on it', (_, xml, typeName) => {
  startServiceServer(network, 'is_path_valid', typeName, () => ({}));
  const goal = startTree(xml);
  if (xml.includes('{path}')) executeCommand('setEntry', { key: 'path', value: '{poses: [{}]}' });
  addBreakpoint('node', { node: 0 });
  executeCommand('resume');
  network.advance(5000);
  expect([getState().phase, network.trace]).toEqual(['paused', []]);
  executeCommand('resume');
  network.advanceUntil(() => goal.endStatus);
  expect(network.trace).toEqual(['is_path_valid request']);
});

test('a breakpoint on a guard cancels the running goal, and does not halt its leaf', () => {
  network.startActionServer('work', { durationMs: 1000 });
  const goal = startTree(
    `<ReactiveSequence><AlwaysSuccess/>${createActionXml('work', '_onHalted="halted := true"')}</ReactiveSequence>`,
  );
  executeCommand('resume');
  const { breakpoints } = addBreakpoint('node', { node: 1 });
  expect(network.trace.splice(0)).toEqual(['work goal', 'work cancel', 'work canceled']);
  executeCommand('removeBreakpoint', { id: breakpoints[0].id });
  executeCommand('resume');
  network.advanceUntil(() => goal.endStatus);
  expect([goal.blackboard, network.trace]).toEqual([{}, ['work goal', 'work succeeded']]);
});

test('a step ticks once and sends no goal, and a forced result completes the leaf', () => {
  network.startActionServer('work');
  const goal = startTree(`<Sequence>${WORK}<Script code="done := 1"/></Sequence>`);
  expect([1, 2].map(() => executeCommand('step').pauseReason)).toEqual(['stepped to tick 1', 'stepped to tick 2']);
  executeCommand('forceResult', { node: 1, status: 'SUCCESS', isRepeated: false });
  expect(executeCommand('step')).toMatchObject({ phase: 'paused', tickCount: 3, forcedResults: [] });
  executeCommand('step');
  expect([goal.endStatus, goal.blackboard, network.trace]).toEqual(['succeeded', { done: 1 }, []]);
});

test('a forced FAILURE cancels the goal, and the report states its origin', () => {
  network.startActionServer('work');
  const goal = startTree(WORK);
  executeCommand('resume');
  executeCommand('forceResult', { node: 0, status: 'FAILURE', isRepeated: false });
  expect(network.trace).toEqual(['work goal', 'work cancel', 'work canceled']);
  expect([goal.endStatus, goal.result.return_message]).toEqual([
    'aborted',
    expect.stringContaining('the debugger forced'),
  ]);
});

test('a repeated forced result applies until it is cleared', () => {
  const goal = startTree('<ReactiveSequence><AlwaysFailure/><Sleep msec="60000"/></ReactiveSequence>');
  executeCommand('forceResult', { node: 1, status: 'SUCCESS', isRepeated: true });
  expect(executeCommand('resume').phase).toBe('running');
  executeCommand('clearForcedResult', { node: 1 });
  expect(goal.endStatus).toBe('aborted');
});

test('a failure breakpoint stops before the recovery, and not again while the failure repeats', () => {
  network.startActionServer('work');
  startTree(`<ReactiveFallback><AlwaysFailure name="IsDone"/>${WORK}</ReactiveFallback>`);
  addBreakpoint('failure');
  expect(executeCommand('resume').pauseReason).toBe('breakpoint on the failure of ReactiveFallback/IsDone');
  expect(network.trace).toEqual([]);
  expect([executeCommand('resume').phase, network.trace]).toEqual(['running', ['work goal']]);
});

test('a script breakpoint stops when it becomes true, even for a part of a tick', () => {
  const messages = network.recordMessages('/out', STRING);
  const goal = startTree(
    `<Sequence><Script code="level := 1"/>${createPublishXml('a')}<Script code="level := 0"/><Sleep msec="10"/></Sequence>`,
  );
  addBreakpoint('script', { source: 'level > 0' });
  expect([executeCommand('resume').pauseReason, messages]).toEqual(['breakpoint on level > 0', []]);
  executeCommand('resume');
  expect([goal.endStatus, messages]).toEqual(['succeeded', [{ data: 'a' }]]);
});

test("an edit of a subtree's entry is read by the next tick", () => {
  const goal = startTree(
    createFormat4Xml(
      createTreeXml('Main', '<SubTree ID="Inner" limit="1" out="{out}"/>'),
      createTreeXml('Inner', '<Script code="out := limit"/>'),
    ).replace('<root', '<root main_tree_to_execute="Main"'),
  );
  executeCommand('setEntry', { key: 'Inner#0/limit', value: '[7, "008"]' });
  executeCommand('resume');
  expect(goal.blackboard).toEqual({ out: [7, '008'] });
});

test('every intervention is logged and is an event, with no gap in the sequence numbers', () => {
  startTree('<Script code="level := 1"/>');
  addBreakpoint('failure');
  executeCommand('setEntry', { key: 'level', value: '2' });
  executeCommand('forceResult', { node: 0, status: 'SUCCESS', isRepeated: false });
  executeCommand('resume');
  const messages = [
    'added a breakpoint on failure',
    'set level to 2',
    'forced Script to return SUCCESS once',
    'requested a resume',
  ];
  expect(getInterventions()).toEqual(messages);
  expect(network.logs.filter((line) => line.includes('Debugger'))).toEqual(
    messages.map((message) => `info: Debugger: ${message}.`),
  );
  expect(events.map(({ sequence }) => sequence)).toEqual([...events.keys()]);
});

test('breakpoints are retained only for a run with the same nodes, and forced results are not', () => {
  startTree('<AlwaysSuccess/>');
  addBreakpoint('node', { node: 0 });
  executeCommand('forceResult', { node: 0, status: 'FAILURE', isRepeated: true });
  startTree('<AlwaysSuccess/>');
  expect(getState()).toMatchObject({
    breakpoints: [{ description: 'breakpoint on AlwaysSuccess' }],
    forcedResults: [],
  });
  startTree('<AlwaysFailure/>');
  expect(getState().breakpoints).toEqual([]);
});

test.each([
  [{ type: 'explode' }, 'The command is invalid'],
  [{ type: 'resume', runNumber: 0 }, 'is for run 0, but the latest run is 1'],
  [{ type: 'addBreakpoint', breakpoint: { kind: 'node', node: 1 } }, 'Expected a node index below 1'],
  [{ type: 'addBreakpoint', breakpoint: { kind: 'script', source: 'level = 1' } }, 'must not assign'],
  [{ type: 'addBreakpoint', breakpoint: { kind: 'script', source: 'levle > 1' } }, 'Did you mean "level"?'],
  [{ type: 'addBreakpoint', breakpoint: { kind: 'script', source: 'require("fs")' } }, 'require'],
  [{ type: 'setEntry', key: 'levle', value: '1' }, 'Did you mean "level"?'],
  [{ type: 'setEntry', key: 'level', value: '[1' }, ']'],
])('%j is refused with no effect', (command, expectedMessage) => {
  startTree('<Script code="level := 1"/>');
  const [state, eventCount] = [getState(), events.length];
  expect(() => debugServices.debugger.executeCommand({ runNumber: 1, ...command })).toThrow(expectedMessage);
  expect([getState(), events.length]).toEqual([state, eventCount]);
});
