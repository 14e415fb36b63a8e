import type { ActionHandler, GoalId, ServerGoal } from '../../src/ros/transport/transport.ts';
import { types, type TransportFixture } from './fixture.ts';

export const fibonacciType = types.getActionType('example_interfaces/action/Fibonacci');

/** The tests identify each goal by the value of its `order` field. */
export const createGoalId = (order: number): GoalId => order.toString(16).padStart(32, 'a');

/** Encodes a result or a feedback message; both have only the field `sequence`. */
export const encodeSequence = (...sequence: number[]): Uint8Array => fibonacciType.result.encode({ sequence });

export const formatSequence = (bytes: Uint8Array): string => `[${fibonacciType.result.decode(bytes).sequence}]`;

/** Creates a server that appends its accepted goals to `goals`, and a client that appends its responses to `trace`. */
export async function createActionPair(fixture: TransportFixture, handler: Partial<ActionHandler> = {}) {
  const goals: ServerGoal[] = [];
  const trace: string[] = [];
  const serverNode = await fixture.createNode('server');
  const startServer = () =>
    serverNode.createActionServer('count', fibonacciType, { execute: (goal) => goals.push(goal), ...handler });
  const server = startServer();
  const clientNode = await fixture.createNode('client');
  const client = clientNode.createActionClient('count', fibonacciType);
  await fixture.waitUntil(() => client.isReady());
  const requestResult = (order: number) =>
    client.requestResult(createGoalId(order), (status, result) =>
      trace.push(status === 'unknown' ? `${order} unknown` : `${order} ${status} ${formatSequence(result)}`),
    );
  const sendGoal = (order: number) =>
    client.sendGoal(createGoalId(order), fibonacciType.goal.encode({ order }), (isAccepted) => {
      trace.push(`${order} ${isAccepted ? 'accepted' : 'rejected'}`);
      if (isAccepted) requestResult(order);
    });
  const waitForTrace = (minLength: number) => fixture.waitUntil(() => trace.length >= minLength);
  return { goals, trace, serverNode, clientNode, client, server, startServer, sendGoal, requestResult, waitForTrace };
}
