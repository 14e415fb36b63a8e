// Builds the npm package for colcon: node stage-package.js STAGE_DIRECTORY [ADDON]
// Writes the package and its runtime dependencies to STAGE_DIRECTORY/bt-executor, and does not modify the repository.
// ADDON is the path of a prebuilt rclnodejs.node to use instead of compiling one.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import manifest from '../package.json' with { type: 'json' };

const sourceDirectory = resolve(import.meta.dirname, '..');
const stageDirectory = resolve(process.argv[2]);
const prebuiltAddon = process.argv[3];
const buildDirectory = join(stageDirectory, 'build');
const packageDirectory = join(stageDirectory, 'bt-executor');

const MANIFESTS = ['package.json', 'package-lock.json'];
const SOURCES = [
  'src',
  'scripts',
  ...fs.readdirSync(sourceDirectory).filter((name) => /^tsconfig.*\.json$/.test(name)),
];

function exitWithError(message) {
  console.error(message);
  process.exit(1);
}

/** Prints the command's output only if it fails, since colcon reports any output on stderr as a warning. */
function runCommand(cwd, command, ...args) {
  const { status, error, stdout, stderr } = spawnSync(command, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (status !== 0)
    exitWithError(`"${command} ${args.join(' ')}" failed in ${cwd}:\n${error?.message ?? stdout + stderr}`);
}

function copyEntries(names, fromDirectory, toDirectory) {
  for (const name of names) {
    fs.rmSync(join(toDirectory, name), { recursive: true, force: true });
    if (fs.existsSync(join(fromDirectory, name)))
      fs.cpSync(join(fromDirectory, name), join(toDirectory, name), { recursive: true });
  }
}

function hashSources(names) {
  const hash = createHash('sha256');
  const hashPath = (path) => {
    hash.update(path);
    if (!fs.statSync(path).isDirectory()) hash.update(fs.readFileSync(path));
    else for (const name of fs.readdirSync(path)) hashPath(join(path, name));
  };
  for (const name of names) hashPath(join(sourceDirectory, name));
  return hash.digest('hex');
}

/** Calls `runStep` unless the step `name` last completed with the same `cacheKey`. */
function runCachedStep(name, cacheKey, runStep) {
  const stampFile = join(stageDirectory, `${name}.stamp`);
  if (fs.existsSync(stampFile) && fs.readFileSync(stampFile, 'utf8') === cacheKey) return;
  console.log(`bt-executor: ${name}`);
  fs.rmSync(stampFile, { force: true });
  runStep();
  fs.writeFileSync(stampFile, cacheKey);
}

function installDependencies() {
  // Only rclnodejs's install script is required. compileAddon runs it without the generation of message classes.
  const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
  runCommand(buildDirectory, 'npm', 'ci', '--include=dev', '--include=optional', ...options);
  runCommand(packageDirectory, 'npm', 'ci', '--omit=dev', '--include=optional', ...options);
}

/** Returns the path of the compiled addon, or undefined if rclnodejs includes a prebuilt one for this platform. */
function compileAddon() {
  const directory = join(buildDirectory, 'node_modules', 'rclnodejs');
  const cachedAddon = join(stageDirectory, 'rclnodejs.node');
  const inputs = [manifest.optionalDependencies.rclnodejs, process.env.ROS_DISTRO, process.versions.modules];
  runCachedStep('rclnodejs', inputs.join(' '), () => {
    fs.rmSync(cachedAddon, { force: true });
    runCommand(directory, process.execPath, 'scripts/install.cjs');
    copyEntries(['rclnodejs.node'], join(directory, 'build', 'Release'), stageDirectory);
  });
  return fs.existsSync(cachedAddon) ? cachedAddon : undefined;
}

for (const directory of [buildDirectory, packageDirectory]) copyEntries(MANIFESTS, sourceDirectory, directory);
runCachedStep('dependencies', hashSources(['package-lock.json']), installDependencies);
if (!fs.existsSync(join(packageDirectory, 'node_modules', 'rclnodejs'))) {
  fs.rmSync(join(stageDirectory, 'dependencies.stamp'));
  exitWithError(
    'npm did not install the optional dependency rclnodejs. Check that the npm registry is reachable, and build again.',
  );
}

const addon = prebuiltAddon ?? compileAddon();
const addonPath = join(packageDirectory, 'node_modules', 'rclnodejs', 'build', 'Release', 'rclnodejs.node');
fs.rmSync(dirname(addonPath), { recursive: true, force: true });
if (addon) fs.cpSync(addon, addonPath);

copyEntries(
  manifest.files.filter((name) => name !== 'dist'),
  sourceDirectory,
  packageDirectory,
);
runCachedStep('compile', hashSources([...MANIFESTS, ...SOURCES]), () => {
  copyEntries(SOURCES, sourceDirectory, buildDirectory);
  fs.rmSync(join(buildDirectory, 'dist'), { recursive: true, force: true });
  runCommand(buildDirectory, 'npm', 'run', 'prepare');
  copyEntries(['dist'], buildDirectory, packageDirectory);
});
