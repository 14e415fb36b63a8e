import { jest } from '@jest/globals';
import { createTestTree, getLoadErrors } from '../support/trees.ts';

const createLoopXml = (queue, id = 'Loop') => `<${id} queue="${queue}" value="{item}"><AlwaysSuccess/></${id}>`;

/** Ticks the loop until it completes, and returns the items that it ran. */
function runRemainingItems({ tick, board }) {
  const items = [];
  while (tick() === 'RUNNING') items.push(board.get('item'));
  return items;
}

test('a queue that was never written is an error, and so is a missing port', () => {
  expect(createTestTree(createLoopXml('{orders}')).tick).toThrow('the blackboard has no "orders"');
  expect(getLoadErrors('<Loop><AlwaysSuccess/></Loop>')).toEqual([expect.stringContaining('needs the port "queue"')]);
});

describe.each([
  ['ABCZ', 'CZ'],
  ['ABCA', 'CA'],
  ['ZABC', 'ZC'],
  ['CBA', 'C'],
  ['C', 'C'],
  ['AB', ''],
  ['', ''],
  ['XY', 'XY'],
])('if the queue ABC becomes "%s" after B, the loop runs "%s"', (newQueue, expected) => {
  const createOrders = (names) => [...names].map((name) => ({ name, pose: { x: 1 } }));
  const createUpdatedLoop = () => {
    const loop = createTestTree(createLoopXml('{orders}'));
    loop.board.set('orders', createOrders('ABC'));
    loop.runTicks(2);
    loop.board.set(
      'orders',
      createOrders(newQueue).map(({ name, pose }) => ({ pose, name })),
    );
    return loop;
  };

  test('in the same tree', () => {
    expect(runRemainingItems(createUpdatedLoop())).toEqual(createOrders(expected));
  });

  test('after each restore of a snapshot', () => {
    const snapshot = createUpdatedLoop().tree.getSnapshot();
    const restoredTree = createTestTree(createLoopXml('{orders}'));
    for (let restoreCount = 0; restoreCount < 2; restoreCount++) {
      restoredTree.tree.restoreSnapshot(snapshot);
      expect(runRemainingItems(restoredTree)).toEqual(createOrders(expected));
    }
  });
});

test('an item that is added while the last item runs does not interrupt it', () => {
  const { tick, board } = createTestTree('<Loop queue="{orders}" value="{item}"><A/></Loop>', { A: 'RUNNING SUCCESS' });
  const tickWithQueue = (orders) => (board.set('orders', orders), `${tick()} ${board.get('item')}`);
  expect([['a'], ['a', 'z'], ['a', 'z'], ['a', 'z']].map(tickWithQueue)).toEqual([
    'RUNNING: tick A a',
    'RUNNING: tick A a',
    'RUNNING: tick A z',
    'SUCCESS z',
  ]);
});

test("a loop runs the items that its child's script appends", () => {
  const xml = `<LoopInt queue="{list}" value="{item}"><Script code="list = item > 2 ? list : list .. ';' .. (item + 1)"/></LoopInt>`;
  const loop = createTestTree(xml);
  loop.board.set('list', '1');
  expect(runRemainingItems(loop)).toEqual([1, 2, 3]);
});

test.each([
  ['Loop', '[{x: 1, y: 0}, {x: 0}]', [{ x: 1, y: 0 }, { x: 0 }]],
  ['Loop', '[]', []],
  ['LoopInt', ' [1, 2] ', [1, 2]],
  ['LoopString', "[007, 'a;b']", ['007', 'a;b']],
  ['LoopString', '[a];[b]', ['[a]', '[b]']],
])('%s with queue="%s" runs %j', (id, queue, expected) => {
  expect(runRemainingItems(createTestTree(createLoopXml(queue, id)))).toEqual(expected);
});

test('a malformed YAML list is a load error', () => {
  expect(getLoadErrors(createLoopXml('[{x: 1]'))).toEqual([expect.stringContaining('Loop, port "queue"')]);
});

test('appending to a reordered queue reads no field of its items', () => {
  const readId = jest.fn();
  const [firstItem, secondItem, thirdItem] = [1, 2, 3].map(() =>
    Object.defineProperty({}, 'id', { get: readId, enumerable: true }),
  );
  const { board, tick } = createTestTree('<Loop queue="{items}" value="{item}"><AlwaysSuccess/></Loop>');
  const visitedItems = [[firstItem], [secondItem, firstItem], [secondItem, firstItem, thirdItem]].map((items) => {
    board.set('items', items);
    tick();
    return [firstItem, secondItem, thirdItem].indexOf(board.get('item'));
  });
  expect([visitedItems, readId.mock.calls.length]).toEqual([[0, 1, 2], 0]);
});
