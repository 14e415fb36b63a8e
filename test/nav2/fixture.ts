import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createDefaultRegistry } from '../../src/library/default-registry.ts';
import type { PoseStamped } from '../../src/ros/messages/geometry.ts';
import type { ServerGoal } from '../../src/ros/transport/transport.ts';
import { startRobot } from '../../src/simulator/robot.ts';
import type { Fault } from '../../src/simulator/settings.ts';
import { Network } from '../../src/transports/in-process/network.ts';
import { runSteps } from '../../src/util/steps.ts';
import { formatYamlInSteps } from '../../src/util/yaml-writer.ts';
import { TestNetwork } from '../support/test-network.ts';
import { SHARED_DIRECTORY, types } from '../support/trees.ts';

export const TREES_DIRECTORY = join(import.meta.dirname, '../../trees');
export const NAV2_TREES_DIRECTORY = join(SHARED_DIRECTORY, 'trees/nav2-jazzy');

/** For tests of third-party trees, which exist only where ../shared is beside the checkout. */
export const describeShared = existsSync(NAV2_TREES_DIRECTORY) ? describe : describe.skip;

/** A goal or a service request that reached the robot. */
export interface ReceivedRequest<Request = Record<string, unknown>> {
  readonly name: string;
  readonly request: Request;
  readonly timeMs: number;
  endStatus?: string;
}

/** The simulated robot on a TestNetwork, with a log of the requests that it receives. */
export class RobotFixture {
  readonly requests: ReceivedRequest[] = [];
  readonly handle;
  private readonly odometryMessages;
  private readonly batteryMessages;
  private readonly testNetwork: TestNetwork;
  private readonly namespace: string;

  constructor(testNetwork: TestNetwork, parameters = {}, namespace = '', remappings = {}) {
    this.testNetwork = testNetwork;
    this.namespace = namespace;
    const node = testNetwork.network.createNode({ name: 'robot', namespace, parameters, remappings });
    const [createService, createActionServer] = [node.createService.bind(node), node.createActionServer.bind(node)];
    const recordRequest = (name: string, request: ReceivedRequest['request']): ReceivedRequest => {
      const receivedRequest = { name, request, timeMs: testNetwork.clock.getElapsedMs() };
      if (!name.startsWith('~')) this.requests.push(receivedRequest);
      return receivedRequest;
    };
    node.createService = (name, type, handler) =>
      createService(name, type, (request, respond) => {
        recordRequest(name, type.request.decode(request));
        handler(request, respond);
      });
    node.createActionServer = (name, type, handler) => {
      const execute = (goal: ServerGoal): void => {
        const receivedRequest = recordRequest(name, type.goal.decode(goal.goal));
        handler.execute({
          ...goal,
          finish: (endStatus, result) => goal.finish((receivedRequest.endStatus = endStatus), result),
        });
      };
      return createActionServer(name, type, { ...handler, execute });
    };
    this.handle = startRobot(node);
    this.odometryMessages = testNetwork.recordMessages(`${namespace}/odom`, 'nav_msgs/msg/Odometry');
    this.batteryMessages = testNetwork.recordMessages(`${namespace}/battery_state`, 'sensor_msgs/msg/BatteryState');
  }

  /** `x, y` to a tenth of a metre, after the next odometry message. */
  getPosition(): string {
    this.testNetwork.advance(60);
    return formatPosition(this.odometryMessages.at(-1).pose);
  }

  getSpeeds(): number[] {
    return this.odometryMessages.map(({ twist }) => twist.twist.linear.x);
  }

  getBatteryLevels(): number[] {
    return this.batteryMessages.map(({ percentage }) => percentage);
  }

  getRequests<Request = Record<string, unknown>>(name: string): ReceivedRequest<Request>[] {
    return this.requests.filter((receivedRequest) => receivedRequest.name === name) as ReceivedRequest<Request>[];
  }

  /** The requested server names in order, without those that match `excludedNames`. */
  getRequestedNames(excludedNames = /^$/): string[] {
    return this.requests.map(({ name }) => name).filter((name) => !excludedNames.test(name));
  }

  /** Such as `3, 0 succeeded` for each goal of `navigate_to_pose`, and the name of any other request. */
  getRequestLog(): string[] {
    return this.requests.map(({ name, request, endStatus }) =>
      name === 'navigate_to_pose' ? `${formatPosition(request.pose as PoseStamped)} ${endStatus}` : name,
    );
  }

  setFault(fault: Fault, isEnabled = true): void {
    this.callService(`${this.namespace}/robot/faults/${fault}`, 'std_srvs/srv/SetBool', { data: isEnabled });
  }

  /** Cancels every goal of an action, as another node would. */
  cancelAllGoals(actionName: string): void {
    this.callService(`${actionName}/_action/cancel_goal`, 'action_msgs/srv/CancelGoal', {});
  }

  private callService(name: string, typeName: string, request: object): void {
    const type = types.getServiceType(typeName);
    this.testNetwork
      .createNode()
      .createServiceClient(name, type)
      .call(type.request.encode(request), () => {});
    this.testNetwork.advance(2);
  }
}

export function formatPosition({ pose: { position } }: Pick<PoseStamped, 'pose'>): string {
  return [position.x, position.y].map((coordinate) => Math.round(coordinate * 10) / 10 + 0).join(', ');
}

/** An executor and, unless `robotParameters` is false, the simulated robot with those parameters. */
export function createNav2Fixture(robotParameters: object | false = {}, options = {}, catalog = types) {
  const testNetwork = new TestNetwork();
  testNetwork.network = new Network(testNetwork.clock, catalog);
  const registry = createDefaultRegistry(catalog);
  const executor = testNetwork.startExecutor({ paths: [TREES_DIRECTORY], registry, ...options });
  /** @param xmlOrTreeName XML, or a tree's name in the library */
  const sendGoal = (xmlOrTreeName: string, payload = {}) =>
    executor.send({
      [xmlOrTreeName.includes('<') ? 'tree_xml' : 'target_tree']: xmlOrTreeName,
      payload: runSteps(formatYamlInSteps(payload)),
    });
  const waitForResult = (goal: ReturnType<typeof sendGoal>) => {
    const durationMs = testNetwork.advanceUntil(() => goal.endStatus, 300_000);
    const { node_status: status, return_message: message, failures } = goal.result;
    return { status, message, failures, blackboard: goal.blackboard, durationMs };
  };
  const run = (xmlOrTreeName: string, payload = {}) => waitForResult(sendGoal(xmlOrTreeName, payload));
  return {
    testNetwork,
    robot: (robotParameters && new RobotFixture(testNetwork, robotParameters)) as RobotFixture,
    sendGoal,
    waitForResult,
    run,
  };
}
