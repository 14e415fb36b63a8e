import { jest } from '@jest/globals';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { exploreTree } from '../../src/verifier/findings.ts';
import { TreeModel } from '../../src/verifier/model.ts';
import { registry } from '../support/trees.ts';

const TIMEOUT_XML = '<Timeout msec="100"><Drive/></Timeout>';
/** The RoundRobin retains an index that depends on the number of recoveries. */
const RECOVERY_XML = `<RecoveryNode>${TIMEOUT_XML}<RoundRobin><Clear/><Turn/></RoundRobin></RecoveryNode>`;

function countExploredTicks(parentId, childXml, childCount) {
  const xml = `<${parentId}>${childXml.repeat(childCount)}</${parentId}>`;
  const { definition } = new TreeLibrary({ registry, allowUnknown: true }).loadText(xml);
  using tick = jest.spyOn(TreeModel.prototype, 'tick');
  expect(exploreTree(definition, {}).undecidedCause).toBeUndefined();
  return tick.mock.calls.length;
}

test.each([
  ['Sequence', TIMEOUT_XML],
  ['Fallback', TIMEOUT_XML],
  ['Sequence', RECOVERY_XML],
])('in a %s, each further %s adds the same number of explored ticks', (parentId, childXml) => {
  const [smallCount, mediumCount, largeCount] = [3, 6, 9].map((count) => countExploredTicks(parentId, childXml, count));
  expect(largeCount - mediumCount).toBe(mediumCount - smallCount);
});

test('a RoundRobin that is ticked again retains its index', () => {
  const xml =
    '<Repeat num_cycles="2"><Sequence><RoundRobin><AlwaysSuccess/><Turn/></RoundRobin><Sleep msec="1"/></Sequence></Repeat>';
  const { definition } = new TreeLibrary({ registry, allowUnknown: true }).loadText(xml);
  expect(exploreTree(definition, {}).unreachableNodes).toEqual([]);
});
