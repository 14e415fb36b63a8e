import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getWarehouseExample } from '../docs/pages.ts';

const REPOSITORY_ROOT = join(import.meta.dirname, '..', '..');
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'bt-executor-install-'));
const repositoryDirectory = join(temporaryDirectory, 'repository');
const EXCLUDED_ENTRIES = ['.git', 'node_modules', 'dist', 'coverage', 'build', 'install', 'log'];
const DEMO_TREE_FILE = 'node_modules/bt-executor/trees/patrol.xml';

/** The environment without the variables that ROS and `npm run` set. */
const ENV_WITHOUT_ROS = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(ROS_|AMENT_|COLCON_|npm_(package|lifecycle|config_local))/.test(name),
  ),
);

function spawnCommand(cwd: string, [command = '', ...args]: readonly string[], env = ENV_WITHOUT_ROS) {
  const { status, error, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8' });
  return { status, stdout, output: error?.message ?? stdout + stderr };
}

function runCommand(cwd: string, ...command: string[]): string {
  const { status, stdout, output } = spawnCommand(cwd, command);
  if (status !== 0) throw new Error(`"${command.join(' ')}" exited with code ${status}:\n${output}`);
  return stdout;
}

function createProject(name: string, ...args: string[]): string {
  const projectDirectory = join(temporaryDirectory, name);
  mkdirSync(projectDirectory);
  writeFileSync(join(projectDirectory, 'package.json'), '{"private": true}');
  runCommand(projectDirectory, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...args);
  return projectDirectory;
}

/** Commits a copy of the working tree to a new repository, so that uncommitted changes are tested. */
beforeAll(() => {
  for (const name of readdirSync(REPOSITORY_ROOT)) {
    if (!EXCLUDED_ENTRIES.includes(name))
      cpSync(join(REPOSITORY_ROOT, name), join(repositoryDirectory, name), { recursive: true });
  }
  runCommand(repositoryDirectory, 'git', 'init');
  runCommand(repositoryDirectory, 'git', 'add', '.');
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  runCommand(repositoryDirectory, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Snapshot');
});

afterAll(() => rmSync(temporaryDirectory, { recursive: true, force: true }));

let tarballPath: string | undefined;
function getTarball(): string {
  if (tarballPath) return tarballPath;
  runCommand(repositoryDirectory, 'npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline');
  const name = runCommand(repositoryDirectory, 'npm', 'pack', '--silent').trim().split('\n').at(-1) ?? '';
  return (tarballPath = join(repositoryDirectory, name));
}

const TYPED_PROGRAM = `
import { createLibrary, createTree, Status, type Plugin } from 'bt-executor';

const registerNodes: Plugin = (bt) =>
  bt.condition({
    id: 'IsEven',
    ports: { value: bt.input(bt.types.integer, 'The number to test.') },
    check: ({ value }) => value.get() % 2 === 0,
  });
const loadedTree = createLibrary({ plugins: [registerNodes] }).loadText('<Sequence><IsEven value="4"/></Sequence>');
console.log(createTree(loadedTree).tick() === Status.SUCCESS ? 'even' : 'odd');

// @ts-expect-error The option paths must be an array of strings.
export const createInvalidLibrary = () => createLibrary({ paths: 5 });
`;

const TYPESCRIPT_PLUGIN = `
import type { PluginApi } from 'bt-executor';

export function register(bt: PluginApi): void {
  bt.condition({ id: 'IsLoaded', check: (): boolean => true });
}
`;

describe.each([
  ['the tarball of npm pack', 'from-tarball', getTarball],
  ['a git URL', 'from-git', () => `git+file://${repositoryDirectory}`],
])('installed into an empty project from %s', (_source, name, getPackageSpecifier) => {
  let projectDirectory: string;
  beforeAll(() => void (projectDirectory = createProject(name, getPackageSpecifier())));

  test('the command runs the patrol', () => {
    expect(runCommand(projectDirectory, 'npx', '--no', 'bt-executor', 'run', DEMO_TREE_FILE, '--sim')).toContain(
      'Patrol succeeded',
    );
  });

  test('the command runs the warehouse mission on its mocks', () => {
    const { args, outputPattern } = getWarehouseExample('node_modules/bt-executor');
    expect(runCommand(projectDirectory, 'npx', '--no', 'bt-executor', ...args)).toMatch(outputPattern);
  });

  test('a typed program compiles and runs as CommonJS and as an ES module', () => {
    for (const file of ['main.cts', 'main.mts']) writeFileSync(join(projectDirectory, file), TYPED_PROGRAM);
    const nodeTypes = ['--typeRoots', join(REPOSITORY_ROOT, 'node_modules', '@types'), '--types', 'node'];
    const tsc = join(REPOSITORY_ROOT, 'node_modules', '@typescript', 'native', 'bin', 'tsc');
    runCommand(projectDirectory, 'node', tsc, '--strict', '--module', 'nodenext', ...nodeTypes, 'main.cts', 'main.mts');
    expect([
      runCommand(projectDirectory, 'node', 'main.cjs'),
      runCommand(projectDirectory, 'node', 'main.mjs'),
    ]).toEqual(['even\n', 'even\n']);
  });

  test('import and require return the same module', () => {
    const source = `import('bt-executor').then(({ createTree }) =>
      console.log(typeof createTree, createTree === require('bt-executor').createTree));`;
    writeFileSync(join(projectDirectory, 'load.cjs'), source);
    expect(spawnCommand(projectDirectory, ['node', 'load.cjs']).output).toBe('function true\n');
  });

  test('the command loads a TypeScript plug-in without a compilation step', () => {
    writeFileSync(join(projectDirectory, 'nodes.ts'), TYPESCRIPT_PLUGIN);
    writeFileSync(
      join(projectDirectory, 'main.xml'),
      '<root BTCPP_format="4"><BehaviorTree ID="Main"><IsLoaded/></BehaviorTree></root>',
    );
    const command = ['node_modules/.bin/bt-executor', 'run', 'main.xml', '--sim', '--plugin', 'nodes.ts'];
    const { status, output } = spawnCommand(projectDirectory, command);
    expect([status, output]).toEqual([0, expect.stringContaining('Main succeeded')]);
    expect(output).not.toContain('Warning');
  });
});

describe('when ROS cannot be used, the command prints the cause and the remedy', () => {
  const ENV_WITH_ROS = { ...ENV_WITHOUT_ROS, ROS_DISTRO: 'jazzy', AMENT_PREFIX_PATH: temporaryDirectory };
  let projectDirectory: string;
  const getErrorOutput = (env: NodeJS.ProcessEnv): string => {
    const { status, output } = spawnCommand(
      projectDirectory,
      ['node_modules/.bin/bt-executor', 'run', DEMO_TREE_FILE],
      env,
    );
    expect(status).toBe(2);
    return output;
  };
  const getRclnodejsPath = (...path: string[]): string => join(projectDirectory, 'node_modules', 'rclnodejs', ...path);
  beforeAll(() => void (projectDirectory = createProject('without-scripts', '--ignore-scripts', getTarball())));

  test('ROS is not sourced', () => {
    expect(getErrorOutput(ENV_WITHOUT_ROS)).toMatch(/ROS 2 is not sourced.*source \/opt\/ros[^]*--sim/);
  });

  test("npm did not run rclnodejs's install script", () => {
    expect(getErrorOutput(ENV_WITH_ROS)).toMatch(/rclnodejs was not compiled.*npm run rebuild --prefix/);
  });

  test('the addon does not load', () => {
    mkdirSync(getRclnodejsPath('build', 'Release'), { recursive: true });
    writeFileSync(getRclnodejsPath('build', 'Release', 'rclnodejs.node'), 'not a library');
    expect(getErrorOutput(ENV_WITH_ROS)).toMatch(/rclnodejs does not load.*npm run rebuild --prefix/);
  });

  test('npm did not install rclnodejs', () => {
    rmSync(getRclnodejsPath(), { recursive: true });
    expect(getErrorOutput(ENV_WITH_ROS)).toMatch(/rclnodejs is not installed.*With ROS sourced, install again/);
  });
});
