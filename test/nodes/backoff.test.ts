import { createTestTree, getLoadErrors } from '../support/trees.ts';

const RETRY_XML = '<Retry num_attempts="4" delay_msec="100" backoff_factor="2" max_delay_msec="300"><A/></Retry>';

test('the delay grows to its maximum, and does not follow the last attempt', () => {
  const { clock, tick } = createTestTree(RETRY_XML, { A: 'FAILURE' });
  const trace = [0, 99, 1, 199, 1, 299, 1, 0, 100].map((durationMs) => (clock.advance(durationMs), tick()));
  const [attemptTrace, delayTrace] = ['RUNNING: tick A', 'RUNNING'];
  expect(trace).toEqual([
    attemptTrace,
    delayTrace,
    attemptTrace,
    delayTrace,
    attemptTrace,
    delayTrace,
    'FAILURE: tick A',
    attemptTrace,
    attemptTrace,
  ]);
});

test('a halt cancels the delay', () => {
  const { tick, halt } = createTestTree(RETRY_XML, { A: 'FAILURE SUCCESS' });
  tick();
  halt();
  expect(tick()).toBe('SUCCESS: tick A');
});

test('a snapshot contains the remaining delay', () => {
  const original = createTestTree(RETRY_XML, { A: 'FAILURE' });
  original.tick();
  original.clock.advance(60);
  const { tree, clock, tick } = createTestTree(RETRY_XML, { A: 'SUCCESS' });
  tree.restoreSnapshot(original.tree.getSnapshot());
  expect([39, 1].map((durationMs) => (clock.advance(durationMs), tick()))).toEqual(['RUNNING', 'SUCCESS: tick A']);
});

test('backoff_factor without delay_msec is a load error', () => {
  expect(getLoadErrors('<Retry num_attempts="2" backoff_factor="2"><AlwaysFailure/></Retry>')).toEqual([
    expect.stringContaining('it has no effect without "delay_msec"'),
  ]);
});

test('a limit that is lowered to the count of attempts halts the running child', () => {
  const { tree, tick } = createTestTree('<Retry num_attempts="{limit}"><A/></Retry>', { A: 'RUNNING' });
  tree.board.set('limit', 1);
  tick();
  tree.board.set('limit', 0);
  expect(tick()).toBe('FAILURE: halt A');
});
