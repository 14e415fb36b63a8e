import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const ROOT_DIRECTORY = join(import.meta.dirname, '../..');

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT_DIRECTORY, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const readProjectFile = (path) => readFileSync(join(ROOT_DIRECTORY, path), 'utf8');

/** Returns the fenced code blocks of `page`. A word after the language is the block's file name. */
export function getCodeBlocks(page) {
  const matches = readProjectFile(page).matchAll(/^```(\w+) ?(\S*)\n([^]*?)^```$/gm);
  return [...matches].map(([, language, file, text]) => ({ language, file, text }));
}

export function writeExampleFile(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Returns the `bt-executor` commands in a console block, each with its arguments and a pattern for its output. */
export function parseCommands(text) {
  return text
    .split(/^\$ /m)
    .slice(1)
    .flatMap((session) => {
      const [commandLine, ...expectedLines] = session.trimEnd().split('\n');
      const tokens = commandLine.replace(/^npx /, '').matchAll(/"([^"]*)"|\S+/g);
      const [program, ...args] = tokens.map(([token, quotedText]) => quotedText ?? token);
      return program === 'bt-executor' ? { args, outputPattern: createOutputPattern(expectedLines) } : [];
    });
}

/** The pattern requires every line of `expectedLines`, in order. An ellipsis matches any text. */
function createOutputPattern(expectedLines) {
  const linePatterns = expectedLines.map((line) => `^${line.split('…').map(RegExp.escape).join('.*')}$`);
  return new RegExp(linePatterns.join('[^]*'), 'm');
}

/** Returns the command that runs the warehouse mission on its mocks, for the package in `packageDirectory`. */
export function getWarehouseExample(packageDirectory) {
  const { text } = getCodeBlocks('docs/mission.md').find(({ language }) => language === 'console');
  return parseCommands(text.replaceAll(' trees/', ` ${packageDirectory}/trees/`))[0];
}
