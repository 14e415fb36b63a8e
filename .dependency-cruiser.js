const ROS_INTERFACES = ['ros/messages', 'ros/transport'];
const ROS = [...ROS_INTERFACES, 'ros/client', 'ros/nodes'];

/** For each directory of src/, what it may import besides itself, util/ and core/. docs/architecture.md explains them. */
const ALLOWED_IMPORTS = {
  core: [],
  script: [],
  nodes: ['script'],
  loader: ['script', 'nodes'],
  'ros/messages': [],
  'ros/transport': ['ros/messages'],
  'ros/client': ROS_INTERFACES,
  'ros/nodes': ['script', ...ROS],
  'transports/rclnodejs': ROS_INTERFACES,
  'transports/in-process': ROS_INTERFACES,
  simulator: [...ROS_INTERFACES, 'nav2'],
  nav2: ['nodes', ...ROS],
  library: ['script', 'nodes', 'loader', ...ROS, 'nav2'],
  mocks: ['loader', 'library', ...ROS],
  analysis: ['nodes', 'loader', 'library', 'mocks', 'reporting', 'runtime', ...ROS_INTERFACES],
  verifier: ['script', 'nodes', 'loader', 'library', 'analysis'],
  reporting: [],
  recording: ['reporting', 'ros/messages'],
  debugger: ['script', 'loader', 'analysis', 'runtime'],
  viewer: ['reporting', 'debugger', 'ros/messages'],
  runtime: ['loader', 'reporting', ...ROS],
  server: ['loader', 'library', 'reporting', 'recording', 'runtime', ...ROS, 'nav2'],
};

function createRule(name, from, to) {
  return { name, severity: 'error', from, to };
}

function createDirectoryRule(directory, allowedDirectories) {
  const pathNot = `^src/(${[directory, ...allowedDirectories].join('|')})/`;
  return createRule(`imports of ${directory}/`, { path: `^src/${directory}/` }, { path: '^src/', pathNot });
}

export default {
  forbidden: [
    createRule('no cycles', {}, { circular: true }),
    createRule('nothing imports cli/', { pathNot: '^src/cli/' }, { path: '^src/cli/' }),
    createRule('the browser shares reporting/', { path: '^src/reporting/' }, { dependencyTypes: ['core'] }),
    createDirectoryRule('util', []),
    ...Object.entries(ALLOWED_IMPORTS).map(([directory, allowed]) =>
      createDirectoryRule(directory, ['util', 'core', ...allowed]),
    ),
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
