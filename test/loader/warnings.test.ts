import { TreeLibrary } from '../../src/library/tree-library.ts';
import { formatDiagnostic } from '../../src/loader/diagnostics.ts';
import { createFormat4Xml, createTestTree, createTreeXml, registry } from '../support/trees.ts';

const getWarnings = (xml) => new TreeLibrary({ registry }).loadText(xml, 'a').warnings.map(formatDiagnostic);

describe('a warning reports ignored input:', () => {
  const duplicateTrees = createTreeXml('A', '<AlwaysSuccess/>') + createTreeXml('A', '<AlwaysFailure/>');

  test('a node with no opening bracket', () => {
    expect(getWarnings('<Sequence>\nSleep msec="1"/><AlwaysSuccess/></Sequence>')).toEqual([
      expect.stringMatching(/^a:2:15 .*its "<" is missing. \[ignored-text\]$/),
    ]);
  });

  test('a misspelled BTCPP_format', () => {
    expect(getWarnings(`<root BTCPP_Format="4">${createTreeXml('A', '<AlwaysSuccess/>')}</root>`)).toEqual([
      expect.stringMatching(/^a:1:7 .*Did you mean "BTCPP_format"/),
    ]);
  });

  test('elements after the root', () => {
    const xml = `${createFormat4Xml(createTreeXml('A', '<AlwaysSuccess/>'))}\n${createFormat4Xml(createTreeXml('A', '<AlwaysFailure/>'))}`;
    expect(getWarnings(xml)).toEqual([expect.stringMatching(/^a:2:1 .*after <.root>. \[ignored-text\]$/)]);
    expect(createTestTree(xml).tick()).toBe('SUCCESS');
  });

  test.each([
    [
      'the first of two trees with one ID in format 4',
      createFormat4Xml(duplicateTrees),
      'FAILURE',
      'this definition replaces it',
    ],
    ['the second in format 3', `<root>${duplicateTrees}</root>`, 'SUCCESS', 'this definition is ignored'],
  ])('%s', (_, xml, status, message) => {
    expect(getWarnings(xml)).toEqual([expect.stringContaining(`${message}. [duplicate-tree]`)]);
    expect(createTestTree(xml).tick()).toBe(status);
  });
});

test("a load warns if Parallel's default differs from BehaviorTree.CPP's, but only with BTCPP_format 4", () => {
  const createParallelXml = (ports) => `<Parallel ${ports}><Sleep msec="1"/><Sleep msec="2"/></Parallel>`;
  expect(getWarnings(createFormat4Xml(createTreeXml('A', createParallelXml('success_count="1"'))))).toEqual([
    expect.stringContaining('[parallel-default]'),
  ]);
  for (const ports of [
    '',
    'success_count="2"',
    'success_count="1" failure_count="1"',
    'success_count="1" _allow="parallel-default"',
  ]) {
    expect(getWarnings(createFormat4Xml(createTreeXml('A', createParallelXml(ports))))).toEqual([]);
  }
  expect(getWarnings(createParallelXml('success_count="1"'))).toEqual([]);
});

test.each([
  ['<AlwaysSuccess _unless="true"/>', '"_unless" is ignored.'],
  ['<AlwaysSuccess _onlyif="true"/>', '"_onlyif" is ignored. Did you mean "_onlyIf"?'],
  ['<AlwaysSuccess _autoremap="true"/>', '"_autoremap" is ignored.'],
  ['<BehaviorTree _skipIf="true"><AlwaysSuccess/></BehaviorTree>', '"_skipIf" is ignored.'],
])('%s gets a warning about its attribute', (xml, message) => {
  expect(getWarnings(xml)).toEqual([expect.stringContaining(`${message} [ignored-attribute]`)]);
});

test("editors' annotations get no warning", () => {
  const xml = '<BehaviorTree _fullpath=""><AlwaysSuccess _description="text" _uid="1"/></BehaviorTree>';
  expect(getWarnings(xml)).toEqual([]);
});

test('a line break in a name does not split a diagnostic', () => {
  const tree = createTreeXml('A&#10;B', '<AlwaysSuccess/>');
  expect(getWarnings(createFormat4Xml(tree, tree))).toEqual([expect.stringContaining('The tree "A\\nB" is')]);
});
