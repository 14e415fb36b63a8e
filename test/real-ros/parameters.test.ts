import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { booleanType } from '../../src/core/value-types.ts';
import type { Transport } from '../../src/ros/transport/transport.ts';
import { createRosTransport } from '../../src/transports/rclnodejs/connect.ts';
import { silentLogger } from '../../src/util/logger.ts';
import { types } from '../transport-contract/fixture.ts';
import { BOOL, defineRosTest } from './support/ros-fixture.ts';
import { MIDDLEWARE } from './support/middleware.ts';
import { FIBONACCI } from './support/peer.ts';

const formatSection = (nodePattern: string, values: string): string =>
  `"${nodePattern}": {ros__parameters: {${values}}}\n`;
const createNode = (...args: string[]) =>
  createRosTransport({ name: 'node', rosArgs: ['--ros-args', ...args], types, log: silentLogger });
const declareFlag = (node: Transport, name: string): boolean =>
  node.parameters.declareParameter({ name, type: booleanType, defaultValue: false, description: '' }).value;

test('a renamed node in a namespace reads only the sections of a parameters file that match its name', async () => {
  const matchingPatterns = ['/**', '/site/r1/bt', 'site/r1/bt', '/**/bt', '/*/*/bt', '/site/**', '/site/r1/*'];
  const otherPatterns = ['bt', '/bt', '/*', '/*/bt', '/site/r2/bt', '/**/other', '/site/r1/b'];
  const patterns = [...matchingPatterns, ...otherPatterns];
  using directory = mkdtempDisposableSync(join(tmpdir(), 'bt-executor-test-'));
  const file = join(directory.path, 'params.yaml');
  writeFileSync(
    file,
    patterns.map((pattern, index) => formatSection(pattern, `p${index}: true, ids: [1, 2]`)).join(''),
  );
  const node = await createNode('-r', '__ns:=/site/r1', '-r', '__node:=bt', '--params-file', file);
  const appliedPatterns = patterns.filter((_, index) => declareFlag(node, `p${index}`));
  await node.close();
  expect(appliedPatterns).toEqual(matchingPatterns);
});

test('invalid ROS arguments are rejected with the reason', async () => {
  await expect(createNode('--no-such-flag')).rejects.toThrow(/cannot start the ROS node.*--no-such-flag/);
  await expect(createNode('--params-file', '/no/such/file.yaml')).rejects.toThrow('/no/such/file.yaml');
});

defineRosTest('a launch argument overrides the parameters file, and an omitted one does not', async (fixture) => {
  const file = fixture.writeFile(
    'params.yaml',
    formatSection('/**/bt_executor', 'tick_rate: 50, global_frame: odom, ids: [1, 2]'),
  );
  const treePathsArgument = `tree_paths:=${fixture.writeTree('A', '<AlwaysSuccess/>')},${fixture.writeTree('B', '<AlwaysSuccess/>')}`;
  const launch = fixture.startLaunch(
    'executor.launch.py',
    'namespace:=r1',
    `params_file:=${file}`,
    'global_frame:=123',
    treePathsArgument,
  );
  await launch.waitForOutput(/Ready for goals on \/r1\/bt_executor\/execute_tree/);
  const peer = await fixture.startPeer();
  const [getService, listService] = ['/r1/bt_executor/get_parameters', '/r1/bt_executor/list_trees'];
  const names = ['tick_rate', 'global_frame', 'server_timeout', 'undeclared'];
  peer.sendCommand('call_service', { name: getService, type: 'rcl_interfaces/srv/GetParameters', request: { names } });
  peer.sendCommand('call_service', { name: listService, type: 'bt_executor/srv/ListTrees', request: {} });
  expect((await peer.waitForEvent('response', getService)).message.values).toMatchObject([
    { double_value: 50 },
    { string_value: '123' },
    { double_value: 5 },
    { type: 0 },
  ]);
  expect((await peer.waitForEvent('response', listService)).message.tree_ids).toEqual(['A', 'B']);
});

defineRosTest('ros2 param lists, describes and sets the parameters', async (fixture) => {
  await fixture.startProcess('ros2', 'run', 'bt_executor', 'bt-executor', 'serve').waitForOutput(/Ready for goals/);
  const runParamCommand = async (verb: string, ...args: string[]): Promise<string> => {
    const child = fixture.startProcess(
      'ros2',
      'param',
      verb,
      '--no-daemon',
      '--spin-time',
      String(MIDDLEWARE.discoverySeconds),
      '/bt_executor',
      ...args,
    );
    await child.waitForExit();
    return child.output;
  };
  expect(await runParamCommand('list')).toContain('use_sim_time');
  expect(await runParamCommand('describe', 'viewer_port')).toMatch(/Type: integer[^]*Read only: true/);
  expect(await runParamCommand('set', 'tick_rate', '5')).toContain('Set parameter successful');
  expect(await runParamCommand('get', 'tick_rate')).toContain('Double value is: 5.0');
  expect(await runParamCommand('set', 'tick_rate', '0.0')).toContain('expected a rate above 0');
});

defineRosTest(
  'a misspelt parameter is reported, and those of other nodes in a shared file are not',
  async (fixture) => {
    const file = fixture.writeFile(
      'params.yaml',
      formatSection('/**', 'global_frame_id: map, max_speed: 1.0, plugin: x, goal_reached_tol: 0.5, odom_topik: odom') +
        formatSection('/**/bt_executor', 'colour: red') +
        formatSection('/amcl', 'cancel_timout: 1.0'),
    );
    const run = fixture.startRun('<AlwaysSuccess/>', '--ros-args', '--params-file', file, '-p', 'tick_rat:=10');
    expect((await run.expectExit(0)).match(/The parameter .*/g)?.toSorted()).toEqual([
      'The parameter colour is unknown, and is ignored.',
      'The parameter odom_topik is unknown, and is ignored. Did you mean "odom_topic"?',
      'The parameter tick_rat is unknown, and is ignored. Did you mean "tick_rate"?',
    ]);
  },
);

defineRosTest('leaves apply the namespace and the remappings of topics, services and actions', async (fixture) => {
  const peer = await fixture.startPeer();
  peer.serveAction('/r1/step', [{ durationSeconds: 0 }]);
  peer.serveAction('/shared/remapped_work', [{ durationSeconds: 0 }], FIBONACCI);
  peer.sendCommand('serve_echo', { name: '/r1/brake', type: 'std_srvs/srv/Empty' });
  peer.publish('/alarm', BOOL, { data: false }, { qos: 'latched' });
  const remapArguments = ['__ns:=/r1', 'work:=/shared/remapped_work', 'danger:=/alarm', 'stop:=brake'].flatMap(
    (rule) => ['-r', rule],
  );
  const xml = '<Sequence><Safe/><Step/><Work/><RosService service_name="stop" type="std_srvs/srv/Empty"/></Sequence>';
  await fixture.startRun(xml, '--ros-args', ...remapArguments).expectExit(0);
  expect(peer.events.filter(({ kind }) => kind === 'goal' || kind === 'request').map(({ name }) => name)).toEqual([
    '/r1/step',
    '/shared/remapped_work',
    '/r1/brake',
  ]);
});
