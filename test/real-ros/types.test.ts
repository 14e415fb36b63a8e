import { spawnSync } from 'node:child_process';
import { globSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { MessageType } from '../../src/ros/messages/message-type.ts';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import {
  createTextTypeSource,
  findInstalledType,
  findPackageShare,
  readIdlFile,
} from '../../src/ros/messages/type-sources.ts';
import type { Transport } from '../../src/ros/transport/transport.ts';
import { computeMessageLayout } from '../../src/transports/rclnodejs/c-layout.ts';
import { verifyTypeSupport } from '../../src/transports/rclnodejs/c-struct.ts';
import { createRosTransport } from '../../src/transports/rclnodejs/connect.ts';
import { loadAddon } from '../../src/transports/rclnodejs/load-addon.ts';
import { silentLogger } from '../../src/util/logger.ts';

const PACKAGES = ['test_msgs', 'std_msgs', 'std_srvs', 'sensor_msgs', 'nav_msgs', 'nav2_msgs', 'rcl_interfaces'];
const QOS = { isReliable: true, isLatched: false, depth: 1 };
const types = new TypeCatalog([findInstalledType]);

let node: Transport;
beforeAll(async () => void (node = await createRosTransport({ name: 'types', rosArgs: [], types, log: silentLogger })));
afterAll(() => node.close());

function getPackageMessageTypes(packageName: string, catalog = types): MessageType[] {
  const files = readdirSync(findPackageShare(packageName) ?? packageName, { recursive: true, encoding: 'utf8' });
  return files.flatMap((file) => {
    const [, kind, name] = /^(msg|srv|action)\/([A-Za-z0-9]+)\.\1$/.exec(file) ?? [];
    const fullName = join(packageName, `${kind}/${name}`);
    if (!kind || name === 'WStrings') return [];
    if (kind === 'msg') return [catalog.getMessageType(fullName)];
    const parts = kind === 'srv' ? catalog.getServiceType(fullName) : catalog.getActionType(fullName);
    return Object.values(parts).filter((part) => typeof part !== 'string');
  });
}

test.each(PACKAGES)('every type of %s is converted to a C struct and back, and is freed', (packageName) => {
  const messageTypes = getPackageMessageTypes(packageName);
  expect(messageTypes.length).toBeGreaterThan(3);
  expect(messageTypes.filter((type) => !verifyTypeSupport(loadAddon(), type)).map(({ name }) => name)).toEqual([]);
});

/** Returns the `-I` options for the headers of every installed package. */
function getIncludeOptions(): string[] {
  const directories = process.env.AMENT_PREFIX_PATH!.split(delimiter).map((prefix) => join(prefix, 'include'));
  return directories.flatMap((directory) => globSync(`${directory}/*`).map((path) => `-I${path}`));
}

/** Returns C code that compiles only if the size and the pointer offsets of `type` are as computed. */
function createLayoutAssertions(type: MessageType): string {
  const { size, heapBlocks } = computeMessageLayout(type, loadAddon().distribution.abi);
  const structName = type.name.replaceAll('/', '__');
  const headerName = type.name
    .replace(/_[A-Z][a-z]+$/, '')
    .replace(/(?<=[^/])(?=[A-Z][a-z])|(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase();
  const pointerFields = type.fields.filter((field) => (field.isArray ? !field.arrayLength : field.type === 'string'));
  const conditions = pointerFields.map(({ name }) =>
    heapBlocks.map(({ offset }) => `offsetof(${structName}, ${name}.data) == ${offset}`).join(' || '),
  );
  const assertions = [`sizeof(${structName}) == ${size}`, ...conditions].map(
    (condition) => `_Static_assert(${condition}, "${type.name}");`,
  );
  return [`#include <${headerName}.h>`, ...assertions].join('\n');
}

test("the computed layout of every type equals the compiler's layout of the installed headers", () => {
  const messageTypes = PACKAGES.flatMap((packageName) => getPackageMessageTypes(packageName));
  const input = messageTypes.map(createLayoutAssertions).join('\n');
  const { status, stderr } = spawnSync('cc', ['-fsyntax-only', '-xc', ...getIncludeOptions(), '-'], {
    input,
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test.each(PACKAGES)('every type of %s is the same when it is read from its generated IDL', (packageName) => {
  const idlTypes = new TypeCatalog([
    (name) => {
      const [packageName, kind, typeName] = name.split('/');
      return readIdlFile(join(findPackageShare(packageName), kind, `${typeName}.idl`), kind, typeName);
    },
  ]);
  const describeType = (type: MessageType) => ({
    name: type.name,
    fields: type.fields.map(({ name, type, arrayLength, arrayUpperBound, upperBound }) => [
      name,
      type,
      arrayLength,
      arrayUpperBound,
      upperBound,
    ]),
    constants: type.constants,
    defaults: type.normalize({}),
  });
  expect(getPackageMessageTypes(packageName, idlTypes).map(describeType)).toEqual(
    getPackageMessageTypes(packageName).map(describeType),
  );
});

test.each([
  ['an extra field', 'bool data\nstring note\n---\nbool success\nstring message'],
  ['a missing field', 'bool data\n---\nbool success'],
  ['the order of its fields', 'bool data\n---\nstring message\nbool success'],
  ['the type of a field', 'string[] data\n---\nbool success\nstring message'],
])('a definition that differs from its library by %s is rejected', (_difference, text) => {
  const staleType = new TypeCatalog([createTextTypeSource({ 'std_srvs/srv/SetBool': text })]).getServiceType(
    'std_srvs/srv/SetBool',
  );
  expect(() => node.createServiceClient('stale', staleType)).toThrow(
    /differs from its compiled library\. Build std_srvs again/,
  );
});

test('a type with a definition but no library is rejected, with the remedy', () => {
  const uninstalledTypes = new TypeCatalog([
    createTextTypeSource({ 'missing_package/msg/Note': 'string text', 'std_msgs/action/Missing': '---\n---' }),
  ]);
  expect(() => node.createPublisher('note', uninstalledTypes.getMessageType('missing_package/Note'), QOS)).toThrow(
    /not installed.*Build missing_package/,
  );
  expect(() => node.createActionClient('missing', uninstalledTypes.getActionType('std_msgs/Missing'))).toThrow(
    /std_msgs\/action\/Missing is not installed/,
  );
});
