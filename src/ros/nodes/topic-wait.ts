import type { Behaviour } from '../../core/behaviour.ts';
import { Status } from '../../core/status.ts';
import { Stopwatch } from '../../core/timer.ts';
import type { TreeNode } from '../../core/tree-node.ts';
import { RosRunContext } from '../client/run-context.ts';
import { DEFAULT_MAX_AGE_SECONDS, type TopicCache } from '../client/topic-cache.ts';
import type { Message } from '../messages/message-type.ts';
import { isDiscoveringNodes } from '../transport/timing.ts';
import { createTopicEndpoint, tryEvaluate, type TopicPorts } from './topic-ports.ts';

/** The node restarts after a restore, and each start initializes the variables that are not in `state`. */
export function createTopicWait(node: TreeNode, ports: TopicPorts): Behaviour {
  const { test, max_age, if_no_data, message } = ports;
  const { tree } = node;
  const runContext = tree.getService(RosRunContext);
  /** Measures the time since the start or the latest message. */
  const idleStopwatch = new Stopwatch(tree.clock);
  let matchedMessage: Message | undefined;
  let wait: { readonly cache: TopicCache; isMessageNew(): boolean } | undefined;

  /** A loop must not act twice on one latched message. */
  const state = node.addState({ hasMatched: false });
  let hasWarned = false;

  const endpoint = createTopicEndpoint(runContext, ports, (cache) => {
    if (!node.running || matchedMessage || !wait) return;
    if (wait.isMessageNew()) {
      if (!cache.age.isStampFrozen) idleStopwatch.restart();
      matchedMessage = findMatch(cache);
    } else testStoredMessage(cache);
    if (matchedMessage) tree.wake();
  });

  /** Returns the latest message if it passes the test, or if the test throws. */
  function findMatch(cache: TopicCache): Message | undefined {
    const latestMessage = cache.getLatestMessage() as Message;
    const result = tryEvaluate(test, latestMessage);
    return result === false || typeof result === 'string' ? undefined : latestMessage;
  }

  /** Tests a message that was latched before the node started. Only an explicit `qos` accepts it. */
  function testStoredMessage(cache: TopicCache): void {
    if (state.hasMatched || hasWarned || !cache.publishers.some(({ isLatched }) => isLatched)) return;
    const storedMessage = cache.hasData(max_age.peek()) ? findMatch(cache) : undefined;
    if (!storedMessage || matchedMessage) return;
    if (ports.qos.get()?.isLatched) return void (matchedMessage = storedMessage);
    hasWarned = true;
    tree.log.warn(
      `${node.path} ignores the message that was latched on ${cache.topic} before its start, and waits for a new one. ` +
        'To accept it, set qos="latched".',
    );
  }

  function isIdleTimeoutExpired(): boolean {
    const timeoutMs = (max_age.get() ?? DEFAULT_MAX_AGE_SECONDS) * 1000;
    return idleStopwatch.getElapsedMs() > timeoutMs && !isDiscoveringNodes(runContext.session.transport);
  }

  // Subscribes before the first tick, without delaying it.
  runContext.dependencies.push({ kind: 'data', describeMissing: () => void endpoint.peek() });

  return {
    tick() {
      const cache = endpoint.get();
      if (!node.running) {
        matchedMessage = undefined;
        idleStopwatch.restart();
      }
      if (!node.running || wait?.cache !== cache) wait = { cache, isMessageNew: cache.createNewMessageCheck() };
      // The ROS graph can list the publisher of a stored message only after that message has been received.
      if (!matchedMessage && !wait.isMessageNew()) testStoredMessage(cache);
      const noDataResult = if_no_data.get();
      if (noDataResult && isIdleTimeoutExpired()) cache.takeMessages();
      if (matchedMessage) {
        // Throws the error that the listener caught, if there was one.
        test.evaluate(matchedMessage);
        message.set(matchedMessage);
        state.hasMatched = true;
        return Status.SUCCESS;
      }
      if (!noDataResult || !isIdleTimeoutExpired()) return Status.RUNNING;
      return noDataResult === 'SUCCESS' ? Status.SUCCESS : node.fail(cache.getNoDataFailure(max_age.get()));
    },
  };
}
