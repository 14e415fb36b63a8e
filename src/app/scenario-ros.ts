import type { SimulationSettings } from '../analysis/scenarios/scenario.ts';
import type { SentRecord, SimulatedRos } from '../analysis/scenarios/simulated-ros.ts';
import { findParameters, type TreeDefinition } from '../loader/definition.ts';
import { RosRunContext } from '../ros/client/run-context.ts';
import type { MessageType } from '../ros/messages/message-type.ts';
import type { TypeCatalog } from '../ros/messages/type-catalog.ts';
import type { Transport } from '../ros/transport/transport.ts';
import { waitForDependencies } from '../runtime/readiness.ts';
import { createStoreBinder } from '../runtime/tree-parameters.ts';
import { silentLogger } from '../util/logger.ts';
import type { VirtualClock } from '../util/virtual-clock.ts';
import { ExecutorNode } from './executor-node.ts';
import { startSimulation } from './simulation.ts';

/** Makes the clients and publishers that `transport` creates from now on record what they send, by name. */
function recordSentMessages(transport: Transport): ReadonlyMap<string, SentRecord> {
  const records = new Map<string, SentRecord>();
  const openRecord = (name: string, type: MessageType): SentRecord =>
    records.getOrInsert(transport.resolveName(name), { type, messages: [], canceledGoalIds: new Set() });
  const createActionClient = transport.createActionClient.bind(transport);
  const createServiceClient = transport.createServiceClient.bind(transport);
  const createPublisher = transport.createPublisher.bind(transport);
  transport.createActionClient = (name, type) => {
    const [client, record] = [createActionClient(name, type), openRecord(name, type.goal)];
    return {
      ...client,
      sendGoal(id, goal, onResponse) {
        record.messages.push(goal);
        return client.sendGoal(id, goal, onResponse);
      },
      cancelGoal(id, onResponse) {
        record.canceledGoalIds.add(id);
        return client.cancelGoal(id, onResponse);
      },
    };
  };
  transport.createServiceClient = (name, type) => {
    const [client, record] = [createServiceClient(name, type), openRecord(name, type.request)];
    return {
      ...client,
      call(request, onResponse) {
        record.messages.push(request);
        return client.call(request, onResponse);
      },
    };
  };
  transport.createPublisher = (name, type, qos) => {
    const [publisher, record] = [createPublisher(name, type, qos), openRecord(name, type)];
    return {
      ...publisher,
      publish(message) {
        record.messages.push(message);
        publisher.publish(message);
      },
    };
  };
  return records;
}

/**
 * Starts the simulated robot, the mocks and an executor's session for one scenario. Throws if a parameter is invalid.
 * All their timers are on `clock`, so they hold no resource once that is unreachable.
 */
export function createSimulatedRos(
  types: TypeCatalog,
  settings: SimulationSettings,
  definition: TreeDefinition,
  clock: VirtualClock,
): SimulatedRos {
  const { transport, startTimelines } = startSimulation({ ...settings, clock, types, log: silentLogger });
  const { session, parameters } = new ExecutorNode(transport);
  const bindParameter = createStoreBinder(transport.parameters);
  findParameters([definition]).forEach(bindParameter);
  const warnings = transport.parameters.describeUnknownOverrides();
  if (warnings.length > 0) throw new Error(warnings.join(' ').replaceAll(', and is ignored', ''));
  const sentRecords = recordSentMessages(transport);
  const runContext = new RosRunContext(session);
  return {
    environment: { services: [runContext], bindParameter },
    tickRateHz: parameters.tickRateHz,
    sentRecords,
    waitUntilReady(onReady) {
      waitForDependencies(runContext.dependencies, { shouldWaitForServers: false, transport }, () => {
        startTimelines();
        onReady();
      });
    },
    dispatchGoals: () => session.goalManager.dispatchGoals(),
    waitForStoppingGoals: (onStopped) => session.goalManager.waitForStoppingGoals(onStopped),
    [Symbol.dispose]() {
      runContext[Symbol.dispose]();
      session.close();
      void transport.close();
    },
  };
}
