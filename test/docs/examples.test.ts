import { existsSync, globSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import * as api from '../../src/index.ts';
import { createDefaultRegistry, createDefaultTypeCatalog } from '../../src/library/default-registry.ts';
import { TreeLibrary } from '../../src/library/tree-library.ts';
import { runCli, useFakeTime } from '../support/commands.ts';
import { createTempDirectory } from '../support/trees.ts';
import { getCodeBlocks, PAGES, parseCommands, readProjectFile, ROOT_DIRECTORY, writeExampleFile } from './pages.ts';

useFakeTime();
const initialDirectory = process.cwd();
afterEach(() => process.chdir(initialDirectory));

const hasExamples = (page) => getCodeBlocks(page).some(({ language }) => language === 'console' || language === 'xml');

test.each(PAGES.filter(hasExamples))(
  'the trees in %s load, and its commands print the documented output',
  async (page) => {
    const directory = createTempDirectory();
    symlinkSync(join(ROOT_DIRECTORY, 'trees'), join(directory, 'trees'));
    process.chdir(directory);
    for (const { language, file, text } of getCodeBlocks(page)) {
      if (file) writeExampleFile(file, text);
      if (language === 'xml' && !file.endsWith('package.xml')) {
        const registry = createDefaultRegistry(createDefaultTypeCatalog(globSync('{interfaces,src}')));
        expect(() => new TreeLibrary({ registry, allowUnknown: true }).loadText(text)).not.toThrow();
      }
      for (const { args, outputPattern } of language === 'console' ? parseCommands(text) : [])
        expect((await runCli(...args)).output).toMatch(outputPattern);
    }
  },
);

test('the TypeScript examples have no type errors', () => {
  const examples = getCodeBlocks('docs/plugins.md').filter(({ language }) => language === 'ts');
  const directory = createTempDirectory({
    'package.json': '{ "type": "module" }',
    ...Object.fromEntries(examples.map(({ file, text }) => [file, text])),
  });
  const { compilerOptions } = JSON.parse(readProjectFile('tsconfig.json'));
  const paths = examples.map(({ file }) => join(directory, file));
  const program = ts.createProgram(paths, {
    ...ts.convertCompilerOptionsFromJson(compilerOptions, ROOT_DIRECTORY).options,
    rootDir: undefined,
    typeRoots: [join(ROOT_DIRECTORY, 'node_modules/@types')],
    paths: { 'bt-executor': [join(ROOT_DIRECTORY, 'src/index.ts')] },
  });
  const errors = paths.flatMap((path) => program.getSemanticDiagnostics(program.getSourceFile(path)));
  expect(paths).toHaveLength(4);
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([]);
}, 60_000);

test('the node reference equals the output of models --markdown', async () => {
  expect(readProjectFile('docs/nodes.md')).toBe(`${(await runCli('models', '--markdown')).output}\n`);
});

test('the docs describe every export of the package', () => {
  expect(Object.keys(api).filter((name) => !readProjectFile('docs/plugins.md').includes(`| \`${name}`))).toEqual([]);
});

test('the README links every page of the manual', () => {
  expect(PAGES.slice(1).filter((page) => !readProjectFile('README.md').includes(`](${page})`))).toEqual([]);
});

test('every relative link in the pages has an existing target', () => {
  const getAnchors = (page) =>
    [...readProjectFile(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const brokenLinks = PAGES.flatMap((page) =>
    [...readProjectFile(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const isValid = existsSync(join(ROOT_DIRECTORY, target)) && (!anchor || getAnchors(target).includes(anchor));
      return isValid ? [] : `${page} ${link}`;
    }),
  );
  expect(brokenLinks).toEqual([]);
});
