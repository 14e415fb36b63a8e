import { deserialize, serialize } from 'node:v8';
import { createTestTree } from '../support/trees.ts';

const FINALLY_XML = '<Finally><Main/><Cleanup/></Finally>';
const THROWING_XML = '<Finally><Parallel><Main/><Script code="missing += 1"/></Parallel><Cleanup/></Finally>';

test.each([
  ['SUCCESS', 'SUCCESS', 'SUCCESS'],
  ['FAILURE', 'SUCCESS', 'FAILURE'],
  ['SUCCESS', 'FAILURE', 'FAILURE'],
  ['SUCCESS', 'SKIPPED', 'SUCCESS'],
  ['SKIPPED', 'SUCCESS', 'SKIPPED'],
])(
  'Finally with a first child that returns %s and a cleanup that returns %s returns %s',
  (mainStatus, cleanupStatus, expected) => {
    const { runTicks } = createTestTree(FINALLY_XML, {
      Main: `RUNNING ${mainStatus}`,
      Cleanup: `RUNNING ${cleanupStatus}`,
    });
    expect(runTicks(3)).toEqual([
      'RUNNING: tick Main',
      'RUNNING: tick Main, tick Cleanup',
      `${expected}: tick Cleanup`,
    ]);
  },
);

test('the cleanup does not run if the first child is skipped when it starts', () => {
  const { tick, halt } = createTestTree(FINALLY_XML, { Main: 'SKIPPED', Cleanup: 'SUCCESS' });
  expect([tick(), halt()]).toEqual(['SKIPPED: tick Main', '']);
});

test.each([
  [0, 'halt Main, tick Cleanup, halt Cleanup'],
  [20, 'halt Main, tick Cleanup, tick Cleanup, halt Cleanup'],
  [500, 'halt Main, tick Cleanup, tick Cleanup, tick Cleanup'],
])('a halt with halt_timeout_msec="%d" gives the events: %s', (timeoutMs, expected) => {
  const { tick, halt } = createTestTree(`<Finally halt_timeout_msec="${timeoutMs}"><Main/><Cleanup/></Finally>`, {
    Main: 'RUNNING',
    Cleanup: 'RUNNING RUNNING SUCCESS',
  });
  tick();
  expect(halt()).toBe(expected);
});

test('an error halts the first child, and is thrown after the cleanup, which runs only once', () => {
  const { tick, halt } = createTestTree(THROWING_XML, { Main: 'RUNNING', Cleanup: 'RUNNING SUCCESS' });
  expect(tick()).toBe('RUNNING: tick Main, halt Main, tick Cleanup');
  expect(tick).toThrow(/Finally\/Parallel\/Script: .*"missing"/);
  expect(halt()).toBe('tick Cleanup');
});

test('a halt during the cleanup throws the pending error', () => {
  const { tick, halt } = createTestTree(THROWING_XML, { Main: 'RUNNING', Cleanup: 'RUNNING' });
  tick();
  expect(halt).toThrow('"missing"');
});

test('a snapshot includes the pending error', () => {
  const original = createTestTree(THROWING_XML, { Main: 'RUNNING', Cleanup: 'RUNNING' });
  const restoredTree = createTestTree(THROWING_XML, { Main: 'RUNNING', Cleanup: 'SUCCESS' });
  original.tick();
  restoredTree.tree.restoreSnapshot(deserialize(serialize(original.tree.getSnapshot())));
  expect(restoredTree.tick).toThrow(/Finally\/Parallel\/Script: .*"missing"/);
});
