import { basename, join } from 'node:path';
import { checkLibrary } from '../../src/analysis/check.ts';
import { createLibrary, createTree, VirtualClock } from '../../src/index.ts';
import { createOutline } from '../../src/loader/outline.ts';
import { createTempDirectory, registry } from '../support/trees.ts';

const ADD_LATER_YAML = `constants: { SHORT: 100 }
AddLater:
  tree: |
    <Sequence>
      <SetBlackboard output_key="_copy" value="{value}"/>
      <Sleep msec="{delay}"/>
      <Script code="sum := _copy + step"/>
    </Sequence>
  inputs: [step]
  defaults: { delay: SHORT, step: 1 }
  outputs: [sum]
`;

const loadTree = (leavesYaml, xml) =>
  createLibrary().loadFile(join(createTempDirectory({ 'leaves.yaml': leavesYaml, 'main.xml': xml }), 'main.xml'));

function getDiagnostics(leavesYaml, xml = '<AlwaysSuccess/>', otherFiles = {}) {
  const paths = [createTempDirectory({ 'leaves.yaml': leavesYaml, 'main.xml': xml, ...otherFiles })];
  return checkLibrary({ registry, paths }).diagnostics.map(
    ({ file, line, column, message }) => `${basename(file)}:${line}:${column} ${message}`,
  );
}

test('each call has its own inputs, defaults, outputs and private keys', () => {
  const xml = '<Parallel><AddLater value="1" sum="{first}"/><AddLater value="5" step="2" sum="second"/></Parallel>';
  const clock = new VirtualClock();
  const tree = createTree(loadTree(ADD_LATER_YAML, xml), clock);
  expect(tree.tick()).toBe('RUNNING');
  clock.advance(100);
  expect([tree.tick(), tree.board.getValues()]).toEqual(['SUCCESS', { first: 2, second: 7 }]);
  expect(getDiagnostics(ADD_LATER_YAML, xml)).toEqual([]);
});

test.each([
  ['', 3],
  ['point="{x: 5, y: 6}"', 11],
])('an entry reads the members of the map in its port: %j', (attribute, expectedSum) => {
  const leavesYaml =
    'Add:\n  tree: <Script code="sum := point.x + point.y"/>\n  inputs: point\n  outputs: sum\n  defaults: { point: { x: 1, y: 2 } }';
  const tree = createTree(loadTree(leavesYaml, `<Add sum="{sum}" ${attribute}/>`));
  expect([tree.tick(), tree.board.get('sum')]).toEqual(['SUCCESS', expectedSum]);
});

test('the outline and a snapshot contain the nodes of the entry', () => {
  const loadedTree = loadTree(ADD_LATER_YAML, '<AddLater value="1" sum="{sum}"/>');
  expect(createOutline(loadedTree.definition).nodes.map(({ kind, line }) => `${kind} ${line}`)).toEqual([
    'subtree 1',
    'control 4',
    'action 5',
    'action 6',
    'action 7',
  ]);
  const clock = new VirtualClock();
  const [tree, restoredTree] = [createTree(loadedTree, clock), createTree(loadedTree, clock)];
  tree.tick();
  restoredTree.restoreSnapshot(tree.getSnapshot());
  clock.advance(100);
  expect([restoredTree.tick(), restoredTree.board.get('sum')]).toEqual(['SUCCESS', 2]);
});

test.each([
  [
    'A:\n  tree: |\n    <Sequence>\n      <Sleep msek="1" msec="1"/>\n    </Sequence>',
    'leaves.yaml:4:14 Sleep has no port "msek"',
  ],
  ['A:\n  tree: <Slep/>', 'leaves.yaml:2:9 Unknown node "Slep"'],
  ['A:\n  tree: "<Sleep msec=\\"x\\"/>"', 'leaves.yaml:2:3 Sleep, port "msec"'],
  ['\nA:\n  tree: |\n    <Sequence>\n    </Fallback>', 'leaves.yaml:5:'],
  ['A:\n  tree: <AlwaysSuccess/>\n  output: [x]', 'leaves.yaml:3:3 A: Unknown key "output"'],
  ['A:\n  tree: <AlwaysSuccess/>\n  defaults: { x: 1 }', 'leaves.yaml:3:15 A: There is no {x}'],
  ['A:\n  tree: <Sleep msec="{name}"/>', 'leaves.yaml:2:3 A: "name" is a reserved attribute'],
  ['A:\n  tree: <AlwaysSuccess/>\nB:\n  node: A', 'leaves.yaml:4:3 B: A is a subtree'],
  ['A:\n  tree: <A/>', 'leaves.yaml:2:9 Subtrees call each other in a cycle: A -> A.'],
])('check reports the unused entry %j at its location', (leavesYaml, expectedText) => {
  expect(getDiagnostics(leavesYaml)).toEqual([expect.stringContaining(expectedText)]);
});

test.each([
  ['<AddLater value="{x: {key}}"/>', 'expected a constant map or list, found {key}'],
  ['<AddLater/>', 'main.xml:1:1 AddLater needs the port "value"'],
  ['<AddLater value="1" dely="1"/>', 'main.xml:1:21 AddLater has no port "dely"'],
  ['<AddLater value="1" delay="{unset}"/>', 'reads "unset", which nothing writes'],
])('check reports the call %s', (xml, expectedText) => {
  expect(getDiagnostics(ADD_LATER_YAML, xml)).toContainEqual(expect.stringContaining(expectedText));
});

test('entries that expand beyond the node limit are rejected', () => {
  const createEntry = (_, index) => `E${index}:\n  tree: <Sequence><E${index + 1}/><E${index + 1}/></Sequence>\n`;
  const leavesYaml = `${Array.from({ length: 30 }, createEntry).join('')}E30:\n  node: AlwaysSuccess`;
  expect(() => loadTree(leavesYaml, '<E0/>')).toThrow('exceeds the limit');
});

test("an entry can use the entries and the trees of its own directory, from another directory's tree", () => {
  const otherFiles = {
    'arm/leaves.yaml':
      'Pick:\n  tree: <Sequence><Grip/><SubTree ID="lift" delay="1"/></Sequence>\nGrip:\n  node: AlwaysSuccess',
    'arm/pick.xml': '<Pick/>',
    'arm/lift.xml': '<Sleep msec="{delay}"/>',
  };
  expect(getDiagnostics('', '<SubTree ID="pick"/>', otherFiles)).toEqual([]);
});
