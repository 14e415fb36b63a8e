import { globSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { MESSAGE_SUFFIXES, type InterfaceKind, type TypeSource } from '../ros/messages/type-catalog.ts';
import { parseInterface, readIdlFile } from '../ros/messages/type-sources.ts';
import type { SourceFile } from '../loader/source-file.ts';
import { getErrorMessage } from '../util/errors.ts';
import { getPathKind, readSource } from './files.ts';

/** The directory contains packages, or is one. */
const INTERFACE_PATTERN = '{*/,}{msg/*.{msg,idl},srv/*.{srv,idl},action/*.{action,idl}}';

/** Returns the paths of the interface files in `directory`, by type name. Throws if there is none. */
function findInterfaceFiles(directory: string): [typeName: string, path: string][] {
  if (getPathKind(directory) !== 'directory') throw new Error(`--interfaces: there is no directory ${directory}.`);
  const paths = globSync(INTERFACE_PATTERN, { cwd: directory }).map((path) => resolve(join(directory, path)));
  if (paths.length === 0) {
    const expectedPath = join(directory, 'PACKAGE', 'action', 'Name.action');
    throw new Error(`--interfaces: expected files such as ${expectedPath}, found none.`);
  }
  return paths.map((path) => {
    const kindDirectory = dirname(path);
    const stem = basename(path).replace(/\.\w+$/, '');
    return [`${basename(dirname(kindDirectory))}/${basename(kindDirectory)}/${stem}`, path];
  });
}

/** The parser's errors have no location, so each line is parsed alone until one throws. */
function assertValidLines({ name, text }: SourceFile): void {
  for (const [index, line] of text.split('\n').entries()) {
    try {
      parseInterface(line);
    } catch (error) {
      throw new Error(`${name}:${index + 1}:1 ${getErrorMessage(error)}`, { cause: error });
    }
  }
}

function readInterfaceFile(path: string, typeName: string): ReturnType<TypeSource> {
  const [, kind, stem] = typeName.split('/') as [string, InterfaceKind, string];
  if (path.endsWith('.idl')) return readIdlFile(path, kind, stem);
  const source = readSource(path);
  assertValidLines(source);
  const sections = parseInterface(source.text) ?? [];
  const expectedCount = MESSAGE_SUFFIXES[kind].length;
  if (sections.length === expectedCount) return sections;
  throw new Error(`${source.name}:1:1 expected ${expectedCount - 1} "---" separators, found ${sections.length - 1}`);
}

/** Reads types from `DIRECTORY/PACKAGE/KIND/`, without a ROS build. Later directories take precedence. */
export function createDirectoryTypeSource(directories: readonly string[]): TypeSource {
  const pathsByTypeName = new Map(directories.flatMap(findInterfaceFiles));
  return (typeName) => {
    const path = pathsByTypeName.get(typeName);
    return path === undefined ? undefined : readInterfaceFile(path, typeName);
  };
}
