import { getErrorMessage } from '../../src/util/errors.ts';
import { formatSuggestion } from '../../src/util/suggestions.ts';
import { escapeControlCharacters, escapeXml } from '../../src/util/text.ts';
import { formatValue } from '../../src/util/values.ts';
import { runSteps } from '../../src/util/steps.ts';
import { formatYamlInSteps } from '../../src/util/yaml-writer.ts';
import { parseTypedYaml } from '../../src/util/yaml.ts';

test('YAML round-trips 64-bit integers, NaN, infinities and keys that need quotes', () => {
  const value = {
    big: 2n ** 63n - 1n,
    list: [NaN, Infinity, -Infinity, 1e21, 'a: b', null],
    'quoted key': { true: 'Küche' },
  };
  expect(parseTypedYaml(runSteps(formatYamlInSteps(value)))).toEqual(value);
});

test('a circular value can be formatted', () => {
  const circularValue = { list: [1, undefined] };
  circularValue.self = circularValue;
  expect(formatValue(circularValue, 30)).toBe('{list: [1, nothing], self: {l…');
  expect(() => runSteps(formatYamlInSteps(circularValue))).toThrow('circular reference');
});

test('text is escaped for terminals and XML', () => {
  expect(escapeControlCharacters('a\u001b[2J\r\nb\té')).toBe('a\\u001b[2J\\u000d\nb\té');
  expect(escapeXml('<a b="c">')).toBe('&#60;a b=&#34;c&#34;&#62;');
  expect(getErrorMessage('plain')).toBe('plain');
});

test('a suggestion is the candidate with the smallest edit distance, and none is made for a large distance', () => {
  expect(formatSuggestion('sequnce', ['Sequences', 'Sequence'])).toBe(' Did you mean "Sequence"?');
  expect(formatSuggestion('x', ['y', 'Fallback'])).toBe('');
});
