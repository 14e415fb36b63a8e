import { join } from 'node:path';
import { readScenarios } from '../../src/analysis/scenarios/scenario-file.ts';
import { parsePayload } from '../../src/library/payload.ts';
import { checkFiles, createTempDirectory, getLoadErrors } from '../support/trees.ts';

const DEEPLY_NESTED_YAML = '['.repeat(20_000);
const parseScenarios = (text) => readScenarios(join(createTempDirectory({ 's.yaml': text }), 's.yaml'));

describe('a payload', () => {
  test.each([
    ['{a=1}', 'line 1, column 2: "a=1" has no value'],
    ['{a: 1,5}', '"5" has no value. Write "key: value", and use "." as the decimal separator'],
    ['{“a”: 1}', 'YAML requires ASCII quotes'],
    ['a: &x [*x]', 'The alias *x is circular'],
    ['a: 1\n---\nb: 2', 'line 2, column 1: Expected one document'],
    ['a: 1\nb:\u00a02', 'no-break space'],
  ])('%j is rejected', (text, message) => {
    expect(() => parsePayload(text)).toThrow(message);
  });

  test('may contain null values and merge keys', () => {
    expect(parsePayload('{a: null, b: &b {x: 1}, c: {<<: *b, y: 2}}')).toEqual({
      a: null,
      b: { x: 1 },
      c: { x: 1, y: 2 },
    });
  });

  test('has a limit on aliases', () => {
    expect(() => parsePayload(`{a: &a 1, b: [${'*a, '.repeat(1001)}]}`)).toThrow('limit of 1000 aliases');
  });
});

describe('YAML that exceeds the depth limit is rejected', () => {
  const message = 'nested deeper than the limit of 100';

  test.each([DEEPLY_NESTED_YAML, `${'- '.repeat(20_000)}1`])('in a payload %#', (text) => {
    expect(() => parsePayload(text)).toThrow(message);
  });

  test('in a message', () => {
    const xml = `<RosPublish topic_name="a" type="std_msgs/msg/Bool" message="${DEEPLY_NESTED_YAML}"/>`;
    expect(getLoadErrors(xml)).toEqual([expect.stringContaining(message)]);
  });

  test('in a leaves file', () => {
    expect(checkFiles({ 'a.xml': '<AlwaysSuccess/>', 'leaves.yaml': DEEPLY_NESTED_YAML })).toEqual([
      expect.stringContaining(message),
    ]);
  });

  test('in a scenario', () => {
    expect(() => parseScenarios(DEEPLY_NESTED_YAML)).toThrow(message);
  });
});

test('the inheritance depth of leaves-file entries is limited', () => {
  const chain = Array.from({ length: 256 }, (_, index) => `L${index + 1}: {node: L${index}}`);
  expect(checkFiles({ 'a.xml': '<L255/>', 'leaves.yaml': ['L0: {node: AlwaysSuccess}', ...chain].join('\n') })).toEqual(
    [expect.stringContaining('L256: The inheritance depth of the entry exceeds the limit of 256')],
  );
});

test.each([
  ['', 'The file contains no scenario'],
  ['{xml: <A/>, payload: {n:1}, steps: [{}]}', 'YAML needs a space after the colon in "n:1"'],
  ['{xml: <A/>, steps: [{halt: true, status: SUCCESS}]}', 'step 1, status: a step with "halt" has no status'],
  ['{xml: <A/>, error: load, steps: [{}]}', 'a scenario with "error: load" has no steps'],
  ['- name: a\n\txml: <A/>', 'Indent with spaces, not tabs'],
])('the scenario %j is rejected', (text, message) => {
  expect(() => parseScenarios(text)).toThrow(message);
});

test('a large JSON payload has the same values and limits as a small one', () => {
  const createLargeJson = (value) => `{"padding": "${'x'.repeat(70_000)}", "value": ${value}}`;
  const values = ['[0.14285714285714285, "é", null, true]', '9007199254740993', '.nan'];
  expect(values.map((value) => parsePayload(createLargeJson(value)).value)).toEqual([
    [1 / 7, 'é', null, true],
    9007199254740993n,
    NaN,
  ]);
  expect(() => parsePayload(createLargeJson(`${'['.repeat(200)}${']'.repeat(200)}`))).toThrow('nested deeper');
});
