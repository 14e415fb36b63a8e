import * as fc from 'fast-check';
import { XMLParser } from 'fast-xml-parser';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '../../src/cli/program.ts';
import { Status } from '../../src/core/status.ts';
import { formatNodePath } from '../../src/reporting/format.ts';
import { OutlineIndex } from '../../src/reporting/outline-index.ts';
import { selectExpandedNodes } from '../../src/reporting/render/expansion.ts';
import { BOX_HEIGHT, computeLayout } from '../../src/reporting/render/layout.ts';
import { renderEdge, renderNode, renderSvg } from '../../src/reporting/render/svg.ts';
import { getTreeRows } from '../../src/reporting/render/text.ts';
import { escapeXml } from '../../src/util/text.ts';
import { createFormat4Xml, createTempDirectory, createTreeXml } from '../support/trees.ts';
import { createTestOutline, createWideTreeXml, HTML_INJECTION, RecordingTerminal } from './support.ts';

const TREE_XML = createFormat4Xml(
  createTreeXml(
    'Main',
    `<Fallback name="Try"><IsReady/><Parallel><Inverter><SubTree ID="Pause"/></Inverter><SubTree ID="Pause" name="SecondPause"/></Parallel>
     <IfThenElse><AlwaysSuccess name="${escapeXml(HTML_INJECTION)}"/><Sequence><AlwaysFailure name="台所&#155;2J"/></Sequence></IfThenElse></Fallback>`,
  ),
  createTreeXml('Pause', '<Sleep msec="5"/>'),
);

async function runRender(...options: string[]) {
  const terminal = new RecordingTerminal();
  const status = await runCommand(
    ['render', join(createTempDirectory({ 'a.xml': TREE_XML }), 'a.xml'), '--tree', 'Main', ...options],
    terminal,
  );
  return { status, ...terminal };
}

test('render prints a tree with its subtrees, ports and unknown leaves', async () => {
  expect((await runRender()).lines).toEqual([
    'Try (Fallback)',
    '├─ IsReady',
    '├─ Parallel',
    '│  ├─ Inverter',
    '│  │  └─ Pause (SubTree)',
    '│  │     └─ Sleep msec="5"',
    '│  └─ SecondPause (SubTree Pause)',
    '│     └─ Sleep msec="5"',
    '└─ IfThenElse',
    `   ├─ ${HTML_INJECTION} (AlwaysSuccess)`,
    '   └─ Sequence',
    '      └─ 台所\\u009b2J (AlwaysFailure)',
  ]);
});

test('render -o writes well-formed SVG in which names are text', async () => {
  const file = join(createTempDirectory(), 'tree.svg');
  expect((await runRender('-o', file)).status).toBe(0);
  const { svg } = new XMLParser({ htmlEntities: true }).parse(readFileSync(file, 'utf8'), true);
  expect([svg.g.length, svg.path.length]).toEqual([12, 11]);
  expect(svg.g[9].text).toEqual(['■', HTML_INJECTION, 'AlwaysSuccess']);
});

test.each([
  ['tree.png', /Expected a file name that ends in .svg, found ".*tree.png"/],
  ['missing/tree.svg', /Cannot write the SVG file: ENOENT/],
])('render rejects the output file %s', async (name, message) => {
  expect(await runRender('-o', join(createTempDirectory(), name))).toMatchObject({
    status: 2,
    errors: [expect.stringMatching(message)],
  });
});

test('the boxes of a random tree are inside the layout, do not overlap, and keep the sibling order', async () => {
  const nameArbitrary = fc.stringMatching(/^[a-z]{1,40}$/);
  const { node } = fc.letrec<{ node: string }>((getArbitrary) => ({
    node: fc.oneof(
      { maxDepth: 5 },
      nameArbitrary.map((text) => `<AlwaysSuccess name="${text}"/>`),
      fc
        .tuple(nameArbitrary, fc.array(getArbitrary('node'), { minLength: 1, maxLength: 3 }))
        .map(([text, children]) => `<Sequence name="${text}">${children.join('')}</Sequence>`),
    ),
  }));
  const checkLayout = (xml: string): void => {
    const { boxes, width, height } = computeLayout(new OutlineIndex(createTestOutline(xml)));
    const outOfBounds = boxes.filter(
      (box) => box.y < BOX_HEIGHT / 2 || box.y > height - BOX_HEIGHT / 2 || box.x + box.width > width,
    );
    const overlappingBoxes = boxes.filter((left) =>
      boxes.some(
        (right) =>
          left !== right &&
          Math.abs(left.y - right.y) < BOX_HEIGHT &&
          left.x <= right.x &&
          right.x < left.x + left.width,
      ),
    );
    const misorderedBoxes = boxes.filter(({ children }) =>
      children.some((child, childIndex) => child.y <= children[childIndex - 1]?.y),
    );
    expect([...outOfBounds, ...overlappingBoxes, ...misorderedBoxes]).toEqual([]);
  };
  await fc.assert(fc.property(node, checkLayout), { seed: 1, numRuns: 200 });
});

test('statuses differ in more than colour', () => {
  const outlineIndex = new OutlineIndex(createTestOutline('<Inverter><AlwaysSuccess/></Inverter>'));
  const [parent, child] = computeLayout(outlineIndex).boxes;
  const removeColours = (markup: string): string => markup.replace(/<title>.*<\/title>|#\w{6}/g, '');
  const statuses = [Status.IDLE, Status.RUNNING, Status.SUCCESS, Status.FAILURE, Status.SKIPPED];
  expect(new Set(statuses.map((status) => removeColours(renderNode(outlineIndex, child, { status })))).size).toBe(5);
  expect(removeColours(renderEdge(parent, child, true))).not.toBe(removeColours(renderEdge(parent, child)));
  expect(renderNode(outlineIndex, parent, { isExpanded: false, highlight: 'match' })).toContain('>+1<');
});

test('a large tree is expanded by whole levels, and along the paths to the focused nodes', () => {
  const outlineIndex = new OutlineIndex(createTestOutline(createWideTreeXml(10, 3)));
  const getVisibleIndices = (maxRowCount: number, focusIndices = []): number[] => {
    const expandedIndices = selectExpandedNodes(outlineIndex, maxRowCount, focusIndices);
    return getTreeRows(outlineIndex, (index) => expandedIndices.has(index)).map(({ index }) => index);
  };
  expect([0, 99, 100, Infinity].map((maxRowCount) => getVisibleIndices(maxRowCount).length)).toEqual([
    11, 11, 111, 1111,
  ]);
  expect(getVisibleIndices(30, [1110])).toHaveLength(31);
  expect(getVisibleIndices(30, [1110])).toContain(1110);
});

test('a long path is truncated at its start', () => {
  const outline = createTestOutline(createWideTreeXml(1, 100));
  expect(formatNodePath(outline, 100)).toMatch(/^….{233}\/Leaf0$/);
});

test('a box is sized by the display width of its name, in which wide characters take two columns', () => {
  const getBoxWidth = (name: string) =>
    computeLayout(new OutlineIndex(createTestOutline(`<AlwaysSuccess name="${name}"/>`))).boxes[0].width;
  const names = ['台所', '✅🤖', 'a\u0308bcd'].map((name) => name.repeat(5));
  expect(names.map(getBoxWidth)).toEqual(Array(3).fill(getBoxWidth('a'.repeat(20))));
});

test.each([
  [{ id: 'Priority', continueOn: 'FAILURE' }, '?'],
  [{ id: 'Steps', continueOn: 'SUCCESS' }, '→'],
  [{ id: 'Stages', isPipelined: true }, '→'],
  [{ id: 'Race', parallelPolicy: 'all' }, '⇉'],
  [{ id: 'NotAFallback' }, '◆'],
])('the symbol of the control node %j depends on its traits, not on its ID', (properties, symbol) => {
  const [leaf] = createTestOutline('<AlwaysSuccess/>').nodes;
  const outlineIndex = new OutlineIndex({ id: 'Main', nodes: [{ ...leaf, kind: 'control', ...properties }] });
  expect(renderNode(outlineIndex, computeLayout(outlineIndex).boxes[0])).toContain(`>${symbol}</text>`);
});

test('an SVG escapes the characters that XML cannot represent', () => {
  const outline = createTestOutline('<AlwaysSuccess/>');
  const nodes = [{ ...outline.nodes[0], name: '\uffff\ufffe\ud800🤖' }];
  const svg = renderSvg(new OutlineIndex({ id: '\uffff', nodes }));
  expect(svg).not.toMatch(/[\ufffe\uffff\p{Cs}]/u);
  expect(svg).toContain('\\uffff\\ufffe\\ud800🤖');
});
