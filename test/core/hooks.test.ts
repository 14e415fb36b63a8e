import { createTestTree } from '../support/trees.ts';

/** A tree whose root is the plug-in `Work`, which is RUNNING until `completeWork` is called, and logs its calls. */
function createWorkTree(attributes = '') {
  const calls = [];
  let status = 'RUNNING';
  const create = (node) => ({
    tick: () => (calls.push(node.running ? 'resume' : 'start'), status),
    halt: () => calls.push('halt'),
  });
  const { tree, board } = createTestTree(`<Work ${attributes}/>`, {}, (bt) => bt.action({ id: 'Work', create }));
  return { tree, board, calls, node: tree.nodes[0], completeWork: () => (status = 'SUCCESS') };
}

test('the stages run in order: precondition, before-hook, behaviour, postcondition, after-hook', () => {
  const { tree, board, calls, node, completeWork } = createWorkTree(
    `_skipIf="stage := 'pre'; false" _post="stage := 'post'"`,
  );
  node.setHooks({
    beforeTick: () => void calls.push(`before (${board.get('stage')})`),
    afterTick: (status) => void calls.push(`after ${status} (${board.get('stage')})`),
  });
  completeWork();
  expect([tree.tick(), calls]).toEqual(['SUCCESS', ['before (pre)', 'start', 'after SUCCESS (post)']]);
});

test('a precondition that determines the status bypasses the before-hook', () => {
  const { tree, calls, node } = createWorkTree('_failureIf="true"');
  node.setHooks({ beforeTick: () => 'SUCCESS' });
  expect([tree.tick(), calls]).toEqual(['FAILURE', []]);
});

test.each(['beforeTick', 'afterTick'])(
  'a final status from %s stops a running behaviour, without _onHalted',
  (hook) => {
    const { tree, board, calls, node } = createWorkTree('_onHalted="halted := true"');
    tree.tick();
    node.setHooks({ [hook]: () => 'FAILURE' });
    expect(tree.tick()).toBe('FAILURE');
    expect([calls.filter((call) => call !== 'resume'), board.getValues()]).toEqual([['start', 'halt'], {}]);
  },
);

test('a final status from afterTick stops a behaviour that started in the same tick', () => {
  const { tree, calls, node } = createWorkTree();
  node.setHooks({ afterTick: () => 'SUCCESS' });
  expect([tree.tick(), calls]).toEqual(['SUCCESS', ['start', 'halt']]);
});

test('a behaviour starts, and does not resume, after a hook has returned RUNNING for it', () => {
  const { tree, calls, node } = createWorkTree();
  node.setHooks({ beforeTick: () => 'RUNNING' });
  tree.tick();
  node.setHooks(undefined);
  tree.tick();
  tree.tick();
  expect(calls).toEqual(['start', 'resume']);
});

test('a halt calls onHalt, but not a behaviour that never started', () => {
  const { tree, calls, node } = createWorkTree();
  node.setHooks({ beforeTick: () => 'RUNNING', onHalt: () => void calls.push('onHalt') });
  tree.tick();
  tree.halt();
  expect([calls, node.status]).toEqual([['onHalt'], 'IDLE']);
});
