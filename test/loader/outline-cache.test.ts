import { createLibrary } from '../../src/index.ts';
import { createOutline } from '../../src/loader/outline.ts';

test('the outline of a compiled tree is created once', () => {
  const { definition } = createLibrary().loadText('<Inverter><AlwaysFailure/></Inverter>');
  const outline = createOutline(definition);
  expect(outline.nodes.map(({ id }) => id)).toEqual(['Inverter', 'AlwaysFailure']);
  expect(createOutline(definition)).toBe(outline);
});
