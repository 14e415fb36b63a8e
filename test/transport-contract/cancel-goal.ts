import { fromStamp, toStamp } from '../../src/ros/messages/time.ts';
import {
  CANCEL_RETURN_CODES,
  createGoalInfo,
  type CancelGoalResponse,
  type GoalStatusMessage,
} from '../../src/ros/transport/action-messages.ts';
import { LATCHED } from '../../src/ros/transport/qos.ts';
import type { ActionHandler, GoalId } from '../../src/ros/transport/transport.ts';
import { createActionPair, createGoalId, encodeSequence } from './action-pair.ts';
import { types, type Contract, type TransportFixture } from './fixture.ts';

const cancelGoalType = types.getServiceType('action_msgs/srv/CancelGoal');
const statusListType = types.getMessageType('action_msgs/msg/GoalStatusArray');
const ZERO_ID = '0'.repeat(32);

/** Creates an action pair and a client of its cancel service. `canceledIds` lists the calls of `onCancel` listeners. */
async function createCancelClient(fixture: TransportFixture, handler: Partial<ActionHandler> = {}) {
  const pair = await createActionPair(fixture, handler);
  const client = pair.clientNode.createServiceClient('count/_action/cancel_goal', cancelGoalType);
  await fixture.waitUntil(() => client.isReady());
  const canceledIds: GoalId[] = [];

  async function startGoal(order: number): Promise<void> {
    pair.sendGoal(order);
    await fixture.waitUntil(() => pair.trace.includes(`${order} accepted`));
    pair.goals.at(-1)!.onCancel(() => canceledIds.push(createGoalId(order)));
  }

  /** Starts the goals 1, 2 and 3 with the stamps 1 s, 2 s and 3 s. */
  async function startStampedGoals(): Promise<void> {
    for (const order of [1, 2, 3]) {
      pair.serverNode.setGoalStampClock({ now: () => order * 1000 });
      await startGoal(order);
    }
  }

  async function requestCancel(id: GoalId, stampMs: number) {
    const responses: CancelGoalResponse[] = [];
    client.call(cancelGoalType.request.encode({ goal_info: createGoalInfo(id, toStamp(stampMs)) }), (bytes) =>
      responses.push(cancelGoalType.response.decode<CancelGoalResponse>(bytes)),
    );
    await fixture.waitUntil(() => responses.length > 0);
    const { return_code, goals_canceling } = responses[0]!;
    return {
      returnCode: return_code,
      ids: goals_canceling.map(({ goal_id }) => goal_id.uuid.toHex()),
      stampsMs: goals_canceling.map(({ stamp }) => fromStamp(stamp)),
    };
  }

  return { ...pair, canceledIds, startGoal, startStampedGoals, requestCancel };
}

export const declareCancelGoalTests: Contract = (test) => {
  const selectionCases: [title: string, id: GoalId, stampMs: number, expectedOrders: number[]][] = [
    ['a zero ID and a zero stamp cancel all goals', ZERO_ID, 0, [1, 2, 3]],
    ['a zero ID and a stamp cancel the goals accepted at or before the stamp', ZERO_ID, 2000, [1, 2]],
    ['an ID and a zero stamp cancel only that goal', createGoalId(2), 0, [2]],
    ['an ID and a stamp cancel that goal and the goals accepted up to the stamp', createGoalId(3), 1999.5, [1, 3]],
    ['a stamp that precedes all goals cancels none, without an error', ZERO_ID, 999, []],
  ];
  for (const [title, id, stampMs, expectedOrders] of selectionCases) {
    test(title, async (fixture) => {
      const { canceledIds, startStampedGoals, requestCancel } = await createCancelClient(fixture);
      await startStampedGoals();
      const expectedIds = expectedOrders.map(createGoalId);
      expect(await requestCancel(id, stampMs)).toEqual({
        returnCode: CANCEL_RETURN_CODES.none,
        ids: expectedIds,
        stampsMs: expectedOrders.map((order) => order * 1000),
      });
      expect(canceledIds).toEqual(expectedIds);
    });
  }

  test('goals are stamped with the clock of the transport by default', async (fixture) => {
    const { clientNode, startGoal, requestCancel } = await createCancelClient(fixture);
    await startGoal(1);
    const stampMs = clientNode.clock.now();
    await fixture.waitForDelivery();
    await startGoal(2);
    expect((await requestCancel(ZERO_ID, stampMs)).ids).toEqual([createGoalId(1)]);
  });

  test('the status list has the stamps of the goal stamp clock, and drops a terminated goal', async (fixture) => {
    const { clientNode, serverNode, goals, startGoal, startStampedGoals } = await createCancelClient(fixture);
    let stampsMs: number[] = [];
    clientNode.subscribe('count/_action/status', statusListType, LATCHED, (bytes) => {
      const { status_list } = statusListType.decode<{ status_list: GoalStatusMessage[] }>(bytes);
      stampsMs = status_list.map(({ goal_info }) => fromStamp(goal_info.stamp));
    });
    await startStampedGoals();
    await fixture.waitUntil(() => stampsMs.length === 3);
    expect(stampsMs).toEqual([1000, 2000, 3000]);

    goals[0]!.finish('succeeded', encodeSequence());
    const expiryTimeMs = serverNode.clock.now() + 1500;
    await fixture.waitUntil(() => serverNode.clock.now() > expiryTimeMs);
    await startGoal(4);
    await fixture.waitUntil(() => stampsMs.length > 0 && stampsMs.at(-2) === 3000);
    expect(stampsMs).toEqual([2000, 3000, 3000]);
  });

  test('the return code distinguishes an unknown ID from a terminated or canceling goal', async (fixture) => {
    const { goals, startStampedGoals, requestCancel } = await createCancelClient(fixture);
    await startStampedGoals();
    goals[0]!.finish('succeeded', encodeSequence());
    const returnCodes: number[] = [];
    for (const order of [9, 1, 2, 2]) returnCodes.push((await requestCancel(createGoalId(order), 0)).returnCode);
    const { unknownGoalId, goalTerminated, none } = CANCEL_RETURN_CODES;
    expect(returnCodes).toEqual([unknownGoalId, goalTerminated, none, goalTerminated]);
  });

  test('a request that the handler rejects cancels no goal', async (fixture) => {
    const { canceledIds, startStampedGoals, requestCancel } = await createCancelClient(fixture, {
      acceptsCancel: () => false,
    });
    await startStampedGoals();
    expect(await requestCancel(ZERO_ID, 0)).toMatchObject({ returnCode: CANCEL_RETURN_CODES.rejected, ids: [] });
    expect(canceledIds).toEqual([]);
  });
};
