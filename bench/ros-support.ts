import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createDefaultTypeCatalog } from '../src/library/default-registry.ts';
import type { GoalResult } from '../src/ros/client/goals/goal-state.ts';
import type { Message } from '../src/ros/messages/message-type.ts';
import type { ActionClient, Transport } from '../src/ros/transport/transport.ts';
import { createRosTransport } from '../src/transports/rclnodejs/connect.ts';
import { isolateProcess } from '../test/real-ros/support/isolation.ts';

const SERVER_TIMEOUT_MS = 60_000;

/** Creates a node in an unused ROS domain on the loopback interface. Child processes inherit that domain. */
export async function createIsolatedTransport(): Promise<Transport> {
  await isolateProcess();
  return createRosTransport({ name: 'bench', rosArgs: [], types: createDefaultTypeCatalog() });
}

export function getMockServerCommand(publishRateHz: number): string[] {
  return ['python3', join(import.meta.dirname, 'mock_server.py'), String(publishRateHz)];
}

/** Sends `goal`, and resolves when it has terminated. */
export function requestGoalResult(client: ActionClient, goal: Uint8Array): Promise<GoalResult> {
  const id = crypto.randomUUID().replaceAll('-', '');
  return new Promise((resolve) =>
    client.sendGoal(id, goal, () => client.requestResult(id, (status, result) => resolve({ status, result }))),
  );
}

/**
 * Waits for the action server of `/bt_executor`. Returns a function that sends it an ExecuteTree goal, and that rejects
 * unless the goal succeeds.
 */
export async function connectToExecutor(transport: Transport): Promise<(goal: Message) => Promise<Message>> {
  const type = transport.types.getActionType('bt_executor/action/ExecuteTree');
  const client = transport.createActionClient('/bt_executor/execute_tree', type);
  const deadlineMs = performance.now() + SERVER_TIMEOUT_MS;
  while (!client.isReady()) {
    if (performance.now() > deadlineMs) throw new Error(`The executor did not start within ${SERVER_TIMEOUT_MS} ms.`);
    await sleep(5);
  }
  return async (goal) => {
    const response = await requestGoalResult(client, type.goal.encode(goal));
    const result = type.result.decode(response.result);
    if (response.status !== 'succeeded') throw new Error(String(result.return_message));
    return result;
  };
}
