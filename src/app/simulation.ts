import type { Mocks } from '../mocks/mock-loader.ts';
import { MockNode } from '../mocks/mock-node.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import { startRobot } from '../simulator/robot.ts';
import { readSettings } from '../simulator/settings.ts';
import type { InProcessTransport } from '../transports/in-process/in-process-transport.ts';
import { Network } from '../transports/in-process/network.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import { NODE_NAME } from './transports.ts';

export interface SimulationOptions {
  readonly clock: Clock;
  readonly types: TypeCatalog;
  readonly log: Logger;
  readonly mocks?: Mocks | undefined;
  /** The parameters of the robot, the executor and its trees. */
  readonly parameters?: Readonly<Record<string, unknown>>;
}

export interface Simulation {
  /** The executor's node. Closing it stops the robot and the mocks. */
  readonly transport: InProcessTransport;
  /** Starts the delays of the mock topics. Call it at the first tick; later calls have no effect. */
  readonly startTimelines: () => void;
}

function getRobotParameterNames({ clock, types }: SimulationOptions): string[] {
  const node = new Network(clock, types).createNode({ name: 'robot' });
  readSettings(node);
  return node.parameters.getNames();
}

/** Creates an in-process network with the simulated robot, the mocks, and a node for the executor. */
export function startSimulation(options: SimulationOptions): Simulation {
  const { clock, types, log, parameters = {}, mocks = new Map() as Mocks } = options;
  const robotParameterNames = getRobotParameterNames(options);
  const network = new Network(clock, types);
  const robotNode = network.createNode({
    name: 'robot',
    parameters: Object.fromEntries(Object.entries(parameters).filter(([name]) => robotParameterNames.includes(name))),
    // The robot's endpoint with the name of a mock is renamed, so that no leaf reaches it.
    remappings: Object.fromEntries([...mocks.keys()].map((name, index) => [name, `~/overridden_${index}`])),
    log: { ...log, info() {} },
  });
  const robot = startRobot(robotNode);
  const mockTransport = network.createNode({ name: 'mocks', log });
  const mockNode = new MockNode(mockTransport, mocks);
  const transport = network.createNode({ name: NODE_NAME, parameters, sharedParameterNames: robotParameterNames, log });
  transport.addCleanup(() => {
    robot.close();
    mockNode.close();
    void robotNode.close();
    void mockTransport.close();
  });
  return { transport, startTimelines: () => mockNode.startTimelines() };
}
