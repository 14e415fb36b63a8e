import { createFormat4Xml, createTestTree, createTreeXml } from '../support/trees.ts';

function createModelXml(id, defaults) {
  const ports = Object.entries(defaults).map(([name, text]) => `<input_port name="${name}" default="${text}"/>`);
  return `<TreeNodesModel><SubTree ID="${id}">${ports.join('')}</SubTree></TreeNodesModel>`;
}

function runTrees(...trees) {
  const { board, tick } = createTestTree(createFormat4Xml(...trees));
  expect(tick()).toBe('SUCCESS');
  return board.getValues();
}

test('an empty default is the empty string', () => {
  const trees = [
    createTreeXml('Main', '<SubTree ID="Label"/>'),
    createTreeXml('Label', '<Script code="@label := prefix"/>'),
  ];
  expect(runTrees(...trees, createModelXml('Label', { prefix: '' }))).toEqual({ label: '' });
});

test("the main tree's defaults keep their spelling, and are numbers in arithmetic", () => {
  const tree = createTreeXml('Main', '<Script code="label := prefix .. shelf; sum := shelf + offset"/>');
  const values = runTrees(tree, createModelXml('Main', { prefix: '', shelf: '007', offset: '0.50' }));
  expect(values).toMatchObject({ label: '007', sum: 7.5 });
});

test("under _autoremap, a default applies only while the caller's key is unset", () => {
  const call = '<SubTree ID="Append" _autoremap="true"/>';
  const unset = '<UnsetBlackboard key="speed"/>';
  const body = `<Script code="log := ''"/>${call}<Script code="speed := 5"/>${call}${unset}${call}`;
  const values = runTrees(
    createTreeXml('Main', `<Sequence>${body}</Sequence>`),
    createTreeXml('Append', '<Script code="log := log .. speed"/>'),
    createModelXml('Append', { speed: '2' }),
  );
  expect(values).toEqual({ log: '252' });
});

test('an empty default counts as unset in an optional numeric port', () => {
  const trees = [
    createTreeXml('Main', '<SubTree ID="Wait"/>'),
    createTreeXml('Wait', '<Parallel failure_count="{limit}"><Script code="@done := 1"/></Parallel>'),
  ];
  expect(runTrees(...trees, createModelXml('Wait', { limit: '' }))).toEqual({ done: 1 });
});

test('a script can assign a boolean to a port whose default is a boolean', () => {
  const tree = createTreeXml('Main', '<Script code="is_loaded := !is_loaded"/>');
  expect(runTrees(tree, createModelXml('Main', { is_loaded: 'false' }))).toEqual({ is_loaded: 1 });
});
