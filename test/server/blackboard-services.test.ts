import { startServiceCall } from '../support/services.ts';
import { createActionXml, TestNetwork } from '../support/test-network.ts';

let network;
beforeEach(() => (network = new TestNetwork()));

function callService(name, typeName, request) {
  const call = startServiceCall(network, `/bt_executor/${name}`, `bt_executor/srv/${typeName}`, request);
  network.advanceUntil(() => call.response);
  return call.response;
}

const getEntries = (...keys) => callService('get_blackboard', 'GetBlackboard', { keys });
const setEntries = (blackboard) => callService('set_blackboard', 'SetBlackboard', { blackboard });

function startGuardedRun() {
  network.startActionServer('work');
  const goal = network.startExecutor().send({
    tree_xml: `<ReactiveSequence><ScriptCondition code="limit > 0"/>${createActionXml('work', 'goal="{order: {count}}"')}</ReactiveSequence>`,
    payload: '{limit: 9007199254740993, count: 2}',
  });
  network.advance(100);
  return goal;
}

test('get_blackboard returns all entries or the requested ones, and names a key that is not set', () => {
  startGuardedRun();
  expect(getEntries()).toEqual({ success: true, message: '', blackboard: 'limit: 9007199254740993\ncount: 2' });
  expect(getEntries('count', 'limt')).toEqual({
    success: false,
    message: 'The blackboard has no "limt". Did you mean "limit"?',
    blackboard: 'count: 2',
  });
});

test('set_blackboard writes entries, which a guard reads in the next tick', () => {
  const goal = startGuardedRun();
  expect(setEntries('{limit: 0, count: null}')).toEqual({ success: true, message: '' });
  network.advance(20);
  expect([goal.endStatus, goal.blackboard]).toEqual(['aborted', { limit: 0 }]);
});

test('set_blackboard rejects an invalid map, and warns about a key that the tree does not read', () => {
  startGuardedRun();
  expect(setEntries('{limit: 0, count: [')).toEqual({
    success: false,
    message: expect.stringContaining('not valid YAML'),
  });
  expect(setEntries('limt: 0')).toEqual({ success: true, message: expect.stringContaining('Did you mean "limit"?') });
  expect(getEntries('limit').blackboard).toBe('limit: 9007199254740993');
});

test('both services fail without a run', () => {
  network.startExecutor();
  for (const response of [getEntries(), setEntries('limit: 1')])
    expect(response).toMatchObject({ success: false, message: 'No tree is running.' });
});

test('the feedback has the current item of each enclosing loop', () => {
  network.startActionServer('work', { durationMs: 200 });
  const goal = network
    .startExecutor()
    .run(
      `<LoopString name="Orders" queue="A;B"><LoopInt name="Pallets" queue="7">${createActionXml('work')}</LoopInt></LoopString>`,
    );
  expect(goal.loopItems).toEqual([
    ['Orders item 1: "A"', 'Pallets item 1: 7'],
    ['Orders item 2: "B"', 'Pallets item 1: 7'],
  ]);
});
