import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createActionXml, TestNetwork } from '../support/test-network.ts';
import { runCli, useFakeTime } from '../support/commands.ts';
import { observeRun } from './support.ts';

const createLoopXml = (queue: string, bodyXml: string): string =>
  `<Loop name="Jobs" queue="${queue}" value="{job}">${bodyXml}</Loop>`;
const getItemCounts = ({ result }) => result.failures.map(({ loop_items, count }) => [loop_items.join(' / '), count]);

function createAbortingNetwork(): TestNetwork {
  const testNetwork = new TestNetwork();
  testNetwork.startActionServer('work', { durationMs: 10, endStatus: 'aborted' });
  return testNetwork;
}

test('failures for different loop items are separate entries, each with its goal', () => {
  const attemptsXml = `<Retry num_attempts="2">${createActionXml('work', 'goal="{order: \'{job}\'}"')}</Retry>`;
  const bodyXml = `<Fallback>${attemptsXml}<AlwaysSuccess _failureIf="job == 8"/></Fallback>`;
  const { result } = observeRun(createLoopXml('[7, 8]', bodyXml), createAbortingNetwork());
  expect(result.failures.slice(0, 2)).toMatchObject([
    { request: '{order: 7}', loop_items: ['Jobs item 1: 7'], count: 2, decisive: false, has_other_items: false },
    { request: '{order: 8}', loop_items: ['Jobs item 2: 8'], count: 2, decisive: true, has_other_items: false },
  ]);
  expect(result.return_message).toContain(
    '/work aborted the goal\n     loop: Jobs item 2: 8\n     request: {order: 8}',
  );
});

test('a failure has the items of all enclosing loops, outermost first, through a subtree', () => {
  const run = observeRun(`<root BTCPP_format="4" main_tree_to_execute="Main">
    <BehaviorTree ID="Main">${createLoopXml('[{id: A}]', '<SubTree ID="Inner"/>')}</BehaviorTree>
    <BehaviorTree ID="Inner"><LoopInt queue="5" value="{shelf}"><AlwaysFailure/></LoopInt></BehaviorTree></root>`);
  expect(getItemCounts(run)).toEqual([['Jobs item 1: {id: "A"} / LoopInt item 1: 5', 1]]);
});

test('a leaf whose status remains FAILURE between items is reported for each item', () => {
  const bodyXml = '<ForceSuccess><Retry num_attempts="3"><AlwaysFailure/></Retry></ForceSuccess>';
  expect(getItemCounts(observeRun(createLoopXml('a;b', bodyXml)))).toEqual([
    ['Jobs item 1: "a"', 3],
    ['Jobs item 2: "b"', 3],
  ]);
});

test('the reported item is the one in progress, even if it has been removed from the queue', () => {
  const bodyXml = '<Sequence><Script code="jobs := []"/><Sleep msec="200"/><AlwaysFailure/></Sequence>';
  const run = observeRun({ tree_xml: createLoopXml('{jobs}', bodyXml), payload: '{jobs: [a, b]}' });
  expect(getItemCounts(run)).toEqual([['Jobs item 1: "a"', 1]]);
});

test('a condition that is false for several items is one entry, which is marked', () => {
  const { result } = observeRun(
    createLoopXml('[1, 2]', '<Fallback><ScriptCondition code="job > 5"/><ScriptCondition code="job == 1"/></Fallback>'),
  );
  expect(result.failures[0]).toMatchObject({ count: 2, has_other_items: true, message: 'job > 5 (job = 2)' });
  expect(result.return_message).toContain('2 times, 0 ms in all, for several loop items; the latest:');
});

test('the entries of one node are limited to ten, and preserve the total count', () => {
  const queue = Array.from({ length: 50 }, (_, index) => index).join(';');
  const { result } = observeRun(createLoopXml(queue, '<ForceSuccess><AlwaysFailure/></ForceSuccess>'));
  expect(result.failures.map(({ count, has_other_items }) => [count, has_other_items])).toEqual([
    ...Array(9).fill([1, false]),
    [41, true],
  ]);
});

test('a service request is reported, and a large request or item is truncated', () => {
  const serviceXml = `<RosService service_name="get" type="rcl_interfaces/srv/GetParameters" request="{names: '{job}'}"/>`;
  const payload = JSON.stringify({ jobs: [Array(10_000).fill('name')] });
  const [failure] = observeRun({ tree_xml: createLoopXml('{jobs}', serviceXml), payload }).result.failures;
  expect(failure.request).toMatch(/^\{names: \["name", .*…$/);
  expect([failure.request.length, failure.loop_items[0].length]).toEqual([500, 'Jobs item 1: '.length + 200]);
});

test("a goal that cannot be encoded is not reported with the previous execution's goal", () => {
  const bodyXml = `<ForceSuccess>${createActionXml('work', 'goal="{order: \'{job}\'}"')}</ForceSuccess>`;
  const { result } = observeRun(createLoopXml('[1, many]', bodyXml), createAbortingNetwork());
  expect(result.failures).toMatchObject([{ request: '{order: 1}' }, { reason: 'invalid message', request: '' }]);
});

describe('a recording', () => {
  useFakeTime();

  test('retains the request and the loop items for `replay --summary`', async () => {
    using directory = mkdtempDisposableSync(join(tmpdir(), 'failure-details-'));
    const [treeFile, recordFile] = ['tree.xml', 'run.mcap'].map((name) => join(directory.path, name));
    writeFileSync(treeFile, createLoopXml('[7]', createActionXml('work', 'goal="{order: \'{job}\'}"')));
    await runCli('run', treeFile, '--sim', '--record', recordFile);
    const { output } = await runCli('replay', '--summary', recordFile);
    expect(output).toContain('\n     loop: Jobs item 1: 7\n     request: {order: 7}\n');
  });
});
