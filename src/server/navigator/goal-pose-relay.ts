import { RELIABLE } from '../../ros/transport/qos.ts';
import type { ActionClient, Closable, Transport } from '../../ros/transport/transport.ts';
import { DISCOVERY_TIMEOUT_MS } from '../../ros/client/timeouts.ts';
import { pollUntil } from '../../util/clock.ts';
import { NAVIGATE_TO_POSE } from './actions.ts';

/** Sends each message on `goal_pose` to `navigate_to_pose`, so that it has a status and feedback like any other goal. */
export function relayGoalPoses(transport: Transport): Closable {
  const actionType = transport.types.getActionType(NAVIGATE_TO_POSE.typeName);
  const poseType = transport.types.getMessageType('geometry_msgs/msg/PoseStamped');
  /** Created for the first message, because a client receives the feedback of every goal. */
  let client: ActionClient | undefined;
  const subscription = transport.subscribe('goal_pose', poseType, RELIABLE, (bytes) => {
    const goal = actionType.goal.encode({ pose: poseType.decode(bytes) });
    const openClient = (client ??= transport.createActionClient(NAVIGATE_TO_POSE.name, actionType));
    const id = crypto.randomUUID().replaceAll('-', '');
    const isReady = (): boolean => openClient.isReady();
    pollUntil(transport.clock, isReady, { timeoutMs: DISCOVERY_TIMEOUT_MS }, () =>
      openClient.sendGoal(id, goal, () => {}),
    );
  });
  return {
    close() {
      subscription.close();
      client?.close();
    },
  };
}
