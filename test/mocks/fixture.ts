import { join } from 'node:path';
import { runCommand } from '../../src/cli/program.ts';
import { createFakeTerminal } from '../support/commands.ts';
import { createTempDirectory } from '../support/trees.ts';

export const LIFT_ACTION = [
  'uint8 PICK=0\nuint8 PLACE=1\nuint8 operation\nstring order\nfloat32 height',
  'bool success\nstring message',
  'float32 height',
].join('\n---\n');

const LEAVES_YAML = `
Lift: {node: RosAction, action_name: lift, type: warehouse/action/Lift, goal: {operation: PLACE, order: '{order}', height: 0.3}, defaults: {order: A}}
Open: {node: RosService, service_name: doors/open, type: std_srvs/srv/Trigger}
IsReleased: {node: TopicCondition, topic_name: estop, type: std_msgs/msg/Bool, test: '!msg.data'}
Report: {node: RosPublish, topic_name: done, type: std_msgs/msg/String, message: {data: '{order}'}}`;

/**
 * Creates a directory with `files`, the type Lift and a leaves file. `runCli` replaces the prefix `./` of an argument by
 * that directory, and removes the directory from the output.
 */
export function createProject(files) {
  const directory = createTempDirectory({
    'src/warehouse/action/Lift.action': LIFT_ACTION,
    'leaves.yaml': LEAVES_YAML,
    ...files,
  });
  const terminal = createFakeTerminal();
  const runCli = async (...commandLine) => {
    const args = commandLine.map((argument) => argument.replace(/^\.\//, `${directory}/`));
    const status = await runCommand(args, terminal);
    return { status, output: terminal.getOutput().replaceAll(`${directory}/`, '') };
  };
  return { getPath: (name) => join(directory, name), terminal, runCli };
}

/** Runs `scenarios` on the tree `xml`, with the project's types. */
export function runScenarios(xml, scenarios, files = {}, ...options) {
  const text = [scenarios].flat().map((scenario) => `- {tree: tree.xml, ${scenario}}\n`);
  const { runCli } = createProject({ 'tree.xml': xml, 'tree.test.yaml': text.join(''), ...files });
  return runCli('test', './tree.test.yaml', '--interfaces', './src', ...options);
}

export const PASSED_RESULT = { status: 0, output: '1 passed, 0 failed' };
