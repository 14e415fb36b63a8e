import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { jest } from '@jest/globals';
import { checkLibrary } from '../../src/analysis/check.ts';
import { createDefaultRegistry } from '../../src/library/default-registry.ts';
import { FileReader } from '../../src/library/file-reader.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { buildTree } from '../../src/loader/tree-builder.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';
import {
  checkFiles,
  createFormat4Xml,
  createTempDirectory,
  createTreeXml,
  registry,
  SHARED_DIRECTORY,
  types,
} from '../support/trees.ts';

/** Returns a tree that writes `marker` to the root blackboard. */
const createMarkerTree = (id, marker) => createTreeXml(id, `<Script code="@marker := '${marker}'"/>`);
const createCallerTree = (id) => createTreeXml('Main', `<SubTree ID="${id}"/>`);
const createLeavesYaml = (marker) => `SetMarker: {node: Script, code: "marker := '${marker}'"}`;

function getMarker({ definition }) {
  const tree = buildTree(definition, { clock: new VirtualClock() });
  tree.tick();
  return tree.board.get('marker');
}

function createTestLibrary(files, options = {}) {
  const path = createTempDirectory(files);
  return { path, library: new TreeLibrary({ registry, paths: [path], ...options }) };
}

describe('subtrees', () => {
  test('are resolved through nested includes, relative to the including file', () => {
    const path = createTempDirectory({
      'main.xml': createFormat4Xml('<include path="./parts/a.xml"/>', createCallerTree('Deep')),
      'parts/a.xml': createFormat4Xml('<include path="..\\more\\b.xml"/>'),
      'more/b.xml': createFormat4Xml(createMarkerTree('Deep', 'included')),
      'sibling.xml': createFormat4Xml(createMarkerTree('Deep', 'sibling')),
    });
    expect(getMarker(new TreeLibrary({ registry }).loadFile(join(path, 'main.xml')))).toBe('included');
  });

  test('are resolved in a sibling file without an include, even if another sibling is malformed', () => {
    const path = createTempDirectory({
      'main.xml': createFormat4Xml(createCallerTree('Dock')),
      'dock.xml': createFormat4Xml(createMarkerTree('Dock', 'sibling')),
      'malformed.xml': '<root',
    });
    expect(getMarker(new TreeLibrary({ registry }).loadFile(join(path, 'main.xml')))).toBe('sibling');
  });

  test('are resolved in a ROS package', () => {
    const prefix = createTempDirectory({
      'share/ament_index/resource_index/packages/custom': '',
      'share/custom/trees/a.xml': createFormat4Xml(createMarkerTree('A', 'package')),
    });
    const path = createTempDirectory({
      'main.xml': createFormat4Xml('<include ros_pkg="custom" path="trees/a.xml"/>', createCallerTree('A')),
    });
    const loadMainTree = () => new TreeLibrary({ registry }).loadFile(join(path, 'main.xml'));
    expect(loadMainTree).toThrow('The ROS package "custom" was not found');
    jest.replaceProperty(process, 'env', { ...process.env, AMENT_PREFIX_PATH: prefix });
    expect(getMarker(loadMainTree())).toBe('package');
    jest.restoreAllMocks();
  });

  test('and leaves files of the library are available to a tree that is passed as text', () => {
    const { library } = createTestLibrary({
      'deep/dock.xml': createFormat4Xml(createTreeXml('Dock', '<SetMarker/>')),
      'leaves.yaml': `SetMarker: {node: Script, code: "@marker := 'leaf'"}`,
    });
    expect([getMarker(library.loadText('<SubTree ID="Dock"/>')), getMarker(library.loadText('<SetMarker/>'))]).toEqual([
      'leaf',
      'leaf',
    ]);
  });

  test.each([
    [
      { 'a.xml': createFormat4Xml('<include path="b.xml"/>'), 'b.xml': createFormat4Xml('<include path="a.xml"/>') },
      'include each other in a cycle: a.xml -> b.xml -> a.xml.',
    ],
    [
      { 'a.xml': createFormat4Xml('<include path="missing.xml"/>') },
      'a.xml:1:33 The included file missing.xml does not exist.',
    ],
    [{ 'a.xml': createFormat4Xml('<include/>') }, '<include> needs a path'],
    [
      {
        'a.xml': createFormat4Xml(createCallerTree('X')),
        'b.xml': createFormat4Xml(createMarkerTree('X', 1)),
        'c.xml': createFormat4Xml(createMarkerTree('X', 2)),
      },
      'There are 2 trees "X": b.xml:1:24 and c.xml:1:24.',
    ],
  ])('that cannot be resolved cause an error (case %#)', (files, message) => {
    expect(checkFiles(files)).toContainEqual(expect.stringContaining(message));
  });

  test('that may be in a malformed file cause its parse error to be reported', () => {
    const path = createTempDirectory({
      'main.xml': createFormat4Xml(createCallerTree('Dock')),
      'dock.xml': createFormat4Xml(createMarkerTree('Dock', 'x')).slice(0, -3),
    });
    expect(() => new TreeLibrary({ registry }).loadFile(join(path, 'main.xml'))).toThrow(
      /dock.xml:1:\d+ Malformed XML/,
    );
  });
});

describe('a library', () => {
  test('loads files that share a tree ID by file name, and lists them all for the ambiguous ID', () => {
    const { library } = createTestLibrary({
      'a.xml': createFormat4Xml(createMarkerTree('MainTree', 'a')),
      'sub/b.xml': createFormat4Xml(createMarkerTree('MainTree', 'b')),
      'sub/a.xml': createFormat4Xml(createMarkerTree('MainTree', 'c')),
    });
    expect(['b', 'b.xml', 'sub/a.xml'].map((name) => getMarker(library.loadNamed(name)))).toEqual(['b', 'b', 'c']);
    expect(() => library.loadNamed('MainTree')).toThrow(/is in 3 files: .*a.xml and .*b.xml/);
    expect(
      library
        .list()
        .map(({ name }) => getMarker(library.loadNamed(name)))
        .sort(),
    ).toEqual(['a', 'b', 'c']);
  });

  test('suggests a name, and does not load files outside its paths by name', () => {
    const { path, library } = createTestLibrary({
      'patrol.xml': createFormat4Xml(createMarkerTree('Patrol', 'x')),
      'bad.xml': '<root><BehaviorTree ID="Dock">',
    });
    const externalPath = join(
      createTempDirectory({ 'secret.xml': createFormat4Xml(createMarkerTree('Secret', 'x')) }),
      'secret.xml',
    );
    expect(() => library.loadNamed('Patrl')).toThrow('Did you mean "Patrol"?');
    expect(() => library.loadNamed('Dock')).toThrow(/^\S*bad.xml:1:\d+ Malformed XML.*\n.*It has: Patrol./);
    expect(() => library.loadNamed(externalPath)).toThrow('The library has no tree');
    expect(() => library.loadFile(path)).toThrow('Expected a file, found a directory');
  });

  test('skips other XML, hidden directories and symbolic link cycles', () => {
    const { path } = createTestLibrary({
      'a.xml': '<AlwaysSuccess/>',
      'package.xml': '<!-- <root> --><package/>',
      '.git/b.xml': '<root>',
      'notes.txt': '',
    });
    symlinkSync(path, join(path, 'loop'));
    expect(checkLibrary({ registry, paths: [path] })).toEqual({ diagnostics: [], fileCount: 1, parameters: [] });
  });

  test('selects the only tree that no other tree calls, or the requested one', () => {
    const { path, library } = createTestLibrary({
      'a.xml': createFormat4Xml(
        createMarkerTree('Part', 'part'),
        createTreeXml('Whole', '<Inverter><SubTree ID="Part"/></Inverter>'),
      ),
    });
    expect([undefined, 'Part'].map((id) => library.loadFile(join(path, 'a.xml'), id).definition.id)).toEqual([
      'Whole',
      'Part',
    ]);
  });

  test.each([
    [Buffer.from('\uFEFF<AlwaysSuccess/>', 'utf16le'), 'it may be UTF-16'],
    [Buffer.alloc(10 * 2 ** 20 + 1, ' '), 'larger than the limit of 10 MiB'],
  ])('rejects an unreadable file (case %#)', (content, message) => {
    expect(checkFiles({ 'a.xml': content })).toEqual([expect.stringContaining(message)]);
  });
});

describe('leaves files', () => {
  test('in deeper directories take precedence, and an explicit one has the highest precedence', () => {
    const files = {
      'leaves.yaml': createLeavesYaml('top'),
      'near/leaves.yaml': createLeavesYaml('near'),
      'near/a.xml': '<SetMarker/>',
      'far/b.xml': '<SetMarker/>',
    };
    expect(['a', 'b'].map((name) => getMarker(createTestLibrary(files).library.loadNamed(name)))).toEqual([
      'near',
      'top',
    ]);
    const leaves = [join(createTempDirectory({ 'custom.yaml': createLeavesYaml('explicit') }), 'custom.yaml')];
    expect(getMarker(createTestLibrary(files, { leaves }).library.loadNamed('a'))).toBe('explicit');
    expect(() => createTestLibrary(files, { leaves: ['missing.yaml'] }).library.loadNamed('a')).toThrow(
      'missing.yaml:1:1 There is no such file.',
    );
  });

  test("override Nav2's Wait, and provide constants to scripts", () => {
    const { library } = createTestLibrary({
      'a.xml': '<Wait word="hello"/>',
      'leaves.yaml': 'constants: {TWO: 2, END: "!"}\nWait: {node: Script, code: "marker := {word} .. TWO .. END"}',
    });
    expect(getMarker(library.loadNamed('a'))).toBe('hello2!');
  });
});

describe('--allow-unknown', () => {
  test('accepts unknown nodes, subtrees and includes, and a third-party Wait, but not an error in a known node', () => {
    const bodyXml =
      '<Sequence><Custom out="{x}"><Wait WaitTime="3"/></Custom><SubTree ID="Elsewhere"/><Sleep msec="{x}"/><Sleep msec="x"/></Sequence>';
    expect(
      checkFiles(
        { 'a.xml': createFormat4Xml('<include path="missing.xml"/>', createTreeXml('A', bodyXml)) },
        { allowUnknown: true },
      ),
    ).toEqual([expect.stringContaining('Sleep, port "msec"')]);
  });

  const publicTrees = join(SHARED_DIRECTORY, 'trees/public');
  (existsSync(publicTrees) ? test : test.skip)(
    'accepts the public trees in the shared directory, except for an empty num_attempts',
    () => {
      expect(readdirSync(publicTrees).length).toBeGreaterThan(10);
      const { diagnostics } = checkLibrary({
        registry: createDefaultRegistry(types, false),
        paths: [publicTrees],
        allowUnknown: true,
      });
      expect(
        diagnostics.filter(({ warning }) => !warning).map(({ file, line }) => `${basename(file)}:${line}`),
      ).toEqual(['task5.xml:7', 'task5.xml:16']);
    },
  );
});

// A file that changed in the last two seconds has no fingerprint, so its text is compared instead.
describe.each([
  ['by text', 0],
  ['by fingerprint', 60_000],
])('a compiled tree whose files are compared %s', (_, clockOffsetMs) => {
  const createMarkerFile = (marker) => createFormat4Xml(createMarkerTree('Sub', marker));
  const callerFile = createFormat4Xml(createCallerTree('Sub'));
  const includingFile = createFormat4Xml('<include path="../other/sub.xml"/>', createCallerTree('Sub'));

  beforeEach(() => jest.spyOn(Date, 'now').mockReturnValue(Date.now() + clockOffsetMs));
  afterEach(() => jest.restoreAllMocks());

  test('is reused while its files are unchanged', () => {
    const { path, library } = createTestLibrary({
      'app/main.xml': callerFile,
      'app/sub.xml': createMarkerFile('old'),
      'leaves.yaml': createLeavesYaml('old'),
    });
    const loadedTree = library.loadNamed('Main');
    writeFileSync(join(path, 'app/main.xml'), callerFile);
    writeFileSync(join(path, 'unrelated.xml'), '<AlwaysSuccess/>');
    expect(library.loadNamed('Main')).toBe(loadedTree);
  });

  // In `changes`, null removes the file.
  test.each([
    [
      'the main file is edited',
      { 'app/main.xml': createMarkerFile('old') },
      { 'app/main.xml': createMarkerFile('newer') },
    ],
    [
      'an included file is edited',
      { 'app/main.xml': includingFile, 'other/sub.xml': createMarkerFile('old') },
      { 'other/sub.xml': createMarkerFile('newer') },
    ],
    [
      'a sibling is edited',
      { 'app/main.xml': callerFile, 'app/sub.xml': createMarkerFile('old') },
      { 'app/sub.xml': createMarkerFile('newer') },
    ],
    [
      'a sibling is added',
      { 'app/main.xml': callerFile, 'other/sub.xml': createMarkerFile('old') },
      { 'app/sub.xml': createMarkerFile('newer') },
    ],
    [
      'a sibling is removed',
      {
        'app/main.xml': callerFile,
        'app/sub.xml': createMarkerFile('old'),
        'other/sub.xml': createMarkerFile('newer'),
      },
      { 'app/sub.xml': null },
    ],
    [
      'a leaves file is edited',
      { 'app/main.xml': '<SetMarker/>', 'leaves.yaml': createLeavesYaml('old') },
      { 'leaves.yaml': createLeavesYaml('newer') },
    ],
    [
      'a leaves file is added',
      { 'app/main.xml': '<SetMarker/>', 'leaves.yaml': createLeavesYaml('old') },
      { 'app/leaves.yaml': createLeavesYaml('newer') },
    ],
    [
      'a leaves file is removed',
      {
        'app/main.xml': '<SetMarker/>',
        'app/leaves.yaml': createLeavesYaml('old'),
        'leaves.yaml': createLeavesYaml('newer'),
      },
      { 'app/leaves.yaml': null },
    ],
  ])('is compiled again when %s', (_, files, changes) => {
    const { path, library } = createTestLibrary(files);
    expect(getMarker(library.loadNamed('main'))).toBe('old');
    for (const [name, content] of Object.entries(changes)) {
      if (content === null) rmSync(join(path, name));
      else writeFileSync(join(path, name), content);
    }
    expect(getMarker(library.loadNamed('main'))).toBe('newer');
  });

  test('is rejected when an included file is removed', () => {
    const { path, library } = createTestLibrary({
      'app/main.xml': includingFile,
      'other/sub.xml': createMarkerFile('old'),
    });
    library.loadNamed('Main');
    rmSync(join(path, 'other/sub.xml'));
    expect(() => library.loadNamed('Main')).toThrow('sub.xml does not exist');
  });

  test('is rejected when an added file makes a call ambiguous', () => {
    const { path, library } = createTestLibrary({
      'app/main.xml': callerFile,
      'other/sub.xml': createMarkerFile('old'),
    });
    library.loadNamed('Main');
    writeFileSync(join(path, 'duplicate.xml'), createMarkerFile('duplicate'));
    expect(() => library.loadNamed('Main')).toThrow('2 trees "Sub"');
  });
});

describe('checking a directory', () => {
  test.each([
    ['the directory', ['']],
    ['a list of its files', ['a.xml', 'b.xml']],
  ])('compiles a subtree once for all files that call it, given %s', (_, names) => {
    const sleepType = registry.nodes.get('Sleep');
    const prepare = jest.fn(sleepType.prepare);
    const path = createTempDirectory({
      'shared.xml': createTreeXml('Shared', '<Sleep msec="1"/>'),
      'a.xml': createTreeXml('A', '<SubTree ID="Shared"/>'),
      'b.xml': createTreeXml('B', '<SubTree ID="Shared"/>'),
    });
    const paths = names.map((name) => join(path, name));
    const options = { registry: registry.extend({ nodes: [{ ...sleepType, prepare }] }), paths };
    expect(checkLibrary(options).diagnostics).toEqual([]);
    expect(prepare).toHaveBeenCalledTimes(1);
  });

  test.each([
    ['have the same tree ID', 'trees', createCallerTree('Shared')],
    [
      'include it from outside the directory',
      'common',
      `<include path="../common/shared.xml"/>${createCallerTree('Shared')}`,
    ],
  ])('compiles a subtree once for all files that %s', (_, sharedDirectory, content) => {
    const sleepType = registry.nodes.get('Sleep');
    const prepare = jest.fn(sleepType.prepare);
    const path = createTempDirectory({
      [`${sharedDirectory}/shared.xml`]: createTreeXml('Shared', '<Sleep msec="1"/>'),
      'trees/a.xml': createFormat4Xml(content),
      'trees/b.xml': createFormat4Xml(content),
    });
    const options = { registry: registry.extend({ nodes: [{ ...sleepType, prepare }] }), paths: [join(path, 'trees')] };
    expect(checkLibrary(options).diagnostics).toEqual([]);
    expect(prepare).toHaveBeenCalledTimes(1);
  });

  test('resolves an include a constant number of times, however many files include its file', () => {
    const countResolutions = (fileCount) => {
      const callerFiles = Array.from({ length: fileCount }, (_, index) => [
        `caller${index}.xml`,
        createFormat4Xml('<include path="index.xml"/>', createCallerTree('Step')),
      ]);
      using getPathKind = jest.spyOn(FileReader.prototype, 'getPathKind');
      const diagnostics = checkFiles({
        ...Object.fromEntries(callerFiles),
        'index.xml': createFormat4Xml('<include path="step.xml"/>', createTreeXml('Index', '<AlwaysSuccess/>')),
        'step.xml': createTreeXml('Step', '<AlwaysSuccess/>'),
      });
      expect(diagnostics).toEqual([]);
      return getPathKind.mock.calls.filter(([path]) => basename(path) === 'step.xml').length;
    };
    expect(countResolutions(10)).toBe(countResolutions(1));
  });

  test("resolves a repeated ID in a subtree entry to the tree of each caller's file", () => {
    const createCallerFile = (code) =>
      createFormat4Xml(createTreeXml('Main', '<RunStep/>'), createTreeXml('Step', `<Script code="${code}"/>`));
    expect(
      checkFiles({
        'a.xml': createCallerFile('result := first'),
        'b.xml': createCallerFile('result := second'),
        'leaves.yaml': 'RunStep: {tree: <SubTree ID="Step"/>}',
      }),
    ).toEqual([expect.stringContaining('reads "first"'), expect.stringContaining('reads "second"')]);
  });

  test("resolves a listed file's tree before an unlisted sibling with the same ID, and does not check that sibling", () => {
    const path = createTempDirectory({
      'a.xml': createTreeXml('A', '<AlwaysSuccess/>'),
      'b.xml': createFormat4Xml(
        createTreeXml('B', '<SubTree ID="Shared"/>'),
        createTreeXml('Step', '<Script code="result := missing"/>'),
      ),
      'shared.xml': createTreeXml('Shared', '<SubTree ID="Step"/>'),
      'unlisted.xml': createFormat4Xml('<include path="absent.xml"/>', createTreeXml('Step', '<Unknown/>')),
    });
    const { diagnostics } = checkLibrary({ registry, paths: [join(path, 'a.xml'), join(path, 'b.xml')] });
    expect(diagnostics.map(({ message }) => message)).toEqual([
      expect.stringMatching(/reads "missing".*A subtree has its own blackboard/),
      expect.stringMatching(/reads "missing".*<SubTree ID="Step">/),
    ]);
  });

  test('analyses the keys of a shared subtree separately for each call', () => {
    const createCaller = (id, attributes) => createTreeXml(id, `<SubTree ID="Shared" ${attributes}/>`);
    const diagnostics = checkFiles({
      'a.xml': createCaller('A', 'first="1" second="2"'),
      'b.xml': createCaller('B', '_allow="unwritten-key"'),
      'c.xml': createCaller('C', 'first="1"'),
      'shared.xml': createTreeXml(
        'Shared',
        '<Sequence><Sleep msec="{first}"/><Sleep name="Early" msec="{second}"/><Sleep msec="{second}"/></Sequence>',
      ),
    });
    expect(diagnostics).toEqual([expect.stringContaining('Early reads "second"')]);
  });

  test("resolves a repeated ID in a shared subtree to the tree of each caller's file", () => {
    const createCallerFile = (id, code) =>
      createFormat4Xml(createTreeXml(id, '<SubTree ID="Shared"/>'), createTreeXml('Step', `<Script code="${code}"/>`));
    const path = createTempDirectory({
      'a.xml': createCallerFile('A', 'result := first'),
      'b.xml': createCallerFile('B', 'result := second'),
      'shared.xml': createTreeXml('Shared', '<SubTree ID="Step"/>'),
    });
    expect(checkLibrary({ registry, paths: [path] }).diagnostics.map(({ message }) => message)).toEqual([
      expect.stringContaining('reads "first"'),
      expect.stringContaining('reads "second"'),
      expect.stringContaining('There are 2 trees "Step"'),
    ]);
  });
});
