import {
  booleanType,
  createEnumType,
  createListType,
  integerType,
  numberType,
  statusType,
  stringType,
} from '../../src/core/value-types.ts';

test.each([
  [numberType, ' 1.5 ', 1.5],
  [numberType, '-inf', -Infinity],
  [numberType, '.NaN', NaN],
  [numberType, 'Infinity', Infinity],
  [numberType, 3n, 3],
  [integerType, '0x10', 16],
  [booleanType, 'True', true],
  [booleanType, '0', false],
  [booleanType, 1, true],
  [stringType, 5, '5'],
  [createListType(integerType), '1; 2;', [1, 2]],
  [createListType(integerType), '', []],
  [createListType(stringType), 7, ['7']],
  [createListType(numberType), Float32Array.of(1), [1]],
  [createEnumType('up', 'down'), ' UP', 'up'],
])('a value is converted to its type (case %#)', (type, value, expected) => {
  expect(type.convert(value)).toEqual(expected);
});

test.each([
  [numberType, '1,5'],
  [numberType, []],
  [integerType, '1.5'],
  [booleanType, '2'],
  [stringType, {}],
  [statusType, 'IDLE'],
  [createEnumType('up'), 'left'],
])('a value of the wrong type is rejected (case %#)', (type, value) => {
  expect(() => type.convert(value)).toThrow(/^expected .*, found /);
});
