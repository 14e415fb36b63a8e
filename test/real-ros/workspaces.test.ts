import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import {
  CACHE_DIRECTORY,
  buildWorkspace,
  createAddonOptions,
  INSTALLED_PACKAGE,
  BASE_WORKSPACE,
  REPOSITORY_ROOT,
  getWorkspaceEnvironment,
} from './support/colcon.ts';
import { runWithFixture, type RosFixture } from './support/ros-fixture.ts';

const BUILD_TIMEOUT_MS = 900_000;
const USER_PACKAGE = join(import.meta.dirname, 'fixtures', 'cafe_robot');
const PACKAGE_FILES = [
  'package.xml',
  'CMakeLists.txt',
  'package.json',
  'package-lock.json',
  'launch',
  'scripts',
  'src',
];

/** Returns every path under `directory`, with its modification time. */
function listModificationTimes(directory: string): string[] {
  const paths = readdirSync(directory, { recursive: true, encoding: 'utf8' });
  return paths.map((path) => `${path} ${lstatSync(join(directory, path)).mtimeMs}`);
}

async function checkOrderTree(fixture: RosFixture): Promise<void> {
  const peer = await fixture.startPeer();
  const result = { served: [{ drink: 'thé', extras: ['lemon'] }], ticket: '18446744073709551615' };
  peer.serveAction('/cafe/brew', [{ durationSeconds: 0, result }], 'cafe_robot/action/Brew');
  fixture.startProcess('ros2', 'launch', 'cafe_robot', 'cafe.launch.py');
  const goal = fixture.sendTreeGoal(peer, { target_tree: 'Order', payload: '{hour: 9}' }, '/cafe/bt_executor');
  const { message } = await goal.waitForResult();
  expect(message.return_message).toBe('Order succeeded.');
  const { message: request } = await peer.waitForEvent('goal', '/cafe/brew');
  expect(request.cups).toEqual([
    { drink: 'café crème', extras: ['milk', 'sugar'], shots: 1 },
    { drink: 'tea', extras: [], shots: 1 },
  ]);
  // Receipt is written in IDL, and Table's file is in a subdirectory.
  expect(request).toMatchObject({ receipt: { currency: 'EUR', prices: [] }, table: { number: 4 } });
  expect(message.blackboard).toContain('ticket: 18446744073709551615');
  expect(parse(message.blackboard)).toMatchObject({
    served: [{ drink: 'thé', extras: ['lemon'] }],
  });
}

test(
  "a user's package, built in an overlay workspace, runs through its own launch file and does not modify the bt_executor installation",
  async () => {
    const overlayDirectory = join(CACHE_DIRECTORY, 'overlay');
    const initialTimes = listModificationTimes(INSTALLED_PACKAGE);
    buildWorkspace(overlayDirectory, USER_PACKAGE, [], getWorkspaceEnvironment(BASE_WORKSPACE));
    await runWithFixture(
      checkOrderTree,
      getWorkspaceEnvironment(overlayDirectory, getWorkspaceEnvironment(BASE_WORKSPACE)),
    );
    expect(listModificationTimes(INSTALLED_PACKAGE)).toEqual(initialTimes);
  },
  BUILD_TIMEOUT_MS,
);

describe('with both packages in one workspace, under --symlink-install', () => {
  const workspace = join(CACHE_DIRECTORY, 'symlink');
  const sourceDirectory = join(workspace, 'src');
  let initialTimes: string[];

  beforeAll(() => {
    rmSync(sourceDirectory, { recursive: true, force: true });
    const copyIntoWorkspace = (path: string, relativeTarget: string): void =>
      cpSync(path, join(sourceDirectory, relativeTarget), { recursive: true, preserveTimestamps: true });
    const { files } = JSON.parse(readFileSync(join(REPOSITORY_ROOT, 'package.json'), 'utf8')) as { files: string[] };
    const configs = readdirSync(REPOSITORY_ROOT).filter((name) => name.startsWith('tsconfig'));
    for (const name of [...PACKAGE_FILES, ...configs, ...files]) {
      if (name !== 'dist' && existsSync(join(REPOSITORY_ROOT, name)))
        copyIntoWorkspace(join(REPOSITORY_ROOT, name), join('bt_executor', name));
    }
    copyIntoWorkspace(USER_PACKAGE, 'cafe_robot');
    initialTimes = listModificationTimes(sourceDirectory);
    const addonPath = join(INSTALLED_PACKAGE, 'node_modules/rclnodejs/build/Release/rclnodejs.node');
    buildWorkspace(workspace, sourceDirectory, [
      '--symlink-install',
      ...createAddonOptions(existsSync(addonPath) ? addonPath : ''),
    ]);
  }, BUILD_TIMEOUT_MS);

  test("the user's package runs through its own launch file, and the source tree is not modified", async () => {
    await runWithFixture(checkOrderTree, getWorkspaceEnvironment(workspace));
    expect(listModificationTimes(sourceDirectory)).toEqual(initialTimes);
  });

  test('ros2 run finds exactly one executable, which runs a tree', () =>
    runWithFixture(async (fixture) => {
      expect(await fixture.startProcess('ros2', 'pkg', 'executables', 'bt_executor').expectExit(0)).toBe(
        'bt_executor bt-executor\n',
      );
      const treeFile = fixture.writeTree('Main', '<AlwaysSuccess/>');
      expect(
        await fixture.startProcess('ros2', 'run', 'bt_executor', 'bt-executor', 'run', treeFile).expectExit(0),
      ).toContain('succeeded');
    }, getWorkspaceEnvironment(workspace)));

  test('a message that was edited and not rebuilt fails with an error that names its package', () =>
    runWithFixture(async (fixture) => {
      const messageFile = join(sourceDirectory, 'cafe_robot/msg/Cup.msg');
      writeFileSync(messageFile, `string[] toppings\n${readFileSync(messageFile, 'utf8')}`);
      const run = fixture.startRun('<RosAction action_name="brew" type="cafe_robot/action/Brew" goal="{cups: [{}]}"/>');
      expect(await run.expectExit(1)).toContain('differs from its compiled library. Build cafe_robot again');
    }, getWorkspaceEnvironment(workspace)));
});
