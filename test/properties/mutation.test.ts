import { runInThisContext } from 'node:vm';
import * as fc from 'fast-check';
import { parse as parseYaml } from 'yaml';
import { TickError } from '../../src/core/tree-node.ts';
import { loadLeavesFile } from '../../src/library/leaves-file.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { DiagnosticCollector, LoadError } from '../../src/loader/diagnostics.ts';
import { SourceFile } from '../../src/loader/source-file.ts';
import { buildTree } from '../../src/loader/tree-builder.ts';
import { parseXml } from '../../src/loader/xml/parser.ts';
import { escapeXml } from '../../src/util/text.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import { parseReferenceXml } from '../loader/reference-xml-parser.ts';
import { registry } from '../support/trees.ts';

const SEED = Number(process.env.SEED ?? 2);
const RUN_COUNT = Number(process.env.RUNS ?? 1000);
const TIMEOUT_MS = 600_000;
const INTERNAL_ERROR_PATTERN = /Cannot read prop|is not a function|is not iterable|call stack/;

const SEED_XML = `<?xml version="1.0"?>
<root BTCPP_format="4" main_tree_to_execute="Main"><!-- note -->
  <BehaviorTree ID="Main"><Parallel name="the top-level node" success_count="1" failure_count="2">
    <SubTree ID="Sub" n="3" _autoremap="true"/><Action ID="Sleep" msec="5" _while="1 &lt; 2"/>
    <RosPublish topic_name="a/b" type="geometry_msgs/msg/PoseStamped" message="{x: {@n}, y: 2}"/>
  </Parallel></BehaviorTree>
  <BehaviorTree ID="Sub"><Repeat num_cycles="{n}"><Script code="a := 'x' .. n"/></Repeat></BehaviorTree>
  <TreeNodesModel><SubTree ID="Sub"><input_port name="n" default="1"/></SubTree></TreeNodesModel>
</root>`;
const SEED_SCRIPT =
  "a := 0x1F; b := -a * 2.5e1 / (3 | 4) .. 'x'; c := 0 < a <= 99 && !false ? max(a, len(b)) : m.k[0]; a += ~1";
const ARITHMETIC_EXPRESSION = '12 - 34 - 5.5 * -6 / 7e1 + (89 - 0x1F) / 23 / 4';
const SEED_LEAVES_YAML = `constants: {A: 1, MODE: automatic}
Go: &go
  node: RosAction
  action_name: go
  type: nav2_msgs/action/NavigateToPose
  goal: {pose: "{goal}"}
  defaults: {goal: {x: 1, y: 2}}
  outputs: {code: result.error_code}
Again: *go
`;
const SYNTAX_FRAGMENTS = [
  ...'<>/"\'=&;{}()[].:!?-*@,# \n\t\0é',
  ...['<!--', '<![CDATA[', '<?', '&#', '__proto__', 'constructor', '1e999', '-1', ''],
];

/** Generates `text` with one or two ranges replaced, each by one of `fragments`, a character or a substring. */
function createMutationArbitrary(text, fragments = SYNTAX_FRAGMENTS) {
  const substring = fc.nat(text.length).map((offset) => text.slice(offset, offset + 20));
  // Small edits are more frequent, because the oracles apply only to input that is still valid.
  const insertion = fc.oneof(fc.constantFrom(...fragments), fc.constantFrom(...'ab12 '), substring);
  const edit = fc.tuple(fc.nat(text.length), fc.oneof(fc.nat(1), fc.nat(8)), insertion);
  const applyEdit = (result, [offset, deleteCount, insertedText]) =>
    result.slice(0, offset) + insertedText + result.slice(offset + deleteCount);
  return fc.array(edit, { minLength: 1, maxLength: 2 }).map((edits) => edits.reduce(applyEdit, text));
}

/**
 * Defines a property test, whose title includes SEED. `checkInput` returns whether its oracle applied to the input; the
 * test fails unless that is true for more than 2% of the inputs.
 */
function testProperty(title, arbitrary, checkInput) {
  test(
    `${title} (SEED=${SEED})`,
    async () => {
      let checkedCount = 0;
      const property = fc.property(arbitrary, (input) => {
        if (checkInput(input)) checkedCount++;
      });
      await fc.assert(property, { seed: SEED, numRuns: RUN_COUNT });
      expect(checkedCount).toBeGreaterThan(RUN_COUNT * 0.02);
    },
    TIMEOUT_MS,
  );
}

/** Returns the result of `callback`, or undefined if it throws a LoadError or a TickError with a source location. */
function catchLocatedError(callback) {
  try {
    return callback();
  } catch (error) {
    if (!(error instanceof LoadError || error instanceof TickError)) throw error;
    expect(error.message).toMatch(/^tree_xml:[1-9]\d*:[1-9]\d* \S/);
    expect(error.message).not.toMatch(INTERNAL_ERROR_PATTERN);
    return undefined;
  }
}

function loadDefinition(xml) {
  return catchLocatedError(() => new TreeLibrary({ registry }).loadText(xml).definition);
}

/** Returns the blackboard after one tick, or undefined after an error. */
function tickOnce(definition) {
  return catchLocatedError(() => {
    const tree = buildTree(definition, { clock: new VirtualClock() });
    tree.tick();
    return tree.board.getValues();
  });
}

function runScript(code) {
  const definition = loadDefinition(`<Script code="${escapeXml(code)}"/>`);
  return definition && tickOnce(definition);
}

function removeLocations({ tag, attributes, children }) {
  return { tag, attributes, children: children.map(removeLocations) };
}

/** Asserts that the compiled `node` has the ID, attributes, children and called tree that `element` specifies. */
function expectNodeToMatch(node, element, root) {
  const hasIdAttribute = ['Action', 'SubTree'].includes(element.tag);
  expect(node.id).toBe(hasIdAttribute ? element.attributes.get('ID').trim() : element.tag);
  expect(node.attributes).toEqual(element.attributes);
  expect(node.children).toHaveLength(element.children.length);
  node.children.forEach((child, index) => expectNodeToMatch(child, element.children[index], root));
  if (element.tag === 'SubTree') expectTreeToMatch(node.call.tree, node.id, root);
}

function expectTreeToMatch(definition, id, root) {
  const element = root.children.findLast(
    ({ tag, attributes }) => tag === 'BehaviorTree' && attributes.get('ID')?.trim() === id,
  );
  expectNodeToMatch(definition.root, element.children[0], root);
}

testProperty('mutated XML is parsed as by the reference parser', createMutationArbitrary(SEED_XML), (xml) => {
  const expectedRoot = parseReferenceXml(xml);
  if (!expectedRoot || xml.includes('__proto__') || xml.includes('constructor')) return false;
  const diagnostics = new DiagnosticCollector();
  const root = parseXml(new SourceFile('tree.xml', xml), diagnostics);
  expect(diagnostics.getAll()).toEqual([]);
  expect(removeLocations(root)).toEqual(expectedRoot);
  return true;
});

testProperty(
  'mutated XML compiles to the tree that it specifies, or has a located error',
  createMutationArbitrary(SEED_XML),
  (xml) => {
    const definition = loadDefinition(xml);
    if (!definition) return false;
    tickOnce(definition);
    const root = parseReferenceXml(xml);
    if (root?.attributes.get('BTCPP_format') !== '4') return false;
    expectTreeToMatch(definition, root.attributes.get('main_tree_to_execute')?.trim() || 'Main', root);
    return true;
  },
);

testProperty(
  'a mutated script has a located error, or is independent of redundant parentheses',
  createMutationArbitrary(SEED_SCRIPT),
  (code) => {
    const values = runScript(code);
    if (!values || /\n|'.*;.*'/.test(code.replace("'x'", ''))) return false;
    const statements = code.split(';').filter((statement) => statement.trim());
    expect(runScript(statements.map((statement) => `(${statement})`).join(';'))).toEqual(values);
    return true;
  },
);

testProperty(
  'mutated arithmetic has the same value as in JavaScript',
  createMutationArbitrary(ARITHMETIC_EXPRESSION, [...'+-*/()0123456789.e ']),
  (expression) => {
    const value = runScript(`result := ${expression}`)?.result;
    // JavaScript has no `..`, parses a leading zero as octal, rounds 64-bit integers, and has a negative zero.
    if (!Number.isFinite(value) || /\.\.|\b0\d|[\da-f]{7}/i.test(expression)) return false;
    const expected = runInThisContext(expression.replace(/-(?=-)/g, '- '));
    expect(value + 0).toBe(expected + 0);
    return true;
  },
);

testProperty(
  'a mutated leaves file defines its leaves and constants, or has a located error',
  createMutationArbitrary(SEED_LEAVES_YAML),
  (text) => {
    const diagnostics = new DiagnosticCollector();
    const { nodes, constants } = loadLeavesFile(
      registry,
      new SourceFile('leaves.yaml', text),
      diagnostics,
      diagnostics,
    );
    for (const { line, column, message } of diagnostics.getAll()) {
      expect(Math.min(line, column)).toBeGreaterThan(0);
      expect(message).not.toMatch(INTERNAL_ERROR_PATTERN);
    }
    // A leaves file accepts an unquoted `{@key}`, which is not valid YAML.
    if (diagnostics.getErrors().length > 0 || text.includes('@')) return false;
    const { constants: expectedConstants, ...expectedLeaves } =
      parseYaml(text, { schema: 'failsafe', logLevel: 'error' }) || {};
    const getAddedKeys = (map, baseMap) => new Set(map.keys().filter((key) => !baseMap.has(key)));
    expect(getAddedKeys(nodes, registry.nodes)).toEqual(new Set(Object.keys(expectedLeaves)));
    expect(getAddedKeys(constants, registry.constants)).toEqual(new Set(Object.keys(expectedConstants || {})));
    return true;
  },
);
