import type { TreeEvent } from '../../core/events.ts';
import type { Outline } from '../../core/outline.ts';
import { isComplete, Status } from '../../core/status.ts';
import { adaptMessage } from '../../nav2/release.ts';
import { EventQueue } from '../../reporting/event-queue.ts';
import type { RunObserver } from '../../reporting/run-observer.ts';
import type { RosSession } from '../../ros/client/session.ts';
import { toStamp } from '../../ros/messages/time.ts';
import { RELIABLE } from '../../ros/transport/qos.ts';
import type { Closable } from '../../ros/transport/transport.ts';

/** The delay from a transition to its message, which is one default tick period. */
const PUBLISH_DELAY_MS = 10;

/** Publishes the transitions of each observed run on `behavior_tree_log`. */
export function createTreeLog({ transport, clock }: RosSession, logsIdleTransitions: boolean): RunObserver & Closable {
  const logType = transport.types.getMessageType('nav2_msgs/msg/BehaviorTreeLog');
  const changeType = transport.types.getMessageType('nav2_msgs/msg/BehaviorTreeStatusChange');
  const publisher = transport.createPublisher('behavior_tree_log', logType, RELIABLE);

  function publishTransitions(outline: Outline, events: readonly TreeEvent[]): void {
    if (publisher.countSubscribers() === 0) return;
    const changes = events
      .filter((event) => event.type === 'transition')
      .filter(({ to }) => logsIdleTransitions || to !== Status.IDLE)
      .map(({ time: timeMs, node: nodeIndex, from, to }) =>
        adaptMessage(changeType, {
          timestamp: toStamp(timeMs),
          node_name: outline.nodes[nodeIndex]?.name,
          uid: (nodeIndex + 1) % 2 ** 16,
          // In BehaviorTree.CPP, a completed node is reset to IDLE before its next tick.
          previous_status: isComplete(from) && to !== Status.IDLE ? Status.IDLE : from,
          current_status: to,
        }),
      );
    if (changes.length > 0) publisher.publish(logType.encode({ timestamp: toStamp(clock.now()), event_log: changes }));
  }

  return {
    createListener({ state }) {
      const queue = new EventQueue(transport.clock, PUBLISH_DELAY_MS, (events) =>
        publishTransitions(state.outline, events),
      );
      return (event) => {
        if (event.type === 'transition' || event.type === 'end') queue.enqueue(event);
      };
    },
    close: () => publisher.close(),
  };
}
