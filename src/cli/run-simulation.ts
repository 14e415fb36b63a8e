import { setImmediate } from 'node:timers/promises';
import type { ExecutorNode } from '../app/executor-node.ts';
import { startSimulation, type Simulation } from '../app/simulation.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import type { Transport } from '../ros/transport/transport.ts';
import { SystemClock } from '../util/clock.ts';
import { getErrorMessage } from '../util/errors.ts';
import type { Logger } from '../util/logger.ts';
import { VirtualClock } from '../util/virtual-clock.ts';
import { parseTypedYaml } from '../util/yaml.ts';

export interface SimulationCommandOptions {
  readonly fault?: readonly string[];
  readonly mocks?: readonly string[];
  readonly virtualTime?: boolean;
  /** In seconds of virtual time. */
  readonly timeLimit?: number;
}

interface CommandSimulation {
  readonly transport: Transport;
  /** Call it before `node` starts its run. */
  readonly attachNode: (node: ExecutorNode) => void;
}

const DEFAULT_TIME_LIMIT_SECONDS = 3600;

/** Returns the values of the `-p name:=value` arguments. Throws for any other ROS argument. */
function parseParameterArguments(rosArgs: readonly string[]): Record<string, unknown> {
  const remainingArgs = rosArgs.filter((argument) => argument !== '--ros-args' && argument !== '--');
  const parameters: Record<string, unknown> = {};
  while (remainingArgs.length > 0) {
    const [flag, rule = ''] = remainingArgs.splice(0, 2);
    const [, name, text] = /^(.+?):=(.+)$/s.exec(rule) ?? [];
    if ((flag !== '-p' && flag !== '--param') || !name || !text)
      throw new Error(`With --sim, --ros-args takes only "-p name:=value", found "${`${flag} ${rule}`.trim()}".`);
    try {
      parameters[name] = parseTypedYaml(text);
    } catch (error) {
      throw new Error(`The parameter ${name}: ${getErrorMessage(error)}.`, { cause: error });
    }
  }
  return parameters;
}

/** Fires the timers of `clock` without waiting. Promise callbacks and signal handlers run between them. */
async function runVirtualTime(clock: VirtualClock, { transport }: Simulation): Promise<void> {
  while (transport.isAlive) {
    await setImmediate();
    clock.advanceToNextTimer();
  }
}

/** Starts the simulation of `run --sim`. Its time does not advance under `virtualTime` until a run starts. */
export async function startCommandSimulation(
  options: SimulationCommandOptions,
  rosArgs: readonly string[],
  types: TypeCatalog,
  log: Logger,
): Promise<CommandSimulation> {
  const { fault: faults = [], virtualTime, timeLimit: timeLimitSeconds = DEFAULT_TIME_LIMIT_SECONDS } = options;
  const parameters = parseParameterArguments(rosArgs);
  if (faults.length > 0) parameters.faults = [parameters.faults ?? [], faults].flat();
  const mocks = options.mocks && (await import('../mocks/mock-loader.ts')).readMocksFiles(options.mocks, types);
  const clock = virtualTime ? new VirtualClock(Date.now()) : new SystemClock();
  const simulation = startSimulation({ clock, types, log, mocks, parameters });
  const attachNode = (node: ExecutorNode): void =>
    node.addObserver({
      createListener() {
        if (clock instanceof VirtualClock) {
          const message = `it is still RUNNING after ${timeLimitSeconds} s of virtual time. --time-limit sets that limit`;
          clock.schedule(timeLimitSeconds * 1000, () => node.scheduler.activeRun?.abort(new Error(message)));
          void runVirtualTime(clock, simulation);
        }
        return simulation.startTimelines;
      },
    });
  return { transport: simulation.transport, attachNode };
}
