import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { createRequire } from 'node:module';
import { getErrorMessage } from '../util/errors.ts';
import { EXIT_STATUS, type Terminal } from './terminal.ts';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

function appendValue(value: string, previousValues: readonly string[] = []): string[] {
  return [...previousValues, value];
}

function parsePortNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError('Expected a port number from 0 to 65535.');
  return Number(text);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected an integer, 1 or more.');
  return Number(text);
}

function parseSeconds(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Expected seconds greater than 0.');
  return Number(text);
}

/** Separates each `--ros-args ... --` section, at any position in `commandLine`, from the command's own arguments. */
function splitRosArguments(commandLine: readonly string[]): { commandArgs: string[]; rosArgs: string[] } {
  const commandArgs: string[] = [];
  const rosArgs: string[] = [];
  let isRosArgument = false;
  for (const argument of commandLine) {
    isRosArgument ||= argument === '--ros-args';
    (isRosArgument ? rosArgs : commandArgs).push(argument);
    isRosArgument &&= argument !== '--';
  }
  return { commandArgs, rosArgs };
}

/** Runs `commandLine` and returns its exit status. A command's module is loaded only when that command runs. */
export async function runCommand(commandLine: readonly string[], terminal: Terminal): Promise<number> {
  const { commandArgs, rosArgs } = splitRosArguments(commandLine);
  let exitStatus: number = EXIT_STATUS.success;
  const program = new Command('bt-executor')
    .description('Runs behaviour trees on ROS 2.')
    .version(version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => terminal.printLine(text.trimEnd()),
      writeErr: (text) => terminal.printError(text.trimEnd()),
    });
  const addTreeCommand = (usage: string, description: string): Command =>
    program
      .command(usage)
      .description(description)
      .option(
        '--leaves <file>',
        "a leaves file, in addition to the leaves.yaml in a tree's directory; may be repeated",
        appendValue,
      )
      .option('--plugin <module>', 'a module that registers nodes; may be repeated', appendValue);
  const addOfflineCommand = (usage: string, description: string): Command =>
    addTreeCommand(usage, description).option(
      '--interfaces <directory>',
      'read ROS types from DIRECTORY/PACKAGE/{msg,srv,action}/, with no ROS build; may be repeated',
      appendValue,
    );

  addTreeCommand('serve [paths...]', 'start the ROS node on a library of trees; takes --ros-args').action(
    async (paths, options) => {
      exitStatus = await (await import('./serve.ts')).runServeCommand(paths, options, rosArgs, terminal);
    },
  );
  addTreeCommand('navigator', "start the lifecycle node bt_navigator, in place of Nav2's; takes --ros-args").action(
    async (options) => {
      exitStatus = await (await import('./navigator.ts')).runNavigatorCommand(options, rosArgs, terminal);
    },
  );
  addOfflineCommand('run <tree.xml>', 'run one tree to completion; takes --ros-args')
    .option('--sim', 'use the simulated robot, with no ROS')
    .option('--fault <name>', 'with --sim, a fault of the robot, such as blocked; may be repeated', appendValue)
    .option('--mocks <file>', 'with --sim, mock servers and topics; may be repeated', appendValue)
    .option('--virtual-time', 'with --sim, advance the clock without waiting')
    .option('--time-limit <seconds>', 'with --virtual-time, fail after this time; by default 3600', parseSeconds)
    .option('--tree <id>', "the tree to run, instead of the file's main one")
    .option('--payload <yaml>', 'a map of initial blackboard values')
    .option('--payload-file <file>', 'the same, from a YAML or JSON file; --payload overrides its keys')
    .option('--print-blackboard', 'print the final root blackboard')
    .option('--json', 'print the result as JSON, and all other output on standard error')
    .option('--checkpoint <file>', 'save the progress in this file')
    .option('--resume', 'continue the run of --checkpoint')
    .option('--record <file>', 'write an MCAP recording')
    .option('--view', 'show the tree in a browser, until Ctrl-C')
    .option('--debug', 'like --view, with breakpoints and control; pauses before the first tick')
    .action(async (file, options) => {
      exitStatus = await (await import('./run.ts')).runTreeCommand(file, options, rosArgs, terminal);
    });
  addOfflineCommand('check <paths...>', 'report every error and warning in trees; needs no ROS')
    .option('--allow-unknown', 'accept nodes, subtrees and includes that cannot be resolved')
    .option('--strict', 'also warn of a Fallback whose failure no ancestor handles')
    .action(async (paths, options) => {
      exitStatus = (await import('./check.ts')).runCheckCommand(paths, options, terminal);
    });
  addOfflineCommand('test <paths...>', 'run scenario files, or the *.test.yaml files in directories; needs no ROS')
    .option('--mocks <file>', 'mock servers and topics for every scenario; may be repeated', appendValue)
    .option('--junit <file.xml>', 'write the results as JUnit XML')
    .option('--coverage', 'list the nodes that never ran, never succeeded or never failed')
    .option('--require-coverage', 'like --coverage, and fail unless that list is empty')
    .action(async (paths, options) => {
      exitStatus = await (await import('./test.ts')).runTestCommand(paths, options, terminal);
    });
  addOfflineCommand('verify <tree.xml>', 'explore every behaviour of a tree; needs no ROS')
    .option('--assert <expression>', 'a script that must be true after every tick; may be repeated', appendValue)
    .option('--counterexample <file>', 'write each counterexample as a scenario')
    .option('--tree <id>', "the tree to verify, instead of the file's main one")
    .option('--allow-unknown', 'let leaves and subtrees that cannot be resolved return any status')
    .option('--max-states <count>', 'the state limit of each search; by default 1000000', parseCount)
    .option('--time-limit <seconds>', 'the timeout of each search; by default 60', parseSeconds)
    .action(async (file, options) => {
      exitStatus = (await import('./verify.ts')).runVerifyCommand(file, options, terminal);
    });
  addTreeCommand('render <tree.xml>', 'draw a tree')
    .option('--tree <id>', "the tree to draw, instead of the file's main one")
    .option('-o, --output <file.svg>', 'write an SVG image instead of text')
    .action(async (file, options) => {
      const outline = (await import('../app/library-options.ts')).loadOutline(file, options);
      exitStatus = (await import('./render.ts')).runRenderCommand(outline, options, terminal);
    });
  program
    .command('replay <file.mcap>')
    .description('open a recording in the viewer')
    .option('--summary', 'print its failure report and statistics instead')
    .option('--html <file>', 'write the viewer and the recording as one HTML file instead')
    .option('--port <number>', "the viewer's port; by default a free one", parsePortNumber)
    .action(async (file, options) => {
      exitStatus = await (await import('./replay.ts')).runReplayCommand(file, options, terminal);
    });
  addOfflineCommand('models', 'print the TreeNodesModel palette for Groot2')
    .option('--markdown', 'print the node reference instead')
    .addOption(new Option('--xsd', 'print an XML Schema for editors instead').conflicts('markdown'))
    .action(async (options) => (await import('./models.ts')).runModelsCommand(options, terminal));
  program
    .command('robot')
    .description('start the simulated robot as a ROS node; takes --ros-args')
    .action(async () => {
      exitStatus = await (await import('./robot.ts')).runRobotCommand(rosArgs, terminal);
    });

  try {
    await program.parseAsync(commandArgs, { from: 'user' });
    return exitStatus;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_STATUS.success : EXIT_STATUS.usage;
    terminal.printError(getErrorMessage(error));
    return EXIT_STATUS.usage;
  }
}
