import { checkFiles, createFormat4Xml, createTestTree, createTreeXml, getLoadErrors } from '../support/trees.ts';

describe('limits', () => {
  const createNestedXml = (depth) =>
    `${'<Inverter>'.repeat(depth - 1)}<AlwaysSuccess/>${'</Inverter>'.repeat(depth - 1)}`;
  const createSubtreeChainXml = (length, callCount) =>
    createFormat4Xml(
      ...Array.from({ length }, (_, index) =>
        createTreeXml(`T${index}`, `<Sequence>${`<SubTree ID="T${index + 1}"/>`.repeat(callCount)}</Sequence>`),
      ),
      createTreeXml(`T${length}`, '<AlwaysSuccess/>'),
    );

  test('a tree of depth 256 runs', () => {
    expect(createTestTree(createFormat4Xml(createTreeXml('Main', createNestedXml(256)))).tick()).toBe('FAILURE');
  });

  test('check reports one error for a chain of subtrees that is too deep', () => {
    expect(checkFiles({ 'a.xml': createSubtreeChainXml(3000, 1) })).toEqual([
      expect.stringContaining('deeper than the limit of 256'),
    ]);
  });

  test.each([
    ['a depth of 257', () => createNestedXml(257), 'deeper than the limit of 256'],
    ['a depth of 100,000', () => createNestedXml(100_000), 'deeper than the limit of 256'],
    ['a chain of 3,000 subtrees', () => createSubtreeChainXml(3000, 1), 'deeper than the limit of 256'],
    [
      'ten subtrees that each call the next ten times',
      () => createSubtreeChainXml(10, 10),
      'exceeds the limit of 100000 nodes',
    ],
    [
      '300,000 elements',
      () => `<Sequence>${'<A/>'.repeat(300_000)}</Sequence>`,
      'exceeds the limit of 250000 elements',
    ],
    [
      'a long script in a subtree that is called often',
      () =>
        createFormat4Xml(
          createTreeXml('A', `<Sequence>${'<SubTree ID="B"/>'.repeat(3000)}</Sequence>`),
          createTreeXml('B', `<Script code="${'a := 1; '.repeat(500)}"/>`),
        ),
      'exceeds the limit of 10 MiB of ports and scripts',
    ],
    ['more than 10 MiB', () => `<AlwaysSuccess/>${' '.repeat(10 * 2 ** 20)}`, 'larger than the limit of 10 MiB'],
  ])('%s is rejected', (_, createXml, message) => {
    expect(getLoadErrors(createXml())).toEqual([expect.stringContaining(message)]);
  });
});
