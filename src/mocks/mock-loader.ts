import { readSource } from '../library/files.ts';
import { assertValidYaml, DataReporter, locateYamlNode } from '../library/located-data.ts';
import { DiagnosticCollector } from '../loader/diagnostics.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import { assertValidRosName } from '../ros/transport/names.ts';
import { loadYamlLibrary, readYamlDocument } from '../util/yaml.ts';
import { mocksSchema } from './mock-schema.ts';
import { createMock, type Mock } from './mock.ts';

/** Mocks by fully qualified name. */
export type Mocks = ReadonlyMap<string, Mock>;

/** The simulated executor's node, against which the names of mocks are resolved. */
const NODE_PATH = '/bt_executor';
const MAX_FILE_LENGTH = 2 ** 20;

/** Returns the fully qualified form of `name`, or throws if it is invalid. */
export function qualifyName(name: string): string {
  assertValidRosName(name);
  return name.replace(/^~/, NODE_PATH).replace(/^\/?/, '/');
}

/** Returns `baseMocks`, overridden by the mocks in `value`. The result is valid only if no error is reported. */
export function parseMocks(value: unknown, baseMocks: Mocks, types: TypeCatalog, reporter: DataReporter): Mocks {
  const mocks = new Map(baseMocks);
  const keysByName = new Map<string, string>();
  for (const [key, data] of Object.entries(reporter.validate(mocksSchema, value) ?? {})) {
    const mockReporter = reporter.select(key);
    mockReporter.catchError(() => {
      const name = qualifyName(key);
      const firstKey = keysByName.getOrInsert(name, key);
      if (firstKey !== key) throw new Error(`"${firstKey}" and "${key}" are both the name ${name}`);
      const typeName = data.type ?? baseMocks.get(name)?.type.name;
      if (typeName === undefined) throw new Error('a mock needs "type", such as std_srvs/srv/Trigger');
      const mock = createMock(typeName, data, types, mockReporter);
      if (mock) mocks.set(name, mock);
    });
  }
  return mocks;
}

/** Returns `baseMocks`, overridden by the mocks in the file at `path`. Throws a LoadError if that is invalid. */
export function readMocksFile(path: string, baseMocks: Mocks, types: TypeCatalog): Mocks {
  const source = readSource(path);
  const diagnostics = new DiagnosticCollector();
  if (source.text.length > MAX_FILE_LENGTH) {
    const message = `The mocks file is larger than the limit of ${MAX_FILE_LENGTH / 2 ** 20} MiB.`;
    diagnostics.reportError(source.getLocation(0), message);
    diagnostics.throwIfErrors();
  }
  const { document, errors } = readYamlDocument(source.text, {});
  assertValidYaml(source, errors);
  const data = locateYamlNode(document.contents ?? new (loadYamlLibrary().Scalar)(null), document, source);
  const reporter = new DataReporter(data, 'mock', diagnostics);
  const mocks = reporter.catchError(() => parseMocks(data.readUntypedValue(), baseMocks, types, reporter));
  diagnostics.throwIfErrors();
  return mocks ?? baseMocks;
}

/** Later files take precedence. */
export function readMocksFiles(paths: readonly string[], types: TypeCatalog): Mocks {
  return paths.reduce<Mocks>((mocks, path) => readMocksFile(path, mocks, types), new Map());
}
