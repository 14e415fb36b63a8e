import { jest } from '@jest/globals';
import { GOAL_STATUS_CODES, type GoalStatusMessage } from '../../src/ros/transport/action-messages.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import type { GoalId } from '../../src/ros/transport/transport.ts';
import { createActionPair, createGoalId, encodeSequence, fibonacciType, formatSequence } from './action-pair.ts';
import { types, type Contract } from './fixture.ts';

const statusListType = types.getMessageType('action_msgs/msg/GoalStatusArray');

export const declareActionTests: Contract = (test) => {
  test('an accepted goal delivers its feedback and its first result only', async (fixture) => {
    const { goals, trace, client, sendGoal, waitForTrace } = await createActionPair(fixture);
    client.onFeedback((id, feedback) => trace.push(`${id} feedback ${formatSequence(feedback)}`));
    sendGoal(5);
    await waitForTrace(1);
    const goal = goals[0]!;
    expect([goal.id, fibonacciType.goal.decode(goal.goal)]).toEqual([createGoalId(5), { order: 5 }]);
    goal.publishFeedback(encodeSequence(0, 1));
    await waitForTrace(2);
    goal.finish('succeeded', encodeSequence(0, 1, 1));
    goal.finish('aborted', encodeSequence());
    goal.publishFeedback(encodeSequence(9));
    await fixture.waitForDelivery();
    expect(trace).toEqual(['5 accepted', `${createGoalId(5)} feedback [0,1]`, '5 succeeded [0,1,1]']);
  });

  test('a rejected goal is not executed, and its result has the status unknown', async (fixture) => {
    const { goals, trace, sendGoal, requestResult, waitForTrace } = await createActionPair(fixture, {
      acceptsGoal: () => false,
    });
    sendGoal(1);
    await waitForTrace(1);
    requestResult(1);
    await waitForTrace(2);
    expect([trace, goals]).toEqual([['1 rejected', '1 unknown'], []]);
  });

  test('a goal is rejected if its ID belongs to an active or a recently terminated goal', async (fixture) => {
    const { goals, trace, sendGoal, waitForTrace } = await createActionPair(fixture);
    [1, 1].forEach(sendGoal);
    await waitForTrace(2);
    goals[0]?.finish('succeeded', encodeSequence());
    await waitForTrace(3);
    sendGoal(1);
    await waitForTrace(4);
    expect(trace).toEqual(['1 accepted', '1 rejected', '1 succeeded []', '1 rejected']);
  });

  test('50 goals that terminate before their result requests each return their own result', async (fixture) => {
    const { trace, sendGoal, waitForTrace } = await createActionPair(fixture, {
      execute: (goal) =>
        goal.finish('aborted', encodeSequence(fibonacciType.goal.decode<{ order: number }>(goal.goal).order)),
    });
    const orders = Array.from({ length: 50 }, (_, order) => order);
    orders.forEach(sendGoal);
    await waitForTrace(100);
    expect(trace.filter((line) => line.includes('aborted'))).toEqual(
      orders.map((order) => `${order} aborted [${order}]`),
    );
  });

  test('a cancel request notifies only its goal, once, and the result has the terminal status', async (fixture) => {
    const { goals, trace, client, sendGoal, waitForTrace } = await createActionPair(fixture);
    [1, 2, 3].forEach(sendGoal);
    await waitForTrace(3);
    const canceledIds: GoalId[] = [];
    for (const goal of goals) goal.onCancel(() => canceledIds.push(goal.id));
    for (const order of [1, 1, 2, 9]) client.cancelGoal(createGoalId(order));
    await fixture.waitForDelivery();
    expect(canceledIds).toEqual([createGoalId(1), createGoalId(2)]);
    goals.forEach((goal, index) => goal.finish(index === 1 ? 'succeeded' : 'canceled', encodeSequence(index)));
    await waitForTrace(6);
    expect(trace.slice(3)).toEqual(['1 canceled [0]', '2 succeeded [1]', '3 aborted [2]']);
  });

  test('a goal keeps executing after a rejected cancel request', async (fixture) => {
    const acceptsCancel = jest.fn(() => false);
    const { goals, trace, client, sendGoal, waitForTrace } = await createActionPair(fixture, { acceptsCancel });
    sendGoal(1);
    await waitForTrace(1);
    goals[0]?.onCancel(() => trace.push('cancel requested'));
    client.cancelGoal(createGoalId(1));
    await fixture.waitUntil(() => acceptsCancel.mock.calls.length > 0);
    goals[0]?.finish('succeeded', encodeSequence());
    await waitForTrace(2);
    expect(trace).toEqual(['1 accepted', '1 succeeded []']);
  });

  test('the status topic is latched and lists the goals, with their current status', async (fixture) => {
    const { goals, clientNode, client, sendGoal, waitForTrace } = await createActionPair(fixture);
    const { executing, canceling } = GOAL_STATUS_CODES;
    [1, 2].forEach(sendGoal);
    await waitForTrace(2);
    let statuses: [GoalId, number][] = [];
    clientNode.subscribe('count/_action/status', statusListType, LATCHED, (bytes) => {
      const { status_list } = statusListType.decode<{ status_list: GoalStatusMessage[] }>(bytes);
      statuses = status_list.map(({ goal_info, status }) => [goal_info.goal_id.uuid.toHex(), status]);
    });
    await fixture.waitUntil(() => statuses.length === 2);
    expect(Object.fromEntries(statuses)).toEqual({ [createGoalId(1)]: executing, [createGoalId(2)]: executing });

    for (const order of [1, 2]) client.cancelGoal(createGoalId(order));
    await fixture.waitUntil(() => statuses.every(([, status]) => status === canceling));
    expect(statuses).toHaveLength(2);
    goals[0]?.finish('canceled', encodeSequence());
    await fixture.waitUntil(() => statuses.filter(([, status]) => status === canceling).length === 1);
  });

  test('a restarted server has a new status publisher, and reports an earlier goal as unknown', async (fixture) => {
    const { goals, trace, clientNode, client, server, startServer, sendGoal, requestResult, waitForTrace } =
      await createActionPair(fixture);
    const getServerIds = () => clientNode.getPublishers('/count/_action/status').map(({ id }) => id);
    sendGoal(1);
    await waitForTrace(1);
    await fixture.waitForDelivery();
    const initialIds = getServerIds();
    server.close();
    goals[0]?.finish('succeeded', encodeSequence());
    await fixture.waitUntil(() => !client.isReady() && getServerIds().length === 0);
    startServer();
    await fixture.waitUntil(() => client.isReady() && getServerIds().length === 1);
    requestResult(1);
    await waitForTrace(2);
    await fixture.waitForDelivery();
    expect(trace).toEqual(['1 accepted', '1 unknown']);
    expect(initialIds).toHaveLength(1);
    expect(getServerIds()).not.toEqual(initialIds);
  });

  test('the callback of a cancelled request is not called', async (fixture) => {
    const { goals, trace, sendGoal, requestResult } = await createActionPair(fixture);
    sendGoal(1)();
    await fixture.waitUntil(() => goals.length === 1);
    requestResult(1)();
    goals[0]?.finish('succeeded', encodeSequence());
    await fixture.waitForDelivery();
    expect(trace).toEqual([]);
  });

  test('a client that is closed in its feedback callback receives no further callbacks', async (fixture) => {
    const { goals, trace, client, sendGoal, waitForTrace } = await createActionPair(fixture);
    client.onFeedback(() => {
      trace.push('feedback');
      client.close();
    });
    sendGoal(1);
    await waitForTrace(1);
    await fixture.waitForDelivery();
    for (const step of [1, 2]) goals[0]?.publishFeedback(encodeSequence(step));
    goals[0]?.finish('succeeded', encodeSequence());
    await fixture.waitForDelivery();
    expect([trace, fixture.errors]).toEqual([['1 accepted', 'feedback'], []]);
  });

  test('an exception in a handler is logged, and rejects or aborts the goal', async (fixture) => {
    const { trace, sendGoal, waitForTrace } = await createActionPair(fixture, {
      acceptsGoal(goal) {
        if (fibonacciType.goal.decode(goal).order === 1) throw new Error('acceptsGoal failed');
        return true;
      },
      execute() {
        throw new Error('execute failed');
      },
    });
    [1, 2].forEach(sendGoal);
    await waitForTrace(3);
    expect(trace).toEqual(['1 rejected', '2 accepted', '2 aborted []']);
    expect(fixture.errors).toEqual([
      expect.stringContaining('acceptsGoal failed'),
      expect.stringContaining('execute failed'),
    ]);
  });
};
