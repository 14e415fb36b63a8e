import { join } from 'node:path';
import { setImmediate as waitForImmediate } from 'node:timers/promises';
import { ExecutorNode } from '../../src/app/executor-node.ts';
import { adaptMessage } from '../../src/nav2/release.ts';
import { declareNavigatorParameters } from '../../src/server/navigator/parameters.ts';
import { Network } from '../../src/transports/in-process/network.ts';
import { RobotFixture } from '../nav2/fixture.ts';
import { TestNetwork } from '../support/test-network.ts';
import { createTempDirectory, types as defaultTypes } from '../support/trees.ts';
import { NAVIGATOR_TREES } from './trees.ts';

export const createPose = (x, y, frame_id = 'map') => ({ header: { frame_id }, pose: { position: { x, y } } });

/** Like `advanceUntil`, but it also runs promise callbacks, which lifecycle transitions use. */
export async function waitUntil(testNetwork, isDone, timeoutMs = 20_000) {
  for (let elapsedMs = 0; !isDone(); elapsedMs += 5) {
    if (elapsedMs > timeoutMs) throw new Error(`Timed out. Log:\n${testNetwork.logs.join('\n')}`);
    testNetwork.advance(5);
    await waitForImmediate();
  }
}

/** Calls the lifecycle services of the node `nodeName`. */
export function createLifecycleClient(testNetwork, nodeName) {
  const node = testNetwork.createNode();
  async function callService(name, typeName, request = {}) {
    const type = node.types.getServiceType(`lifecycle_msgs/srv/${typeName}`);
    let response;
    node
      .createServiceClient(`${nodeName}/${name}`, type)
      .call(type.request.encode(request), (bytes) => (response = type.response.decode(bytes)));
    await waitUntil(testNetwork, () => response);
    return response;
  }
  return {
    callService,
    getState: async () => (await callService('get_state', 'GetState')).current_state.label,
    /** Returns whether the last of `transitions`, which are labels or IDs, succeeded. */
    async changeState(...transitions) {
      let response;
      for (const labelOrId of transitions) {
        const transition = typeof labelOrId === 'string' ? { label: labelOrId } : { id: labelOrId };
        response = await callService('change_state', 'ChangeState', { transition });
      }
      return response.success;
    },
  };
}

/** An unconfigured navigator, and the simulated robot without its own navigation actions. */
export class NavigatorFixture {
  constructor({ parameters = {}, robot = {}, files = {}, types = defaultTypes } = {}) {
    const testNetwork = new TestNetwork();
    testNetwork.network = new Network(testNetwork.clock, types);
    this.testNetwork = testNetwork;
    this.logs = testNetwork.logs;
    this.directory = createTempDirectory({ ...NAVIGATOR_TREES, ...files });
    const remappings = { navigate_to_pose: 'unused_to_pose', navigate_through_poses: 'unused_through_poses' };
    this.robot = robot && new RobotFixture(testNetwork, robot, '', remappings);
    const createLogMethod = (level) => (message) => this.logs.push(`${level}: ${message}`);
    this.transport = testNetwork.network.createNode({
      name: 'bt_navigator',
      log: { info: createLogMethod('info'), warn: createLogMethod('warn'), error: createLogMethod('error') },
      parameters: {
        default_nav_to_pose_bt_xml: this.getPath('to_pose.xml'),
        default_nav_through_poses_bt_xml: this.getPath('through_poses.xml'),
        bt_search_directories: [this.directory],
        ...parameters,
      },
    });
    this.node = new ExecutorNode(this.transport, declareNavigatorParameters);
    this.node.startStatusPublisher();
    this.node.startNavigator({});
    this.lifecycle = createLifecycleClient(testNetwork, '/bt_navigator');
  }

  getPath(fileName) {
    return join(this.directory, fileName);
  }

  getWarnings() {
    return this.logs.filter((line) => line.startsWith('warn'));
  }

  /** Sends a pose to `navigate_to_pose`, or a list to `navigate_through_poses`. The goal gets `end` and `result`. */
  sendGoal(target, behavior_tree = '') {
    const { testNetwork } = this;
    const [name, typeName, field] = Array.isArray(target)
      ? ['navigate_through_poses', 'NavigateThroughPoses', 'poses']
      : ['navigate_to_pose', 'NavigateToPose', 'pose'];
    const type = this.transport.types.getActionType(`nav2_msgs/action/${typeName}`);
    const client = testNetwork.createNode().createActionClient(name, type);
    const id = (++testNetwork.lastId).toString(16).padStart(32, '0');
    const goal = { endStatus: undefined, result: undefined, feedback: [], cancel: () => client.cancelGoal(id) };
    client.onFeedback((goalId, bytes) => goalId === id && goal.feedback.push(type.feedback.decode(bytes)));
    client.sendGoal(id, type.goal.encode(adaptMessage(type.goal, { [field]: target, behavior_tree })), (isAccepted) => {
      if (!isAccepted) goal.endStatus = 'rejected';
      else
        client.requestResult(id, (endStatus, bytes) =>
          Object.assign(goal, { endStatus, result: type.result.decode(bytes) }),
        );
    });
    return goal;
  }

  waitForResult(goal) {
    this.testNetwork.advanceUntil(() => goal.endStatus);
    return goal;
  }

  runGoal(target, behaviorTree = '') {
    return this.waitForResult(this.sendGoal(target, behaviorTree));
  }
}

export async function startNavigator(options = {}) {
  const fixture = new NavigatorFixture(options);
  if (!(await fixture.lifecycle.changeState('configure', 'activate'))) throw new Error(fixture.logs.join('\n'));
  fixture.testNetwork.advance(300);
  return fixture;
}
