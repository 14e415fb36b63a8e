import { join } from 'node:path';
import { jest } from '@jest/globals';
import { runScenario } from '../../src/analysis/scenarios/scenario-runner.ts';
import { readScenarios } from '../../src/analysis/scenarios/scenario-file.ts';
import { createNodeFinder } from '../../src/analysis/node-address.ts';
import { Blackboard } from '../../src/core/blackboard.ts';
import { ParsedFileCache } from '../../src/library/file-cache.ts';
import { FileReader } from '../../src/library/file-reader.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { createOutline } from '../../src/loader/outline.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml, registry } from '../support/trees.ts';

const parseScenarios = (text, name = 's.yaml') => readScenarios(join(createTempDirectory({ [name]: text }), name));

function getScenarioErrors(text, name) {
  try {
    parseScenarios(text, name);
  } catch (error) {
    return error.problems.map(
      ({ line, column, message }) => `${line}:${column} ${message.replace('Invalid scenario: ', '')}`,
    );
  }
  return [];
}

test('every invalid value is reported with its own location and key', () => {
  const lines = ['xml: <A/>', 'leaves: {A: [DONE], B: []}', 'steps:', '  - {advance: -1}', '  - {stauts: SUCCESS}'];
  expect(getScenarioErrors(lines.join('\n'))).toEqual([
    '2:14 leaves, A: expected SUCCESS, FAILURE, RUNNING or SKIPPED, found "DONE"',
    '2:24 leaves, B: a scripted leaf needs at least one status',
    expect.stringMatching(/^4:15 step 1, advance: expected .*milliseconds.*, found -1$/),
    '5:5 step 2: a step has no "stauts". Did you mean "status"?',
  ]);
});

test.each([
  ['{xml: <A/>, step: []}', '1:1 a scenario has no "step". Did you mean "steps"?'],
  ['{xml: <A/>, tree: a.xml, steps: [{}]}', '1:1 a scenario needs either "xml" or "tree"'],
  ['{xml: <A/>, steps: []}', '1:1 expected a list of steps, found []'],
  ['{xml: <A/>, steps: 5}', '1:20 steps: expected a list of steps, found 5'],
  ['{xml: <A/>, steps: [5]}', '1:21 step 1: expected a map for a step, found 5'],
  ['{xml: <A/>, payload: [1], steps: [{}]}', '1:22 payload: expected a map, found [1]'],
  ['{xml: <A/>, error: tick}', '1:20 error: expected "load", found "tick"'],
  ['{xml: <A/>, error: load, steps: [{}]}', '1:1 a scenario with "error: load" has no steps'],
  [
    '{xml: <A/>, steps: [{halt: true, status: SUCCESS}]}',
    '1:42 step 1, status: a step with "halt" has no status. Tick in a separate step',
  ],
])('%s is rejected with one error', (text, expected) => {
  expect(getScenarioErrors(text)).toEqual([expected]);
});

test('errors in JSON Lines have the line of their scenario', () => {
  expect(getScenarioErrors('{"xml": "<A/>", "error": "load"}\n\n{"xml":\n{"steps": [{}]}', 's.jsonl')).toEqual([
    expect.stringMatching(/^3:1 .*JSON/),
    '4:1 a scenario needs either "xml" or "tree"',
  ]);
});

test('an empty expectation is compared, and an omitted one is not', () => {
  const [{ steps }] = parseScenarios('xml: <A/>\nsteps:\n  - events:\n    blackboard:\n  - {}');
  expect(steps.map(({ events, blackboard }) => [events, blackboard])).toEqual([
    [[], {}],
    [undefined, undefined],
  ]);
});

test('the tree that afterStep returns is ticked next, and shares the cursors of the scripted leaves', () => {
  const [scenario] = parseScenarios(`
    xml: <Sequence><A/><B/></Sequence>
    leaves: {A: SUCCESS, B: [RUNNING, FAILURE]}
    steps: [{status: RUNNING}, {status: FAILURE, events: [tick A, tick B]}]`);
  const afterStep = (tree, createTree) => createTree(tree.clock);
  expect(runScenario(scenario, { registry }, { afterStep })).toBeUndefined();
  expect(runScenario(scenario, { registry })).toBe('step 2: expected the events [tick A, tick B], found [tick B]');
});

test('all ROS leaves that are not scripted are named at once, each ID at its first location', () => {
  const [scenario] = parseScenarios('{xml: <Sequence><Spin/><Wait/><Spin/></Sequence>, steps: [{}]}');
  expect(runScenario(scenario, { registry })).toBe(
    'these nodes require ROS: Spin (xml:1:11), Wait (xml:1:18). Script them under "leaves", or add "mocks" or "sim: true".',
  );
});

test('a step reads the blackboard only if it compares it', () => {
  using getValues = jest.spyOn(Blackboard.prototype, 'getValues');
  const [scenario] = parseScenarios('{xml: <AlwaysSuccess/>, steps: [{status: SUCCESS}, {}, {blackboard: {}}]}');
  expect(runScenario(scenario, { registry })).toBeUndefined();
  expect(getValues).toHaveBeenCalledTimes(1);
});

test('the lookup of a name reads no other node', () => {
  const { definition } = new TreeLibrary({ registry }).loadText('<Sequence><AlwaysSuccess name="Step"/></Sequence>');
  const outline = createOutline(definition);
  const getRootName = jest.fn(() => 'Sequence');
  Object.defineProperty(outline.nodes[0], 'name', { get: getRootName });
  const findNodes = createNodeFinder(outline);
  getRootName.mockClear();
  expect(findNodes('Step')).toEqual([1]);
  expect(getRootName).not.toHaveBeenCalled();
});

describe('scenarios that share a reader', () => {
  function runWithSharedReader(files) {
    const scenarioYaml = '- {tree: main.xml, steps: [{status: SUCCESS}]}\n';
    const path = createTempDirectory({ ...files, 's.yaml': scenarioYaml.repeat(3) });
    const fileCache = new ParsedFileCache();
    const getTreeFile = jest.spyOn(fileCache, 'getTreeFile');
    const options = { registry, reader: new FileReader(fileCache) };
    const differences = readScenarios(join(path, 's.yaml')).map((scenario) => runScenario(scenario, options));
    return { differences, readCount: getTreeFile.mock.calls.length };
  }

  test('read each tree file once', () => {
    const files = { 'main.xml': '<SubTree ID="Step"/>', 'step.xml': createTreeXml('Step', '<AlwaysSuccess/>') };
    expect(runWithSharedReader(files)).toEqual({ differences: [undefined, undefined, undefined], readCount: 2 });
  });

  test('each report the missing include of a called file', () => {
    const { differences } = runWithSharedReader({
      'main.xml': '<SubTree ID="Step"/>',
      'step.xml': createFormat4Xml('<include path="absent.xml"/>', createTreeXml('Step', '<SubTree ID="Last"/>')),
      'last.xml': createTreeXml('Last', '<AlwaysSuccess/>'),
    });
    expect(differences).toEqual(Array(3).fill(expect.stringContaining('absent.xml does not exist')));
  });
});
